"""The first guess at kinds, by rule, from which the network's labels are settled.

A vein is darker than an artery of its width, above all in red light, and has less of a bright
central reflex. Both are judged against the neighbours, since the light is uneven.
"""

import cv2
import numpy as np

from grouping.core.images import at, between
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import body_width
from grouping.retina.field import diameter_of, local_mean
from grouping.retina.kinds import length_share
from training.retina.records import Eye

# In diameters of the field.
BESIDE = 0.008  # the background that a vessel is compared with
NEIGHBOURHOOD = 0.18  # smaller follows the light better, and may hold one kind only
# The evidence in one standard deviation of: contrast in red, contrast in green, reflex in red,
# and the light just beside the vessel against that farther off.
CUES = (0.61, 0.087, 0.28, 0.23)
# The same where red is overexposed, which sets in this far under its greatest log brightness.
WHERE_BURNT, BURNT = (0.15, 0.5, 0.1, 0.1), 0.15


def evidence_in_colours(fragments: Fragments, eye: Eye) -> np.ndarray:
    """Half log odds that each fragment is an artery."""
    assert fragments.footprint is not None
    runs, points, diameter = fragments.runs, fragments.points, diameter_of(eye.field)
    bare, z = eye.field & (cv2.dilate(fragments.footprint.ink, None) == 0), points.z
    across = 1j * np.exp(1j * points.theta) * runs.smooth(points.width, 10)
    places = z[:, None] + across[:, None] * np.linspace(-0.4, 0.4, 5)
    reds, greens = (np.log(eye.photo[..., k] / np.float32(255) + 0.03) for k in (0, 1))

    def beside(light: np.ndarray, reach: float) -> np.ndarray:
        return at(local_mean(light, bare, reach * diameter), z)

    red, near_red, near = between(reds, places), beside(reds, BESIDE), beside(greens, BESIDE)
    cues = [
        red.min(1) - near_red,
        between(greens, places).min(1) - near,
        red[:, 2] - (red[:, 0] + red[:, 4]) / 2,
        near - beside(greens, 5 * BESIDE),
    ]
    length = length_share(fragments, diameter)
    width = np.log(body_width(fragments) / np.average(body_width(fragments), weights=length) + 0.33)
    scores = _standardised(runs.mean(np.column_stack(cues)), width, length, runs.mean(z) / diameter)
    burnt = runs.mean(np.clip((near_red - reds.max()) / BURNT + 1, 0, 1))[:, None]
    weights = np.array(CUES) * (1 - burnt) + burnt * WHERE_BURNT
    return (scores * weights).sum(1) * np.exp(width - 0.3) * np.sqrt(length)


def _standardised(
    cues: np.ndarray, width: np.ndarray, weight: np.ndarray, place: np.ndarray
) -> np.ndarray:
    """Cues in standard deviations from those of fragments nearby that are as wide."""
    trend, root = np.vander(width, 3), np.sqrt(weight)[:, None]
    cues = cues - trend @ np.linalg.lstsq(trend * root, cues * root, rcond=0.01)[0]
    nearby = weight * np.exp(-((np.abs(place - place[:, None]) / NEIGHBOURHOOD) ** 2) / 2)
    nearby /= nearby.sum(1, keepdims=True)
    cues -= nearby @ cues
    variance = nearby @ cues**2 + np.average(cues**2, 0, weight)
    return np.clip(cues / np.sqrt(variance / 2 + 1e-6), -2.5, 2.5)
