"""Synaptic weights that stand for div(L∇v) on a sheet of cells (Viéville and Kornprobst).

With d the offset from cell i to its neighbour j, Taylor's formula turns Σ σ_ij (v_j − v_i) into
the operator, up to order r, when

    Σ σ_ij d_k = (div L)_k,    Σ σ_ij d_k d_l = 2 L_kl,    Σ σ_ij d^α = 0 for 2 < |α| ≤ r.

Of all such weights, those of least Σ σ_ij² are taken.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from grouping.core.errors import InputError

MAX_ORDER = 6  # past it the conditions are too ill-posed for the weights to be of use


@dataclass(frozen=True)
class Sheet:
    """Cells in rows and columns, one unit apart. Past its border a sheet is mirrored.

    Attributes
    ----------
    shape : (int, int)
        Rows and columns.
    jitter : (rows, columns, 2) array, optional
        Each cell's x and y less those of its place.
    """

    shape: tuple[int, int]
    jitter: np.ndarray | None = None

    @classmethod
    def jittered(cls, shape: tuple[int, int], amount: float = 0.2, *, seed: int = 0) -> Sheet:
        """Cells that are moved from their places at random.

        Parameters
        ----------
        shape : (int, int)
        amount : float
            The most that one is moved each way, in spacings.
        seed : int

        Returns
        -------
        Sheet

        Examples
        --------
        >>> Sheet.jittered((4, 5)).jitter.shape
        (4, 5, 2)
        """
        if not 0 <= amount <= 0.3:
            raise InputError(f"a jitter must be from 0 to 0.3 of the spacing, not {amount}")
        return cls(shape, np.random.default_rng(seed).uniform(-amount, amount, (*shape, 2)))

    @property
    def xy(self) -> np.ndarray:
        places = np.moveaxis(np.indices(self.shape)[::-1], 0, 2).astype(float)
        return places if self.jitter is None else places + self.jitter


@dataclass(frozen=True)
class Weights:
    """The operator v -> Σ σ_ij (v_j − v_i), on arrays (..., rows, columns)."""

    shape: tuple[int, int]
    sigma: np.ndarray  # (side, side) over a cell's window; then rows and columns, if cells differ

    @cached_property
    def magnitude(self) -> np.ndarray:
        """Σ_j |σ_ij|."""
        return np.asarray(sum(abs(self.sigma[place]) for place in self._others))

    @cached_property
    def _on_itself(self) -> np.ndarray:
        return -self.sigma.sum(axis=(0, 1))

    @cached_property
    def _others(self) -> list[tuple[int, ...]]:
        side = len(self.sigma)
        return [place for place in np.ndindex(side, side) if place != (side // 2,) * 2]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        radius, (rows, columns) = len(self.sigma) // 2, self.shape
        result = np.empty(values.shape, values.dtype)
        for plane, into in zip(values.reshape(-1, *self.shape), result.reshape(-1, *self.shape)):
            if self.sigma.ndim == 2:
                stencil = self.sigma.copy()
                stencil[radius, radius] = self._on_itself
                cv2.filter2D(plane, -1, stencil, into, borderType=cv2.BORDER_REFLECT)
                continue
            mirrored = cv2.copyMakeBorder(plane, *[radius] * 4, cv2.BORDER_REFLECT)
            np.multiply(self._on_itself, plane, out=into)
            for y, x in self._others:
                sigma = self.sigma[y, x].astype(values.dtype, copy=False)
                cv2.accumulateProduct(sigma, mirrored[y : y + rows, x : x + columns], into)
        return result

    def as_matrix(self) -> sparse.csr_array:
        """σ_ij, with the cells in row order. A cell's own mirror image is on the diagonal."""
        size, side = self.shape[0] * self.shape[1], len(self.sigma)
        values = np.broadcast_to(self.sigma.reshape(side**2, -1).T, (size, side**2))
        others = _windows(np.arange(size).reshape(self.shape), side // 2)
        entries = np.repeat(np.arange(size), side**2), others.ravel()
        return sparse.csr_array((values.ravel(), entries), shape=(size, size))


@dataclass(frozen=True)
class Conditions:
    """A sheet's moment conditions, solved: the least-norm weights for x, y, x², xy and y²."""

    shape: tuple[int, int]
    solutions: np.ndarray  # (5, side, side); then rows and columns, if the cells differ

    @classmethod
    def of(cls, sheet: Sheet, order: int = 2, *, locality: float = 0.0) -> Conditions:
        """With a `locality` p the norm is Σ σ_ij² |d|^2p, which favours the nearest cells."""
        if not 2 <= order <= MAX_ORDER:
            raise InputError(f"the order must be from 2 to {MAX_ORDER}, not {order}")
        side = 2 * ((order + 1) // 2) + 1
        powers = [(a, total - a) for total in range(1, order + 1) for a in range(total, -1, -1)]
        dx, dy = _offsets(sheet, side // 2)
        ease = np.maximum(np.hypot(dx, dy), 0.1) ** -locality
        monomials = np.stack([ease * dx**a * dy**b for a, b in powers], axis=-2)
        inverse = ease[..., None] * np.linalg.pinv(monomials)
        inverse[..., side**2 // 2, :] = 0  # a cell's weight on itself, which is rounding error
        solutions = np.moveaxis(inverse[..., :5], (-1, -2), (0, 1))
        return cls(sheet.shape, solutions.reshape(5, side, side, *solutions.shape[2:]))

    def weights(self, metric: ArrayLike = 1.0) -> Weights:
        """For L = `metric`: a number, a 2x2 matrix in (x, y), or (2, 2, rows, columns)."""
        tensor = np.asarray(metric) * np.eye(2) if np.ndim(metric) == 0 else np.asarray(metric)
        tensor = tensor.astype(np.result_type(tensor, np.float32), copy=False)
        if tensor.shape not in ((2, 2), (2, 2, *self.shape)):
            raise InputError(f"a metric is a number or 2x2, for all or a cell; not {tensor.shape}")
        moments = np.zeros((5, *tensor.shape[2:]), tensor.dtype)
        moments[2:] = 2 * tensor[0, 0], tensor[0, 1] + tensor[1, 0], 2 * tensor[1, 1]
        if tensor.ndim > 2:
            d_dx, d_dy = (Weights(self.shape, solution) for solution in self.solutions[:2])
            moments[:2] = d_dx(tensor[0]) + d_dy(tensor[1])
        solutions = self.solutions.astype(tensor.dtype)
        if solutions.ndim == 3:
            return Weights(self.shape, np.tensordot(solutions, moments, axes=(0, 0)))
        return Weights(self.shape, np.einsum("mab...,m...->ab...", solutions, moments))


def _windows(plane: np.ndarray, radius: int) -> np.ndarray:
    mirrored = np.pad(plane, radius, mode="symmetric")
    view = np.lib.stride_tricks.sliding_window_view(mirrored, (2 * radius + 1,) * 2)
    return view.reshape(*plane.shape, -1)


def _offsets(sheet: Sheet, radius: int) -> tuple[np.ndarray, np.ndarray]:
    """x and y from a cell to each in its window: one row for all, or a row a cell."""
    dy, dx = np.indices((2 * radius + 1,) * 2).reshape(2, -1) - float(radius)
    if sheet.jitter is None:
        return dx, dy
    rows, columns = np.indices(sheet.shape)[..., None]

    def moved(step: np.ndarray, place: np.ndarray, length: int, jitter: np.ndarray) -> np.ndarray:
        facing = 1 - 2 * ((place + step) // length % 2)  # a mirror image is moved the other way
        return step + facing * _windows(jitter, radius) - jitter[..., None]

    return (
        moved(dx, columns, sheet.shape[1], sheet.jitter[..., 0]),
        moved(dy, rows, sheet.shape[0], sheet.jitter[..., 1]),
    )
