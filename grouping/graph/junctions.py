"""Prepare the junctions of lines: one crossing is one junction, and its own pixels are left out."""

from dataclasses import replace

import numpy as np

from grouping.curves.runs import Runs, components
from grouping.graph.cuts import corners, cut, necks
from grouping.graph.records import Fragments
from grouping.records import Points, as_xy

# A stretch between two forks is part of one junction if it is this short, in widths of the arms.
KNOT = 2.0
# A stretch this much wider than the arms at its forks holds two lines...
OVERLAPPED = 1.5
# ...which cross if it is shorter than this, in widths; more joins what merely lies side by side.
CROSSING = 10.0
ABREAST = 1.8  # this much wider, the two lie side by side
MARGIN = 0.36  # widths left out next to a junction, where thinning bends the centre line


def untangle(fragments: Fragments, *, split: bool = True) -> Fragments:
    """Traced lines, ready for linking. `split` also cuts them at corners and necks."""
    if not len(fragments):
        return fragments
    fragments = _share(fragments)
    if split and len(fragments):
        body = body_width(fragments)[fragments.runs.owner]
        span = (3 + body).astype(np.intp)
        pinched = necks(fragments, (2 + 1.5 * body).astype(np.intp))
        bent = corners(fragments, span)
        crowded = fragments.runs.smooth(pinched, span) > 0
        fragments = cut(
            fragments, pinched | (bent & ~crowded & ~np.roll(pinched, 1) & ~np.roll(pinched, -1))
        )
    return trim(fragments, MARGIN * body_width(fragments) + 1)


def body_width(fragments: Fragments) -> np.ndarray:
    """The width of each fragment, with little regard to its ends, which taper or swell."""
    runs = fragments.runs
    weight = 1.0 + np.minimum(runs.rank, runs.sizes[runs.owner] - 1 - runs.rank)
    return runs.sum(weight * fragments.points.width) / runs.sum(weight)


def trim(fragments: Fragments, margin: np.ndarray) -> Fragments:
    """Leave out `margin` px of each fragment at each junction, but never its middle third."""
    runs = fragments.runs
    along = runs.along(fragments.points.z)
    length = along[runs.tips[1::2]]
    lost = (fragments.junction.reshape(-1, 2) >= 0) * np.minimum(margin, length / 3 - 0.5)[:, None]
    keep = (along >= lost[:, 0][runs.owner]) & (along <= (length - lost[:, 1])[runs.owner])
    keep[runs.offsets[:-1] + runs.sizes // 2] |= ~runs.max(keep)
    return fragments.select(keep)


def _share(fragments: Fragments) -> Fragments:
    """Dissolve the stretches inside a crossing, and halve those where two lines lie abreast."""
    runs, junction = fragments.runs, fragments.junction
    width, length = body_width(fragments), runs.sum(fragments.points.arc)
    held = (junction >= 0).reshape(-1, 2)
    arm = _arm_width(fragments, width, length)
    between = held.all(1) & (junction[::2] != junction[1::2])
    swell = (width + 0.5) / (np.minimum(arm[::2], arm[1::2]) + 0.5)
    knot = held.all(1) & (length < KNOT * np.minimum(width, np.maximum(arm[::2], arm[1::2])) + 2)
    swell = (width + 0.5) / (np.maximum(arm[::2], arm[1::2]) + 0.5)
    abreast = held.any(1) & ~knot & (swell > ABREAST) & (length > 1.5 * width)
    crossing = between & ~abreast & (swell > OVERLAPPED) & (length < CROSSING * width)

    gone = knot | crossing
    merged = components(len(fragments.centre), junction[::2][gone], junction[1::2][gone])
    centre = np.zeros(merged.max(initial=-1) + 1, complex)
    np.add.at(centre, merged, fragments.centre)
    fragments = replace(
        fragments,
        junction=np.append(merged, -1)[junction],
        centre=centre / np.bincount(merged),
    )
    return _halve(fragments.select(~gone[runs.owner]), abreast[~gone])


def _arm_width(fragments: Fragments, width: np.ndarray, length: np.ndarray) -> np.ndarray:
    """For each end, the width of the widest other arm at its junction; 0 if there is none."""
    place = fragments.junction + 1
    own = np.repeat(np.minimum(width, length), 2) * (place > 0)
    widest, second = np.zeros((2, len(fragments.centre) + 1))
    np.maximum.at(widest, place, own)
    leads = own == widest[place]
    np.maximum.at(second, place, own * ~leads)
    second = np.where(np.bincount(place, leads, len(widest)) > 1, widest, second)
    return np.where(leads, second[place], widest[place])


def _halve(fragments: Fragments, wide: np.ndarray) -> Fragments:
    """Replace each `wide` fragment by its left and right halves."""
    if not wide.any():
        return fragments
    single, double = (fragments.select(which[fragments.runs.owner]) for which in (~wide, wide))
    points = double.points
    aside = 1j * np.exp(1j * points.theta) * points.width / 4
    halves = [
        replace(points, xy=as_xy(points.z + side * aside), width=points.width * 0.55)
        for side in (-1, 1)
    ]
    sizes = np.concatenate([single.runs.sizes, double.runs.sizes, double.runs.sizes])
    closed = np.concatenate([single.runs.closed, double.runs.closed, double.runs.closed])
    return replace(
        fragments,
        points=Points.joined([single.points, *halves]),
        runs=Runs.of_sizes(sizes, closed),
        junction=np.concatenate([single.junction, double.junction, double.junction]),
        source=np.concatenate([single.source, np.full(2 * len(points), -1)]),
    )
