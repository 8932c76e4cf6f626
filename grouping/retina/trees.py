"""The trees of vessels, which grow from the disc and have one kind each, and their crossings."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from grouping.core.errors import InputError
from grouping.core.records import as_xy
from grouping.core.runs import neighbour_tree
from grouping.curves.trees import (
    RIVALS,
    SPACING,
    WEAVE,
    Crossings,
    Trees,
    find_forks,
    intersections,
)
from grouping.retina.disc import Disc
from grouping.retina.lines import Lines
from grouping.retina.records import KINDS

# In units, which are a third of the mean width.
UNLIKE = 2.0  # what a parent of the other kind costs, for each of the branch's half log odds
SHORT = 12.0  # a vessel that is shorter, and ends on another, is too doubtful to count as crossing
TOUCH = 2.4  # a vessel that ends this near another's edge is taken to pass under it
ORIGIN = 0.73  # radii; what starts this near the disc's centre is the root of a tree
PARTING = 2.0  # half log odds, past which a branch and all its own leave a parent of the other kind
CERTAIN = 50.0  # half log odds of a kind that a user gives


def assemble_trees(
    lines: Lines, disc: Disc | None, unit: float, *, kinds_known: bool
) -> tuple[Lines, Trees]:
    """A parent is the nearest of the vessels that an upstream end points at.

    The lines come back with each tree of one kind.
    """
    artery = lines.artery[lines.runs.owner]

    def unlike(tip: np.ndarray, fork: np.ndarray) -> np.ndarray:
        return (artery[fork] * artery[tip] < 0) * UNLIKE * (0.5 + np.abs(artery[tip]))

    fork = find_forks(lines, 2 * np.arange(len(lines)), unit, unlike)[0]
    if disc is not None:
        fork[np.abs(lines.z[lines.runs.offsets[:-1]] - disc.z) < ORIGIN * disc.radius] = -1
    trees = Trees.of(lines, fork)
    kind = _likeliest_kinds(trees, lines.artery, PARTING if kinds_known else np.inf)
    lines = replace(lines, artery=np.where(lines.artery * kind > 0, lines.artery, 1e-3 * kind))
    return lines, _parted(lines, trees, kind)


def _likeliest_kinds(trees: Trees, evidence: np.ndarray, parting: float) -> np.ndarray:
    """1 or -1, by max-product: a branch has its parent's kind, unless `parting` is outweighed.

    So a scrap on the disc cannot give its kind to the trunks that seem to grow from it.
    """
    levels = [np.flatnonzero(trees.order == order) for order in range(1, trees.order.max() + 1)]
    total = evidence.copy()
    for level in reversed(levels):
        np.add.at(total, trees.parent[level], total[level].clip(-parting, parting))
    for level in levels:
        follows = level[np.abs(total[level]) <= parting]
        total[follows] = total[trees.parent[follows]]
    return np.where(total > 0, 1, -1)


def _parted(lines: Lines, trees: Trees, kind: np.ndarray) -> Trees:
    """A vessel leaves a parent of the other kind."""
    return Trees.of(lines, np.where(kind * kind[trees.parent] < 0, -1, trees.fork))


def with_kinds(
    lines: Lines, trees: Trees, kind: np.ndarray, given: Mapping[int, str]
) -> tuple[Lines, Trees, np.ndarray]:
    """With the kinds `given` by id, which branches follow. A vessel leaves an unlike parent."""
    said = np.full(len(lines), np.nan)
    for number, name in given.items():
        if not 1 <= number <= len(lines) or name not in KINDS:
            raise InputError(f"there is no vessel {number}, or no kind {name!r}")
        said[number - 1] = (0, 1, -1)[KINDS.index(name)]
    for order in range(1, trees.order.max() + 1):
        follows = (trees.order == order) & np.isnan(said)
        said[follows] = said[trees.parent[follows]]
    kind = np.where(np.isnan(said), kind, said).astype(np.intp)
    lines = replace(lines, artery=np.where(np.isnan(said), lines.artery, CERTAIN * kind))
    return lines, _parted(lines, trees, kind), kind


def find_crossings(lines: Lines, trees: Trees, unit: float) -> Crossings:
    """The places where one vessel passes over another, or runs under it and is lost."""
    passing = intersections(lines, trees, unit)
    tip, cover = _overlapped_tips(lines, trees, unit)
    z = np.append(passing.z, (lines.z[tip] + lines.z[cover]) / 2)
    rows = np.concatenate([passing.rows, np.column_stack([tip, cover])])
    i, j = neighbour_tree(as_xy(z)).query_pairs(WEAVE * unit / 2, output_type="ndarray").T
    pair = np.sort(lines.runs.owner[rows], 1)
    repeats = j[(pair[i] == pair[j]).all(1) & (j >= len(passing.z))]
    return Crossings(np.delete(z, repeats), np.delete(rows, repeats, 0))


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
