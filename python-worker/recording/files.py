"""Notes how the workspace's files stood when a program read them, to tell a later pass of changes.

node-worker/typescript/recording/files.ts does the same for TypeScript.
"""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

from ..native import replace_native

# Past this many paths, the whole workspace counts as read, which bounds the record.
_MOST_PATHS = 10_000
# These open files through Python. Any other package may read them in native code, unseen.
_SEEN_PACKAGES = {"PIL", "dateutil", "matplotlib", "numpy", "openpyxl", "pandas", "sdk", "tools"}
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from +(\w+)\S* +import\b|import +([\w., ]+))", re.M)
_UNSEEN = re.compile(
    r"\b(?:__import__|ctypes|fwalk|importlib|read_parquet|scandir|(?i:attach +[d?'\"]))"
)
_plain_stat = os.stat


class Files:
    def __init__(self, folders: list[str]) -> None:
        """The first folder is the workspace, and the others are links into it."""
        self.is_recording = False
        self._folders = [os.path.join(os.path.abspath(folder), "") for folder in folders]
        self._scratch = os.path.join(os.environ["TMPDIR"], "")
        self._noted: set[tuple[str, str]] = set()
        # A path, from the workspace, and its stamp. The empty path stands for all, with a time.
        self._new: list[tuple[str, str]] = []
        sys.addaudithook(self._audit)
        for name in ("access", "lstat", "stat"):
            self._follow(name)

    def start(self, program: str, earlier: list[list[str]]) -> bool:
        """Says whether all that earlier passes read is as it was."""
        self._noted = {(path, stamp) for path, stamp in earlier}
        is_same = all(self._is_same(path, stamp) for path, stamp in self._noted)
        if _may_read_unseen(program):
            self._note_all()
        self.is_recording = True
        return is_same

    def take(self) -> list[list[str]]:
        new, self._new = self._new, []
        return [list(entry) for entry in new]

    def _is_same(self, path: str, stamp: str) -> bool:
        if not path:
            return not _has_changed(self._folders[0], float(stamp))
        whole = os.path.normpath(os.path.join(self._folders[0], path))
        return _stamp(whole, is_read=stamp != "folder") == stamp

    def _note(self, given: Any, is_read: bool) -> None:
        if not (self.is_recording and isinstance(given, (str, bytes, os.PathLike))):
            return
        try:
            path = os.path.abspath(os.fsdecode(given))
        except OSError:
            return  # The program has removed the folder that it was in.
        as_folder = os.path.join(path, "")
        if as_folder.startswith(self._scratch) or not as_folder.startswith(tuple(self._folders)):
            return
        entry = os.path.relpath(path, self._folders[0]), _stamp(path, is_read)
        if entry not in self._noted:
            self._noted.add(entry)
            self._new.append(entry)
        if len(self._noted) > _MOST_PATHS:
            self._note_all()
            self.is_recording = False

    def _note_all(self) -> None:
        now_ms = getattr(time.time, "__wrapped__", time.time)() * 1000
        self._new.append(("", str(now_ms)))
        # Another replica's copy may be older, and differ all the same.
        self._new.append((".", _stamp(self._folders[0], is_read=True)))

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir"):
            # Every first import of a module lists the working folder.
            if event == "os.listdir" and "importlib" in sys._getframe(1).f_code.co_filename:
                return
            self._note("." if args[0] is None else args[0], is_read=True)
        elif event == "sqlite3.connect":
            for path in _database_files(args[0]):
                self._note(path, is_read=True)

    def _follow(self, name: str) -> None:
        """These raise no audit event."""
        plain: Callable[..., Any] = getattr(os, name)

        def look(path: Any, *args: Any, **options: Any) -> Any:
            self._note(path, is_read=False)
            return plain(path, *args, **options)

        replace_native(os, name, look)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if plain in able:
                able.add(getattr(os, name))
        # Python 3.10's pathlib keeps the functions that `os` had when it was imported.
        accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
        if hasattr(accessor, name):
            setattr(accessor, name, getattr(os, name))


def _stamp(path: str, is_read: bool) -> str:
    """A folder's time is that of its list of names, which matters only if that was read."""
    try:
        found = _plain_stat(path)
    except (OSError, ValueError):
        return "none"
    if stat.S_ISDIR(found.st_mode) and not is_read:
        return "folder"
    return f"{found.st_size} {found.st_mtime_ns // 1_000_000}"


def _has_changed(workspace: str, since_ms: float) -> bool:
    for folder, _, names in os.walk(workspace):
        for name in (".", *names):
            try:
                found = _plain_stat(os.path.join(folder, name))
            except OSError:
                continue
            if found.st_ctime * 1000 > since_ms:
                return True
    return False


def _may_read_unseen(program: str) -> bool:
    parts = [part for found in _IMPORT.findall(program) for part in "".join(found).split(",")]
    packages = {re.split(r"[. ]", part.strip())[0] for part in parts} - {""}
    return bool(packages - sys.stdlib_module_names - _SEEN_PACKAGES or _UNSEEN.search(program))


def _database_files(database: Any) -> Iterable[str]:
    if not isinstance(database, (str, bytes, os.PathLike)):
        return ()
    path = os.fsdecode(database)
    if path.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        path = unquote(urlsplit(path).path)
    return () if path in ("", ":memory:") else (path, f"{path}-wal")
