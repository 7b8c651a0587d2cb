"""Makes a program the script `__main__`, with a file of its own."""

import builtins
import contextlib
import linecache
import os
import re
import sys
import types
from importlib.machinery import SourceFileLoader
from typing import Any

# By path: the name that tracebacks give each program, and its source.
_scripts: dict[str, tuple[str, str]] = {}
_FOLDER_OF = re.compile(r"dirname\(|\.parents?\b|\.with_name\(|path\.split\(")
_KEEPS_PATH = re.compile(r"=\s*(?:[\w.]*(?:Path|path)\()*__file__")


class _Loader(SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        return _encode(_scripts[path][1]) if path in _scripts else super().get_data(path)


class Script:
    def __init__(self) -> None:
        self._folder = os.getcwd()
        self._scratch = os.environ.get("TMPDIR", self._folder)
        self._number = 1
        self._written: set[str] = set()
        self.module = sys.modules["__main__"] = types.ModuleType("__main__")
        self.scope = vars(self.module)
        self.scope.update(__builtins__=builtins)
        if sys.version_info < (3, 14):
            self.scope["__annotations__"] = {}
        if sys.version_info < (3, 15):
            self.scope["__cached__"] = None
        sys.argv = ["program.py"]
        sys.path.append(self._folder)

    def load(self, name: str, source: str, may_be_spawned: bool) -> str:
        """Returns its path. Writing takes time, so a file is made only if it may be read."""
        # A bare name keeps warnings and printed tracebacks short, and the same in every worker.
        path = self._path_in("")
        if "__file__" in source or may_be_spawned:
            path = self._place(source)
        _scripts[path] = name, source
        lines = [line + "\n" for line in source.removesuffix("\n").split("\n")]
        linecache.cache[path] = (len(source), None, lines, path)
        self.scope.update(__file__=path, __loader__=_Loader("__main__", path))
        return path

    def keep_source(self, code: types.CodeType) -> None:
        """Functions outlive their run, so the next program must not take their file's name."""
        self._number += any(isinstance(value, types.CodeType) for value in code.co_consts)

    def _path_in(self, folder: str) -> str:
        name = f"program_{self._number}.py" if self._number > 1 else "program.py"
        path = os.path.join(folder, name)
        is_taken = path not in self._written and os.access(path, os.F_OK)
        return os.path.join(folder, f"__{name}") if is_taken else path

    def _place(self, source: str) -> str:
        """Nothing is written to a workspace. A path there is one that only `open` can read."""
        path = self._path_in(self._folder)
        if self._folder != self._scratch:
            if _looks_beside_itself(source):
                return path
            path = os.path.join(self._scratch, ".program", os.path.basename(path))
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(_encode(source))
            self._written.add(path)
        return path


def _looks_beside_itself(source: str) -> bool:
    """A program that asks for its own folder means the working one."""
    lines = "\n".join(line for line in source.split("\n") if "__file__" in line)
    return bool(_FOLDER_OF.search(source if _KEEPS_PATH.search(lines) else lines))


def label_of(path: str) -> str | None:
    """What a traceback calls this file, if it is a program."""
    return f"<{_scripts[path][0]}>" if path in _scripts else None


def source_of(path: str) -> str:
    return _scripts[path][1]


def mentions(word: str) -> bool:
    """Whether it is in this program, or in an earlier one whose functions may be in use."""
    return any(word in source for _, source in _scripts.values())


def sources() -> list[str]:
    return [source for _, source in _scripts.values()]


def copy_of(file: Any) -> str | None:
    """The path of a real file with the same text, if `file` is a program's."""
    path = os.fsdecode(file)
    if path not in _scripts:
        return None
    import tempfile

    descriptor, copy = tempfile.mkstemp(".py", ".program-")
    with open(descriptor, "wb") as opened:
        opened.write(_encode(source_of(path)))
    return copy


def _encode(source: str) -> bytes:
    return source.encode("utf-8", "backslashreplace")
