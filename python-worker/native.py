"""Replacing a function that is written in C."""

from collections.abc import Callable
from types import ModuleType
from typing import Any


def replace_native(module: ModuleType, name: str, function: Callable[..., Any]) -> None:
    """A plain function would not do: held by a class, it would be passed `self`."""
    plain = getattr(module, name)
    members = {
        "__call__": staticmethod(function),
        "__doc__": plain.__doc__,
        "__module__": module.__name__,
        "__reduce__": lambda _: name,
        "__repr__": lambda _: repr(plain),
    }
    replacement = type(name, (), members)()
    vars(replacement).update(__name__=name, __qualname__=name, __wrapped__=plain)
    setattr(module, name, replacement)
