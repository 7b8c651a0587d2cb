"""Hears of a worker's brokered calls by tracing it.

A process can have one seccomp listener, and WSL2 and some containers have taken it.
"""

import contextlib
import ctypes
import os
import signal
import struct
from collections.abc import Callable
from typing import Any

from . import attributes
from .libc import syscall
from .syscalls import MACHINE, SPECIAL

_CONTINUE, _GET_REGISTERS, _SET_REGISTERS = 7, 0x4204, 0x4205
_SEIZE, _LISTEN, _GET_CALL = 0x4206, 0x4208, 0x420E
# New threads and seccomp's stops are traced, and the worker dies with its tracer.
_OPTIONS = 0x8 | 0x80 | 0x100000
_SECCOMP_EVENT, _STOP_EVENT = 7, 128
_ALL_THREADS = 0x40000000
_GENERAL_REGISTERS, _ARM_CALL_NUMBER = 1, 0x404
_RAX, _ORIG_RAX = 10, 15


def follow(worker: int, writable: list[str], attached: Callable[[], None]) -> None:
    """Raises when the worker is gone."""
    _ptrace(_SEIZE, worker, 0, _OPTIONS)
    attached()
    while True:
        thread, status = os.waitpid(-1, _ALL_THREADS)
        if not os.WIFSTOPPED(status):
            continue
        event, cause = status >> 16, os.WSTOPSIG(status)
        with contextlib.suppress(ProcessLookupError):
            if event == _SECCOMP_EVENT:
                call = (ctypes.c_uint64 * 11)()
                _ptrace(_GET_CALL, thread, ctypes.sizeof(call), ctypes.addressof(call))
                code = attributes.change(thread, call[3], call[4:10], writable, lambda: None)
                _skip_call(thread, -code)
            stays_stopped = event == _STOP_EVENT and cause != signal.SIGTRAP
            _ptrace(_LISTEN if stays_stopped else _CONTINUE, thread, 0, 0 if event else cause)


def _skip_call(thread: int, result: int) -> None:
    on_arm = MACHINE == "aarch64"
    registers = (ctypes.c_int64 * (34 if on_arm else 27))()
    _transfer(_GET_REGISTERS, thread, _GENERAL_REGISTERS, registers)
    if on_arm:
        registers[0] = result
        _transfer(_SET_REGISTERS, thread, _ARM_CALL_NUMBER, (ctypes.c_int32 * 1)(-1))
    else:
        registers[_RAX], registers[_ORIG_RAX] = result, -1
    _transfer(_SET_REGISTERS, thread, _GENERAL_REGISTERS, registers)


def _transfer(request: int, thread: int, kind: int, values: "ctypes.Array[Any]") -> None:
    _ptrace(
        request, thread, kind, struct.pack("PN", ctypes.addressof(values), ctypes.sizeof(values))
    )


def _ptrace(*args: int | bytes) -> None:
    syscall(SPECIAL["ptrace"], *args)
