"""The image of arteries and veins."""

import cv2
import numpy as np

from grouping.core.records import as_xy
from grouping.curves.trees import Crossings
from grouping.retina.lines import Lines
from grouping.retina.records import ARTERY, BOTH, UNKNOWN, VEIN

LEAST_SINE = 0.35  # of a crossing's angle; the overlap of a shallower one is drawn no longer


def kind_image(
    mask: np.ndarray,
    pixels: np.ndarray,
    vessel: np.ndarray,
    lines: Lines,
    kind: np.ndarray,
    crossings: Crossings,
) -> np.ndarray:
    """Each pixel's kind. Where an artery and a vein overlap it is both."""
    image = mask * np.uint8(UNKNOWN)
    image.ravel()[pixels] = np.array([UNKNOWN, ARTERY, VEIN], np.uint8)[kind][vessel]
    mixed = kind[lines.runs.owner[crossings.rows]].prod(1) < 0
    rows, course = crossings.rows[mixed], lines.courses(crossings.rows[mixed])
    sine = np.maximum(np.abs((course[:, :1] * np.conj(course[:, 1:])).imag), LEAST_SINE)
    sides = course * np.maximum(lines.width[rows[:, ::-1]] - 1, 0) / (2 * sine)
    corners = crossings.z[mixed, None] + sides @ np.array([[1, 1, -1, -1], [1, -1, -1, 1]])
    for polygon in np.rint(16 * as_xy(corners.ravel())).astype(np.int32).reshape(-1, 4, 2):
        cv2.fillConvexPoly(image, polygon, BOTH, shift=4)
    image *= mask
    return image
