"""Draws every random number from a run's secret seed."""

import os
import random
import sys
from collections.abc import Callable
from itertools import count
from typing import Any

from ..native import replace_native
from ..preload import reseed_generators


class Randomness:
    def __init__(self, seed: str) -> None:
        """Generators are seeded once, so that a seed that a program sets lasts into later runs."""
        self.start(seed)
        self._follow(os.urandom)
        reseed_generators()
        random.seed(seed)
        # How many generators there are depends on what the host preloads.
        self.start(f"{seed}/program")

    def start(self, seed: str | None) -> None:
        self._seed, self._draws = seed, count()

    def _follow(self, plain_urandom: Callable[[int], bytes]) -> None:
        plain_seed = random.Random.seed

        def urandom(size: int, /) -> bytes:
            if self._seed is None:
                return plain_urandom(size)
            import hashlib

            return hashlib.shake_256(f"{self._seed}/{next(self._draws)}".encode()).digest(size)

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            plain_seed(generator, urandom(32) if a is None else a, 2 if a is None else version)

        replace_native(os, "urandom", urandom)
        if hasattr(os, "getrandom"):
            replace_native(os, "getrandom", lambda size, flags=0: urandom(size))
        # `secrets` and NumPy take their seeds through this name.
        random.__dict__["_urandom"] = os.urandom
        owner: Any = random.Random
        owner.seed = seed
        random.seed = vars(random)["_inst"].seed
        # Without its C part, uuid1 asks Python for the time.
        modules: Any = sys.modules
        modules.setdefault("_uuid", None)
