"""Which line branches from which, and where lines cross."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csgraph

from grouping.core.arrays import where_lines_meet
from grouping.core.records import as_xy
from grouping.core.runs import adjacency, components, neighbour_tree
from grouping.curves.centre_lines import CentreLines

# In units, which are a third of the mean width.
SPACING = 1.5  # of the points that are searched; finer costs time and finds the same
FARTHEST_PARENT = 6.0  # the gap to a parent's edge; more mends broken masks, and joins strangers
WEAVE = 12.0  # two lines that meet several times within this length cross once or not at all
RIVALS = 8  # points of other lines that are heard at each place where a branch looks


@dataclass(frozen=True)
class Trees:
    """A row a line."""

    fork: np.ndarray  # the row of the lines at which it leaves its parent; -1 for a root
    parent: np.ndarray  # -1 for a root
    tree: np.ndarray  # from 0, in the order of their most salient lines
    order: np.ndarray  # 0 for a root, 1 for its branches, and so on

    @classmethod
    def of(cls, lines: CentreLines, fork: np.ndarray) -> Self:
        """Of lines that would be each other's ancestors, the most salient is the root."""
        count, fork, branch = len(lines), fork.copy(), np.flatnonzero(fork >= 0)
        links = adjacency(count, branch, lines.runs.owner[fork[branch]])
        ring = csgraph.connected_components(links, connection="strong")[1]
        _, first, size = np.unique(ring, return_index=True, return_counts=True)
        fork[first[size > 1]] = -1

        parent = np.where(fork >= 0, lines.runs.owner[fork], -1)
        order, root = (parent >= 0).astype(np.intp), np.where(parent >= 0, parent, np.arange(count))
        while (root[root] != root).any():
            order, root = order + order[root], root[root]
        _, first, tree = np.unique(root, return_index=True, return_inverse=True)
        return cls(fork, parent, np.argsort(np.argsort(first))[tree], order)


@dataclass(frozen=True)
class Crossings:
    z: np.ndarray
    rows: np.ndarray  # (n, 2): the row of each of the two lines there

    def angles(self, lines: CentreLines, stretch: float = 1.0) -> np.ndarray:
        """In degrees, from 0 to 90, where a pixel is `stretch` times as high as it is wide."""
        courses = lines.courses(self.rows)
        one, other = (courses.real + 1j * stretch * courses.imag).T
        return np.degrees(np.abs(np.angle((one * np.conj(other)) ** 2)) / 2)


def find_forks(
    lines: CentreLines,
    ends: np.ndarray,
    unit: float,
    unlike: Callable[[np.ndarray, np.ndarray], np.ndarray | float],
) -> tuple[np.ndarray, np.ndarray]:
    """For each of the `ends`: the row of the nearest line that it points at, or -1; and its cost.

    `unlike` gives what it costs besides the gap, in units, from the rows of a tip and of a fork.
    """
    runs, z, tips = lines.runs, lines.z, lines.runs.tips[ends]
    own, every = runs.owner[tips, None], np.arange(len(tips))
    inward = np.minimum(round(8 * unit), runs.sizes[ends // 2] - 1) * (1 - 2 * (ends & 1))
    back = np.exp(1j * np.angle(z[tips] - z[tips + inward]))[:, None]
    rows = np.flatnonzero(runs.rank % max(round(SPACING * unit), 1) == 0)
    places = z[tips, None] + back * np.linspace(0, FARTHEST_PARENT * unit, 4)
    nearest = neighbour_tree(as_xy(z[rows])).query(
        as_xy(places.ravel()), range(1, min(RIVALS, len(rows)) + 1)
    )[1]
    near = rows[nearest.reshape(len(tips), -1)]

    cost = np.maximum(np.abs(z[near] - z[tips, None]) - lines.width[near] / 2 - unit, 0) / unit
    cost += unlike(tips[:, None], near)
    cost[runs.owner[near] == own] = np.inf
    best = cost.argmin(1)
    return np.where(cost[every, best] < FARTHEST_PARENT, near[every, best], -1), cost[every, best]


def intersections(lines: CentreLines, trees: Trees, unit: float) -> Crossings:
    """Where two centre lines cut each other, and each goes on beyond the other's edge."""
    runs, step = lines.runs, max(round(2 * SPACING * unit), 2)
    rows = np.flatnonzero(runs.rank % step == 0)
    start, chord = lines.z[rows], lines.z[runs.shifted(step)[rows]] - lines.z[rows]
    i, j = neighbour_tree(as_xy(start + chord / 2)).query_pairs(1.5 * step, output_type="ndarray").T
    i, j = (k[runs.owner[rows[i]] != runs.owner[rows[j]]] for k in (i, j))
    s, t, _ = where_lines_meet(start[j] - start[i], chord[i], chord[j])
    meet = (s >= 0) & (s < 1) & (t >= 0) & (t < 1)
    z, a, b = (start[i] + s * chord[i])[meet], rows[i[meet]], rows[j[meet]]

    room = np.where(runs.closed[runs.owner], np.inf, runs.room)
    passes = (room[a] > lines.width[b] / 2 + unit) & (room[b] > lines.width[a] / 2 + unit)
    for branch, other in ((a, b), (b, a)):  # a branch may wander as it leaves its parent
        leaves = trees.parent[runs.owner[branch]] == runs.owner[other]
        passes &= ~leaves | (np.abs(z - lines.z[trees.fork[runs.owner[branch]]]) > WEAVE * unit)
    z, a, b = z[passes], a[passes], b[passes]

    i, j = neighbour_tree(as_xy(z)).query_pairs(WEAVE * unit, output_type="ndarray").T
    same = (runs.owner[a[i]] == runs.owner[a[j]]) & (runs.owner[b[i]] == runs.owner[b[j]])
    weave = components(len(z), i[same], j[same])
    by_weave = np.lexsort((a, weave))
    size = np.bincount(weave)
    middle = by_weave[(np.cumsum(size) - (size + 1) // 2)[size % 2 == 1]]
    return Crossings(z[middle], np.column_stack([a[middle], b[middle]]))
