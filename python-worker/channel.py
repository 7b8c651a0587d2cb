"""The control channel: sends calls, and pairs the host's replies with them."""

import asyncio
import os
import threading
import weakref
from collections.abc import Callable, Generator
from contextlib import contextmanager

from . import frames
from .calls import Call, Reply, group_cancels
from .link import Link
from .loops import waiting
from .recording.recorder import Recorder

_BATCH_FRAMES = 128
_LARGE_BYTES = 1 << 16
_OTHER_LOOP_SECONDS = 0.005


class Channel:
    def __init__(self, link: Link, on_command: Callable[[int, int, bytearray], None]) -> None:
        self.recorder = Recorder()
        self._link = link
        self._on_command = on_command
        self._reader = frames.FrameReader(self._on_frame)
        self._unsent: dict[Call, tuple[int, int, bytes]] = {}
        self._waiting: dict[int, Call] = {}
        self._cancels: list[bytes] | None = None
        self._last_id = 0
        # Calls up to this number were made by runs that have ended.
        self._earlier_id = 0
        self._in_run = False
        self._waits_alone = False
        self._may_poll = False
        self._probes: list[int] = []
        # Threads of the program may call tools from event loops of their own.
        self._reading = threading.RLock()
        self._writing = threading.RLock()
        self._other_loops: weakref.WeakSet[asyncio.AbstractEventLoop] = weakref.WeakSet()
        self._batching: asyncio.AbstractEventLoop | None = None
        waiting.set_listener(waiting.Listener(link.descriptor, self.pump, self._answer_probes))
        group_cancels(self._one_write)

    def pump(self, wait: bool = False) -> None:
        with self._reading:
            chunk = self._link.receive(wait, self._may_poll)
            if chunk:
                self._reader.feed(chunk)
            elif chunk is not None:
                os._exit(0)

    def send(self, last: bytes = b"") -> None:
        """Sends the calls that are queued, and then these frames."""
        with self._writing:
            data: list[bytes] = []
            for call, (kind, target, payload) in self._unsent.items():
                call.number = self._last_id = self._last_id + 1
                self._waiting[call.number] = call
                data.append(frames.pack(kind, call.number, target, payload))
            self._unsent.clear()
            if data or last:
                self._link.send(b"".join([self.recorder.take_frame(), *data, last]))

    def end_run(self, last_frames: bytes) -> None:
        with self._writing:
            self._in_run = False
            self._probes.clear()
            self.send(last_frames or self.recorder.take_frame())
            self.recorder.stop()
            self._earlier_id = self._last_id

    def request(self, kind: int, target: int, payload: bytes) -> Call:
        loop = asyncio.get_running_loop()
        reply = Call(loop=loop)
        reply.on_cancel = self._cancel
        with self._writing:
            first = not (self._waiting or self._unsent)
            self._unsent[reply] = (kind, target, payload)
            # A lone or large call goes at once; the rest of a burst goes in batches.
            if first or len(self._unsent) == _BATCH_FRAMES or len(payload) > _LARGE_BYTES:
                self.send()
            elif len(self._unsent) == 1 or loop is not self._batching:
                self._batching = loop
                loop.call_soon(self.send)
        # Asked only now, while the host is at work on the call.
        listens, turns = waiting.listen_in(loop), self.recorder.turns
        if first and listens and waiting.is_idle(loop) and not (turns and turns.has_work()):
            # With nothing else to run, waiting here saves two passes of the event loop.
            self._waits_alone = True
            try:
                while not reply.done():
                    self._answer_probes()
                    self.pump(True)
            finally:
                self._waits_alone = False
        elif not listens and loop not in self._other_loops:
            self._other_loops.add(loop)
            loop.add_reader(self._link.descriptor, self.pump)
        return reply

    def abandon_calls(self) -> None:
        """Cancels every open call as the worker's own clean-up, which the host is not told of."""
        self.end_run(b"")
        for ident in list(self._waiting):
            self._settle(ident, None)

    def _cancel(self, call: Call) -> None:
        with self._writing:
            if self._unsent.pop(call, None) or not self._in_run or call.number <= self._earlier_id:
                return
            self._waiting.pop(call.number, None)
            frame = self.recorder.take_frame() + frames.pack(frames.CANCEL_CALL, call.number)
            if self._cancels is not None:
                self._cancels.append(frame)
            else:
                # Not left to the event loop: the program may block next, and the call would start.
                self._link.send(frame)

    @contextmanager
    def _one_write(self) -> Generator[None, None, None]:
        """Sent apart, the cancel of a running call could let the next in the queue start."""
        with self._writing:
            if self._cancels is not None:
                yield
                return
            cancels = self._cancels = []
            try:
                yield
            finally:
                self._cancels = None
                if cancels:
                    self._link.send(b"".join(cancels))

    def _on_frame(self, kind: int, ident: int, target: int, payload: bytearray) -> None:
        if frames.RESULT <= kind <= frames.REJECT:
            self._may_poll = target >= frames.MAY_POLL
            self._take_reply(ident, (kind, payload))
        elif kind == frames.PROBE:
            self._take_probe(ident)
        else:
            self._in_run |= kind == frames.RUN
            self._on_command(kind, ident, payload)

    def _take_reply(self, ident: int, reply: Reply) -> None:
        turns = self.recorder.turns
        if turns is None or ident <= self._earlier_id:
            return self._settle(ident, reply)
        call = self._waiting.get(ident)
        turns.reply(lambda: self._settle(ident, reply), call and call.get_loop(), self._waits_alone)

    def _take_probe(self, ident: int) -> None:
        with self._writing:
            if not self._in_run:
                return
            self._probes.append(ident)
        loop = asyncio._get_running_loop()
        # A loop that is not asyncio's own does not say when it is about to wait.
        if loop is not None and loop in self._other_loops and len(self._probes) == 1:
            loop.call_later(_OTHER_LOOP_SECONDS, self._answer_probes)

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
            future.resolve(reply)
        elif not loop.is_closed():
            loop.call_soon_threadsafe(future.resolve, reply)
