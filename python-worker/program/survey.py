"""Reports a program's literal calls and unbound names, which the host judges before it runs."""

import ast
import builtins
import opcode
import re
import sys
import types
from typing import Any

from ..run import Run
from . import script
from .unguarded import Unguarded

FRAME = 28
# src/core/protocol/survey.ts has the same numbers.
_MOST_CHARS, _MOST_ENTRIES = 100_000, 200
# With one of these, a program can bind a name without saying so, or end well before its last line.
_REFLECTIVE = re.compile(
    r"\b(?:globals|locals|vars|exec|eval|builtins|__builtins__|__dict__|modules|gettext|global_enum"
    r"|f_globals|__globals__|import +__main__)\b|import *\*"
)
_EXIT = re.compile(
    r"\b(?:_?exit|quit|SystemExit)\b(?!\([1-9]\))|\b(?:unittest|pytest|argparse|exec[lv]\w*)\b"
)
# With one of these, a program can ask whether a tool exists.
_PROBES = re.compile(r"\b(?:(?:hasattr|getattr|dir|list|set|sorted)\(|in )(?:tools|sdk)\b(?![.\[])")
_STORES = frozenset((opcode.opmap["STORE_NAME"], opcode.opmap["STORE_GLOBAL"]))
_COMPUTED = object()


def explore(body: list[ast.stmt], run: Run) -> Unguarded | None:
    """Comes before the compiler, which changes the tree."""
    source = run.request["program"]
    # A program that can call nothing has no call to be stopped ahead of.
    if len(source) > _MOST_CHARS or not any(map(script.mentions, run.targets)):
        return None
    if exit_ := _EXIT.search(source):
        line = source.count("\n", 0, exit_.start()) + 1
        body = [node for node in body if (node.end_lineno or line) < line]
    unguarded = Unguarded(run.targets, "yield" in source)
    try:
        unguarded.block(body)
    except Exception:
        # A tree may be too deep to walk, and a check that cannot be made proves nothing.
        return None
    return unguarded


def report(unguarded: Unguarded, code: types.CodeType, scope: dict[str, Any], run: Run) -> Any:
    """Gives nothing if the program could only fail as it would anyway, before any call."""
    source = run.request["program"]
    bound = _bindings(code)
    if bound is None or _REFLECTIVE.search(source):
        return None
    if any(bound.count(name) != 1 for name in unguarded.callables.used):
        return None
    taken = {*bound, *scope}
    calls = [
        _describe(member, call)
        for member, call in list(unguarded.members.items())[:_MOST_ENTRIES]
        if member.value.id not in taken
    ]
    if _PROBES.search(source):
        calls = [call for call in calls if not _is_quoted(call["name"], source)]
    names = [
        {"line": line, "name": name, "isModule": name in sys.stdlib_module_names}
        for name, line in dict.fromkeys(unguarded.names)
        if name not in taken and name not in vars(builtins) and not _may_be_bound_later(name)
    ]
    is_alone = len(calls) == sum(map(source.count, run.targets)) == 1
    return {"calls": calls, "names": names[:_MOST_ENTRIES]} if names or calls[is_alone:] else None


def _is_quoted(name: str, source: str) -> bool:
    return f'"{name}"' in source or f"'{name}'" in source


def _may_be_bound_later(name: str) -> bool:
    """A retained function may assign to a global when it is called."""
    return name.startswith("__") or any(
        name in source and ("global" in source or bool(_REFLECTIVE.search(source)))
        for source in script.sources()
    )


def _bindings(code: types.CodeType) -> list[str] | None:
    """Each name, as often as it is bound in any scope. Bytecode says so faster than the tree."""
    bound: list[str] = []
    queue = [code]
    for each in queue:
        if len(each.co_names) > 256:
            return None  # Its indexes do not fit in a byte.
        bound += each.co_varnames + each.co_cellvars
        operations = each.co_code[::2]
        for store in _STORES:
            at = -1
            while (at := operations.find(store, at + 1)) >= 0:
                bound.append(each.co_names[each.co_code[2 * at + 1]])
        queue += [value for value in each.co_consts if type(value) is types.CodeType]
    return bound


def _describe(member: Any, call: ast.Call | None) -> dict[str, Any]:
    namespace = member.value.id
    name = member.attr if type(member) is ast.Attribute else member.slice.value
    facts = {"line": member.lineno, "namespace": namespace, "name": name, "computed": []}
    if (fields := call and _fields(call)) is not None:
        values = {key: _literal(value) for key, value in fields}
        facts["arguments"] = {key: value for key, value in values.items() if value is not _COMPUTED}
        facts["computed"] = [key for key, value in values.items() if value is _COMPUTED]
    elif call and len(call.args) == 1 and type(call.args[0]) is ast.Constant and not call.keywords:
        if (value := _literal(call.args[0])) not in (_COMPUTED, None):
            facts["arguments"] = value
    return facts


def _fields(call: ast.Call) -> list[tuple[Any, Any]] | None:
    if not call.args:
        fields = [(keyword.arg, keyword.value) for keyword in call.keywords]
    elif len(call.args) == 1 and type(only := call.args[0]) is ast.Dict and not call.keywords:
        fields = list(zip(map(_literal, only.keys), only.values, strict=True))
    else:
        return None
    return fields if all(type(key) is str for key, _ in fields) else None


def _literal(node: Any) -> Any:
    kind = type(node)
    if kind is ast.Constant:
        value = node.value
        is_number = type(value) in (int, float) and abs(value) < 2**53
        return value if is_number or value is None or type(value) in (str, bool) else _COMPUTED
    if kind is ast.UnaryOp and type(node.op) is ast.USub:
        value = _literal(node.operand)
        return -value if type(value) in (int, float) and value else _COMPUTED
    if kind is ast.List:
        items = [_literal(item) for item in node.elts]
        return _COMPUTED if _COMPUTED in items else items
    if kind is ast.Dict:
        keys, values = list(map(_literal, node.keys)), list(map(_literal, node.values))
        if all(type(key) is str for key in keys) and _COMPUTED not in values:
            return dict(zip(keys, values, strict=True))
    return _COMPUTED
