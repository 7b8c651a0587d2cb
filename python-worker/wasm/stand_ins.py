"""What takes the place of the things that WebAssembly lacks."""

import errno
import os
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.thread import ThreadPoolExecutor
from typing import Any, NoReturn

from .thread_pool import run_pools_in_place


def _submit(_: Any, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
    """A pool's jobs run one by one, as they are sent."""
    future: Future[Any] = Future()
    try:
        future.set_result(fn(*args, **kwargs))
    except Exception as error:
        future.set_exception(error)
    return future


def _lacking(what: str, instead: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise OSError(errno.ENOTSUP, f"This Python (Pyodide) has no {what}. Use {instead}.")

    return refuse


def install_stand_ins() -> None:
    ThreadPoolExecutor.submit = _submit
    run_pools_in_place()
    threading.Thread.start = _lacking("threads", "asyncio.gather")
    socket.socket.__init__ = socket.getaddrinfo = _lacking("network", "the tools")
    os.system = _lacking("processes", "the tools")
