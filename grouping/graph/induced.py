"""Line ends induce points that run across their lines, as where a surface hides them."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from grouping.curves.runs import components
from grouping.graph.records import Fragments, Graph
from grouping.records import Points, as_xy

NEIGHBOURS = 6
SLENDER = 4.0  # widths; a shorter line has no clear direction
PARALLEL = 0.85  # radians between the lines of neighbouring ends: a ring of eight still counts
ACROSS = 0.3  # radians at least between the contour and its lines
BEND = 1.0  # radians at most, from one end to the next
EVEN = 1.7  # the ratio of the spacings of the lines on the two sides, at most
SPARSEST = 0.3  # of the lines' length, between their ends
WORTH = 4.0  # spacings of contour that the end of a long line stands for
LEAST_ENDS = 6  # in a row; fewer line up by chance


def induce(graph: Graph) -> tuple[Fragments, np.ndarray]:
    """A point for each line end that lies in a row of like ends; and the end that it comes from.

    An end is in a row if it has a neighbour to each side, on lines about parallel to its own
    and about equally far from it. The point's tangent runs from one neighbour to the other.
    """
    ends, fragments = graph.ends, graph.fragments
    tips = ends.z + ends.heading * ends.width / 2
    free = (fragments.junction < 0) & np.repeat(~fragments.runs.closed, 2)
    free &= (ends.length > SLENDER * ends.width) & (ends.taper < 0.3)
    if fragments.footprint is not None:  # the frame cuts lines off too, and is no surface
        rows, columns = fragments.footprint.ink.shape
        margin = np.minimum.reduce([tips.real, tips.imag, columns - tips.real, rows - tips.imag])
        free &= margin > ends.width + 2
    end = np.flatnonzero(free)
    if len(end) < LEAST_ENDS:
        return Fragments.apart("induced", Points.of(as_xy(tips[:0]), [])), end[:0]

    z, heading = tips[end], ends.heading[end]
    near = cKDTree(as_xy(z)).query(as_xy(z), range(2, min(NEIGHBOURS + 1, len(z)) + 1))[1]
    # In the frame of each end's line, the real part is ahead and the imaginary part aside.
    offset = (z[near] - z[:, None]) * np.conj(heading[:, None])
    turn = (heading[near] * np.conj(heading[:, None])).real
    fits = (np.abs(turn) > np.cos(PARALLEL)) & (
        np.abs(offset.imag) > np.sin(ACROSS) * np.abs(offset)
    )
    length = np.minimum(ends.length[end][near], ends.length[end, None])
    fits &= np.abs(offset) < SPARSEST * length + 12 * ends.width[end, None]
    own = np.arange(len(z))
    left, right = (fits & (side * offset.imag > 1) for side in (1, -1))
    first, second = left.argmax(1), right.argmax(1)
    before, after = offset[own, first], offset[own, second]
    good = left.any(1) & right.any(1) & (np.abs(np.angle(-after * np.conj(before))) < BEND)
    good &= np.maximum(before.imag, -after.imag) < EVEN * np.minimum(before.imag, -after.imag)

    a, b = np.tile(own[good], 2), np.concatenate([near[own, first][good], near[own, second][good]])
    row = components(len(z), a, b)
    # The last end of a row has one neighbour, and its tangent points there.
    doubled = np.zeros(len(z), complex)
    np.add.at(doubled, np.concatenate([a, b]), np.tile(np.exp(2j * np.angle(z[b] - z[a])), 2))
    step = np.abs(z[b] - z[a])
    count = np.bincount(np.concatenate([a, b]), minlength=len(z))
    spacing = np.bincount(np.concatenate([a, b]), np.tile(step, 2), len(z)) / np.maximum(count, 1)
    keep = (np.bincount(row, good)[row] >= LEAST_ENDS - 2) & (count > 0)
    # An end shows as much contour as its line is long, up to a few times the spacing.
    shown = 1 / (1 / ends.length[end] + 1 / (WORTH * spacing + 1e-9))
    points = Points.of(as_xy(z), np.angle(doubled) / 2, width=spacing, arc=shown)
    return Fragments.apart("induced", points[keep]), end[keep]


def cut_off(graph: Graph, hidden: np.ndarray) -> Graph:
    """The graph without the links across a gap from the `hidden` ends, unless they are in line."""
    ends, links = graph.ends, graph.links
    stopped = np.zeros(len(ends.z), bool)
    stopped[hidden] = True
    aside = np.abs(((ends.z[links.b] - ends.z[links.a]) * np.conj(ends.heading[links.a])).imag)
    crooked = aside > ends.width[links.a] / 2 + 0.03 * np.abs(ends.z[links.b] - ends.z[links.a])
    return replace(graph, won=graph.won & ~((stopped[links.a] | stopped[links.b]) & crooked))
