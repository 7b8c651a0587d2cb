"""What the JavaScript around Pyodide calls: `prepare` ahead of a snapshot, and then `set_up`."""

import gc
import json
import os
import sys
import time
from collections.abc import Callable

from ..interpreter import prepare_interpreter
from ..native import replace_native
from ..preload import preload, reseed_generators
from ..session import Session
from .device_link import device_link
from .event_loops import use_plain_loops
from .stand_ins import install_stand_ins

# Pyodide compiles a module from source at each import, so the usual ones go in the snapshot.
_USUAL = """base64 calendar collections copy csv dataclasses datetime decimal difflib enum fractions
    functools hashlib heapq itertools math pathlib pprint random re shutil statistics string
    tempfile textwrap typing urllib.parse uuid zoneinfo _strptime"""


def prepare(names: list[str]) -> None:
    sys.path[:] = [path for path in sys.path[1:] if path]
    install_stand_ins()
    prepare_interpreter()
    preload([*_USUAL.split(), *names])
    gc.collect()
    gc.freeze()


def set_up(startup: str) -> Callable[[], int]:
    """Returns the function that serves runs. Each call of it finds memory as this leaves it."""
    facts = json.loads(startup)
    os.environ.clear()
    os.environ.update(facts["env"])
    os.chdir(facts["cwd"])
    # Unpacking a wheel has made it remember a folder in memory, and seed its random names.
    vars(sys.modules["tempfile"]).update(tempdir=None, _name_sequence=None)
    sleep_device = os.open("/dev/polyptc-sleep", os.O_WRONLY)

    def sleep(seconds: float) -> None:
        """Pyodide's own keeps the processor busy."""
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        os.write(sleep_device, b"%f" % (seconds * 1000))

    replace_native(time, "sleep", sleep)
    use_plain_loops()
    session = Session(device_link())

    def serve() -> int:
        reseed_generators()
        return session.serve()["maxLeftBytes"]

    return serve
