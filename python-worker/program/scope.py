"""Makes names in the wrapping function behave as they do at the top of a script."""

import ast
import builtins
import sys
import types
from collections.abc import Container, Iterator
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_REFLECTIVE = frozenset(
    ("globals", "locals", "vars", "dir", "eval", "exec", "__main__", "modules", "f_globals")
)


class Facts:
    def __init__(self) -> None:
        self.set_in_loops: set[str] = set()
        self.annotation_names: set[str] = set()
        self.starred_names: set[str] = set()


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


def adapt_statements(body: list[ast.stmt]) -> Facts:
    facts = Facts()
    _visit(body, facts, depth=0, in_loop=False)
    return facts


def _visit(block: list[Any], facts: Facts, depth: int, in_loop: bool) -> None:
    for index, node in enumerate(block):
        looping = in_loop or isinstance(node, _LOOPS)
        if isinstance(node, ast.AnnAssign):
            if depth == 0:
                node.simple = 0  # A plain annotated name cannot be declared global.
            else:
                facts.annotation_names.update(_names(node.annotation))
        elif isinstance(node, _FUNCTIONS):
            arguments = (part for part in ast.walk(node.args) if isinstance(part, ast.arg))
            for annotation in (node.returns, *(argument.annotation for argument in arguments)):
                facts.annotation_names.update(_names(annotation))
        elif isinstance(node, ast.Nonlocal) and depth == 1:
            block[index] = ast.copy_location(ast.Global(node.names), node)
        elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and depth == 0:
            block[index] = _statement_at(f"exec({ast.unparse(node)!r}, globals())", node)
            facts.starred_names.update(dir(sys.modules.get(node.module or "")))
        if looping and depth == 0:
            for target in getattr(node, "targets", None) or [getattr(node, "target", None)]:
                facts.set_in_loops.update(_names(target))
        inner_depth = depth + isinstance(node, (*_FUNCTIONS, ast.ClassDef))
        for field in _BLOCKS:
            if inner := getattr(node, field, None):
                _visit(inner, facts, inner_depth, looping)


def _names(node: ast.AST | None) -> list[str]:
    if node is None:
        return []
    if isinstance(node, ast.Name):
        return [node.id]
    return [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]


def _statement_at(source: str, location: ast.AST) -> Any:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, location)
    return statement


def loop_variables(facts: Facts, draft: types.CodeType) -> set[str]:
    """The names that can stay local unseen. A loop runs about twice as fast on those."""
    names = facts.set_in_loops - set(draft.co_cellvars) - vars(builtins).keys()
    for code in code_objects(draft):
        if code is not draft:
            names.difference_update(code.co_names)
    return names


class _Reflection(ast.NodeTransformer):
    """At the top of a script, the local scope is the global one."""

    def __init__(self, taken: Container[str]) -> None:
        self._taken = taken

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, _COMPREHENSIONS):
            # Only its first iterable is evaluated in the scope around it.
            node.generators[0].iter = self.visit(node.generators[0].iter)
        if isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef, ast.Lambda)):
            return node
        return super().generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) and not node.keywords else None
        if name is None or name in self._taken:
            return node
        if name in ("locals", "vars", "dir") and not node.args:
            return _statement_at("sorted(globals())" if name == "dir" else "globals()", node).value
        if name == "exec" and len(node.args) == 1:
            node.args.append(_statement_at("globals()", node).value)
        return node


def adapt_reflection(body: list[ast.stmt], draft: types.CodeType, taken: Container[str]) -> bool:
    """Returns whether the program can look at its own scope. `taken` are names it has redefined."""
    if all(_REFLECTIVE.isdisjoint(code.co_names) for code in code_objects(draft)):
        return False
    for statement in body:
        _Reflection(taken).visit(statement)
    return True
