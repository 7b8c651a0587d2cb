"""Runs a command as on a kernel that has no Landlock."""

import ctypes
import errno
import os
import struct
import sys

steps = [
    (0x20, 0, 0, 0),
    (0x15, 0, 1, 444),
    (6, 0, 0, 0x50000 | errno.ENOSYS),
    (6, 0, 0, 0x7FFF0000),
]
program = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
zeros = [ctypes.c_long(0)] * 3
assert libc.prctl(38, ctypes.c_long(1), *zeros) == 0
assert (
    libc.prctl(22, ctypes.c_long(2), struct.pack("HP", len(steps), ctypes.addressof(program))) == 0
)
os.execv(sys.argv[1], sys.argv[1:])
