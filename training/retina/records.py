"""An eye with all that is known of it, and a window cut from one."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from grouping.core.records import as_xy
from grouping.retina import Disc
from training.pictures.chance import Chance

WIDTH_LEVELS = 60  # of a byte, for each unit of the log of a width in half px


@dataclass(frozen=True)
class Eye:
    photo: np.ndarray  # (H, W, 3) uint8
    field: np.ndarray  # bool
    disc: Disc
    slack: float  # the share of the disc's radius by which its edge may be off
    fovea: complex | None = None
    cover: np.ndarray | None = None  # uint8: how much of each pixel is on a vessel
    nearest: np.ndarray | None = None  # see `nearest_labels`


@dataclass(frozen=True)
class Patch:
    """A network's input and its answers, with channels first."""

    contrast: np.ndarray
    targets: np.ndarray
    weights: np.ndarray  # of each target

    def turned(self, rng: Chance) -> Self:
        """Mirrored and turned by right angles, at random."""
        axes, swap = tuple(axis for axis in (1, 2) if rng.maybe(0.5)), rng.integers(1, 3)
        return type(self)(*(np.flip(p, axes).swapaxes(1, swap) for p in vars(self).values()))


def nearest_labels(
    shape: tuple[int, ...], z: np.ndarray, artery: np.ndarray, width: np.ndarray
) -> np.ndarray:
    """(H, W, 2) uint8: the kind, from -1 to 1, and the width of the nearest of the places `z`.

    A kind or a width of 0 is not known.
    """
    x, y = np.rint(as_xy(z)).astype(np.intp).clip(0, np.array(shape[1::-1]) - 1).T
    levels = np.zeros((*shape[:2], 2), np.uint8)
    levels[y, x, 0] = np.rint(128 + 127 * artery)
    levels[y, x, 1] = np.rint(WIDTH_LEVELS * np.log(2 * width.clip(0.5, 34)))
    marked = levels[..., 0] > 0
    _, nearest = cv2.distanceTransformWithLabels(
        (~marked).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return levels[marked][nearest - 1]


def kind_and_log_width(nearest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kind, width = np.moveaxis(nearest, 2, 0).astype(np.float32)
    return (kind - 128) / 127, width / WIDTH_LEVELS - np.log(np.float32(2))
