"""Drops what a thread that outlived its run writes to the output's descriptors.

It shares them with the runs that follow, and the kernel cannot tell one thread from another there.
"""

import os
from collections.abc import Callable
from typing import Any

from .native import replace_native
from .run import current


def guard_os_writes() -> None:
    for name in ("write", "writev"):
        if hasattr(os, name):
            replace_native(os, name, _guarded(getattr(os, name)))


def guard_file(file: Any) -> None:
    """Has a file that leads to the output, as `open(1, "w")` does, drop what `print` would."""
    run = current.get()
    if run is None or not run.request["retain"] or not _leads_to_output(file.fileno()):
        return
    plain = file.write

    def write(data: Any) -> int:
        if _is_left_behind(file.fileno()):
            return len(data)
        count = plain(data)
        # Left in the buffer, it could be written in a later run.
        file.flush()
        return count

    file.write = write
    if hasattr(file, "buffer"):
        guard_file(file.buffer)


def _is_left_behind(descriptor: Any) -> bool:
    run = current.get()
    return run is not None and not run.live and _leads_to_output(descriptor)


def _leads_to_output(descriptor: Any) -> bool:
    try:
        return descriptor in (1, 2) or os.path.sameopenfile(descriptor, 1)
    except OSError:
        return False


def _guarded(plain: Callable[[int, Any], int]) -> Callable[[int, Any], int]:
    def write(descriptor: int, data: Any, /) -> int:
        if _is_left_behind(descriptor):
            with open(os.devnull, "wb", buffering=0) as nowhere:
                return plain(nowhere.fileno(), data)
        return plain(descriptor, data)

    return write
