"""Tell a picture of lines from a scene, by what the lines leave unexplained."""

import cv2
import numpy as np

from grouping.core.images import reduced, resized_to, square
from grouping.lift.painting import footprint_of
from grouping.lift.strands import Strands

THUMBNAIL = 96 * 96  # pixels, at which texture and thin lines are gone and objects remain
STEP = 0.1  # of the range of tones: a change that parts two regions
SURE = 0.7, 0.8  # the strengths between which a strand comes to count as sure
SLENDER = 5, 12  # lengths over widths between which it does; a stubbier one is an object
# A picture with steps all over needs this many of its sides of sure lines to be one of lines.
SIDES = 6.0
# What doubtful lines count, and the sides that any picture is credited with: where there are
# hardly any steps, there is no scene.
DOUBTFUL, PLAIN = 0.01, 0.05


def odds_of_lines(strands: Strands, tones: np.ndarray, seen: np.ndarray | None) -> float:
    """Above 1 for a picture of lines: their sure length over the steps that lie off them."""
    small, pixel = reduced(tones, THUMBNAIL)
    steps = cv2.morphologyEx(cv2.medianBlur(small, 5), cv2.MORPH_GRADIENT, square(1))
    stepped = np.atleast_3d(steps).max(2) > STEP
    inside = np.ones(stepped.shape, bool) if seen is None else resized_to(seen, stepped.shape) > 0
    points, runs, length = strands.points, strands.runs, 0.0
    if len(points):
        strength, lengths = runs.mean(points.strength), runs.sum(runs.steps(points.z))
        sure, every = np.interp(strength, SURE, (0, 1)), strength @ lengths
        sure *= np.interp(lengths / runs.mean(points.width), SLENDER, (0, 1))
        # A scene has lines too, but most of them are doubtful.
        length = (sure @ lengths) ** 2 / every + DOUBTFUL * every
        lines = points[(sure > 0.5)[runs.owner]].scaled(1 / pixel.real)
        stepped &= cv2.dilate(footprint_of(lines, stepped.shape).ink, square(1)) == 0
    side = np.sqrt(inside.sum() * pixel.real * pixel.imag)
    return float((length / side + PLAIN) / (SIDES * stepped[inside].mean() + 1e-9))
