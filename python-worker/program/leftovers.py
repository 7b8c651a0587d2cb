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
from .compiler import Program

_MOST_NAMES = 5


def unawaited_calls(run: Run) -> list[str]:
    if not run.unstarted:
        return []
    return [f"Note: a call of {_count(run.unstarted.values())} was never awaited and did not run."]


def uncalled_functions(program: Program, run: Run, returned: bool) -> list[str]:
    silent = not (run.showed or returned or run.request["keep"])
    suspects = {
        node.name: "await " if isinstance(node, ast.AsyncFunctionDef) else ""
        for node in program.body
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        and not node.decorator_list
        and (silent or node.name == "main")
    }
    read = program.names_read() if suspects else set()
    return [
        f"Note: {name} was defined but never called. Add `{prefix}{name}(...)`."
        for name, prefix in suspects.items()
        if name not in read
    ][:_MOST_NAMES]


def unfinished_work(program: Program, loop: Loop, earlier: set[threading.Thread]) -> list[str]:
    notes = [
        f"Note: a task failed, and nothing awaited it: {type(error).__name__}: {error!s:.200}"
        for error in loop.take_lost_errors()[:1]
    ]
    if running_threads() - earlier:
        notes.append("Note: the program ended before its threads finished. Join them.")
    tasks = [task for task in asyncio.all_tasks(loop) if not _is_unstarted_call(task.get_coro())]
    # The losers of a race are left behind on purpose.
    if tasks and {"wait", "as_completed", "cancel"}.isdisjoint(program.names_read()):
        names = (getattr(task.get_coro(), "__qualname__", "a task") for task in tasks)
        listed = _count(sorted(name.removeprefix(CALL_PREFIX) for name in names))
        notes.append(f"Note: the program ended before {listed} finished. Await every task.")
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


def _count(names: Iterable[str]) -> str:
    counts = Counter(names)
    shown = [name if n == 1 else f"{name} (x{n})" for name, n in counts.most_common(_MOST_NAMES)]
    return ", ".join(shown) + (" and others" if len(counts) > _MOST_NAMES else "")
