"""Line ends induce points that run across their lines, as where a surface hides them."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from grouping.curves.runs import components
from grouping.graph.records import Fragments, Graph
from grouping.lift.tones import at
from grouping.records import Points, as_xy

NEIGHBOURS = 6
SLENDER = 2.0  # widths; a shorter line has no clear direction
PARALLEL = 0.2  # radians between the lines of a grating
ACROSS = 0.3  # radians at least between the contour and its lines
BEND = 1.0  # radians at most from one end to the next, beyond the turn of their lines
EVEN = 1.7  # the ratio of the spacings of the lines on the two sides, at most
SPARSEST, SPARSEST_PX = 1.0, 12.0  # between neighbouring ends: lengths of their lines, plus px
WORTH = 4.0  # spacings of contour that the end of a long line stands for
LEAST_ENDS = 4  # in a row, besides its first and last; fewer line up by chance


def induce(graph: Graph) -> tuple[Fragments, np.ndarray]:
    """A point for each line end that lies in a row of like ends; and the end that it comes from.

    An end is in a row if it has a neighbour to each side, about equally far from its line. The
    point's tangent runs from one neighbour to the other.
    """
    ends, end = graph.ends, graph.loose_ends
    end = end[ends.length[end] > SLENDER * ends.width[end]]
    z = (ends.z + ends.heading * ends.width / 2)[end]
    a, b = _rows(z, graph, end) if len(end) >= LEAST_ENDS else (end[:0], end[:0])
    both, chord = np.concatenate([a, b]), np.tile(z[b] - z[a], 2)
    doubled = np.zeros(len(z), complex)
    np.add.at(doubled, both, np.exp(2j * np.angle(chord)))
    count = np.bincount(both, minlength=len(z))
    spacing = np.bincount(both, np.abs(chord), len(z)) / np.maximum(count, 1)
    # An end shows as much contour as its line is long, up to a few times the spacing.
    shown = 1 / (1 / ends.length[end] + 1 / (WORTH * spacing + 1e-9))
    # Chords at right angles cancel. The contour then runs straight across the line.
    doubled -= 0.2 * ends.heading[end] ** 2
    points = Points.of(as_xy(z), np.angle(doubled) / 2, width=spacing, arc=shown)
    return Fragments.apart("induced", points[count > 0]), end[count > 0]


def _rows(z: np.ndarray, graph: Graph, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of neighbours in a row, as places in `end`."""
    ends, footprint = graph.ends, graph.fragments.footprint
    heading, length, own = ends.heading[end], ends.length[end], np.arange(len(z))
    near = cKDTree(as_xy(z)).query(as_xy(z), range(2, min(NEIGHBOURS + 1, len(z)) + 1))[1]
    # In the frame of each end's line, the real part is ahead and the imaginary part aside.
    offset = (z[near] - z[:, None]) * np.conj(heading[:, None])
    turn = np.angle(heading[near] * np.conj(heading[:, None]))
    parallel = np.abs(np.sin(turn)) < PARALLEL
    # Spokes point at one spot ahead of both, from about the same distance.
    ahead = offset.real - offset.imag * np.cos(turn) / np.where(parallel, 1, np.sin(turn))
    other = -offset.imag / np.where(parallel, 1, np.sin(turn))
    spokes = ~parallel & (np.abs(turn) < 1.7) & (np.abs(ahead - other) < 0.15 * (ahead + other))
    fits = (parallel | spokes) & (np.abs(offset.imag) > np.sin(ACROSS) * np.abs(offset))
    longest = SPARSEST * np.minimum(length[near], length[:, None]) + SPARSEST_PX
    fits &= np.abs(offset) < longest
    if footprint is not None:  # a surface that hid these lines would hide one between them too
        one, rank = np.nonzero(fits)
        between = z[one] + (z[near[one, rank]] - z[one]) * np.linspace(0.3, 0.7, 12)[:, None]
        crossed = at(footprint.ink, between).any(0) & (
            np.abs(offset.imag[one, rank]) > 4 * ends.width[end[one]] + 2
        )
        fits[one, rank] = ~crossed

    left, right = (fits & (side * offset.imag > 1) for side in (1, -1))
    first, second = (own, left.argmax(1)), (own, right.argmax(1))
    before, after = offset[first], offset[second]
    fan = (spokes[first] * np.abs(turn[first]) + spokes[second] * np.abs(turn[second])) / 2
    good = left.any(1) & right.any(1) & (np.abs(np.angle(-after * np.conj(before))) < BEND + fan)
    good &= np.maximum(before.imag, -after.imag) < EVEN * np.minimum(before.imag, -after.imag)

    a, b = np.tile(own[good], 2), np.concatenate([near[first][good], near[second][good]])
    row = components(len(z), a, b)
    long = np.bincount(row, good)[row[a]] >= LEAST_ENDS
    return a[long], b[long]


def cut_off(graph: Graph, hidden: np.ndarray) -> Graph:
    """The graph without the links across a gap from the `hidden` ends, unless they are in line."""
    ends, links = graph.ends, graph.links
    stopped = np.zeros(len(ends.z), bool)
    stopped[hidden] = True
    aside = np.abs(((ends.z[links.b] - ends.z[links.a]) * np.conj(ends.heading[links.a])).imag)
    crooked = aside > 0.8 * ends.width[links.a] + 0.03 * np.abs(ends.z[links.b] - ends.z[links.a])
    stands = ~((stopped[links.a] | stopped[links.b]) & crooked)
    return replace(graph, won=graph.won & stands, belief=graph.belief * stands)
