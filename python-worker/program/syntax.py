"""Walks a program's statements without looking at its expressions, which are most of the tree."""

import ast
from collections.abc import Iterator
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = (*FUNCTIONS, ast.ClassDef)

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def blocks_of(node: ast.AST) -> list[list[Any]]:
    return [getattr(node, field) for field in node._fields if field in _BLOCKS]


def statements(
    block: list[Any], skip: tuple[type, ...] = (), nested: bool = False
) -> Iterator[Any]:
    """Those of one scope, or with `nested` of all. Nodes in `skip` are given but not entered."""
    queue = block[::-1]
    closed = skip if nested else SCOPES + skip
    while queue:
        yield (node := queue.pop())
        if not isinstance(node, closed):
            for inner in reversed(blocks_of(node)):
                queue += reversed(inner)


def position(node: Any) -> dict[str, Any]:
    """What puts a new node where this one is."""
    return {name: getattr(node, name) for name in node._attributes}
