"""The metric that a bank of receptive profiles induces (Montobbio, Citti and Sarti).

A cell is a filter of the bank at a place. Arrays over pairs of cells are (p, q, dy, dx): filter p
at the origin and filter q moved by (dx, dy), with no move at the centre.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, sparse
from scipy.sparse.csgraph import dijkstra

from grouping.core.errors import InputError
from grouping.kernels.lobes import central_lobes

MAX_ENTRIES = 30_000_000  # of K, and links of the graph of chains: about 1 GB


def gabor_bank(wavelength: float, sigma: float, *, orientations: int = 16) -> np.ndarray:
    """Complex filters exp(2πi·u/λ − r²/2σ²) round the full circle, with θ across the stripes.

    Parameters
    ----------
    wavelength, sigma : float
        λ and σ, in px.
    orientations : int
        Their number round the full circle.

    Returns
    -------
    (orientations, side, side) complex array
        The side is 7σ, rounded up to an odd number.

    References
    ----------
    Montobbio (2019), in the bibliography of the manual.

    Examples
    --------
    >>> gabor_bank(8, 2).shape
    (16, 15, 15)
    """
    if not (2 < wavelength < np.inf and 0 < sigma <= 64 and orientations >= 1):
        raise InputError("Gabor filters need a wavelength over 2 px and a width of up to 64 px")
    radius = int(np.ceil(3.5 * sigma))
    y, x = np.indices((2 * radius + 1,) * 2) - radius
    theta = 2 * np.pi * np.arange(orientations)[:, None, None] / orientations
    across = x * np.cos(theta) + y * np.sin(theta)
    return np.exp(2j * np.pi * across / wavelength - (x**2 + y**2) / (2 * sigma**2))


@dataclass(frozen=True)
class ProfileMetric:
    """K(p, q) = Re⟨ψp, ψq⟩ for a bank, and the geometry that follows from it.

    Attributes
    ----------
    correlation : (p, q, dy, dx) array
        K. `distance`, `patches` and `transition` have its shape.

    References
    ----------
    Montobbio (2019), in the bibliography of the manual.
    """

    correlation: np.ndarray

    @classmethod
    def of(cls, bank: ArrayLike) -> ProfileMetric:
        """The metric of a bank of real or complex filters.

        Parameters
        ----------
        bank : (filter, row, column) or (filter, channel, row, column) array_like

        Returns
        -------
        ProfileMetric

        References
        ----------
        Montobbio (2019), in the bibliography of the manual.

        Examples
        --------
        >>> ProfileMetric.of(gabor_bank(8, 2, orientations=4)).correlation.shape
        (4, 4, 29, 29)
        """
        filters = _checked(bank)
        size = [2 * side - 1 for side in filters.shape[2:]]
        spectra = fft.fft2(filters, size)
        products = np.einsum("pcij,qcij->pqij", spectra, spectra.conj())
        return cls(fft.fftshift(fft.ifft2(products).real, axes=(2, 3)))

    @cached_property
    def energies(self) -> np.ndarray:
        """t = ‖ψ‖² of each filter."""
        rows, columns = self.correlation.shape[2:]
        return self.correlation[:, :, rows // 2, columns // 2].diagonal()

    @cached_property
    def distance(self) -> np.ndarray:
        """d = ‖ψp − ψq‖, so d² = 2(t − K) where the filters have one norm."""
        both = np.add.outer(self.energies, self.energies)[:, :, None, None]
        return np.sqrt(np.maximum(both - 2 * self.correlation, 0))

    @cached_property
    def patches(self) -> np.ndarray:
        """Whether q is in p's patch: the lobe of K around its peak. It holds both ways round."""
        return central_lobes(self.correlation)

    @cached_property
    def transition(self) -> np.ndarray:
        """K on the patches, freed of the filters' density and scaled to sum to 1 for each p."""
        kernel = self.correlation * self.patches
        density = kernel.sum(axis=(1, 2, 3))
        kernel /= np.outer(density, density)[:, :, None, None]
        return kernel / kernel.sum(axis=(1, 2, 3), keepdims=True)

    def global_distance(self, source: int, radius: int) -> np.ndarray:
        """The length of the shortest chain through patches, from one cell to each other.

        Parameters
        ----------
        source : int
            The filter at the origin.
        radius : int
            Chains stay within this many px each way.

        Returns
        -------
        (q, dy, dx) array
            Infinite where there is no chain.

        References
        ----------
        Montobbio (2019), in the bibliography of the manual.

        Examples
        --------
        >>> metric = ProfileMetric.of(gabor_bank(8, 2, orientations=4))
        >>> float(metric.global_distance(0, 3)[0, 3, 3])
        0.0
        """
        self._check_source(source, radius)
        side = 2 * radius + 1
        p, q, dy, dx = np.nonzero(self.patches)
        if len(p) * side**2 > MAX_ENTRIES:
            raise InputError(f"a radius of {radius} px gives this bank too many chains to search")
        lengths = self.distance[p, q, dy, dx] + 1e-300  # a length of 0 would be no link
        y = np.arange(side)[:, None] + dy - self.correlation.shape[2] // 2
        x = np.arange(side)[:, None] + dx - self.correlation.shape[3] // 2
        inside = ((y >= 0) & (y < side))[:, None] & ((x >= 0) & (x < side))

        # With cells in the order (row, column, filter) the links come out sorted by their start.
        count = len(self.correlation)
        ends = (y * side * count).astype(np.int32)[:, None] + (x * count + q).astype(np.int32)
        links = np.add.reduceat(inside, np.searchsorted(p, range(count)), axis=2, dtype=np.int32)
        graph = sparse.csr_array(
            (
                np.broadcast_to(lengths, inside.shape)[inside],
                ends[inside],
                np.r_[0, links.cumsum()],
            ),
            shape=(links.size, links.size),
        )
        found = dijkstra(graph, indices=(radius * side + radius) * count + source)
        return found.reshape(side, side, count).transpose(2, 0, 1)

    def connectivity(self, source: int, radius: int, *, steps: int) -> np.ndarray:
        """The chance that a walk from one cell is at each other after some steps.

        Parameters
        ----------
        source : int
            The filter at the origin.
        radius : int
            In px each way.
        steps : int

        Returns
        -------
        (q, dy, dx) array

        References
        ----------
        Montobbio (2019), in the bibliography of the manual.

        Examples
        --------
        >>> metric = ProfileMetric.of(gabor_bank(8, 2, orientations=4))
        >>> metric.connectivity(0, 10, steps=2).shape
        (4, 21, 21)
        """
        self._check_source(source, radius)
        start = np.zeros((len(self.correlation), 2 * radius + 1, 2 * radius + 1))
        start[source, radius, radius] = 1
        arriving = self.transition.transpose(1, 0, 2, 3)[:, :, ::-1, ::-1]
        # Large patches are applied by FFT, whose rounding can be negative.
        return np.maximum(_iterate(arriving, start, steps, cv2.BORDER_CONSTANT), 0)

    def propagate(self, activity: np.ndarray, *, steps: int) -> np.ndarray:
        """Let each cell take its patch's mean, some times over.

        Parameters
        ----------
        activity : (filter, row, column) array
        steps : int

        Returns
        -------
        (filter, row, column) array

        References
        ----------
        Montobbio (2019), in the bibliography of the manual.

        Examples
        --------
        >>> metric = ProfileMetric.of(gabor_bank(8, 2, orientations=4))
        >>> metric.propagate(np.ones((4, 30, 30)), steps=1).shape
        (4, 30, 30)
        """
        if activity.ndim != 3 or len(activity) != len(self.correlation):
            raise InputError(f"the activity needs a plane a filter, not the shape {activity.shape}")
        return _iterate(self.transition, activity.astype(np.float32), steps, cv2.BORDER_REFLECT)

    def _check_source(self, source: int, radius: int) -> None:
        if not (0 <= source < len(self.correlation) and radius >= 0):
            raise InputError(
                f"the source must be from 0 to {len(self.correlation) - 1}, the radius 0 or more"
            )


def bank_response(bank: ArrayLike, grey: np.ndarray) -> np.ndarray:
    """|⟨ψ, image⟩| for each filter, less its mean, at each pixel. Channels all see the grey."""
    filters = _checked(bank).sum(axis=1)
    size = abs(filters)
    filters = filters - size * (
        filters.sum(axis=(1, 2), keepdims=True) / (size.sum(axis=(1, 2), keepdims=True) + 1e-300)
    )
    tones = np.asarray(grey, np.float32)
    return np.array(
        [np.hypot(*(cv2.filter2D(tones, -1, part) for part in (f.real, f.imag))) for f in filters]
    )


def _checked(bank: ArrayLike) -> np.ndarray:
    filters = np.asarray(bank)
    if filters.ndim not in (3, 4) or filters.dtype.kind not in "iufc" or not filters.size:
        raise InputError(
            "a bank is numbers of shape (filter, row, column) or (filter, channel, row, column), "
            f"not {filters.dtype} of shape {filters.shape}"
        )
    count, (rows, columns) = len(filters), filters.shape[-2:]
    if 4 * count**2 * rows * columns > MAX_ENTRIES:
        raise InputError(f"{count} filters of {columns}x{rows} px are too many to correlate")
    filters = filters.astype(complex).reshape(count, -1, rows, columns)
    if not (np.isfinite(filters).all() and filters.any(axis=(1, 2, 3)).all()):
        raise InputError("every filter must be finite, and not all 0")
    return filters


def _iterate(kernel: np.ndarray, activity: np.ndarray, steps: int, border: int) -> np.ndarray:
    # Patches fill little of K, so each pair's kernel is cropped about its centre.
    pairs = []
    for p, q in zip(*np.nonzero(kernel.any(axis=(2, 3)))):
        dy, dx = (
            min(at.min(), n - 1 - at.max())
            for at, n in zip(kernel[p, q].nonzero(), kernel.shape[2:])
        )
        pairs.append((p, q, kernel[p, q, dy : -dy or None, dx : -dx or None].copy()))
    for _ in range(steps):
        before, activity = activity, np.zeros_like(activity)
        for p, q, weights in pairs:
            activity[p] += cv2.filter2D(before[q], -1, weights, borderType=border)
    return activity
