"""What a program shows: `print`, `inspect` and images, in order on one stream."""

import builtins
import io
import sys
from contextlib import nullcontext
from contextvars import ContextVar
from typing import Any

from .link import Link
from .native import replace_native
from .run import current

_images_seen: ContextVar[list["Image"] | None] = ContextVar("images", default=None)


class Image:
    """A tool's image: a readable file that `inspect` can show."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self.path: str = facts["path"]
        self.width: int = facts["width"]
        self.height: int = facts["height"]
        self._id: int = facts["id"]

    def __repr__(self) -> str:
        if (seen := _images_seen.get()) is not None:
            seen.append(self)
        return f"Image({self.width}x{self.height})"


class Output(io.RawIOBase):
    """Unbuffered, so that a program that is killed has lost nothing."""

    name = "<stdout>"

    def __init__(self, link: Link) -> None:
        self._write, self._end = link.write_output, link.end_output

    def install(self) -> None:
        streams = [
            io.TextIOWrapper(self, "utf-8", "backslashreplace", newline="\n", write_through=True)
            for _ in range(2)
        ]
        for name, stream in zip(("stdout", "stderr"), streams, strict=True):
            sys.__dict__.update({name: stream, f"__{name}__": stream})
        plain, stdout, write = builtins.print, streams[0], self.write

        def print(*values: object, sep: Any = " ", end: Any = "\n", **options: Any) -> None:
            """The built-in one writes each value, gap and line end by itself."""
            if options or sys.stdout is not stdout or not type(sep) is type(end) is str:
                plain(*values, sep=sep, end=end, **options)
            else:
                write((sep.join(map(str, values)) + end).encode("utf-8", "backslashreplace"))

        replace_native(builtins, "print", print)

    def reclaim_streams(self) -> None:
        """An earlier program may have failed while it had them redirected."""
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Later runs write here too."""

    def write(self, data: Any) -> int:
        run = current.get()
        if run is not None and run.live and data:
            run.showed = True
            self._write(data)
        return len(data)

    def mark(self, marker: str, kind: str, number: int) -> None:
        write = self._end if kind == "e" else self._write
        write(f"\0{marker}{kind}{number:08x}".encode())

    def inspect(self, *values: object) -> None:
        """Shows each value whole, followed by the images inside it."""
        run = current.get()
        for value in values:
            text, images = ("", [value]) if isinstance(value, Image) else _render(value)
            self.write(text.encode("utf-8", "backslashreplace"))
            if run is not None and run.live:
                for image in images:
                    run.showed = True
                    self.mark(run.request["marker"], "i", image._id)


def _render(value: object) -> tuple[str, list[Image]]:
    if isinstance(value, str):
        return value + "\n", []
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    uncut = ("display.max_rows", "display.max_columns", "display.max_colwidth")
    images: list[Image] = []
    token = _images_seen.set(images)
    try:
        with (
            numpy.printoptions(threshold=sys.maxsize) if numpy else nullcontext(),
            pandas.option_context(*(x for name in uncut for x in (name, None)))
            if pandas
            else nullcontext(),
        ):
            return repr(value) + "\n", images
    finally:
        _images_seen.reset(token)
