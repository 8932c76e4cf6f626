"""The stochastic completion field (Williams and Jacobs 1997): where paths between ends run.

Paths that leave one end and arrive at another pass (x, θ) with a density that is the source field
Γ(a → x, θ) times the sink field Γ(b → x, θ + π). Positions are complex numbers, x + iy.
"""

import cv2
import numpy as np

from grouping.kernels.table import KernelFunction

# Each gap is sampled in its own frame, where it runs from 0 to 1.
ALONG = np.linspace(0, 1, 21)
ACROSS = np.linspace(-0.5, 0.5, 41)
# Headings are sampled about that of the likeliest path.
FAN = np.linspace(-0.9, 0.9, 13)  # radians
MOST_GAPS = 600  # about a second; the lightest of the rest are left out


def gap_field(kernel: KernelFunction, leave: float, arrive: float) -> np.ndarray:
    """The density (across, along) of paths from 0 to 1, with these headings at the two ends.

    The gap is one reach long. Every path passes each column, so each sums to 1.
    """
    z = (ALONG + 1j * ACROSS[:, None])[..., None]
    t = z.real
    theta = leave * (1 - t) * (1 - 3 * t) + arrive * t * (3 * t - 2) + FAN
    source, sink = z * np.exp(-1j * leave), (1 - z) * np.exp(-1j * arrive)
    density = kernel(source.real, source.imag, theta - leave)
    density = (density * kernel(sink.real, sink.imag, theta - arrive)).sum(-1)
    return density / np.maximum(density.sum(0), np.finfo(float).tiny)


def completion_field(
    z: np.ndarray,
    heading: np.ndarray,
    weight: np.ndarray,
    kernel: KernelFunction,
    shape: tuple[int, ...],
) -> np.ndarray:
    """An image of the paths across gaps, each gap's field scaled to peak at its `weight`.

    Where fields overlap the greater is kept. `z` and `heading` have a row a gap, with the
    position and outward direction of its two ends.
    """
    field = np.zeros(shape, np.float32)
    chord = z[:, 1] - z[:, 0]
    shown = weight * np.abs(chord) * (np.abs(chord) > 1)
    for gap in np.argsort(-shown)[: min(MOST_GAPS, np.count_nonzero(shown))]:
        leave, arrive = np.angle(heading[gap] * (1, -1) / chord[gap])
        own = gap_field(kernel, leave, arrive)
        own *= weight[gap] / max(np.median(own.max(0)), np.finfo(float).tiny)
        _paste(field, np.minimum(own, weight[gap]), z[gap, 0], chord[gap])
    return field


def _paste(field: np.ndarray, own: np.ndarray, start: complex, chord: complex) -> None:
    corners = start + chord * (ALONG[[0, -1]] + 1j * ACROSS[[0, -1], None])
    low, high = (
        np.clip([bound(corners.real) + pad, bound(corners.imag) + pad], 0, field.shape[::-1])
        for bound, pad in ((np.min, 0), (np.max, 2))
    )
    (left, top), (right, bottom) = low.astype(int), high.astype(int)
    if left == right or top == bottom:
        return
    steps = np.array([ALONG[1] - ALONG[0], 1j * (ACROSS[1] - ACROSS[0]), 1j * ACROSS[0]]) * chord
    steps[2] += start - complex(left, top)
    warp, size = np.array([steps.real, steps.imag]), (int(right - left), int(bottom - top))
    window = field[top:bottom, left:right]
    np.maximum(window, cv2.warpAffine(own.astype(np.float32), warp, size), out=window)
