"""The tables of a result, in pixels and, where the scale is known, in micrometres."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from grouping.core.records import Unit, rows_of
from grouping.core.stack import Calibration
from grouping.curves.centre_lines import CentreLines
from grouping.curves.geometry import Geometry
from grouping.curves.network import Network

JUNCTION_COLUMNS = ("x", "y", "kind", "unit_a", "unit_b", "angle_deg")
_GIVEN = ("id", "salience", "confidence", "kind", "closed", "illusory")


@dataclass(frozen=True)
class Measures:
    units: Sequence[Unit]
    calibration: Calibration
    channels: Sequence[str] | None  # their names; None where there is no picture
    deep: bool  # whether the units have depths
    shape: tuple[int, ...]
    area: int  # px that were looked at
    zoom: float  # that brings the points a pixel or two apart

    @cached_property
    def geometries(self) -> dict[str, Geometry]:
        """By unit of length. In px, a stack is measured in its projection."""
        lines, scale = CentreLines.of(self.units), self.calibration
        wide = np.array([unit.width is not None for unit in self.units], bool)
        found = {"px": Geometry(lines, lines.half, wide)}
        if scale.x and scale.y:
            height = self._along("depths") * (scale.z or np.nan) if self.deep else None
            found["um"] = Geometry(lines.stretched(scale.x, scale.y), lines.half, wide, height)
        return found

    @cached_property
    def network(self) -> Network | None:
        lines = [unit for unit in self.units if unit.kind == "line"]
        return Network.of(lines, self.zoom) if lines else None

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Of `units.csv`."""
        runs = self.geometries["px"].lines.runs
        given = {name: np.array([getattr(unit, name) for unit in self.units]) for name in _GIVEN}
        shapes = self._in_each_unit(lambda geometry, _: geometry.of_units())
        sizes = {name: shapes[name] for name in ("length_px", "width_px")}
        sizes["seen_share"] = runs.mean(self.geometries["px"].lines.seen * 1.0)
        if self.deep:
            shapes["z_slice"] = runs.mean(self._along("depths"))
        if self.channels is not None:
            names = [f"intensity_{name}" for name in self.channels] or ["intensity"]
            shapes |= dict(
                zip(names, runs.mean(self._along("intensities").reshape(-1, len(names))).T)
            )
        return given | sizes | shapes | self._families(given["kind"] == "line")

    @cached_property
    def junctions(self) -> list[dict[str, Any]]:
        if self.network is None:
            return []
        found = self.network.junctions((self.calibration.y or 1) / (self.calibration.x or 1))
        return rows_of(found | {axis: found[axis] / self.zoom for axis in "xy"})

    @cached_property
    def summary(self) -> dict[str, Any]:
        units, kinds = self.units, [junction["kind"] for junction in self.junctions]
        pixel = {"px": 1, "um": self.calibration.pixel or 0}
        shown = [unit for unit in units if unit.kind != "induced"]
        drawn = self if len(shown) == len(units) else replace(self, units=shown)
        row = {
            "units": len(units),
            "closed_units": sum(bool(unit.closed) for unit in units),
            "illusory_units": sum(bool(unit.illusory) for unit in units),
            "top_salience": max((unit.salience for unit in units), default=None),
            **drawn._in_each_unit(lambda geometry, u: geometry.of_image(self.area * pixel[u] ** 2)),
            "branches": kinds.count("branch"),
            "crossings": kinds.count("crossing"),
            "ends": self.network.free_ends(self.shape) if self.network else 0,
        }
        for unit, geometry in self.geometries.items():
            length, why = (np.nan, "the stack has depth") if self.deep else geometry.persistence()
            row |= {f"persistence_length_{unit}": length, "persistence_note": why}
        return {name: None if value != value else value for name, value in row.items()}

    def _in_each_unit(
        self, measure: Callable[[Geometry, str], Mapping[str, Any]]
    ) -> dict[str, Any]:
        """What has no unit comes from the last, which knows the pixels' shape and the depth."""
        return {
            name.format(unit): values
            for unit, geometry in self.geometries.items()
            for name, values in measure(geometry, unit).items()
        }

    def _along(self, name: str) -> np.ndarray:
        return np.concatenate([getattr(unit, name) for unit in self.units] or [[]], dtype=float)

    def _families(self, is_line: np.ndarray) -> dict[str, np.ndarray]:
        tree, parent, order = np.full((3, len(self.units)), None)
        if network := self.network:
            trees = network.trees
            tree[is_line], order[is_line] = trees.tree + 1, trees.order
            parent[is_line] = np.append(network.ids.astype(object), [None])[trees.parent]
        return {"tree": tree, "parent": parent, "order": order}
