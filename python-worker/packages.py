"""Finds the modules of the packages that the host names, and loads them ahead of runs."""

import importlib
import importlib.util
import re
import sys

from .libraries.plots import draw_first_chart

# Some distributions install these beside their real modules.
_NOT_FOR_IMPORT = re.compile(r"_.*|tests?|docs?|examples?|pylab|.*\W.*")


def load_packages(names: list[str]) -> None:
    """Exits, with the fix as its last words, if any is missing."""
    modules = {name: _modules_of(name) for name in names}
    if missing := " ".join(name for name in names if modules[name] is None):
        sys.exit(
            f"`packages` names {missing}, which it does not have. Run `{sys.executable} -m pip"
            f" install {missing}` (not with --user), or set pythonBin to a Python that has it."
        )
    for name in names:
        for module in modules[name] or ():
            importlib.import_module(module)
    if names and "matplotlib" in sys.modules:
        draw_first_chart()


def _modules_of(name: str) -> list[str] | None:
    """A package may be named as pip knows it, such as `pillow`, or as it is imported."""
    module = name.replace("-", "_")
    if "." not in module and importlib.util.find_spec(module):
        return [module]
    from importlib import metadata

    try:
        found = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    sources = (
        file.parts[0].removesuffix(".py") for file in found.files or () if file.suffix == ".py"
    )
    tops = set((found.read_text("top_level.txt") or "").split()) or set(sources)
    return sorted(
        top for top in tops if not _NOT_FOR_IMPORT.fullmatch(top) and importlib.util.find_spec(top)
    )
