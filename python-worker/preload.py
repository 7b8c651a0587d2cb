"""Imports modules ahead of runs, and keeps their random state out of the workers."""

import gc
import importlib
import random
import sys
from typing import Any

_generators: list[Any] = []


def preload(names: list[str], after_others: bool = False) -> None:
    """`after_others`: more modules were imported just before, and may have generators too."""
    for name in names:
        importlib.import_module(name)
    numpy_random = sys.modules.get("numpy.random")
    kinds = (random.Random, numpy_random.BitGenerator) if numpy_random else (random.Random,)
    # Without preloads there is only the `random` module's own, which reseeds itself at a fork.
    if names or after_others:
        _generators[:] = [o for o in gc.get_objects() if issubclass(type(o), kinds)]


def reseed_generators() -> None:
    """Gives a new seed to every generator that the preloaded modules made."""
    for generator in _generators:
        if isinstance(generator, random.Random):
            generator.seed()
        else:
            generator.state = type(generator)().state
