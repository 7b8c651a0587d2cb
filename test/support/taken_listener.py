"""Imported as an interpreter starts, it takes the one seccomp listener, as WSL2 does."""

import ctypes
import os
import struct

allow = ctypes.create_string_buffer(struct.pack("=HBBI", 6, 0, 0, 0x7FFF0000))
libc = ctypes.CDLL(None)
assert libc.prctl(38, *map(ctypes.c_long, (1, 0, 0, 0))) == 0
seccomp = {"x86_64": 317, "aarch64": 277}[os.uname().machine]
program = struct.pack("HP", 1, ctypes.addressof(allow))
listener = libc.syscall(*map(ctypes.c_long, (seccomp, 1, 8)), program)
assert listener >= 0
