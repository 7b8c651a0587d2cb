"""Lets a program with a top-level `await` also run event loops, as if none were running.

Any other program has asyncio's own functions.
"""

import asyncio
import functools
import types
import weakref
from collections.abc import Callable
from typing import Any

from ..program.leftovers import note_cancelled
from .top_level import Loop, started

_runners: Any = asyncio.runners


def _driven_loop() -> Loop | None:
    loop = asyncio._get_running_loop()
    return loop if isinstance(loop, Loop) and loop.is_driven_here() else None


def _run(main: Any, **options: Any) -> Any:
    """It shares the top level's loop, so that it can await the tasks and queues made there."""
    loop = _driven_loop()
    if loop is None:
        return _runners.run(main, **options)
    group: weakref.WeakSet[Any] = weakref.WeakSet()
    token = started.set(group)
    try:
        return loop.run_until_complete(main)
    finally:
        try:
            _finish(loop, group)
        finally:
            started.reset(token)


def _finish(loop: Loop, group: weakref.WeakSet[Any]) -> None:
    """What `asyncio.run` does last, for the tasks and generators of this one alone."""
    loop.close_generators([])
    if tasks := [each for each in group if isinstance(each, asyncio.Task) and not each.done()]:
        note_cancelled(tasks)
        for task in tasks:
            task.cancel()
        loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))
    loop.close_generators([each for each in group if isinstance(each, types.AsyncGeneratorType)])


def _all_tasks(loop: Any = None) -> set[Any]:
    tasks, group = asyncio.tasks.all_tasks(loop), started.get()
    if group is None:
        return tasks
    return {task for task in tasks if task in group or not isinstance(task.get_loop(), Loop)}


def _pausing(plain: Callable[..., Any]) -> Callable[..., Any]:
    """The top level's loop stands still while another one runs."""

    @functools.wraps(plain)
    def run(*args: Any, **kwargs: Any) -> Any:
        loop = _driven_loop()
        if loop is None:
            return plain(*args, **kwargs)
        with loop.outside_task():
            asyncio._set_running_loop(None)
            try:
                return plain(*args, **kwargs)
            finally:
                asyncio._set_running_loop(loop)

    return run


_METHODS = [(asyncio.BaseEventLoop, "run_forever"), (asyncio.BaseEventLoop, "run_until_complete")]
_METHODS += [(_runners.Runner, "run")] if hasattr(_runners, "Runner") else []
_NESTING: dict[tuple[Any, str], Any] = {
    (asyncio, "run"): _run,
    (asyncio, "all_tasks"): _all_tasks,
    **{(owner, name): _pausing(getattr(owner, name)) for owner, name in _METHODS},
}
_replaced: dict[tuple[Any, str], Any] = {}


def allow_nesting(allowed: bool) -> None:
    if allowed and not _replaced:
        for (owner, name), function in _NESTING.items():
            _replaced[owner, name] = getattr(owner, name)
            setattr(owner, name, function)
    while _replaced and not allowed:
        (owner, name), plain = _replaced.popitem()
        setattr(owner, name, plain)
