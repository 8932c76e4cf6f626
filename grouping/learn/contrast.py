"""What the network sees: local contrast, which bit depth, exposure and lighting hardly change."""

import cv2
import numpy as np

from grouping.lift.tones import blur, sample

GROUND_PX = 10.0  # the blur that gives the ground. Less would hollow out the widest lines.
SURROUND_PX = 24.0  # the blur over which the usual contrast is taken
COARSE = 4  # both blurs are done at this fraction of the size
EVERYWHERE = 0.5  # weight of the whole image's usual contrast, so that blank parts stay blank


def zoomed(image: np.ndarray, zoom: float) -> np.ndarray:
    """As float32 at `zoom` times the size, without aliasing."""
    return resized_to(image, [max(round(side * zoom), 1) for side in image.shape[:2]])


def resized_to(image: np.ndarray, shape: "tuple[int, ...] | list[int]") -> np.ndarray:
    if image.dtype == bool:
        image = np.minimum(image.view(np.uint8), 1).astype(np.float32)
    elif image.dtype not in (np.uint8, np.uint16):
        image = image.astype(np.float32, copy=False)
    if shape[0] * shape[1] > image.shape[0] * image.shape[1]:
        image = image.astype(np.float32, copy=False)
        return cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
    small = cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)
    return small.astype(np.float32, copy=False)


def local_contrast(image: np.ndarray, zoom: float) -> np.ndarray:
    """(row, column, 3) at `zoom`: the difference from the ground, in usual differences nearby."""
    contrast = zoomed(image, zoom)
    contrast -= np.median(sample(contrast), axis=0)  # or a large offset's rounding is contrast
    contrast -= _smoothed(contrast, GROUND_PX)
    size = np.abs(contrast if contrast.ndim == 2 else contrast[..., 1])
    for channel in (0, 2) if contrast.ndim == 3 else ():
        np.maximum(size, np.abs(contrast[..., channel]), out=size)
    usual = _smoothed(size, SURROUND_PX)
    usual += EVERYWHERE * float(size.mean()) or 1.0
    contrast = np.atleast_3d(contrast)
    contrast /= usual[..., None] / 2
    np.arcsinh(contrast, out=contrast)  # tames what is far stronger than any line
    return np.broadcast_to(contrast, (*usual.shape, 3))


def _smoothed(image: np.ndarray, sigma: float) -> np.ndarray:
    coarse = blur(zoomed(image, 1 / COARSE), sigma / COARSE)
    return cv2.resize(coarse, image.shape[1::-1], interpolation=cv2.INTER_LINEAR)
