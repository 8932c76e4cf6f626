"""The vessels of a photograph, their kinds and their widths, as a network sees them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from grouping.core.images import at, blur, disc, resized
from grouping.lift.network import shipped_network
from grouping.retina.contrast import vessel_contrast
from grouping.retina.field import box_of, rescaled, scaled_shape, tones_at
from grouping.retina.maps import likely_vessels

# px across the field, between which a photograph is seen at its own size. More shows thinner
# vessels, and costs its square in time.
DIAMETERS = 752, 1024
BLANK = 8  # px round the field, or the network takes its rim at the picture's border for a vessel
RIM = 0.007  # diameters. The rim's own blur reaches this far into the field.
REDDISH = 1.16  # the least ratio of red to green in a colour photograph of a retina
EDGE = 0.8  # the log odds at which a vessel ends. The network was taught to favour thin ones.
CREST = 190  # of 255: the level that a faint stretch of a vessel is raised to
OUTLINE = 0.69  # px of the input that are added outside that, as people do who draw a vessel


@dataclass(frozen=True)
class Sight:
    """A photograph's field at the working size, and the network's answers there."""

    box: tuple[slice, slice]  # of the input, that the images below show
    shape: tuple[int, ...]  # of that box
    green: np.ndarray  # or grey; from 0 to 1, with dark vessels
    field: np.ndarray
    angiogram: bool  # whether the vessels were bright
    vessel: np.ndarray  # log odds
    artery: np.ndarray  # log odds
    log_width: np.ndarray  # of working px

    @property
    def pixel(self) -> float:
        """A working pixel, in those of the input."""
        return max(self.shape) / max(self.field.shape)

    def places(self, z: np.ndarray) -> np.ndarray:
        """Places x + iy of the input, at the working size."""
        corner = complex(self.box[1].start, self.box[0].start)
        return rescaled(z - corner, self.shape, self.field.shape)

    def chance_at(self, z: np.ndarray) -> np.ndarray:
        """That there is a vessel."""
        return expit(at(self.vessel, self.places(z)))

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """The vessels in an input of `shape`, with their edges placed between working pixels."""
        levels = cv2.convertScaleAbs(expit(self.vessel - np.float32(EDGE)), alpha=255)
        np.maximum(levels, likely_vessels(levels) * np.uint8(CREST), out=levels)
        levels = resized(levels, self.shape)
        if not self.angiogram:  # dye shows the whole bore, and blood only its red cells
            cv2.addWeighted(levels, 1 - OUTLINE, cv2.dilate(levels, disc(1)), OUTLINE, 0, levels)
        mask = np.zeros(shape[:2], bool)
        mask[self.box] = levels > 127
        return mask


def look_at(photo: np.ndarray, field: np.ndarray, whole: float) -> Sight:
    """Run the network on a photograph within its `field`, which is `whole` px across uncropped."""
    box = box_of(field)
    shape = field[box].shape
    diameter = float(np.clip(whole, *DIAMETERS))
    small = scaled_shape(shape, diameter / whole)
    tones = tones_at(photo[box], small)
    rim = disc(0 if field.all() else RIM * diameter)
    inner = cv2.erode(resized(field[box], small).view(np.uint8), rim, borderValue=0).view(bool)
    if angiogram := _has_bright_vessels(tones, inner):
        tones = np.exp(-2 * _green(tones))  # dye adds light; blood multiplies it
    network = shipped_network("retina/vessels")
    contrast = np.pad(vessel_contrast(tones, inner, diameter), [(0, 0), (BLANK,) * 2, (BLANK,) * 2])

    def answers(seen: np.ndarray) -> np.ndarray:
        maps = network.maps(lambda part: seen[:, *part], seen.shape[1:], 3)
        return maps[:, BLANK:-BLANK, BLANK:-BLANK]

    # With its mirror image too, so that left and right eyes are measured alike.
    vessel, artery, log_width = (
        cv2.addWeighted(own, 0.5, cv2.flip(mirrored, 1), 0.5, 0)
        for own, mirrored in zip(answers(contrast), answers(contrast[..., ::-1]))
    )
    vessel[~inner] = -20
    return Sight(box, shape, _green(tones), inner, angiogram, vessel, artery, log_width)


def _green(tones: np.ndarray) -> np.ndarray:
    return cv2.extractChannel(tones, tones.ndim - 2)


def _has_bright_vessels(tones: np.ndarray, field: np.ndarray) -> bool:
    """Whether this is an angiogram. A picture in the retina's own red never is."""
    some = tones[::8, ::8][field[::8, ::8]]
    if not len(some) or (tones.ndim == 3 and some[:, 0].mean() > REDDISH * some[:, 1].mean()):
        return False
    light = _green(tones)
    core = cv2.erode(field.view(np.uint8), np.ones((25, 25), np.uint8)).view(bool)
    detail = (blur(light, max(field.shape) / 500) - blur(light, max(field.shape) / 120))[
        core if core.any() else field
    ]
    low, middle, high = np.quantile(detail[::3], [0.02, 0.5, 0.98])
    return bool(high - middle > middle - low)
