"""Anti-aliased ink on paper. Positions are complex numbers, x + iy."""

from collections.abc import Iterable

import numpy as np

_SEGMENTS = 16  # of a line, drawn in one pass: more saves calls, and fewer keeps the window small


def cover(depth: np.ndarray) -> np.ndarray:
    """The share of each pixel that a shape covers, from the signed distance into the shape."""
    return np.clip(depth + 0.5, 0, 1)


def window(
    shape: tuple[int, ...], around: np.ndarray | complex, margin: float
) -> tuple[tuple[slice, slice], np.ndarray]:
    """The part of an image within `margin` of some positions, and the positions of its pixels."""
    y, x = (
        np.arange(max(int(np.min(along) - margin), 0), min(int(np.max(along) + margin) + 2, size))
        for along, size in ((np.imag(around), shape[0]), (np.real(around), shape[1]))
    )
    rows, columns = (slice(v[0], v[-1] + 1) if len(v) else slice(0) for v in (y, x))
    return (rows, columns), x + 1j * y[:, None]


def stroke(shape: tuple[int, ...], lines: Iterable[np.ndarray], width: float) -> np.ndarray:
    """The cover of polylines with round ends."""
    ink = np.zeros(shape, np.float32)
    for line in lines:
        for first in range(0, len(line) - 1, _SEGMENTS):
            part = line[first : first + _SEGMENTS + 1]
            box, z = window(shape, part, width / 2 + 1)
            offset, step = z[..., None] - part[:-1], np.diff(part)
            distance = np.abs(offset - np.clip((offset / step).real, 0, 1) * step).min(-1)
            ink[box] = np.maximum(ink[box], cover(width / 2 - distance))
    return ink


def evenly(line: np.ndarray, step: float = 1.0) -> np.ndarray:
    """A polyline with a point about every `step` px, its ends included."""
    along = np.append(0, np.cumsum(np.abs(np.diff(line))))
    return np.interp(np.linspace(0, along[-1], int(along[-1] / step) + 2), along, line)


def on_paper(ink: np.ndarray, contrast: float, noise: float, seed: int) -> np.ndarray:
    """Dark ink on light paper, or the reverse if `contrast` is negative; 1 is black on white."""
    return on_grey(1 - 2 * ink, contrast, noise, seed)


def on_grey(signal: np.ndarray, contrast: float, noise: float, seed: int) -> np.ndarray:
    """A signal from -1 to 1 about middle grey, with Gaussian noise of `noise` grey levels."""
    image = 127.5 * (1 + contrast * signal)
    if noise:
        image = image + np.random.default_rng([seed, 1]).normal(0, noise, image.shape)
    return image.clip(0, 255).round().astype(np.uint8)
