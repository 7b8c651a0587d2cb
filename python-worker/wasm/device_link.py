"""A Pyodide worker's link. Its reads can only block, so the host wakes it when time is up."""

import math
import os
import selectors
import time
from collections.abc import Callable
from functools import partial

from .. import frames
from ..link import Link

# How often a loop that has work of its own asks the host for news.
_POLL_SECONDS = 0.002


class _Device:
    def __init__(self) -> None:
        self.descriptor = os.open("/dev/polyptc-frames", os.O_RDWR)
        self._asked_at = 0.0
        self._held: bytes | None = None

    def receive(self, wait: bool, _may_poll: bool = False) -> bytes | None:
        chunk, self._held = self._held, None
        return os.read(self.descriptor, 1 << 18) if chunk is None and wait else chunk

    def wait(self, timeout: float | None) -> bool:
        """Says whether there is something to receive."""
        now = time.monotonic()
        if timeout is not None and self._held is None:
            if timeout <= 0 and now - self._asked_at < _POLL_SECONDS:
                return False
            milliseconds = math.ceil(max(timeout, 0) * 1000)
            os.write(self.descriptor, frames.pack(frames.ALARM, 0, milliseconds))
        self._asked_at = now
        # Read now: the loop's own read may come much later, and must not be the one that waits.
        self._held = self.receive(True)
        return True


def device_link() -> Link:
    device = _Device()
    control = device.descriptor

    class Selector(selectors.SelectSelector):
        def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
            if control not in self._fd_to_key:  # pyright: ignore[reportAttributeAccessIssue]
                return super().select(timeout)
            return [(self.get_key(control), selectors.EVENT_READ)] if device.wait(timeout) else []

    selectors.__dict__.update(DefaultSelector=Selector, PollSelector=Selector)

    def writer(descriptor: int) -> Callable[[bytes], object]:
        return partial(os.write, descriptor)

    return Link(
        descriptor=control,
        receive=device.receive,
        send=writer(control),
        write_output=writer(os.dup(1)),
        end_output=writer(os.open("/dev/polyptc-outputs", os.O_WRONLY)),
    )
