"""Finds what a program is sure to come to, unless it fails first.

A branch, a loop that may not turn, a `try` and all that follows a possible `return` are left out.
"""

import ast
from typing import Any

from .syntax import FUNCTIONS, statements

_MOST_DEPTH = 20
# Of these, only the field named here is sure to be evaluated.
_FIRST_PART = {ast.IfExp: "test", ast.If: "test", ast.While: "test", ast.Assert: "test"}
_FIRST_PART.update({ast.Match: "subject", ast.AnnAssign: "value"})
_PLAIN = (ast.Expr, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Assert)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Certain:
    def __init__(self, namespaces: Any, has_generators: bool) -> None:
        # Each name that is read, with its line.
        self.names: list[tuple[str, int]] = []
        # The node that asks a namespace for a function, and the call if its failure is fatal.
        self.members: list[tuple[Any, ast.Call | None]] = []
        # How often each of these names has to be bound for all this to hold.
        self.assumed: dict[str, int] = {}
        self._namespaces, self._has_generators = namespaces, has_generators
        self._functions: dict[str, Any] = {}
        self._depth = 0

    def block(self, body: list[Any], in_loop: bool = False) -> bool:
        """Returns whether its end is sure to be reached."""
        return all(self._statement(node, in_loop) for node in body)

    def _statement(self, node: Any, in_loop: bool) -> bool:
        kind = type(node)
        if kind in _PLAIN:
            self._expression(node)
            return True
        if kind in FUNCTIONS:
            if not node.decorator_list and self._depth == 0:
                self._functions[node.name] = node
            return True
        if kind is ast.Return or kind is ast.Raise:
            self._expression(node)
            return False
        if kind is ast.For:
            self._expression(node.iter)
            if self._is_filled(node.iter):
                self.block(node.body, in_loop=True)
        elif kind is ast.If or kind is ast.While or kind is ast.Match:
            self._expression(node)
            if kind is not ast.Match and _is_true(node.test):
                self.block(node.body, in_loop or kind is ast.While)
        elif kind is ast.With or kind is ast.AsyncWith:
            self._expression(node.items[0].context_expr)
            # Any other manager may swallow the error.
            if all(self._calls_builtin(item.context_expr, "open") for item in node.items):
                self.block(node.body, in_loop)
        elif kind is ast.Try and not node.handlers and not _may_leave(node.finalbody, True):
            self.block(node.body, in_loop)
        return not _may_leave([node], in_loop)

    def _expression(self, node: Any, awaited: bool = False) -> None:
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                self.names.append((node.id, node.lineno))
        elif kind is ast.Constant or kind is ast.Lambda or node is None:
            return
        elif kind is ast.Call:
            self._call(node, awaited)
        elif kind is ast.Await:
            self._expression(node.value, awaited=True)
        elif kind is ast.Starred:
            self._expression(_as_list(node.value), awaited)
        elif self._is_member(node):
            self.members.append((node, None))
        elif kind in _FIRST_PART:
            self._expression(getattr(node, _FIRST_PART[kind]))
        elif kind is ast.BoolOp:
            self._expression(node.values[0])
        elif kind is ast.Compare:
            self._expression(node.left)
            self._expression(node.comparators[0])
        elif kind in _COMPREHENSIONS:
            first, *others = node.generators
            self._expression(first.iter)
            if kind is ast.ListComp and not (others or first.ifs) and self._is_filled(first.iter):
                self._expression(node.elt, awaited)
        else:
            for field in node._fields:
                child = getattr(node, field)
                for each in child if type(child) is list else (child,):
                    if field != "ctx" and isinstance(each, ast.AST):
                        self._expression(each)

    def _call(self, node: ast.Call, awaited: bool) -> None:
        callee: Any = node.func
        if self._is_member(callee):
            self.members.append((callee, node if awaited else None))
        else:
            self._expression(callee)
        is_asyncio = type(callee) is ast.Attribute and getattr(callee.value, "id", "") == "asyncio"
        gathers = is_asyncio and awaited and callee.attr == "gather" and not node.keywords
        for argument in node.args:
            self._expression(argument, gathers or (is_asyncio and callee.attr == "run"))
        for keyword in node.keywords:
            self._expression(keyword.value)
        if type(callee) is ast.Name and callee.id in self._functions:
            self._follow(self._functions[callee.id], awaited)

    def _follow(self, function: Any, awaited: bool) -> None:
        if self._depth == _MOST_DEPTH or (type(function) is ast.AsyncFunctionDef and not awaited):
            return
        yields = (ast.Yield, ast.YieldFrom)
        if self._has_generators and any(isinstance(node, yields) for node in ast.walk(function)):
            return
        del self._functions[function.name]
        self.assumed[function.name] = 1
        self._depth += 1
        self.block(function.body)
        self._depth -= 1

    def _is_member(self, node: Any) -> bool:
        kind = type(node)
        if kind is ast.Subscript:
            if type(getattr(node.slice, "value", None)) is not str:
                return False
        elif kind is not ast.Attribute or node.attr.startswith("__"):
            return False
        return getattr(node.value, "id", "") in self._namespaces and type(node.ctx) is ast.Load

    def _is_filled(self, node: Any) -> bool:
        if type(node) is ast.List or type(node) is ast.Tuple:
            return any(type(item) is not ast.Starred for item in node.elts)
        if not self._calls_builtin(node, "range") or len(node.args) not in (1, 2):
            return False
        bounds = [0, *(getattr(bound, "value", None) for bound in node.args)][-2:]
        return all(type(bound) is int for bound in bounds) and bounds[0] < bounds[1]  # pyright: ignore

    def _calls_builtin(self, node: Any, name: str) -> bool:
        if type(node) is not ast.Call or getattr(node.func, "id", "") != name:
            return False
        self.assumed[name] = 0
        return True


def _as_list(node: Any) -> Any:
    """A generator that is unpacked is run at once, as a list's comprehension is."""
    return ast.ListComp(node.elt, node.generators) if type(node) is ast.GeneratorExp else node


def _is_true(test: Any) -> bool:
    if type(test) is ast.Compare and getattr(test.left, "id", "") == "__name__":
        is_equal = len(test.ops) == 1 and type(test.ops[0]) is ast.Eq
        return is_equal and getattr(test.comparators[0], "value", None) == "__main__"
    return type(test) is ast.Constant and bool(test.value)


def _may_leave(body: list[Any], in_loop: bool) -> bool:
    jumps = (ast.Return, ast.Break, ast.Continue) if in_loop else ast.Return
    return any(isinstance(node, jumps) for node in statements(body))
