"""The worker's one event loop. It is re-entrant, so `asyncio.run` works inside a program."""

import _thread
import asyncio
import threading
import weakref
from asyncio.selector_events import BaseSelectorEventLoop
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .link import Link

_tasks: Any = asyncio.tasks


class Loop(BaseSelectorEventLoop):
    if TYPE_CHECKING:
        _ready: Any
        _scheduled: Any
        _run_once: Callable[[], None]

    def __init__(self, link: Link) -> None:
        self._has_threads = link.has_threads
        super().__init__(link.selector)
        self._watched = link.selector.get_map()
        self._own_descriptors = len(self._watched) + 1
        self._thread_id = threading.get_ident()
        self._tasks: list[weakref.ref[Any]] = []
        self._lost_errors: list[BaseException] = []
        # Called when the program can go no further until a message comes or a timer is due.
        self.before_waiting: Callable[[], None] = lambda: None

    def create_task(self, coro: Any, **options: Any) -> Any:
        task = super().create_task(coro, **options)
        self._tasks.append(weakref.ref(task))
        if len(self._tasks) % 100_000 == 0:
            self._tasks = [ref for ref in self._tasks if ref()]
        return task

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        if error := context.get("exception"):
            self._lost_errors[1:] = [error]

    def take_lost_errors(self) -> list[BaseException]:
        """Failures that nothing has asked for. asyncio only logs them, and only at collection."""
        tasks, errors = (ref() for ref in self._tasks), self._lost_errors
        self._tasks, self._lost_errors = [], []
        errors += [task.exception() for task in tasks if task and task._log_traceback]
        return [error for error in errors if isinstance(error, Exception)]

    def is_idle(self) -> bool:
        """Whether nothing but a message from the host can give this loop work."""
        return not (
            self._ready
            or self._scheduled
            or _thread._count()
            or len(self._watched) > self._own_descriptors
        )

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
        outer = asyncio.current_task(self)
        if outer is not None:
            _tasks._leave_task(self, outer)
        try:
            while not finished():
                if not self._ready:
                    self.before_waiting()
                try:  # noqa: SIM105 - `suppress` would cost more than many a pass does.
                    self._run_once()
                except IndexError:
                    pass  # A pass nested in this one has run the handles that it had counted.
        finally:
            if outer is not None:
                _tasks._enter_task(self, outer)

    def run_until_complete(self, future: Any) -> Any:
        task = asyncio.ensure_future(future, loop=self)
        self.run_until(task.done)
        return task.result()

    def close(self) -> None:
        """The loop outlives a program that closes it."""

    def _make_self_pipe(self) -> None:
        self._csock = None
        if self._has_threads:
            base: Any = super()
            base._make_self_pipe()


def adopt(loop: Loop) -> None:
    """Makes every way to run a coroutine on the main thread lead to `loop`."""
    asyncio._set_running_loop(loop)
    asyncio.set_event_loop(loop)
    plain_run, plain_new_loop = asyncio.runners.run, asyncio.events.new_event_loop

    def here() -> bool:
        return asyncio._get_running_loop() is loop

    def run(main: Any, **options: Any) -> Any:
        return loop.run_until_complete(main) if here() else plain_run(main, **options)

    def new_event_loop() -> asyncio.AbstractEventLoop:
        return loop if here() else plain_new_loop()

    asyncio.run = run
    asyncio.new_event_loop = new_event_loop
    if runner := getattr(asyncio, "Runner", None):
        plain_runner_run, plain_enter = runner.run, runner.__enter__
        runner.__enter__ = lambda self: self if here() else plain_enter(self)
        runner.run = lambda self, main, **options: (
            run(main) if here() else plain_runner_run(self, main, **options)
        )
