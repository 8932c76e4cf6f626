"""Whether a picture or a mask shows retinal vessels at all."""

import cv2
import numpy as np

from grouping.retina.field import rescaled, resized, scaled_shape
from grouping.retina.lines import Lines
from grouping.retina.ridges import REDDISH
from grouping.retina.scene import Scene

DENSEST = 0.45  # share of the frame; a retina's vessels cover 0.05 to 0.2 of the field
MOST_FRAGMENTS = 20_000  # a detailed mask of a wide field has a few thousand
LONG = 0.15  # diameters of the field: a main vessel is longer
# In diameters, of the main vessels together. A clear photograph has 6 to 12.
LEAST_MAIN_LENGTH, FAIR_MAIN_LENGTH = 1.0, 3.0
# Signs of some other scene. A diseased eye may show one or two, so a picture with a camera's
# round field is refused for three, and one without for any.
SCRAPPY = 0.45  # the share of the lines' length that is in long ones; an eye has 0.5 to 0.8
SPECKLED = 0.1  # the same share, under which a user's mask is refused
CROWDED = 0.19  # the share of the field that they cover
BARE = 0.2  # the share of the field that is over a tenth of its diameter from a long line
MOTLEY = 0.33  # the deviation of log red over green; an eye has 0.1 to 0.25


def main_length(lines: Lines, diameter: float) -> float:
    """The length that is seen of the long vessels, in diameters of the field."""
    length = _seen_length(lines) / diameter
    return float(length[length > LONG].sum())


def _seen_length(lines: Lines) -> np.ndarray:
    return lines.runs.sum(lines.runs.steps(lines.z) * lines.seen)


def _bare_share(scene: Scene, lines: Lines) -> float:
    shape = scaled_shape(scene.field.shape, 100 / scene.diameter)
    long = (_seen_length(lines) > LONG * scene.diameter)[lines.runs.owner]
    z, empty = rescaled(lines.z[long], scene.field.shape, shape), np.ones(shape, np.uint8)
    empty[z.imag.astype(int).clip(0, shape[0] - 1), z.real.astype(int).clip(0, shape[1] - 1)] = 0
    far = cv2.distanceTransform(empty, cv2.DIST_L2, 3) > 10
    return float(far[resized(scene.field, shape)].mean())


def fault_of(scene: Scene, lines: Lines) -> str:
    """Why the lines that were found are not a retina's vessels; empty if they are."""
    if scene.view is None or scene.source == "mask":
        return "it is speckled" if _long_share(scene, lines) < SPECKLED else ""
    if main_length(lines, scene.diameter) < LEAST_MAIN_LENGTH:
        return "too few vessels can be seen"
    signs = odd_signs(scene, lines)
    return ", ".join(signs) if len(signs) >= (3 if scene.view.round else 1) else ""


def odd_signs(scene: Scene, lines: Lines) -> list[str]:
    """The ways in which a picture, whose vessels were found in it, is unlike a retina."""
    view = scene.view
    if view is None or scene.source == "mask":
        return []
    redness = (view.red - view.green)[view.field][::7]
    mixed = redness.mean() < REDDISH and redness.std() > MOTLEY / 4  # neither red nor one tint
    density = np.count_nonzero(scene.mask) / np.count_nonzero(scene.field)
    signs = {
        "its lines are scraps": _long_share(scene, lines) < SCRAPPY,
        "its lines are too dense": density > CROWDED,
        "its colours are not a retina's": redness.std() > MOTLEY or (mixed and not view.round),
        "much of it has no lines": not view.round and _bare_share(scene, lines) > BARE,
    }
    return [sign for sign, holds in signs.items() if holds]


def _long_share(scene: Scene, lines: Lines) -> float:
    return main_length(lines, scene.diameter) * scene.diameter / lines.runs.steps(lines.z).sum()
