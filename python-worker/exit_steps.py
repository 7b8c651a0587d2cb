"""What an interpreter does as it exits. A worker is ended from outside, so it does these itself."""

import atexit
import builtins
import contextlib
import gc
import io
import sys
import weakref
from collections.abc import Iterable
from typing import Any

from .native import replace_native

_written: weakref.WeakSet[Any] = weakref.WeakSet()


def follow_files() -> None:
    plain = io.open

    def open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        opened = plain(file, mode, *args, **kwargs)
        if opened.writable():
            _written.add(opened)
        return opened

    replace_native(io, "open", open)
    builtins.__dict__["open"] = io.open


def flush_streams() -> None:
    """The program may have put buffered streams of its own in their place."""
    _flush((sys.stdout, sys.stderr))


def save_everything(namespace: dict[str, Any], exiting: bool) -> None:
    if exiting:
        atexit._run_exitfuncs()
    flush_streams()
    if exiting and any(map(_is_open, _written)):
        # An archive that is still open is finished only when it is collected.
        namespace.clear()
        gc.collect()
    _flush(list(_written))


def _is_open(file: Any) -> bool:
    try:
        return not file.closed
    except ValueError:
        return False  # It was detached from its buffer.


def _flush(files: Iterable[Any]) -> None:
    for file in files:
        # It may be closed, or no stream at all. A write that fails is the program's failure.
        with contextlib.suppress(ValueError, AttributeError):
            file.flush()
