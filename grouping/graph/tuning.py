"""How each kind of contour continues. Scores are log odds, and lengths are in widths."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Tuning:
    """The constants of linking. The defaults are those of lines in a mask or a drawing."""

    # The kernel. More reach bridges longer gaps; more spread and blur forgive sharper bends.
    reach: float = 5.0  # widths
    reach_px: float | None = None  # one reach for all ends, in place of the rule above
    reach_growth: float = 0.06  # px of reach for each px of contour behind the two ends
    ruled: float = 1.0  # the same for each px of dead straight line
    spread: float = 0.3  # radians after one reach
    spread_given: float | None = None  # the user's spread, for the flat methods too
    position_blur: float = 0.06  # reaches
    angle_blur: float = 0.17  # radians
    # The share of an end's curvature that is expected to carry on across a gap.
    curvature: float = 0.45
    bend: float = 0.65  # the share of it that turns the heading, from the fit's middle to the end
    # The length over which an end's heading is fitted: steadier if long, truer in a bend if short.
    fit: float = 2.1  # widths
    fit_px: float = 5.5

    rivals: int = 14  # ends weighed at each place where an end looks; a bound keeps the cost linear

    # The score of a perfect link, against both ends stopping.
    junction: float = 8.0  # between arms of one junction
    corner: float = 3.0  # round a corner, whatever its angle
    overlap: float = 6.0  # along ink that belongs to another curve
    stub: float = 1.5  # widths; a shorter third arm is the tip of a corner
    gap: float = 6.0  # across a gap
    # What a link loses.
    distance: float = 1.3  # times the log of the kernel's fall along its axis
    tail: float = 8.0  # over ink, misfit beyond this counts only by its logarithm
    nick: float = 0.0  # widths; a shorter gap is forgiven in the same way
    width: float = 4.5  # times the squared log ratio of the widths
    colour: float = 25.0  # times the squared distance of the colours
    stem: float = 2.5  # for a gap from a junction, where an arm has reason to stop
    strength: float = 0.0  # times the log ratio of the strengths
    sign: float = 0.7  # for opposite contrast
    taper: float = 4.0  # times the taper of each end
    junction_taper: float = 3.0  # the same for an arm of a junction

    # The walks. More `context` favours links on long contours over those on scraps.
    context: float = 0.5
    clutter: float = 0.0  # the share of scraps among the contour, from which context counts fully
    long_contour: float = 24.0  # widths; longer ones gain little more
    persistence: float = 0.85  # the share of walks that go on at each link; below 1 to converge

    second_look: bool = False  # link again, with headings fitted along the first curves
    smooth: bool = False  # then weigh each link by how smooth a longer stretch through it is
    least: float = 1.5  # widths of salience, below which a unit is a speck or clutter
    induces: bool = True  # whether the ends of these contours induce others across them


LINES = Tuning()

# Tapered bodies, such as worms: they end where they narrow, and have no gaps.
BODIES = Tuning(
    angle_blur=0.22,
    junction=5.5,
    overlap=4.0,
    stub=0.0,
    gap=2.0,
    width=3.0,
    stem=0.0,
    taper=10.0,
    junction_taper=12.0,
)

# Lines from the filter bank have noisier widths and colours, and more clutter beside them.
FILTERED_LINES = Tuning(
    reach=9.8,
    spread=0.49,
    position_blur=0.035,
    angle_blur=0.13,
    bend=0.5,
    fit_px=7.0,
    rivals=16,
    junction=5.1,
    corner=2.0,
    overlap=4.3,
    gap=5.6,
    distance=2.55,
    nick=2.5,
    width=4.0,
    colour=4.0,
    stem=0.0,
    taper=1.5,
    junction_taper=8.0,
    context=1.0,
    clutter=0.2,
    second_look=True,
    smooth=True,
    least=6.0,
)


def crooked(tuning: Tuning) -> Tuning:
    """The same, for lines such as cracks, whose last few pixels say little of where they go."""
    return replace(
        tuning,
        reach=7.0,
        spread=0.45,
        position_blur=0.1,
        angle_blur=0.3,
        curvature=0.0,
        bend=0.0,
        fit_px=16.0,
        junction=6.0,
        overlap=5.3,
        gap=5.0,
        distance=1.3,
        corner=3.0,
        width=1.0,
        stem=2.0,
        taper=0.0,
        junction_taper=0.0,
        context=0.8,
        clutter=0.0,
        smooth=False,
        induces=False,
    )


# Lines that barely stand out from a rough ground come in short, crooked pieces.
FAINT_LINES = crooked(FILTERED_LINES)

# An edge has no width to set its reach: that comes from its length. A perfect link scores more
# than one corner and less than two, so a pac-man's lips open only if both its edges find partners.
OUTLINES = Tuning(
    reach=4.0,
    reach_growth=3.5,
    spread=0.45,
    position_blur=0.05,
    angle_blur=0.14,
    curvature=1.0,
    bend=1.0,
    fit=0.0,
    fit_px=40.0,
    rivals=16,
    junction=3.6,
    corner=2.0,
    gap=3.6,
    distance=0.5,
    colour=0.0,
    sign=0.0,
    context=0.0,
    induces=False,
)

EDGES = Tuning(
    reach=4.0,
    reach_growth=0.1,
    ruled=0.0,
    spread=0.4,
    position_blur=0.08,
    angle_blur=0.22,
    curvature=0.5,
    bend=0.7,
    fit=0.0,
    fit_px=8.0,
    junction=5.0,
    corner=3.5,
    gap=4.0,
    distance=0.7,
    colour=5.0,
    strength=1.0,
    context=0.3,
    least=0.002,
    induces=False,
    stem=0.0,
)

# For patches and other single points, the "width" is the distance to the neighbours.
PATCHES = Tuning(
    reach=1.05,
    reach_growth=0.0,
    spread=0.8,
    position_blur=0.045,
    angle_blur=0.12,
    rivals=16,
    gap=4.1,
    distance=0.65,
    width=0.0,
    colour=0.0,
    context=0.6,
    long_contour=5.0,
    persistence=0.75,
    least=1.0,
    induces=False,
)

# Points that trace curves closely: the next one is near, and a little off to the side.
SAMPLES = replace(
    PATCHES, spread=0.3, position_blur=0.4, angle_blur=0.2, gap=5.0, distance=2.0, context=0.0
)

# Induced points are chosen for lying in a row, so their links need less doubt.
INDUCED = replace(PATCHES, position_blur=0.1, angle_blur=0.2, gap=6.0, least=2.5)
