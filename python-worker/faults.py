"""Finds why a value cannot cross as JSON, and says so with its path and a fix."""

import json
import math
import sys
from collections.abc import Iterator
from typing import Any

MAX_DEPTH = 256
CONTAINERS = (dict, list, tuple)
SCALARS = frozenset((str, int, float, bool, type(None)))

# By the name of a class that the value inherits from, so that nothing has to be imported.
_FIXES = {
    "date": "Pass .isoformat().",
    "time": "Pass .isoformat().",
    "timedelta": "Pass .total_seconds().",
    "bytes": "Pass .decode(), or base64 text.",
    "bytearray": "Pass .decode(), or base64 text.",
    "set": "Pass sorted(...) or list(...).",
    "frozenset": "Pass sorted(...) or list(...).",
    "Decimal": "Pass str(...) or float(...).",
    "PurePath": "Pass str(...).",
    "UUID": "Pass str(...).",
    "BaseException": "Pass str(...).",
    "Enum": "Pass .value.",
    "ndarray": "Pass .tolist().",
    "Series": "Pass .tolist() or .to_dict().",
    "DataFrame": 'Pass .to_dict("records").',
    "coroutine": "Await it first.",
    "Future": "Await it first.",
    "Image": "Show it with inspect(...), or pass its .path.",
}


class NotJsonError(Exception):
    """A value that cannot cross."""


class TooLargeError(NotJsonError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"$ is larger than the limit of {limit} bytes. Split it.")


def from_numpy(value: Any) -> object:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, (numpy.integer, numpy.floating, numpy.bool_)):
        plain = value.item()
        if value.dtype.kind != "m" and type(plain) in SCALARS:
            return plain
    raise TypeError


def examine(root: object, limit: int) -> None:
    """Raises NotJsonError at the first fault. A part that is shared is looked at once."""
    measured: dict[int, tuple[int, int]] = {}
    ancestors: set[int] = set()

    def measure(value: Any, path: str) -> tuple[int, int]:
        """The least bytes that the value takes, and its levels."""
        if not isinstance(value, CONTAINERS):
            if fault := leaf_fault(value, path):
                raise NotJsonError(fault)
            return len(value) + 2 if isinstance(value, str) else 1, 0
        size, levels = measured.get(id(value), (0, 1))
        if fault := _container_fault(value, path, ancestors, levels):
            raise NotJsonError(fault)
        if size == 0:
            ancestors.add(id(value))
            size = 2
            for step, child in _steps(value):
                child_size, child_levels = measure(child, path + step)
                size, levels = size + child_size, max(levels, child_levels + 1)
                if size > limit:
                    raise TooLargeError(limit)
            ancestors.remove(id(value))
            measured[id(value)] = size, levels
        return size, levels

    measure(root, "$")


def _container_fault(value: Any, path: str, ancestors: set[int], levels: int) -> str | None:
    if id(value) in ancestors:
        return f"{path} contains itself, and JSON cannot hold a cycle. Pass a copy without it."
    if len(ancestors) + levels > MAX_DEPTH:
        return f"{path[:40]}... is nested more than {MAX_DEPTH} levels deep. Flatten it."
    for key in value if isinstance(value, dict) else ():
        if not isinstance(key, str):
            return (
                f"{path} has the {type(key).__name__} key {key!r:.40}, and JSON keys are"
                " strings. Pass str(key)."
            )
    return None


def _steps(container: Any) -> Iterator[tuple[str, object]]:
    members = container.items() if isinstance(container, dict) else enumerate(container)
    return ((spell_step(step), child) for step, child in members)


def spell_step(step: str | int) -> str:
    """A key or an index, as a path shows it."""
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if step.isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]"


def kind_of(value: object) -> str:
    name = type(value).__name__
    return f"{'an' if name[0] in 'AEIOaeio' else 'a'} {name}"


def leaf_fault(value: object, path: str) -> str | None:
    if not isinstance(value, (str, int, float, type(None))):
        try:
            value = from_numpy(value)
        except TypeError:
            return f"{path} is {kind_of(value)}, which JSON cannot hold. {_fix(value)}"
    if isinstance(value, float) and not math.isfinite(value):
        name = "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        return f"{path} is {name}, which JSON cannot hold. Pass None or a finite number."
    return None


def _fix(value: object) -> str:
    for base in type(value).__mro__:
        if base.__name__ in _FIXES:
            return _FIXES[base.__name__]
    if callable(value):
        return "Pass what it returns."
    if hasattr(value, "__dataclass_fields__"):
        return "Pass dataclasses.asdict(...)."
    if hasattr(value, "keys"):
        return "Pass dict(...)."
    return "Pass list(...)." if hasattr(value, "__iter__") else "Pass a dict of its fields."
