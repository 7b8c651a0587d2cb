"""Touches the memory that a run needs, while no run is waiting.

A forked child copies each page as it first writes to it, which costs more than a short program.
"""

import select

from .. import codec
from ..program.compiler import compile_program

_SAMPLE = """
total = 0
for index in range(2):
    total += len({"a": [index, 1.5, "x"]})
return total
"""
_QUIET_SECONDS = 0.02


def rehearse(control: int) -> None:
    if select.select([control], [], [], _QUIET_SECONDS)[0]:
        return
    compile_program({"program": _SAMPLE, "name": "rehearsal", "keep": False}, {})
    codec.decode(codec.encode({"a": [1, 1.5, "x"]}))
