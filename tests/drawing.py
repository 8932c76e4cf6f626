"""Small drawings with known parts, for tests of the core."""

import cv2
import numpy as np
from sklearn.metrics import adjusted_rand_score


def stroke(points, width, shape=(200, 260)):
    """The pixels within half of `width` of a polyline of complex points."""
    y, x = np.indices(shape)
    z, distance = x + 1j * y, np.full(shape, np.inf)
    for a, b in zip(points[:-1], points[1:]):
        t = np.clip(((z - a) / (b - a)).real, 0, 1)
        distance = np.minimum(distance, np.abs(z - a - t * (b - a)))
    return distance <= width / 2


def bar(degrees, width=5, length=220, centre=130 + 100j, shape=(200, 260)):
    half = length / 2 * np.exp(1j * np.radians(degrees))
    return stroke([centre - half, centre + half], width, shape)


def arc(centre, radius, start=0, stop=360):
    return centre + radius * np.exp(1j * np.radians(np.linspace(start, stop, 73)))


def scene():
    """A ring, a wave and a bar that all cross, a layer each."""
    x = np.linspace(15, 245, 60)
    wave = stroke(x + 1j * (110 + 28 * np.sin(x / 26)), 5)
    return np.array([stroke(arc(95 + 85j, 58), 5), wave, bar(-38, length=240)])


def photographed(ink, noise=0.0, paper=200, paint=70, seed=0):
    tones = paper + (paint - paper) * cv2.GaussianBlur(ink.astype(float), (0, 0), 0.8)
    return (tones + np.random.default_rng(seed).normal(0, noise, ink.shape)).clip(0, 255)


def agreement(labels, layers):
    """The adjusted Rand index with the layers, on labelled pixels that lie in just one."""
    alone = (layers.sum(0) == 1) & (labels > 0)
    assert alone.sum() > 0.5 * layers.any(0).sum()
    return adjusted_rand_score(layers.argmax(0)[alone], labels[alone])
