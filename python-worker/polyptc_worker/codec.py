"""Lossless JSON on the C codecs: a value crosses equal, or is refused with its path and a fix."""

import gc
import json
import math
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

MAX_DEPTH = 256
_CONTAINERS = (dict, list, tuple)
_SCALARS = frozenset((str, int, float, bool, type(None)))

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


def _from_numpy(value: Any) -> object:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, (numpy.integer, numpy.floating, numpy.bool_)):
        plain = value.item()
        if value.dtype.kind != "m" and type(plain) in _SCALARS:
            return plain
    raise TypeError


_dumps = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_from_numpy
).encode
_loads = json.JSONDecoder().raw_decode


def encode(value: object) -> bytes:
    try:
        text = _dumps(value)
        if _keys_and_depth_hold(value):
            # A lone surrogate becomes \udXXX, which is also its escape in JSON.
            return text.encode("utf-8", "backslashreplace")
    except (TypeError, ValueError, RecursionError):
        pass
    raise NotJsonError(_fault(value, "$", set()) or "$ cannot be written as JSON.")


def decode(payload: bytes | bytearray) -> Any:
    # Parsed JSON has no cycles, so collecting while it is built only costs time.
    if len(payload) < 50_000 or not gc.isenabled():
        return _loads(payload.decode())[0]
    gc.disable()
    try:
        return _loads(payload.decode())[0]
    finally:
        gc.enable()


def _keys_and_depth_hold(value: Any) -> bool:
    """Checks what the encoder lets pass. It goes a level at a time, so that C does the looping."""
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        dicts = [item for item in level if isinstance(item, dict)]
        for key_type in set(map(type, chain.from_iterable(dicts))):
            if not issubclass(key_type, str):
                return False
        children = list(chain.from_iterable(map(dict.values, dicts)))
        if len(dicts) < len(level):
            children += chain.from_iterable(i for i in level if isinstance(i, (list, tuple)))
        if _SCALARS.issuperset(map(type, children)):
            return True
        level = [item for item in children if isinstance(item, _CONTAINERS)]
    return not level


def _fault(value: Any, path: str, ancestors: set[int]) -> str | None:
    if not isinstance(value, _CONTAINERS):
        return _leaf_fault(value, path)
    if id(value) in ancestors:
        return f"{path} contains itself, and JSON cannot hold a cycle. Pass a copy without it."
    if len(ancestors) == MAX_DEPTH:
        return f"{path[:40]}... is nested more than {MAX_DEPTH} levels deep. Flatten it."
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                return (
                    f"{path} has the {type(key).__name__} key {key!r:.40}, and JSON keys are"
                    " strings. Pass str(key)."
                )
    ancestors.add(id(value))
    for step, child in _steps(value):
        if fault := _fault(child, path + step, ancestors):
            return fault
    ancestors.remove(id(value))
    return None


def _steps(container: Any) -> Iterator[tuple[str, object]]:
    if isinstance(container, dict):
        for key, child in container.items():
            yield f".{key}" if key.isidentifier() else f"[{_dumps(key)}]", child
    else:
        for index, child in enumerate(container):
            yield f"[{index}]", child


def _leaf_fault(value: object, path: str) -> str | None:
    if not isinstance(value, (str, int, float, type(None))):
        try:
            value = _from_numpy(value)
        except TypeError:
            name = type(value).__name__
            article = "an" if name[0] in "AEIOaeio" else "a"
            return f"{path} is {article} {name}, which JSON cannot hold. {_fix(value)}"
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
