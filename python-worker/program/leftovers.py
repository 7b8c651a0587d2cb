"""Notes on what a program set up and never did, so that it does not succeed in silence."""

import ast
import asyncio
import concurrent.futures.thread
import inspect
import logging
import threading
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..bindings import CALL_PREFIX
from ..loops.top_level import Loop
from ..run import Run, current
from . import abandoned, script
from .compiler import Program
from .report import Facts, message_of

_MOST_NAMES = 50
# With one of these, a program can have its functions called without naming them.
_REFLECTIVE = frozenset(
    ("globals", "locals", "vars", "modules", "__main__", "doctest", "testmod", "pytest", "unittest")
)


def unawaited_calls(run: Run, loop: Loop) -> list[Facts]:
    if not run.unstarted:
        return []
    tasks = asyncio.tasks.all_tasks(loop)
    cancelled = {task.get_coro() for task in tasks if abandoned.is_being_cancelled(task)}
    lost = [
        (call.__qualname__.removeprefix(CALL_PREFIX), line)
        for (_, line), call in run.unstarted.items()
        if _is_unstarted_call(call) and call not in cancelled
    ]
    counts = _count(name for name, _ in lost)
    lines = sorted({line for _, line in lost if line})[:_MOST_NAMES]
    return [{"kind": "unawaited-calls", "counts": counts, "lines": lines}] if lost else []


def uncalled_functions(program: Program, run: Run, returned: bool) -> list[Facts]:
    silent = not (run.showed or returned or run.request["keep"])
    suspects = {
        node.name: isinstance(node, ast.AsyncFunctionDef)
        for node in program.body
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        and not node.decorator_list
        and (silent or node.name == "main")
    }
    read = program.names_read() if suspects else set()
    functions = [
        {"name": name, "isAsync": is_async}
        for name, is_async in suspects.items()
        if name not in read and read.isdisjoint(_REFLECTIVE)
    ][:_MOST_NAMES]
    return [{"kind": "uncalled-functions", "functions": functions}] if functions else []


def unfinished_work(run: Run, loop: Loop, earlier: set[threading.Thread]) -> list[Facts]:
    abandoned.unwind_cancelled(loop)
    notes = [_failed_task(error) for error in loop.take_lost_errors()[:1]]
    if running_threads() - earlier:
        notes.append({"kind": "unfinished-threads"})
    return notes + _unfinished_tasks(run, asyncio.tasks.all_tasks(loop))


def _failed_task(error: BaseException) -> Facts:
    return {
        "kind": "failed-task",
        "type": type(error).__name__,
        "message": message_of(error)[:1000],
    }


def _unfinished_tasks(run: Run, left: Iterable[Any]) -> list[Facts]:
    tasks = [task for task in left if not _is_unstarted_call(task.get_coro())]
    losers = abandoned.spent_losers(run.targets) if tasks else ()
    coroutines = (task.get_coro() for task in tasks if task not in losers)
    names = [getattr(coroutine, "__qualname__", "a task") for coroutine in coroutines]
    counts = _count(sorted(name.removeprefix(CALL_PREFIX) for name in names))
    return [{"kind": "unfinished-tasks", "counts": counts}] if counts else []


def follow_own_loops() -> None:
    """Notes what is lost in a loop that the program runs itself, if a call may be lost with it."""
    runners: Any = asyncio.runners
    plain = runners._cancel_all_tasks

    def cancel_all_tasks(loop: Any) -> None:
        note_cancelled(asyncio.tasks.all_tasks(loop))
        plain(loop)

    def is_for_log(record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if error and "was never retrieved" in str(record.msg) and (run := _run_with_tools()):
            _add_note(run, _failed_task(error))
            return False
        return True

    runners._cancel_all_tasks = cancel_all_tasks
    logging.getLogger("asyncio").addFilter(is_for_log)


def note_cancelled(tasks: Iterable[Any]) -> None:
    """`asyncio.run` is about to cancel these."""
    if run := _run_with_tools():
        # A generator that was dropped is closed by a task, whose coroutine has no frame.
        ordinary = (task for task in tasks if hasattr(task.get_coro(), "cr_frame"))
        forgotten = [task for task in ordinary if not abandoned.is_being_cancelled(task)]
        for note in _unfinished_tasks(run, forgotten):
            _add_note(run, note)


def _run_with_tools() -> Run | None:
    run = current.get()
    if run is None or not run.live:
        return None
    return run if any(script.mentions(name) for name in run.targets) else None


def _add_note(run: Run, note: Facts) -> None:
    """The host takes only a few notes, and a program may run a thousand loops."""
    if all(earlier["kind"] != note["kind"] for earlier in run.notes):
        run.notes.append(note)


def _is_unstarted_call(coroutine: Any) -> bool:
    """`unawaited_calls` tells of those."""
    is_call = getattr(coroutine, "__qualname__", "").startswith(CALL_PREFIX)
    return is_call and inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED


def running_threads() -> set[threading.Thread]:
    """Those that a script waits for before it exits, apart from the idle ones of pools."""
    pooled = concurrent.futures.thread._threads_queues
    others = (thread for thread in threading.enumerate() if thread is not threading.main_thread())
    return {thread for thread in others if not (thread.daemon or thread in pooled)}


async def finish_threads() -> None:
    while running_threads():
        await asyncio.sleep(0.001)
    concurrent.futures.thread._python_exit()


def _count(names: Iterable[str]) -> list[tuple[str, int]]:
    return Counter(names).most_common(_MOST_NAMES)
