"""Compiles a script as an async function, which is what lets it `await` and `return`."""

import __future__

import ast
import builtins
import inspect
import linecache
import types
from collections.abc import Coroutine
from typing import Any, NamedTuple

from . import scope

_END = "__polyptc_end__"
_AT_START: dict[str, Any] = {"lineno": 1, "col_offset": 0, "end_lineno": 1, "end_col_offset": 0}


class End(NamedTuple):
    """What a program returns when it reaches its last line."""

    last_expression: object


class Program(NamedTuple):
    function: types.FunctionType
    body: list[ast.stmt]

    def start(self) -> Coroutine[Any, Any, Any]:
        return self.function(End)

    def names_read(self) -> set[str]:
        nodes = (node for statement in self.body for node in ast.walk(statement))
        return {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}


def compile_program(request: dict[str, Any], namespace: dict[str, Any]) -> Program:
    source, filename = request["program"], f"<{request['name']}>"
    lines = [line + "\n" for line in source.split("\n")]
    linecache.cache[filename] = (len(source), None, lines, filename)
    body = _parse(source, filename)
    flags = _take_future_imports(body)
    facts = scope.adapt_statements(body)
    _return_last_expression(body)

    draft = _compile(body, filename, flags)
    if draft.co_flags & inspect.CO_ASYNC_GENERATOR:
        raise SyntaxError("'yield' outside function")
    assigned = {*draft.co_varnames, *draft.co_cellvars} - {_END}
    unknown = facts.annotation_names - assigned - facts.starred_names
    if unknown - namespace.keys() - vars(builtins).keys():
        # Such a name is a type that only the prompt declares, so annotations stay unevaluated.
        flags |= __future__.annotations.compiler_flag
    reflective = scope.adapt_reflection(body, draft, assigned | namespace.keys())
    if not (request["keep"] or reflective):
        assigned -= scope.loop_variables(facts, draft) - namespace.keys()
    code = draft
    if assigned or reflective or facts.annotation_names:
        declared = [ast.Global(list(assigned), **_AT_START)] if assigned else []
        code = _compile([*declared, *body], filename, flags)
    return Program(types.FunctionType(code, namespace), body)


def _parse(source: str, filename: str) -> list[ast.stmt]:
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


def _take_future_imports(body: list[ast.stmt]) -> int:
    flags = 0
    for index, node in enumerate(body):
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            for alias in node.names:
                flags |= getattr(__future__, alias.name).compiler_flag
            body[index] = ast.copy_location(ast.Pass(), node)
    return flags


def _return_last_expression(body: list[ast.stmt]) -> None:
    value: ast.expr = ast.Constant(None, **_AT_START)
    if body and isinstance(last := body[-1], ast.Expr):
        value = last.value
        body.pop()
    end = ast.copy_location(ast.Name(_END, ast.Load()), value)
    body.append(
        ast.copy_location(ast.Return(ast.copy_location(ast.Call(end, [value], []), end)), end)
    )


def _compile(body: list[ast.stmt], filename: str, flags: int) -> types.CodeType:
    module = ast.parse(f"async def program({_END}): pass")
    function = module.body[0]
    assert isinstance(function, ast.AsyncFunctionDef)
    function.name, function.body = "<module>", body
    code = compile(module, filename, "exec", flags, dont_inherit=True)
    return next(value for value in code.co_consts if isinstance(value, types.CodeType))
