"""One run's state, and which run a piece of work belongs to."""

import concurrent.futures.thread
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any


class Run:
    def __init__(self, number: int, request: dict[str, Any]) -> None:
        self.number = number
        self.request = request
        self.live = True
        self.showed = False
        # Each namespace's functions by name, with the number that the host knows each by.
        self.targets: dict[str, dict[str, int]] = {}
        # Calls that were made but not awaited yet, as their coroutines.
        self.unstarted: dict[object, Any] = {}
        # What the host is to say of work that was lost.
        self.notes: list[dict[str, Any]] = []


# Tasks and callbacks inherit this, so work left behind stays tied to its finished run.
current: ContextVar[Run | None] = ContextVar("run", default=None)


def _as_current_run(work: Callable[..., Any]) -> Callable[..., Any]:
    run = current.get()

    def tied(*args: Any, **kwargs: Any) -> Any:
        current.set(run)
        return work(*args, **kwargs)

    return tied


def follow_threads() -> None:
    """A thread belongs to the run that started it, and a pool's job to the one that sent it."""
    pool = concurrent.futures.thread.ThreadPoolExecutor
    plain_start, plain_submit = threading.Thread.start, pool.submit

    def start(self: threading.Thread) -> None:
        self.run = _as_current_run(self.run)
        plain_start(self)

    def submit(self: Any, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return plain_submit(self, _as_current_run(fn), *args, **kwargs)

    threading.Thread.start = start
    pool.submit = submit
