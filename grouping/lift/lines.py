"""The learned lift: lines of any sign, colour and width on any ground, as fragments."""

from dataclasses import replace

import numpy as np

from grouping.core.images import at, colours_at
from grouping.core.records import as_xy
from grouping.core.runs import neighbour_tree
from grouping.lift.corners import CORNER_TURN, cut
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import untangle
from grouping.lift.painting import footprint_of
from grouping.lift.strands import Strands

FADED = 0.5  # of a strand's mean strength. Where it has less, it has ended or is broken.
SCRAP = 1.5  # points' worth of squared strength, below which a strand is noise
BESIDE = 1.0  # widths from a centre line, and a px, where its ground is read
# The network magnifies all contrast alike. A line with less than this share of the contrast of
# the picture's usual line is weaker by as much: a scratch beside a cable is no cable.
VISIBLE = 0.45
# Where even the better lines, at this quantile, are less sure than this, all are raised toward it,
# by this factor at most: the picture is hard, and has nothing clearer to offer.
BETTER, SURE, MOST_RAISED = 0.75, 0.85, 1.55
MEET, MEET_PX = 0.6, 3.0  # widths and px within which an end meets another strand
NEIGHBOURS = 12  # points among which that strand is sought


def line_fragments(
    strands: Strands, tones: np.ndarray, seen: np.ndarray | None, sign: int = 0
) -> Fragments:
    """The `strands` in a picture's `tones`, cut where they meet. A `sign` keeps those of it."""
    runs, strength = strands.runs, strands.points.strength
    clear = strength > FADED * runs.mean(strength)[runs.owner]
    strands = strands.select(clear & (runs.sum(strength**2) > SCRAP)[runs.owner]).resampled()
    if len(strands.points):
        strands = _with_looks(strands, tones)
        keep = strands.points.sign * sign >= 0
        strands = strands.select(keep if seen is None else keep & at(seen, strands.points.z))
    footprint = footprint_of(strands.points, tones.shape, seen)
    fragments = Fragments.apart("line", strands.points, strands.runs, footprint)
    if not len(fragments):
        return fragments
    return untangle(_with_junctions(fragments), corner=CORNER_TURN)


def _with_looks(strands: Strands, tones: np.ndarray) -> Strands:
    """With each point's colour, and the sign and the visibility of its strand."""
    points, runs = strands.points, strands.runs
    z, aside = points.z, 1j * np.exp(1j * points.theta)
    colour = np.mean([colours_at(tones, z + aside * points.width * t) for t in (-0.25, 0, 0.25)], 0)
    aside *= BESIDE * points.width + 1
    steps = np.array([colour - colours_at(tones, z + side * aside) for side in (-1, 1)])
    contrast = runs.mean(np.abs(steps).max(2).mean(0))
    sure = runs.sum(points.strength**2)
    usual = np.quantile(contrast, 0.5, weights=sure, method="inverted_cdf")
    strength = points.strength * np.minimum(contrast / (VISIBLE * usual + 1e-9), 1)[runs.owner]
    best = np.quantile(
        runs.mean(points.strength), BETTER, weights=runs.sizes, method="inverted_cdf"
    )
    strength = np.minimum(strength * np.clip(SURE / best, 1, MOST_RAISED), 1)
    sign = np.sign(runs.sum(steps.sum((0, 2))))[runs.owner]
    return Strands(replace(points, colour=colour, sign=sign, strength=strength), runs)


def _with_junctions(fragments: Fragments) -> Fragments:
    """Where an end stops on another strand, cut that and make the three arms a junction."""
    points, runs = fragments.points, fragments.runs
    z, ends = points.z, np.flatnonzero(fragments.open_ends)
    tips, reach = runs.tips[ends], MEET * points.width + MEET_PX
    outward = np.exp(1j * points.theta[runs.tips]) * np.tile([-1, 1], len(runs))
    ahead = as_xy(z[tips] + outward[ends] * reach[tips] / 2)
    distance, near = neighbour_tree(points.xy).query(ahead, range(1, min(NEIGHBOURS, len(z)) + 1))
    inland = runs.closed[runs.owner] | (runs.room > 2 * reach)
    meets = (runs.owner[near] != ends[:, None] // 2) & (distance < reach[near]) & inland[near]
    held = np.flatnonzero(meets.any(1))
    # Ends that meet a strand close together share one cut.
    rows, place = np.unique(near[held, meets[held].argmax(1)], return_inverse=True)
    group = np.cumsum(np.diff(rows, prepend=-np.inf) > MEET_PX) - 1
    junction, at_cut = fragments.junction.copy(), np.zeros(len(z), bool)
    junction[ends[held]] = group[place]
    at_cut[np.rint(np.bincount(group, rows) / np.bincount(group)).astype(np.intp)] = True
    return cut(replace(fragments, junction=junction), at_cut)
