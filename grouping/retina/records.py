"""What the analysis of a retina returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grouping.core.records import Unit
from grouping.retina.disc import Disc
from grouping.spectral.records import Grouping

VESSEL_COLUMNS = (
    *("id", "tree", "parent", "order", "kind", "kind_confidence", "confidence"),
    *("length_px", "width_px", "tortuosity", "curvature_per_px", "tortuosity_density_per_px"),
    *("seen_share", "start_x", "start_y", "end_x", "end_y", "calibre_share"),
)
JUNCTION_COLUMNS = (
    *("x", "y", "kind", "vessel_a", "vessel_b"),
    *("angle_deg", "width_ratio", "area_ratio"),
)
REGION_COLUMNS = (
    *("region", "kind", "in_view", "length_px", "density", "width_px", "tortuosity"),
    *("curvature_per_px", "bifurcations", "branching_angle_deg", "note"),
)
KINDS = ("unknown", "artery", "vein")  # indexed by 0, 1 and -1
# The values of `Retina.kinds`.
ARTERY, VEIN, BOTH, UNKNOWN = 1, 2, 3, 4


@dataclass(frozen=True)
class Retina:
    """The vessels of one eye. Images have the input's size, and None is what was not measured."""

    mask: np.ndarray  # bool
    labels: np.ndarray  # int32: a vessel's id, or 0
    kinds: np.ndarray  # uint8: ARTERY, VEIN, BOTH at a crossing, UNKNOWN, or 0 off the mask
    field: np.ndarray  # bool: the field of view
    disc: Disc | None
    fovea: tuple[float, float] | None  # x and y
    units: tuple[Unit, ...]  # each vessel's centre line from its upstream end, in order of id
    vessels: list[dict[str, Any]]  # the rows of `vessels.csv`
    junctions: list[dict[str, Any]]  # the rows of `junctions.csv`
    regions: list[dict[str, Any]]  # the rows of `regions.csv`
    summary: dict[str, Any]  # the image's row of `summary.csv`
    flags: tuple[str, ...]  # reasons to look at the image
    notes: tuple[str, ...]  # why cells are blank that a user would expect to be
    graph: Grouping | None  # fragments and links; None if there are no vessels

    @property
    def widths(self) -> tuple[np.ndarray | None, ...]:
        """In px, at each point of each of the `units`."""
        return tuple(unit.widths for unit in self.units)

    @property
    def tree_of_label(self) -> np.ndarray:
        """int32: the tree for each value of `labels`."""
        return np.array([0, *(vessel["tree"] for vessel in self.vessels)], np.int32)

    @property
    def trees(self) -> np.ndarray:
        """int32: each pixel's tree, or 0."""
        return self.tree_of_label[self.labels]
