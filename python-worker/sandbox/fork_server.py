"""The parent of all workers. It never runs a program, so each fork of it is a fresh environment.

The host sends it frames on standard input, and it answers in JSON lines on standard output.
Each starts with a NUL, which sets it apart from what a site's own start-up code has printed.
"""

import contextlib
import gc
import json
import os
import select
import shutil
import signal
import socket
import sys
from typing import Any

from .. import frames
from . import broker
from .child import become_worker, read_exactly
from .confine import Sandbox


class ForkServer:
    def __init__(self, settings: dict[str, Any]) -> None:
        # Only answers go to the host's pipe; whatever a preloaded module prints goes to stderr.
        self._answers = os.dup(1)
        os.dup2(2, 1)
        self._address: str = settings["address"]
        if settings["runsPython"]:
            from .python_child import prepare_parent

            prepare_parent(settings["packages"], settings["preload"])
        self._handoff, child_end = socket.socketpair(type=socket.SOCK_DGRAM)
        self._sandbox = Sandbox(child_end)
        self._workers: dict[int, int] = {}  # The host's id for each pid.
        self._brokers: set[int] = set()
        # A brief is a socket from which a broker reads what its worker may write.
        self._briefs: dict[int, int] = {}  # By the listener of each worker that has no broker yet.
        self._poll = select.poll()
        self._exits, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for descriptor in (0, self._exits, self._handoff.fileno()):
            self._poll.register(descriptor, select.POLLIN)

    def serve(self) -> None:
        sys.stdout.flush()
        # A collection in a child would otherwise write to, and so copy, every shared object.
        gc.freeze()
        self._tell({"version": sys.version.split()[0], **self._sandbox.report()})
        while True:
            for descriptor, events in self._poll.poll():
                if descriptor == 0:
                    self._obey()
                elif descriptor == self._exits:
                    self._reap()
                elif descriptor in self._briefs:
                    self._hear_listener(descriptor, bool(events & select.POLLIN))
                else:
                    self._take_handoff()

    def end_workers(self) -> None:
        children = [*self._brokers, *self._workers]
        for pid in children:
            _kill(pid)
        for pid in children:
            os.waitpid(pid, 0)

    def _tell(self, message: dict[str, Any]) -> None:
        os.write(self._answers, b"\0%s\n" % json.dumps(message).encode())

    def _obey(self) -> None:
        # Never read ahead: a child would inherit the next worker's token.
        length, kind, ident, number = frames.HEADER.unpack(read_exactly(0, frames.HEADER.size))
        if kind == frames.FORK:
            self._fork(ident, json.loads(read_exactly(0, length)))
            return
        for pid, owner in self._workers.items():
            if owner == ident and number == signal.SIGKILL:
                _kill(pid)
            elif owner == ident:
                os.kill(pid, number)

    def _fork(self, ident: int, request: dict[str, Any]) -> None:
        # Built here, a filter is cached for every later child.
        self._sandbox.filter_for(request["network"], request["executes"])
        try:
            with socket.socket(socket.AF_UNIX) as control, socket.socket(socket.AF_UNIX) as output:
                for connection, token in zip((control, output), request["tokens"], strict=True):
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
                    connection.connect(self._address)
                    connection.sendall(token.encode())
                parent, pid = os.getpid(), os.fork()
                if pid == 0:
                    self._workers.clear()
                    self._brokers.clear()
                    become_worker(control.fileno(), output.fileno(), self._sandbox, parent)
        except OSError as error:
            self._tell({"id": ident, "ended": f"could not be forked ({error})"})
        else:
            self._workers[pid] = ident
            self._tell({"id": ident, "pid": pid})

    def _reap(self) -> None:
        os.read(self._exits, 4096)
        while self._workers or self._brokers:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            self._brokers.discard(pid)
            if ident := self._workers.pop(pid, None):
                _kill_descendants(pid)
                self._tell({"id": ident, "code": os.waitstatus_to_exitcode(status)})

    def _take_handoff(self) -> None:
        """A new worker hands over its brief, and its seccomp listener if it could get one."""
        _, descriptors, flags, _ = socket.recv_fds(self._handoff, 1, 2)
        if len(descriptors) == 2:
            brief, listener = descriptors
            self._briefs[listener] = brief
            self._poll.register(listener, select.POLLIN)
            return
        for brief in descriptors:
            # A message is cut short when this process has no descriptor left for the listener.
            if not flags & socket.MSG_CTRUNC:
                self._fork_broker(brief, None)
            os.close(brief)

    def _hear_listener(self, listener: int, is_called: bool) -> None:
        """The worker has made its first call that needs a broker, or has ended without one."""
        if is_called and not self._fork_broker(self._briefs[listener], listener):
            broker.refuse(listener)
            return
        self._poll.unregister(listener)
        os.close(self._briefs.pop(listener))
        os.close(listener)

    def _fork_broker(self, brief: int, listener: int | None) -> bool:
        try:
            parent, pid = os.getpid(), os.fork()
        except OSError:
            return False
        if pid == 0:
            signal.set_wakeup_fd(-1)
            broker.become_broker(parent, brief, listener)
        self._brokers.add(pid)
        return True


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    _kill_descendants(pid)


def _kill_descendants(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)


def main() -> None:
    settings = json.loads(sys.argv[1])
    server = ForkServer(settings)
    try:
        server.serve()
    except (EOFError, BrokenPipeError):
        # The host is gone, perhaps killed, so tidying up falls to this process.
        server.end_workers()
        with contextlib.suppress(OSError):
            os.chmod(settings["root"], 0o700)
        shutil.rmtree(settings["root"], ignore_errors=True)
        os._exit(0)
