"""Read each end's position, heading, curvature and looks off its fragment."""

import numpy as np

from grouping.graph.junctions import body_width
from grouping.graph.records import Ends, Fragments
from grouping.graph.tuning import Tuning

JITTER_PX = 0.7  # error of a traced point across its contour; the heading's is this over a length
SAMPLES = np.linspace(0, 1, 9)
# Least squares for a line, and for a parabola, through the samples.
_LINE, _PARABOLA = (np.linalg.pinv(np.vander(SAMPLES, n, increasing=True)).T for n in (2, 3))


def describe_ends(fragments: Fragments, tuning: Tuning) -> Ends:
    """The ends of the fragments, two each, looking outward."""
    runs, points = fragments.runs, fragments.points
    z, tips = points.z, runs.tips
    steps = runs.steps(z)
    arc = np.cumsum(steps + 1e-9) - steps  # rises through all the runs, so one search serves
    length = np.repeat(arc[tips[1::2]] - arc[tips[::2]], 2)
    inward = np.tile([1.0, -1.0], len(runs))
    body = np.repeat(body_width(fragments), 2)

    def behind(values: np.ndarray, distance: np.ndarray) -> np.ndarray:
        places = arc[tips, None] + (inward * np.minimum(distance, length))[:, None] * SAMPLES
        return np.interp(places, arc, values)

    span = np.minimum(tuning.fit * body + tuning.fit_px, length)
    place, slope = (behind(z, span) @ _LINE).T
    _, start, bow = (behind(z, 2 * span) @ _PARABOLA).T
    chord, far_span = start + bow, np.minimum(2 * span, length)
    curvature = -2 * (bow * np.conj(chord)).imag / (np.abs(chord) ** 3 + 1)
    # A short fragment's bow is mostly jitter.
    curvature *= tuning.curvature * far_span**2 / (far_span**2 + (8 + body) ** 2)

    single = length < 1e-3
    angle = np.where(single, points.theta[tips] + (inward > 0) * np.pi, np.angle(-slope))
    heading = np.exp(1j * (angle + curvature * span / 2))
    doubt = (
        (JITTER_PX + 0.1 * body) / (span + 1) if fragments.kind in ("line", "edge") else 0 * span
    )

    widths = behind(points.width, 4 * body)
    width = np.sort(widths, axis=1)[:, -4]
    taper = np.clip(1 - (widths[:, 0] + 2) / (width + 2), 0, 1)
    near = tips + inward.astype(np.intp) * np.repeat(np.minimum(runs.sizes // 2, 6), 2)
    colour = (np.repeat(runs.mean(points.colour), 2, axis=0) + points.colour[near]) / 2
    sign = np.repeat(runs.mean(points.sign), 2) * (inward if fragments.kind == "edge" else 1)
    strength = np.repeat(runs.mean(points.strength), 2)
    return Ends(z[tips], heading, curvature, doubt, width, taper, colour, strength, sign, length)
