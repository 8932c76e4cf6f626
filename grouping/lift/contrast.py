"""What the network sees: local contrast, which bit depth, exposure and lighting hardly change."""

import cv2
import numpy as np

from grouping.core.images import halved

CELL_PX = 8  # the surround is worked out on cells of this side
SURROUND = 2.0  # cells. Less evens out steeper light, and hollows wide lines.
ROUNDING = 2e-3  # of the range of tones: less contrast than this is not magnified


def local_contrast(tones: np.ndarray) -> np.ndarray:
    """The difference from the surround, in units of the usual difference nearby.

    Parameters
    ----------
    tones : (H, W) or (H, W, 3) float32 array
        From 0 to 1, with sides that are multiples of `CELL_PX`.

    Returns
    -------
    (3, H, W) float32 array
    """
    size = tones.shape[1::-1]
    planes = np.moveaxis(np.atleast_3d(tones), 2, 0).copy()
    spare = np.empty(tones.shape[:2], np.float32)
    for plane in planes:
        plane -= cv2.resize(_surround(plane), size, spare)
    usual = np.mean([_surround(np.abs(plane, out=spare)) for plane in planes], axis=0)
    gain = cv2.resize(1 / (usual + np.float32(ROUNDING)), size)
    for plane in planes:
        tame(np.multiply(plane, gain, out=plane), spare)
    return np.broadcast_to(planes, (3, *tones.shape[:2]))


def tame(plane: np.ndarray, spare: np.ndarray | None = None) -> None:
    """Compress, in place, what is far stronger than any line."""
    spare = np.abs(plane, out=spare)
    spare += 1
    plane /= np.sqrt(spare, out=spare)


def _surround(image: np.ndarray) -> np.ndarray:
    for _ in range(CELL_PX.bit_length() - 1):
        image = halved(image)
    return cv2.GaussianBlur(image, (0, 0), SURROUND, borderType=cv2.BORDER_REFLECT)
