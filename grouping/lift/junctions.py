"""Prepare the junctions of lines: one crossing is one junction, and its own pixels are left out."""

from dataclasses import replace

import numpy as np

from grouping.core.runs import components, sum_by
from grouping.lift.corners import CORNER_TURN, corners, cut
from grouping.lift.fragments import Fragments

# A stretch between two forks is part of one junction if it is this short, in widths plus grains.
KNOT, KNOT_GRAINS = 1.1, 1.5
# A stretch this much wider than the arms at its forks holds two lines...
OVERLAPPED = 1.2
# ...which cross if it is shorter than this, in widths; more joins what merely lies side by side.
CROSSING = 7.0
# Thinning bends a centre line next to a junction. This much of the widest other arm is left out.
CROSSED = 0.4
CORNER = 3  # grains plus a width, to each side of a corner; less takes pixel steps for corners
SHARP = 1.2  # radians. Cuts at blunter corners come and go with the resolution.
SPECK = 2  # grains; a lone centre line this short has no direction


def untangle(
    fragments: Fragments,
    *,
    corner: float = SHARP,
    knot: float = KNOT,
    overlapped: float = OVERLAPPED,
) -> Fragments:
    """Traced lines, ready for linking. They are cut where they turn by `corner` radians.

    The other options replace the constants of the same names.
    """
    speck = (fragments.runs.sizes <= SPECK * fragments.grain) & ~fragments.held.any(1)
    if speck.any():
        fragments = fragments.select(~speck[fragments.runs.owner])
    if not len(fragments):
        return fragments
    fragments = _without_overlaps(fragments, knot, overlapped)
    if not len(fragments):  # nothing but knots
        return fragments
    fragments = cut_at_corners(fragments, corner)
    crossed = _widest_other_arm(fragments, body_width(fragments))
    return trim(fragments, CROSSED * crossed + fragments.grain)


def cut_at_corners(fragments: Fragments, turn: float = CORNER_TURN) -> Fragments:
    """With a junction of two arms at each corner, where one curve may end on another's tip."""
    span = (CORNER * fragments.grain + body_width(fragments)).astype(np.intp)
    return cut(fragments, corners(fragments, span[fragments.runs.owner], turn))


def body_width(fragments: Fragments) -> np.ndarray:
    """The width of each fragment, with little regard to its ends, which taper or swell."""
    runs = fragments.runs
    weight = 1.0 + runs.room
    return runs.sum(weight * fragments.points.width) / runs.sum(weight)


def trim(fragments: Fragments, margin: np.ndarray) -> Fragments:
    """Leave out `margin` px, a row a fragment, at each junction, but never its middle third."""
    runs = fragments.runs
    along = runs.along(fragments.points.z)
    length = along[runs.tips[1::2]]
    lost = fragments.held * np.minimum(margin, length[:, None] / 3 - 0.5)
    keep = (along >= lost[:, 0][runs.owner]) & (along <= (length - lost[:, 1])[runs.owner])
    keep[runs.offsets[:-1] + runs.sizes // 2] |= ~runs.max(keep)  # one point at least
    return fragments.select(keep)


def _without_overlaps(fragments: Fragments, knot: float, overlapped: float) -> Fragments:
    """Dissolve the stretches inside a crossing."""
    width, length = body_width(fragments), fragments.runs.sum(fragments.points.arc)
    knots = fragments.held.all(1) & (length < knot * width + KNOT_GRAINS * fragments.grain)
    fragments, width, length = _dissolve(fragments, knots), width[~knots], length[~knots]

    step = fragments.grain / 2  # so that a pixel's step in a thin line is no swelling
    swell = (width + step) / (_widest_other_arm(fragments, width).max(1) + step)
    crossing = fragments.held.all(1) & (swell > overlapped) & (length < CROSSING * width)
    return _dissolve(fragments, crossing)


def _dissolve(fragments: Fragments, gone: np.ndarray) -> Fragments:
    """Without the `gone` fragments, and with the junctions at their two ends made one."""
    if not gone.any():
        return fragments
    junction = fragments.junction
    merged = components(len(fragments.centre), junction[::2][gone], junction[1::2][gone])
    centre = sum_by(merged, fragments.centre) / np.bincount(merged)
    junction = np.append(merged, -1)[junction]
    return replace(fragments, junction=junction, centre=centre).select(~gone[fragments.runs.owner])


def _widest_other_arm(fragments: Fragments, width: np.ndarray) -> np.ndarray:
    """For both ends of each fragment, the width of the widest other arm there, or 0."""
    place = fragments.junction + 1
    own = np.repeat(width, 2) * (place > 0)
    widest, second = np.zeros((2, len(fragments.centre) + 1))
    np.maximum.at(widest, place, own)
    leads = own == widest[place]
    np.maximum.at(second, place, own * ~leads)
    second = np.where(np.bincount(place, leads, len(widest)) > 1, widest, second)
    return np.where(leads, second[place], widest[place]).reshape(-1, 2)
