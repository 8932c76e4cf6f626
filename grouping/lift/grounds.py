"""The grounds of a picture: stretches of even or gently changing tone that marks stand on.

A slide has a title bar beside its paper, a figure has panels, and a print may lie on a desk.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from grouping.core.images import blur, greatest_channel, reduced, resized, square
from grouping.lift.shapes import is_notched

PIXELS = 1 << 16  # at which grounds are sought
EVEN, OVER_USUAL = 0.02, 3.0  # an even zone steps less than this, or than so many usual steps
QUIET = 0.003  # the usual step of a ground that a program drew
ROUGHEST = 0.1  # such a step; past it, even zones tell nothing
SMALLEST = 0.03  # of the picture
OPEN = 0.3  # of its hull, that a ground at least leaves free
MARK = 6  # pixels of the least mark. One makes a zone a ground...
WRITTEN, FULL = 0.02, 0.6  # ...as does so much roughness in its convex hull, if it fills so much
RIM = 3  # pixels round a ground that are its own, though they are not even
LIGHT = 1.0  # pixels over which its tone is averaged
ALIKE = 0.06  # tones that differ less are one paper


@dataclass(frozen=True)
class Grounds:
    """At a reduced size."""

    tone: np.ndarray  # of the nearest ground at each pixel
    covered: np.ndarray  # bool: the grounds and their marks
    borders: np.ndarray  # bool: where one ground meets another
    shapes: int  # filled marks
    quiet: bool  # whether they are free of noise, as in a picture that a program drew

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The darkest and the brightest ground near each pixel; what lies between is no mark."""
        return cv2.erode(self.tone, square(RIM)), cv2.dilate(self.tone, square(RIM))

    def regions(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Where marks are sought, and where there may be other edges."""
        inner = cv2.erode(self.covered.view(np.uint8), square(RIM + 1)).view(bool)
        return resized(inner, shape), resized(self.borders | ~inner, shape)


def find_grounds(tones: np.ndarray) -> Grounds | None:
    """None if the picture has no even zone that holds marks."""
    stride = max(int(np.sqrt(tones.shape[0] * tones.shape[1] / PIXELS) / 2), 1)
    small = reduced(np.ascontiguousarray(tones[::stride, ::stride]), PIXELS)[0]
    steps = greatest_channel(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, square(1)))
    usual = float(np.quantile(steps[::3, ::3], 0.3))
    if (bar := max(EVEN, OVER_USUAL * usual)) > ROUGHEST:
        return None
    even = cv2.morphologyEx((steps < bar).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))
    even &= steps < bar
    _, zone, stats, _ = cv2.connectedComponentsWithStats(even, connectivity=4)
    area = np.concatenate([[0], stats[1:, cv2.CC_STAT_AREA]])
    large = np.flatnonzero(area > SMALLEST * zone.size / 2)
    hulls = {k: hull for k in large if (hull := _hull(zone == k, steps, bar)) is not None}
    if not hulls:
        return None

    owner = np.zeros_like(zone)
    for k in sorted(hulls, key=lambda k: -np.count_nonzero(hulls[k])):
        owner[hulls[k]] = k
    bare = (zone == owner) & (owner > 0)
    covered = cv2.dilate((owner > 0).view(np.uint8), square(RIM)).view(bool)
    tone = _spread(small, bare)
    # Paper that lines fence off is the same ground, in its own light.
    away = greatest_channel(np.abs(small - tone))
    apart = np.bincount(zone.ravel(), away.ravel()) / np.maximum(area, 1)
    within = np.bincount(zone[covered], minlength=len(area))
    held, fenced = within > area / 2, (apart < ALIKE) & (area > 0) & (within > 0)
    if (fenced[zone] & ~bare).any():
        covered |= cv2.dilate(fenced[zone].view(np.uint8), square(RIM)).view(bool)
        tone = _spread(small, bare | fenced[zone])
    leaps = greatest_channel(cv2.morphologyEx(tone, cv2.MORPH_GRADIENT, square(RIM + 1)))
    borders = leaps > 2 * ALIKE
    shapes = np.count_nonzero(held & ~fenced & (area > MARK))
    return Grounds(tone, covered, borders & covered, int(shapes), usual < QUIET)


def _hull(zone: np.ndarray, steps: np.ndarray, bar: float) -> np.ndarray | None:
    """The zone with its holes, if those are marks."""
    outlines, _ = cv2.findContours(zone.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.fillPoly(np.zeros(zone.shape, np.uint8), outlines, 1).view(bool)
    convex = np.zeros(zone.shape, np.uint8)
    cv2.fillConvexPoly(convex, cv2.convexHull(np.concatenate(outlines)), 1)
    # Words run into each other, and into the rim of their bar.
    inner = cv2.erode(convex, square(RIM), borderValue=0).view(bool)
    rough = cv2.erode((steps > bar).view(np.uint8), square(RIM - 1)).view(bool)
    written = np.count_nonzero(inner & rough) > WRITTEN * np.count_nonzero(inner)
    full = np.count_nonzero(hull) > FULL * np.count_nonzero(convex) > FULL * SMALLEST * zone.size
    # The blurred mouth of a pac-man is no writing.
    if written and full and np.median(steps[zone]) < QUIET and not is_notched(outlines[0]):
        return convex.view(bool)
    holes = hull & ~zone
    count, hole = cv2.connectedComponents(holes.view(np.uint8))
    marks = np.bincount(hole[holes], steps[holes] > 3 * bar, count) > MARK
    size = np.count_nonzero(hull)
    free = np.count_nonzero(zone) > OPEN * size > OPEN * SMALLEST * zone.size
    return hull if free and marks.any() else None


def _spread(tones: np.ndarray, bare: np.ndarray) -> np.ndarray:
    """The tone of the `bare` pixels, carried under the marks and past the rims."""
    weight = bare.astype(np.float32) if tones.ndim == 2 else cv2.merge([bare * np.float32(1)] * 3)
    mean = blur(tones * weight, LIGHT) / (blur(weight, LIGHT) + np.float32(1e-9))
    _, nearest = cv2.distanceTransformWithLabels(
        (~bare).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return mean.reshape(-1, *tones.shape[2:]).take(np.flatnonzero(bare).take(nearest - 1), axis=0)
