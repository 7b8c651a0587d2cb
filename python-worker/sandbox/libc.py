"""Raw system calls."""

import ctypes
import os

_syscall = ctypes.CDLL(None, use_errno=True).syscall
_syscall.restype = ctypes.c_long


def syscall(number: int, *args: int | bytes) -> int:
    # The function is variadic, so each integer must be widened by hand.
    widened = (ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (number, *args))
    result: int = _syscall(*widened)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def address_of(data: bytes) -> int:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0
