"""Small drawings with known parts, for tests of the core."""

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree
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


def glowing(curves, width=4, blur=1.0, noise=0.02, shape=(200, 260), seed=0):
    """Bright bands along polylines of complex points, with exact cover, blur and noise."""
    fine = np.zeros((4 * shape[0], 4 * shape[1]), bool)
    for curve in curves:
        z = np.asarray(curve)
        dense = np.interp(np.linspace(0, len(z) - 1, 4000), np.arange(len(z)), z) * 4 + 1.5 + 1.5j
        y, x = np.indices(fine.shape).reshape(2, -1)
        tree = cKDTree(np.column_stack([dense.real, dense.imag]))
        near = tree.query(np.column_stack([x, y]), distance_upper_bound=2 * width)[0] < np.inf
        fine |= near.reshape(fine.shape)
    cover = cv2.GaussianBlur(fine.reshape(shape[0], 4, shape[1], 4).mean((1, 3)), (0, 0), blur)
    return 100 + 1000 * (cover + np.random.default_rng(seed).normal(0, noise, shape))


def volume(curves, shape=(16, 128, 160), seed=0):
    """Fibres along rows of x, y and slice, with photon noise."""
    voxels = np.zeros(shape)
    for curve in curves:
        x, y, z = np.asarray(curve).T
        for near in (np.floor(z), np.floor(z) + 1):
            np.add.at(voxels, tuple(np.rint([near, y, x]).astype(int)), 1 - np.abs(z - near))
    light = ndimage.gaussian_filter(voxels, (1, 1.3, 1.3))
    return np.random.default_rng(seed).poisson(100 + 800 * light / light.max()).astype(np.uint16)
