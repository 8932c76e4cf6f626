"""Whether a picture or a mask shows retinal vessels at all."""

import numpy as np

from grouping.retina.lines import Lines
from grouping.retina.ridges import REDDISH
from grouping.retina.scene import Scene

DENSEST = 0.45  # share of the frame; a retina's vessels cover 0.05 to 0.2 of the field
MOST_FRAGMENTS = 20_000  # a detailed mask of a wide field has a few thousand
LONG = 0.15  # diameters of the field: a main vessel is longer
# In diameters, of the main vessels together. A clear photograph has 6 to 12.
LEAST_MAIN_LENGTH, FAIR_MAIN_LENGTH = 1.0, 3.0
# Signs of some other scene. A diseased eye may show one or two, so a picture with a camera's
# round field is refused for all three, and one without for any.
SCRAPPY = 0.45  # the share of the lines' length that is in long ones; an eye has 0.5 to 0.8
SPECKLED = 0.1  # the same share, under which a user's mask is refused
CROWDED = 0.19  # the share of the field that they cover
MOTLEY = 0.33  # the deviation of log red over green; an eye has 0.1 to 0.25


def main_length(lines: Lines, diameter: float) -> float:
    """The length that is seen of the long vessels, in diameters of the field."""
    length = lines.runs.sum(lines.runs.steps(lines.z) * lines.seen) / diameter
    return float(length[length > LONG].sum())


def fault_of(scene: Scene, lines: Lines) -> str:
    """Why the lines that were found are not a retina's vessels; empty if they are."""
    view, main = scene.view, main_length(lines, scene.diameter)
    share = main * scene.diameter / lines.runs.steps(lines.z).sum()
    if view is None or scene.source == "mask":
        return "it is speckled" if share < SPECKLED else ""
    if main < LEAST_MAIN_LENGTH:
        return "too few vessels can be seen"
    redness = (view.red - view.green)[view.field][::7]
    mixed = redness.mean() < REDDISH and redness.std() > MOTLEY / 4  # neither red nor one tint
    signs = {
        "its lines are scraps": share < SCRAPPY,
        "its lines are too dense": (
            np.count_nonzero(scene.mask) > CROWDED * np.count_nonzero(scene.field)
        ),
        "its colours are not a retina's": redness.std() > MOTLEY or (mixed and not view.round),
    }
    shown = [sign for sign, holds in signs.items() if holds]
    return ", ".join(shown) if len(shown) >= (len(signs) if view.round else 1) else ""
