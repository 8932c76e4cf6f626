"""Pictures of any size, of the kinds that are usual and the kinds that are hard."""

from collections.abc import Callable

import cv2
import numpy as np
from skimage import data

from grouping import stimuli

TILE = 256  # px; a drawing's lines keep their width and density at any size


def _tiled(tiles: Callable[[int], np.ndarray], side: int) -> np.ndarray:
    count = -(-side // TILE)
    some = [tiles(seed) for seed in range(min(count**2, 13))]
    rows = [[some[(r * count + c) % len(some)] for c in range(count)] for r in range(count)]
    return np.block(rows)[:side, :side]


def _tangles(side: int, **style: float) -> np.ndarray:
    return _tiled(lambda seed: stimuli.tangle(size=TILE, count=4, seed=seed, **style).image, side)


def _resized(image: np.ndarray, side: int) -> np.ndarray:
    method = cv2.INTER_AREA if side < len(image) else cv2.INTER_CUBIC
    return cv2.resize(image, (side, side), interpolation=method)


def _noise(side: int, blur: float = 0.0) -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal((side, side), np.float32)
    noise = cv2.GaussianBlur(noise, (0, 0), blur) if blur else noise
    return (128 + 30 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def _spiral(side: int) -> np.ndarray:
    y, x = np.indices((side, side), np.float32) - side / 2
    radius = np.hypot(x, y)
    on_turn = (radius - 24 * np.arctan2(y, x) / (2 * np.pi)) % 24 < 4
    return 255 * (on_turn & (radius > 20) & (radius < 0.48 * side)).astype(np.uint8)


def _pieces(side: int) -> np.ndarray:
    rng, count = np.random.default_rng(0), side**2 // 250
    start = rng.uniform(0, side, (count, 1, 2))
    dashes = np.concatenate([start, start + rng.normal(0, 4, start.shape)], axis=1)
    return cv2.polylines(np.zeros((side, side), np.uint8), dashes.astype(np.int32), False, 255)


PICTURES: dict[str, Callable[[int], np.ndarray]] = {
    "drawing": lambda side: _tangles(side, noise=0),
    "noisy lines": lambda side: _tangles(side, noise=14, contrast=0.45),
    "photograph": lambda side: _resized(data.astronaut(), side),
    "fundus": lambda side: _resized(data.retina(), side),
    "Kanizsa": lambda side: stimuli.kanizsa(size=side).image,
    "Gabor field": lambda side: _tiled(lambda k: stimuli.gabor_path(size=TILE, seed=k).image, side),
    "noise": _noise,
    "dense texture": lambda side: 255 * (np.abs(_noise(side, 3) - 128.0) < 9).astype(np.uint8),
    "one long curve": _spiral,
    "tiny pieces": _pieces,
}
