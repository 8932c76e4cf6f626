"""Follow the winning links, and string fragments and completions into curves."""

from dataclasses import dataclass

import numpy as np

from grouping.curves.completion import bridge, elbow
from grouping.curves.runs import Runs, order_chains
from grouping.graph.records import Graph, LinkKind
from grouping.lift.tones import at

UNBROKEN_PX = 2.5  # a shorter completion is no gap


@dataclass(frozen=True)
class Chains:
    """Fragments in order along their curves: a row a fragment, a run a curve."""

    runs: Runs
    entry: np.ndarray  # the end by which the curve enters the fragment, which is `entry // 2`
    link: np.ndarray  # the link by which it leaves, or -1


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


def follow(graph: Graph) -> Chains:
    """The chains of fragments that the winning links make."""
    count, won = len(graph.ends.z), np.flatnonzero(graph.won)
    a = np.concatenate([np.arange(0, count, 2), graph.links.a[won]])
    b = np.concatenate([np.arange(1, count, 2), graph.links.b[won]])
    order, ends = order_chains(count, a, b)
    link = np.full(count, -1)
    link[graph.links.a[won]] = link[graph.links.b[won]] = won
    entry = order[::2]
    closed = ends.closed | graph.fragments.runs.closed[order[ends.offsets[:-1]] // 2]
    return Chains(Runs(ends.offsets // 2, closed), entry, link[entry ^ 1])


def string_curves(graph: Graph) -> Curves:
    """Every chain as one ordered curve, completed across its links and up to its junctions."""
    fragments, ends, chains = graph.fragments, graph.ends, follow(graph)
    entry, leave = chains.entry, chains.entry ^ 1
    following = graph.partner[leave]

    # Each fragment is three pieces: a lead from a junction, itself, and a link or a lead out.
    centre = np.append(fragments.centre, 0)[fragments.junction]
    onto = np.maximum(((centre - ends.z) * np.conj(ends.heading)).real, 0)
    lead = np.where((graph.partner < 0) & (fragments.junction >= 0), onto, 0)
    target = np.where(following >= 0, ends.z[following], (ends.z + lead * ends.heading)[leave])
    span = np.abs(target - ends.z[leave])
    after = np.where(following >= 0, np.ceil(span) // 2 * 2 + 1, lead[leave])
    sizes = np.column_stack([lead[entry], fragments.runs.sizes[entry // 2], after]).astype(np.intp)
    pieces = Runs.of_sizes(sizes.ravel())
    total = pieces.offsets[-1]
    z, width, point = np.empty(total, complex), np.empty(total), np.full(total, -1)
    seen, part = np.ones(total, bool), pieces.owner % 3

    def rows_of(which: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = np.flatnonzero(part == which)
        return rows, pieces.owner[rows] // 3, pieces.rank[rows]

    rows, k, rank = rows_of(0)
    z[rows] = ends.z[entry[k]] + (sizes[k, 0] - rank) * ends.heading[entry[k]]
    width[rows] = ends.width[entry[k]]

    rows, k, rank = rows_of(1)
    own = fragments.runs.tips[entry][k] + (1 - 2 * (entry & 1))[k] * rank
    z[rows], width[rows], point[rows] = fragments.points.z[own], fragments.points.width[own], own

    rows, k, rank = rows_of(2)
    t, a, linked = (rank + 1) / (sizes[k, 2] + 1), leave[k], following[k] >= 0
    b = np.where(linked, following[k], a)
    back = np.where(linked, ends.heading[b], -ends.heading[a])
    smooth = bridge(ends.z[a], ends.heading[a], target[k], back, t)
    sharp = np.append(graph.links.kind, -1)[chains.link[k]] == LinkKind.CORNER
    z[rows] = np.where(sharp, elbow(ends.z[a], centre[a], target[k], t), smooth)
    width[rows] = ends.width[a] * (1 - t) + ends.width[b] * t
    meet = (fragments.junction[a] == fragments.junction[b]) & (fragments.junction[a] >= 0)
    seen[rows] = meet | ~linked | (span[k] < UNBROKEN_PX)
    if fragments.footprint is not None:
        seen[rows] |= at(fragments.footprint.ink, z[rows]) > 0
    if fragments.kind == "induced":
        seen[:] = False

    runs = Runs(pieces.offsets[3 * chains.runs.offsets], chains.runs.closed)
    return Curves(runs, z, width, seen, point, chains)
