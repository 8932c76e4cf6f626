"""Which ends are worth scoring together, and how each pair of them lies."""

from dataclasses import dataclass

import numpy as np

from grouping.core.records import as_xy
from grouping.core.runs import neighbour_tree
from grouping.graph.records import Ends
from grouping.graph.tuning import Tuning
from grouping.lift.fragments import Fragments

RIVALS = 16  # ends weighed at each place where an end looks; a bound keeps the cost linear
FARTHEST = 2.5  # reaches; more bridges longer gaps, and weighs more hopeless pairs
HALF_FAN = 1.3  # radians; across a gap, an end sees nothing farther off its heading
FAR_AHEAD = 0.8  # reaches: the second place where a loose end looks, past the clutter beside it
RING_WIDTHS = 3.0  # a shorter fragment could close on itself only by turning back
STANDOFF = 0.75  # grains back that a chord starts, or ends that almost touch give it no direction
MOST_FORETOLD = 0.95  # the sine of the turn that curvature may foretell


@dataclass(frozen=True)
class Pairs:
    """Ends a < b that share a junction, or face each other within reach."""

    a: np.ndarray
    b: np.ndarray
    meet: np.ndarray  # whether they share a junction
    distance: np.ndarray  # px
    reach: np.ndarray  # px, of the kernel between them
    # Radians that each must turn to face the other, beyond its curvature and over its `slack`.
    off_a: np.ndarray
    off_b: np.ndarray


def find_pairs(fragments: Fragments, ends: Ends, tuning: Tuning) -> Pairs:
    a, b = _neighbours(fragments, ends, tuning)
    meet, reach = fragments.meet(a, b), _reach(ends, a, b, tuning)
    distance = np.abs(ends.z[b] - ends.z[a])
    off_a, off_b = _bearings(ends, a, b, tuning)
    facing = (np.maximum(np.abs(off_a), np.abs(off_b)) < HALF_FAN) & (distance < FARTHEST * reach)
    turns_back = (a ^ 1 == b) & (ends.length[a] <= RING_WIDTHS * ends.width[a])
    rows = np.flatnonzero((facing | meet) & ~turns_back)
    return Pairs(*(column[rows] for column in (a, b, meet, distance, reach, off_a, off_b)))


def slack(ends: Ends, tuning: Tuning) -> np.ndarray:
    """The factor by which the doubt in each end's heading widens the kernel's own blur."""
    return np.hypot(1, ends.doubt / tuning.angle_blur)


def _neighbours(fragments: Fragments, ends: Ends, tuning: Tuning) -> tuple[np.ndarray, np.ndarray]:
    """Each end with those nearest to it and, unless it is at a fork, to a place far ahead."""
    every = np.flatnonzero(fragments.open_ends)
    if not len(every):
        return every, every
    loose = every[fragments.arms[every] < 3]
    far_ahead = ends.z[loose] + FAR_AHEAD * _reach(ends, loose, loose, tuning) * ends.heading[loose]
    places = as_xy(np.concatenate([ends.z[every], far_ahead]))
    tree = neighbour_tree(places[: len(every)])
    count = min(RIVALS, len(every))
    a = np.repeat(np.concatenate([every, loose]), count)
    b = every[tree.query(places, count)[1].ravel()]
    keys = np.sort((np.minimum(a, b) * len(ends.z) + np.maximum(a, b))[a != b])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(ends.z))


def _reach(ends: Ends, a: np.ndarray, b: np.ndarray, tuning: Tuning) -> np.ndarray:
    """It grows with the two widths, and with the harmonic mean of the two lengths."""
    if tuning.reach_px is not None:
        return np.full(len(a), tuning.reach_px)
    width = (ends.width[a] + ends.width[b]) / 2 + ends.grain
    support = 2 / (1 / (ends.length[a] + 1) + 1 / (ends.length[b] + 1))
    ruled = np.minimum(ends.ruled[a], ends.ruled[b])
    growth = tuning.reach_growth * support + tuning.ruled * ruled
    return tuning.reach * width + growth * ~(ends.fading[a] | ends.fading[b])


def _bearings(
    ends: Ends, a: np.ndarray, b: np.ndarray, tuning: Tuning
) -> tuple[np.ndarray, np.ndarray]:
    chord = ends.z[b] - ends.z[a] + (ends.heading[a] - ends.heading[b]) * STANDOFF * ends.grain
    length, leeway = np.abs(chord), slack(ends, tuning)

    def off(end: np.ndarray, toward: np.ndarray) -> np.ndarray:
        seen = np.angle(toward * np.conj(ends.heading[end]))
        sine = np.clip(ends.curvature[end] * length / 2, -MOST_FORETOLD, MOST_FORETOLD)
        return (seen - np.arcsin(sine)) / np.hypot(leeway[end], tuning.unevenness * sine)

    return off(a, chord), off(b, -chord)
