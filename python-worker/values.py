"""Arguments and results with their attachments, as src/core/json/pack.ts lays them out."""

import math
import numbers
from collections.abc import Iterator
from typing import Any

from . import codec
from .faults import (
    CONTAINERS,
    MAX_DEPTH,
    NotJsonError,
    TooLargeError,
    kind_of,
    leaf_fault,
    spell_step,
)
from .image import BYTES, Image, as_image, as_picture
from .jsonable import simplify

_MOST_FAULTS = 12
_SAMPLE = 1000

Path = tuple[str | int, ...]


def read_reply(payload: bytearray) -> Any:
    if payload[0] != 0:
        return codec.decode(payload)
    table_end = payload.index(0, 1)
    offset = payload.index(0, table_end + 1) + 1
    root = [codec.decode(payload[table_end + 1 : offset - 1])]
    view = memoryview(payload)
    for entry in codec.decode(payload[1:table_end]):
        attached: Any = bytes(view[offset : offset + entry["size"]])
        offset += entry["size"]
        if "image" in entry:
            attached = Image(attached)
            vars(attached).update(entry["image"])
        holder, key = root, 0
        for step in entry["at"]:
            holder, key = holder[key], step
        holder[key] = attached
    return root[0]


def pack_argument(value: Any, request: dict[str, Any]) -> bytes:
    limit = request["maxMessageBytes"]
    try:
        return codec.encode(value, limit)
    except NotJsonError as error:
        if not request["lenient"] or isinstance(error, TooLargeError):
            raise
    survey = _Survey(limit)
    bare = survey.visit(value, ())
    if survey.faults:
        raise NotJsonError(survey.refusal())
    parts = (b"", codec.encode(survey.table), codec.encode(bare, limit), b"")
    payload = b"".join((b"\0".join(parts), *survey.chunks))
    if len(payload) > limit:
        raise TooLargeError(limit)
    return payload


class _Survey:
    """Takes the attachments out of an argument, and finds the first of each kind of fault in it."""

    def __init__(self, limit: int) -> None:
        self.table: list[dict[str, Any]] = []
        self.chunks: list[bytes] = []
        self.faults: dict[str, Path] = {}
        self._hopeless: dict[str, str] = {}
        self._ancestors: set[int] = set()
        self._limit = self._room = limit

    def visit(self, value: Any, path: Path) -> Any:
        self._room -= len(value) + 1 if isinstance(value, (str, *BYTES)) else 1
        if self._room < 0:
            raise TooLargeError(self._limit)
        if isinstance(value, CONTAINERS):
            # The encoder words a cycle or too deep a value.
            if id(value) in self._ancestors or len(path) >= MAX_DEPTH:
                return value
            self._ancestors.add(id(value))
            copy = self._copy(value, path)
            self._ancestors.remove(id(value))
            return copy
        if leaf_fault(value, "") is None:
            return value
        if isinstance(value, (Image, *BYTES)) or as_picture(value) is not None:
            self._attach(value, path)
        else:
            self._note(value, path)
        return None

    def _copy(self, container: Any, path: Path) -> Any:
        if not isinstance(container, dict):
            return [self.visit(child, (*path, index)) for index, child in enumerate(container)]
        for key in container:
            if not isinstance(key, str):
                self.faults.setdefault(f"a dict with {kind_of(key)} key", path)
        return {key: self.visit(child, (*path, str(key))) for key, child in container.items()}

    def _attach(self, value: Any, path: Path) -> None:
        image = None if isinstance(value, BYTES) else as_image(value)
        self.chunks.append(image.data if image else bytes(value))
        entry = {"at": path, "size": len(self.chunks[-1])}
        self.table.append({**entry, "image": {"mimeType": image.mimeType}} if image else entry)

    def _note(self, value: Any, path: Path) -> None:
        if isinstance(value, numbers.Real) and not math.isfinite(value):
            self.faults.setdefault("NaN" if math.isnan(value) else "Infinity", path)
            return
        kind = kind_of(value)
        if kind in self.faults:
            return
        self.faults[kind] = path
        if isinstance(value, Iterator):
            return  # Looking inside would use it up.
        try:
            simpler = simplify(_sample(value))
        except ValueError as error:
            self._hopeless[kind] = str(error)
            return
        if simpler is value:
            self._hopeless[kind] = leaf_fault(value, _spell(path)) or ""
        else:
            self.visit(simpler, path)

    def refusal(self) -> str:
        mended = {kind: at for kind, at in self.faults.items() if kind not in self._hopeless}
        sentences = list(self._hopeless.values())[:_MOST_FAULTS]
        if mended:
            listed = [f"{_spell(at)} is {kind}" for kind, at in mended.items()][:_MOST_FAULTS]
            sentences.insert(
                0,
                f"{', '.join(listed)}, which JSON cannot hold. One line mends them all: wrap the"
                " arguments, as in `jsonable(dict(key=value))`. It needs no import, and gives"
                " records for a DataFrame (with its index, which `.reset_index(drop=True)` leaves"
                " out), ISO text for a date and None for NaN.",
            )
        return " ".join(sentences)


def _sample(value: Any) -> Any:
    return value.head(_SAMPLE) if hasattr(value, "iloc") else value


def _spell(path: Path) -> str:
    return "$" + "".join(map(spell_step, path))
