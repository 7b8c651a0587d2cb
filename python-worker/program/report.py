"""The facts of an exception, for the host to word. src/core/protocol/facts.ts gives their shape."""

import errno
import linecache
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import Any

from ..run import Run
from . import script
from .causes import find_cause

Facts = dict[str, Any]

_MOST_ERRORS = 4
_GROUP_DEPTH = 2
_MOST_FRAMES = 40
_MESSAGE_CHARS = 4000
_SOURCE_CHARS = 200
_DENIALS = (errno.EACCES, errno.EPERM, errno.EXDEV)


def exception_facts(error: BaseException, run: Run) -> Facts:
    chain = islice(_chain(error), _MOST_ERRORS)
    return {"kind": "exception", "chain": [_error_facts(link, run, 0) for link in chain]}


def message_of(error: BaseException) -> str:
    try:
        return "\n".join([str(error), *getattr(error, "__notes__", ())])
    except BaseException:
        return "<its __str__ failed>"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        # A program that exits while it handles an error has dealt with that error.
        if isinstance(error, SystemExit):
            return
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _error_facts(error: BaseException, run: Run, depth: int) -> Facts:
    facts: Facts = {"type": type(error).__name__, **_message(message_of(error)), **_frames(error)}
    # An exception's attributes are the program's own, so reading any of them may raise.
    with suppress(BaseException):
        if isinstance(error, SystemExit):
            facts["exitCode"] = repr(error.code)[:_MESSAGE_CHARS]
        elif isinstance(error, SyntaxError) and error.filename and error.lineno:
            syntax = _frame(str(error.filename), int(error.lineno))
            facts.update(_message(str(error.msg)), syntax=syntax)
        elif isinstance(error, OSError):
            facts["denied"] = error.errno in _DENIALS
        elif any(base.__name__ == "BaseExceptionGroup" for base in type(error).__mro__):
            members: Any = getattr(error, "exceptions", ())
            sent = members[: _MOST_ERRORS if depth < _GROUP_DEPTH else 0]
            facts["members"] = [_error_facts(member, run, depth + 1) for member in sent]
            facts["omittedMembers"] = len(members) - len(sent)
        if cause := find_cause(error, run):
            facts["cause"] = cause
    return facts


def _message(text: str) -> Facts:
    return {"message": text[:_MESSAGE_CHARS], "omittedChars": max(0, len(text) - _MESSAGE_CHARS)}


def _frames(error: BaseException) -> Facts:
    locations = (
        (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if script.label_of(frame.f_code.co_filename)
    )
    # A recursion may be a million frames deep, and the report has to fit in one message.
    groups = [(location, sum(1 for _ in repeats)) for location, repeats in groupby(locations)]
    omitted = max(0, len(groups) - _MOST_FRAMES)
    del groups[_MOST_FRAMES // 2 : _MOST_FRAMES // 2 + omitted]
    frames = [
        _frame(file, line) | {"function": function, "count": count}
        for (file, line, function), count in groups
    ]
    return {"frames": frames, "omittedFrames": omitted}


def _frame(file: str, line: int) -> Facts:
    label = script.label_of(file)
    lines = script.source_of(file).split("\n")[line - 1 : line] if label and line > 0 else []
    source = (lines[0] if lines else linecache.getline(file, line)).strip()[:_SOURCE_CHARS]
    line = line if 0 < line < 2**31 else 0
    return {"file": label or file, "line": line, "source": source, "count": 1}
