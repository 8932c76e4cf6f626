"""Cut fragments at their corners, where their course is in doubt."""

from dataclasses import replace

import numpy as np

from grouping.core.runs import Runs
from grouping.lift.fragments import Fragments

CORNER_TURN = 0.75  # radians; less takes wiggles for corners, more misses a hexagon's


def corners(fragments: Fragments, span: np.ndarray, least: np.ndarray | float) -> np.ndarray:
    """Which points turn by `least` radians or more, judged over `span` points to each side."""
    runs, z = fragments.runs, fragments.points.z
    behind, ahead = runs.shifted(-span), runs.shifted(span)
    bend = (z[ahead] - z) * np.conj(z - z[behind])
    turn = np.abs(np.angle(bend)) * _inland(runs, span)
    return _peaks(runs, turn, turn > least, span)


def cut(fragments: Fragments, at: np.ndarray) -> Fragments:
    """Make a junction of two ends out of each point in `at`, none of which is an end."""
    if not at.any():
        return fragments
    runs, count = fragments.runs, len(at)
    # Start each closed run just past its last cut, so that every piece is contiguous.
    last_cut = runs.max(np.where(at, runs.rank, -1))
    opened = runs.closed & (last_cut >= 0)
    rows = runs.shifted(np.where(opened, last_cut + 1, 0)[runs.owner])
    number = np.where(at, np.cumsum(at) - 1 + len(fragments.centre), -1)[rows]

    before, after = np.roll(number, 1), np.roll(number, -1)
    first, last = runs.tips[::2], runs.tips[1::2]
    before[first] = np.where(opened, number[last], fragments.junction[::2])
    after[last] = fragments.junction[1::2]
    starts = before >= 0
    starts[first] = True
    keep = number < 0
    heads = np.flatnonzero(starts[keep])
    closed = (runs.closed & ~opened)[runs.owner[keep][heads]]
    pieces = Runs(np.append(heads, count - at.sum()), closed)
    junction = np.column_stack([before[keep][heads], after[keep][pieces.tips[1::2]]]).ravel()
    return replace(
        fragments,
        points=fragments.points[rows[keep]],
        runs=pieces,
        junction=junction,
        centre=np.concatenate([fragments.centre, fragments.points.z[at]]),
        source=fragments.source[rows[keep]],
    )


def _inland(runs: Runs, margin: np.ndarray) -> np.ndarray:
    """The points `margin` rows or more from an end, or on a ring that is long beside `margin`."""
    on_long_ring = runs.sizes[runs.owner] > 4 * margin
    return np.where(runs.closed[runs.owner], on_long_ring, runs.room >= margin)


def _peaks(runs: Runs, height: np.ndarray, allowed: np.ndarray, span: np.ndarray) -> np.ndarray:
    """The allowed points that are the highest of those allowed within `span` points."""
    rows = np.flatnonzero(allowed & _inland(runs, np.maximum(span // 2, 1)))
    peak = np.zeros(len(height), bool)
    peak[rows] = True
    rivals = Runs.of_sizes(span[rows])
    one = rows[rivals.owner]
    run = runs.owner[one]
    other = runs.rank[one] + rivals.rank + 1
    inside = runs.closed[run] | (other < runs.sizes[run])
    other = runs.offsets[run] + other % runs.sizes[run]
    one, other = one[inside & peak[other]], other[inside & peak[other]]
    peak[np.where(height[one] < height[other], one, other)] = False
    return peak
