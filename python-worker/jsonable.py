"""`jsonable`, the one line that mends an argument which JSON cannot hold."""

import datetime
import enum
import math
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from .image import BYTES, Image, as_picture

_AS_TEXT = ("Decimal", "Fraction", "UUID", "BaseException", "Period", "Interval", "complex")


def jsonable(value: Any) -> Any:
    """A copy of a value that a tool can be given. What has no such form is left as it is."""
    if type(value) in (str, int, bool, type(None)):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        mended = {_key(key): jsonable(child) for key, child in value.items()}
        if len(mended) < len(value):
            raise ValueError("Two keys of a dict would be the same string. Rename one.")
        return mended
    if isinstance(value, (list, tuple)):
        return [jsonable(child) for child in value]
    simpler = simplify(value)
    return value if simpler is value else jsonable(simpler)


def simplify(value: Any) -> Any:
    """One step toward JSON, or the value itself if there is none."""
    if isinstance(value, enum.Enum):
        return value.value
    if (
        isinstance(value, (str, int, Image, type, *BYTES))
        or hasattr(value, "__await__")
        or as_picture(value) is not None
    ):
        return value
    for step in (_from_pandas, _from_numpy, _from_scalar):
        if (simpler := step(value)) is not value:
            return simpler
    return _from_collection(value)


def _from_pandas(value: Any) -> Any:
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NaT or value is pandas.NA):
        return None
    if not pandas or not isinstance(value, (pandas.DataFrame, pandas.Series)):
        return value
    has_labels = not _is_row_numbers(value.index)
    if isinstance(value, pandas.Series):
        if not has_labels:
            return value.tolist()
        if value.index.nlevels == 1 and value.index.is_unique:
            return value.to_dict()
        value = value.to_frame("value" if value.name in (None, *value.index.names) else value.name)
    if not value.columns.is_unique:
        raise ValueError("Two columns of a DataFrame have the same name. Rename one.")
    labels = [level for level in range(value.index.nlevels) if not _repeats_column(value, level)]
    if has_labels and any(value.index.names[level] in list(value.columns) for level in labels):
        raise ValueError("A DataFrame's index and a column have the same name. Rename one.")
    return (value.reset_index(labels) if has_labels and labels else value).to_dict("records")


def _is_row_numbers(index: Any) -> bool:
    """Any other integers may be years or ids, which look just like what a filter leaves."""
    is_plain = index.name is None and index.dtype.kind in "iu"
    return len(index) == 0 or (is_plain and index.tolist() == list(range(len(index))))


def _repeats_column(frame: Any, level: int) -> bool:
    pandas, labels = sys.modules["pandas"], frame.index.get_level_values(level)
    return labels.name in list(frame.columns) and labels.equals(pandas.Index(frame[labels.name]))


def _from_numpy(value: Any) -> Any:
    numpy = sys.modules.get("numpy")
    if not numpy or not isinstance(value, (numpy.ndarray, numpy.generic)):
        return value
    if names := value.dtype.names:
        return list(value) if value.ndim else {name: value[name] for name in names}
    if value.dtype.kind in "mM":
        # At a finer unit, these would become plain integers.
        value = value.astype(f"{value.dtype.kind}8[us]")
    plain = value.tolist()
    return float(plain) if isinstance(plain, numpy.floating) else plain


def _from_scalar(value: Any) -> Any:
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(value) if any(base.__name__ in _AS_TEXT for base in type(value).__mro__) else value


def _from_collection(value: Any) -> Any:
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, Mapping) or hasattr(value, "keys"):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        try:
            return sorted(value)
        except TypeError:
            return sorted(value, key=repr)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return list(value) if isinstance(value, Iterable) else value


def _key(key: Any) -> str:
    if isinstance(key, tuple):
        return "_".join(filter(None, map(_key, key)))
    return str(jsonable(key))
