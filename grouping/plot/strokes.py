"""A unit as the polylines that a picture of it is made of."""

import cv2
import numpy as np

from grouping.core.records import Unit
from grouping.io.text import decimals

TOLERANCE = 0.15  # px that a simplified line may stray; invisible, and several times fewer points
SHIFT = 4  # bits of sub-pixel position in OpenCV's drawing


def strokes(unit: Unit) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The seen stretches and the completed ones. A step is seen if both its ends are."""
    points, seen = unit.points, np.asarray(unit.seen, bool)
    if unit.closed or len(points) == 1:
        points, seen = np.concatenate([points, points[:1]]), np.append(seen, seen[:1])
    if seen.all():
        return [points], []
    step_seen = seen[:-1] & seen[1:]
    cuts = [0, *(np.flatnonzero(np.diff(step_seen)) + 1), len(step_seen)]
    runs = [points[start : stop + 1] for start, stop in zip(cuts, cuts[1:])]
    return (runs[::2], runs[1::2]) if step_seen[0] else (runs[1::2], runs[::2])


def dashes(line: np.ndarray, period: float) -> np.ndarray:
    """(n, 3, 2): a whole number of dashes along `line`, with a space at both its ends."""
    along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    count = max(1, round(along[-1] / period))
    at = (np.arange(count)[:, None] + [0.3, 0.5, 0.7]) * along[-1] / count
    return np.stack([np.interp(at, along, line[:, axis]) for axis in (0, 1)], axis=-1)


def fixed_point(xy: np.ndarray) -> np.ndarray:
    """Positions as OpenCV draws them with `SHIFT`."""
    return np.rint(xy * 2**SHIFT).astype(np.int32)


def simplified(line: np.ndarray, scale: float) -> np.ndarray:
    """The points of `line` that a picture of it at this `scale` needs."""
    # Relative to the start, since single precision is too coarse for map coordinates.
    start = line[0].astype(float)
    offsets = (line - start).astype(np.float32)
    corners = cv2.approxPolyDP(offsets, TOLERANCE / scale, False)[:, 0] + start
    if len(corners) == 1 or not offsets[-1].any():  # OpenCV drops a repeated end
        corners = np.concatenate([corners, corners[:1]])
    return corners


def svg_path(lines: list[np.ndarray], scale: float = 1.0) -> str:
    """The `d` attribute that draws `lines`."""
    corners = (simplified(line, scale).round(decimals(scale)) for line in lines)
    return "".join("M" + " ".join(map(str, xy.ravel().tolist())) for xy in corners)
