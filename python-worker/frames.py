"""The wire format. docs/architecture.md describes each frame."""

import struct
from collections.abc import Callable

PROTOCOL_VERSION = 2
HEADER = struct.Struct("<IBII")

RUN, RESULT, REJECT = range(1, 4)
CANCEL, WAKE, PROBE = range(5, 8)
READY, CALL, MISCALL, NOTE, RETURN, FAIL, ALARM, CANCEL_CALL, IDLE = range(16, 25)
RECORDING = 25
ATTACH = 30
FORK, KILL = 32, 33
# Added to a call's target when the program called the function's `raw`.
RAW_TARGET = 2**30
# Added to a reply's target when its call was answered quickly and a core is free.
MAY_POLL = 2


def pack(kind: int, ident: int = 0, target: int = 0, payload: bytes = b"") -> bytes:
    return HEADER.pack(len(payload), kind, ident, target) + payload


class FrameReader:
    """Cuts a byte stream into frames, and hands each on as (kind, id, target, payload)."""

    def __init__(self, on_frame: Callable[[int, int, int, bytearray], None]) -> None:
        self._buffer = bytearray()
        self._on_frame = on_frame

    def feed(self, chunk: bytes) -> None:
        buffer = self._buffer
        buffer += chunk
        while len(buffer) >= HEADER.size:
            length, kind, ident, target = HEADER.unpack_from(buffer)
            end = HEADER.size + length
            if len(buffer) < end:
                return
            payload = buffer[HEADER.size : end]
            del buffer[:end]
            self._on_frame(kind, ident, target, payload)
