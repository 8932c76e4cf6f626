"""Tell a picture of lines from a scene, by what the lines leave unexplained."""

import cv2
import numpy as np

from grouping.core.images import reduced, resized_to, square
from grouping.lift.boundaries import boundary_strength, lab_of
from grouping.lift.painting import footprint_of
from grouping.lift.strands import Strands

THUMBNAIL = 96 * 96  # pixels, at which texture and thin lines are gone and objects remain
FIRM = 0.25  # the strength of a boundary there that parts two regions
SURE = 0.7, 0.8  # the strengths between which a strand comes to count as sure
SLENDER = 5, 12  # lengths over widths between which it does; a stubbier one is an object
# A picture with boundaries all over needs this many of its sides of sure lines to be one of lines.
SIDES = 3.6
PLAIN = 0.015  # with boundaries on less of it than this, there is no scene
DOUBTFUL = 0.01  # what a doubtful line counts


def odds_of_lines(strands: Strands, tones: np.ndarray, seen: np.ndarray | None) -> float:
    """Above 1 for a picture of lines: their sure length over the boundaries that lie off them."""
    small, pixel = reduced(tones, THUMBNAIL)
    firm = boundary_strength(lab_of(small))[2] > FIRM
    inside = np.ones(firm.shape, bool) if seen is None else resized_to(seen, firm.shape) > 0
    points, runs, length = strands.points, strands.runs, 0.0
    if len(points):
        strength, lengths = runs.mean(points.strength), runs.sum(runs.steps(points.z))
        sure, every = np.interp(strength, SURE, (0, 1)), strength @ lengths
        sure *= np.interp(lengths / runs.mean(points.width), SLENDER, (0, 1))
        # A scene has lines too, but most of them are doubtful.
        length = sure @ lengths * min(sure @ lengths / every, 1) ** 3 + DOUBTFUL * every
        lines = points[(sure > 0.5)[runs.owner]].scaled(1 / pixel.real)
        firm &= cv2.dilate(footprint_of(lines, firm.shape).ink, square(2)) == 0
    side = np.sqrt(inside.sum() * pixel.real * pixel.imag)
    share = firm.sum(where=inside) / max(inside.sum(), 1)
    if share <= PLAIN:
        return np.inf
    return float(length / side / (SIDES * (share - PLAIN**2 / share)))  # with no leap at PLAIN
