"""Which vessel branches from which, and where vessels cross."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import cKDTree

from grouping.curves.runs import adjacency, components
from grouping.records import as_xy
from grouping.retina.disc import Disc
from grouping.retina.lines import Lines

# In units, which are a third of the mean width.
SPACING = 1.5  # of the points that are searched; finer costs time and finds the same
FARTHEST_PARENT = 9.0  # the gap to a parent's edge; more mends broken masks, and joins strangers
ASIDE = 1.0  # what a step off the branch's own course costs, against one along it
THINNER = 6.0  # what a parent costs for each unit of log width that it lacks to its branch
WEAVE = 12.0  # two vessels that meet several times within this length cross once or not at all
RIVALS = 8  # points of other vessels that are heard at each place where a branch looks
ORIGIN = 0.5  # radii; what starts this near the disc's centre is the root of a tree


@dataclass(frozen=True)
class Trees:
    """A row a vessel."""

    fork: np.ndarray  # the row of the lines at which it leaves its parent; -1 for a root
    parent: np.ndarray  # -1 for a root
    tree: np.ndarray  # from 0, in the order of their most salient vessels
    order: np.ndarray  # 0 for a root, 1 for its branches, and so on


@dataclass(frozen=True)
class Crossings:
    z: np.ndarray
    rows: np.ndarray  # (n, 2): the row of each of the two lines there


def assemble_trees(lines: Lines, kind: np.ndarray, disc: Disc | None, unit: float) -> Trees:
    """A parent is what a vessel's upstream end points at. `kind` is 1, -1, or 0 if unknown."""
    count = len(lines)
    fork = _forks(lines, kind, unit)
    if disc is not None:
        fork[np.abs(lines.z[lines.runs.offsets[:-1]] - disc.z) < ORIGIN * disc.radius] = -1
    # Vessels that are each other's ancestors: the most salient of them is the root.
    branch = np.flatnonzero(fork >= 0)
    links = adjacency(count, branch, lines.runs.owner[fork[branch]])
    ring = csgraph.connected_components(links, connection="strong")[1]
    _, first, size = np.unique(ring, return_index=True, return_counts=True)
    fork[first[size > 1]] = -1

    parent = np.where(fork >= 0, lines.runs.owner[fork], -1)
    order, root = (parent >= 0).astype(np.intp), np.where(parent >= 0, parent, np.arange(count))
    while (root[root] != root).any():
        order, root = order + order[root], root[root]
    _, first, tree = np.unique(root, return_index=True, return_inverse=True)
    return Trees(fork, parent, np.argsort(np.argsort(first))[tree], order)


def find_crossings(lines: Lines, trees: Trees, unit: float) -> Crossings:
    """The places where one centre line passes over another, and both go on beyond its edge."""
    runs, step = lines.runs, max(round(2 * SPACING * unit), 2)
    rows = np.flatnonzero(runs.rank % step == 0)
    start, chord = lines.z[rows], lines.z[runs.shifted(step)[rows]] - lines.z[rows]
    i, j = _tree(start + chord / 2).query_pairs(1.5 * step, output_type="ndarray").T
    i, j = (k[runs.owner[rows[i]] != runs.owner[rows[j]]] for k in (i, j))
    skew = (np.conj(chord[i]) * chord[j]).imag + 1e-12
    s, t = ((np.conj(start[j] - start[i]) * chord[k]).imag / skew for k in (j, i))
    meet = (s >= 0) & (s < 1) & (t >= 0) & (t < 1)
    z, a, b = (start[i] + s * chord[i])[meet], rows[i[meet]], rows[j[meet]]

    room = np.minimum(runs.rank, runs.sizes[runs.owner] - 1 - runs.rank)
    passes = (room[a] > lines.width[b] / 2 + unit) & (room[b] > lines.width[a] / 2 + unit)
    for branch, other in ((a, b), (b, a)):  # a branch may wander as it leaves its parent
        leaves = trees.parent[runs.owner[branch]] == runs.owner[other]
        passes &= ~leaves | (runs.rank[branch] > WEAVE * unit)
    z, a, b = z[passes], a[passes], b[passes]

    i, j = _tree(z).query_pairs(WEAVE * unit, output_type="ndarray").T
    same = (runs.owner[a[i]] == runs.owner[a[j]]) & (runs.owner[b[i]] == runs.owner[b[j]])
    weave = components(len(z), i[same], j[same])
    by_weave = np.lexsort((a, weave))
    size = np.bincount(weave)
    middle = by_weave[(np.cumsum(size) - (size + 1) // 2)[size % 2 == 1]]
    return Crossings(z[middle], np.column_stack([a[middle], b[middle]]))


def _tree(z: np.ndarray) -> cKDTree:
    return cKDTree(as_xy(z), balanced_tree=False, compact_nodes=False)


def _forks(lines: Lines, kind: np.ndarray, unit: float) -> np.ndarray:
    runs, z = lines.runs, lines.z
    first, own = runs.offsets[:-1], np.arange(len(lines))[:, None]
    behind = np.minimum(first + round(8 * unit), runs.offsets[1:] - 1)
    back = np.exp(1j * np.angle(z[first] - z[behind]))
    rows = np.flatnonzero(runs.rank % max(round(SPACING * unit), 1) == 0)
    places = z[first, None] + back[:, None] * np.linspace(0, FARTHEST_PARENT * unit, 4)
    nearest = _tree(z[rows]).query(as_xy(places.ravel()), range(1, min(RIVALS, len(rows)) + 1))[1]
    near = rows[nearest.reshape(len(lines), -1)]

    offset = (z[near] - z[first, None]) * np.conj(back[:, None])
    gap = np.maximum(np.abs(offset) - lines.width[near] / 2 - unit, 0)
    aside = np.abs(offset - np.maximum(offset.real, 0))
    thinner = np.log((runs.mean(lines.width)[:, None] + unit) / (lines.width[near] + unit))
    cost = (gap + ASIDE * aside) / unit + THINNER * np.maximum(thinner, 0)
    other = runs.owner[near]
    cost[(other == own) | (kind[other] * kind[own] < 0)] = np.inf
    best = cost.argmin(1)[:, None]
    return np.where(cost[own, best] < FARTHEST_PARENT, near[own, best], -1).ravel()
