"""Part a mask's filled shapes from its lines."""

import cv2
import numpy as np

from grouping.lift.masks import Borders, find_borders
from grouping.lift.skeleton import padded_depth

COMPACT = 3.2  # area over squared thickness: a disc has 0.8, a pac-man 2.6, a worm 7
LEAST_RADIUS_PX = 3.0  # of a filled shape
LIMB = 20.0  # length over width, below which what grows out of a shape is part of it
SAME_SIZE = 0.6  # of the thickest structure; thinner ones wait for a later round
OVER_LINES = 3.0  # a filled shape is this many times as thick as the lines beside it
# A core is a shape at any rate if it fills less of its hull, and more of its circle.
FULLEST, ROUND = 0.88, 0.42
LONG = 50.0  # a border's length over the greatest depth; a pac-man has 14
SPARSE = 1 / 3  # of the picture. In more ink, shapes that touch make long borders too.
PEEL = 0.25  # of the thickest structure's depth, which parts a shape from the lines that touch it


def part_shapes(
    mask: np.ndarray, borders: Borders, *, thorough: bool = True
) -> tuple[np.ndarray | None, np.ndarray, np.ndarray]:
    """The filled shapes, if there are any; the lines; and the `padded_depth` of the lines.

    One rule decides: a structure is a shape if it is hardly longer than it is thick. It is
    applied to the thickest structures first, and then to ever thinner ones. Unless it is
    `thorough`, it stops at the first size that holds no shape.
    """
    lines, depth = mask, padded_depth(mask)
    if borders.area.sum() < SPARSE * mask.size and _only_lines(borders, float(depth.max())):
        return None, lines, depth
    size, among_lines = float(depth.max()), False
    while size >= LEAST_RADIUS_PX and (thorough or not among_lines):
        if (shapes := _shapes_of_size(lines, depth[1:-1, 1:-1], size, among_lines)) is None:
            size, among_lines = SAME_SIZE * size, True
        else:
            lines = lines & ~shapes
            depth = padded_depth(lines)
            size = min(float(depth.max()), size)
    return None if lines is mask else mask & ~lines, lines, depth


def _only_lines(borders: Borders, thickest: float) -> bool:
    """A quick way out: every piece is long, or a speck, and nothing is much thicker than usual."""
    sizes = borders.runs.sizes
    pieces = sizes[(borders.area > 0) & (sizes > 2 * thickest)]
    usual_radius = borders.area.sum() / max(sizes.sum(), 1)
    return bool((pieces > LONG * thickest).all() and thickest < OVER_LINES * (usual_radius - 0.5))


def _shapes_of_size(
    mask: np.ndarray, depth: np.ndarray, size: float, among_lines: bool
) -> np.ndarray | None:
    """Those of about this depth. Among lines as thick, a shape needs a notch to be no dash."""
    peel = PEEL * size
    cores = _compact_cores(depth, peel, max(LEAST_RADIUS_PX, SAME_SIZE * size))
    notched = [polygon for polygon, _ in cores if is_notched(polygon)]
    if cores and not among_lines:
        shapes = _regrown(mask, depth, [polygon for polygon, _ in cores], peel)
        lines = mask & ~shapes
        # Across a line, the mean depth is half its radius.
        line_radius = 2 * depth[lines].mean() - 1 if lines.any() else 0
        thick = [polygon for polygon, radius in cores if radius > OVER_LINES * line_radius]
        if len(thick) == len(cores):
            return shapes
        notched += thick
    return _regrown(mask, depth, notched, peel) if notched else None


def is_notched(polygon: np.ndarray) -> bool:
    """Whether it is round but for a bite, as neither a piece of a line nor a knot of lines is."""
    area, hull = cv2.contourArea(polygon), cv2.contourArea(cv2.convexHull(polygon))
    circle = np.pi * cv2.minEnclosingCircle(polygon)[1] ** 2
    return bool(FULLEST * hull > area > ROUND * circle)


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
        compact = (own > peel).sum() < COMPACT * (2 * (radius - peel) + 1) ** 2
        if radius >= least and compact:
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
