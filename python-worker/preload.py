"""Imports modules ahead of runs, and keeps their random state out of the workers."""

import gc
import importlib
import random
import sys
from collections.abc import Callable
from typing import Any


def preload(names: list[str]) -> Callable[[], None]:
    """Returns what a worker calls to reseed every generator that the modules made."""
    for name in names:
        importlib.import_module(name)
    numpy_random = sys.modules.get("numpy.random")
    kinds = (random.Random, numpy_random.BitGenerator) if numpy_random else (random.Random,)
    # Without preloads there is only the `random` module's own, which reseeds itself at a fork.
    generators: list[Any] = (
        [o for o in gc.get_objects() if issubclass(type(o), kinds)] if names else []
    )

    def reseed() -> None:
        for generator in generators:
            if isinstance(generator, random.Random):
                generator.seed()
            else:
                generator.state = type(generator)().state

    return reseed
