"""Say which curve each pixel belongs to."""

import numpy as np
from scipy.spatial import cKDTree

from grouping.curves.chains import Curves
from grouping.graph.records import Fragments
from grouping.records import as_xy


def pixels_of_curves(
    fragments: Fragments, curves: Curves, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Flat indices into an image of `shape`, and the curve of each.

    Lines and patches get their whole width, and other contours a thin line. Gaps get nothing.
    """
    footprint = fragments.footprint
    if footprint is None:
        shown = curves.seen | (curves.point >= 0)
        x, y = np.rint(as_xy(curves.z[shown])).astype(np.intp).T
        inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
        return (y * shape[1] + x)[inside], curves.runs.owner[shown][inside]

    # The last slot takes the points that have no source.
    curve_of_source = np.full(footprint.owner.max(initial=0) + 2, -1)
    curve_of_source[fragments.source] = curves.of_fragment[fragments.runs.owner]
    curve = curve_of_source[footprint.owner]
    disputed = np.flatnonzero(curve < 0)
    if len(disputed):
        y, x = np.divmod(footprint.pixels[disputed], shape[1])
        curve[disputed] = _nearest(curves, x + 1j * y)
    if (curve < 0).any():
        return footprint.pixels[curve >= 0], curve[curve >= 0]
    return footprint.pixels, curve


def _nearest(curves: Curves, z: np.ndarray) -> np.ndarray:
    """The curve nearest to each place, or -1 if none is within a few widths."""
    stride = np.maximum(curves.width / 4, 1).astype(np.intp)
    rows = np.flatnonzero((curves.runs.rank % stride == 0) & curves.seen)
    tree = cKDTree(as_xy(curves.z[rows]), balanced_tree=False, compact_nodes=False)
    distance, found = tree.query(as_xy(z))
    near = distance < 3 * curves.width[rows[found]] + 3
    return np.where(near, curves.runs.owner[rows[found]], -1)
