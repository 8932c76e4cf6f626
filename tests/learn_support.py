"""Labelled pictures that only training can solve, and one small model of them."""

from functools import cache
from importlib.util import find_spec

import cv2
import numpy as np
import pytest

from grouping.learn import train

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")


def labelled(seed, zoom=1.0, side=128, count=2):
    """Red lines, which the mask marks, among blue ones of the same brightness."""
    rng = np.random.default_rng(seed)
    size = round(side * zoom)
    image, mask = np.full((size, size, 3), 170.0), np.zeros((size, size), np.uint8)
    for colour in [(70, 110, 150)] * count + [(150, 110, 70)] * count:
        middle = side * complex(*rng.uniform(0.3, 0.7, 2))
        way = np.exp(1j * rng.uniform(0, np.pi))
        line = stroke(size, middle * zoom, way, 4 * zoom)
        image[line] = colour
        mask[line] = colour[0] > colour[2]
    return noisy(image, rng), mask > 0


def stroke(size, middle, way, width):
    y, x = np.indices((size, size))
    return abs(((x + 1j * y - middle) / way).imag) < width / 2


def noisy(image, rng):
    blurred = cv2.GaussianBlur(image, (0, 0), 0.6)
    return (blurred + rng.normal(0, 4, image.shape)).clip(0, 255).astype(np.uint8)


def crossing():
    """Two red lines that cross and a blue one, and the mask of each red one."""
    image = np.full((160, 160, 3), 170.0)
    lines = [stroke(160, 80 + 80j, np.exp(1j * angle), 4) for angle in (0.4, 1.7)]
    image[stroke(160, 40 + 30j, 1, 4)] = (70, 110, 150)
    image[lines[0] | lines[1]] = (150, 110, 70)
    return noisy(image, np.random.default_rng(0)), lines


@cache
def small_model():
    return train(*zip(*map(labelled, range(6))), lateral="none", epochs=7)


def dice(found, drawn):
    return 2 * (found & drawn).sum() / (found.sum() + drawn.sum())
