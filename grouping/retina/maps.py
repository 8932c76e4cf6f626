"""Masks, probability maps and artery/vein maps, as people and networks save them."""

import cv2
import numpy as np

from grouping.core.errors import InputError
from grouping.core.images import sample

# In a map, this share of the pixels lies within this share of its range from the background.
# A photograph's black surround is under 0.6 of it, and is told from a background by thickness.
BACKGROUND_SHARE, BACKGROUND_LEVEL = 0.6, 0.06
THICKEST = 0.1  # share of the shorter side; anything thicker is a field of view and no vessel
LIKELY, POSSIBLE = 0.5, 0.15  # probabilities: a vessel, and a faint stretch of one
OVERSHOOT = 0.5  # of its range: the most that resizing leaves a map below 0 or above its top
ANCHOR = 0.3  # a faint stretch that touches no vessel counts if it reaches this somewhere
SOLID = 0.5  # the least share of its convex hull that a disc or a field fills
CREST = 0.65  # share of the highest neighbour; less makes faint stretches wider


def probabilities(image: np.ndarray) -> np.ndarray:
    """A mask or a probability map as uint8, 255 for a vessel, whichever way round it was drawn."""
    if image.dtype == bool:
        image = np.minimum(image.view(np.uint8), 1)
    if image.ndim == 3:  # the distance from the background's colour
        background = np.median(sample(image), axis=0)
        channels = (np.abs(image[..., k] - np.float32(background[k])) for k in range(3))
        image = np.maximum.reduce(list(channels))
    low, high = float(image.min()), float(image.max())
    if low == high:
        return np.zeros(image.shape, np.uint8)
    if low < 0 and _are_logits(image, low, high):
        image, low, high = np.tanh(image / np.float32(2)), -1, 1
    elif low < 0:  # resizing overshoots at both ends
        full = next((top for top in (1, 255) if high <= (1 + OVERSHOOT) * top), high)
        high = full if full == 1 else min(high, full)
        image, low = image.clip(0, high), 0
    elif image.dtype.kind == "f" and high <= 1:  # probabilities, which need not reach 1
        low, high = 0, 1
    elif _is_numbered(image, high - low):
        image, low, high = (image != np.median(sample(image))).view(np.uint8), 0, 1
    if image.dtype not in (np.uint8, np.uint16):
        image = image.astype(np.float32)
    levels = cv2.convertScaleAbs(image, alpha=255 / (high - low), beta=-255 * low / (high - low))
    return 255 - levels if np.median(sample(levels)) > 127 else levels


def _are_logits(image: np.ndarray, low: float, high: float) -> bool:
    """Their background lies well below 0, or their vessels do."""
    return bool(low < -OVERSHOOT * high or np.median(sample(image)) < -0.02 * (high - low))


def _is_numbered(image: np.ndarray, span: float) -> bool:
    """Whether the values are the numbers of classes or of vessels, and no probabilities.

    The low values of a label image are whole lines, where those of a map are their slopes.
    """
    values = sample(image)
    if (values % 1 != 0).any():
        return False
    if span <= 8:
        return True
    low = (image > 0.1 * span) & (image <= LIKELY * span)
    if np.median(values) or not low.any():
        return False
    tones = image.astype(np.float32)
    return bool(np.count_nonzero(low & (tones == cv2.dilate(tones, None))) > low.sum() / 2)


def is_map(image: np.ndarray) -> bool:
    """Whether an image given as a photograph is really a mask or a probability map."""
    pixels = sample(image).astype(np.float32)
    planes = np.ascontiguousarray(np.atleast_2d(pixels.T))  # NumPy is slow across few columns
    off = np.abs(planes - np.median(planes, axis=1, keepdims=True)).max(0)
    if np.mean(off <= BACKGROUND_LEVEL * off.max()) < BACKGROUND_SHARE:
        return False
    step = max(min(image.shape[:2]) // 300, 1)
    shown = probabilities(np.ascontiguousarray(image[::step, ::step])) > 255 * BACKGROUND_LEVEL
    depth = cv2.distanceTransform(shown.view(np.uint8), cv2.DIST_L2, 3).max()
    # A mask's ground is black or white, where that of a plain photograph is a tone with noise.
    ground, ends = np.median(pixels), (pixels.min(), pixels.max())
    plain = min(abs(ground - end) for end in ends) <= BACKGROUND_LEVEL * off.max()
    return bool(plain and depth < max(THICKEST * min(shown.shape), 10))


def is_photograph(image: np.ndarray, levels: np.ndarray) -> bool:
    """Whether an image given as a mask, with these `probabilities`, is mostly in middle tones."""
    tones = sample(levels)
    return bool(np.mean((tones > 25) & (tones < 230)) > 0.4) and not is_map(image)


def likely_vessels(levels: np.ndarray) -> np.ndarray:
    """The mask of a probability map, with the faint stretches that join its likely ones."""
    mask = levels > 255 * LIKELY
    possible = levels > 255 * POSSIBLE
    if np.count_nonzero(possible) == np.count_nonzero(mask):
        return mask
    # Only the crest of a faint stretch, since the fringe of every vessel is faint too.
    crest = possible & (levels >= CREST * cv2.dilate(levels, np.ones((3, 3), np.uint8)))
    count, piece = cv2.connectedComponents((mask | crest).view(np.uint8))
    anchored = np.bincount(piece[mask | crest & (levels > 255 * ANCHOR)], minlength=count) > 0
    return anchored.take(piece)


def region_of(image: np.ndarray, name: str) -> np.ndarray:
    """A disc or field mask: where the image is nearer its brightest value than its darkest."""
    grey = image.max(2) if image.ndim == 3 else image
    low, high = float(grey.min()), float(grey.max())
    region = np.ascontiguousarray(grey > ((low + high) / 2 if high > low else 0))
    outlines, _ = cv2.findContours(
        region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    hull = max((cv2.contourArea(cv2.convexHull(outline)) for outline in outlines), default=0)
    if np.count_nonzero(region) < SOLID * hull:
        raise InputError(f"the {name} is not a filled white shape")
    return region


def has_kinds(image: np.ndarray) -> bool:
    """Whether a mask is drawn in red and blue."""
    return image.ndim == 3 and {-1, 1} <= set(np.unique(kinds_of(sample(image)[None])))


def kinds_of(image: np.ndarray) -> np.ndarray:
    """1 on arteries and -1 on veins, from red and blue or from the numbers 1 and 2."""
    if image.ndim == 3:
        red, _, blue = (image[..., k] > image.max() / 2 for k in range(3))
        return red.view(np.int8) - blue.view(np.int8)
    if image.dtype == bool or image.max() > 4 or (image != np.rint(image)).any():
        raise InputError(
            "an artery/vein map has red arteries and blue veins, "
            "or the values 1 for artery, 2 for vein and 3 for both"
        )
    return (image == 1).view(np.int8) - (image == 2).view(np.int8)
