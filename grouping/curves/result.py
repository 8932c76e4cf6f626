"""What grouping returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grouping.core.options import Options
from grouping.core.records import Points, Unit, rows_of
from grouping.core.stack import Calibration
from grouping.curves.measures import Measures
from grouping.lift.flat import Flat
from grouping.lift.layer import Layer
from grouping.spectral.records import Decomposition, Grouping


@dataclass(frozen=True)
class Result:
    """The units of an image, and the stages that led to them.

    Attributes
    ----------
    labels : (H, W) int32 array
        Each pixel's unit. 0 is nothing and 1 the most salient.
    units : tuple of Unit
        In order of id.
    features : str
        The lift that was used, such as "mask" or "lines".
    points : Points
        As they were lifted.
    flags : tuple of str
        Reasons to doubt the result.
    decomposition : Decomposition or None
        The affinity and the eigenpairs that the units were read from; None if nothing was lifted.
    layers, graphs : tuple
        For each kind of contour: its fragments, and its links with their beliefs.
    members : (n,) int32 array or None
        From `group_points`: each point's unit, or 0.
    calibration : Calibration
        The size of a pixel and the distance between slices, where they are known.
    table, junctions : list of dict
        The rows of `units.csv` and of `junctions.csv`, which `pandas.DataFrame` takes.
    summary : dict
        The measures of the whole image.
    shapes : dict
        The keywords of a napari Shapes layer: `viewer.add_shapes(**result.shapes)`.
    """

    labels: np.ndarray
    units: tuple[Unit, ...]
    features: str
    points: Points
    graphs: tuple[Grouping, ...] = ()
    members: np.ndarray | None = None
    layers: tuple[Layer, ...] = ()
    options: Options | None = None
    zoom: float = 1.0  # positions in the stages are this many times the input's
    flags: tuple[str, ...] = ()
    flat: Flat | None = None  # the picture as it was traced
    calibration: Calibration = Calibration()
    area: int = 0  # px that were looked at
    blur: float = np.nan  # px: the deviation of the Gaussian that widths were cleared of

    @cached_property
    def decomposition(self) -> Decomposition | None:
        return Decomposition.joined([g.decomposition for g in self.graphs]) if self.graphs else None

    @cached_property
    def measures(self) -> Measures:
        stack = self.flat and self.flat.stack
        channels, deep = (stack.channels, stack.depth > 1) if stack else (None, False)
        shape = self.flat.shape if self.flat else (0, 0)
        return Measures(self.units, self.calibration, channels, deep, shape, self.area, self.zoom)

    @cached_property
    def table(self) -> list[dict[str, Any]]:
        return rows_of(self.measures.columns)

    @property
    def junctions(self) -> list[dict[str, Any]]:
        return self.measures.junctions

    @property
    def summary(self) -> dict[str, Any]:
        blur = None if np.isnan(self.blur) else self.blur
        return {"features": self.features} | self.measures.summary | {"blur_px": blur}

    @property
    def shapes(self) -> dict[str, Any]:
        """napari puts the slice first, then the row, then the column."""
        paths = []
        for unit in self.units:
            depths = [] if unit.depths is None else [unit.depths]
            path = np.column_stack([*depths, unit.points[:, ::-1]])
            paths.append(np.vstack([path, path[:1]]) if unit.closed else path)
        return {"data": paths, "shape_type": "path", "features": self.measures.columns}
