"""Compiles a program as the module that it is. Python itself allows the top-level `await`."""

import ast
import inspect
import re
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import annotations, returns
from .syntax import SCOPES, blocks_of, statements

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_GUARDS = (ast.Try, ast.With, ast.Lambda)


class Program(NamedTuple):
    code: types.CodeType
    body: list[ast.stmt]
    # Whether its top level has to run inside an event loop.
    needs_loop: bool

    def names_read(self) -> set[str]:
        """With those that a string calls, as in `cProfile.run("main()")`."""
        names: set[str] = set()
        for node in ast.walk(ast.Module(self.body, [])):
            names.add(getattr(node, "id", None) or getattr(node, "attr", ""))
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                names.update(re.findall(r"\b(\w+)\(", node.value))
        return names


def compile_program(body: list[ast.stmt], source: str, filename: str, has_sdk: bool) -> Program:
    if has_sdk:
        annotations.supply_sdk_types(body)
    if "nonlocal" in source:
        _make_nonlocals_global(body)
    adapted = _with_global_loops(returns.record_ending(body, filename))
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(ast.Module(adapted, []), filename, "exec", flags, dont_inherit=True)
    awaits = bool(code.co_flags & inspect.CO_COROUTINE)
    return Program(code, body, awaits or ("asyncio" in code.co_names and _expects_loop(body)))


def parse(source: str, filename: str) -> list[ast.stmt]:
    try:
        return ast.parse(source, filename).body
    except IndentationError as error:
        # The whole program may be indented, as the body of a function would be.
        try:
            (block,) = ast.parse("if 1:\n" + source, filename).body
        except (SyntaxError, ValueError):
            raise error from None
        assert isinstance(block, ast.If)
        return ast.increment_lineno(block, -1).body


def _make_nonlocals_global(body: list[ast.stmt]) -> None:
    """An outermost function can only mean the program's variables. Python would refuse it."""
    for function in statements(body):
        if isinstance(function, SCOPES):
            for holder in (function, *statements(function.body)):
                if holder is function or not isinstance(holder, SCOPES):
                    for block in blocks_of(holder):
                        block[:] = map(_as_global, block)


def _as_global(node: ast.stmt) -> ast.stmt:
    is_nonlocal = isinstance(node, ast.Nonlocal)
    return ast.copy_location(ast.Global(node.names), node) if is_nonlocal else node


def _with_global_loops(body: list[ast.stmt]) -> list[ast.stmt]:
    """A module's names are global anyway, but Python reads them faster when it is told so."""
    loops = [node for node in statements(body, skip=_LOOPS) if isinstance(node, _LOOPS)]
    names = {node.id for loop in loops for node in ast.walk(loop) if isinstance(node, ast.Name)}
    if not names:
        return body
    start = returns.header_length(body)
    declaration = ast.copy_location(ast.Global(sorted(names)), body[start])
    return [*body[:start], declaration, *body[start:]]


def _expects_loop(body: list[ast.stmt]) -> bool:
    """Whether the top level, though it awaits nothing, uses asyncio as only a coroutine may."""
    for node in _unguarded(body):
        if _asyncio_name(node) in ("create_task", "get_running_loop"):
            return True
        runs = isinstance(node, ast.Call) and _asyncio_name(node.func) == "run"
        if runs and any(_asyncio_name(getattr(arg, "func", None)) == "gather" for arg in node.args):
            return True
    return False


def _unguarded(body: list[ast.stmt]) -> Iterator[Any]:
    queue: list[ast.AST] = list(body)
    while queue:
        if not isinstance(node := queue.pop(), SCOPES + _GUARDS):
            yield node
            queue += ast.iter_child_nodes(node)


def _asyncio_name(node: Any) -> str | None:
    is_member = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "asyncio"
    return node.attr if is_member else None
