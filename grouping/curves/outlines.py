"""Rows of line ends, and the clear edges of a photograph, as stretches of outline.

In that form each can continue the others, and the outlines of filled shapes.
"""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from grouping.core.arrays import where_lines_meet
from grouping.core.images import square
from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs, best_pairs, neighbour_tree
from grouping.curves.chains import Curves, string_curves
from grouping.graph.induced import MEETING
from grouping.graph.records import Graph
from grouping.lift.corners import corners, cut
from grouping.lift.fragments import Fragments
from grouping.lift.outlines import CORNER_SPAN, at_corners
from grouping.lift.strands import Strands
from grouping.spectral.records import Grouping

FIRM, FIRM_PX = 0.15, 30  # the strength and the length of an edge that is taken for an outline
WANING = 0.04  # the strength down to which it is then followed; it wanes beside a stronger edge
CONVINCING = 2.6  # the score of a link across a gap, for which a photograph's edges become outlines
ROUNDED_PX = 8  # over which a photograph's edges round a corner off
CORNER, ROW_SPAN = 0.8, 2.2  # radians over this many spacings to each side, in an open row
BLUNTEST = 0.5  # radians; ends that are more nearly in line are left to the kernel


def rows_as_outlines(rows: Grouping, lines: Graph) -> Fragments:
    """The curves through the ends of `lines`. Their width is the spacing, and they have no sign."""
    curves, fragments = string_curves(rows), rows.fragments
    runs, member = curves.runs, curves.chains.entry // 2
    mass, spacing = curves.chains.runs.sum(fragments.mass[member]), runs.mean(curves.width)
    length = runs.sum(runs.steps(curves.z))
    strength = (mass / (length + 1e-9))[runs.owner]
    points = Points.of(as_xy(curves.z), 0 * curves.width, strength=strength, width=curves.width)
    kept = (mass >= rows.tuning.bar(spacing, length)) & (length > 0)
    strands = Strands(points, runs).select(kept[runs.owner]).resampled()
    edges = Fragments.apart("edge", strands.points, strands.runs)
    if not len(edges):
        return edges
    span = np.maximum(ROW_SPAN * edges.points.width, 3).astype(np.intp)
    edges = _with_corners(edges, MEETING * edges.points.width)
    edges = cut(edges, corners(edges, span, CORNER) & ~edges.runs.closed[edges.runs.owner])
    return replace(edges, inside=_unbroken(lines))


def _unbroken(lines: Graph) -> np.ndarray | None:
    """The ink of lines away from their ends, which a surface would hide. Specks may lie on one."""
    fragments, ends = lines.fragments, lines.loose_ends
    if (footprint := fragments.footprint) is None:
        return None
    bar = lines.tuning.bar(lines.ends.width[::2], lines.ends.length[::2])
    solid = ((fragments.mass >= bar) | fragments.held.any(1))[fragments.runs.owner]
    ink = np.zeros_like(footprint.ink)
    ink.ravel()[footprint.pixels[np.isin(footprint.owner, fragments.source[solid])]] = 1
    x, y = np.rint(as_xy(lines.ends.z[ends])).astype(np.intp).T
    tips = np.zeros_like(ink)
    tips[y.clip(0, ink.shape[0] - 1), x.clip(0, ink.shape[1] - 1)] = 1
    return ink > cv2.dilate(tips, square(int(np.median(lines.ends.width[ends])) + 3))


def completed_outlines(
    edges: Grouping, link: Callable[[Fragments], Graph]
) -> tuple[Fragments, Fragments] | None:
    """The curves that `link` continues across a gap, as outlines; and the other fragments."""
    curves, fragments = string_curves(edges), edges.fragments
    strength = fragments.points.strength[curves.last_point] * curves.seen
    strength = curves.runs.smooth(strength, 2 * ROUNDED_PX)
    rows, runs = curves.runs.stretches(strength > WANING)
    firm = (runs.sum(strength[rows] > FIRM) >= FIRM_PX)[runs.owner]
    if not firm.any():
        return None
    graph = link(_as_outlines(curves, fragments, rows[firm], runs.select(firm)[0]))
    links, z = graph.links, graph.ends.z
    across = (np.abs(z[links.a] - z[links.b]) > 3 * ROUNDED_PX) & (graph.belief > 0.5)
    links = links[across & (links.score > CONVINCING)]
    if not len(links.a):
        return None
    outlines, curve = graph.fragments, curves.runs.owner[rows]
    of_outline = curve[firm][outlines.source]
    joined = of_outline[outlines.runs.tips[np.append(links.a, links.b)]]
    firm &= np.isin(curve, joined)
    taken = np.zeros(len(fragments.points) + 1)  # the last slot takes the links' points
    taken[curves.point[rows[firm]]] = 1
    rest = fragments.select((fragments.runs.mean(taken[:-1]) < 0.5)[fragments.runs.owner])
    return outlines.select(np.isin(of_outline, joined)), rest


def _as_outlines(curves: Curves, edges: Fragments, rows: np.ndarray, runs: Runs) -> Fragments:
    z, points = curves.z[rows], edges.points[curves.last_point[rows]]
    outlines = Fragments.apart("edge", replace(points, xy=as_xy(z), arc=runs.arcs(z)), runs)
    rounded = 2 * ROUNDED_PX * points.width
    outlines = _with_stops(_with_corners(outlines, rounded), rounded)
    span = np.maximum(runs.sizes[runs.owner] * CORNER_SPAN, ROUNDED_PX)
    return at_corners(outlines, span.astype(np.intp))


def _with_corners(edges: Fragments, reach: np.ndarray) -> Fragments:
    """With a junction wherever two ends head for one place, within the `reach` of their points."""
    runs, points, ends = edges.runs, edges.points, np.flatnonzero(edges.open_ends)
    if len(ends) < 2:
        return edges
    tips = runs.tips[ends]
    z, reach = points.z[tips], reach[tips]
    back = np.minimum(reach.astype(np.intp), runs.sizes[ends // 2] - 1) * (1 - 2 * (ends & 1))
    heading = np.exp(1j * np.angle(z - points.z[tips + back]))
    near = neighbour_tree(as_xy(z)).query(as_xy(z), range(2, min(4, len(z)) + 1))[1]
    a, b = np.repeat(np.arange(len(z)), near.shape[1]), near.ravel()
    s, t, skew = where_lines_meet(z[b] - z[a], heading[a], heading[b])
    within = np.minimum(reach[a], reach[b])
    meet = (np.abs(skew) > np.sin(BLUNTEST)) & (np.maximum(s, t) < within)
    meet &= np.minimum(s, t) > -within / 4
    a, b, s, t = a[meet], b[meet], s[meet], t[meet]
    taken = best_pairs(len(z), a, b, -np.abs(s) - np.abs(t))
    junction = edges.junction.copy()
    junction[ends[a[taken]]] = junction[ends[b[taken]]] = np.arange(taken.sum())
    return replace(edges, junction=junction, centre=(z[a] + s * heading[a])[taken])


def _with_stops(edges: Fragments, reach: np.ndarray) -> Fragments:
    """With a junction of one arm wherever an end stops on another edge, which may be hiding it."""
    runs, z = edges.runs, edges.points.z
    ends = np.flatnonzero(edges.open_ends & (edges.junction < 0))
    tips, ranks = runs.tips[ends], range(1, min(4 * ROUNDED_PX, len(z)) + 1)
    distance, near = neighbour_tree(as_xy(z)).query(as_xy(z[tips]), ranks)
    other = (runs.owner[near] != ends[:, None] // 2) & (distance < reach[tips, None])
    stops, junction = ends[other.any(1)], edges.junction.copy()
    junction[stops] = len(edges.centre) + np.arange(len(stops))
    return replace(edges, junction=junction, centre=np.append(edges.centre, z[runs.tips[stops]]))
