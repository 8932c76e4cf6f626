"""Find the zoom at which an image's lines are as wide as those that a network was trained on."""

import cv2
import numpy as np


def line_width(mask: np.ndarray) -> float:
    """In px, with wide lines counting most, since the thin ones come and go with resolution."""
    if not mask.any():
        return 0.0
    padded = np.pad(mask, 1).view(np.uint8)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_5)[padded > 0] - 0.5
    # Across a line of width w the depth runs evenly from 0 to w / 2.
    return 3 * float(np.square(depth).sum() / depth.sum())
