"""Leave out what must not sway the rest: all past a region, a data or scale bar, extreme pixels."""

from itertools import product

import cv2
import numpy as np

from grouping.core.images import blur, grey_of, sample, spread, unit_range

# Values are extreme past an empty stretch of the histogram that is this many times as long as
# the way from the median to it. They must leave more tones than any drawing has...
GAP, LEAST_TONES = 12.0, 32
# ...and a picture, whose detail is this many deviations of its noise, and this much of its range.
OVER_NOISE, LEAST_DETAIL = 8.0, 0.05
# A data bar has this share of neighbours exactly alike. Its height is within these.
FLAT, SHORTEST_BAR_PX, TALLEST_BAR = 0.6, 8, 0.25
# A scale bar lies in this share of the picture at its top or its foot, and is this long at least.
# It is within this share of the range from white or black, and fills this much of its box.
MARGIN, BAR_PX, PURE, SOLID, MOST_BARS = 0.2, 20, 0.04, 0.95, 2


def without_unseen(
    image: np.ndarray, region: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | None, tuple[str, ...]]:
    """The image with each unseen pixel like the nearest seen one, the region, and flags."""
    flags = []
    if region is None and (rows := _data_bar(image)):
        region = np.repeat(np.arange(len(image))[:, None] < len(image) - rows, image.shape[1], 1)
        flags.append(f"the last {rows} rows were taken for a data bar, and left out")
    if (bars := _scale_bars(image)) is not None and (region is None or (bars & region).any()):
        region = ~bars if region is None else region & ~bars
        flags.append("a scale bar was left out")
    if region is not None and region.any():
        image = _filled(image, region)
    extreme = _extreme(image)
    if (
        extreme is not None
        and 0 < extreme.mean() < 0.5
        and _shows_detail(rest := _filled(image, ~extreme))
    ):
        image, count = rest, np.count_nonzero(extreme if region is None else extreme & region)
        flags.append(f"pixels far outside the range of the rest were left out: {count:,}")
    return image, region, tuple(flags)


def _data_bar(image: np.ndarray) -> int:
    """The rows of a panel that is free of noise, burnt in under a picture that is full of it."""
    lowest = int(len(image) * (1 - TALLEST_BAR))
    if image.dtype == bool or min(lowest, image.shape[1]) < 2 * SHORTEST_BAR_PX:
        return 0
    grey = np.atleast_3d(image)[lowest - SHORTEST_BAR_PX :, :, 0]
    flat = (grey[:, 1:] == grey[:, :-1]).mean(1)
    top = int(np.argmax(flat > FLAT))
    noisy = top >= SHORTEST_BAR_PX and flat[:top].max() < FLAT / 2
    rows = len(flat) - top
    marked = rows >= SHORTEST_BAR_PX and np.median(flat[top:]) > FLAT and flat[top:].min() < 1
    return rows if noisy and marked else 0


def _scale_bars(image: np.ndarray) -> np.ndarray | None:
    """Level, solid bars of the brightest or the darkest tone, near the rim of a noisy picture."""
    rows, columns = image.shape[:2]
    if image.dtype == bool or min(rows, columns) < 4 * BAR_PX:
        return None
    grey, band = np.atleast_3d(image)[..., image.ndim - 2], int(MARGIN * rows)
    some = grey[:: rows // 32]
    if np.mean(some[:, 1:] == some[:, :-1]) > FLAT:
        return None
    found, ends = [], (float(image.min()), float(image.max()))
    for top, tone in product((0, rows - band), ends):
        part = grey[top : top + band]
        level = np.abs(part[:, :: BAR_PX // 4] - np.float32(tone)) <= PURE * np.ptp(ends)
        if not (level[:, :-3] & level[:, 1:-2] & level[:, 2:-1] & level[:, 3:]).any():
            continue
        pure = (np.abs(part - np.float32(tone)) <= 2 * PURE * np.ptp(ends)).view(np.uint8)
        solid = cv2.morphologyEx(pure, cv2.MORPH_OPEN, np.ones((2, BAR_PX), np.uint8))
        x, y, wide, high, area = cv2.connectedComponentsWithStats(solid)[2][1:].T
        bar = (area > SOLID * wide * high) & (wide > 4 * high) & (2 * wide < columns)
        bar &= (x > 0) & (x + wide < columns) & (y > 0) & (y + high < band)
        for box in np.column_stack([x, y + top, wide, high])[bar].tolist():
            beside = grey[[max(box[1] - 2, 0), min(box[1] + box[3] + 1, rows - 1)], box[0] :]
            step = np.abs(beside[:, : box[2]] - np.float32(tone)) > 3 * PURE * np.ptp(ends)
            found += [box] * bool(step.mean() > SOLID)  # a highlight fades at its edges
    if not 0 < len(found) <= MOST_BARS:
        return None
    bars = np.zeros((rows, columns), bool)
    for x, y, wide, high in found:
        bars[max(y - 3, 0) : y + high + 2, max(x - 3, 0) : x + wide + 2] = True
    return bars


def _filled(image: np.ndarray, seen: np.ndarray) -> np.ndarray:
    _, nearest = cv2.distanceTransformWithLabels(
        (~seen).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return image[seen][nearest - 1]


def _extreme(image: np.ndarray) -> np.ndarray | None:
    """Hot pixels, saturated marks and the values that stand for no data."""
    if image.itemsize == 1:  # too few tones to hold such a gap
        return None
    some = sample(image)
    median = np.quantile(some, 0.5, method="lower").astype(float)
    # More pixels can only fill a gap, so a sample clears nearly every picture.
    if _farthest(np.append(some, (image.min(), image.max())), median) == np.inf:
        return None
    return np.asarray(np.atleast_3d(np.abs(image - median) > _farthest(image, median)).any(2))


def _farthest(values: np.ndarray, median: float) -> float:
    """The greatest distance from the median that is not extreme; infinity if none is."""
    away = np.unique(np.abs(np.unique(values) - median))[LEAST_TONES:]
    gaps = np.flatnonzero(np.diff(away) / GAP > away[:-1])
    return away[gaps[0]] if len(gaps) else np.inf


def _shows_detail(image: np.ndarray) -> bool:
    grey = grey_of(unit_range(image))
    detail = blur(grey, 1.5) - blur(grey, 6)
    return float(np.abs(detail).max()) > max(OVER_NOISE * spread(sample(detail)), LEAST_DETAIL)
