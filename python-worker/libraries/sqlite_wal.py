"""Reading a SQLite database in WAL mode from a folder that the program may not write.

SQLite needs to make two files beside such a database, even to read it. So the program reads a copy
in its scratch folder. Unlike `immutable=1`, that has the latest commits, and no writer can tear it.
"""

import contextlib
import os
from typing import Any

from ..native import replace_native
from ..run import current
from .imports import Change

_ATTEMPTS = 5
# The size and time of a database and of its -wal file, by the ending of each one's name.
_Stamps = dict[str, tuple[int, int]]
# By database: its stamps when it was copied, and the copy.
_copies: dict[str, tuple[_Stamps, str]] = {}


def _replace_connect(dbapi2: Any) -> None:
    plain = dbapi2.connect

    def connect(database: Any, *args: Any, **options: Any) -> Any:
        path = _unwritable_path(database, bool(options.get("uri")))
        # SQLite tries first: closing any descriptor of a file drops the program's locks on it.
        if path is None or _can_read(path) or not _is_wal(path):
            return plain(database, *args, **options)
        # `uri` is the seventh argument after the database, and the last that may be positional.
        return plain(_read_only_uri(_copy_of(path)), *args[:6], **{**options, "uri": True})

    replace_native(dbapi2, "connect", connect)


CHANGES: dict[str, Change] = {
    "sqlite3.dbapi2": _replace_connect,
    "sqlite3": lambda module: setattr(module, "connect", module.dbapi2.connect),
}


def _unwritable_path(database: Any, is_uri: bool) -> str | None:
    """The path of a database that is outside what the program may write."""
    run = current.get()
    is_read_only = run is not None and run.request["mode"] == "read-only"
    if not is_read_only or not isinstance(database, (str, bytes, os.PathLike)):
        return None
    path = os.fsdecode(database)
    if is_uri and path.startswith("file:"):
        from urllib.parse import parse_qsl, unquote, urlsplit

        uri = urlsplit(path)
        query = dict(parse_qsl(uri.query))
        is_immutable = query.get("immutable", "0").lower() not in ("0", "no", "false", "off")
        if is_immutable or query.get("mode") == "memory":
            return None
        path = unquote(uri.path)
    if path == ":memory:" or not os.path.isfile(path):
        return None
    path = os.path.realpath(path)
    is_scratch = path.startswith(os.environ.get("TMPDIR", "") + os.sep)
    return None if is_scratch else path


def _is_wal(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            header = file.read(20)
    except OSError:
        return False
    return header.startswith(b"SQLite format 3\0") and header[18:] == b"\2\2"


def _read_only_uri(path: str) -> str:
    from urllib.parse import quote

    return f"file:{quote(os.fsencode(path))}?mode=ro"


def _can_read(path: str) -> bool:
    """SQLite can read it in place while a writer keeps the other two files there."""
    from sqlite3 import Connection, Error

    try:
        with contextlib.closing(Connection(_read_only_uri(path), uri=True, timeout=0)) as probe:
            probe.execute("pragma schema_version")
    except Error:
        return False
    return True


def _stamps_of(path: str) -> _Stamps:
    stamps: _Stamps = {}
    for ending in ("", "-wal"):
        # A writer deletes the -wal file as it closes, which it may do at any moment.
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(path + ending)
            stamps[ending] = status.st_size, status.st_mtime_ns
    return stamps


def _copy_of(path: str) -> str:
    """The last copy serves for as long as the database has not changed."""
    import shutil
    import tempfile
    from sqlite3 import OperationalError

    if path in _copies:
        stamps, copy = _copies[path]
        if stamps == _stamps_of(path) and os.path.exists(copy):
            return copy
        shutil.rmtree(os.path.dirname(_copies.pop(path)[1]), ignore_errors=True)
    why = "it kept changing"
    for _ in range(_ATTEMPTS):
        stamps, folder = _stamps_of(path), tempfile.mkdtemp(prefix="sqlite-")
        copy = os.path.join(folder, "copy.db")
        try:
            for ending in stamps or [""]:
                shutil.copyfile(path + ending, copy + ending)
            if stamps == _stamps_of(path):
                _leave_wal_mode(copy)
                _copies[path] = stamps, copy
                return copy
        except OSError as error:
            why = error.strerror
        finally:
            if path not in _copies:
                shutil.rmtree(folder, ignore_errors=True)
    raise OperationalError(
        f"This database is in WAL mode in a read-only folder, and could not be copied ({why}). If"
        f' nothing is writing it, use sqlite3.connect("{_read_only_uri(path)}&immutable=1",'
        " uri=True)."
    )


def _leave_wal_mode(path: str) -> None:
    from sqlite3 import Connection

    with contextlib.closing(Connection(path)) as connection:
        # An exclusive lock needs no shared memory, which Pyodide lacks.
        connection.executescript("pragma locking_mode=exclusive; pragma journal_mode=delete")
