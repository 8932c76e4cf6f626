"""Images and tables in; tables and rasters out.

Names are imported on first use, so that a run with nothing left to do loads no image library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grouping.io.images import read_image
    from grouping.io.points import read_points
    from grouping.io.rasters import write_labels, write_png
    from grouping.io.results import write_result
    from grouping.io.stacks import read_stacks
    from grouping.io.text import write_csv

_HOMES = {
    "read_image": "images",
    "read_points": "points",
    "read_stacks": "stacks",
    "write_csv": "text",
    "write_labels": "rasters",
    "write_png": "rasters",
    "write_result": "results",
}

__all__ = [
    "read_image",
    "read_points",
    "read_stacks",
    "write_csv",
    "write_labels",
    "write_png",
    "write_result",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
