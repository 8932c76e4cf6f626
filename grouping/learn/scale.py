"""Find the zoom at which an image looks like those that a network was trained on.

A network is surest of lines of the size it knows, so it is tried at each of a ladder of zooms.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from grouping.learn.model import Model

RUNG = np.sqrt(2)  # between zooms; augmentation covers the sizes in between
SMALLEST_PX = 96  # the root of the area of the coarsest copy
LARGEST, ENLARGED_PIXELS = 2.0, 4_000_000  # an image is enlarged by at most this, to at most this
WINDOW, WINDOWS = 256, 4  # px, and how many stand for a larger copy. More is steadier and slower.
NEGLIGIBLE = 0.1  # lower chances are left out, or a wide ground would outweigh sparse lines
FEW_PX = 20  # certainty about so few pixels counts half
# These are in units of certainty.
MISFIT = 0.1  # for each squared octave, past the first half, that the width is off the training's
LOYALTY = 0.02  # by which another zoom must beat the training's own
DOUBTFUL = 0.15  # so far below the training's certainty, nothing was found to judge the zoom by
PAST_THE_PEAK = 0.01

Finder = Callable[[np.ndarray, float], np.ndarray]  # an image and a zoom to chances at that zoom


@dataclass(frozen=True)
class _Trial:
    zoom: float
    score: float
    places: np.ndarray  # rows and columns of the image, on the lines that were found


def line_width(mask: np.ndarray) -> float:
    """In px, with wide lines counting most, since the thin ones come and go with resolution."""
    if not mask.any():
        return 0.0
    padded = np.pad(mask, 1).view(np.uint8)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_5)[padded > 0] - 0.5
    # Across a line of width w the depth runs evenly from 0 to w / 2.
    return 3 * float(np.square(depth).sum() / depth.sum())


def certainty(chances: np.ndarray) -> float:
    """From 0 to 1: the soft Dice that the chances would have if they were right on average."""
    chances = chances[chances > NEGLIGIBLE]
    return float(np.square(chances).sum() / (chances.sum() + FEW_PX))


def best_zoom(model: Model, image: np.ndarray, find: Finder) -> float:
    """Climb from coarse to fine until the score falls. In doubt, it is the training's zoom."""
    best = _Trial(model.zoom, model.certainty - DOUBTFUL, _scattered(image.shape))
    own, found = None, False
    for zoom in _ladder(model.zoom, image.shape[0] * image.shape[1]):
        trial = _tried(model, image, zoom, best.places, find)
        own = trial if zoom == model.zoom else own
        if trial.score > best.score:
            best, found = trial, True
        elif (found or zoom > model.zoom) and trial.score < best.score - PAST_THE_PEAK:
            break
    if best.zoom != model.zoom:
        own = own or _tried(model, image, model.zoom, best.places, find)
        return best.zoom if best.score > own.score + LOYALTY else model.zoom
    return model.zoom


def _ladder(own: float, pixels: int) -> list[float]:
    least = SMALLEST_PX / np.sqrt(pixels)
    most = np.clip(np.sqrt(ENLARGED_PIXELS / pixels), 1, LARGEST) * 1.001
    zooms = own * RUNG ** np.arange(-24, 25)
    return [float(zoom) for zoom in zooms if least <= zoom <= most or zoom == own]


def _scattered(shape: tuple[int, ...]) -> np.ndarray:
    return np.random.default_rng(0).uniform(0.15, 0.85, (WINDOWS, 2)) * shape[:2]


def _tried(model: Model, image: np.ndarray, zoom: float, near: np.ndarray, find: Finder) -> _Trial:
    """On the whole image if it is small at that zoom, and else on windows `near` known lines."""
    shape = np.array(image.shape[:2])
    size, corners = shape, np.zeros((1, 2), int)
    if shape.prod() * zoom**2 > WINDOWS * WINDOW**2:
        size = np.minimum(round(WINDOW / zoom), shape)
        corners = np.clip(near - size / 2, 0, shape - size).astype(int)
    chances = np.stack([find(image[y : y + size[0], x : x + size[1]], zoom) for y, x in corners])
    lines = np.argwhere(chances > 0.5)
    if not len(lines):
        return _Trial(zoom, 0.0, near)
    octaves = abs(np.log2(line_width(np.concatenate(chances > 0.5)) / model.width))
    chosen = lines[(2 * np.arange(WINDOWS) + 1) * len(lines) // (2 * WINDOWS)]
    places = corners[chosen[:, 0]] + chosen[:, 1:] / zoom
    return _Trial(zoom, certainty(chances) - MISFIT * max(octaves - 0.5, 0) ** 2, places)
