"""Many ordered curves in one array, and arithmetic along all of them at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csgraph, csr_array
from scipy.spatial import cKDTree


@dataclass(frozen=True)
class Runs:
    """Run k is rows offsets[k] to offsets[k + 1] of some array.

    Only `sizes`, `owner` and `rank` allow for empty runs.
    """

    offsets: np.ndarray
    closed: np.ndarray

    @classmethod
    def of_sizes(cls, sizes: np.ndarray, closed: np.ndarray | None = None) -> Self:
        offsets = np.zeros(len(sizes) + 1, np.intp)
        np.cumsum(sizes, out=offsets[1:])
        return cls(offsets, np.zeros(len(sizes), bool) if closed is None else closed)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        sizes, closed = zip(*((part.sizes, part.closed) for part in parts))
        return cls.of_sizes(np.concatenate(sizes), np.concatenate(closed))

    def __len__(self) -> int:
        return len(self.closed)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def owner(self) -> np.ndarray:
        """The run of each row."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def rank(self) -> np.ndarray:
        """The place of each row within its run."""
        return np.arange(self.offsets[-1]) - self.offsets[self.owner]

    @cached_property
    def room(self) -> np.ndarray:
        """The number of rows between each row and the nearer end of its run."""
        return np.minimum(self.rank, self.sizes[self.owner] - 1 - self.rank)

    @cached_property
    def tips(self) -> np.ndarray:
        """The row at each end: run k has ends 2k (its first row) and 2k + 1 (its last)."""
        return np.column_stack([self.offsets[:-1], self.offsets[1:] - 1]).ravel()

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.offsets[:-1])

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.sum(values).T / self.sizes).T

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.offsets[:-1])

    def min(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self.offsets[:-1])

    def shifted(self, steps: np.ndarray | int) -> np.ndarray:
        """The row `steps` further on: round a closed run, and no further than an open one's end."""
        rank, size = self.rank + steps, self.sizes[self.owner]
        moved = np.minimum(np.maximum(rank, 0), size - 1)
        if self.closed.any():
            moved = np.where(self.closed[self.owner], rank % size, moved)
        return self.offsets[self.owner] + moved

    def smooth(self, values: np.ndarray, half: np.ndarray | int) -> np.ndarray:
        """The mean over `half` rows to each side. The window narrows toward an end, which stays."""
        rank, size = self.rank, self.sizes[self.owner]
        # A window of more than a quarter of a ring would shrink it.
        half = np.minimum(half, np.where(self.closed[self.owner], (size - 1) // 8, self.room))
        total = np.concatenate([[0], np.cumsum(values)])
        row = np.arange(len(values))
        laps_before, laps_after = rank < half, rank + half >= size
        window = total[row + half + 1 - laps_after * size] - total[row - half + laps_before * size]
        if self.closed.any():
            window = window + (laps_before | laps_after) * self.sum(values)[self.owner]
        return window / (2 * half + 1)

    def steps(self, z: np.ndarray) -> np.ndarray:
        """The distance from each point x + iy to the next; 0 at the end of an open run."""
        following = np.arange(1, len(z) + 1)
        following[self.offsets[1:] - 1] = np.where(
            self.closed, self.offsets[:-1], self.offsets[1:] - 1
        )
        return np.abs(z[following] - z)

    def tangents(self, z: np.ndarray, span: np.ndarray | int) -> np.ndarray:
        """The angle at each point, of the chord between the points `span` rows to each side."""
        return np.angle(z[self.shifted(span)] - z[self.shifted(-span)])

    def arcs(self, z: np.ndarray) -> np.ndarray:
        """The arc length that each point stands for; at an end, a pixel at least."""
        onward = self.steps(z)
        arc = (onward + np.concatenate([onward[:1], onward[:-1]])) / 2
        arc[self.tips] = np.maximum(arc[self.tips], 1)
        return arc

    def along(self, z: np.ndarray) -> np.ndarray:
        """The arc length from the start of its run to each point."""
        steps = self.steps(z)
        before = np.cumsum(steps) - steps
        return before - before[self.offsets[self.owner]]

    def filled(self, values: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Interpolated between the `known` rows of each run. A run with none keeps its values."""
        known = known | ~self.max(known)[self.owner]
        rows = np.arange(len(values))
        first = self.min(np.where(known, rows, len(rows)))[self.owner]
        last = self.max(np.where(known, rows, 0))[self.owner]
        return np.interp(rows.clip(first, last), rows[known], values[known])

    def select(self, keep: np.ndarray) -> tuple[Self, np.ndarray]:
        """The runs of the rows in `keep`, and the old number of each."""
        sizes = np.bincount(self.owner[keep], minlength=len(self))
        left = np.flatnonzero(sizes)
        return self.of_sizes(sizes[left], self.closed[left]), left

    def stretches(self, keep: np.ndarray) -> tuple[np.ndarray, Runs]:
        """The rows in `keep`, in order, as the runs that are left when the others are gone."""
        if keep.all():
            return np.arange(len(keep)), self
        # A ring starts just past a gap, so that every stretch is contiguous.
        gap = self.max(np.where(keep, -1, self.rank))
        rows = self.shifted(np.where(self.closed, gap + 1, 0)[self.owner])
        keep = keep[rows]
        first = keep & ((self.rank == 0) | ~np.roll(keep, 1))
        offsets = np.append(np.flatnonzero(first[keep]), np.count_nonzero(keep))
        return rows[keep], Runs(offsets, (self.closed & (gap < 0))[self.owner[first]])


def sum_by(group: np.ndarray, z: np.ndarray, count: int = 0) -> np.ndarray:
    """`np.bincount` for complex weights."""
    return np.bincount(group, z.real, count) + 1j * np.bincount(group, z.imag, count)


def adjacency(
    count: int, a: np.ndarray, b: np.ndarray, weight: np.ndarray | None = None
) -> csr_array:
    """The directed graph with an edge from each a to its b, of `weight` or 1."""
    rows = Runs.of_sizes(np.bincount(a, minlength=count)).offsets.astype(np.int32)
    order = np.argsort(a, kind="stable")
    weight = np.ones(len(a)) if weight is None else weight[order]
    return csr_array((weight, b[order].astype(np.int32), rows), shape=(count, count))


def components(count: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The connected component of each of `count` nodes, given edges a-b, by its first node.

    Trees are hooked together and flattened. On the small graphs that most calls have, that takes
    about half of SciPy's time.
    """
    root = np.arange(count)
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while ((above := root[root]) != root).any():
            root = above
        a, b = root[a], root[b]
        a, b = a[apart := a != b], b[apart]
    return (np.cumsum(root == np.arange(count)) - 1)[root]


def order_chains(count: int, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, Runs]:
    """The nodes of paths and rings in order, given edges a-b, at most two to a node.

    A ring is opened at the edge of it that is listed last.
    """
    chain = components(count, a, b)
    sizes = np.bincount(chain)
    closed = np.bincount(chain[a], minlength=len(sizes)) == sizes
    if closed.any():
        last_edge = np.zeros(len(sizes), np.intp)
        np.maximum.at(last_edge, chain[a], np.arange(len(a)))
        a, b = np.delete(a, last_edge[closed]), np.delete(b, last_edge[closed])
    tips = np.flatnonzero(np.bincount(np.concatenate([a, b]), minlength=count) < 2)
    first = np.full(len(sizes), count)
    np.minimum.at(first, chain[tips], tips)
    # One search from an extra node, joined to a tip of every chain, walks them all.
    root = np.full(len(first), count)
    graph = adjacency(count + 1, np.concatenate([a, b, root]), np.concatenate([b, a, first]))
    found = csgraph.breadth_first_order(graph, count, return_predecessors=False)[1:]
    order = found[np.argsort(chain[found], kind="stable")].astype(np.intp)
    return order, Runs.of_sizes(sizes, closed)


def best_pairs(count: int, a: np.ndarray, b: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """Which edges a-b are taken, from the highest `merit` down, while both their nodes are free."""
    taken, busy = np.zeros(len(a), bool), np.zeros(count, bool)
    left = np.argsort(-merit, kind="stable")
    while len(left):
        one, other, place = a[left], b[left], np.arange(len(left))
        best = np.full(count, len(left))
        np.minimum.at(best, one, place)
        np.minimum.at(best, other, place)
        mutual = (best[one] == place) & (best[other] == place)
        taken[left[mutual]] = busy[one[mutual]] = busy[other[mutual]] = True
        left = left[~(busy[one] | busy[other])]
    return taken


def neighbour_tree(xy: np.ndarray) -> cKDTree:
    """A k-d tree that is quick to build, since each is asked only once or twice."""
    return cKDTree(xy, balanced_tree=False, compact_nodes=False)
