"""Fields of Gabor patches or short dashes: one oriented point a patch."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial import cKDTree

from grouping.graph.records import Footprint, Fragments
from grouping.lift.masks import Borders
from grouping.lift.tones import blur, sample
from grouping.records import Points

FIELD = 20  # patches, at least
LONGEST, ROUNDEST = 12.0, 2.0  # of a mark: its squared diagonal over its area
UNIFORM = 0.85  # the share of the ink that lies in patches of about the usual size


def find_patches(grey: np.ndarray, region: np.ndarray | None = None) -> Fragments:
    """The blobs of local energy, whatever their phase, each with the direction of its stripes."""
    signal = blur(grey - np.median(sample(grey)), 0.6)
    dx, dy = (cv2.Scharr(signal, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    slope, height = dx * dx + dy * dy, signal * signal
    # Scaled by the squared frequency, the slope is the signal's quadrature partner.
    strong = slope > 0.1 * slope.max()
    frequency = slope[strong].sum() / (height[strong | (height > 0.1 * height.max())].sum() + 1e-12)
    energy = blur(height + slope / (frequency + 1e-12), 0.8)
    floor = max(0.02 * energy.max(), 8 * np.median(sample(energy)) if strong.mean() < 0.1 else 0)
    ink = energy > np.maximum(0.3 * cv2.dilate(energy, np.ones((13, 13), np.uint8)), floor)
    if region is not None:
        ink &= region

    count, part = cv2.connectedComponents(ink.view(np.uint8))
    pixels = np.flatnonzero(ink)
    owner, (y, x) = part.ravel()[pixels] - 1, np.divmod(pixels, grey.shape[1])

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values, count - 1)

    weight, across = energy[y, x], (dx[y, x] + 1j * dy[y, x]) ** 2
    xy = np.column_stack([total(weight * x), total(weight * y)]) / total(weight)[:, None]
    theta = np.arctan2(-total(across.imag), -total(across.real)) / 2
    points = spaced(Points.of(xy, theta))
    return Fragments.apart(
        "patches", points, footprint=Footprint(ink.view(np.uint8), pixels, owner)
    )


def spaced(points: Points) -> Points:
    """Isolated points, with the usual distance to their neighbours as their width and arc."""
    if len(points) < 2:
        return points
    near = cKDTree(points.xy).query(points.xy, min(3, len(points)))[0][:, 1:]
    spacing = np.full(len(points), max(float(np.median(near.mean(1))), 1e-9))
    return replace(points, width=spacing, arc=spacing)


def is_field(borders: Borders) -> bool:
    """Whether the ink inside these borders is many short marks, of about one size."""
    runs, z = borders.runs, borders.z
    if len(runs) < FIELD:
        return False
    length = np.hypot(*(runs.max(v) - runs.min(v) + 1 for v in (z.real, z.imag)))
    area = np.where(borders.area < 0, 0, borders.area + runs.sizes / 2 + 1)
    usual = np.median(np.repeat(length, runs.sizes))
    elongation = length**2 / (area + 1e-9)
    marks = (length < 1.5 * usual) & (length > usual / 2.5) & (length > 4)
    marks &= (elongation < LONGEST) & (elongation > ROUNDEST)
    return bool(marks.sum() >= FIELD and area[marks].sum() > UNIFORM * area.sum())
