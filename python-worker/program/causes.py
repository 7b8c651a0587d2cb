"""Recognises the mistakes that programs most often make. The host words the hint for each."""

import linecache
import re
import sys
import traceback
from itertools import islice
from typing import Any

from ..run import Run
from . import script

Cause = dict[str, Any]

NO_PROCESSES = "Starting a process is not permitted"
_DICT_METHOD = re.compile(r"\.(items|keys|values|update|copy)\b(?! *\()")
_MOST_KEYS = 50
_MOST_PACKAGES = 1000


def find_cause(error: BaseException, run: Run) -> Cause | None:
    if isinstance(error, (AttributeError, TypeError)) and (namespace := _hidden_namespace(run)):
        return {"kind": "hidden-namespace", "namespace": namespace}
    if isinstance(error, NameError):
        name = str(error.name or "")
        return {"kind": "unknown-name", "name": name, "isModule": name in sys.stdlib_module_names}
    if isinstance(error, AttributeError):
        if name := _method_as_key(error):
            return {"kind": "key-as-attribute", "name": name}
        return _unknown_attribute(error.obj, str(error.name or ""))
    if isinstance(error, KeyError) and _is_behind_mark(error):
        return {"kind": "byte-order-mark"}
    if isinstance(error, ImportError):
        return _failed_import(error, run)
    if isinstance(error, OSError):
        return _refusal(error)
    if isinstance(error, MemoryError):
        return {"kind": "out-of-memory"}
    if isinstance(error, TypeError) and (name := _method_as_key(error)):
        return {"kind": "key-as-attribute", "name": name}
    if isinstance(error, (TypeError, SyntaxError)) and error.args:
        return _misuse(str(error.args[0]))
    return None


def _hidden_namespace(run: Run) -> str | None:
    scope = vars(sys.modules["__main__"])
    hidden = (
        name for name in run.targets if name in scope and f"{name}." in run.request["program"]
    )
    return next((name for name in hidden if type(scope[name]).__name__ != "Namespace"), None)


def _unknown_attribute(holder: Any, name: str) -> Cause | None:
    if type(holder) is dict:
        cause: Cause = {"kind": "key-as-attribute", "name": name}
        if name not in holder:
            cause["otherKeys"] = [f"{key!r:.200}" for key in islice(holder, _MOST_KEYS)]
        return cause
    return {"kind": "missing-await"} if type(holder).__name__ == "coroutine" else None


def _method_as_key(error: Exception) -> str | None:
    """`result.items` gives a dict's method, and the error comes only when that is used as data."""
    if "builtin_function_or_method" not in str(error.args[:1]):
        return None
    places = traceback.walk_tb(error.__traceback__)
    files = ((frame.f_code.co_filename, line) for frame, line in places)
    lines = [linecache.getline(file, line) for file, line in files if script.label_of(file)]
    found = (match[1] for line in reversed(lines) if (match := _DICT_METHOD.search(line)))
    return next(found, None)


def _is_behind_mark(error: KeyError) -> bool:
    """Excel starts a CSV file with a byte-order mark, which `csv` leaves in the first name."""
    if len(error.args) != 1 or type(key := error.args[0]) is not str:
        return False
    places = traceback.walk_tb(error.__traceback__)
    scopes = [frame.f_locals for frame, _ in places if script.label_of(frame.f_code.co_filename)]
    values = [value for scope in scopes for value in scope.values()]
    values += [value[0] for value in values if type(value) is list and value]
    marked = f"\ufeff{key}", f'\ufeff"{key}"'
    return any(type(row) is dict and not row.keys().isdisjoint(marked) for row in values)


def _failed_import(error: ImportError, run: Run) -> Cause | None:
    name = (error.name or "").partition(".")[0]
    if name in run.targets or name == "sdk" or "<unknown module name>" in str(error.args):
        return {"kind": "needless-import"}
    if not isinstance(error, ModuleNotFoundError):
        return None
    from pkgutil import iter_modules

    installed = sorted(
        module.name
        for module in iter_modules(path for path in sys.path if path.endswith("-packages"))
        if module.name[0].isalpha() and module.name not in ("pip", "setuptools")
    )
    return {"kind": "missing-module", "name": name, "installed": installed[:_MOST_PACKAGES]}


def _refusal(error: OSError) -> Cause | None:
    modules = {
        frame.f_globals.get("__name__", "").partition(".")[0]
        for frame, _ in traceback.walk_tb(error.__traceback__)
    }
    if error.strerror == NO_PROCESSES or not modules.isdisjoint(("subprocess", "multiprocessing")):
        return {"kind": "no-processes"}
    return None if modules.isdisjoint(("socket", "urllib", "http")) else {"kind": "no-network"}


def _misuse(message: str) -> Cause | None:
    if message.startswith("the JSON object must be str"):
        return {"kind": "parsed-twice"}
    if "use tasks explicitly" in message:
        return {"kind": "tasks-required"}
    if "coroutine" in message:
        return {"kind": "missing-await"}
    if message == "'module' object is not callable" and "inspect" in vars(sys.modules["__main__"]):
        return {"kind": "hidden-inspect"}
    if message == "'await' outside async function":
        return {"kind": "await-outside-async"}
    return None
