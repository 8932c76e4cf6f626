"""Measures by kind in regions that the disc and the fovea fix: `regions.csv`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grouping.core.arrays import ratio
from grouping.curves.trees import Trees
from grouping.retina.field import in_field
from grouping.retina.lines import Lines
from grouping.retina.measures import Course, measure_parts
from grouping.retina.records import REGION_COLUMNS
from grouping.retina.scene import Scene
from grouping.retina.tables import rows_of

# In radii of the disc from its centre: from half a diameter beyond its edge to one, and to two.
ZONE_B, ZONE_C = (2.0, 3.0), (2.0, 5.0)
DISC_TO_FOVEA_MM = 4.76  # the mean of Jonas and others (2015), which scales the ETDRS grid
ETDRS = np.array([0.5, 1.5, 3.0]) / DISC_TO_FOVEA_MM  # its radii, in those distances
SIDES = ("nasal", "superior", "temporal", "inferior")  # a quarter turn apart
SAMPLES = 30_000  # of the vessels' pixels, for their densities

_FULL = (0.0, 2 * np.pi)
# Places that cover the unit square evenly, as two rows.
_EVEN = np.array([(np.arange(610) + 0.5) / 610, np.arange(610) * 377 / 610 % 1])


@dataclass(frozen=True)
class Sector:
    """Part of a ring. Its angles run from a heading, in the sense of `hand`."""

    centre: complex
    radii: tuple[float, float]
    angles: tuple[float, float] = _FULL  # the first, and how far it spans
    hand: float = 1.0

    def holds(self, z: np.ndarray) -> np.ndarray:
        first, span = self.angles
        z = (z - self.centre) * np.exp(-1j * (first + self.hand * span / 2))
        radius = np.abs(z)
        inside = (radius >= self.radii[0]) & (radius < self.radii[1])
        return inside & (span == _FULL[1] or z.real > np.cos(span / 2) * radius)

    @property
    def area(self) -> float:
        return self.angles[1] / 2 * (self.radii[1] ** 2 - self.radii[0] ** 2)

    def in_view(self, field: np.ndarray) -> float:
        """The share of it that lies in the field."""
        radius = np.sqrt(np.interp(_EVEN[0], (0, 1), np.square(self.radii)))
        z = self.centre + radius * np.exp(
            1j * (self.angles[0] + self.hand * self.angles[1] * _EVEN[1])
        )
        return float(in_field(field, z).mean())


def regions_of(scene: Scene) -> dict[str, Sector | None]:
    """Every region by its name; None where its landmarks were not found."""
    disc, fovea = scene.disc, scene.fovea
    etdrs = [
        "etdrs_centre",
        *(f"etdrs_{ring}_{side}" for ring in ("inner", "outer") for side in SIDES),
    ]
    regions: dict[str, Sector | None] = dict.fromkeys(
        ["zone_b", "zone_c", "upper", "lower", *etdrs]
    )
    if disc is not None and disc.measured:
        for name, (inner, outer) in (("zone_b", ZONE_B), ("zone_c", ZONE_C)):
            regions[name] = Sector(disc.z, (inner * disc.radius, outer * disc.radius))
    if disc is not None and fovea is not None:
        distance, nasal = abs(disc.z - fovea), float(np.angle(disc.z - fovea))
        hand = -1.0 if disc.x > fovea.real else 1.0  # from nasal toward the top of the picture
        for name, way in (("upper", hand), ("lower", -hand)):
            regions[name] = Sector((disc.z + fovea) / 2, (0, distance), (nasal, np.pi), way)
        radii = (ETDRS * distance).tolist()
        quarters = [(nasal + hand * (k - 0.5) * np.pi / 2, np.pi / 2) for k in range(4)]
        rings = [
            Sector(fovea, ring, part, hand) for ring in zip(radii, radii[1:]) for part in quarters
        ]
        regions |= zip(etdrs, [Sector(fovea, (0, radii[0])), *rings])
    return regions


def region_rows(
    scene: Scene,
    lines: Lines,
    course: Course,
    trees: Trees,
    kind: np.ndarray,
    angles: np.ndarray,
    labels: np.ndarray,
) -> list[dict[str, Any]]:
    """A row for each region and kind. `angles` are those of the forks, and `labels` the vessels."""
    kinds = {"all": kind < 2} | ({"artery": kind > 0, "vein": kind < 0} if kind.any() else {})
    of_kind, branch = np.array(list(kinds.values())), np.flatnonzero(trees.fork >= 0)
    pixels = np.flatnonzero(labels)
    step = len(pixels) // SAMPLES + 1
    y, x = np.divmod(pixels[::step], labels.shape[1])
    of_point, of_pixel = of_kind[:, lines.runs.owner], of_kind[:, labels[y, x] - 1]
    rows, covered = [], x + 1j * y
    for name, region in regions_of(scene).items():
        columns: dict[str, Any] = {"region": name, "kind": list(kinds)}
        if region is None:
            columns["note"] = "needs the disc's edge" if "zone" in name else "needs disc and fovea"
        elif not (in_view := region.in_view(scene.field)):
            columns |= {"in_view": 0.0, "note": "out of view"}
        else:
            forks = of_kind[:, branch] & region.holds(lines.z[trees.fork[branch]])
            area = step * np.count_nonzero(of_pixel[:, region.holds(covered)], axis=1)
            columns |= measure_parts(lines, course, of_point & region.holds(lines.z))
            columns |= {"in_view": in_view, "density": area / (in_view * region.area)}
            columns["bifurcations"] = forks.sum(1)
            columns["branching_angle_deg"] = ratio(
                forks @ np.nan_to_num(angles), forks @ (1.0 * np.isfinite(angles))
            )
        rows += rows_of(
            {k: np.broadcast_to(v, len(kinds)) for k, v in columns.items()}, REGION_COLUMNS
        )
    return rows
