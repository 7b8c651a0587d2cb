"""Notes on what a program set up and never did, so that it does not succeed in silence."""

import ast
import asyncio
import concurrent.futures.thread
import inspect
import threading
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..bindings import CALL_PREFIX
from ..loop import Loop
from ..run import Run
from . import abandoned
from .compiler import Program
from .report import Facts, message_of

_MOST_NAMES = 50


def unawaited_calls(run: Run) -> list[Facts]:
    if not run.unstarted:
        return []
    cancelled = {t.get_coro() for t in asyncio.all_tasks() if abandoned.is_being_cancelled(t)}
    names = [
        call.__qualname__.removeprefix(CALL_PREFIX)
        for call in run.unstarted.values()
        if _is_unstarted_call(call) and call not in cancelled
    ]
    return [{"kind": "unawaited-calls", "counts": _count(names)}] if names else []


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
        if name not in read
    ][:_MOST_NAMES]
    return [{"kind": "uncalled-functions", "functions": functions}] if functions else []


def unfinished_work(run: Run, loop: Loop, earlier: set[threading.Thread]) -> list[Facts]:
    abandoned.unwind_cancelled(loop)
    notes: list[Facts] = [
        {"kind": "failed-task", "type": type(error).__name__, "message": message_of(error)[:1000]}
        for error in loop.take_lost_errors()[:1]
    ]
    if running_threads() - earlier:
        notes.append({"kind": "unfinished-threads"})
    tasks = [task for task in asyncio.all_tasks(loop) if not _is_unstarted_call(task.get_coro())]
    losers = abandoned.spent_losers(run.targets) if tasks else ()
    if tasks := [task for task in tasks if task not in losers]:
        names = (getattr(task.get_coro(), "__qualname__", "a task") for task in tasks)
        counts = _count(sorted(name.removeprefix(CALL_PREFIX) for name in names))
        notes.append({"kind": "unfinished-tasks", "counts": counts})
    return notes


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
