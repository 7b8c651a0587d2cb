"""One worker's recordings. The host keeps each chunk, and sends them all back with a later pass."""

import asyncio
import functools
from typing import Any

from .. import codec, frames
from ..loops import waiting
from .clocks import Clocks
from .files import Files
from .randomness import Randomness
from .tasks import number_tasks
from .turns import Turns


class Recorder:
    def __init__(self) -> None:
        # Set during a run that is recorded. Until the first, nothing of Python's is replaced.
        self.turns: Turns | None = None
        self._parts: tuple[Clocks, Randomness] | None = None
        self._files: Files | None = None
        self._is_initializer = False

    def start(self, request: dict[str, Any]) -> bytes:
        """Returns a frame to send at once, if a file that earlier passes read has changed."""
        recording = request["recording"]
        if self._parts is None:
            self._parts = Clocks(), Randomness(recording["seed"])
            self._follow_timers()
        else:
            self._parts[1].start(recording["seed"])
        number_tasks()
        clocks = self._parts[0]
        chunks = [codec.decode(chunk.encode()) for chunk in recording["chunks"]]

        def earlier(key: str) -> list[list[Any]]:
            return [item for chunk in chunks for item in chunk.get(key, ())]

        clocks.wall.start(earlier("wall"))
        clocks.steady.start(earlier("steady"))
        clocks.sleeps, clocks.earlier_sleeps = 0, sum(chunk.get("sleeps", 0) for chunk in chunks)
        clocks.is_recording = True
        clocks.steady.read()  # This sets its zero, before any timer is set by it.
        self.turns = Turns(earlier("timers"), recording["replies"])
        waiting.set_turn_taker(self.turns.take_turn)
        self._is_initializer = request["name"] == "initializer"
        if self._files is None and recording["folders"]:
            self._files = Files(recording["folders"])
        is_same = self._files is None or self._files.start(request["program"], earlier("files"))
        return b"" if is_same else frames.pack(frames.RECORDING, 0)

    def stop(self) -> None:
        if self._parts and self.turns:
            self._parts[0].is_recording = False
            self._parts[1].start(None)
            self.turns.is_over = True
            self.turns = None
            waiting.set_turn_taker(None)
        if self._files:
            self._files.is_recording = False

    def take_frame(self) -> bytes:
        """What is new. It goes ahead of any frame that it may have led to."""
        if not (self._parts and self.turns):
            return b""
        clocks, turns = self._parts[0], self.turns
        # What an initializer reads goes on record with the program after it.
        files = self._files.take() if self._files and not self._is_initializer else None
        if not (clocks.wall.new or clocks.steady.new or clocks.sleeps or turns.new or files):
            return b""
        chunk = {
            "wall": clocks.wall.new,
            "steady": clocks.steady.new,
            "sleeps": clocks.sleeps,
            # An initializer may be another by the next pass, and would wait for timers never set.
            "timers": [] if self._is_initializer else turns.new,
            "files": files or [],
        }
        clocks.wall.new, clocks.steady.new, clocks.sleeps, turns.new = [], [], 0, []
        return frames.pack(frames.RECORDING, 0, 0, codec.encode(chunk))

    def _follow_timers(self) -> None:
        owner: Any = asyncio.BaseEventLoop
        plain = owner.call_at

        @functools.wraps(plain)
        def call_at(loop: Any, when: float, *work: Any, context: Any = None) -> Any:
            if self.turns is None:
                return plain(loop, when, *work, context=context)
            return self.turns.call_at(plain, loop, when, work, context)

        owner.call_at = call_at
