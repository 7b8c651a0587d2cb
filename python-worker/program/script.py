"""Makes a program the script `__main__`, with a file that can be read but is in no folder."""

import builtins
import linecache
import os
import sys
import types
from importlib.machinery import SourceFileLoader
from typing import Any

# By path: the name that tracebacks give each program, and its source.
_scripts: dict[str, tuple[str, str]] = {}


class _Loader(SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        return _encode(_scripts[path][1]) if path in _scripts else super().get_data(path)


class Script:
    def __init__(self) -> None:
        # Programs look for the workspace's files beside `__file__`.
        self._folder = os.getcwd()
        self._number = 1
        self.module = sys.modules["__main__"] = types.ModuleType("__main__")
        self.scope = vars(self.module)
        self.scope.update(__builtins__=builtins)
        if sys.version_info < (3, 14):
            self.scope["__annotations__"] = {}
        if sys.version_info < (3, 15):
            self.scope["__cached__"] = None
        sys.argv = ["program.py"]
        sys.path.append(self._folder)

    def load(self, name: str, source: str) -> str:
        """Returns the program's path."""
        while os.access(path := self._path(), os.F_OK):
            self._number += 1
        _scripts[path] = name, source
        lines = [line + "\n" for line in source.removesuffix("\n").split("\n")]
        linecache.cache[path] = (len(source), None, lines, path)
        self.scope.update(__file__=path, __loader__=_Loader("__main__", path))
        return path

    def keep_source(self, code: types.CodeType) -> None:
        """Functions outlive their run, so the next program must not take their file's name."""
        self._number += any(isinstance(value, types.CodeType) for value in code.co_consts)

    def _path(self) -> str:
        suffix = f"_{self._number}" if self._number > 1 else ""
        return os.path.join(self._folder, f"program{suffix}.py")


def label_of(path: str) -> str | None:
    """What a traceback calls this file, if it is a program."""
    return f"<{_scripts[path][0]}>" if path in _scripts else None


def source_of(path: str) -> str:
    return _scripts[path][1]


def mentions(word: str) -> bool:
    """Whether it is in this program, or in an earlier one whose functions may be in use."""
    return any(word in source for _, source in _scripts.values())


def copy_of(file: Any) -> str | None:
    """The path of a real file with the same text, if `file` is a program's."""
    path = os.path.abspath(os.fsdecode(file))
    if path not in _scripts:
        return None
    import tempfile

    descriptor, copy = tempfile.mkstemp(".py", ".program-")
    with open(descriptor, "wb") as opened:
        opened.write(_encode(source_of(path)))
    return copy


def _encode(source: str) -> bytes:
    return source.encode("utf-8", "backslashreplace")
