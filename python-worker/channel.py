"""The control channel: sends calls, and pairs the host's replies with them."""

import asyncio
import os
import threading
import weakref
from collections.abc import Callable

from . import frames
from .link import Link
from .loop import Loop

Reply = tuple[int, bytearray]
_BATCH_FRAMES = 128


class Channel:
    def __init__(
        self, link: Link, loop: Loop, on_command: Callable[[int, int, bytearray], None]
    ) -> None:
        self._link = link
        self._loop = loop
        self._on_command = on_command
        self._reader = frames.FrameReader(self._on_frame)
        self._outgoing: list[bytes] = []
        self._waiting: dict[int, asyncio.Future[Reply]] = {}
        self._last_id = 0
        self._in_run = False
        self._probes: list[int] = []
        # Threads of the program may call tools from event loops of their own.
        self._reading = threading.RLock()
        self._writing = threading.RLock()
        self._other_loops: weakref.WeakSet[asyncio.AbstractEventLoop] = weakref.WeakSet()
        loop.add_reader(link.descriptor, self.pump)
        loop.before_waiting = self._answer_probes

    def pump(self, wait: bool = False) -> None:
        with self._reading:
            chunk = self._link.receive(wait)
            if chunk:
                self._reader.feed(chunk)
            elif chunk is not None:
                os._exit(0)

    def send(self, frame: bytes) -> None:
        with self._writing:
            self._outgoing.append(frame)
            self._flush()

    def end_run(self, last_frames: bytes) -> None:
        with self._writing:
            self._in_run = False
            self._probes.clear()
            self.send(last_frames)

    def request(self, kind: int, target: int, payload: bytes) -> "asyncio.Future[Reply]":
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[Reply] = asyncio.Future(loop=loop)
        alone = loop is self._loop and not self._waiting and self._loop.is_idle()
        with self._writing:
            self._last_id += 1
            self._waiting[self._last_id] = reply
            self._outgoing.append(frames.pack(kind, self._last_id, target, payload))
            # A lone call goes at once; the rest of a burst goes in batches.
            if len(self._waiting) == 1 or len(self._outgoing) == _BATCH_FRAMES:
                self._flush()
            elif len(self._outgoing) == 1 or loop is not self._loop:
                loop.call_soon(self._flush)
        if alone:
            # With nothing else to run, waiting here saves two passes of the event loop.
            while not reply.done():
                self._answer_probes()
                self.pump(True)
        elif loop is not self._loop and loop not in self._other_loops:
            self._other_loops.add(loop)
            loop.add_reader(self._link.descriptor, self.pump)
        return reply

    def abandon_calls(self) -> None:
        for ident in list(self._waiting):
            self._settle(ident, None)

    def _flush(self) -> None:
        with self._writing:
            if self._outgoing:
                data = b"".join(self._outgoing)
                self._outgoing.clear()
                self._link.send(data)

    def _on_frame(self, kind: int, ident: int, payload: bytearray) -> None:
        if frames.RESULT <= kind <= frames.IMAGE_RESULT:
            self._settle(ident, (kind, payload))
        elif kind == frames.PROBE:
            self._take_probe(ident)
        else:
            self._in_run |= kind == frames.RUN
            self._on_command(kind, ident, payload)

    def _take_probe(self, ident: int) -> None:
        with self._writing:
            if not self._in_run:
                return
            self._probes.append(ident)
        loop = asyncio._get_running_loop()
        # The main thread may be blocked until the thread that read this probe has finished.
        if loop is not None and loop is not self._loop and len(self._probes) == 1:
            loop.call_soon(self._answer_from_thread, loop)

    def _answer_from_thread(self, loop: asyncio.AbstractEventLoop) -> None:
        if self._probes and getattr(loop, "_ready", None):
            loop.call_soon(self._answer_from_thread, loop)
        else:
            self._answer_probes()

    def _answer_probes(self) -> None:
        if self._probes:
            with self._writing:
                probes, self._probes = self._probes, []
                self.send(b"".join(frames.pack(frames.IDLE, ident) for ident in probes))

    def _settle(self, ident: int, reply: Reply | None) -> None:
        future = self._waiting.pop(ident, None)
        if future is None:
            return
        loop = future.get_loop()
        if loop is asyncio._get_running_loop():
            _resolve(future, reply)
        elif not loop.is_closed():
            loop.call_soon_threadsafe(_resolve, future, reply)


def _resolve(future: "asyncio.Future[Reply]", reply: Reply | None) -> None:
    if reply is None:
        future.cancel()
    elif not future.done():
        future.set_result(reply)
