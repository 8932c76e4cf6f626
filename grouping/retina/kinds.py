"""Evidence on each fragment alone for artery (positive) or vein, in half log odds."""

import cv2
import numpy as np

from grouping.core.images import at
from grouping.core.records import as_xy
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import body_width
from grouping.retina.detect import Sight

FULL_LENGTH = 0.18  # diameters of the field; a longer fragment says no more
SEEN = 1.2  # for each unit of the network's log odds along such a fragment
# The share of the odds' trend with width that is taken out. More calls wide veins arteries, which
# hides a real narrowing; less follows the camera's sharpness.
BY_WIDTH = 0.5
WIDE_VEIN = 0.33  # without a photograph, for each unit of log width: the widest vessels are veins
GIVEN = 4.0  # for a fragment that lies wholly on one colour of a user's map


def evidence_in_photo(fragments: Fragments, sight: Sight, diameter: float) -> np.ndarray:
    """What the network sees along each fragment, against the usual one of its place and width.

    Each part of an eye has about as many arteries as veins, whatever the light makes of them.
    """
    runs, places = fragments.runs, fragments.points.z
    odds, z = runs.mean(at(sight.artery, sight.places(places))), runs.mean(places)
    # What is hardly a vessel, such as the choroid, says little of kinds.
    root = np.sqrt(length_share(fragments, diameter)) * runs.mean(sight.chance_at(places)) ** 2
    (x, y), width = as_xy((z - z.mean()) / diameter).T, np.log(body_width(fragments))
    width -= np.average(width, weights=root**2)
    trend = np.column_stack([width, np.ones(len(z)), x, y, x * x, x * y, y * y])
    slopes = np.linalg.lstsq(trend * root[:, None], odds * root, rcond=1e-3)[0]
    slopes[0] *= BY_WIDTH
    odds -= trend @ slopes
    return SEEN * odds * root


def evidence_in_widths(fragments: Fragments, diameter: float) -> np.ndarray:
    """A mere hint. It lets the signed graph tell two kinds apart, though not which is which."""
    width, length = body_width(fragments), length_share(fragments, diameter)
    wider = np.log(width / np.average(width, weights=length) + 0.33) - 0.5
    return -WIDE_VEIN * np.maximum(wider, 0) * length


def evidence_in_map(fragments: Fragments, kinds: np.ndarray) -> np.ndarray:
    """From a map that is 1 on arteries and -1 on veins, and may be a little off the mask."""
    near = cv2.blur(kinds * np.float32(1), (3, 3))
    return GIVEN * fragments.runs.mean(np.sign(at(near, fragments.points.z)))


def length_share(fragments: Fragments, diameter: float) -> np.ndarray:
    """How much of `FULL_LENGTH` each fragment has, up to 1."""
    return np.minimum(fragments.runs.sum(fragments.points.arc) / diameter / FULL_LENGTH, 1)
