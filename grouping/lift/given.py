"""Oriented points that come ready made."""

import numpy as np

from grouping.graph.records import Fragments
from grouping.graph.tuning import POINTS
from grouping.lift.choose import Layer
from grouping.lift.patches import spaced
from grouping.records import Points

LARGEST_CANVAS = 1 << 26  # pixels of labels that are made unasked


def given_points(points: Points) -> Layer:
    """A fragment a point, with reach set by how far apart the points lie."""
    _, first = np.unique(np.column_stack([points.xy, points.theta]), axis=0, return_index=True)
    distinct = spaced(points[np.sort(first)])
    return Layer("points", Fragments.apart("patches", distinct), POINTS)


def extent_of(points: Points) -> tuple[int, int]:
    """The shape of an image from the origin to the farthest point; empty if that is huge."""
    columns, rows = np.rint(points.xy.max(0, initial=-1)) + 1
    return (int(rows), int(columns)) if rows * columns <= LARGEST_CANVAS else (0, 0)
