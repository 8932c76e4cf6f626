"""Follow the links that hold, and string fragments and completions into curves."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from grouping.core.images import at
from grouping.core.runs import Runs, order_chains
from grouping.graph.records import LinkKind
from grouping.kernels.paths import bridge, elbow
from grouping.spectral.records import Grouping

UNBROKEN_PX = 2.5  # a shorter completion is no gap


@dataclass(frozen=True)
class Chains:
    """Fragments in order along their curves: a row a fragment, a run a curve."""

    runs: Runs
    entry: np.ndarray  # the end by which the curve enters the fragment, which is `entry // 2`
    link: np.ndarray  # the link by which it leaves, or -1

    def of_links(self, values: np.ndarray, otherwise: float) -> np.ndarray:
        """For each row, the value of the link by which it leaves, or `otherwise` if by none."""
        return np.append(values, otherwise)[self.link]


@dataclass(frozen=True)
class Curves:
    """Points about a pixel apart: a row a point, a run a curve."""

    runs: Runs
    z: np.ndarray
    width: np.ndarray
    seen: np.ndarray
    point: np.ndarray  # its row in the fragments' points, or -1 on a link
    chains: Chains

    @property
    def of_fragment(self) -> np.ndarray:
        """The curve that each fragment lies on."""
        curve = np.empty(len(self.chains.entry), np.intp)
        curve[self.chains.entry // 2] = self.chains.runs.owner
        return curve

    @property
    def last_point(self) -> np.ndarray:
        """As `point`, but on a link the fragments' point that came before it."""
        own = np.where(self.point >= 0, np.arange(len(self.point)), 0)
        return self.point[np.maximum.accumulate(own)]


def follow(graph: Grouping) -> Chains:
    """The chains of fragments that the links that hold make."""
    count, won = len(graph.ends.z), np.flatnonzero(graph.won)
    a = np.concatenate([np.arange(0, count, 2), graph.links.a[won]])
    b = np.concatenate([np.arange(1, count, 2), graph.links.b[won]])
    order, ends = order_chains(count, a, b)
    link = np.full(count, -1)
    link[graph.links.a[won]] = link[graph.links.b[won]] = won
    entry = order[::2]
    closed = ends.closed | graph.fragments.runs.closed[order[ends.offsets[:-1]] // 2]
    return Chains(Runs(ends.offsets // 2, closed), entry, link[entry ^ 1])


def string_curves(graph: Grouping) -> Curves:
    """Every chain as one ordered curve, completed across its links and up to its junctions.

    Each fragment gives three pieces: a lead in from a junction, itself, and a link or a lead out.
    """
    fragments, ends, chains = graph.fragments, graph.ends, follow(graph)
    entry, onward = chains.entry, _Onward.of(graph)
    leave = entry ^ 1
    lead_in = np.where(onward.linked, 0, onward.count)[entry]
    sizes = np.column_stack([lead_in, fragments.runs.sizes[entry // 2], onward.count[leave]])
    pieces = Runs.of_sizes(sizes.ravel())
    total, part = pieces.offsets[-1], pieces.owner % 3
    z, width, point = np.empty(total, complex), np.empty(total), np.full(total, -1)
    seen = np.ones(total, bool)

    def rows_of(which: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of that piece of every fragment; for each, its row in `chains` and its rank."""
        rows = np.flatnonzero(part == which)
        return rows, pieces.owner[rows] // 3, pieces.rank[rows]

    rows, k, rank = rows_of(0)
    z[rows] = ends.z[entry[k]] + (lead_in[k] - rank) * ends.heading[entry[k]]
    width[rows] = ends.width[entry[k]]

    rows, k, rank = rows_of(1)
    own = fragments.runs.tips[entry][k] + (1 - 2 * (entry & 1))[k] * rank
    z[rows], width[rows], point[rows] = fragments.points.z[own], fragments.points.width[own], own

    rows, k, rank = rows_of(2)
    sharp = chains.of_links(graph.links.kind == LinkKind.CORNER, False)
    z[rows], width[rows], seen[rows] = onward.points(graph, leave[k], rank, sharp[k])

    if (induced := fragments.induced).any():  # with the corners and links that follow them
        seen &= ~induced[fragments.runs.tips[entry]][pieces.owner // 3]
    runs = Runs(pieces.offsets[3 * chains.runs.offsets], chains.runs.closed)
    return Curves(runs, z, width, seen, point, chains)


@dataclass(frozen=True)
class _Onward:
    """Where the curve goes past each end: to its partner, or else up to its junction, if any."""

    linked: np.ndarray
    other: np.ndarray  # the partner, or the end itself
    centre: np.ndarray  # of its junction
    target: np.ndarray
    count: np.ndarray  # of points on the way; odd on a link, so that one lies on a corner

    @classmethod
    def of(cls, graph: Grouping) -> Self:
        ends, junction, partner = graph.ends, graph.fragments.junction, graph.partner
        linked, centre = partner >= 0, np.append(graph.fragments.centre, 0)[junction]
        lead = np.maximum(((centre - ends.z) * np.conj(ends.heading)).real, 0) * (junction >= 0)
        target = np.where(linked, ends.z[partner], ends.z + lead * ends.heading)
        count = np.where(linked, np.ceil(np.abs(target - ends.z)) // 2 * 2 + 1, lead)
        other = np.where(linked, partner, np.arange(len(partner)))
        return cls(linked, other, centre, target, count.astype(np.intp))

    def points(
        self, graph: Grouping, a: np.ndarray, rank: np.ndarray, sharp: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Point number `rank` past each end `a`: its place, its width, and whether it is seen."""
        ends, fragments = graph.ends, graph.fragments
        start, stop, b, linked = ends.z[a], self.target[a], self.other[a], self.linked[a]
        t = (rank + 1) / (self.count[a] + 1)
        back = np.where(linked, ends.heading[b], -ends.heading[a])
        smooth = bridge(start, ends.heading[a], stop, back, t)
        z = np.where(sharp, elbow(start, self.centre[a], stop, t), smooth)
        seen = ~linked | fragments.meet(a, b) | (np.abs(stop - start) < UNBROKEN_PX)
        if fragments.footprint is not None:
            seen |= at(fragments.footprint.ink, z) > 0
        return z, ends.width[a] * (1 - t) + ends.width[b] * t, seen
