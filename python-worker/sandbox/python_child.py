"""What only a worker that runs Python needs.

To import it takes half of a parent's start, so one whose workers all execute Node never does.
"""

import gc
import os
import sys
import time

from ..interpreter import prepare_interpreter
from ..packages import load_packages
from ..preload import preload, reseed_generators
from ..session import Session
from .socket_link import socket_link


def prepare_parent(packages: list[str], modules: list[str]) -> None:
    load_packages(packages)
    preload(modules, after_others=bool(packages))
    prepare_interpreter()
    # The worker's own imports leave too little garbage to be worth the time.
    if packages or modules:
        gc.collect()


def open_session(environment: dict[str, str], control: int, output: int) -> Session:
    os.environ.update(environment)
    time.tzset()
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = None
    reseed_generators()
    return Session(socket_link(control, output))
