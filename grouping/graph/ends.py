"""Read each end's position, heading, curvature and looks off its fragment."""

import numpy as np

from grouping.curves.chains import Curves
from grouping.curves.runs import Runs
from grouping.graph.junctions import body_width
from grouping.graph.records import Ends, Fragments
from grouping.graph.tuning import Tuning

JITTER_PX = 0.5  # error of a traced point across its contour; the heading's is this over a length
JITTER = 0.1  # the same in widths
RULED_PX = 0.4  # a ruled line strays no farther from straight, as a root mean square
BOW_PX, BOW = 0.7, 0.05  # px, and widths: the height of the least bow that is believed
TAPER_SPAN = 4.0  # widths behind an end, over which it is seen to narrow

_SAMPLES = np.linspace(0, 1, 9)
_POWERS = np.vander(_SAMPLES, 2)
_FIT = np.linalg.pinv(_POWERS).T  # least squares for a line through the samples
_SLOPE, _RESIDUAL = _FIT[:, 0], np.eye(len(_SAMPLES)) - _FIT @ _POWERS.T
_HALF_SLOPE = np.arange(5.0) - 2


class Trails:
    """The stretch of run behind each of some rows: toward later rows where `inward` is 1."""

    def __init__(self, runs: Runs, z: np.ndarray, rows: np.ndarray, inward: np.ndarray) -> None:
        steps = runs.steps(z)
        self.z, self.rows, self.inward = z, rows, inward
        self.arc = np.cumsum(steps + 1e-9) - steps  # rises through all runs: one search serves
        far = runs.tips[2 * runs.owner[rows] + (inward > 0)]
        self.length = np.abs(self.arc[far] - self.arc[rows])

    def sample(
        self, values: np.ndarray, distance: np.ndarray, skip: np.ndarray | float = 0.0
    ) -> np.ndarray:
        """Values at even steps from `skip` px behind each row, to `distance` px behind it."""
        start, span = skip + 0 * distance, np.minimum(distance, self.length) - skip
        behind = start[:, None] + span[:, None] * _SAMPLES
        return np.interp(
            self.arc[self.rows, None] + self.inward[:, None] * behind, self.arc, values
        )


def trails_along(fragments: Fragments, curves: Curves) -> Trails:
    """The curve behind each end of the fragments."""
    row = np.empty(len(fragments.points) + 1, np.intp)  # the last slot takes the links' points
    row[curves.point] = np.arange(len(curves.point))
    inward = np.full(2 * len(fragments), -1.0)
    inward[curves.chains.entry] = 1
    return Trails(curves.runs, curves.z, row[fragments.runs.tips], inward)


def describe_ends(fragments: Fragments, tuning: Tuning, curves: Curves | None = None) -> Ends:
    """The ends of the fragments, two each, looking outward.

    Given the `curves` of an earlier look, headings are fitted along them, past the fragment.
    """
    runs, points, tips = fragments.runs, fragments.points, fragments.runs.tips
    inward = np.tile([1.0, -1.0], len(runs))
    own = Trails(runs, points.z, tips, inward)
    trail = own if curves is None else trails_along(fragments, curves)
    z, length, behind = trail.z, trail.length, trail.sample
    body = np.repeat(body_width(fragments), 2)

    # A line drawn with a ruler is fitted over its whole length, and is trusted to go on as far.
    # Its tips are left out, where the centre line of a square-cut stroke hooks into a corner.
    hook = np.minimum(body, length / 4)
    middle = behind(z, length - hook, hook)
    crooked = (np.abs(middle @ _RESIDUAL) ** 2).mean(1) / RULED_PX**2
    ruled = np.maximum(length - 4 * body, 0) / (1 + crooked**3)
    span = np.minimum(np.maximum(tuning.fit * body + tuning.fit_px, tuning.ruled * ruled), length)
    far_span = np.minimum(2 * span, length)
    curvature = _curvature(behind(z, far_span), far_span, body)
    angle = np.angle(-behind(z, span) @ _SLOPE) + tuning.bend * curvature * span / 2
    angle = np.where(tuning.ruled * ruled > length / 2, np.angle(-middle @ _SLOPE), angle)
    angle = np.where(length < 1e-3, points.theta[tips] + (inward > 0) * np.pi, angle)
    traced = fragments.kind in ("line", "edge")

    widths = own.sample(points.width, TAPER_SPAN * body)
    width = np.sort(widths, axis=1)[:, -3]
    near = tips + inward.astype(np.intp) * np.repeat(np.minimum(runs.sizes // 2, 6), 2)
    return Ends(
        z=points.z[tips],
        heading=np.exp(1j * angle),
        curvature=tuning.curvature * curvature,
        doubt=traced * (JITTER_PX + JITTER * body) / (span + 1),
        width=width,
        taper=np.clip(1 - (widths[:, :3].mean(1) + 2) / (width + 2), 0, 1),
        colour=(np.repeat(runs.mean(points.colour), 2, axis=0) + points.colour[near]) / 2,
        strength=np.repeat(runs.mean(points.strength), 2),
        sign=np.repeat(runs.mean(points.sign), 2) * (inward if fragments.kind == "edge" else 1),
        length=own.length,
        ruled=ruled,
    )


def _curvature(samples: np.ndarray, span: np.ndarray, width: np.ndarray) -> np.ndarray:
    """From the turn between the two halves of the samples, which is exact on a circle."""
    turn = np.angle((samples[:, :5] @ _HALF_SLOPE) * np.conj(samples[:, 4:] @ _HALF_SLOPE))
    bow = (turn * span / 4) ** 2
    return 2 * turn / (span + 1e-9) * bow / (bow + (BOW_PX + BOW * width) ** 2)
