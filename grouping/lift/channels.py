"""Lines in several channels: each is seen alone, so that one may run on top of another."""

from itertools import permutations

import numpy as np

from grouping.lift.pyramid import alongside
from grouping.lift.strands import Strands

APART = 5  # points. A strand that is alone for no more, as at a crossing, is no fibre of its own.


def merged(one: Strands, other: Strands) -> Strands:
    """The strands of two channels, with a fibre that shows in both once.

    A strand gives way to a greater one of the other channel for as long as it runs within that from
    one of its own ends. Where both come apart again they are two fibres, and both stay whole.
    """
    strands = Strands.joined([one, other])
    points, runs = strands.points, strands.runs
    if not len(one.points) or not len(other.points):
        return strands
    rank = np.argsort(np.argsort(runs.sum(points.strength**2), kind="stable"))[runs.owner]
    alone, sides = np.ones(len(points), bool), np.split(np.arange(len(points)), [len(one.points)])
    for own, others in permutations(sides):
        a, b, distance = alongside(points, own, others, points.width.max() / 2 + 1)
        within = distance < np.maximum(points.width[a], points.width[b]) / 2 + 1
        alone[a[within & (rank[a] < rank[b])]] = False
    alone = runs.smooth(alone * 1.0, APART) > 0.5
    first = runs.min(np.where(alone, runs.rank, len(points)))[runs.owner]
    last = runs.max(np.where(alone, runs.rank, -1))[runs.owner]
    return strands.select((first <= runs.rank) & (runs.rank <= last))
