"""Oriented points that come ready made, in any unit of length."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from grouping.core.errors import InputError
from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs
from grouping.curves.result import Result
from grouping.lift.fragments import Fragments
from grouping.lift.layer import Layer
from grouping.lift.patches import spaced
from grouping.lift.strands import string_points

# Points are magnified until they lie this many px apart: along curves, and in a sparse field.
ALONG_PX, SPARSE_PX = 2.0, 16.0
IN_LINE = 0.6  # radians: on a curve, a point's nearest neighbour lies this near its tangent...
ON_CURVES = 0.7  # ...for this share of the points; at random it is 0.38
# Angles are of the wrong sense if so many points miss their neighbours by twice as much as the
# mirrored angles would, and by this sine more.
FEWEST, CONTRARY = 8, 0.15
MEMBER = 1.25  # spacings, in place and direction together, that a point may lie off its unit
LARGEST_CANVAS = 1 << 26  # pixels of labels that are made unasked


def given_points(points: Points, *, contract: bool) -> tuple[float, Layer]:
    """A magnification, and the points at it. If they trace curves, `contract` makes fragments."""
    _, first = np.unique(np.column_stack([points.xy, points.theta]), axis=0, return_index=True)
    points = spaced(points[np.sort(first)])
    dense = _on_curves(points)
    zoom = (ALONG_PX if dense else SPARSE_PX) / points.width[0] if len(points) else 1.0
    points = points.scaled(zoom)
    if not dense:
        return zoom, Layer("points", "patches", Fragments.apart("patches", points))
    if not contract:
        return zoom, Layer("points", "samples", Fragments.apart("line", points))
    strands = string_points(points)
    points, runs = strands.points, strands.runs
    if len(points):
        points = replace(points, theta=runs.tangents(points.z, 2), arc=runs.arcs(points.z))
    return zoom, Layer("points", "samples", Fragments.apart("line", points, runs))


def as_given(result: Result, points: Points, zoom: float, shape: tuple[int, int] | None) -> Result:
    """The result in the points' own unit, with each point's unit marked at its pixel."""
    members = _members(result, points, zoom)
    if shape is None:
        columns, rows = np.rint(points.xy.max(0, initial=-1)) + 1
        shape = (int(rows), int(columns)) if rows * columns <= LARGEST_CANVAS else (0, 0)
    labels, pixel = np.zeros(shape, np.int32), np.rint(points.xy)
    inside = ((pixel >= 0) & (pixel < shape[::-1])).all(1) & (members > 0)
    labels[*pixel[inside].astype(np.intp).T[::-1]] = members[inside]
    units = tuple(replace(unit.scaled(1 / zoom), width=None, widths=None) for unit in result.units)
    return replace(result, labels=labels, units=units, points=points, members=members, zoom=zoom)


def _members(result: Result, points: Points, zoom: float) -> np.ndarray:
    """The unit that passes through each point, or 0. Where several do, direction decides."""
    if not result.units:
        return np.zeros(len(points), np.int32)

    def lifted(z: np.ndarray, theta: np.ndarray) -> np.ndarray:
        return np.column_stack([as_xy(z), as_xy(np.exp(2j * theta))])

    runs = Runs.of_sizes(np.array([len(u.points) for u in result.units]))
    z = np.concatenate([u.points for u in result.units]) @ (1, 1j)
    theta = runs.tangents(z, 1)
    distance, row = cKDTree(lifted(z, theta)).query(lifted(points.z * zoom, points.theta))
    # Of several orientations at one place, a unit holds only those that run along it.
    _, place, sharing = np.unique(points.z, return_inverse=True, return_counts=True)
    across = (sharing[place] > 1) & (np.abs(np.sin(points.theta - theta[row])) > np.sin(IN_LINE))
    near = distance < MEMBER * ALONG_PX
    return np.where(near & ~across, runs.owner[row] + 1, 0).astype(np.int32)


def _on_curves(points: Points) -> bool:
    if len(points) < 3:
        return False
    nearest = cKDTree(points.xy).query(points.xy, [2])[1][:, 0]
    course = np.angle(points.z[nearest] - points.z)
    misfit, mirrored = (np.abs(np.sin(course - way * points.theta)) for way in (1, -1))
    plain = np.mean(mirrored < np.sin(IN_LINE)) > ON_CURVES and len(points) >= FEWEST
    if plain and misfit.mean() > 2 * mirrored.mean() + CONTRARY:
        raise InputError(
            "the points follow their angles only if those run anticlockwise, but angles run from "
            "+x toward +y, which points down; negate them, or name the column angle_ccw_deg"
        )
    return bool(np.mean(misfit < np.sin(IN_LINE)) > ON_CURVES)
