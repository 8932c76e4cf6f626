"""What a lift gives: stretches of contour. Positions are complex numbers, x + iy.

Fragment f has two ends: 2f at its first point and 2f + 1 at its last, so `end ^ 1` is the far end.
"""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs


@dataclass(frozen=True)
class Footprint:
    """The pixels that lines or patches cover."""

    ink: np.ndarray  # 0 or 1, the image's size
    pixels: np.ndarray  # flat indices of the ink
    owner: np.ndarray  # for each of those, the `source` of the point that it belongs to
    tones: np.ndarray | None = None  # the image, unless it is a mask


@dataclass(frozen=True)
class Fragments:
    """Stretches of contour that nothing disputes, and the junctions where they meet.

    A junction with two ends is a corner.
    """

    kind: str  # "line", "edge", "patches" or "induced"
    points: Points
    runs: Runs
    junction: np.ndarray  # for each end; -1 if it is free
    centre: np.ndarray  # of each junction
    source: np.ndarray  # for each point, its number in the footprint; -1 if it has none
    footprint: Footprint | None = None
    inside: np.ndarray | None = None  # for outlines, the pixels that no edge can pass over
    grain: float = 1.0  # px: the size of the errors of tracing, which grows with the resolution

    @classmethod
    def apart(
        cls, kind: str, points: Points, runs: Runs | None = None, footprint: Footprint | None = None
    ) -> Self:
        """Fragments that meet nowhere; without `runs`, a fragment a point."""
        if runs is None:
            runs = Runs.of_sizes(np.ones(len(points), np.intp))
        free, source = np.full(2 * len(runs), -1), np.arange(len(points))
        return cls(kind, points, runs, free, np.zeros(0, complex), source, footprint)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Edges, which have no footprint, as one set."""
        before = np.cumsum([0, *(len(part.centre) for part in parts)])
        insides = [part.inside for part in parts if part.inside is not None]
        junction = [np.where(p.junction < 0, -1, p.junction + n) for p, n in zip(parts, before)]
        return cls(
            "edge",
            points := Points.joined([part.points for part in parts]),
            Runs.joined([part.runs for part in parts]),
            np.concatenate(junction),
            np.concatenate([part.centre for part in parts]),
            np.arange(len(points)),
            inside=reduce(np.maximum, insides) if insides else None,
            grain=parts[0].grain,
        )

    def __len__(self) -> int:
        return len(self.runs)

    def select(self, keep: np.ndarray) -> Self:
        """Only the points in `keep`; a fragment that is left with none goes."""
        runs, left = self.runs.select(keep)
        rows, junction = np.flatnonzero(keep), self.junction.reshape(-1, 2)[left].ravel()
        return replace(
            self, points=self.points[rows], runs=runs, junction=junction, source=self.source[rows]
        )

    def rescaled(self, pixel: complex) -> Self:
        """In the pixels of an image in which each of these measures width + i height."""
        size, mean = np.array([pixel.real, pixel.imag]), (pixel.real + pixel.imag) / 2
        xy, centre = ((xy + 0.5) * size - 0.5 for xy in (self.points.xy, as_xy(self.centre)))
        points = replace(
            self.points, xy=xy, width=self.points.width * mean, arc=self.points.arc * mean
        )
        return replace(self, points=points, centre=centre @ (1, 1j))

    def meet(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether the ends `a` and `b` are arms of one junction."""
        return (self.junction[a] == self.junction[b]) & (self.junction[a] >= 0)

    @property
    def traced(self) -> bool:
        """Whether these are stretches of curve, and not lone points that stand for some."""
        return self.kind in ("line", "edge")

    @property
    def induced(self) -> np.ndarray:
        """For each point, whether it is of an edge that only the ends of lines show."""
        return (self.points.sign == 0) & (self.kind == "edge")

    @cached_property
    def mass(self) -> np.ndarray:
        """The evidence in each fragment: its length in px, times its strength."""
        return self.runs.sum(self.points.arc * self.points.strength)

    @property
    def held(self) -> np.ndarray:
        """A row a fragment: whether each of its two ends is at a junction."""
        return (self.junction >= 0).reshape(-1, 2)

    @property
    def open_ends(self) -> np.ndarray:
        """For each end, whether it is one: a ring has none."""
        return np.repeat(~self.runs.closed, 2)

    @cached_property
    def arms(self) -> np.ndarray:
        """For each end, the number of ends at its junction; 0 if it is free."""
        count = np.bincount(self.junction + 1, minlength=1)
        count[0] = 0
        return count[self.junction + 1]
