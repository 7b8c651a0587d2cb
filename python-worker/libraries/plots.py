"""Makes `plt.show()`, `figure.show()` and PIL's `image.show()` show a picture to the model."""

import gc
import importlib
import io
import sys
from typing import Any

from .. import output
from .imports import Change


def _show(picture: Any, *_: Any, **__: Any) -> None:
    output.show(picture)


def _replace_show(pyplot: Any) -> None:
    def show(*_: Any, **__: Any) -> None:
        """Shows every open figure, and closes it."""
        try:
            for number in pyplot.get_fignums():
                _show(pyplot.figure(number))
        finally:
            pyplot.close("all")

    pyplot.show = show


CHANGES: dict[str, Change] = {
    # Pyodide's default backend draws in a browser, and CPython's would look for a display.
    "matplotlib": lambda module: module.use("agg"),
    "matplotlib.pyplot": _replace_show,
    "matplotlib.figure": lambda module: setattr(module.Figure, "show", _show),
    "PIL.Image": lambda module: setattr(module.Image, "show", _show),
}


def draw_first_chart() -> None:
    """Loads the fonts' list and all that a chart imports, once for every worker."""
    sys.modules["matplotlib"].use("agg")
    pyplot = importlib.import_module("matplotlib.pyplot")
    pyplot.plot([0, 1])
    pyplot.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    pyplot.close("all")
    if "pandas" in sys.modules:
        importlib.import_module("pandas.plotting._matplotlib")
    # An open font holds a file descriptor, which a worker closes as it starts.
    vars(sys.modules["matplotlib.font_manager"])["_get_font"].cache_clear()
    gc.collect()
