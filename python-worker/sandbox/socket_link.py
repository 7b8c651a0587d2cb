"""A CPython worker's two sockets."""

import select
import socket
import time

from ..link import Link

# Waking a sleeping processor takes about as long as a quick tool does to answer.
_SPIN_SECONDS = 0.0002


def socket_link(control_descriptor: int, output_descriptor: int) -> Link:
    control = socket.socket(fileno=control_descriptor)
    output = socket.socket(fileno=output_descriptor)
    readable = select.poll()
    readable.register(control_descriptor, select.POLLIN)
    now = time.perf_counter
    answers_quickly = False

    def receive(wait: bool, may_poll: bool) -> bytes | None:
        nonlocal answers_quickly
        if not wait:
            return control.recv(1 << 16) if readable.poll(0) else None
        deadline = now() + _SPIN_SECONDS
        while may_poll and answers_quickly and not readable.poll(0) and now() < deadline:
            pass
        chunk = control.recv(1 << 16)
        answers_quickly = now() < deadline
        return chunk

    write = output.sendall
    return Link(control_descriptor, receive, control.sendall, write, write)
