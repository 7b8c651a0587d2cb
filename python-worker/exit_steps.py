"""What an interpreter does as it exits. A worker is ended from outside, so it does these itself."""

import _thread
import atexit
import builtins
import contextlib
import gc
import io
import os
import sys
import weakref
from collections.abc import Callable, Generator, Iterable
from inspect import ismodule
from typing import Any

from .late_output import guard_file
from .native import replace_native
from .program import script

_PLAIN = (str, bytes, int, float, type(None))

_first_hook = sys.excepthook
_written: weakref.WeakSet[Any] = weakref.WeakSet()


def follow_files() -> None:
    plain = io.open

    def open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        try:
            opened = plain(file, mode, *args, **kwargs)
        except FileNotFoundError:
            if (copy := script.copy_of(file)) is None:
                raise
            opened = plain(copy, mode, *args, **kwargs)
            os.unlink(copy)
        if opened.writable():
            _written.add(opened)
            if isinstance(file, int):
                guard_file(opened)
        return opened

    replace_native(io, "open", open)
    builtins.__dict__["open"] = io.open


@contextlib.contextmanager
def as_main_program() -> Generator[None, None, None]:
    """Calls the program's `sys.excepthook`, and lets no fork of it go on as the worker."""
    pid, code = os.getpid(), 0
    try:
        yield
    except SystemExit as exit_:
        code = exit_.code if isinstance(exit_.code, int) else int(exit_.code is not None)
        raise
    except BaseException as error:
        code = 1
        if sys.excepthook is not _first_hook or os.getpid() != pid:
            with contextlib.suppress(Exception):
                sys.excepthook(type(error), error, error.__traceback__)
        raise
    finally:
        if os.getpid() != pid:
            atexit._run_exitfuncs()
            _flush((sys.stdout, sys.stderr, *_written))
            os._exit(code)


def flush_streams() -> None:
    """The program may have put buffered streams of its own in their place."""
    _flush((sys.stdout, sys.stderr))


def flush_files() -> None:
    _flush(list(_written))


def save_everything(namespace: dict[str, Any], source: str, exiting: bool) -> None:
    if exiting:
        atexit._run_exitfuncs()
    # A daemon thread that is still running would find its globals gone.
    if exiting and not _thread._count():
        _finalize(namespace, source)
    flush_streams()
    if exiting and any(map(_is_open, _written)):
        # An archive that is still open is finished only when it is collected.
        namespace.clear()
        gc.collect()
    flush_files()


def _finalize(namespace: dict[str, Any], source: str) -> None:
    """Freeing a program's data takes time, so it is done only where something may come of it."""

    def has_finalizer(value: Any) -> bool:
        return hasattr(type(value), "__del__")

    # The program's own objects go first, since their finalizers may use its files.
    _release(namespace, lambda value: has_finalizer(value) and not isinstance(value, io.IOBase))
    if "__del__" in source:
        _release(
            namespace,
            lambda value: not (callable(value) or ismodule(value) or has_finalizer(value)),
        )
        gc.collect()


def _release(namespace: dict[str, Any], is_chosen: Callable[[Any], bool]) -> None:
    """In Python a finalizer can still use the globals, so text and numbers stay."""
    names = [name for name, value in namespace.items() if is_chosen(value)]
    for name in names:
        if not isinstance(namespace.get(name), _PLAIN):
            namespace.pop(name, None)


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
