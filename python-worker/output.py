"""What a program shows: `print`, `inspect` and images, in order on one stream."""

import builtins
import io
import sys
from contextlib import nullcontext
from typing import Any

from . import attachments
from .image import Image, as_image, as_picture, formatted, pictures_in
from .late_output import guard_os_writes
from .link import Link
from .native import replace_native
from .run import current

_installed: "Output"


def show(value: object) -> None:
    """`inspect`, for libraries to call. A program may hide the built-in name."""
    _installed.inspect(value)


class Output(io.RawIOBase):
    """Unbuffered, so that a program that is killed has lost nothing."""

    mode = "wb"

    def __init__(self, link: Link, name: str = "<stdout>", descriptor: int = 1) -> None:
        self._link, self.name, self._descriptor = link, name, descriptor
        self._write, self._end = link.write_output, link.end_output

    def install(self) -> None:
        global _installed
        for name, raw in (("stdout", self), ("stderr", Output(self._link, "<stderr>", 2))):
            stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", "\n", write_through=True)
            vars(stream)["mode"] = "w"
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
        plain, stdout, write = builtins.print, sys.stdout, self.write

        def print(*values: object, sep: Any = " ", end: Any = "\n", **options: Any) -> None:
            """The built-in one writes each value, gap and line end by itself."""
            if options or sys.stdout is not stdout or not type(sep) is type(end) is str:
                plain(*values, sep=sep, end=end, **options)
            else:
                write((sep.join(map(str, values)) + end).encode("utf-8", "backslashreplace"))

        replace_native(builtins, "print", print)
        guard_os_writes()
        _installed = self

    def reclaim_streams(self) -> None:
        """An earlier program may have failed while it had them redirected."""
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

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
            text, images = _render(value)
            self.write(text.encode("utf-8", "backslashreplace"))
            if run is not None and run.live:
                for image in images:
                    run.showed = True
                    try:
                        number = attachments.send_image(run, image)
                    except attachments.LimitError as error:
                        self.write(f"[{error}]\n".encode())
                    else:
                        self.mark(run.request["marker"], "i", number)


def _render(value: object) -> tuple[str, list[Image]]:
    if isinstance(value, str):
        return value + "\n", []
    if isinstance(value, Image) or as_picture(value) is not None:
        return "", [as_image(value)]
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    uncut = ("display.max_rows", "display.max_columns", "display.max_colwidth")
    images: list[Image] = []
    token = formatted.set(images)
    try:
        with (
            numpy.printoptions(threshold=sys.maxsize) if numpy else nullcontext(),
            pandas.option_context(*(x for name in uncut for x in (name, None)))
            if pandas
            else nullcontext(),
        ):
            return repr(value) + "\n", images + [Image(each) for each in pictures_in(value)]
    finally:
        formatted.reset(token)
