"""What the host starts: `python python-worker SETTINGS`."""

import importlib
import importlib.util
import os
import sys

# This folder is one package. Left on the path, its modules would hide a program's own.
folder = sys.path.pop(0)
spec = importlib.util.spec_from_file_location("polyptc_worker", os.path.join(folder, "__init__.py"))
assert spec is not None
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module("polyptc_worker.sandbox.fork_server").main()
