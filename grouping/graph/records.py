"""The ends of fragments, and the links between them. Positions are complex numbers, x + iy."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np

from grouping.graph.tuning import Tuning
from grouping.kernels.paths import bridge
from grouping.lift.fragments import Fragments

FRAME_WIDTHS = 1.5  # a line that ends this near the picture's frame runs out of it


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
    depth: np.ndarray  # in slices
    strength: np.ndarray
    length: np.ndarray  # of its fragment
    ruled: np.ndarray  # about the same if that is dead straight, and near 0 if not
    fading: np.ndarray  # whether it is of an edge that just dies away, so that nothing hides it
    grain: float  # px, that of the fragments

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
    """Fragments, and the links between their ends."""

    fragments: Fragments
    ends: Ends
    links: Links  # of kinds continue and corner
    belief: np.ndarray  # for each link, its probability given its rivals
    tuning: Tuning  # that it was linked with

    @property
    def loose_ends(self) -> np.ndarray:
        """The ends that meet no other, but for those that the picture's frame cuts off."""
        ends, fragments = self.ends, self.fragments
        loose = (fragments.junction < 0) & fragments.open_ends
        if fragments.footprint is not None:
            rows, columns = fragments.footprint.ink.shape
            x, y = ends.z.real, ends.z.imag
            inset = np.minimum.reduce([x, y, columns - x, rows - y])
            loose &= inset > FRAME_WIDTHS * ends.width
        return np.flatnonzero(loose)
