"""What the network sees: local contrast, which bit depth, exposure and lighting hardly change."""

import cv2
import numpy as np

from grouping.lift.tones import blur, sample

# px. The ground is the median of 5 x 5 such cells, which unlike a blur leaves no halo beside a
# strong edge. Smaller cells would hollow out the widest lines.
CELL = 5
SURROUND_PX = 24.0  # the blur over which the usual contrast is taken
OUTLIER = 3.0  # mean contrasts; more is not counted, so that an edge hides no line beside it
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
    contrast -= _spread_over(cv2.medianBlur(zoomed(contrast, 1 / CELL), 5), contrast)
    size = np.abs(contrast if contrast.ndim == 2 else contrast[..., 1])
    for channel in (0, 2) if contrast.ndim == 3 else ():
        np.maximum(size, np.abs(contrast[..., channel]), out=size)
    np.minimum(size, OUTLIER * size.mean(), out=size)
    usual = _spread_over(blur(zoomed(size, 1 / CELL), SURROUND_PX / CELL), size)
    usual += EVERYWHERE * float(size.mean()) or 1.0
    contrast = np.atleast_3d(contrast)
    contrast /= usual[..., None]
    np.arcsinh(contrast, out=contrast)  # tames what is far stronger than any line
    return np.broadcast_to(contrast, (*usual.shape, 3))


def _spread_over(cells: np.ndarray, image: np.ndarray) -> np.ndarray:
    return cv2.resize(cells, image.shape[1::-1], interpolation=cv2.INTER_LINEAR)
