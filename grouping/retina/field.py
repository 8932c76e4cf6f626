"""The field of view, and arithmetic within it."""

from typing import Any

import cv2
import numpy as np

from grouping.core.images import at, blur, resized, resized_to, unit_range


def scaled_shape(shape: tuple[int, ...], scale: float) -> tuple[int, int]:
    return max(round(shape[0] * scale), 1), max(round(shape[1] * scale), 1)


def rescaled(z: Any, source: tuple[int, ...], target: tuple[int, ...]) -> Any:
    """Places x + iy in an image of shape `source`, as they lie once it is resized to `target`."""
    x, y = (z.real + 0.5) * target[1] / source[1], (z.imag + 0.5) * target[0] / source[0]
    return x - 0.5 + 1j * (y - 0.5)


def local_mean(image: np.ndarray, where: np.ndarray, sigma: float) -> np.ndarray:
    """The mean of the pixels in `where` around each pixel; far from any, the mean of them all.

    It is taken on a reduced image, so that its cost does not grow with `sigma`.
    """
    shape = scaled_shape(image.shape, min(2.5 / sigma, 1))
    weight = where.astype(np.float32)
    total, weight = (
        blur(resized(part, shape), min(sigma, 2.5)) for part in (image * weight, weight)
    )
    overall = float(total.mean()) / max(float(weight.mean()), 1e-9)
    return resized((total + 1e-6 * overall) / (weight + 1e-6), image.shape)


def convex_hull(mask: np.ndarray) -> np.ndarray:
    hull = np.zeros(mask.shape, np.uint8)
    outlines, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if outlines:
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(outlines)), 1)
    return hull.view(bool)


def diameter_of(field: np.ndarray) -> float:
    """The field's longer extent, since many cameras cut off its top and bottom."""
    return float(max(*cv2.boundingRect(field.view(np.uint8))[2:], 1))


def in_field(field: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Whether each place x + iy is in the picture, and in its field."""
    rows, columns = field.shape
    return (z.real > -1) & (z.real < columns) & (z.imag > -1) & (z.imag < rows) & at(field, z)


def tones_at(photo: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A photograph at another size, as float32 from 0 to 1."""
    if shape[0] > len(photo):
        tones = resized_to(unit_range(photo), shape)
        return tones.clip(0, 1, out=tones)
    return unit_range(
        resized(photo if photo.dtype in (np.uint8, np.uint16) else unit_range(photo), shape)
    )


def box_of(field: np.ndarray, margin: float = 0.0) -> tuple[slice, slice]:
    """The rows and columns that hold the field, and `margin` px round it."""
    x, y, columns, rows = cv2.boundingRect(field.view(np.uint8))
    more = round(margin)
    return np.s_[max(y - more, 0) : y + rows + more, max(x - more, 0) : x + columns + more]
