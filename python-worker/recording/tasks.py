"""Gives a set of tasks, such as `asyncio.wait` returns, the same sequence in each pass."""

import asyncio
from itertools import count
from typing import Any

_numbers = count()


def number_tasks() -> None:
    """Called as each recorded run starts. A plain task is hashed by its address."""
    global _numbers
    _numbers = count()
    module: Any = asyncio.tasks
    module.Task = Task


class Task(asyncio.Task[Any]):
    __module__ = asyncio.Task.__module__
    __slots__ = ("_number",)

    def __new__(cls, *args: Any, **options: Any) -> "Task":
        task = super().__new__(cls)
        task._number = next(_numbers)
        return task

    def __hash__(self) -> int:
        return self._number
