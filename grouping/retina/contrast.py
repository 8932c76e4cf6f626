"""What the two retinal networks see of a photograph."""

import cv2
import numpy as np

from grouping.lift.contrast import tame
from grouping.lift.network import network_input
from grouping.retina.field import local_mean

SURROUND = 1 / 40  # diameters of the field: the background that a vessel is darker than
# Times the usual green, added before logarithms so that the noise of shadows stays small.
DARKEST = 0.3
VESSELS = 0.07  # the darkest share of the field, whose contrast is made 1
FAINTEST = 0.008  # log contrast; less is not magnified
FAINT_RED = 0.25  # of green's contrast: red with less is magnified little more


def shadow_floor(greens: np.ndarray) -> np.floating:
    """What is added to tones before their logarithm, given some greens of the field."""
    return DARKEST * np.median(greens) + np.float32(1e-3)


def vessel_contrast(tones: np.ndarray, field: np.ndarray, diameter: float) -> np.ndarray:
    """The log of green less its surround, and what red adds to that.

    Both are relative to the usual vessel of this picture, since cameras differ more than arteries
    do from veins. Blue is too often noise. `tones` are (H, W) or (H, W, 3) float32, and the result
    is (2, H, W), with 0 off the `field`.
    """
    planes, some = cv2.split(tones)[:2], field[::4, ::4]
    if not some.any():
        return np.zeros((2, *field.shape), np.float32)
    floor = shadow_floor(planes[-1][::4, ::4][some])
    logs = [cv2.log(plane + floor) for plane in planes]
    logs = [log - local_mean(log, field, SURROUND * diameter) for log in logs]
    red, green = (cv2.blur(logs[k], (3, 3))[::4, ::4][some] for k in (0, -1))
    darkest = np.quantile(green, VESSELS)
    vessels = green <= darkest
    share = float(np.clip(red[vessels].mean() / min(green[vessels].mean(), -1e-9), 0, 2))
    contrast = np.array([(logs[0] - share * logs[-1]) / (share + FAINT_RED), logs[-1]])
    contrast *= field / np.float32(max(-darkest, FAINTEST))
    tame(contrast)
    return contrast


def overview_contrast(tones: np.ndarray) -> np.ndarray:
    """(4, H, W) of a thumbnail: its colours, whatever the exposure, and its local contrast."""
    planes = np.array(cv2.split(tones))
    planes /= np.quantile(planes.max(0), 0.9) + np.float32(1e-3)
    colours = np.broadcast_to(2 * np.sqrt(planes.clip(0, 2)) - 0.7, (3, *tones.shape[:2]))
    green = planes[len(planes) // 2]
    detail = network_input(green / (green.max() + np.float32(1e-3)))
    return np.concatenate([colours, detail[:1, : len(green), : green.shape[1]]])
