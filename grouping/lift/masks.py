"""Clean a mask, and part its filled shapes from its lines."""

from dataclasses import dataclass

import cv2
import numpy as np

from grouping.curves.runs import Runs
from grouping.lift.skeleton import padded_depth

PINHOLE = 0.12  # the largest area filled, in squared widths of the mask's lines...
PINHOLE_PX = 3  # ...and in any case
MOST_BORDER_PX, MOST_PIECES = 4_000_000, 50_000  # pieces and holes; each is about a gigabyte
COMPACT = 3.2  # area over squared thickness: a disc has 0.8, a pac-man 2.6, a worm 7
LEAST_RADIUS_PX = 4.0  # of a filled shape; a smaller one is a dot
OVER_LINES = 3.0  # a filled shape is this many times as thick as the lines beside it


@dataclass(frozen=True)
class Borders:
    """The closed borders of a mask, as runs of its outermost pixels."""

    z: np.ndarray
    runs: Runs
    area: np.ndarray  # enclosed by each; negative for a hole
    polygons: tuple[np.ndarray, ...]  # as OpenCV draws them


def find_borders(mask: np.ndarray) -> Borders:
    polygons, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    sizes = np.fromiter(map(len, polygons), np.intp, len(polygons))
    runs = Runs.of_sizes(sizes, np.ones(len(sizes), bool))
    z = np.concatenate([np.zeros((0, 1, 2)), *polygons]).view(complex).ravel()
    following = np.roll(z, -1)
    following[runs.tips[1::2]] = z[runs.tips[::2]]
    return Borders(z, runs, runs.sum((np.conj(following) * z).imag) / 2, polygons)


def traceable_borders(mask: np.ndarray) -> Borders | None:
    """The mask's borders, or None if it is a texture too intricate to trace in bounded memory."""
    if mask.size > MOST_BORDER_PX / 2:
        changes = (mask[1:] != mask[:-1], mask[:, 1:] != mask[:, :-1])
        if sum(map(np.count_nonzero, changes)) > MOST_BORDER_PX:
            return None
    borders = find_borders(mask)
    return borders if len(borders.runs) <= MOST_PIECES else None


def fill_pinholes(mask: np.ndarray, borders: Borders | None = None) -> np.ndarray:
    """The mask without holes that are tiny beside the width of its lines."""
    borders = find_borders(mask) if borders is None else borders
    sizes = borders.runs.sizes
    # Pick's theorem counts the pixels inside a border.
    inside = np.where(borders.area < 0, -borders.area - sizes / 2 + 1, np.inf)
    width = 2 * np.count_nonzero(mask) / max(sizes[inside > PINHOLE_PX].sum(), 1)
    small = np.flatnonzero(inside <= max(PINHOLE_PX, PINHOLE * width**2))
    return _filled(mask, borders, small) if len(small) else mask


def part_shapes(mask: np.ndarray) -> tuple[np.ndarray | None, np.ndarray, np.ndarray]:
    """The filled shapes, if there are any; the lines; and the `padded_depth` of the lines.

    One rule decides: a structure is a shape if it is hardly longer than it is thick. It is
    applied to the thickest structures first, and stops at the first size that holds no shape.
    """
    lines, depth = mask, padded_depth(mask)
    while (shapes := _thickest_shapes(lines, depth[1:-1, 1:-1])) is not None:
        lines = lines & ~shapes
        depth = padded_depth(lines)
    return None if lines is mask else mask & ~lines, lines, depth


def _thickest_shapes(mask: np.ndarray, depth: np.ndarray) -> np.ndarray | None:
    thickest = float(depth.max())
    if thickest < LEAST_RADIUS_PX:
        return None
    peel = thickest / 4
    core = depth > peel
    if not _may_hold_compact(core, thickest - peel):
        return None
    count, part = cv2.connectedComponents(core.view(np.uint8))
    radius = np.zeros(count, np.float32)
    np.maximum.at(radius, part[core], depth[core])
    area = np.bincount(part[core], minlength=count)
    compact = (area < COMPACT * (2 * (radius - peel) + 1) ** 2) & (radius >= LEAST_RADIUS_PX)
    if not compact.any():
        return None

    # Grow the cores back, and take in the sharp tips that rounding left, but not long lines.
    def grown(chosen: np.ndarray) -> np.ndarray:
        outside = (~chosen[part]).view(np.uint8)
        return mask & (cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_5) <= peel + 1)

    shapes = grown(compact)
    rest = mask & ~shapes
    _, piece, stats, _ = cv2.connectedComponentsWithStats(rest.view(np.uint8))
    short = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]) < 4 * peel + 3
    attached = np.zeros(len(stats), bool)
    attached[piece[cv2.dilate(shapes.view(np.uint8), None).view(bool)]] = True
    tips = rest & (short & attached)[piece]
    lines = rest & ~tips
    if lines.any():  # across a line, the mean depth is a quarter of its width
        thick = radius > OVER_LINES * (2 * depth[lines].mean() - 1)
        if not (compact & thick).any():
            return None
        if (compact & ~thick).any():
            shapes = grown(compact & thick)
    return shapes | tips


def _may_hold_compact(core: np.ndarray, radius: float) -> bool:
    """A quick test that spares masks of long lines the labelling of their components."""
    borders = find_borders(core)
    outer = borders.runs.sizes[borders.area >= 0]
    return bool(((outer < 12 * COMPACT * (radius + 1)) & (outer > 2 * radius)).any())


def _filled(mask: np.ndarray, borders: Borders, which: np.ndarray) -> np.ndarray:
    holes = np.zeros(mask.shape, np.uint8)
    cv2.fillPoly(holes, [borders.polygons[k] for k in which], 1)
    return mask | holes.view(bool)
