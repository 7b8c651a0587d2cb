"""Turns an exception into a short traceback of the program's own frames."""

import errno
import linecache
import traceback
from collections.abc import Iterator
from itertools import groupby, islice

from ..run import Run
from .hints import hint

_MOST_LINKS = 4
_MOST_FRAMES = 12
_MOST_CHARS = 4000


def explain(error: BaseException, run: Run) -> str:
    if isinstance(error, SystemExit):
        return "\n".join([*_frames(error), f"SystemExit: the program exited with {error.code!r}"])
    parts = [_one(link, run) for link in islice(_chain(error), _MOST_LINKS)]
    return "\n\nThat led to:\n\n".join(reversed(parts))


def is_denial(error: BaseException) -> bool:
    return any(
        isinstance(link, OSError) and link.errno in (errno.EACCES, errno.EPERM, errno.EXDEV)
        for link in islice(_chain(error), _MOST_LINKS)
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _one(error: BaseException, run: Run, depth: int = 0) -> str:
    lines = [*_frames(error), *_summary(error)]
    members = getattr(error, "exceptions", ()) if "ExceptionGroup" in type(error).__name__ else ()
    if depth < 2:
        for member in members[:_MOST_LINKS]:
            lines += ["  | " + line for line in _one(member, run, depth + 1).split("\n")]
    if advice := hint(error, run):
        lines.append(f"Hint: {advice}")
    return "\n".join(lines)


def _frames(error: BaseException) -> list[str]:
    locations = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(("<program", "<initializer"))
    ]
    entries: list[str] = []
    for location, repeats in groupby(locations):
        count = len(list(repeats))
        entries.append(_location(*location) + (f"\n  [{count} times]" if count > 1 else ""))
    if len(entries) > _MOST_FRAMES:
        half = _MOST_FRAMES // 2
        entries[half:-half] = [f"  [{len(entries) - _MOST_FRAMES} more frames]"]
    return ["Traceback (most recent call last):", *entries] if entries else []


def _location(filename: str, line: int, name: str | None = None) -> str:
    source = linecache.getline(filename, line).strip()[:200]
    return f'  File "{filename}", line {line}{f", in {name}" if name else ""}\n    {source}'


def _summary(error: BaseException) -> list[str]:
    name = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return [_location(error.filename, error.lineno), f"{name}: {error.msg}"]
    try:
        message = "\n".join([str(error), *getattr(error, "__notes__", ())])
    except BaseException:
        message = "<its __str__ failed>"
    if len(message) > _MOST_CHARS:
        message = f"{message[:_MOST_CHARS]}... [{len(message) - _MOST_CHARS} more characters]"
    return [f"{name}: {message}" if message else name]
