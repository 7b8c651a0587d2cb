"""Walks the paths that a program does not guard.

A condition guards its branches, and all that follows a `return`, `break` or `continue` in them.
A `try` or `with` guards what it may catch. A loop is no guard: it is taken to turn.
"""

import ast
from typing import Any

from . import flow
from .callables import Callables
from .syntax import SCOPES

_MOST_DEPTH = 20
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# These call the function that they are given, as their first argument or as `key`.
_APPLIERS = frozenset(("map", "filter", "sorted", "sort", "min", "max"))
# These fail when a coroutine that they are given fails.
_JOINERS = frozenset(("gather", "wait_for", "create_task", "ensure_future"))


class Unguarded:
    def __init__(self, namespaces: Any, has_generators: bool) -> None:
        # Each name that is read, with its line.
        self.names: list[tuple[str, int]] = []
        # Each node that asks a namespace for a function, with the call if its failure is fatal.
        self.members: dict[Any, ast.Call | None] = {}
        self.callables = Callables(has_generators)
        self._namespaces = namespaces
        self._visits: set[tuple[Any, bool]] = set()
        # What each variable was assigned, then what was appended to it.
        self._values: dict[str, list[Any]] = {}
        # The collections that began empty, and that only guarded code may have filled.
        self._empty: frozenset[str] = frozenset()
        self._empty_reads = 0
        # The errors that the enclosing `try` statements catch.
        self._caught: frozenset[str] = frozenset()
        self._depth = 0

    def block(self, body: list[Any], in_loop: bool = False) -> None:
        for node in body:
            if not self._statement(node, in_loop):
                return

    def _statement(self, node: Any, in_loop: bool) -> bool:
        """Returns whether the next statement is unguarded too."""
        kind = type(node)
        if kind is ast.Expr or kind is ast.AugAssign:
            self._expression(node)
            return True
        if kind is ast.Assign or kind is ast.AnnAssign:
            self._assign(node.targets if kind is ast.Assign else [node.target], node.value)
            return True
        if kind in SCOPES:
            self.callables.define(node)
            return True
        if kind is ast.Return or kind is ast.Raise:
            self._expression(node)
            return False
        if kind is ast.For or kind is ast.AsyncFor:
            if self._turns(node.iter, node.body):
                self.block(node.body, in_loop=True)
        elif kind is ast.While:
            if self._turns(node.test):
                self.block(node.body, in_loop=True)
        elif kind is ast.If:
            self._expression(node.test)
            if flow.truth(node.test):
                self.block(node.body, in_loop)
        elif kind is ast.Assert or kind is ast.Match:
            self._expression(node.test if kind is ast.Assert else node.subject)
        elif kind is ast.With or kind is ast.AsyncWith:
            self._expression(node.items[0].context_expr)
            if all(self._is_plain_manager(item.context_expr) for item in node.items):
                self.block(node.body, in_loop)
        elif kind is ast.Try:
            self._try(node, in_loop)
        return not flow.may_leave([node], in_loop, bool(self._caught))

    def _assign(self, targets: list[Any], value: Any) -> None:
        # Nothing may ever ask for an item of a lazy sequence that is stored.
        if not flow.is_lazy(value):
            self._expression(value)
        for target in targets if value else ():
            if type(target) is not ast.Name:
                self._expression(target)
                continue
            self._values[target.id] = [value]
            is_empty = type(value) is not ast.Constant and flow.is_empty(value)
            self._empty = self._empty | {target.id} if is_empty else self._empty - {target.id}

    def _is_plain_manager(self, node: Any) -> bool:
        callee = getattr(self._values.get(getattr(node, "id", ""), [node])[0], "func", None)
        return bool(flow.PLAIN_MANAGER.fullmatch(self.callables.library_name(callee)))

    def _turns(self, node: Any, body: list[Any] | None = None) -> bool:
        """Takes a loop's condition, or what it goes through and its body."""
        empty, reads = self._empty, self._empty_reads
        self._expression(node)
        if flow.is_empty(node) or self._empty_reads > reads:
            self._empty = empty
            return False
        if type(node) is ast.Call and body is not None and not flow.may_leave(body, True, True):
            self._follow(node.func, awaited=False, exhausted=True)
        return True

    def _try(self, node: ast.Try, in_loop: bool) -> None:
        caught = flow.caught_errors(node)
        if caught is None or not caught.isdisjoint(self._values):
            return
        if flow.may_leave(node.finalbody, True, False):
            return
        outer, self._caught = self._caught, self._caught | caught
        # Calls are taken to succeed. Any other error that is caught may be meant to skip the rest.
        self.block(node.body if caught <= {"ToolCallError"} else node.body[:1], in_loop)
        self._caught = outer

    def _expression(self, node: Any, awaited: bool = False) -> None:
        """`awaited`: the program fails if this coroutine does, or one in this collection."""
        kind = type(node)
        if kind is ast.Name:
            if node.id in self._empty:
                self._empty -= {node.id}
                self._empty_reads += 1
            if type(node.ctx) is ast.Load:
                self.names.append((node.id, node.lineno))
                for value in self._values.pop(node.id, ()) if awaited else ():
                    self._expression(value, awaited)
        elif kind is ast.Constant or kind is ast.Lambda or node is None:
            return
        elif kind is ast.Call:
            self._call(node, awaited)
        elif kind is ast.Await:
            self._expression(node.value, awaited=True)
        elif self._is_member(node):
            self.members.setdefault(node)
        elif kind is ast.Attribute or kind is ast.Starred:
            self._expression(node.value, awaited and kind is ast.Starred)
        elif kind is ast.IfExp or kind is ast.BoolOp:
            self._expression(node.test if kind is ast.IfExp else node.values[0])
        elif kind is ast.Compare:
            self._expression(node.left)
            self._expression(node.comparators[0])
        elif kind in _COMPREHENSIONS:
            self._comprehension(node, awaited)
        else:
            for field in node._fields:
                child = getattr(node, field)
                for each in child if type(child) is list else (child,):
                    if field != "ctx" and isinstance(each, ast.AST):
                        self._expression(each, awaited and field == "elts")

    def _comprehension(self, node: Any, awaited: bool) -> None:
        for clause in node.generators:
            if not self._turns(clause.iter, None if type(node) is ast.GeneratorExp else []):
                return
            if clause.ifs:
                return self._expression(clause.ifs[0])
        for part in (node.key, node.value) if type(node) is ast.DictComp else (node.elt,):
            self._expression(part, awaited)

    def _call(self, node: ast.Call, awaited: bool) -> None:
        callee: Any = node.func
        name = self.callables.library_name(callee)
        receiver = getattr(callee, "value", None)
        member = receiver if name == "raw" and self._is_member(receiver) else callee
        if self._is_member(member) and awaited and "ToolCallError" not in self._caught:
            self.members[member] = node
        self._expression(member)
        owner = getattr(receiver, "id", "")
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        joins = awaited and name in _JOINERS and "return_exceptions" not in keywords
        empty = self._empty
        for argument in node.args:
            self._expression(argument, joins or (owner, name) == ("asyncio", "run"))
        for keyword in node.keywords:
            self._expression(keyword.value)
        if name == "len":
            self._empty = empty
        elif name == "append" and owner in self._values:
            self._values[owner] += node.args
        elif name in _APPLIERS and not any(map(flow.is_empty, node.args)):
            is_first = name in ("map", "filter") and node.args
            self._follow(node.args[0] if is_first else keywords.get("key"), awaited)
        else:
            self._follow(callee, awaited)

    def _follow(self, callee: Any, awaited: bool, exhausted: bool = False) -> None:
        if type(callee) is ast.Lambda:
            return self._expression(callee.body, awaited)
        function = self.callables.run_by(callee, awaited, exhausted)
        visit = function, bool(self._caught)
        if function is None or visit in self._visits or self._depth == _MOST_DEPTH:
            return
        self._visits.add(visit)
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
