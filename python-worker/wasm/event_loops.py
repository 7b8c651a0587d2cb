"""Gives Pyodide asyncio's own event loops. Its own needs JavaScript's to turn, which it cannot."""

import asyncio
import importlib
import signal
from typing import Any, NoReturn


def use_plain_loops() -> None:
    asyncio.run = asyncio.runners.run
    vars(asyncio.events)["_set_event_loop_policy"](None)
    asyncio._set_running_loop(None)
    loop: Any = asyncio.SelectorEventLoop
    # With no other thread to wake it, a loop needs no pipe.
    loop._ssock = loop._csock = None
    loop._make_self_pipe = loop._close_self_pipe = lambda _: None
    loop.shutdown_default_executor = _shutdown_default_executor
    loop.add_signal_handler = _add_signal_handler
    # Pyodide's C code holds this function, and calls it whenever a promise is awaited.
    helper = importlib.import_module("_pyodide._future_helper")
    helper.get_future_resolvers.__code__ = _refuse_promise.__code__


async def _shutdown_default_executor(loop: Any, timeout: float | None = None) -> None:
    loop._executor_shutdown_called = True


def _add_signal_handler(loop: Any, number: int, callback: Any, *args: Any) -> None:
    loop._check_signal(number)
    loop._signal_handlers[number] = asyncio.Handle(callback, args, loop)
    signal.signal(number, lambda *_: loop._handle_signal(number))


def _refuse_promise(_: Any) -> NoReturn:
    raise RuntimeError(
        "A JavaScript promise cannot be awaited: no JavaScript runs while the program does. "
        "Use asyncio and the tools."
    )
