"""Sends the host a run's files and images. src/core/protocol/attachments.ts gives the frame."""

import itertools
import os
import threading
import weakref
from collections.abc import Callable, Generator
from typing import Any

from . import codec, frames
from .image import Image, path_of, read_source
from .image_format import extension, read_format
from .run import Run, current

_NAME_CHARS = 300


class LimitError(ValueError):
    """A file or an image is past what a run may send."""


LimitError.__name__ = LimitError.__qualname__ = "ValueError"
LimitError.__module__ = "builtins"


class _Attached(str):
    """A file's name. Programs await all else that reaches the host, so they may await this."""

    def __await__(self) -> Generator[None, None, str]:
        yield from ()
        return str(self)


class _Sent:
    """What one run has sent. An image is known by its size and hash, which keeps no bytes alive."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.images: dict[tuple[int, int], int] = {}


_sent: weakref.WeakKeyDictionary[Run, _Sent] = weakref.WeakKeyDictionary()
_numbers = itertools.count(1)
_lock = threading.Lock()
_senders: list[Callable[[bytes], None]] = []


def connect(send: Callable[[bytes], None]) -> None:
    _senders[:] = [send]


def attach(source: Any, name: Any = None) -> str:
    """Hands a file to the user."""
    if not isinstance(name, (str, os.PathLike, type(None))):
        raise TypeError("The name of a file is a str.")
    if name is None and isinstance(path := path_of(source), (str, os.PathLike)):
        name = os.path.basename(path)
    name = os.fsdecode(name or "")
    data = read_source(source, "attach", name)
    mime_type = source.mimeType if isinstance(source, Image) else read_format(data)[0]
    name = name or f"file.{extension(mime_type)}"
    run = current.get()
    if run is not None and run.live:
        _send(run, {"name": name[-_NAME_CHARS:]}, data, name)
        run.showed = True
    return _Attached(name)


def send_image(run: Run, image: Image) -> int:
    """The number by which a mark shows the image, which is sent only once."""
    images, key = _sent.setdefault(run, _Sent()).images, (len(image.data), hash(image.data))
    if key not in images:
        images[key] = _send(run, {"mimeType": image.mimeType[:_NAME_CHARS]}, image.data, "An image")
    return images[key]


def _send(run: Run, message: dict[str, str], data: bytes, label: str) -> int:
    limits = run.request["attachments"]
    with _lock:
        sizes = _sent.setdefault(run, _Sent()).sizes
        if len(data) > limits["eachBytes"]:
            why = f"it has {len(data)} bytes, and the limit is {limits['eachBytes']}"
        elif len(sizes) >= limits["count"]:
            why = f"a program may send {limits['count']} files and images"
        elif sum(sizes) + len(data) > limits["totalBytes"]:
            why = f"a program may send {limits['totalBytes']} bytes of files and images"
        else:
            sizes.append(len(data))
            number, payload = next(_numbers), b"\0".join((codec.encode(message), data))
            _senders[0](frames.pack(frames.ATTACH, number, 0, payload))
            return number
    raise LimitError(f"{label} was not sent: {why}.")
