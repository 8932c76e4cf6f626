"""The records of the two-level method. Positions are complex numbers, x + iy.

Fragment f has two ends: 2f at its first point and 2f + 1 at its last, so `end ^ 1` is the far end.
"""

from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np

from grouping.curves.completion import bridge
from grouping.curves.runs import Runs
from grouping.graph.tuning import LINES, Tuning
from grouping.records import Points, as_xy

FRAME_WIDTHS, FRAME_PX = 1.5, 2.0  # a line that ends this near the picture's frame runs out of it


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
    inside: np.ndarray | None = None  # for outlines, the pixels well within their shapes

    @classmethod
    def apart(
        cls, kind: str, points: Points, runs: Runs | None = None, footprint: Footprint | None = None
    ) -> Self:
        """Fragments that meet nowhere; without `runs`, a fragment a point."""
        if runs is None:
            runs = Runs.of_sizes(np.ones(len(points), np.intp))
        free, source = np.full(2 * len(runs), -1), np.arange(len(points))
        return cls(kind, points, runs, free, np.zeros(0, complex), source, footprint)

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


@dataclass(frozen=True)
class Ends:
    """What each end of a fragment shows to the others."""

    z: np.ndarray
    heading: np.ndarray  # a unit vector, pointing outward
    curvature: np.ndarray  # of the way onward, 1/px
    doubt: np.ndarray  # standard error of the heading, radians
    width: np.ndarray
    taper: np.ndarray  # 0 for a blunt end, toward 1 for one that narrows to a point
    colour: np.ndarray
    strength: np.ndarray
    sign: np.ndarray  # of the contrast, looking outward
    length: np.ndarray  # of its fragment
    ruled: np.ndarray  # about the same if that is dead straight, and near 0 if not

    def paths(self, a: np.ndarray, b: np.ndarray, t: np.ndarray) -> np.ndarray:
        """The paths from the ends `a` to the ends `b`: a row for each `t`, from 0 to 1."""
        return bridge(self.z[a], self.heading[a], self.z[b], self.heading[b], t[:, None])


class LinkKind(IntEnum):
    CONTINUE = 0
    CORNER = 1
    BRANCH = 2  # an arm that stops on a curve
    CROSS = 3  # arms of two curves that both pass


@dataclass(frozen=True)
class Links:
    """Pairs of ends, a < b."""

    a: np.ndarray
    b: np.ndarray
    kind: np.ndarray
    score: np.ndarray  # log odds of "one continues the other" against "both stop here"

    def __len__(self) -> int:
        return len(self.a)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, f.name)[rows] for f in fields(self)))


@dataclass(frozen=True)
class Graph:
    """Fragments with their links, after competition."""

    fragments: Fragments
    ends: Ends
    links: Links  # of kinds continue and corner
    belief: np.ndarray  # for each link, its probability given its rivals
    won: np.ndarray  # for each link
    tuning: Tuning = LINES  # that it was linked with

    @property
    def partner(self) -> np.ndarray:
        """For each end, the end that continues it, or -1."""
        partner, won = np.full(len(self.ends.z), -1), self.links[self.won]
        partner[won.a], partner[won.b] = won.b, won.a
        return partner

    @property
    def loose_ends(self) -> np.ndarray:
        """The ends that meet no other, but for those that the picture's frame cuts off."""
        ends, fragments = self.ends, self.fragments
        loose = (fragments.junction < 0) & fragments.open_ends
        if fragments.footprint is not None:
            rows, columns = fragments.footprint.ink.shape
            x, y = ends.z.real, ends.z.imag
            inset = np.minimum.reduce([x, y, columns - x, rows - y])
            loose &= inset > FRAME_WIDTHS * ends.width + FRAME_PX
        return np.flatnonzero(loose)

    @property
    def contacts(self) -> Links:
        """The links of kinds branch and cross: arms that share a junction and not a curve."""
        junction, partner = self.fragments.junction, self.partner
        arms = np.flatnonzero(junction >= 0)
        arms = arms[np.argsort(junction[arms], kind="stable")]
        stop = np.searchsorted(junction[arms], junction[arms], side="right")
        later = Runs.of_sizes(stop - np.arange(len(arms)) - 1)
        a, b = arms[later.owner], arms[later.owner + 1 + later.rank]
        a, b = a[partner[a] != b], b[partner[a] != b]
        kind = np.where((partner[a] >= 0) & (partner[b] >= 0), LinkKind.CROSS, LinkKind.BRANCH)
        return Links(a, b, kind, np.zeros(len(a)))
