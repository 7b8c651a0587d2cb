"""A forked child becomes one worker: it cuts its ties, confines itself, then serves or executes."""

import json
import os
import signal
from typing import NoReturn

from .. import codec, frames
from .confine import Sandbox, die_with_parent

_CONTROL, _OUTPUT_COPY = 3, 4


def become_worker(control: int, output: int, sandbox: Sandbox, parent: int) -> NoReturn:
    kind = "worker-exit"
    try:
        os.setsid()
        die_with_parent(parent)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # It comes straight from the host, so the parent's memory holds nothing of any run.
        length, *_ = frames.HEADER.unpack(read_exactly(control, frames.HEADER.size))
        plan = json.loads(read_exactly(control, length))
        os.chdir(plan["cwd"])
        # Some builds of Python close a range one number at a time, so it must not be endless.
        highest = max(map(int, os.listdir("/dev/fd")))
        kind = "sandbox-unavailable"
        sandbox.confine_self(plan)
        kind = "worker-exit"
        # Standard input is the parent's pipe from the host, and /dev/null takes its place.
        for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (output, 1), (output, 2)):
            os.dup2(source, target)
        control = os.dup2(control, _CONTROL, inheritable="command" in plan)
        os.dup2(1, _OUTPUT_COPY, inheritable=False)
        os.closerange(_OUTPUT_COPY + 1, highest + 1)
        if "command" in plan:
            os.dup2(_CONTROL, _CONTROL + 1)  # A Node worker reads frames on 3 and writes them on 4.
            os.execve(plan["command"][0], plan["command"], plan["env"])
        from .python_child import open_session

        session = open_session(plan["env"], _CONTROL, _OUTPUT_COPY)
    except BaseException as error:
        facts = {"kind": kind, "message": f"The worker could not start: {error}", "denied": False}
        os.write(control, frames.pack(frames.FAIL, 0, 0, codec.encode(facts)))
    else:
        session.serve()
    finally:
        os._exit(1)


def read_exactly(descriptor: int, count: int) -> bytes:
    data = b""
    while len(data) < count:
        chunk = os.read(descriptor, count - len(data))
        if not chunk:
            raise EOFError
        data += chunk
    return data
