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
        self._own_names: set[str] = set()

    def define(self, node: Any, owner: str = "") -> None:
        if not owner:
            self._own_names.add(node.name)
        if type(node) is ast.ClassDef and not owner:
            for member in node.body:
                self.define(member, node.name)
        elif type(node) in FUNCTIONS:
            decorators = (last_name(getattr(each, "func", each)) for each in node.decorator_list)
            if _PLAIN_DECORATORS.issuperset(decorators):
                self._functions[node.name, owner] = node

    def library_name(self, callee: Any) -> str:
        """Its last name, unless the program has given that name a meaning of its own."""
        return "" if getattr(callee, "id", "") in self._own_names else last_name(callee)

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
