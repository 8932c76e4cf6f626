"""Whether a picture or a mask shows retinal vessels at all."""

import cv2
import numpy as np

from grouping.core.images import shrunk, square
from grouping.retina.contrast import shadow_floor
from grouping.retina.detect import Sight
from grouping.retina.field import rescaled, scaled_shape
from grouping.retina.lines import Lines
from grouping.retina.scene import Scene

DENSEST = 0.45  # share of the frame; a retina's vessels cover 0.05 to 0.2 of the field
MOST_FRAGMENTS = 20_000  # a detailed mask of a wide field has a few thousand
LONG = 0.15  # diameters of the field: a main vessel is longer
# In diameters, of the main vessels together. A clear photograph has 6 to 12.
LEAST_MAIN_LENGTH, FAIR_MAIN_LENGTH = 1.0, 3.0
# Signs of some other scene. A diseased eye may show one, so a picture with an optic
# disc is refused for two, and one without for any.
DOUBTFUL = 0.77  # the mean chance of a vessel along its lines; an eye has 0.75 to 0.9
HARD = 0.21  # see `_steps_of_tone`; an eye has 0.1 to 0.18
BARE = 0.2  # the share of the field that is over a tenth of its diameter from a long line
CAPILLARY = 0.03  # that share in a scan of capillaries, which shows the other signs by its nature
SPECKLED = 0.1  # the share of a user's mask that must be in long lines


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
    return float(far[shrunk(scene.field.view(np.uint8), shape) > 0].mean())


def fault_of(scene: Scene, lines: Lines, signs: list[str]) -> str:
    """Why the lines that were found are not a retina's vessels, given their `odd_signs`."""
    if scene.source == "mask":
        return "it is speckled" if _long_share(scene, lines) < SPECKLED else ""
    if main_length(lines, scene.diameter) < LEAST_MAIN_LENGTH:
        return "too few vessels can be seen"
    return ", ".join(signs) if len(signs) > (scene.disc is not None) else ""


def odd_signs(scene: Scene, lines: Lines) -> list[str]:
    """The ways in which a picture, whose vessels were found in it, is unlike a retina."""
    if scene.source == "mask" or scene.sight is None:
        return []
    sight, bare = scene.sight, _bare_share(scene, lines)
    if sight.angiogram and scene.field.all() and bare < CAPILLARY:
        return []
    signs = {
        "its lines are doubtful": scene.source != "model"
        and sight.chance_at(lines.z).mean() < DOUBTFUL,
        "much of it has no lines": bare > BARE,
        "it has hard edges": _steps_of_tone(sight) > HARD,
    }
    return [sign for sign, holds in signs.items() if holds]


def _steps_of_tone(sight: Sight) -> float:
    """The log contrast of the picture's harder edges, once its lines are gone."""
    inner = cv2.erode(sight.field[::4, ::4].astype(np.uint8), square(3)).view(bool)
    if not inner.any():
        return 0.0
    green = cv2.pyrDown(cv2.pyrDown(sight.green))
    light = cv2.medianBlur(np.log(green + shadow_floor(green[inner])), 5)
    return float(np.quantile(cv2.morphologyEx(light, cv2.MORPH_GRADIENT, square(1))[inner], 0.95))


def _long_share(scene: Scene, lines: Lines) -> float:
    return main_length(lines, scene.diameter) * scene.diameter / lines.runs.steps(lines.z).sum()
