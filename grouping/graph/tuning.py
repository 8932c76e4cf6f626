"""How each kind of contour continues. Scores are log odds, and lengths are in widths."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Tuning:
    """The constants of linking. The defaults are those of lines."""

    # The kernel. More reach bridges longer gaps; more spread and blur forgive sharper bends.
    reach: float = 5.0  # widths
    reach_px: float | None = None  # one reach for all ends, in place of the rule above
    reach_growth: float = 0.1  # px of reach for each px of contour behind the two ends
    ruled: float = 0.0  # the same for each px of dead straight line
    spread: float = 0.4  # radians after one reach
    position_blur: float = 0.08  # reaches
    angle_blur: float = 0.22  # radians
    # The share of an end's curvature that is expected to carry on across a gap.
    curvature: float = 0.5
    bend: float = 0.7  # the share of it that turns the heading, from the fit's middle to the end
    # The length over which an end's heading is fitted: steadier if long, truer in a bend if short.
    fit: float = 2.5  # widths
    fit_px: float = 6.0

    # The score of a perfect link, against both ends stopping.
    junction: float = 6.0  # between arms of one junction
    corner: float = 3.0  # round a corner, whatever its angle
    overlap: float = 4.5  # along ink that belongs to another curve
    gap: float = 4.5  # across a gap
    # What a link loses.
    distance: float = 0.7  # times the log of the kernel's fall along its axis
    width: float = 5.0  # times the squared log ratio of the widths
    colour: float = 30.0  # times the squared distance of the colours
    strength: float = 0.0  # times the log ratio of the strengths
    sign: float = 0.7  # for opposite contrast
    taper: float = 5.0  # times the taper of each end
    junction_taper: float = 5.0  # the same for an arm of a junction

    # The walks. More `context` favours links on long contours over those on scraps.
    context: float = 0.7
    long_contour: float = 15.0  # widths; longer ones gain little more
    persistence: float = 0.85  # the share of walks that go on at each link; below 1 to converge

    second_look: bool = False  # link again, with headings fitted along the first curves
    least: float = 1.0  # widths of salience, below which a unit is a speck or clutter
    induces: bool = False  # whether the ends of these contours induce others across them


LINES = Tuning(
    reach=6.1,
    reach_growth=0.06,
    ruled=1.0,
    spread=0.32,
    position_blur=0.04,
    angle_blur=0.11,
    curvature=0.55,
    fit=2.3,
    fit_px=5.5,
    junction=4.6,
    corner=2.5,
    overlap=4.2,
    gap=5.3,
    distance=1.3,
    width=5.5,
    taper=10.0,
    junction_taper=15.0,
    context=0.65,
    long_contour=23.0,
    induces=True,
)
BODIES = replace(LINES, gap=2.0, junction=4.0)
FAINT_LINES = replace(LINES, least=6.0, colour=4.0, second_look=True)

# An edge has no width to set its reach: that comes from its length.
OUTLINES = Tuning(
    reach=4.0,
    reach_growth=2.0,
    spread=0.2,
    position_blur=0.05,
    angle_blur=0.14,
    curvature=1.0,
    bend=1.0,
    ruled=1.0,
    fit=0.0,
    fit_px=40.0,
    junction=3.6,
    corner=2.0,
    gap=3.6,
    distance=0.35,
    colour=0.0,
    sign=0.0,
    context=0.0,
)

EDGES = Tuning(
    reach=4.0,
    fit=0.0,
    fit_px=8.0,
    gap=3.0,
    overlap=3.0,
    junction=4.0,
    corner=2.0,
    colour=20.0,
    strength=1.0,
    context=0.0,
    least=0.05,
)

# For patches and induced points the "width" is the distance to the neighbours.
PATCHES = Tuning(
    reach=1.5,
    reach_growth=0.0,
    spread=0.55,
    position_blur=0.05,
    angle_blur=0.12,
    gap=3.5,
    width=0.0,
    colour=0.0,
    long_contour=6.0,
)

POINTS = PATCHES
INDUCED = replace(PATCHES, least=4.0)
