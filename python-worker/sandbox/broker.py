"""A worker's broker: a process that makes the calls which the worker's filter hands over.

It is forked at the first such call. The workers' parent does not do this work itself, because
each path that it read would stay in the memory that later workers inherit.
"""

import contextlib
import errno
import fcntl
import json
import os
import select
import struct
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from . import attributes, tracer
from .confine import die_with_parent

_RECEIVE, _SEND, _IS_VALID = 0xC0502100, 0xC0182101, 0x40082102
_NOTICE = struct.Struct("=QIIiIQ6Q")


def become_broker(parent: int, brief: int, listener: int | None) -> NoReturn:
    """The worker wrote `brief` before it saw a program. Without a listener, it is traced."""
    try:
        die_with_parent(parent)
        for descriptor in {*map(int, os.listdir("/dev/fd"))} - {brief, listener}:
            with contextlib.suppress(OSError):
                os.close(descriptor)
        worker, writable = json.loads(os.read(brief, 1 << 16))
        if listener is None:
            tracer.follow(worker, writable, attached=partial(os.close, brief))
        else:
            poll = select.poll()
            poll.register(listener, select.POLLIN)
            while poll.poll()[0][1] & select.POLLIN:
                _answer(listener, partial(attributes.change, writable=writable))
    finally:
        os._exit(0)


def refuse(listener: int) -> None:
    """For when no broker can be forked."""
    _answer(listener, lambda *_, **__: errno.EAGAIN)


def _answer(listener: int, change: Callable[..., int]) -> None:
    notice = bytearray(_NOTICE.size)
    # The worker may be killed at any point of this exchange.
    with contextlib.suppress(OSError):
        fcntl.ioctl(listener, _RECEIVE, notice)
        ident, thread, _, number, _, _, *args = _NOTICE.unpack(notice)
        confirm = partial(fcntl.ioctl, listener, _IS_VALID, struct.pack("=Q", ident))
        code = change(thread, number, args, confirm=confirm)
        fcntl.ioctl(listener, _SEND, struct.pack("=QqiI", ident, 0, -code, 0))
