"""The edges of filled shapes, cut at their corners."""

from dataclasses import replace

import cv2
import numpy as np

from grouping.core.images import at, between, disc, grey_of, square, zoomed
from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs
from grouping.lift.corners import corners, cut
from grouping.lift.drawing import Drawing
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import trim
from grouping.lift.masks import Borders, find_borders

CORNER_SPAN = 1 / 70  # of an outline, over which a corner is judged; more rounds off small ones
LEAST_SPAN = 4  # grains
ROUNDED = 0.75  # of the ramp of a blurred edge: how far it rounds a corner off
WAVERING = 0.12  # of that ramp: the errors of tracing such an edge
BLUNTEST = 0.4  # radians, the least turn of a corner...
JAG = 2.6  # ...and over the span in grains, the turn that pixel steps can feign
STEPPED, STRAY = 0.7, 0.35  # this share of an outline strays so many grains at most from its course
SETTLED = 0.8  # of one guess at the grain, above which the next is the last
FINEST = 4e-4  # of the longest outline: the least grain, or a huge shape is held to the pixel
COARSEST_PX = 16  # of a grain; larger steps are corners
INSIDE = 3  # grains: a link between edges that runs deeper into a shape is buried in it
FINE_PX, MOST_PIXELS = 200, 1 << 22  # smaller outlines are traced enlarged, up to this size
SHORTEST_PX = 8  # a shorter border is that of a speck or a pinhole


def trace_outlines(shapes: np.ndarray, drawing: Drawing) -> Fragments:
    """The outlines of the `shapes` among a drawing's ink, between ink and ground."""
    borders = find_borders(shapes)
    zoom = min(int(FINE_PX / borders.runs.sizes.max()), int(np.sqrt(MOST_PIXELS / shapes.size)))
    if zoom < 2 or drawing.contrast is None:
        return _traced(shapes, borders, drawing)
    # The tones of a small shape's edge tell more than its pixels do.
    contrast = zoomed(drawing.contrast, zoom)
    near = zoomed(cv2.dilate(shapes.view(np.uint8), square(1)).view(bool), zoom) > 0.5
    ink = near & (2 * contrast > zoomed(cv2.dilate(drawing.contrast, square(2)), zoom))
    tones = zoomed(drawing.tones, zoom)  # type: ignore[arg-type]
    fine = _traced(
        ink, find_borders(ink), replace(drawing, ink=ink, tones=tones, contrast=contrast)
    )
    inside = cv2.erode(shapes.view(np.uint8), disc(max(INSIDE / zoom, 1.5)))
    return replace(fine.rescaled((1 + 1j) / zoom), inside=inside, grain=fine.grain / zoom)


def _traced(shapes: np.ndarray, borders: Borders, drawing: Drawing) -> Fragments:
    long = (borders.runs.sizes >= SHORTEST_PX)[borders.runs.owner]
    runs, pixel = borders.runs.select(long)[0], borders.z[long]
    finest = max(WAVERING * drawing.ramp, FINEST * runs.sizes.max(initial=0))
    grain = min(max(_grain(runs, pixel), finest), COARSEST_PX)
    least = max(LEAST_SPAN * grain, ROUNDED * drawing.ramp)
    span = np.maximum(runs.sizes * CORNER_SPAN, least).astype(np.intp)[runs.owner]
    chord = round(2 * grain)
    outward = 1j * np.exp(1j * runs.tangents(pixel, chord))
    z = runs.smooth(pixel + outward * _across(drawing, pixel, outward), span // 4)

    brighter = np.full(len(z), float(drawing.sign))
    if drawing.tones is not None:
        brighter = drawing.sign_of(at(grey_of(drawing.tones), pixel), pixel)
    points = Points.of(as_xy(z), runs.tangents(z, chord), sign=-brighter, arc=runs.arcs(z))
    points = replace(points, strength=drawing.prominence(points))

    # Where a shape runs out of the picture, the frame is no edge of it.
    rows, columns = shapes.shape
    within = (pixel.real % max(columns - 1, 1) > 0) & (pixel.imag % max(rows - 1, 1) > 0)
    order, runs = runs.stretches(within)
    inside = cv2.erode(shapes.view(np.uint8), disc(INSIDE), iterations=round(grain))
    fragments = replace(Fragments.apart("edge", points[order], runs), inside=inside, grain=grain)
    if not len(fragments):
        return fragments
    return at_corners(fragments, span[order])


def at_corners(outlines: Fragments, span: np.ndarray) -> Fragments:
    """Cut where they turn within `span` points, and without what the corners round off."""
    least = np.maximum(BLUNTEST, JAG * outlines.grain / span)
    outlines = cut(outlines, corners(outlines, span, least))
    return trim(outlines, outlines.runs.max(span[outlines.source])[:, None] / 2)


def _grain(runs: Runs, z: np.ndarray) -> float:
    """The size of the steps in outlines: 1 px, unless they were enlarged or are ragged.

    Only steps are as rough within a few times their own size, where true corners lie farther apart.
    """
    grain = max(runs.sizes.max(initial=0) * CORNER_SPAN / LEAST_SPAN, 1)
    while grain > 1:
        span = int(LEAST_SPAN * grain)
        stray = z - runs.smooth(z, span)
        stray -= runs.smooth(stray, span)  # what is left of an even bend
        aside = np.abs((stray * np.exp(-1j * runs.tangents(z, span))).imag)
        if (finer := float(np.quantile(aside, STEPPED)) / STRAY) > SETTLED * grain:
            return max(finer, 1)
        grain = finer
    return 1.0


def _across(drawing: Drawing, pixel: np.ndarray, outward: np.ndarray) -> np.ndarray:
    """How far past each outermost pixel the contrast has halved."""
    if drawing.contrast is None or not len(pixel):
        return 0.5 * np.maximum(np.abs(outward.real), np.abs(outward.imag))
    across = between(drawing.contrast, pixel + outward * np.arange(-2.0, 3.0)[:, None])
    return np.clip(across[1:].sum(0) / (across.max(0) + 1e-9) - 1.5, -0.5, 1.5)
