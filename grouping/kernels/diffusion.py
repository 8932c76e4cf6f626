"""Fundamental solutions of (L − D ∂θ² + 1) Γ = δ, for three spatial operators L.

Lengths are in reaches, so the decay rate α is 1. At a spatial frequency of size ρ, L couples
each Fourier mode n of θ to two others only, so the inverse G(ρ) is a continued fraction. The
direction of the frequency integrates to a Bessel function, which leaves

    Γ(r, bearing, heading) = 1/4π² Σ cos(n·heading + m·bearing) ∫ |G_nm(ρ)| J_|n−m|(ρr) ρ dρ.

Unlike a Cartesian FFT this has no period, so nothing wraps around into the tails.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grouping.kernels.table import RING_STEP, Grid

_GAUSSIAN_REACH = 5.3  # standard deviations at which a blur has cut the spectrum to 1e-6
_LOWEST_FREQUENCY = 0.015  # a reach; below it the transform is taken as constant
_TAPER = 12.0  # width in ρr of the window's edge; a sharper one lets the source's peak ring
_FRACTION_DEPTH = 160  # modes past the last one kept, from which the continued fraction starts


@dataclass(frozen=True)
class Operator:
    """L in Fourier space: (L g)_n = diagonal·g_n + coupling·(g_(n−step) + g_(n+step))."""

    step: int
    diagonal: Callable[[np.ndarray], np.ndarray]
    coupling_squared: Callable[[np.ndarray], np.ndarray]


OPERATORS = {
    # X1 is iρ cos θ.
    "fokker-planck": Operator(1, lambda rho: 0 * rho, lambda rho: -(rho**2) / 4),
    # −X1² is ρ² cos² θ.
    "sub-riemannian": Operator(2, lambda rho: rho**2 / 2, lambda rho: rho**4 / 16),
    # −∂x² − ∂y² is ρ².
    "isotropic": Operator(2, lambda rho: rho**2, lambda rho: 0 * rho),
}


def fundamental_solution(
    operator: Operator, grid: Grid, *, spread: float, position_blur: float, angle_blur: float
) -> np.ndarray:
    """Γ on the grid, blurred in position and in the angles of both source and target."""
    modes = math.ceil(_GAUSSIAN_REACH / angle_blur)
    orders = math.ceil(1.3 * modes)  # of |n − m|; past it the two blurs together leave 1e-5
    frequencies, hankel = _hankel_weights(grid, orders, _GAUSSIAN_REACH * 1.15 / position_blur)
    green, ratios = _green_function(operator, frequencies, spread**2 / 2, modes)
    green *= np.exp(-((position_blur * frequencies) ** 2) / 2)

    # Mirroring and swapping the two points leave Γ as it is, so n ≥ |m| gives every term.
    series = np.zeros((grid.rings + 1, modes + 1, 2 * modes + 1), np.float32)
    for order in range(0, orders + 1, operator.step):
        first = (order + 1) // 2
        n = np.arange(first, modes + 1)
        m = n - order
        if order:
            green[first:] *= ratios[order : modes + order - first + 1][::-1]
        terms = hankel[order] @ green[first:].T
        series[:, n, modes + m] = terms
        series[:, abs(m), modes + np.where(m < 0, -n, n)] = terms
    series[:, 0, : modes + 1] = series[:, 0, modes:][:, ::-1]
    return _sum_series(series, grid, angle_blur)


def _green_function(
    operator: Operator, frequencies: np.ndarray, diffusion: float, modes: int
) -> tuple[np.ndarray, np.ndarray]:
    """G_nn for n in 0..modes, and |G_nm / G_(n−step)m| for n in −modes..modes; a column a ρ."""
    n = np.arange(-modes, modes + _FRACTION_DEPTH)
    diagonal = 1 + diffusion * n[:, None] ** 2 + operator.diagonal(frequencies)
    squared, step = operator.coupling_squared(frequencies), operator.step
    pivots = (diagonal + np.sqrt(diagonal**2 - 4 * squared)) / 2  # the fraction's fixed point
    for row in range(len(n) - step - 1, -1, -1):
        pivots[row] = diagonal[row] - squared / pivots[row + step]
    kept = slice(modes, 2 * modes + 1)
    green = 1 / (pivots[kept] + pivots[modes::-1] - diagonal[kept])
    return green, np.sqrt(abs(squared)) / pivots[: 2 * modes + 1]


def _hankel_weights(grid: Grid, orders: int, highest: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and weights (order, radius, frequency) that give ∫ f(ρ) J(ρr) ρ dρ.

    Radii and frequencies are both geometric, so ρr takes few values. Away from the source Γ is
    smooth, and a window on ρr drops the oscillations that only the source's peak causes.
    """
    edge = 1.2 * orders + 3 * _TAPER
    widest = edge + 7 * _TAPER
    stride = math.ceil(RING_STEP * widest / 5.0)  # over one sample a period, with a margin
    step = RING_STEP / stride
    count = math.ceil(math.log(highest / _LOWEST_FREQUENCY) / step) + 1
    frequencies = _LOWEST_FREQUENCY * np.exp(step * np.arange(count))
    products = frequencies[0] * grid.radii[1]
    products *= np.exp(step * np.arange(count + stride * (grid.rings - 1)))

    inside = products[products < widest]
    window = np.array([math.erfc((z - edge) / (_TAPER * math.sqrt(2))) / 2 for z in inside])
    bessel = np.zeros((orders + 1, len(products)))
    bessel[:, : len(inside)] = _bessel(inside, orders) * window

    areas = step * frequencies**2
    areas[0] /= 1 - math.exp(-2 * step)  # the geometric tail down to ρ = 0
    weights = np.zeros((orders + 1, grid.rings + 1, count))
    weights[0, 0] = areas
    shifted = np.lib.stride_tricks.sliding_window_view(bessel, count, axis=1)[:, ::stride]
    np.multiply(shifted, areas, out=weights[:, 1:])
    return frequencies, weights


def _bessel(z: np.ndarray, orders: int) -> np.ndarray:
    """J_0..J_orders at z: the Fourier coefficients of exp(iz sin t), quicker than SciPy's."""
    samples = 32 * math.ceil((z.max() + orders + 32) / 32)
    phase = z[:, None] * np.sin(np.arange(samples // 2 + 1) * (2 * np.pi / samples))
    return np.fft.irfft(np.exp(-1j * phase), samples)[:, : orders + 1].T


def _sum_series(series: np.ndarray, grid: Grid, angle_blur: float) -> np.ndarray:
    """Σ over n ≥ 0 and all m, with the terms of negative n folded in."""
    modes = series.shape[1] - 1
    n, m = np.arange(modes + 1), np.arange(-modes, modes + 1)

    def waves(k: np.ndarray, angles: np.ndarray) -> np.ndarray:
        return np.exp(1j * k[:, None] * angles - (angle_blur * k[:, None]) ** 2 / 2)

    source = waves(m, grid.bearings).T
    target = waves(n, grid.headings) * np.where(n, 2, 1)[:, None] / (4 * np.pi**2)
    by_bearing = series.transpose(0, 2, 1)
    parts = [part.astype(np.float32) @ by_bearing for part in (source.real, source.imag)]
    return np.concatenate(parts, axis=2) @ np.vstack([target.real, -target.imag]).astype(np.float32)
