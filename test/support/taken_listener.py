"""Runs a command with the one seccomp listener taken, as it is on WSL2."""

import ctypes
import os
import struct
import sys

allow = ctypes.create_string_buffer(struct.pack("=HBBI", 6, 0, 0, 0x7FFF0000))
libc = ctypes.CDLL(None)
assert libc.prctl(38, *map(ctypes.c_long, (1, 0, 0, 0))) == 0
seccomp = {"x86_64": 317, "aarch64": 277}[os.uname().machine]
program = struct.pack("HP", 1, ctypes.addressof(allow))
listener = libc.syscall(*map(ctypes.c_long, (seccomp, 1, 8)), program)
os.set_inheritable(listener, True)
os.execv(sys.argv[1], sys.argv[1:])
