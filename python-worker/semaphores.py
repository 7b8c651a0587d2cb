"""Locks for `multiprocessing` where its own, which are files in /dev/shm, are refused.

A confined program has no other process to share them with, but `ThreadPool` and queues need them.
"""

import contextlib
import importlib
import threading
from typing import Any

_RECURSIVE = 0


class _ThreadSemaphore:
    """What `multiprocessing.synchronize` asks of a SemLock."""

    handle = 0
    name = None

    def __init__(self, kind: int, value: int, maxvalue: int) -> None:
        self.kind, self.maxvalue = kind, maxvalue
        self._value, self._depth, self._owner = value, 0, 0
        self._changed = threading.Condition()

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if not (self.kind == _RECURSIVE and self._is_mine()):
                if not self._changed.wait_for(self._get_value, timeout if block else 0):
                    return False
                self._value -= 1
            self._depth, self._owner = self._depth + 1, threading.get_ident()
            return True

    def release(self) -> None:
        with self._changed:
            if self.kind == _RECURSIVE and not self._is_mine():
                raise AssertionError("attempt to release recursive lock not owned by thread")
            if self._value >= self.maxvalue:
                raise ValueError("semaphore or lock released too many times")
            self._depth -= 1
            if self.kind != _RECURSIVE or self._depth == 0:
                self._value += 1
                self._changed.notify()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._depth

    def _is_mine(self) -> bool:
        return self._depth > 0 and self._owner == threading.get_ident()

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return self._value == 0


def allow_semaphores() -> None:
    # Pyodide lacks the module, and some builds of CPython lack the class.
    with contextlib.suppress(ImportError, AttributeError):
        module: Any = importlib.import_module("_multiprocessing")
        plain = module.SemLock

        class SemLock(plain):
            def __new__(cls, kind: int, value: int, maxvalue: int, *naming: Any) -> Any:
                try:
                    return plain(kind, value, maxvalue, *naming)
                except PermissionError:
                    return _ThreadSemaphore(kind, value, maxvalue)

        module.SemLock = SemLock
