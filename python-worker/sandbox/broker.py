"""Changes a file's mode or times for a worker, if the file is one that the worker may write.

Landlock does not govern these calls and seccomp cannot read a path, so the filter hands them
here. Without this, either copying a file would fail or any file's mode could be changed.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Callable

from .libc import syscall
from .syscalls import SPECIAL

_RECEIVE, _SEND, _IS_VALID = 0xC0502100, 0xC0182101, 0x40082102
_NOTICE = struct.Struct("=QIIiIQ6Q")
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_NAMES = {number: name for name, number in SPECIAL.items()}


def answer(listener: int, writable: list[str], protected: str) -> None:
    """`protected` holds every worker's folder, and its mode is what hides their names."""

    def may_change(path: str) -> bool:
        return path != protected and any(os.path.commonpath((path, r)) == r for r in writable)

    notice = bytearray(_NOTICE.size)
    # The worker may be killed at any point of this exchange.
    with contextlib.suppress(OSError):
        fcntl.ioctl(listener, _RECEIVE, notice)
        ident, thread, _, number, _, _, *args = _NOTICE.unpack(notice)
        code = 0
        try:
            with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
                fcntl.ioctl(listener, _IS_VALID, struct.pack("=Q", ident))
                _perform(_NAMES[number], args, thread, memory.fileno(), may_change)
        except (OSError, OverflowError) as error:
            code = getattr(error, "errno", None) or errno.EFAULT
        fcntl.ioctl(listener, _SEND, struct.pack("=QqiI", ident, 0, -code, 0))


def _perform(
    name: str, args: list[int], thread: int, memory: int, may_change: Callable[[str], bool]
) -> None:
    # Every form is read as (folder, path, value, flags).
    if name == "chmod":
        args = [_AT_FDCWD, args[0], args[1], 0]
    elif name == "fchmod":
        args = [args[0], 0, args[1], 0]
    elif name == "fchmodat":
        args = [*args[:3], 0]
    folder, path_address, value, flags = ctypes.c_int(args[0]).value, *args[1:4]
    path = f"/proc/{thread}/cwd" if folder == _AT_FDCWD else f"/proc/{thread}/fd/{folder}"
    no_follow = 0
    if path_address:
        given = os.fsdecode(os.pread(memory, 4096, path_address).partition(b"\0")[0])
        path = os.path.join(path, given.replace("/proc/self/", f"/proc/{thread}/"))
        no_follow = os.O_NOFOLLOW if flags & _AT_SYMLINK_NOFOLLOW else 0

    # The check and the change go through one descriptor, so no link can be swapped in between.
    descriptor = os.open(path, os.O_PATH | no_follow)
    try:
        pinned = f"/proc/self/fd/{descriptor}"
        real = os.readlink(pinned)
        owned = os.fstat(descriptor).st_uid == os.geteuid()
        if not (owned and os.path.isabs(real) and may_change(real)):
            raise PermissionError(errno.EPERM, real)
        if name == "utimensat":
            times = os.pread(memory, 32, value).ljust(32, b"\0") if value else 0
            syscall(SPECIAL[name], _AT_FDCWD, pinned.encode(), times, 0)
        else:
            os.chmod(pinned, value & 0o777)
    finally:
        os.close(descriptor)
