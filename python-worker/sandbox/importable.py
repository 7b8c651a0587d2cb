"""What a CPython worker may read so that its imports work.

An editable install puts a whole project on `sys.path`, with its `.env`, its `.git` and its data.
Of such a folder, a worker gets the modules, and the packages without their hidden files.
"""

import os
import posix
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import all_suffixes
from typing import Any

from ..native import replace_native
from . import landlock

_SUFFIXES = tuple(all_suffixes())
_INSTALLED = ("site-packages", "dist-packages", ".egg")
_METADATA = (".dist-info", ".egg-info")
_IMPORT_MACHINERY = ("importlib", "_frozen_importlib", "pkgutil")

Grant = tuple[str, int]


def split_path() -> tuple[set[str], set[str]]:
    """The paths that hold only installed code, and the folders of projects."""
    # Not the prefixes themselves: a virtual environment may be the root of someone's project.
    libraries = [os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    libraries += [sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED") or ""]
    libraries += [entry for entry in sys.path if entry.endswith((*_INSTALLED, "lib-dynload"))]
    libraries.append(os.path.join(sys.base_prefix, "share", "terminfo"))  # conda's, for readline.
    time_zones = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    worker = os.path.dirname(os.path.dirname(__file__))
    installed = {worker, *libraries, *time_zones, *filter(os.path.isfile, sys.path)} - {""}
    inside = tuple(path + os.sep for path in installed)
    projects = (entry for entry in sys.path if not (entry + os.sep).startswith(inside))
    return installed, set(map(os.path.realpath, projects))


def mapped_paths() -> set[str]:
    """Some of setuptools' editable installs map names to paths, and leave `sys.path` alone."""
    finders = (module for name, module in sys.modules.items() if name.startswith("__editable___"))
    return {os.path.realpath(p) for f in finders for p in getattr(f, "MAPPING", {}).values()}


def project_rules(projects: set[str], mapped: set[str]) -> Iterator[tuple[int, int]]:
    """Worked out for each worker, since a rule holds a file's inode and editors replace files."""
    listings: dict[str, list[str]] = {}
    grants = [grant for folder in projects for grant in _modules_in(folder, listings)]
    for path in mapped:
        grants += _package(path) if _is_package(path) else _modules_in(path, listings)
        grants.append(_whole(path + ".py"))
    if listings:
        _list_for_imports(listings)
    for path, access in grants:
        for rule in landlock.one_at_a_time([path], access):
            # A program that may write the project could plant a link to any file.
            if os.readlink(f"/proc/self/fd/{rule[0]}") == path:
                yield rule


def _modules_in(folder: str, listings: dict[str, list[str]]) -> list[Grant]:
    """Any folder can be imported as a namespace, so only the code in one is granted."""
    grants: list[Grant] = []
    names: list[str] = []
    for entry in _entries(folder):
        name, found = entry.name, []
        if entry.is_symlink():
            names.append(name)  # It is granted or refused by where it leads.
        elif name.endswith(_SUFFIXES) and not name.startswith(".") and entry.is_file():
            found = [_whole(entry.path)]
        elif name.endswith(_METADATA) or (name.isidentifier() and _is_package(entry.path)):
            found = _package(entry.path)
        elif _may_be_namespace(entry):
            found = _modules_in(entry.path, listings)
        if found:
            grants += found
            names.append(name)
    if names:
        listings[folder] = names
    return grants


def _package(folder: str) -> list[Grant]:
    """A package reads its own data, so only what is hidden is left out."""
    entries = _entries(folder)
    visible = [e for e in entries if not e.name.startswith(".") and not e.is_symlink()]
    parts = [g for e in visible for g in (_package(e.path) if e.is_dir() else [_whole(e.path)])]
    hides = any(entry.name.startswith(".") for entry in entries)
    if hides or any(access == landlock.LIST for _, access in parts):
        return [(folder, landlock.LIST), *parts]
    return [_whole(folder)]


def _whole(path: str) -> Grant:
    return path, landlock.READ


def _is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "__init__.py"))


def _may_be_namespace(entry: os.DirEntry[str]) -> bool:
    return (
        entry.name.isidentifier()
        and entry.name != "node_modules"
        and entry.is_dir()
        and not os.path.exists(os.path.join(entry.path, "pyvenv.cfg"))
    )


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _list_for_imports(listings: dict[str, list[str]]) -> None:
    """Imports list each folder, and Landlock's right to list one covers all that is beneath it."""
    plain = os.listdir

    def listdir(path: Any = None) -> Any:
        try:
            return plain(path)
        except PermissionError:
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if caller.startswith(_IMPORT_MACHINERY) and os.path.realpath(path) in listings:
                return list(listings[os.path.realpath(path)])
            raise

    replace_native(posix, "listdir", listdir)
    os.listdir = posix.listdir
    os.supports_fd.add(os.listdir)
