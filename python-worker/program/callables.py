"""Tells which of a program's own functions a call means."""

import ast
from typing import Any

from .flow import last_name
from .syntax import FUNCTIONS

# These leave a function's errors as they are.
_PLAIN_DECORATORS = frozenset(("classmethod", "staticmethod", "cache", "lru_cache"))


class Callables:
    def __init__(self, has_generators: bool) -> None:
        # The answers hold only if each of these names is bound once.
        self.used: set[str] = set()
        self._has_generators = has_generators
        # By its name, and that of its class if it has one.
        self._functions: dict[tuple[str, str], Any] = {}

    def define(self, node: Any, owner: str = "") -> None:
        if type(node) is ast.ClassDef and not owner:
            for member in node.body:
                self.define(member, node.name)
        elif type(node) in FUNCTIONS:
            decorators = (last_name(getattr(each, "func", each)) for each in node.decorator_list)
            if _PLAIN_DECORATORS.issuperset(decorators):
                self._functions[node.name, owner] = node

    def run_by(self, callee: Any, awaited: bool, exhausted: bool) -> Any:
        """The function whose body runs, given what is done with the call's result."""
        owner = getattr(callee.value, "id", ".") if type(callee) is ast.Attribute else ""
        function = self._functions.get((last_name(callee), owner))
        if function is None:
            return None
        yields = (ast.Yield, ast.YieldFrom)
        if self._has_generators and any(isinstance(node, yields) for node in ast.walk(function)):
            is_run = exhausted
        else:
            is_run = awaited or type(function) is ast.FunctionDef
        if not is_run:
            return None
        self.used.update(filter(None, (function.name, owner)))
        return function
