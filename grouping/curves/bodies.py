"""Likeness of size: where an image's curves are tapered bodies of one length, the rest are too.

Worms or larvae that lie end to end continue each other perfectly. Only their number tells.
"""

import numpy as np
from numpy.typing import ArrayLike

from grouping.curves.chains import Curves, string_curves
from grouping.graph.competition import rescored
from grouping.graph.context import resolvent, walk_operator
from grouping.graph.linking import connect
from grouping.graph.records import Ends, Graph, Links
from grouping.graph.tuning import Tuning
from grouping.kernels import KernelFunction
from grouping.lift.corners import cut
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import cut_at_corners
from grouping.spectral.cuts import nodal_points
from grouping.spectral.records import Grouping
from grouping.spectral.units import decompose

TAPERED, MOST_TIPS = 0.1, 0.5  # the taper of a body's tip, and the share of tips that have it
CLEAR = 0.6  # the strength of the lines that are judged so
THINNEST_PX = 3.5  # in a thinner line, pixel steps look like taper
LONGEST = 55.0  # widths of line for each two tips; a worm has about 11
LEAST_BODIES = 3
ALIKE = 0.25  # a body's length is within this share of the usual one
OVERLONG = 1.5  # usual lengths, past which a curve is two bodies
LENGTH_SPREAD = 0.2  # of the usual length
MISFIT = 8.0  # the most that a length counts against a body, in log odds
PERSISTENCE = 0.98  # of the walks that measure length


def are_tapered(graph: Graph, in_rows: ArrayLike = ()) -> bool:
    """Whether the lines are short, and most of their free ends narrow to a tip.

    Ends `in_rows` are more likely cut off, and must narrow more to count. An end that is likely to
    go on across a gap is no tip, though blur narrows it.
    """
    ends, tips = graph.ends, graph.loose_ends
    clear = ends.strength > CLEAR
    tips = tips[clear[tips]]
    least = np.where(np.isin(tips, in_rows), 2.5 * TAPERED, TAPERED)
    likely = graph.links[graph.belief > 0.5]
    final = ~np.isin(tips, np.append(likely.a, likely.b))
    tapered = (final & (ends.taper[tips] > least) & (ends.width[tips] > THINNEST_PX)).sum()
    short = (ends.length / ends.width)[clear].sum() < LONGEST * tapered
    return bool(tapered >= max(2 * LEAST_BODIES, MOST_TIPS * len(tips)) and short)


def group_bodies(fragments: Fragments, tuning: Tuning, kernel: str | KernelFunction) -> Grouping:
    """Group tapered lines; then, if they prove to be of one size, cut and link them to fit it."""
    fragments = cut_at_corners(fragments)
    grouping = decompose(connect(fragments, tuning, kernel))
    curves = string_curves(grouping)
    if (usual := body_length(curves)) is None:
        return grouping
    graph = connect(part_bodies(fragments, curves, usual), tuning, kernel)
    return decompose(rescored(graph, graph.links.score + size_odds(graph.links, graph.ends, usual)))


def body_length(curves: Curves) -> float | None:
    """The usual length of the curves, if many are of about that length."""
    length = curves.runs.sum(curves.runs.steps(curves.z))
    usual = float(np.quantile(length, 0.5, weights=length + 1e-9, method="inverted_cdf"))
    alike = np.abs(length - usual) < ALIKE * usual
    return float(np.median(length[alike])) if alike.sum() >= LEAST_BODIES else None


def part_bodies(fragments: Fragments, curves: Curves, usual: float) -> Fragments:
    """The fragments, cut where the eigenvectors of an overlong curve part it into bodies."""
    runs = curves.runs
    bodies = runs.sum(runs.steps(curves.z)) / usual
    at = np.zeros(len(fragments.points) + 1, bool)
    for curve in np.flatnonzero(bodies > OVERLONG):
        rows = np.arange(*runs.offsets[curve : curve + 2])
        nodes = nodal_points(curves.width[rows], max(round(bodies[curve]), 2))
        at[curves.point[rows[nodes]]] = True
    # Close to a junction, the link there is the place to part.
    return cut(fragments, at[:-1] & (fragments.runs.room > ALIKE * usual))


def size_odds(links: Links, ends: Ends, usual: float) -> np.ndarray:
    """The log odds that the curve through each link, and not its sides, has a body's length."""

    def likelihood(length: np.ndarray) -> np.ndarray:
        return -np.minimum(((length / usual - 1) / LENGTH_SPREAD) ** 2 / 2, MISFIT)

    behind = resolvent(walk_operator(links, len(ends.z)), ends.length + ends.width, PERSISTENCE)
    a, b = behind[links.a], behind[links.b]
    short = likelihood(np.minimum(a, usual)) + likelihood(np.minimum(b, usual))
    return likelihood(a + b) - short
