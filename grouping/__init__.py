"""Group the curves in an image the way the visual cortex does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grouping.core.errors import InputError
    from grouping.core.records import Points, Unit
    from grouping.core.stack import Stack
    from grouping.curves.result import Result
    from grouping.graph.affinity import point_affinity
    from grouping.lift.gradients import lift_gradients
    from grouping.pipeline import group_points, segment
    from grouping.spectral.clustering import cluster_points
    from grouping.spectral.solvers import leading_eigenpairs

# Imported on first use, so that `vgroup --help` does not wait for SciPy.
_HOMES = {
    "InputError": "core.errors",
    "Points": "core.records",
    "Result": "curves.result",
    "Stack": "core.stack",
    "Unit": "core.records",
    "cluster_points": "spectral.clustering",
    "group_points": "pipeline",
    "leading_eigenpairs": "spectral.solvers",
    "lift_gradients": "lift.gradients",
    "point_affinity": "graph.affinity",
    "segment": "pipeline",
}

__all__ = [
    "InputError",
    "Points",
    "Result",
    "Stack",
    "Unit",
    "cluster_points",
    "group_points",
    "leading_eigenpairs",
    "lift_gradients",
    "point_affinity",
    "segment",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grouping' has no attribute {name!r}")
    return getattr(import_module(f"grouping.{_HOMES[name]}"), name)
