"""Lossless JSON on the C codecs: a value crosses equal, or is refused."""

import gc
import json
import json.encoder
from itertools import chain
from operator import length_hint
from typing import Any

from .faults import CONTAINERS, MAX_DEPTH, SCALARS, NotJsonError, TooLargeError, examine, from_numpy

# A level with this many containers may be a few shared ones, unfolding without end.
_WIDE = 100_000
# This many scalars of this length can be written before their size is known.
_FEW, _SHORT = 16, 10_000

# `json.JSONEncoder` makes one of these for each value, which takes longer than writing a small one.
# It checks for no cycle, sorts and skips no key, and refuses NaN.
_write: Any = vars(json.encoder)["c_make_encoder"](
    None, from_numpy, json.encoder.encode_basestring, None, ":", ",", False, False, False
)
_loads = json.JSONDecoder().raw_decode


def encode(value: object, limit: int = 2**29) -> bytes:
    try:
        if not (_is_flat(value) or _looks_sound(value, limit)):
            examine(value, limit)
        # A lone surrogate becomes \udXXX, which is also its escape in JSON.
        payload = "".join(_write(value, 0)).encode("utf-8", "backslashreplace")
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        examine(value, limit)
        raise NotJsonError(f"$ cannot be written as JSON: {error}") from None
    if len(payload) > limit:
        raise TooLargeError(limit)
    return payload


def decode(payload: bytes | bytearray) -> Any:
    # Parsed JSON has no cycles, so collecting while it is built only costs time.
    if len(payload) < 50_000 or not gc.isenabled():
        return _loads(payload.decode())[0]
    gc.disable()
    try:
        return _loads(payload.decode())[0]
    finally:
        gc.enable()


def _is_flat(value: Any) -> bool:
    """Whether it is a few scalars by name, as most arguments are."""
    if type(value) is not dict or len(value) > _FEW:
        return False
    for key, child in value.items():
        kind = type(child)
        if type(key) is not str or kind not in SCALARS or (kind is str and len(child) > _SHORT):
            return False
    return True


def _looks_sound(value: Any, limit: int) -> bool:
    """Checks keys, depth and size ahead of the encoder, by levels so that C does the looping."""
    children: list[Any] = [value]
    room = limit
    for depth in range(MAX_DEPTH + 1):
        kinds = set(map(type, children))
        room -= sum(map(length_hint, children))
        if kinds <= SCALARS:
            if room < 0:
                raise TooLargeError(limit)
            return True
        level = children if kinds == {dict} else [c for c in children if isinstance(c, CONTAINERS)]
        if room < 0 or (len(level) > _WIDE and len(set(map(id, level))) < len(level) // 2):
            return False
        dicts: Any = (
            level if level is children else [item for item in level if isinstance(item, dict)]
        )
        if not set(map(type, chain.from_iterable(dicts))) <= {str}:
            return False
        children = list(chain.from_iterable(map(dict.values, dicts)))
        if len(dicts) < len(level):
            children += chain.from_iterable(item for item in level if not isinstance(item, dict))
        if level and depth == MAX_DEPTH:
            break
    return False
