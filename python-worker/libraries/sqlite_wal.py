"""Reading a SQLite database in WAL mode from a folder that the program may not write.

SQLite needs to make two files beside such a database, even to read it. So the program reads a copy
in its scratch folder. Unlike `immutable=1`, that has the latest commits, and no writer can tear it.
"""

import contextlib
import os
from collections.abc import Callable
from typing import Any

from ..native import replace_native
from ..run import current
from .imports import Change

_ATTEMPTS = 5
# By database: how its files stood, and the copy that was made then.
_copies: dict[str, tuple[object, str]] = {}


def _change(sqlite: Any) -> None:
    plain = sqlite.connect

    def connect(database: Any, *args: Any, **options: Any) -> Any:
        path = _unwritable(database, bool(options.get("uri")))
        # SQLite tries first: closing any descriptor of a file drops the program's locks on it.
        if path is None or _can_read(plain, sqlite, path) or not _is_wal(path):
            return plain(database, *args, **options)
        return plain(_read_only(_copy_of(path, plain, sqlite)), *args, **{**options, "uri": True})

    replace_native(sqlite, "connect", connect)


CHANGES: dict[str, Change] = {
    "sqlite3.dbapi2": _change,
    "sqlite3": lambda module: setattr(module, "connect", module.dbapi2.connect),
}


def _unwritable(database: Any, is_uri: bool) -> str | None:
    """The path of a database that is outside what the program may write."""
    run = current.get()
    if (
        run is None
        or run.request["mode"] != "read-only"
        or not isinstance(database, (str, bytes, os.PathLike))
    ):
        return None
    path = os.fsdecode(database)
    if is_uri and path.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        if "immutable=" in path:
            return None
        path = unquote(urlsplit(path).path)
    if path == ":memory:" or not os.path.isfile(path):
        return None
    path = os.path.realpath(path)
    return None if path.startswith(os.environ.get("TMPDIR", "") + os.sep) else path


def _is_wal(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            header = file.read(20)
    except OSError:
        return False
    return header.startswith(b"SQLite format 3\0") and header[18:] == b"\2\2"


def _read_only(path: str) -> str:
    from urllib.parse import quote

    return f"file:{quote(os.fsencode(path))}?mode=ro"


def _can_read(connect: Callable[..., Any], sqlite: Any, path: str) -> bool:
    """It can while a writer keeps the other two files there."""
    try:
        with contextlib.closing(connect(_read_only(path), uri=True, timeout=0)) as connection:
            connection.execute("pragma schema_version")
    except sqlite.Error:
        return False
    return True


def _state(path: str) -> list[tuple[int, int]]:
    found = [os.stat(name) for name in (path, f"{path}-wal") if os.path.exists(name)]
    return [(each.st_size, each.st_mtime_ns) for each in found]


def _copy_of(path: str, connect: Callable[..., Any], sqlite: Any) -> str:
    import shutil
    import tempfile

    why = "it kept changing"
    for _ in range(_ATTEMPTS):
        state = _state(path)
        earlier, copy = _copies.get(path, (None, ""))
        if earlier == state and os.path.exists(copy):
            return copy
        if copy:
            shutil.rmtree(os.path.dirname(copy), ignore_errors=True)
        copy = os.path.join(tempfile.mkdtemp(prefix="sqlite-"), "copy.db")
        _copies[path] = None, copy
        try:
            for suffix in ("", "-wal")[: len(state)]:
                shutil.copyfile(path + suffix, copy + suffix)
        except OSError as error:
            why = error.strerror
            shutil.rmtree(os.path.dirname(copy), ignore_errors=True)
            continue
        if _state(path) == state:
            with contextlib.closing(connect(copy)) as connection:
                # An exclusive lock needs no shared memory, which Pyodide lacks.
                connection.executescript(
                    "pragma locking_mode=exclusive; pragma journal_mode=delete"
                )
            _copies[path] = state, copy
            return copy
    raise sqlite.OperationalError(
        f"This database is in WAL mode in a read-only folder, and could not be copied ({why}). If"
        f' nothing is writing it, use sqlite3.connect("{_read_only(path)}&immutable=1", uri=True).'
    )
