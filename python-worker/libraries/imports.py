"""Changing a module as it is imported, so that a program which never imports it pays nothing."""

import sys
from collections.abc import Callable
from typing import Any

Change = Callable[[Any], None]


def after_import(changes: dict[str, Change]) -> None:
    """Calls each change with the module of that name: now if it is loaded, and at each import."""
    for name, change in changes.items():
        if name in sys.modules:
            change(sys.modules[name])
    sys.meta_path.insert(0, _Finder(changes))


class _Finder:
    """Has the other finders find a module, and wraps its loader."""

    def __init__(self, changes: dict[str, Change]) -> None:
        self._changes = changes

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._changes:
            return None
        for finder in sys.meta_path:
            # Before Python 3.12 a finder may have only `find_module`.
            find = None if finder is self else getattr(finder, "find_spec", None)
            if find and (spec := find(name, path, target)):
                if spec.loader:
                    vars(spec)["loader"] = _Loader(spec.loader, self._changes[name])
                return spec
        return None


class _Loader:
    """Loads a module as usual, then changes it. The module keeps its real loader."""

    def __init__(self, plain: Any, change: Change) -> None:
        self._plain, self._change = plain, change

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plain, name)

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self._plain
        self._plain.exec_module(module)
        self._change(module)
