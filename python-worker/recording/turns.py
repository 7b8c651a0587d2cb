"""Hands the main thread's loop its replies and timers one at a time, in a repeatable sequence.

Replies go as they arrive, which the host repeats. So the record only says how many
came before each timer.
"""

import _thread
import asyncio
import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

from ..loops import waiting

# A program that polls with `sleep(0)` never lets its loop rest.
_BUSY_PASSES = 100


class Turns:
    def __init__(self, earlier: list[list[int]], earlier_replies: int) -> None:
        self.new: list[list[int]] = []
        self.is_over = False
        self._earlier = deque(earlier)
        self._earlier_replies = earlier_replies
        self._replies: deque[Callable[[], None]] = deque()
        self._due: deque[tuple[int, Any]] = deque()
        self._timers: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._timers_made = self._replies_given = self._passes = 0

    def has_work(self) -> bool:
        return bool(self._earlier or self._replies or self._due)

    def reply(self, give: Callable[[], None], loop: Any, at_once: bool) -> None:
        """`loop` is where the call was made, if the program still waits for it."""
        if at_once or (loop is not None and not _is_main(loop)):
            self._replies_given += 1
            return give()
        self._replies.append(give)
        if loop is not None and loop is not asyncio._get_running_loop():
            loop.call_soon_threadsafe(lambda: None)

    def call_at(
        self, plain: Callable[..., Any], loop: Any, when: float, work: tuple[Any, ...], context: Any
    ) -> Any:
        if not _is_main(loop):
            return plain(loop, when, *work, context=context)
        self._timers_made += 1
        timer = plain(loop, when, self._on_due, self._timers_made, work, context=context)
        self._timers[self._timers_made] = timer
        return timer

    def _on_due(self, number: int, work: tuple[Any, ...]) -> None:
        if self.is_over:
            work[0](*work[1:])
        else:
            self._due.append((number, self._timers[number]))

    def take_turn(self) -> bool:
        """Called as the loop is about to wait. Says whether it must go round again at once."""
        loop: Any = asyncio._get_running_loop()
        self._passes += 1
        if loop is None or (loop._ready and self._passes < _BUSY_PASSES):
            return False
        self._passes = 0
        if self._earlier:
            replies, number = self._earlier[0]
            if self._replies_given >= replies:
                if number > self._timers_made and _thread._count():
                    return False  # The task that sets it still waits for a thread.
                self._earlier.popleft()
                _fire(self._timers.get(number))
                return True
        elif self._due and self._replies_given >= self._earlier_replies:
            number, timer = self._due.popleft()
            if _fire(timer):
                self.new.append([self._replies_given, number])
            return True
        if not self._replies:
            return False
        self._replies_given += 1
        self._replies.popleft()()
        return True


def _is_main(loop: Any) -> bool:
    has_waiter = type(getattr(loop, "_selector", None)) is waiting.Waiter
    return has_waiter and loop._thread_id == threading.main_thread().ident


def _fire(timer: Any) -> bool:
    if timer is None or timer.cancelled() or timer._loop.is_closed():
        return False
    _, work = timer._args
    timer._loop.call_soon(*work, context=timer._context)
    timer.cancel()
    return True
