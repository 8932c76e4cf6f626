"""How sharply the make-up of a photograph changes at each pixel.

A gradient answers to texture as much as to objects. So each cue is spread over soft bins, whose
local means p form a histogram, and the change is the Fisher information Σ ∇√p ∇√pᵀ. Where the
surround already holds both tones of an edge, the histogram hardly changes and the edge is
suppressed.
"""

import cv2
import numpy as np

from grouping.core.images import blur, enlarged_by, gradient, reduced
from grouping.lift.enclosure import enclosure

LIGHT_BIN, COLOUR_BIN = 20.0, 10.0  # CIELAB units; narrower bins see fainter edges, and more noise
COLOUR_RANGE = 42.0  # CIELAB units to each side of the median
TEXTURE_FLOOR = 1.5  # lightness a px, below which a surface is smooth
SIGMA = 0.75  # px of each level of the pyramid
PRIOR = 0.02  # added to each bin, so that a few stray pixels are no change
# The weight of each cue at each level, from the full size down in halves.
WEIGHTS = {"light": (0.3, 0.15, 0.3), "colour": (0.1, 0.1, 0.5, 0.3), "texture": (0, 0.6, 0.3, 1)}
FINE, ENCLOSING, SURROUND = 0.25, 0.18, 0.8  # weights: of the finest change, and of the context
SURROUND_PX = 16.0  # the blur over which other boundaries make a crowd
FULL_CONTEXT = 0.1  # a fainter change gets less of its context, which must make no edge alone
CELL_PX = 4  # the context is worked out on cells of this size
FRAME_PX = 6.0  # scanners and codecs leave edges this near the frame


def boundary_strength(lab: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At each pixel: the change at fine scales, the angle across it, and the change at all."""
    tensors = _change_tensors(lab)
    shape = lab.shape
    fine, broad = np.zeros((2, *shape), np.float32)
    for level in sorted({level for _, level in tensors}):
        here = [(WEIGHTS[cue][k], tensor) for (cue, k), tensor in tensors.items() if k == level]
        fine += enlarged_by(np.asarray(sum(tensor for _, tensor in here)), 2**level, shape)
        # Square roots add up: each tensor is scaled to the size of its own root.
        roots = sum(w * t / np.sqrt(t[..., 2:] + np.float32(1e-9)) for w, t in here)
        broad += enlarged_by(np.asarray(roots), 2**level, shape)
    size, doubled = cv2.cartToPolar(*cv2.split(fine)[:2])
    across = (broad[..., 0] * fine[..., 0] + broad[..., 1] * fine[..., 1]) / (size + 1e-12)
    return np.sqrt(size), doubled / 2, _in_context((broad[..., 2] + across) / 2, np.sqrt(size))


def _in_context(local: np.ndarray, fine: np.ndarray) -> np.ndarray:
    """Raise the boundaries that enclose a region, and lower those in a crowd or on the frame."""
    rows, columns = local.shape
    small, _ = reduced(local, local.size // CELL_PX**2 + 1)
    crowd = blur(small, SURROUND_PX / CELL_PX)
    gain = ENCLOSING * (np.sqrt(enclosure(small)) - 1) - SURROUND * crowd
    gain = cv2.resize(gain, (columns, rows)) * np.minimum(local / FULL_CONTEXT, 1)
    y, x = (
        np.minimum(np.arange(n), np.arange(n)[::-1]).astype(np.float32) for n in (rows, columns)
    )
    return (local + FINE * fine + gain) * (1 - np.exp(-(np.minimum(y[:, None], x) + 2) / FRAME_PX))


def lab_of(tones: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(tones if tones.ndim == 3 else cv2.merge([tones] * 3), cv2.COLOR_RGB2Lab)


def _change_tensors(lab: np.ndarray) -> dict[tuple[str, int], np.ndarray]:
    """For each cue and level, the Fisher information as channels xx − yy, 2xy and xx + yy."""
    light, *colour = cv2.split(lab)
    colour = [c - np.median(c[::4, ::4]) for c in colour if np.ptp(c) > 1]
    cues = {
        "light": _bins(light, 0, 100, LIGHT_BIN),
        "colour": [b for c in colour for b in _bins(c, -COLOUR_RANGE, COLOUR_RANGE, COLOUR_BIN)],
        "texture": _texture_bins(light),
    }
    tensors = {}
    for cue, bins in cues.items():
        for level, weight in enumerate(WEIGHTS[cue]):
            if weight and bins:
                tensors[cue, level] = _information(bins)
            bins = [cv2.pyrDown(one) for one in bins]
    return tensors


def _bins(values: np.ndarray, low: float, high: float, width: float) -> list[np.ndarray]:
    place = (np.clip(values, low, high) - np.float32(low)) / np.float32(width)
    used = range(int(place.min()), int(np.ceil(place.max())) + 1)
    return [np.maximum(1 - np.abs(place - k), 0) for k in used]


def _texture_bins(light: np.ndarray) -> list[np.ndarray]:
    """The share of the local slope in each of four directions, and a bin for no slope."""
    dx, dy = gradient(light)
    slopes = [dx * dx, dy * dy, (dx + dy) ** 2 / 2, (dx - dy) ** 2 / 2]
    slopes = [*(s * s for s in slopes), np.full_like(light, TEXTURE_FLOOR**4)]
    total = sum(slopes)
    return [s / total for s in slopes]


def _information(bins: list[np.ndarray]) -> np.ndarray:
    xx, yy, xy = np.zeros((3, *bins[0].shape), np.float32)
    for one in bins:
        root = cv2.sqrt(blur(one, SIGMA) + np.float32(PRIOR)).reshape(one.shape)
        dx, dy = gradient(root, SIGMA)
        cv2.accumulateSquare(dx, xx)
        cv2.accumulateSquare(dy, yy)
        cv2.accumulateProduct(dx, dy, xy)
    return cv2.merge([xx - yy, 2 * xy, xx + yy])
