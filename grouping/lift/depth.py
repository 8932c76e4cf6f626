"""Read each lifted point's depth off a stack, and part what lies at different depths."""

from dataclasses import replace

import numpy as np

from grouping.core.arrays import parabola_peak
from grouping.core.images import at, sample
from grouping.core.records import Points
from grouping.core.runs import Runs, neighbour_tree
from grouping.lift.corners import cut
from grouping.lift.flat import Flat, levelled
from grouping.lift.fragments import Fragments
from grouping.lift.layer import Layer

ALONG = 3  # points to each side, over which a slice's tones are averaged against noise
SPAN = 8  # points over which the slopes of the stack's lines are taken, and outliers removed
STEEP = 0.9  # the quantile of those slopes that counts as steep
NEIGHBOURS = 16  # points among which another line's is sought


def with_depths(layers: list[Layer], flat: Flat) -> list[Layer]:
    """The layers of a projection, with the depth of each point, and cut where that leaps."""
    if flat.stack.depth == 1:
        return layers
    return [
        replace(one, fragments=_deep(one.fragments, flat)) if len(one.fragments) else one
        for one in layers
    ]


def leaps(fragments: Fragments, rise: np.ndarray, distance: np.ndarray) -> np.ndarray:
    """Each `rise` in slices, over what a steep line of this stack climbs in `distance` px."""
    return np.abs(rise) / climb(fragments.runs, fragments.points.depth, distance)


def end_slopes(fragments: Fragments) -> np.ndarray:
    """The slices that each end gains in a px onward. A short fragment foretells less."""
    runs, points, tips = fragments.runs, fragments.points, fragments.runs.tips
    back = runs.shifted(4 * SPAN * np.where(runs.rank == 0, 1, -1))[tips]
    run = np.abs(points.z[tips] - points.z[back]) + SPAN
    return (points.depth[tips] - points.depth[back]) / run


def climb(runs: Runs, depth: np.ndarray, distance: np.ndarray) -> np.ndarray:
    """The most slices that a line is expected to climb in `distance` px."""
    return 1.5 + np.quantile(np.abs(depth[runs.shifted(SPAN)] - depth), STEEP) * (
        1 + distance / SPAN
    )


def _deep(fragments: Fragments, flat: Flat) -> Fragments:
    runs, points = fragments.runs, fragments.points
    depth = _brightest_slices(points.z, runs, flat)
    clear = ~_shared(points, runs)
    around = [runs.filled(depth, clear)[runs.shifted(k)] for k in range(-SPAN, SPAN + 1, 2)]
    usual = np.median(around, axis=0)
    clear &= np.abs(depth - usual) < 1
    depth = runs.filled(np.where(clear, depth, usual), clear)
    fragments = replace(fragments, points=replace(points, depth=depth))

    rows = np.flatnonzero(clear)
    before, after = rows[:-1], rows[1:]
    leap = leaps(fragments, depth[after] - depth[before], after - before) > 1
    leap &= runs.owner[before] == runs.owner[after]
    parted, middle = np.zeros(len(depth), bool), (before + after)[leap] // 2
    parted[middle] = runs.room[middle] > ALONG
    parted[1:] &= ~parted[:-1]
    # Each side keeps its own depth up to the cut.
    pieces = Runs(offsets := np.union1d(runs.offsets, middle + 1), np.zeros(len(offsets) - 1, bool))
    return cut(
        replace(fragments, points=replace(points, depth=pieces.filled(depth, clear))), parted
    )


def _brightest_slices(z: np.ndarray, runs: Runs, flat: Flat) -> np.ndarray:
    """With a fraction. Only the best slice so far and its two neighbours are held."""
    shown = flat.values[..., flat.chosen].astype(np.float32)
    contrast = np.nan_to_num(at(shown, z) - np.nanmedian(sample(shown), axis=0))
    # Each point listens to the channels that show it.
    weights = np.abs(contrast) / (np.mean(contrast**2, axis=0) + 1e-30) * flat.sign[flat.chosen]
    best, index = np.full(len(z), -np.inf), np.zeros(len(z), np.intp)
    before, after, last = np.zeros((3, len(z)))
    for number, values in enumerate(levelled(flat.stack)):
        near = at(np.asarray(values), z + np.array([0, 1, -1, 1j, -1j])[:, None]).mean(0)
        tone = runs.smooth(np.nansum(near[:, flat.chosen] * weights, 1), ALONG)
        after = np.where(index == number - 1, tone, after)
        better = tone > best
        best[better], before[better], index[better], last = tone[better], last[better], number, tone
    inner = (index > 0) & (index < flat.stack.depth - 1)
    return index + parabola_peak(before, best, after)[0] * inner


def _shared(points: Points, runs: Runs) -> np.ndarray:
    """Which points lie on another line too, in the projection."""
    some = np.flatnonzero(runs.rank % 2 == 0)
    ranks = range(1, min(NEIGHBOURS, len(some)) + 1)
    distance, near = neighbour_tree(points.xy[some]).query(points.xy, ranks)
    near = some[near]
    touch = distance < (points.width[:, None] + points.width[near]) / 2
    return (touch & (runs.owner[near] != runs.owner[:, None])).any(1)
