"""Ordered curves with their widths, and their course. NaN is what cannot be measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from grouping.core.arrays import ratio
from grouping.core.records import Unit
from grouping.core.runs import Runs

# Centre lines are smoothed over this many widths plus px to each side before their curvature is
# taken. Less reads the steps of pixels as bends; more flattens real ones.
SMOOTHING, SMOOTHING_PX = 0.75, 4


@dataclass(frozen=True)
class CentreLines:
    """A run a curve, the most salient first, and a row a point, about a pixel apart."""

    runs: Runs
    z: np.ndarray
    width: np.ndarray
    seen: np.ndarray
    clear: np.ndarray  # where its width is its own

    @staticmethod
    def of(units: Sequence[Unit]) -> CentreLines:
        """A unit that has no width gets one of 1."""
        sizes, closed = (
            np.array([(len(u.points), u.closed) for u in units], np.intp).reshape(-1, 2).T
        )
        xy = np.concatenate([np.zeros((0, 2)), *(unit.points for unit in units)])
        widths = [np.ones(len(u.points)) if u.widths is None else u.widths for u in units]
        seen = np.concatenate([np.zeros(0, bool), *(unit.seen for unit in units)])
        runs = Runs.of_sizes(sizes, closed > 0)
        return CentreLines(runs, xy.view(complex)[:, 0], np.concatenate([[], *widths]), seen, seen)

    def __len__(self) -> int:
        return len(self.runs)

    def stretched(self, x: float, y: float) -> Self:
        """Where a pixel measures `x` by `y`."""
        z = x * self.z.real + 1j * y * self.z.imag
        if x == y:
            return replace(self, z=z, width=self.width * x)
        course = self.courses(np.arange(len(z)))
        return replace(
            self, z=z, width=self.width * x * y / np.hypot(x * course.real, y * course.imag)
        )

    @cached_property
    def steps(self) -> np.ndarray:
        return self.runs.steps(self.z)

    @cached_property
    def half(self) -> np.ndarray:
        """The points to each side of each, over which its line is smoothed."""
        return (SMOOTHING * self.runs.mean(self.width) + SMOOTHING_PX).astype(np.intp)[
            self.runs.owner
        ]

    def courses(self, rows: np.ndarray) -> np.ndarray:
        """The direction at these rows, as unit vectors."""
        span = (1.5 * self.width + 2).astype(np.intp)
        ahead, behind = (self.z[self.runs.shifted(way * span)[rows]] for way in (1, -1))
        return np.exp(1j * np.angle(ahead - behind))

    def mean_width(self, where: np.ndarray | bool = True) -> np.ndarray:
        """Of each line, along those of its clear points that are in `where`."""
        weight = self.steps * (self.clear & where)
        return ratio(self.runs.sum(weight * self.width), self.runs.sum(weight))

    def turning(self, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The turn at each point and the length that it takes; both 0 too near an end to tell."""
        runs = self.runs
        z = runs.smooth(runs.smooth(self.z, half), half)
        before, after = z - z[runs.shifted(-half)], z[runs.shifted(half)] - z
        inland = np.where(
            runs.closed[runs.owner], 4 * half < runs.sizes[runs.owner], runs.room >= half
        )
        turn, span = np.angle(after * np.conj(before)), (np.abs(before) + np.abs(after)) / 2
        return turn * inland, span * inland

    def mean_curvature(self, turn: np.ndarray, span: np.ndarray) -> np.ndarray:
        return ratio(self.runs.sum(np.abs(turn) * self.steps), self.runs.sum(span * self.steps))

    def tortuosity(self, length: np.ndarray, chord: np.ndarray) -> np.ndarray:
        """A line that comes back to within its own width has no chord to speak of."""
        return ratio(length, chord * (chord > np.minimum(self.runs.mean(self.width), length / 2)))
