"""Line ends induce points that run across their lines, as where a surface hides them."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from grouping.core.images import at
from grouping.core.records import Points, as_xy
from grouping.core.runs import components, sum_by
from grouping.graph.records import Graph
from grouping.lift.fragments import Fragments

NEIGHBOURS = 9  # of an end, among which those beside it in a row are sought
PARALLEL = 0.6, 0.2  # radians between the ends of a grating's lines, if curved and if ruled
ONE_HUB = 0.15  # how far the distances of two spokes from their hub differ, over their sum
BEND = 1.3  # radians at most from one end to the next, beyond the turn of their lines
EVEN = 2.0  # the ratio of the spacings of the lines on the two sides, at most
SPARSEST, SPARSEST_PX = 1.0, 12.0  # between neighbouring ends: lengths of their lines, plus px
WORTH = 4.0  # spacings of contour that the end of a long line stands for
# Three ends will do if they head by turns this nearly opposite ways, on lines of so many spacings.
ABUTTING, LONG = 0.995, 3.0
LEAST_ENDS = 10  # in a row, where one between two others counts twice; fewer line up by chance
MEETING = 3.3  # spacings, within which two rows meet
CLEAR = 4.0  # widths; between ends any closer, the ink may be their own lines'
SQUARE = 0.2  # the pull toward a contour straight across the line, against 1 for each neighbour
IN_LINE = 0.8  # widths, by which a line may come out again aside


def induce(graph: Graph, text: np.ndarray) -> tuple[Fragments, np.ndarray]:
    """A point for each line end that lies in a row of like ends; and the end that it comes from.

    An end is in a row if it has a neighbour to each side, about equally far from its line. The
    point's tangent runs from one neighbour to the other. Fragments of `text` induce nothing.
    """
    ends, end = graph.ends, graph.loose_ends
    end = end[~text[end // 2] & (ends.strength[end] > graph.tuning.faintest)]
    z = (ends.z + ends.heading * ends.width / 2)[end]
    a, b = (
        _rows(z, graph, end) if len(end) > 2 and graph.tuning.induces <= 1 else (end[:0], end[:0])
    )
    if len(np.union1d(a, b)) < graph.tuning.induces * len(end):
        a, b = a[:0], b[:0]
    both, chord = np.concatenate([a, b]), np.tile(z[b] - z[a], 2)
    doubled = sum_by(both, np.exp(2j * np.angle(chord)), len(z))
    count = np.bincount(both, minlength=len(z))
    spacing = np.bincount(both, np.abs(chord), len(z)) / np.maximum(count, 1)
    # An end shows as much contour as its line is long, up to a few times the spacing.
    shown = ends.length[end] * WORTH * spacing / (ends.length[end] + WORTH * spacing + 1e-9)
    # Chords at right angles cancel. The contour then runs straight across the line.
    doubled -= SQUARE * ends.heading[end] ** 2
    points = Points.of(as_xy(z), np.angle(doubled) / 2, width=spacing, arc=shown)
    return Fragments.apart("induced", points[count > 0]), end[count > 0]


def _rows(z: np.ndarray, graph: Graph, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of neighbours in a row, as places in `end`. The ends are at `z`."""
    ends, footprint = graph.ends, graph.fragments.footprint
    heading, length = ends.heading[end], ends.length[end]
    near = cKDTree(as_xy(z)).query(as_xy(z), range(2, min(NEIGHBOURS + 1, len(z)) + 1))[1]
    # In the frame of each end's line, the real part is ahead and the imaginary part aside.
    offset = (z[near] - z[:, None]) * np.conj(heading[:, None])
    turn = np.angle(heading[near] * np.conj(heading[:, None]))
    curl = (np.abs(ends.curvature) * (ends.width + ends.grain))[end]  # the turn within its tip
    leeway = np.interp(ends.ruled[end] / length, (0, 1), PARALLEL) + curl
    parallel, spokes = _parallel_or_spokes(offset, turn, leeway[:, None] + curl[near])
    fits = np.abs(offset) < SPARSEST * np.minimum(length[near], length[:, None]) + SPARSEST_PX
    fits &= parallel | spokes
    if footprint is not None:  # a surface that hid these lines would hide one between them too
        apart = np.abs(offset.imag) > CLEAR * ends.width[end, None]
        one, rank = np.nonzero(fits & apart)
        between = z[one] + (z[near[one, rank]] - z[one]) * np.linspace(0.3, 0.7, 12)[:, None]
        fits[one, rank] = ~at(footprint.ink, between).any(0)

    flanked, left, right = _flanks(offset, fits, fan=spokes * np.abs(turn))
    middle = np.flatnonzero(flanked)
    a = np.tile(middle, 2)
    b = near[a, np.concatenate([left[middle], right[middle]])]
    # Rows that meet count together, as the two sides of a corner do.
    spacing = np.zeros(len(z))
    spacing[a] = spacing[b] = np.abs(z[a] - z[b])
    reach = np.minimum(MEETING * spacing, length / 2)
    one, rank = np.nonzero(np.abs(offset) < np.minimum(reach[near], reach[:, None]))
    row = components(len(z), np.append(a, one), np.append(b, near[one, rank]))
    abutting = np.bincount(a, (heading[a] * np.conj(heading[b])).real < -ABUTTING, len(z)) == 2
    # Spokes of a hub, and arcs that go most of the way round one, line up less often by chance.
    hub = flanked & spokes[np.arange(len(z)), left]
    hub |= (spacing > 0) & (2 * np.abs(ends.z[end] - ends.z[end ^ 1]) < length)
    worth = (
        (spacing > 0) + flanked * 1.0 + hub / 2 + abutting * (length > LONG * spacing) * LEAST_ENDS
    )
    long = np.bincount(row, worth)[row[a]] >= LEAST_ENDS
    # Where most of the lines, by length, end in long rows, the short ones are no accident either.
    long |= 2 * length[np.union1d(a[long], b[long])].sum() > length.sum()
    return a[long], b[long]


def _parallel_or_spokes(
    offset: np.ndarray, turn: np.ndarray, leeway: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether two lines run side by side; and whether both end about as far from one hub."""
    parallel = np.abs(np.sin(turn)) < leeway
    sine = np.where(parallel, 1, np.sin(turn))
    own, other = offset.real - offset.imag * np.cos(turn) / sine, -offset.imag / sine
    one_hub = np.abs(own - other) < ONE_HUB * (own + other)
    return parallel, ~parallel & one_hub


def _flanks(
    offset: np.ndarray, fits: np.ndarray, fan: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether each end lies evenly between its nearest fitting neighbours, and their columns.

    `fan` is the angle between spokes, by which their row bends of itself.
    """
    on_left, on_right = (fits & (side * offset.imag > 1) for side in (1, -1))
    own, left, right = np.arange(len(fits)), on_left.argmax(1), on_right.argmax(1)
    before, after = offset[own, left], offset[own, right]
    bend = np.abs(np.angle(-after * np.conj(before)))
    smooth = bend < BEND + (fan[own, left] + fan[own, right]) / 2
    even = np.maximum(before.imag, -after.imag) < EVEN * np.minimum(before.imag, -after.imag)
    return on_left.any(1) & on_right.any(1) & smooth & even, left, right


def cut_off(graph: Graph, hidden: np.ndarray, text: np.ndarray) -> Graph:
    """Without the links from the `hidden` ends that are out of line, or across gaps in `text`."""
    ends, links = graph.ends, graph.links
    stopped = np.zeros(len(ends.z), bool)
    stopped[hidden] = True
    chord = ends.z[links.b] - ends.z[links.a]
    aside = np.abs((chord * np.conj(ends.heading[links.a])).imag)
    crooked = aside > IN_LINE * ends.width[links.a]
    stands = ~((stopped[links.a] | stopped[links.b]) & crooked)
    stands &= graph.fragments.meet(links.a, links.b) | ~(text[links.a // 2] | text[links.b // 2])
    return replace(graph, belief=graph.belief * stands)
