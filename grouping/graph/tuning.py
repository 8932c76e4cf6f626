"""How each kind of contour continues. Scores are log odds, and lengths are in widths."""

from dataclasses import dataclass, replace
from math import inf, radians
from typing import Self

import numpy as np

from grouping.core.options import Options


@dataclass(frozen=True)
class Tuning:
    """The constants of linking. `benchmarks.fit_links` fits them."""

    # The kernel. More reach bridges longer gaps; more spread and blur forgive sharper bends.
    reach: float = 7.5  # widths
    reach_px: float | None = None  # one reach for all ends, in place of the rule above
    reach_growth: float = 0.04  # px of reach for each px of contour behind the two ends
    ruled: float = 1.0  # the same for each px of dead straight line
    spread: float = 0.39  # radians after one reach
    spread_given: float | None = None  # the user's spread, for the flat methods too
    position_blur: float = 0.055  # reaches
    angle_blur: float = 0.14  # radians
    curvature: float = 0.52  # the share of an end's curvature that is expected to carry on
    unevenness: float = 0.0  # widens the blur by the turn that this foretells, which may change
    # The length over which an end's heading is fitted: steadier if long, truer in a bend if short.
    fit: float = 1.9  # widths
    fit_grains: float = 6.4

    # The score of a perfect link, against both ends stopping.
    junction: float = 8.2  # between arms of one junction
    corner: float = 3.0  # round a corner, whatever its angle
    overlap: float = 5.2  # along ink that belongs to another curve
    stub: float = 1.5  # widths; a shorter third arm is the tip of a corner
    gap: float = 6.0  # across a gap
    # What a link loses.
    distance: float = 1.45  # times the log of the kernel's fall along its axis
    tail: float = 10.0  # over ink, misfit beyond this counts only by its logarithm
    width: float = 9.0  # times the squared log ratio of the widths
    colour: float = 25.0  # times the squared distance of the colours
    taper: float = 0.0  # times the taper of each end
    branched: float = 0.0  # for a gap between two ends that each stop on a line, as branches do

    context: float = 0.3  # more favours links on long contours over those on scraps
    long_contour: float = 24.0  # widths; longer ones gain little more
    smoothness: float = 0.0  # times the log odds that a longer stretch through a link is one curve
    sharpness: float = 2.0  # the factor on the scores in the competition
    support: float = 0.5  # of an eigenvector's peak. More cuts curves at doubtful links.

    tracing: float = 1.0  # the chance that the lift has not run from one curve into another
    least: float = 1.5  # widths of mass, below which a unit is a speck or clutter
    faintest: float = 0.0  # mass that it needs besides, for each px of its length
    induces: float = inf  # the share of their ends that must be in rows, to induce contours there

    def bar(self, width: np.ndarray, seen: np.ndarray, sensitivity: float = 1.0) -> np.ndarray:
        """The mass that makes a unit of a curve of this width and `seen` length, in px."""
        return self.least / sensitivity * width + self.faintest**sensitivity * seen

    def given(self, options: Options) -> Self:
        """With the reach and the spread that the user gave, if any."""
        spread = None if options.spread is None else radians(options.spread)
        return replace(self, reach_px=options.reach, spread_given=spread)


# Lines in a mask or a drawing. Close calls are left open, since they change with the resolution.
LINES = Tuning(sharpness=1.1, support=0.62, branched=3.5, induces=0.0)

# Tapered bodies, such as worms: they end where they narrow, and have no gaps.
BODIES = Tuning(
    junction=5.5,
    overlap=4.0,
    stub=0.0,
    gap=2.0,
    width=0.0,
    taper=11.0,
    context=0.0,
)

# Lines from the network have crossed each other already, and have noisier widths and colours.
LEARNED = Tuning(
    reach=5.0,
    reach_growth=0.2,
    spread=0.56,
    position_blur=0.033,
    angle_blur=0.1,
    fit_grains=8.9,
    fit=1.4,
    junction=3.8,
    overlap=4.3,
    tail=18.0,
    gap=4.7,
    distance=1.8,
    width=4.0,
    colour=5.0,
    branched=3.5,
    context=0.0,
    smoothness=0.4,
    sharpness=2.6,
    tracing=0.9,
    least=2.0,
    faintest=0.47,
    induces=0.6,
)

# An edge has no width to set its reach: that comes from its length. A perfect link scores more
# than one corner and less than two, so a pac-man's lips open only if both its edges find partners.
OUTLINES = Tuning(
    reach=4.0,
    reach_growth=3.5,
    spread=0.45,
    curvature=1.0,
    unevenness=2.0,
    fit_grains=38.0,
    junction=3.6,
    corner=2.0,
    gap=3.6,
    distance=0.5,
    width=0.0,
    colour=0.0,
    context=0.0,
)

EDGES = Tuning(context=0.0, least=0.002)

# For patches and other single points, the "width" is the distance to the neighbours.
PATCHES = Tuning(
    reach=1.05,
    spread=0.8,
    position_blur=0.045,
    angle_blur=0.12,
    gap=4.1,
    distance=0.65,
    width=0.0,
    context=0.6,
    long_contour=5.0,
    least=1.0,
)

# Induced points are chosen for lying in a row, so their links need less doubt.
INDUCED = replace(PATCHES, position_blur=0.1, angle_blur=0.2, gap=6.0, least=2.5)

# By the style of a layer.
TUNINGS = {
    "mask": LINES,
    "samples": replace(LINES, induces=inf),
    "learned": LEARNED,
    "outlines": OUTLINES,
    "edges": EDGES,
    "patches": PATCHES,
}
