"""Lets an annotation name a type that only the prompt declares. Every other is left as it is."""

import ast
import builtins
import sys
from collections.abc import Iterator
from typing import Any

from .syntax import FUNCTIONS, position, statements

_LOOK_UP = "__polyptc_type__"
# The fields in which a node names something that it binds.
_BINDING_FIELDS = ("name", "asname", "arg", "rest")


def supply_sdk_types(body: list[ast.stmt]) -> None:
    """The SDK's types start with a capital, and the program binds them nowhere."""
    slots = list(_annotations(body))
    nodes = (node for holder, field in slots for node in ast.walk(getattr(holder, field)))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and node.id[0].isupper()}
    names = {name for name in names if not _is_defined(name)}
    if not names or any(map(_postpones_annotations, body)):
        return
    supply = _Supply(names - _bound_names(body))
    for holder, field in slots:
        setattr(holder, field, supply.visit(getattr(holder, field)))
    builtins.__dict__[_LOOK_UP] = _look_up


def _annotations(body: list[ast.stmt]) -> Iterator[tuple[Any, str]]:
    for node in statements(body, nested=True):
        if isinstance(node, ast.AnnAssign):
            yield node, "annotation"
        elif isinstance(node, FUNCTIONS):
            if node.returns:
                yield node, "returns"
            for argument in ast.iter_child_nodes(node.args):
                if isinstance(argument, ast.arg) and argument.annotation:
                    yield argument, "annotation"


def _postpones_annotations(node: ast.stmt) -> bool:
    if not isinstance(node, ast.ImportFrom) or node.module != "__future__":
        return False
    return any(alias.name == "annotations" for alias in node.names)


def _bound_names(body: list[ast.stmt]) -> set[Any]:
    names: set[Any] = set()
    for node in ast.walk(ast.Module(body, [])):
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names.add(node.id)
        elif not isinstance(node, ast.keyword):
            bound = (getattr(node, field, None) for field in _BINDING_FIELDS)
            names.update(name.partition(".")[0] for name in bound if isinstance(name, str))
    return names


class _Supply(ast.NodeTransformer):
    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._names:
            return node
        at = position(node)
        function = ast.Name(_LOOK_UP, ast.Load(), **at)
        return ast.Call(function, [ast.Constant(node.id, **at)], [], **at)


def _is_defined(name: str) -> bool:
    return name in vars(sys.modules["__main__"]) or name in vars(builtins)


def _look_up(name: str) -> Any:
    """A star import may have brought the name by now. The prompt also uses those of `typing`."""
    import typing

    for module in (sys.modules["__main__"], builtins, typing):
        if hasattr(module, name):
            return getattr(module, name)
    return _Required if name in ("NotRequired", "Required") else typing.Any


class _Required:
    """Python 3.10 lacks the marks that the prompt puts on a TypedDict's keys."""

    def __class_getitem__(cls, inner: Any) -> Any:
        return inner
