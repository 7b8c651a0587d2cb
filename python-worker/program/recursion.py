"""Lets a program recurse as deeply as a script, though the worker's own frames lie beneath it."""

import sys
import traceback

from ..native import replace_native

_plain = sys.getrecursionlimit


def leave_room() -> None:
    """Called where programs are evaluated. The limit that a program sets itself is left alone."""
    if sys.getrecursionlimit is not _plain:
        return
    usual = _plain()
    raised = usual + sum(1 for _ in traceback.walk_stack(sys._getframe(1)))
    sys.setrecursionlimit(raised)
    replace_native(sys, "getrecursionlimit", lambda: usual if _plain() == raised else _plain())
