"""Notes on what a program set up and never did, so that it does not succeed in silence."""

import ast
import asyncio
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..bindings import CALL_PREFIX
from ..run import Run
from .compiler import Program

_MOST_NAMES = 5


def unawaited_calls(run: Run) -> list[str]:
    if not run.unstarted:
        return []
    return [f"Note: a call of {_count(run.unstarted.values())} was never awaited and did not run."]


def unfinished_work(program: Program, run: Run, tasks: "set[asyncio.Task[Any]]") -> list[str]:
    notes: list[str] = []
    for node in program.body:
        if (
            isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
            and not node.decorator_list
            and (node.name == "main" or not (run.showed or run.request["keep"]))
            and node.name not in program.names_used()
        ):
            call = ("await " if isinstance(node, ast.AsyncFunctionDef) else "") + node.name
            notes.append(f"Note: {node.name} was defined but never called. Add `{call}(...)`.")
    # The losers of a race are left behind on purpose.
    if tasks and {"wait", "as_completed", "cancel"}.isdisjoint(program.names_used()):
        names = (getattr(task.get_coro(), "__qualname__", "a task") for task in tasks)
        listed = _count(sorted(name.removeprefix(CALL_PREFIX) for name in names))
        notes.append(f"Note: the program ended before {listed} finished. Await every task.")
    return notes


def _count(names: Iterable[str]) -> str:
    counts = Counter(names)
    shown = [name if n == 1 else f"{name} (x{n})" for name, n in counts.most_common(_MOST_NAMES)]
    return ", ".join(shown) + (" and others" if len(counts) > _MOST_NAMES else "")
