"""The pixels that oriented points cover, each as wide as its line."""

from itertools import product

import numpy as np

from grouping.core.records import Points
from grouping.lift.fragments import Footprint

SECTIONS_PX = 1 << 16  # of width, summed over the points of one pass, which bounds the memory


def footprint_of(
    points: Points, shape: tuple[int, ...], seen: np.ndarray | None = None
) -> Footprint:
    """Each pixel goes to the nearest of the centre lines that cover it. Points are 1 px apart."""
    radius = np.maximum(points.width / 2, 0.75)
    # Zeros take no memory until they are written to, and lines cover little of a picture.
    nearness, owner = (np.zeros(shape[0] * shape[1], kind) for kind in (np.float32, np.int32))
    passes = np.flatnonzero(np.diff(np.cumsum(points.width + 2) // SECTIONS_PX)) + 1
    # Two sections a point, or the outside of a bend would have holes.
    for rows, way in product(np.split(np.arange(len(points)), passes), (-0.3, 0.3)):
        some = points[rows]
        some = some.scaled(1, way * np.column_stack([np.cos(some.theta), np.sin(some.theta)]))
        point, pixel, distance = cross_sections(some, radius[rows], 1, shape)
        covered = (distance <= radius[rows[point]]) & (seen is None or seen.ravel()[pixel])
        point, pixel = rows[point[covered]], pixel[covered]
        near = (1 / (1 + distance[covered])).astype(np.float32)
        np.maximum.at(nearness, pixel, near)
        best = near == nearness[pixel]
        owner[pixel[best]] = point[best]
    ink = nearness > 0
    return Footprint(
        ink.reshape(shape[:2]).view(np.uint8), np.flatnonzero(ink), owner[ink].astype(np.intp)
    )


def cross_sections(
    points: Points, reach: np.ndarray, cell: int, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells within `reach` px to each side of each point: the point, the cell, the distance."""
    stride = 0.7 * cell  # misses no cell on a diagonal
    counts = 2 * np.ceil(reach / stride).astype(np.intp) + 1
    point = np.repeat(np.arange(len(points)), counts)
    aside = (np.arange(len(point)) - (np.cumsum(counts) - (counts + 1) // 2)[point]) * stride
    z, normal = points.z[point], (1j * np.exp(1j * points.theta))[point]
    places = (z + aside * normal + (0.5 + 0.5j)) / cell
    x, y = np.floor(places.real), np.floor(places.imag)
    centre = (x + 1j * y) * cell + (cell - 1) / 2 * (1 + 1j)
    inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
    distance = np.abs(((centre - z) * np.conj(normal)).real)
    return point[inside], (y * shape[1] + x)[inside].astype(np.intp), distance[inside]
