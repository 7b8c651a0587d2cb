"""What one statement or expression does to the flow of a program, as far as its syntax shows."""

import ast
import builtins
import re
from typing import Any

from .syntax import statements

LOOPS = (ast.For, ast.AsyncFor, ast.While)
# The errors of an unknown name or tool, and the classes that hold them.
_CATCHES_MISTAKES = re.compile(r"(?:Name|Attribute|Key|Lookup)Error|(?:Base)?Exception(?:Group)?")
_OTHER_ERRORS = ("ToolCallError", "JSONDecodeError")
# Context managers that never swallow an error.
PLAIN_MANAGER = re.compile(
    r"open|\w*Semaphore|Lock|TaskGroup|timeout|\w*Temporary(?:File|Directory)|ZipFile|ExcelWriter"
)


def last_name(node: Any) -> str:
    """`b`, of `b` or `a.b`."""
    return getattr(node, "id", None) or getattr(node, "attr", "")


def truth(test: Any) -> bool | None:
    """Nothing if it depends on data."""
    if type(test) is ast.Compare and getattr(test.left, "id", "") == "__name__":
        is_equal = len(test.ops) == 1 and type(test.ops[0]) is ast.Eq
        return (is_equal and getattr(test.comparators[0], "value", None) == "__main__") or None
    return bool(test.value) if type(test) is ast.Constant else None


def is_empty(node: Any) -> bool:
    kind = type(node)
    if kind is ast.Call and last_name(node.func) == "range":
        bounds = [0, *(getattr(bound, "value", None) for bound in node.args)][-2:]
        return all(type(bound) is int for bound in bounds) and bounds[0] >= bounds[-1]  # pyright: ignore
    if kind is ast.Call and type(node.func) is ast.Attribute:
        return not node.args and is_empty(node.func.value)
    if kind is ast.Call:
        return last_name(node.func) in vars(builtins) and not node.args
    if kind is ast.Constant:
        return not node.value
    return getattr(node, "keys" if kind is ast.Dict else "elts", None) == []


def caught_errors(node: ast.Try) -> set[str] | None:
    """The names of its handlers' classes. Nothing if one may catch an unknown name or tool."""
    kinds = [kind for each in node.handlers for kind in getattr(each.type, "elts", [each.type])]
    names = set(map(last_name, kinds))
    is_known = all(name in vars(builtins) or name in _OTHER_ERRORS for name in names)
    return names if is_known and not any(map(_CATCHES_MISTAKES.fullmatch, names)) else None


def is_lazy(node: Any) -> bool:
    callee = last_name(getattr(node, "func", None))
    return type(node) is ast.GeneratorExp or callee in ("map", "filter", "zip", "enumerate", "iter")


def may_leave(body: list[Any], in_loop: bool, in_try: bool) -> bool:
    """Whether the program may go on without what follows. After a `raise`, only a `try` can."""
    exits = (ast.Return, ast.Raise) if in_try else ast.Return
    if any(isinstance(node, exits) for node in statements(body)):
        return True
    own = statements(body, skip=LOOPS) if in_loop else ()
    return any(
        may_leave(node.orelse, True, False)
        if isinstance(node, LOOPS)
        else isinstance(node, (ast.Break, ast.Continue))
        for node in own
    )
