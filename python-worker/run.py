"""One run's state, and which run a piece of work belongs to."""

import _thread
import concurrent.futures.thread
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from .native import replace_native


class Run:
    def __init__(self, number: int, request: dict[str, Any]) -> None:
        self.number = number
        self.request = request
        self.live = True
        self.showed = False
        # Each namespace's functions by name, with the number that the host knows each by.
        self.targets: dict[str, dict[str, int]] = {}
        # Calls that were made but not awaited yet, as their coroutines. A key holds the line.
        self.unstarted: dict[tuple[object, int], Any] = {}
        # What the host is to say of work that was lost.
        self.notes: list[dict[str, Any]] = []


class _InThread(threading.local):
    run: Run | None = None


class _Current:
    """The run that the calling code belongs to."""

    def __init__(self) -> None:
        # Tasks and callbacks inherit this, so work left behind stays tied to its finished run.
        self._in_context: ContextVar[Run | None] = ContextVar("run", default=None)
        # Code may run in an empty context.
        self._in_thread = _InThread()
        # Without retained state, everything belongs to the latest run.
        self._only: Run | None = None

    def get(self) -> Run | None:
        return self._in_context.get() or self._in_thread.run or self._only

    def set(self, run: Run | None) -> None:
        if run and not run.request["retain"]:
            self._only = run
        else:
            self._in_thread.run = run
            self._in_context.set(run)


current = _Current()


def _as_current_run(work: Callable[..., Any]) -> Callable[..., Any]:
    run = current.get()
    if run is None or not run.request["retain"]:
        return work

    def tied(*args: Any, **kwargs: Any) -> Any:
        current.set(run)
        return work(*args, **kwargs)

    return tied


def follow_threads() -> None:
    """A thread belongs to the run that started it, and a pool's job to the one that sent it."""
    pool = concurrent.futures.thread.ThreadPoolExecutor
    plain_start, plain_submit = threading.Thread.start, pool.submit
    plain_new_thread = _thread.start_new_thread

    def start(self: threading.Thread) -> None:
        own, work = vars(self).get("run"), _as_current_run(self.run)

        def restore() -> None:
            # Left in place, `run` would be a cycle, and the thread's arguments would outlive it.
            vars(self).pop("run", None)
            vars(self).update({"run": own} if own else {})

        def run() -> None:
            restore()
            work()

        self.run = run
        try:
            plain_start(self)
        except Exception:
            restore()
            raise

    def start_new_thread(function: Any, *arguments: Any) -> int:
        return plain_new_thread(
            _as_current_run(function) if callable(function) else function, *arguments
        )

    def submit(self: Any, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return plain_submit(self, _as_current_run(fn), *args, **kwargs)

    threading.Thread.start = start
    pool.submit = submit
    replace_native(_thread, "start_new_thread", start_new_thread)
