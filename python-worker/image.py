"""Images, and the other things whose bytes a program may show or hand over."""

import io
import os
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from .exit_steps import flush_files
from .faults import SCALARS
from .image_format import extension, read_format

BYTES = (bytes, bytearray, memoryview)
_LONGEST_PATH = 1000

# While it is set, each image that is formatted adds itself.
formatted: ContextVar[list["Image"] | None] = ContextVar("images", default=None)


class Image:
    """What `inspect` shows as a picture: a tool's, or one made from a path, bytes or a figure."""

    def __init__(self, source: Any) -> None:
        self.data = read_source(source, "Image")
        self.mimeType, self.width, self.height = read_format(self.data)
        self._path: str | None = None

    @property
    def path(self) -> str:
        """A copy in the scratch folder, which is made on first use."""
        if self._path is None:
            import tempfile

            descriptor, path = tempfile.mkstemp(f".{extension(self.mimeType)}", "image-")
            with open(descriptor, "wb") as file:
                file.write(self.data)
            self._path = path
        return self._path

    def __repr__(self) -> str:
        if (seen := formatted.get()) is not None:
            seen.append(self)
        return f"Image({self.width}x{self.height})"


def as_image(value: Any) -> Image:
    return value if isinstance(value, Image) else Image(value)


def read_source(source: Any, caller: str, name: str = "") -> bytes:
    """The bytes of a path, a buffer, an image or a figure. `name` may set a picture's format."""
    if isinstance(source, Image):
        return source.data
    if isinstance(source, BYTES):
        return bytes(source)
    if isinstance(source, (io.BytesIO, io.StringIO)):
        contents = source.getvalue()
        return contents.encode() if isinstance(contents, str) else contents
    if (picture := as_picture(source)) is not None:
        return _draw(picture, os.path.splitext(name)[1].lower())
    source = path_of(source)
    # It has no path, as most temporary files have not.
    if hasattr(source, "seek") and hasattr(source, "read"):
        return _read_whole(source)
    is_text = isinstance(source, str) and (len(source) > _LONGEST_PATH or "\n" in source)
    if isinstance(source, (str, os.PathLike)) and not is_text:
        # A program may name a file that it has yet to close.
        flush_files()
        with open(source, "rb") as file:
            return file.read()
    fix = "A str is a path: for its contents, pass .encode()." if is_text else "Save it first."
    raise TypeError(f"{caller} takes a path or bytes, not this {type(source).__name__}. {fix}")


def path_of(source: Any) -> Any:
    """The path of an open file. Anything else is left as it is."""
    name = getattr(source, "name", None) if hasattr(source, "fileno") else None
    return name if isinstance(name, (str, os.PathLike)) else source


def _read_whole(file: Any) -> bytes:
    position = file.tell()
    file.seek(0)
    contents = file.read()
    file.seek(position)
    return contents.encode() if isinstance(contents, str) else contents


def as_picture(value: Any) -> Any:
    """The PIL image or the matplotlib figure that a value is or stands for, or else None."""
    if _is_instance(value, "PIL.Image", "Image") or _is_instance(
        value, "matplotlib.figure", "Figure"
    ):
        return value
    if _is_instance(value, "matplotlib.axes", "Axes") or _is_instance(
        value, "seaborn.axisgrid", "_BaseGrid"
    ):
        return value.figure.figure
    return None


def pictures_in(value: Any) -> list[Any]:
    """The PIL images and the figures inside lists and dicts, each once."""
    if "PIL.Image" not in sys.modules:  # matplotlib imports it too.
        return []
    found: dict[int, Any] = {}
    entered: set[int] = set()
    pending = [value]
    while pending:
        part = pending.pop()
        if (picture := as_picture(part)) is not None:
            found[id(picture)] = picture
        elif id(part) not in entered:
            entered.add(id(part))
            pending += reversed([child for child in _children(part) if type(child) not in SCALARS])
    return list(found.values())


def _children(value: Any) -> Iterable[Any]:
    if _is_instance(value, "numpy", "ndarray") and value.dtype.kind == "O":
        return value.flat
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, (list, tuple)) else ()


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _draw(picture: Any, suffix: str) -> bytes:
    buffer = io.BytesIO()
    if hasattr(picture, "savefig"):
        picture.savefig(buffer, format=suffix[1:] or "png", bbox_inches="tight")
    else:
        kind = sys.modules["PIL.Image"].registered_extensions().get(suffix) if suffix else None
        # A photograph is many times larger as a PNG.
        kind = kind or ("JPEG" if picture.format == "JPEG" and not suffix else "PNG")
        modes = ("L", "RGB") if kind == "JPEG" else ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")
        (picture if picture.mode in modes else picture.convert("RGB")).save(buffer, kind)
    return buffer.getvalue()
