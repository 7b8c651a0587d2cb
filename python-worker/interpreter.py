"""Changes to the interpreter that every program needs."""

import errno
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

from .bindings import CALL_PREFIX
from .exit_steps import follow_files
from .libraries import plots, sqlite_wal
from .libraries.imports import after_import
from .loops.waiting import follow_loops
from .native import replace_native
from .program.abandoned import follow_races
from .program.causes import NO_PROCESSES
from .program.leftovers import follow_own_loops
from .run import current, follow_threads
from .semaphores import allow_semaphores


def prepare_interpreter() -> None:
    """What every worker needs and can share, done once ahead of any fork or snapshot."""
    follow_threads()
    allow_semaphores()
    follow_files()
    after_import(plots.CHANGES | sqlite_wal.CHANGES)
    follow_loops()
    follow_races()
    follow_own_loops()
    warnings.filterwarnings("ignore", f"coroutine '{CALL_PREFIX}", RuntimeWarning)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(100_000)
    replace_native(os, "system", _guard_system(os.system))


def _guard_system(plain: Callable[[Any], int]) -> Callable[[Any], int]:
    """`os.system` reports a refusal as an exit status, which programs do not read."""

    def system(command: Any) -> int:
        run = current.get()
        if run and run.request["mode"] != "danger-full-access":
            raise PermissionError(errno.EPERM, NO_PROCESSES)
        return plain(command)

    return system
