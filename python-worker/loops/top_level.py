"""The event loop in which a top-level `await` runs. While it does, the loop is re-entrant."""

import asyncio
import selectors
import sys
import threading
import weakref
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

_tasks: Any = asyncio.tasks

# The tasks and async generators that were started by the `asyncio.run` that we are in.
started: ContextVar[weakref.WeakSet[Any] | None] = ContextVar("started", default=None)


class Loop(asyncio.SelectorEventLoop):
    if TYPE_CHECKING:
        _ready: Any
        _asyncgens: Any
        _stopping: bool
        _run_once: Callable[[], None]

    def __init__(self) -> None:
        super().__init__(selectors.PollSelector())  # It is quicker to make than epoll.
        self._tasks: list[weakref.ref[Any]] = []
        self._lost_errors: list[BaseException] = []
        self._driven = False
        self._dropped: list[Any] = []
        self._closing: set[Any] = set()

    def create_task(self, coro: Any, **options: Any) -> Any:
        task = super().create_task(coro, **options)
        self._tasks.append(weakref.ref(task))
        if len(self._tasks) % 100_000 == 0:
            self._tasks = [ref for ref in self._tasks if ref()]
        if (group := started.get()) is not None:
            group.add(task)
        return task

    def _asyncgen_firstiter_hook(self, generator: Any) -> None:
        self._asyncgens.add(generator)
        if (group := started.get()) is not None:
            group.add(generator)

    def _asyncgen_finalizer_hook(self, generator: Any) -> None:
        self._dropped.append(generator)
        if not self.is_closed():
            self.call_soon_threadsafe(self._close_dropped)

    def _close_dropped(self) -> None:
        while self._dropped:
            task = self.create_task(self._dropped.pop(0).aclose())
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)

    def close_generators(self, generators: list[Any] | None = None) -> None:
        """Runs the `finally` blocks of these (by default all), and of those that were dropped."""
        chosen = self._asyncgens if generators is None else generators
        self._dropped += [each for each in chosen if each.ag_frame and not each.ag_running]
        self._close_dropped()
        if self._closing:
            self.run_until(lambda: not self._closing)

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        if self.is_running() and not self._driven:
            super().default_exception_handler(context)
        elif error := context.get("exception"):
            self._lost_errors[1:] = [error]

    def take_lost_errors(self) -> list[BaseException]:
        """Failures that nothing has asked for. asyncio only logs them, and only at collection."""
        tasks, errors = (ref() for ref in self._tasks), self._lost_errors
        self._tasks, self._lost_errors = [], []
        errors += [task.exception() for task in tasks if task and task._log_traceback]
        return [error for error in errors if isinstance(error, Exception)]

    @contextmanager
    def driven(self) -> Generator[None, None, None]:
        """Makes this the running loop, for the worker to turn with `run_until`."""
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(self._asyncgen_firstiter_hook, self._asyncgen_finalizer_hook)
        self._driven, self._thread_id = True, threading.get_ident()
        asyncio._set_running_loop(self)
        try:
            yield
        finally:
            asyncio._set_running_loop(None)
            self._driven, self._thread_id = False, None
            sys.set_asyncgen_hooks(*hooks)

    def offer(self) -> None:
        """Becomes what `get_event_loop` gives, unless the program has set a loop that is open."""
        with suppress(RuntimeError):
            if not asyncio.get_event_loop().is_closed():
                return
        asyncio.set_event_loop(self)

    def is_driven_here(self) -> bool:
        return self._driven and asyncio._get_running_loop() is self

    @contextmanager
    def outside_task(self) -> Generator[None, None, None]:
        """asyncio lets no task take a step while another is in the middle of one."""
        outer = asyncio.current_task(self)
        if outer is not None:
            _tasks._leave_task(self, outer)
        try:
            yield
        finally:
            if outer is not None:
                _tasks._enter_task(self, outer)

    def run_ready_except(self, tasks: set[Any]) -> bool:
        """Runs the ready callbacks that are not steps of `tasks`, and says if there were any."""
        ran = False
        for _ in range(len(self._ready)):
            if not self._ready:
                break
            handle = self._ready.popleft()
            owner = getattr(handle._callback, "__self__", None)
            if isinstance(owner, asyncio.Task) and owner in tasks:
                self._ready.append(handle)
            elif not handle.cancelled():
                handle._run()
                ran = True
        return ran

    def run_until(self, finished: Callable[[], bool]) -> None:
        with self.outside_task():
            while not finished():
                try:  # noqa: SIM105 - `suppress` would cost more than many a pass does.
                    self._run_once()
                except IndexError:
                    pass  # A pass nested in this one has run the handles that it had counted.

    def run_until_complete(self, future: Any) -> Any:
        if not self.is_driven_here():
            return super().run_until_complete(future)
        task = asyncio.ensure_future(future, loop=self)
        self.run_until(task.done)
        return task.result()

    def run_forever(self) -> None:
        if not self.is_driven_here():
            return super().run_forever()
        self.run_until(lambda: self._stopping)
        self._stopping = False

    def close(self) -> None:
        if not self._driven:
            super().close()
