"""Changes a file's mode, times or length for a worker, if it is one that the worker may write.

Landlock does not govern these calls and seccomp cannot read a path, so the filter hands them to
a broker. Without this, either copying a file would fail or any file's mode could be changed.
"""

import ctypes
import errno
import os
import stat
from collections.abc import Callable

from .libc import syscall
from .syscalls import SPECIAL

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_NAMES = {number: name for name, number in SPECIAL.items()}
# Of the folder in which a runtime keeps its workers' folders. It is what hides their names.
_UNLISTED_MODE = stat.S_IFDIR | 0o300


def change(
    thread: int, number: int, args: list[int], writable: list[str], confirm: Callable[[], object]
) -> int:
    """Returns the call's errno. `confirm` raises if the thread's id has since gone to another."""
    try:
        with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
            confirm()
            _perform(_NAMES[number], args, thread, memory.fileno(), writable)
    except (OSError, OverflowError) as error:
        return getattr(error, "errno", None) or errno.EFAULT
    return 0


def _perform(name: str, args: list[int], thread: int, memory: int, writable: list[str]) -> None:
    # Every form is read as (folder, path, value, flags).
    if name in ("chmod", "truncate"):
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
        if not _may_change(real, os.fstat(descriptor), writable):
            raise PermissionError(errno.EPERM, real)
        if name == "utimensat":
            times = os.pread(memory, 32, value).ljust(32, b"\0") if value else 0
            syscall(SPECIAL[name], _AT_FDCWD, pinned.encode(), times, 0)
        elif name == "truncate":
            os.truncate(pinned, value)
        else:
            os.chmod(pinned, value & 0o777)
    finally:
        os.close(descriptor)


def _may_change(path: str, status: os.stat_result, writable: list[str]) -> bool:
    """The first writable folder is the worker's private one."""
    folders = writable[:1] if status.st_mode == _UNLISTED_MODE else writable
    return os.path.isabs(path) and any(os.path.commonpath((path, f)) == f for f in folders)
