"""Read each end's position, heading, curvature and looks off its fragment."""

import numpy as np

from grouping.graph.records import Ends
from grouping.graph.trails import SAMPLES, Trails
from grouping.graph.tuning import Tuning
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import body_width

JITTER_GRAINS = 0.5  # error of a point across its contour; the heading's is this over a length
JITTER = 0.1  # the same in widths
STRAIGHT = 0.4  # grains; a ruled line strays no farther from straight, as a root mean square
BOW_GRAINS, BOW = 0.7, 0.05  # grains, and widths: the height of the least bow that is believed
TAPER_SPAN = 4.0  # widths behind an end, over which it is seen to narrow
POINT_PX = 1e-3  # a shorter fragment is a lone point, whose heading is its own θ

_POWERS = np.vander(SAMPLES, 2)
_FIT = np.linalg.pinv(_POWERS).T  # least squares for a line through the samples
_SLOPE, _RESIDUAL = _FIT[:, 0], np.eye(len(SAMPLES)) - _FIT @ _POWERS.T
_HALF_SLOPE = np.arange(5.0) - 2


def describe_ends(fragments: Fragments, tuning: Tuning, trails: Trails | None = None) -> Ends:
    """The ends of the fragments, two each, looking outward.

    Given `trails` along the curves of an earlier grouping, headings are fitted past the fragment.
    """
    runs, points, tips = fragments.runs, fragments.points, fragments.runs.tips
    grain = fragments.grain
    inward = np.tile([1.0, -1.0], len(runs))
    own = Trails(runs, points.z, tips, inward)
    trails = trails or own
    body = np.repeat(body_width(fragments), 2)
    induced = fragments.induced[tips]  # a few line ends tell no curvature
    angle, curvature, span, ruled = _course(trails, body, grain, tuning, bending=~induced)
    angle = np.where(trails.length < POINT_PX, points.theta[tips] + (inward > 0) * np.pi, angle)
    width, taper = _width_and_taper(own.sample(points.width, TAPER_SPAN * body))

    def mean(values: np.ndarray) -> np.ndarray:
        return np.repeat(runs.mean(values), 2, axis=0)

    return Ends(
        z=points.z[tips],
        heading=np.exp(1j * angle),
        curvature=tuning.curvature * curvature,
        doubt=fragments.traced * (JITTER_GRAINS * grain + JITTER * body) / (span + grain),
        width=width,
        taper=taper,
        colour=(mean(points.colour) + points.colour[tips]) / 2,
        depth=points.depth[tips],
        strength=mean(points.strength),
        length=own.length,
        ruled=ruled,
        fading=(fragments.kind == "edge") & (fragments.junction < 0) & ~induced,
        grain=grain,
    )


def _course(
    trail: Trails, width: np.ndarray, grain: float, tuning: Tuning, bending: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each end's angle and curvature, the px that the angle is fitted over, and `Ends.ruled`."""
    ruled, ruler = _ruled(trail, width, grain)
    trusted = tuning.ruled * ruled
    span = np.minimum(
        np.maximum(tuning.fit * width + tuning.fit_grains * grain, trusted), trail.length
    )
    far_span = np.minimum(2 * span, trail.length)
    curvature = bending * _curvature(trail.sample(trail.z, far_span), far_span, width, grain)
    # A fitted line has the heading of its middle, which is half the span short of the end.
    angle = _heading(trail.sample(trail.z, span)) + tuning.curvature * curvature * span / 2
    return np.where(trusted > trail.length / 2, ruler, angle), curvature, span, ruled


def _ruled(trail: Trails, width: np.ndarray, grain: float) -> tuple[np.ndarray, np.ndarray]:
    """The px of dead straight line behind each end, and the heading of a line through it all.

    The tips are left out, where the centre line of a square-cut stroke hooks into a corner.
    """
    hook = np.minimum(width, trail.length / 4)
    middle = trail.sample(trail.z, trail.length - hook, hook)
    crooked = (np.abs(middle @ _RESIDUAL) ** 2).mean(1) / (STRAIGHT * grain) ** 2
    return trail.length / (1 + crooked**3), _heading(middle)


def _heading(samples: np.ndarray) -> np.ndarray:
    return np.angle(-samples @ _SLOPE)


def _width_and_taper(widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The third widest sample, which a blob does not sway; and how far the first three lack it."""
    width = np.sort(widths, axis=1)[:, -3]
    return width, np.clip(1 - (widths[:, :3].mean(1) + 1e-9) / (width + 1e-9), 0, 1)


def _curvature(
    samples: np.ndarray, span: np.ndarray, width: np.ndarray, grain: float
) -> np.ndarray:
    """From the turn between the two halves of the samples, which is exact on a circle."""
    turn = np.angle((samples[:, :5] @ _HALF_SLOPE) * np.conj(samples[:, 4:] @ _HALF_SLOPE))
    bow = (turn * span / 4) ** 2
    return 2 * turn / (span + 1e-9) * bow / (bow + (BOW_GRAINS * grain + BOW * width) ** 2)
