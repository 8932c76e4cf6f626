"""Units as a network: where they branch and cross, and which grows from which."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from grouping.core.records import Unit
from grouping.curves.centre_lines import CentreLines
from grouping.curves.trees import Crossings, Trees, find_forks, intersections
from grouping.lift.depth import climb

# In units, which are a third of the mean width and a pixel at least.
TOUCHING = 2.5  # the gap to another line's edge, up to which an end branches from it
SLOPE = 0.5  # what a parent costs for each unit of the log of how much thinner it is


@dataclass(frozen=True)
class Network:
    """Of the units that are lines. Each has two ends, numbered as in `Runs.tips`."""

    units: Sequence[Unit]
    lines: CentreLines
    fork: np.ndarray  # for each end, the row of the line that it branches from, or -1
    base: np.ndarray  # for each line, the end that it grows from: 0 or 1
    trees: Trees
    crossings: Crossings

    @classmethod
    def of(cls, units: Sequence[Unit], zoom: float = 1.0) -> Self:
        """`zoom` brings their points a pixel or two apart."""
        lines = CentreLines.of(units if zoom == 1 else [unit.scaled(zoom) for unit in units])
        runs, ends = lines.runs, np.arange(2 * len(lines))
        depth = np.concatenate(
            [u.points[:, 0] * 0 if u.depths is None else u.depths for u in units]
        )
        unit, width = max(float(lines.width.mean()) / 3, 1), np.log(runs.mean(lines.width) + 1)

        def unlike(tip: np.ndarray, fork: np.ndarray) -> np.ndarray | float:
            if not depth.any():
                return 0.0
            most = climb(runs, depth, np.abs(lines.z[tip] - lines.z[fork]))
            return np.where(np.abs(depth[tip] - depth[fork]) > most, np.inf, 0)

        fork, cost = find_forks(lines, ends, unit, unlike)
        fork[(cost > TOUCHING) | runs.closed[ends // 2]] = -1
        # Two ends that meet only each other are a kink or a gap, and no branch.
        other = runs.owner[fork]
        met = 2 * other + (2 * runs.rank[fork] > runs.sizes[other])
        at_tip = (runs.room[fork] < lines.width[fork] + unit) & ~runs.closed[other]
        fork[at_tip & (fork[met] >= 0) & (runs.owner[fork[met]] == ends // 2)] = -1

        cost = np.where(fork >= 0, cost + SLOPE * (width[ends // 2] - width[other]), np.inf)
        base = cost.reshape(-1, 2).argmin(1)
        trees = Trees.of(lines, fork[ends[::2] + base])
        return cls(units, lines, fork, base, trees, intersections(lines, trees, unit))

    @property
    def ids(self) -> np.ndarray:
        return np.array([unit.id for unit in self.units])

    def junctions(self, stretch: float) -> dict[str, np.ndarray]:
        """Branches and then crossings. `stretch` is the height of a pixel over its width."""
        runs, ends = self.lines.runs, np.flatnonzero(self.fork >= 0)
        inward = np.minimum(2 * self.lines.half[runs.tips[ends]], runs.sizes[ends // 2] // 2)
        arms = np.column_stack([self.fork[ends], runs.tips[ends] + inward * (1 - 2 * (ends & 1))])
        z = np.append(self.lines.z[self.fork[ends]], self.crossings.z)
        every = Crossings(z, np.concatenate([arms, self.crossings.rows]))
        a, b = self.ids[runs.owner[every.rows]].T
        kind = np.where(np.arange(len(z)) < len(ends), "branch", "crossing")
        angle = every.angles(self.lines, stretch)
        return {
            "x": z.real,
            "y": z.imag,
            "kind": kind,
            "unit_a": a,
            "unit_b": b,
            "angle_deg": angle,
        }

    def free_ends(self, shape: tuple[int, ...]) -> int:
        """The ends that meet no other line, but for those that a picture's frame cuts off."""
        tips = self.lines.runs.tips
        free = (self.fork < 0) & np.repeat(~self.lines.runs.closed, 2)
        if all(shape):
            x, y = self.lines.z[tips].real, self.lines.z[tips].imag
            inset = np.minimum.reduce([x, y, shape[1] - 1 - x, shape[0] - 1 - y])
            free &= inset > self.lines.width[tips] + 1
        return int(free.sum())
