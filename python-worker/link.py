"""What a platform supplies so that a worker can reach its host."""

from collections.abc import Callable
from typing import NamedTuple


class Link(NamedTuple):
    # The control channel, as the event loop knows it.
    descriptor: int
    # Reads the channel, told whether to wait and whether it may poll before it sleeps.
    # None: nothing yet. Empty: the host is gone.
    receive: Callable[[bool, bool], bytes | None]
    send: Callable[[bytes], object]
    # Writes to the output stream, whatever the program has done to descriptor 1.
    write_output: Callable[[bytes], object]
    # Writes to every output stream that the host reads.
    end_output: Callable[[bytes], object]
