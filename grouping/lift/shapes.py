"""Part a mask's filled shapes from its lines."""

import cv2
import numpy as np

from grouping.core.images import square
from grouping.lift.masks import Borders, find_borders
from grouping.lift.skeleton import padded_depth

COMPACT = 3.2  # area over squared thickness: a disc has 0.8, a pac-man 2.6, a worm 7
LEAST_RADIUS_PX = 3.0  # of a filled shape; a smaller one is a dot
LIMB = 20.0  # length over width, below which what grows out of a shape is part of it
SAME_SIZE = 0.6  # of the thickest structure; thinner ones wait for a later round
OVER_LINES = 3.0  # a filled shape is this many times as thick as the lines beside it
BESIDE = 8.0  # of its depths, within which those lie
NOTCHED, SEVERAL = 0.85, 3  # of its hull; so many free cores that fill less are shapes at any rate
LONG = 50.0  # a border's length over the greatest depth; a pac-man has 14
SPARSE = 1 / 3  # of the picture. In more ink, shapes that touch make long borders too.
PEEL = 0.25  # of the thickest structure's depth, which parts a shape from the lines that touch it


def part_shapes(
    mask: np.ndarray, borders: Borders
) -> tuple[np.ndarray | None, np.ndarray, np.ndarray]:
    """The filled shapes, if there are any; the lines; and the `padded_depth` of the lines.

    One rule decides: a structure is a shape if it is hardly longer than it is thick. It is
    applied to the thickest structures first, and then to ever thinner ones.
    """
    lines, depth = mask, padded_depth(mask)
    if borders.area.sum() < SPARSE * mask.size and _only_lines(borders, float(depth.max())):
        return None, lines, depth
    size = float(depth.max())
    while size >= LEAST_RADIUS_PX:
        if (shapes := _shapes_of_size(lines, depth[1:-1, 1:-1], size)) is not None:
            lines = lines & ~shapes
            depth = padded_depth(lines)
        size = min(float(depth.max()), size if shapes is not None else SAME_SIZE * size)
    return None if lines is mask else mask & ~lines, lines, depth


def _only_lines(borders: Borders, thickest: float) -> bool:
    """A quick way out: every piece is long, or a speck, and nothing is much thicker than usual."""
    sizes = borders.runs.sizes
    pieces = sizes[(borders.area > 0) & (sizes > 2 * thickest)]
    usual_radius = borders.area.sum() / max(sizes.sum(), 1)
    return bool((pieces > LONG * thickest).all() and thickest < OVER_LINES * (usual_radius - 0.5))


def _shapes_of_size(mask: np.ndarray, depth: np.ndarray, size: float) -> np.ndarray | None:
    """Those whose depth is near `size`, and that are much thicker than the lines beside them."""
    peel = PEEL * size
    cores = _compact_cores(depth, peel, max(LEAST_RADIUS_PX, SAME_SIZE * size))
    if not cores:
        return None
    shapes = _regrown(mask, depth, [polygon for polygon, _ in cores], peel)
    lines = mask & ~shapes

    def is_thick(polygon: np.ndarray, radius: float) -> bool:
        x, y, columns, rows = cv2.boundingRect(polygon)
        reach = int(BESIDE * radius)
        near = np.s_[max(y - reach, 0) : y + rows + reach, max(x - reach, 0) : x + columns + reach]
        beside = depth[near][lines[near]]
        # Across a line, the mean depth is half its radius.
        return not len(beside) or radius > OVER_LINES * (2 * beside.mean() - 1)

    # A piece of a line is convex, and a knot of lines comes alone.
    notched = [cv2.contourArea(p) < NOTCHED * cv2.contourArea(cv2.convexHull(p)) for p, _ in cores]
    touched = cv2.dilate(lines.view(np.uint8), square(int(peel) + 2))
    free = [own and not touched[*p[:, 0, ::-1].T].any() for own, (p, _) in zip(notched, cores)]
    thick = [
        p for (p, r), own in zip(cores, free) if (own and sum(free) >= SEVERAL) or is_thick(p, r)
    ]
    if len(thick) == len(cores):
        return shapes
    return _regrown(mask, depth, thick, peel) if thick else None


def _compact_cores(depth: np.ndarray, peel: float, least: float) -> list[tuple[np.ndarray, float]]:
    """What is compact, and `least` deep, once `peel` px are gone: its border and its depth."""
    borders, cores = find_borders(depth > peel), []
    sizes, most = borders.runs.sizes, 6 * peel + 1
    likely = (borders.area > 0) & (sizes > 4 * (least - peel)) & (sizes < 6 * COMPACT * most)
    for k in np.flatnonzero(likely):
        x, y, columns, rows = cv2.boundingRect(borders.polygons[k])
        inside = np.zeros((rows, columns), np.uint8)
        cv2.fillPoly(inside, [borders.polygons[k]], 1, offset=(-x, -y))
        own = depth[y : y + rows, x : x + columns][inside > 0]
        radius = float(own.max())
        if radius >= least and (own > peel).sum() < COMPACT * (2 * (radius - peel) + 1) ** 2:
            cores.append((borders.polygons[k], radius))
    return cores


def _regrown(
    mask: np.ndarray, depth: np.ndarray, cores: list[np.ndarray], peel: float
) -> np.ndarray:
    """The cores at their full size, with the tips and limbs that peeling cut off, but no lines."""
    outside = np.ones(mask.shape, np.uint8)
    for core in cores:  # one call would leave a core within another's hole unfilled
        cv2.fillPoly(outside, [core], 0)
    outside |= depth <= peel
    shapes = mask & (cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_5) <= peel + 1)
    rest = mask & ~shapes
    _, piece, stats, _ = cv2.connectedComponentsWithStats(rest.view(np.uint8))
    extent = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT])
    area = stats[:, cv2.CC_STAT_AREA]
    width = 4 * np.bincount(piece[rest], depth[rest], len(area)) / np.maximum(area, 1) - 2
    short = (extent < 4 * peel + 3) | (area < LIMB * width**2)
    attached = np.zeros(len(stats), bool)
    attached[piece[cv2.dilate(shapes.view(np.uint8), None).view(bool)]] = True
    return shapes | (rest & (short & attached)[piece])
