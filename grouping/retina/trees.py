"""Which vessel branches from which, and where vessels cross."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csgraph

from grouping.core.records import as_xy
from grouping.core.runs import adjacency, components, neighbour_tree
from grouping.retina.disc import Disc
from grouping.retina.lines import Lines

# In units, which are a third of the mean width.
SPACING = 1.5  # of the points that are searched; finer costs time and finds the same
FARTHEST_PARENT = 6.0  # the gap to a parent's edge; more mends broken masks, and joins strangers
WEAVE = 12.0  # two vessels that meet several times within this length cross once or not at all
# What a parent of the other kind costs, for each unit of the branch's half log odds: with
# evidence on kinds, and with only the guess that widths give.
UNLIKE, UNLIKE_GUESSED = 3.5, 3.0
SHORT = 12.0  # a vessel that is shorter, and ends on another, is too doubtful to count as crossing
TOUCH = 2.4  # a vessel that ends this near another's edge is taken to pass under it
RIVALS = 8  # points of other vessels that are heard at each place where a branch looks
ORIGIN = 0.73  # radii; what starts this near the disc's centre is the root of a tree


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


def assemble_trees(
    lines: Lines, disc: Disc | None, unit: float, *, kinds_known: bool
) -> tuple[Lines, Trees]:
    """A parent is the nearest of the vessels that an upstream end points at.

    The lines come back with each tree of one kind, that of its root.
    """
    count = len(lines)
    fork = _forks(lines, unit, UNLIKE if kinds_known else UNLIKE_GUESSED)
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
    strays = lines.artery * lines.artery[root] < 0
    lines = replace(
        lines, artery=np.where(strays, 1e-3 * np.sign(lines.artery[root]), lines.artery)
    )
    return lines, Trees(fork, parent, np.argsort(np.argsort(first))[tree], order)


def find_crossings(lines: Lines, trees: Trees, unit: float) -> Crossings:
    """The places where one vessel passes over another, or runs under it and is lost."""
    passing = _intersections(lines, trees, unit)
    tip, cover = _overlapped_tips(lines, trees, unit)
    z = np.append(passing.z, (lines.z[tip] + lines.z[cover]) / 2)
    rows = np.concatenate([passing.rows, np.column_stack([tip, cover])])
    i, j = neighbour_tree(as_xy(z)).query_pairs(WEAVE * unit / 2, output_type="ndarray").T
    pair = np.sort(lines.runs.owner[rows], 1)
    repeats = j[(pair[i] == pair[j]).all(1) & (j >= len(passing.z))]
    return Crossings(np.delete(z, repeats), np.delete(rows, repeats, 0))


def _intersections(lines: Lines, trees: Trees, unit: float) -> Crossings:
    """Where two centre lines cut each other, and each goes on beyond the other's edge."""
    runs, step = lines.runs, max(round(2 * SPACING * unit), 2)
    rows = np.flatnonzero(runs.rank % step == 0)
    start, chord = lines.z[rows], lines.z[runs.shifted(step)[rows]] - lines.z[rows]
    i, j = neighbour_tree(as_xy(start + chord / 2)).query_pairs(1.5 * step, output_type="ndarray").T
    i, j = (k[runs.owner[rows[i]] != runs.owner[rows[j]]] for k in (i, j))
    skew = (np.conj(chord[i]) * chord[j]).imag + 1e-12
    s, t = ((np.conj(start[j] - start[i]) * chord[k]).imag / skew for k in (j, i))
    meet = (s >= 0) & (s < 1) & (t >= 0) & (t < 1)
    z, a, b = (start[i] + s * chord[i])[meet], rows[i[meet]], rows[j[meet]]

    room = runs.room
    passes = (room[a] > lines.width[b] / 2 + unit) & (room[b] > lines.width[a] / 2 + unit)
    for branch, other in ((a, b), (b, a)):  # a branch may wander as it leaves its parent
        leaves = trees.parent[runs.owner[branch]] == runs.owner[other]
        passes &= ~leaves | (runs.rank[branch] > WEAVE * unit)
    z, a, b = z[passes], a[passes], b[passes]

    i, j = neighbour_tree(as_xy(z)).query_pairs(WEAVE * unit, output_type="ndarray").T
    same = (runs.owner[a[i]] == runs.owner[a[j]]) & (runs.owner[b[i]] == runs.owner[b[j]])
    weave = components(len(z), i[same], j[same])
    by_weave = np.lexsort((a, weave))
    size = np.bincount(weave)
    middle = by_weave[(np.cumsum(size) - (size + 1) // 2)[size % 2 == 1]]
    return Crossings(z[middle], np.column_stack([a[middle], b[middle]]))


def _forks(lines: Lines, unit: float, mismatch: float) -> np.ndarray:
    """For each vessel, the row of the line that it branches from, or -1."""
    runs, z, tips = lines.runs, lines.z, lines.runs.offsets[:-1]
    own, every = runs.owner[tips, None], np.arange(len(tips))
    inward = np.minimum(round(8 * unit), runs.sizes - 1)
    back = np.exp(1j * np.angle(z[tips] - z[tips + inward]))[:, None]
    rows = np.flatnonzero(runs.rank % max(round(SPACING * unit), 1) == 0)
    places = z[tips, None] + back * np.linspace(0, FARTHEST_PARENT * unit, 4)
    nearest = neighbour_tree(as_xy(z[rows])).query(
        as_xy(places.ravel()), range(1, min(RIVALS, len(rows)) + 1)
    )[1]
    near = rows[nearest.reshape(len(tips), -1)]

    cost = np.maximum(np.abs(z[near] - z[tips, None]) - lines.width[near] / 2 - unit, 0) / unit
    other = runs.owner[near]
    unlike = lines.artery[other] * lines.artery[own] < 0
    cost += unlike * mismatch * (0.5 + np.abs(lines.artery[own]))
    cost[other == own] = np.inf
    best = cost.argmin(1)
    return np.where(cost[every, best] < FARTHEST_PARENT, near[every, best], -1)


def _overlapped_tips(lines: Lines, trees: Trees, unit: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the tips that are lost under a vessel of another family, and of that vessel."""
    runs = lines.runs
    tips = runs.offsets[1:] - 1
    rows = np.flatnonzero(runs.rank % max(round(SPACING * unit), 1) == 0)
    ranks = range(1, min(RIVALS, len(rows)) + 1)
    distance, near = neighbour_tree(as_xy(lines.z[rows])).query(as_xy(lines.z[tips]), ranks)
    near, own = rows[near], runs.owner[tips, None]
    other = runs.owner[near]
    covers = distance < lines.width[near] / 2 + TOUCH * unit
    covers &= (other != own) & (trees.parent[other] != own) & (trees.parent[own] != other)
    lost = covers.any(1) & (runs.sizes > SHORT * unit)
    return tips[lost], near[lost, covers[lost].argmax(1)]
