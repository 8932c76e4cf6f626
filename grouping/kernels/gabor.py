"""The connectivity that Gabor receptive profiles induce (Montobbio, Citti and Sarti)."""

import math

import numpy as np

from grouping.kernels.table import Grid


def gabor_phase(x: np.ndarray, y: np.ndarray, theta: np.ndarray, wavelength: float) -> np.ndarray:
    """The phase of ⟨ψ(x, y, θ), ψ(0, 0, 0)⟩, with θ across the stripes."""
    return np.pi * (x * (1 + np.cos(theta)) + y * np.sin(theta)) / wavelength


def gabor_correlation(
    x: np.ndarray, y: np.ndarray, theta: np.ndarray, *, wavelength: float, sigma: float
) -> np.ndarray:
    """K((x, y, θ), 0) for complex Gabor filters, in closed form, with θ across the stripes."""
    tuning = 2 * (np.pi * sigma / wavelength) ** 2
    envelope = np.exp(-(x**2 + y**2) / (4 * sigma**2) - tuning * (1 - np.cos(theta)))
    return np.pi * sigma**2 * envelope * np.cos(gabor_phase(x, y, theta, wavelength))


def central_lobe(
    grid: Grid, *, spread: float, position_blur: float, angle_blur: float
) -> np.ndarray:
    """K's central lobe on the grid, rectified, with θ as the tangent, and of about unit mass.

    The filters are those whose K falls as a Gaussian of one reach in distance and of `spread`
    in angle. The errors of measurement widen both.
    """
    length, angle = math.hypot(1, position_blur), math.hypot(spread, angle_blur, angle_blur)
    sigma, wavelength = length / math.sqrt(2), np.pi * length * angle
    radius, bearing, heading = (
        nodes.astype(np.float32) for nodes in np.ix_(grid.radii, grid.bearings, grid.headings)
    )
    # The stripes run along the tangent, so the filter's x is 90° clockwise of it.
    x, y, turn = -radius * np.sin(bearing), radius * np.cos(bearing), bearing + heading
    lobe = abs(gabor_phase(x, y, turn, wavelength)) < np.pi / 2
    correlation = gabor_correlation(x, y, turn, wavelength=wavelength, sigma=sigma)
    mass = np.pi * sigma**2 * 2 * length * angle * wavelength
    return np.maximum(correlation, 0) * lobe / mass
