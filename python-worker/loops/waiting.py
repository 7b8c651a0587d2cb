"""The one place where event loops wait, whoever made them. There they also hear from the host."""

import _thread
import asyncio
import functools
import os
import selectors
import threading
import weakref
from asyncio.selector_events import BaseSelectorEventLoop
from collections.abc import Callable
from typing import Any, NamedTuple


class Listener(NamedTuple):
    descriptor: int
    # Reads what the host has sent.
    read: Callable[[], None]
    # Called when a loop can go no further until a message comes or a timer is due.
    before_waiting: Callable[[], None]


_listener: Listener | None = None
# In a recorded run, this gives the main thread's loop its next reply or timer, and says if it did.
_take_turn: Callable[[], bool] | None = None
_loops: weakref.WeakSet[Any] = weakref.WeakSet()


class Waiter:
    """Stands around a loop's selector."""

    def __init__(self, selector: selectors.BaseSelector) -> None:
        self._plain = selector
        self._listens = False
        self._watched = vars(selector)["_fd_to_key"]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plain, name)

    def listen(self) -> None:
        if _listener and not self._listens:
            self._listens = True
            self._plain.register(_listener.descriptor, selectors.EVENT_READ)

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        # Another thread's loop listens once it calls a tool. Until then its rest says nothing.
        if not self._listens and threading.current_thread() is threading.main_thread():
            self.listen()
        if not (self._listens and _listener):
            return self._plain.select(timeout)
        if _take_turn and threading.current_thread() is threading.main_thread() and _take_turn():
            timeout = 0
        if timeout is None or timeout > 0:
            _listener.before_waiting()
        events = self._plain.select(timeout)
        for event in events:
            if event[0].fd == _listener.descriptor:
                events.remove(event)
                _listener.read()
                break
        return events


def follow_loops() -> None:
    """Gives a Waiter to every loop that is made from now on."""
    plain = BaseSelectorEventLoop.__init__
    real_selector = vars(selectors)["_BaseSelectorImpl"]

    @functools.wraps(plain)
    def initialize(self: Any, selector: Any = None) -> None:
        plain(self, selector)
        if isinstance(self._selector, real_selector):
            self._selector = Waiter(self._selector)
            _loops.add(self)

    BaseSelectorEventLoop.__init__ = initialize


def set_listener(listener: Listener | None) -> None:
    global _listener
    _listener = listener
    if listener and hasattr(os, "register_at_fork"):
        # A process that the program forks must not take the worker's messages.
        os.register_at_fork(after_in_child=lambda: set_listener(None))


def set_turn_taker(take_turn: Callable[[], bool] | None) -> None:
    global _take_turn
    _take_turn = take_turn


def listen_in(loop: Any) -> bool:
    """Has a loop hear from the host. False if it has no Waiter, as uvloop's has not."""
    waiter = getattr(loop, "_selector", None)
    if type(waiter) is not Waiter:
        return False
    if not waiter._listens:
        waiter.listen()
    return True


def is_idle(loop: Any) -> bool:
    """Whether nothing but a message from the host can give a listening loop work."""
    if loop._ready or loop._scheduled or loop._stopping or _thread._count():
        return False
    has_signals = getattr(loop, "_signal_handlers", None)
    return not has_signals and len(loop._selector._watched) <= loop._internal_fds + 1


def cancel_main_thread_tasks() -> None:
    for loop in list(_loops):
        if loop._thread_id == threading.get_ident() == threading.main_thread().ident:
            cancel_tasks(loop)
        elif loop._thread_id == threading.main_thread().ident:
            loop.call_soon_threadsafe(cancel_tasks, loop)


def cancel_tasks(loop: asyncio.AbstractEventLoop) -> None:
    for task in asyncio.tasks.all_tasks(loop):
        task.cancel()
