"""Say which curve each pixel belongs to."""

import numpy as np

from grouping.core.images import at, colours_at
from grouping.core.records import as_xy
from grouping.core.runs import neighbour_tree
from grouping.curves.chains import Curves
from grouping.lift.fragments import Fragments

RIVALS = 8  # points of curves that are weighed for a pixel at a junction
FLAW_SPAN = 1.4  # widths to each side, over which a curve's flaws are averaged
TIE_BREAK = 1e-3  # the cost of a px from the centre line, between curves that both cover a pixel
FARTHEST = 3.0  # times a curve's width plus 1 px; a pixel farther from it is left unlabelled


def pixels_of_curves(
    fragments: Fragments,
    curves: Curves,
    shape: tuple[int, ...],
    kept: np.ndarray | None = None,
    *,
    opaque: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Flat indices into an image of `shape`, and the curve of each.

    Lines and patches get their whole width, and other contours a thin line. Gaps get nothing.
    The ink of a curve that is not `kept` goes to another that covers it. Of `opaque` curves that
    cover one place, the one with fewer flaws lies on top; of others, the nearer shows.
    """
    footprint = fragments.footprint
    if footprint is None:
        shown = curves.seen | (curves.point >= 0)
        x, y = np.rint(as_xy(curves.z[shown])).astype(np.intp).T
        inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
        return (y * shape[1] + x)[inside], curves.runs.owner[shown][inside]

    # The last slot takes the points that have no source.
    curve_of_source = np.full(max(footprint.owner.max(initial=0), fragments.source.max()) + 2, -1)
    kept = np.ones(len(curves.runs), bool) if kept is None else kept
    of_fragment = np.where(kept[curves.of_fragment], curves.of_fragment, -1)
    curve_of_source[fragments.source] = of_fragment[fragments.runs.owner]
    curve = curve_of_source[footprint.owner]
    disputed = np.flatnonzero(curve < 0)
    if len(disputed) and kept.any():
        y, x = np.divmod(footprint.pixels[disputed], shape[1])
        curve[disputed] = _uppermost(fragments, curves, kept, x + 1j * y, opaque)
    if (curve < 0).any():
        return footprint.pixels[curve >= 0], curve[curve >= 0]
    return footprint.pixels, curve


def painted(shape: tuple[int, ...], pixels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An int32 image with these `labels` at the flat indices `pixels`; of several, the first."""
    image = np.zeros(shape, np.int32)
    shown = slice(None) if labels.all() else np.flatnonzero(labels)
    image.ravel()[pixels[shown][::-1]] = labels[shown][::-1]
    return image


def _uppermost(
    fragments: Fragments, curves: Curves, kept: np.ndarray, z: np.ndarray, opaque: bool
) -> np.ndarray:
    """The curve that shows at each place, or -1 if none is within a few widths."""
    stride = np.maximum(curves.width / 4, 1).astype(np.intp)
    rows = np.flatnonzero((curves.runs.rank % stride == 0) & kept[curves.runs.owner])
    # With this height, the nearest points by d² + height² are those nearest by d² − radius².
    width = curves.width[rows]
    height = np.sqrt((width.max() - width) * (width.max() + width)) / 2
    tree = neighbour_tree(np.column_stack([as_xy(curves.z[rows]), height]))
    # The pixels of one cell have the same rivals.
    cell = max(int(np.median(width) / 2), 2)
    left, top = np.floor(z.real / cell), np.floor(z.imag / cell)
    _, first, place = np.unique(top * (1 << 26) + left, return_index=True, return_inverse=True)
    middle = (cell - 1) / 2
    centres = np.column_stack([left[first] * cell + middle, top[first] * cell + middle, 0 * first])
    # A row a rival, since sums and minima over a short last axis are slow.
    rivals = tree.query(centres, range(1, min(RIVALS, len(rows)) + 1))[1].T
    found = rivals.take(place, 1)
    x, y = tree.data[:, 0].take(found) - z.real, tree.data[:, 1].take(found) - z.imag
    distance = np.sqrt(x * x + y * y)
    cost = distance
    if opaque:
        used = rows[np.bincount(rivals.ravel(), minlength=len(rows)) > 0]
        flaws = np.zeros(len(curves.z))
        flaws[used] = _flaws(fragments, curves, used)
        flaws = curves.runs.smooth(flaws, (FLAW_SPAN * curves.width + 2).astype(np.intp))
        outside = np.maximum(distance - width[found] / 2, 0)
        # To lie under another curve all along is as bad as to lie a px outside this one.
        cost = outside + flaws[rows][found] + TIE_BREAK * distance
    best = found[cost.argmin(0), np.arange(len(z))]
    near = distance.min(0) < FARTHEST * (width[best] + 1)
    return np.where(near, curves.runs.owner[rows[best]], -1)


def _flaws(fragments: Fragments, curves: Curves, rows: np.ndarray) -> np.ndarray:
    """At these points of the curves, how much ink is missing across them or of another colour."""
    assert fragments.footprint is not None
    footprint, runs, z = fragments.footprint, curves.runs, curves.z
    onward = z[runs.shifted(2)[rows]] - z[runs.shifted(-2)[rows]]
    across = 1j * onward / (np.abs(onward) + 1e-9) * np.maximum(curves.width[rows] - 2, 0)
    places = z[rows] + across * np.linspace(-0.5, 0.5, 7)[:, None]
    flaws = 1 - at(footprint.ink, places).mean(0)
    if footprint.tones is not None:
        expected = fragments.points.colour[curves.last_point[rows]]
        flaws += np.abs(colours_at(footprint.tones, z[rows]) - expected).mean(1)
    return flaws
