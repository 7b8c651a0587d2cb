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
from ..interpreter import prepare_interpreter
from ..preload import preload
from . import broker
from .child import become_worker
from .confine import Sandbox


class ForkServer:
    def __init__(self, settings: dict[str, Any]) -> None:
        # Only answers go to the host's pipe; whatever a preloaded module prints goes to stderr.
        self._answers = os.dup(1)
        os.dup2(2, 1)
        self._address: str = settings["address"]
        self._root: str = settings["root"]
        self._reseed = preload(settings["preload"])
        self._handoff, child_end = socket.socketpair(type=socket.SOCK_DGRAM)
        self._sandbox = Sandbox(child_end)
        self._plans: dict[int, tuple[int, list[str]]] = {}  # By pid: its id, and what it may write.
        self._listeners: dict[int, list[str]] = {}
        self._poll = select.poll()
        self._exits, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for descriptor in (0, self._exits, self._handoff.fileno()):
            self._poll.register(descriptor, select.POLLIN)

    def serve(self) -> None:
        prepare_interpreter()
        sys.stdout.flush()
        # A collection in a child would otherwise write to, and so copy, every shared object.
        gc.collect()
        gc.freeze()
        self._tell({"version": sys.version.split()[0], **self._sandbox.report()})
        while True:
            for descriptor, events in self._poll.poll():
                if descriptor == 0:
                    self._obey()
                elif descriptor == self._exits:
                    self._reap()
                elif descriptor not in self._listeners:
                    self._take_listener()
                elif events & select.POLLIN:
                    broker.answer(descriptor, self._listeners[descriptor], self._root)
                else:
                    self._poll.unregister(descriptor)
                    del self._listeners[descriptor]
                    os.close(descriptor)

    def end_workers(self) -> None:
        for pid in self._plans:
            _kill(pid)
        for pid in self._plans:
            os.waitpid(pid, 0)

    def _tell(self, message: dict[str, Any]) -> None:
        os.write(self._answers, b"\0%s\n" % json.dumps(message).encode())

    def _obey(self) -> None:
        # Never read ahead: a child would inherit the next worker's token.
        length, kind, ident, _ = frames.HEADER.unpack(_read(frames.HEADER.size))
        if kind == frames.FORK:
            self._fork(ident, json.loads(_read(length)))
        elif kind == frames.KILL:
            for pid, (owner, _) in self._plans.items():
                if owner == ident:
                    _kill(pid)

    def _fork(self, ident: int, plan: dict[str, Any]) -> None:
        self._sandbox.filter_for(plan)
        try:
            with socket.socket(socket.AF_UNIX) as control, socket.socket(socket.AF_UNIX) as output:
                for connection, token in zip((control, output), plan["tokens"], strict=True):
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
                    connection.connect(self._address)
                    connection.sendall(token.encode())
                parent, pid = os.getpid(), os.fork()
                if pid == 0:
                    sockets = [control.fileno(), output.fileno()]
                    become_worker(plan, sockets, self._sandbox, parent, self._reseed)
        except OSError as error:
            self._tell({"id": ident, "ended": f"could not be forked ({error})"})
        else:
            self._plans[pid] = ident, plan["write"]
            self._tell({"id": ident, "pid": pid})

    def _reap(self) -> None:
        os.read(self._exits, 4096)
        while self._plans:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            if plan := self._plans.pop(pid, None):
                _kill_descendants(pid)
                code = os.waitstatus_to_exitcode(status)
                self._tell({"id": plan[0], "code": code})

    def _take_listener(self) -> None:
        pid, descriptors, _, _ = socket.recv_fds(self._handoff, 32, 1)
        for listener in descriptors:
            self._listeners[listener] = self._plans.get(int(pid), (0, []))[1]
            self._poll.register(listener, select.POLLIN)


def _read(count: int) -> bytes:
    data = b""
    while len(data) < count:
        chunk = os.read(0, count - len(data))
        if not chunk:
            raise EOFError
        data += chunk
    return data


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
