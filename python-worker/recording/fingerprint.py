"""Sums up the variables that a program can have changed, to tell whether a replay left the same.

`pickle` walks plain data, and nothing is ever loaded. Other objects are taken
apart here, in ways that run none of the program's code.
"""

import gc
import os
import re
import types
from _pickle import PickleBuffer, Pickler  # `pickle` itself would add 3 ms to every start.
from binascii import crc32
from typing import Any

from ..program.script import sources

_MAX_BYTES = 32 << 20
# What these cost, against a byte of plain data.
_OBJECT_COST, _ARRAY_BYTE_COST = 64, 0.25
# `id` calls the audit hook that follows files, and a class's own hash may be its metaclass's code.
_id = object.__hash__
_PLAIN = {*map(_id, (type(None), bool, tuple, list, bytes, bytearray, PickleBuffer))}
# A program with one of these can reach a variable without naming it.
_REACH_ALL = {"globals", "locals", "vars", "eval", "exec", "__main__", "__globals__", "f_globals"}
# By the package of their type: objects that are what they refer to, and values that can be pickled.
_HOLDERS = {"__main__", "builtins", "collections", "functools", "itertools", "types", "abc"}
_VALUES = {"array", "datetime", "decimal", "fractions", "pathlib", "random", "time", "uuid", "_io"}
_VALUES |= {"numpy", "pandas", "pyarrow"}
# Of queues and futures, only the contents count. Any other library's object counts as its type.
_CONTENTS = {"queue": "queue", "asyncio": "_queue", "concurrent": "_result", "_asyncio": "_result"}
_SCRATCH_NAMES = re.compile(rb"polyptc-\w{6}|[\da-f-]{36}")
_COMMENT_OR_STRING = r"""(?s)#[^\n]*|("{3}|'{3}|"|')((?:\\.|[^\\])*?)\1"""
_SQL_VARIES = r"(?i)['\"]now\\?['\"]|current_(time|date)|(?<![.\w])(random(blob)?\(|unixepoch\(\))"


def fingerprint(scope: dict[str, Any], program: str) -> bytes:
    """Empty if the variables are too large to compare, or cannot be compared."""
    budget = _MAX_BYTES
    # Without a memo, pickle is faster and needs no memory, but repeats whatever is shared.
    for has_memo in (False, True):
        try:
            return b"%d" % _Walk(scope, has_memo, budget).sum(program)
        except OverflowError:
            # If the data really is large, a memo of it all would take six times its size.
            budget //= 8
        except (RecursionError, ValueError):
            continue
        except Exception:
            break
    return b""


class _Walk(Pickler):
    def __init__(self, scope: dict[str, Any], has_memo: bool, budget: float) -> None:
        super().__init__(self, 5)
        self.fast = not has_memo
        self._scope = scope
        self._unnamed = {name for name in scope if name[:2] != "__"}
        self._queue: list[Any] = []
        self._in_sets: list[Any] = []
        self._is_ordered = True
        self._seen: dict[int, tuple[int, Any]] = {}
        self._packages: dict[int, tuple[str, set[str]]] = {}
        self._checksum, self._budget = 0, budget
        # Each worker has a scratch folder of its own, where a replay makes the same files.
        self._scratch = _SCRATCH_NAMES.findall(os.fsencode(os.environ.get("TMPDIR", "")))

    def sum(self, program: str) -> int:
        try:
            self._add_names(set(re.findall(r"\w+", program)))
            while self._queue:
                batch, self._queue = self._queue, []
                self.dump(batch)
            # A set's order may depend on addresses. So what only sets hold is summed in any order.
            total, self._queue, self._is_ordered = self._checksum, self._in_sets, False
            while self._queue:
                self._checksum, self.memo = 0, {}
                self.dump(self._queue.pop())
                total += self._checksum
            return total
        finally:
            # This object is in a cycle, and must not keep the program's objects alive.
            self._seen, self._queue, self._in_sets = {}, [], []
            self.clear_memo()

    def write(self, data: Any) -> None:
        self._spend(memoryview(data).nbytes * (1 if type(data) is bytes else _ARRAY_BYTE_COST))
        if type(data) is bytes:
            for name in self._scratch:
                data = data.replace(name, b"")
        else:
            data = PickleBuffer(data).raw()
        self._checksum = crc32(data, self._checksum)

    def persistent_id(self, obj: Any) -> int | None:
        """All but plain data is written as a number, and its parts later."""
        kind = type(obj)
        if kind is str or kind is int or kind is float or kind is dict or _id(kind) in _PLAIN:
            return None
        if (key := _id(obj)) not in self._seen:
            self._spend(_OBJECT_COST)
            self._seen[key] = len(self._seen) if self._is_ordered else -1, obj
            self._queue.append(self._parts_of(obj))
        return self._seen[key][0]

    def _spend(self, cost: float) -> None:
        self._budget -= cost
        if self._budget < 0:
            raise OverflowError

    def _add_names(self, names: set[str]) -> None:
        found = sorted(self._unnamed if names & _REACH_ALL else names & self._unnamed)
        self._unnamed.difference_update(found)
        self._queue += [(name, self._scope.get(name)) for name in found]

    def _parts_of(self, obj: Any) -> Any:
        kind = type(obj)
        if kind is set or kind is frozenset:
            if {*map(_id, map(type, obj))} in ({_id(str)}, {_id(int)}):
                return sorted(obj)
            self._in_sets += obj
            return len(obj)
        if issubclass(kind, type):
            members = _read(obj, "__dict__") if _package(obj) == "__main__" else {}
            # A dataclass's docstring shows its defaults, perhaps with their addresses.
            parts = [item for item in members.items() if item[0] != "__doc__"]
            return _read(obj, "__name__"), parts, parts and _read(obj, "__bases__")
        if kind is types.CodeType:
            self._add_names(set(obj.co_names))
            return [each for each in obj.co_consts if type(each) is types.CodeType]
        if kind is types.FunctionType and obj.__globals__ is not self._scope:
            return obj.__name__, vars(obj).get("__wrapped__")
        if kind is types.TracebackType or issubclass(kind, types.ModuleType):
            return None
        if _id(kind) not in self._packages:
            self._packages[_id(kind)] = _packages_of(kind)
        package, packages = self._packages[_id(kind)]
        if package in _VALUES:
            return _value_parts(obj, package)
        if packages <= _HOLDERS:
            return _held_parts(obj)
        if package == "__main__" and _read(kind, "__dictoffset__"):
            # The private attributes are those of a library's base class, such as a thread's id.
            attributes = object.__getattribute__(obj, "__dict__")
            return kind, [item for item in attributes.items() if item[0][:1] != "_"]
        return kind, package in _CONTENTS and getattr(obj, _CONTENTS[package], None)


def _packages_of(kind: Any) -> tuple[str, set[str]]:
    """Its own package, and those of all its bases."""
    packages = {_package(base) for base in _read(kind, "__mro__")}
    strings = (found[1] for text in sources() for found in re.findall(_COMMENT_OR_STRING, text))
    if "sqlite3" in packages and any(" " in s and re.search(_SQL_VARIES, s) for s in strings):
        raise LookupError("SQLite has a clock and random numbers of its own")
    return _package(kind), packages


def _read(kind: Any, name: str) -> Any:
    """A metaclass could answer a plain lookup with code of its own."""
    return vars(type)[name].__get__(kind)


def _package(kind: Any) -> str:
    module = _read(kind, "__module__")
    # The type of Cython's functions has its instances' descriptor there.
    return module.partition(".")[0] if type(module) is str else ""


def _held_parts(obj: Any) -> list[Any]:
    kind = type(obj)
    parts = [part for part in gc.get_referents(obj) if not _is_namespace(part)]
    # The collector is not told of a dict's string keys, nor of a number's or a string's value.
    if issubclass(kind, dict):
        parts.append([*dict[Any, Any].keys(obj)])
    bases: tuple[Any, ...] = (int, float, str, bytes, complex)
    if issubclass(kind, bases):
        parts += [base.__getnewargs__(obj) for base in bases if issubclass(kind, base)]
    return [kind, *parts]


def _is_namespace(part: Any) -> bool:
    """That of a module, or of a class, which its annotations refer to since Python 3.14."""
    return type(part) is dict and ("__spec__" in part or "__module__" in part)


def _value_parts(obj: Any, package: str) -> Any:
    # An array that is not in one piece is copied.
    if package == "numpy" and getattr(obj, "nbytes", 0) * _ARRAY_BYTE_COST > _MAX_BYTES:
        raise OverflowError
    try:
        return obj.__reduce_ex__(5)
    except (TypeError, ValueError, NotImplementedError):
        return None  # It is an open file, say.
