"""Gives a module a top-level `return`, and keeps the value of its last expression.

A `return` becomes a `break` out of a loop that runs once. Like a real one, and unlike an exception,
that runs `finally` blocks, passes `except` blocks by, and is a clean exit to a context manager.
"""

import ast
import builtins
from typing import Any

from .syntax import SCOPES, blocks_of, position, statements

_ENDING = "__polyptc_ending__"
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


class Ending:
    """Where a running program records how it ends."""

    # What it returned, or else its last expression.
    value: Any = None
    # Each way out of a loop that holds a `return` sets this, since an error may undo a `return`.
    returned = False


def new_ending() -> Ending:
    ending = builtins.__dict__[_ENDING] = Ending()
    return ending


def header_length(body: list[ast.stmt]) -> int:
    """How many statements must stay first: the docstring, and imports from `__future__`."""
    count = int(ast.get_docstring(ast.Module(body, []), clean=False) is not None)
    while count < len(body) and getattr(body[count], "module", None) == "__future__":
        count += 1
    return count


def record_ending(body: list[ast.stmt], filename: str) -> list[ast.stmt]:
    if not body:
        return body
    *rest, last = body
    first = next((index for index, node in enumerate(rest) if _returns([node])), len(rest))
    if isinstance(last, ast.Return):
        end = _record(last.value, True, last)
    elif isinstance(last, ast.Expr):
        end = [*body[len(rest) : header_length(body)], *_record(last.value, False, last)]
    else:
        end = [last, *_record(None, False, last)]
    tail = [*rest[first:], *end]
    if not _returns(tail):
        return [*rest, *end]
    for node in _own_jumps(tail):
        where = (filename, node.lineno, node.col_offset + 1, None)
        raise SyntaxError(f"'{type(node).__name__.lower()}' outside loop", where)
    at = position(tail[0])
    once = [*_rewrite(tail), ast.Break(**position(last))]
    return [*rest[:first], ast.While(ast.Constant(True, **at), once, [], **at)]


def _returns(block: list[Any]) -> bool:
    return any(isinstance(node, ast.Return) for node in statements(block))


def _own_jumps(block: list[Any]) -> list[ast.stmt]:
    """The `break` and `continue` statements that belong to the loop around a block."""
    jumps: list[ast.stmt] = []
    for node in statements(block, skip=_LOOPS):
        if isinstance(node, (ast.Break, ast.Continue)):
            jumps.append(node)
        elif isinstance(node, _LOOPS):
            jumps += _own_jumps(node.orelse)
    return jumps


def _rewrite(block: list[Any]) -> list[Any]:
    result: list[Any] = []
    for node in block:
        if isinstance(node, ast.Return):
            result += [*_record(node.value, True, node), ast.Break(**position(node))]
        elif isinstance(node, ast.Break):
            result += [_set("returned", False, node), node]
        elif isinstance(node, _LOOPS) and _returns(node.body):
            at = position(node)
            node.body = _rewrite(node.body)
            node.orelse = [*_rewrite(node.orelse), _set("returned", False, node)]
            result += [
                node,
                ast.If(_field("returned", ast.Load(), at), [ast.Break(**at)], [], **at),
            ]
        elif isinstance(node, _LOOPS):
            node.orelse = _rewrite(node.orelse)
            result.append(node)
        else:
            for inner in [] if isinstance(node, SCOPES) else blocks_of(node):
                inner[:] = _rewrite(inner)
            result.append(node)
    return result


def _record(value: ast.expr | None, returned: bool, near: ast.stmt) -> list[ast.stmt]:
    return [_set("value", value, near), _set("returned", returned, near)]


def _set(name: str, value: ast.expr | bool | None, near: ast.stmt) -> ast.stmt:
    at = position(near)
    expression = value if isinstance(value, ast.expr) else ast.Constant(value, **at)
    return ast.Assign([_field(name, ast.Store(), at)], expression, **at)


def _field(name: str, context: ast.expr_context, at: dict[str, Any]) -> ast.expr:
    return ast.Attribute(ast.Name(_ENDING, ast.Load(), **at), name, context, **at)
