"""Leading eigenpairs of an affinity: a sparse, symmetric matrix without negative entries.

A single Lanczos vector can miss copies of a repeated eigenvalue without any sign of it, and
affinities are full of those: equal curves, circles, pieces that do not touch. So each connected
component is solved alone, small ones densely, and large ones by Lanczos with a check for missed
pairs or, where the top of the spectrum is crowded, by a shift-inverted block method.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from grouping.core.errors import InputError
from grouping.spectral.blocks import MOST_ENTRIES, Entries, dense_blocks
from grouping.spectral.davidson import TOLERANCE, block_davidson
from grouping.spectral.lanczos import checked_lanczos

DENSE_SIZE = 200  # points; up to about here LAPACK is quicker than iterating
_POWER_STEPS = 12  # more give a tighter bound on the top eigenvalue, at one product each


@dataclass(frozen=True)
class Spectrum:
    """Eigenvalues from the largest down, and their orthonormal eigenvectors, a column each."""

    values: np.ndarray
    vectors: np.ndarray


def leading_eigenpairs(
    affinity: sparse.sparray | ArrayLike, count: int, *, normalised: bool = False
) -> Spectrum:
    """The largest eigenpairs of an affinity.

    Each residual is checked to be within TOLERANCE of the largest eigenvalue. Each vector lives on
    one component and has its largest entry positive. The same input gives the same output.

    Parameters
    ----------
    affinity : (n, n) sparse array or array_like
        A: symmetric, without negative entries.
    count : int
        The number of pairs; fewer come back if A is smaller.
    normalised : bool
        Decompose D^-½ A D^-½, with D the row sums, as spectral clustering does.

    Returns
    -------
    Spectrum
        `values` (k,) from the largest down, and `vectors` (n, k).

    References
    ----------
    von Luxburg (2007), in the bibliography of the manual.

    Examples
    --------
    >>> leading_eigenpairs([[0, 2], [2, 0]], 1).values
    array([2.])
    """
    blocks = _Blocks.of(affinity, normalised)
    found: list[tuple[float, np.ndarray, np.ndarray]] = []
    for batch in blocks.batches(by_bound=True):
        # Once there are enough pairs, most components cannot hold a larger one.
        least = found[-1][0] if found and len(found) == count else -np.inf
        batch = batch[blocks.bounds[batch] > least + TOLERANCE * blocks.bounds.max() / 2]
        for rows, part in blocks.solve(batch, count, least):
            found += [(v, rows, u) for v, u in zip(part.values, part.vectors.T) if v > least]
        found = sorted(found, key=lambda pair: -pair[0])[:count]
    vectors = np.zeros((len(blocks.rows), len(found)))
    for column, (_, rows, vector) in enumerate(found):
        vectors[rows, column] = vector
    return Spectrum(np.array([pair[0] for pair in found]), vectors)


def component_eigenpairs(
    affinity: sparse.sparray | ArrayLike,
    count: int,
    *,
    normalised: bool = False,
    above: float = -np.inf,
) -> Iterator[tuple[np.ndarray, Spectrum]]:
    """For each connected component, its rows and up to `count` leading pairs `above` a value."""
    blocks = _Blocks.of(affinity, normalised)
    for batch in blocks.batches(by_bound=False):
        for rows, part in blocks.solve(batch[blocks.bounds[batch] > above], count, above):
            if len(part.values):
                yield rows, part


def top_eigenpairs(component: np.ndarray, affinity: Entries) -> tuple[np.ndarray, np.ndarray]:
    """The top eigenpair of every small `component` at once: for each row, its value and its entry.

    By Perron and Frobenius each of these vectors has one sign, which is made positive.
    """
    values, vectors = np.empty((2, len(component) + 1))  # the last slot takes the padding
    for blocks, rows in dense_blocks(component, affinity):
        spectrum, bases = np.linalg.eigh(blocks)
        values[rows], vectors[rows] = spectrum[:, -1:], np.abs(bases[:, :, -1])
    return values[:-1], vectors[:-1]


def as_affinity(affinity: sparse.sparray | ArrayLike) -> sparse.csr_array:
    """A checked matrix of floats, without stored zeros, which would count as links."""
    matrix = sparse.csr_array(affinity, dtype=float)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an affinity must be square, not of shape {matrix.shape}")
    least, most = matrix.data.min(initial=1), matrix.data.max(initial=0)
    if not (least >= 0 and most < np.inf):
        raise InputError("an affinity must hold finite weights of 0 or more")
    probe = np.random.default_rng(0).random(matrix.shape[0])
    if not np.allclose(matrix @ probe, matrix.T @ probe, rtol=TOLERANCE / 10, atol=0):
        raise InputError("an affinity must be symmetric; pass (A + A.T) / 2")
    if least == 0 or not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix


@dataclass(frozen=True)
class _Blocks:
    """A matrix as its connected components, each with a bound on its top eigenvalue."""

    matrix: sparse.csr_array
    normalised: bool
    rows: np.ndarray  # sorted by component
    starts: np.ndarray
    sizes: np.ndarray
    bounds: np.ndarray
    place: np.ndarray  # of each row within its component

    @classmethod
    def of(cls, affinity: sparse.sparray | ArrayLike, normalised: bool) -> _Blocks:
        matrix = as_affinity(affinity)
        # In a symmetric graph the strong components are the same, and need no transpose.
        total, labels = connected_components(matrix, connection="strong")
        rows, sizes = np.argsort(labels, kind="stable"), np.bincount(labels, minlength=total)
        starts = np.cumsum(sizes) - sizes
        place = np.empty(len(rows), np.int32)
        place[rows] = np.arange(len(rows)) - np.repeat(starts, sizes)

        guess = np.ones(len(rows))
        image = matrix @ guess
        if normalised:
            scale = np.divide(1, np.sqrt(image), out=np.zeros(len(rows)), where=image > 0)
            weights = matrix.data * scale[matrix.indices] * np.repeat(scale, np.diff(matrix.indptr))
            matrix = sparse.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)
            ratios = (image > 0).astype(float)
        else:
            for _ in range(_POWER_STEPS):
                guess = image / max(image.max(initial=0), 1e-300) + 1e-100
                image = matrix @ guess
            ratios = image / guess
        # Collatz and Wielandt: for any positive x, no eigenvalue exceeds the largest (Ax)_i / x_i.
        bounds = np.zeros(total)
        np.maximum.at(bounds, labels, ratios)
        return cls(matrix, normalised, rows, starts, sizes, bounds, place)

    def batches(self, *, by_bound: bool) -> Iterator[np.ndarray]:
        """Components to solve together: small ones of one size, or one large one."""
        order = np.lexsort((-self.bounds, self.sizes))
        runs = np.split(order, np.flatnonzero(np.diff(self.sizes[order])) + 1)
        batches = []
        for run in filter(len, runs):
            size = self.sizes[run[0]]
            room = 1 if size > DENSE_SIZE else MOST_ENTRIES // size**2
            batches += np.split(run, range(room, len(run), room))
        if by_bound:
            batches.sort(key=lambda batch: (-self.bounds[batch[0]], -self.sizes[batch[0]]))
        return iter(batches)

    def solve(
        self, batch: np.ndarray, count: int, above: float
    ) -> Iterator[tuple[np.ndarray, Spectrum]]:
        if count < 1:
            raise InputError(f"the number of eigenpairs must be 1 or more, not {count}")
        if not len(batch):
            return
        size = self.sizes[batch[0]]
        rows = self.rows[self.starts[batch, None] + np.arange(size)]
        stacked = self.matrix
        if size < len(self.rows):
            slab = self.matrix[rows.ravel()]
            entries = slab.data, self.place[slab.indices], slab.indptr
            stacked = sparse.csr_array(entries, shape=(rows.size, size))
        if size <= max(DENSE_SIZE, 12 * count):
            values, vectors = np.linalg.eigh(stacked.toarray().reshape(-1, size, size))
            values, vectors = values[:, ::-1][:, :count], vectors[:, :, ::-1][:, :, :count]
        else:
            # Normalising packs the slow modes of every curve against 1, which stalls Lanczos.
            found = None if self.normalised else checked_lanczos(stacked, count)
            found = found or block_davidson(stacked, count, self.bounds[batch[0]], above)
            values, vectors = found[0][None], found[1][None]
        peaks = np.take_along_axis(vectors, abs(vectors).argmax(axis=1)[:, None], axis=1)
        for own_rows, own_values, own_vectors in zip(rows, values, vectors * np.sign(peaks)):
            kept = own_values > above
            yield own_rows, Spectrum(own_values[kept], own_vectors[:, kept])
