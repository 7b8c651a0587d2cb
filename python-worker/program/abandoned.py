"""Tells the tasks that a program gave up on purpose from those that it forgot."""

import asyncio
import functools
import os
import weakref
from collections.abc import Container, Iterator
from types import FrameType
from typing import Any

_UNWIND_PASSES = 100
_ASYNCIO_FOLDER = os.path.dirname(asyncio.__file__) + os.sep
_AWAITS = ("GET_AWAITABLE", "GET_ANEXT")

_entrants: weakref.WeakSet[Any] = weakref.WeakSet()


def follow_races() -> None:
    """Records what is given to `asyncio.wait` and `asyncio.as_completed`."""
    module: Any = asyncio
    plain_wait, plain_as_completed = module.wait, module.as_completed

    @functools.wraps(plain_wait)
    async def wait(fs: Any, **options: Any) -> Any:
        done, pending = await plain_wait(fs, **options)
        _entrants.update(pending)
        return done, pending

    @functools.wraps(plain_as_completed)
    def as_completed(fs: Any, **options: Any) -> Any:
        if asyncio._get_running_loop() and not (asyncio.isfuture(fs) or asyncio.iscoroutine(fs)):
            fs = [asyncio.ensure_future(each) for each in dict.fromkeys(fs)]
            _entrants.update(fs)
        return plain_as_completed(fs, **options)

    module.wait, module.as_completed = wait, as_completed


def is_being_cancelled(future: Any) -> bool:
    while future is not None:
        asked = getattr(future, "_must_cancel", 0) or getattr(future, "_cancel_requested", 0)
        if asked or future.cancelled():
            return True
        future = getattr(future, "_fut_waiter", None)
    return False


def unwind_cancelled(loop: Any) -> None:
    """Lets cancelled tasks run their `finally` blocks, while no other task takes a step."""
    cancelled: set[Any] = set()
    for _ in range(_UNWIND_PASSES):
        tasks = asyncio.tasks.all_tasks(loop)
        cancelled.update(filter(is_being_cancelled, tasks))
        if cancelled.isdisjoint(tasks) or not loop.run_ready_except(tasks - cancelled):
            return


def spent_losers(namespaces: Container[str]) -> set[Any]:
    """The losers of races that have nothing left to await, and the tasks that they wait for."""
    spent: set[Any] = set()
    queue, seen = list(_entrants), set[Any]()
    while queue:
        future = queue.pop()
        if future in seen or future.done():
            continue
        seen.add(future)
        queue += getattr(future, "_children", ())
        if not isinstance(future, asyncio.Task):
            continue
        if (waiter := getattr(future, "_fut_waiter", None)) is not None:
            queue.append(waiter)
        goes_on = False
        for frame in _frames(future.get_coro()):
            if frame.f_code.co_filename.startswith(_ASYNCIO_FOLDER):
                # Before Python 3.12, `wait_for` runs its argument as a task.
                queue += filter(asyncio.isfuture, frame.f_locals.values())
            else:
                goes_on = goes_on or _may_go_on(frame, namespaces)
        if not goes_on:
            spent.add(future)
    return spent


def _frames(coroutine: Any) -> Iterator[FrameType]:
    while frame := getattr(coroutine, "cr_frame", None):
        yield frame
        coroutine = coroutine.cr_await


def _may_go_on(frame: FrameType, namespaces: Container[str]) -> bool:
    """Whether an await or a namespace comes after the await that a frame is in, or a loop does."""
    import dis

    awaited_at, previous = -1, ""
    for step in dis.get_instructions(frame.f_code):
        awaits = step.opname in _AWAITS
        names_tools = step.opcode in dis.hasname and step.argval in namespaces
        # The jump after CLEANUP_THROW is part of an await, and no loop.
        jumps = "JUMP" in step.opname and previous != "CLEANUP_THROW"
        if step.offset <= frame.f_lasti:
            awaited_at = step.offset if awaits else awaited_at
        elif awaits or names_tools or (jumps and step.argval <= awaited_at):
            return True
        previous = previous if step.opname == "EXTENDED_ARG" else step.opname
    return False
