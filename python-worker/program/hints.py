"""The next step after the mistakes that programs most often make."""

import errno
import sys
import traceback
from collections.abc import Iterable
from typing import Any

from ..run import Run

_NETWORK_MODULES = frozenset(("requests", "httpx", "aiohttp", "urllib3"))
_WELL_KNOWN = frozenset(("numpy", "pandas", "polars", "scipy", "sklearn", "yaml", "bs4", "PIL"))
_NO_NETWORK = "This program has no network. Reach the outside through its tools."
NO_PROCESSES = "This program cannot start processes. Use its tools or the standard library."
_MOST_LISTED = 20


def hint(error: BaseException, run: Run) -> str | None:
    if isinstance(error, (AttributeError, TypeError)) and (space := _hidden_namespace(run)):
        return f"A program assigned its own `{space}`. `del {space}` brings back the original."
    if isinstance(error, NameError):
        return _unknown_name(error.name or "", run)
    if isinstance(error, AttributeError):
        return _unknown_attribute(error.obj, error.name or "")
    if isinstance(error, ImportError):
        return _failed_import(error, run)
    if isinstance(error, OSError):
        return _refusal(error, run)
    if isinstance(error, MemoryError):
        return "The program ran out of memory. Work through the data in smaller pieces."
    if isinstance(error, (TypeError, SyntaxError)) and error.args:
        return _misuse(str(error.args[0]))
    return None


def _hidden_namespace(run: Run) -> str | None:
    scope = vars(sys.modules["__main__"])
    hidden = (
        name for name in run.targets if name in scope and f"{name}." in run.request["program"]
    )
    return next((name for name in hidden if type(scope[name]).__name__ != "Namespace"), None)


def _unknown_name(name: str, run: Run) -> str | None:
    literals = {"true": "True", "false": "False", "null": "None", "console": "print(...)"}
    if name in literals:
        return f"This is Python: write {literals[name]}."
    for space, functions in run.targets.items():
        if name in functions:
            return f"Write `await {space}.{name}(...)`."
    if name in sys.stdlib_module_names:
        return f"Add `import {name}`."
    if name[:1].isupper() and not name.isupper():
        return f"If {name} is a type from the SDK, it only describes a plain dict: pass a dict."
    return None


def _unknown_attribute(holder: Any, name: str) -> str | None:
    if type(holder) is dict:
        keys = "" if name in holder else f" Its keys are {_some(map(repr, holder))}."
        return f'This is a plain dict: write value["{name}"].{keys}'
    if type(holder).__name__ == "coroutine":
        return "Await the call first: `(await call(...))`."
    return None


def _failed_import(error: ImportError, run: Run) -> str | None:
    name = (error.name or "").partition(".")[0]
    if name in run.targets or name == "sdk" or "<unknown module name>" in str(error.args):
        return f"No import is needed: these are already there: {_some(run.targets)}."
    if not isinstance(error, ModuleNotFoundError):
        return None
    if name in _NETWORK_MODULES and not run.request["network"]:
        return _NO_NETWORK
    from pkgutil import iter_modules

    installed = sorted(
        module.name
        for module in iter_modules(path for path in sys.path if path.endswith("-packages"))
        if module.name[0].isalpha() and module.name not in ("pip", "setuptools")
    )
    installed.sort(key=lambda name: name not in _WELL_KNOWN)
    also = f", and {_some(installed)}" if installed else ""
    return f"Nothing can be installed. Available: the standard library (csv, statistics...){also}."


def _refusal(error: OSError, run: Run) -> str | None:
    if run.request["mode"] == "danger-full-access" or error.strerror == NO_PROCESSES:
        return None
    modules = {
        frame.f_globals.get("__name__", "").partition(".")[0]
        for frame, _ in traceback.walk_tb(error.__traceback__)
    }
    if not modules.isdisjoint(("subprocess", "multiprocessing")):
        return NO_PROCESSES
    if not run.request["network"] and not modules.isdisjoint(("socket", "urllib", "http")):
        return _NO_NETWORK
    if error.errno in (errno.EACCES, errno.EPERM):
        return (
            f"The sandbox ({run.request['mode']}) may have refused this. Use a tool, or keep"
            " scratch files in tempfile.gettempdir()."
        )
    return None


def _misuse(message: str) -> str | None:
    if message.startswith("the JSON object must be str"):
        return "This value is parsed already: use it as it is, without json.loads."
    if "use tasks explicitly" in message:
        return "Wrap each call in asyncio.create_task(...)."
    if "coroutine" in message:
        return "Await the call first: `(await call(...))`."
    if message == "'module' object is not callable" and "inspect" in vars(sys.modules["__main__"]):
        return "`import inspect` hides the built-in inspect(...). Remove the import."
    if message == "'await' outside async function":
        return "Declare the function with `async def`, and await its calls."
    return None


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:_MOST_LISTED]) + (", ..." if len(listed) > _MOST_LISTED else "")
