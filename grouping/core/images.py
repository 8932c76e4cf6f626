"""Bring any array of pixels to one scale, and read values off it."""

from functools import cache, reduce
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from grouping.core.arrays import grey_if_colourless
from grouping.core.errors import InputError

SAMPLE = 1 << 16  # pixels that statistics of a whole image are taken from
MAD_TO_SD = 1.4826


def checked_image(image: ArrayLike) -> np.ndarray:
    """A grey (H, W) or colour (H, W, 3) array of numbers, with the usual tone for any NaN.

    What is masked counts as NaN, and in a boolean array as false.
    """
    pixels = np.asarray(image)
    if (known := unmasked(image)) is not None:
        usual = np.median(pixels[known], axis=0) if known.any() and pixels.dtype != bool else 0
        pixels = pixels.copy()
        pixels[~known] = usual
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.dtype.kind not in "biuf" or not (pixels.ndim == 2 or pixels.shape[2:] == (3,)):
        raise InputError(
            "an image is an array of numbers of shape (rows, columns) or (rows, columns, 3), "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    if not pixels.size:
        raise InputError(f"the image has no pixels: its shape is {pixels.shape}")
    if pixels.dtype.kind == "f" and not (finite := np.isfinite(pixels)).all():
        pixels = np.where(finite, pixels, np.median(pixels[finite]) if finite.any() else 0)
    return grey_if_colourless(pixels)


def unmasked(image: Any) -> np.ndarray | None:
    """The pixels that a masked array leaves whole; None if that is all of them."""
    mask: Any = getattr(image, "mask", False) if isinstance(image, np.ndarray) else False
    if np.ndim(mask) not in (2, 3) or not mask.any():
        return None
    return ~(mask if mask.ndim == 2 else mask.any(2))


def checked_region(region: ArrayLike | None, shape: tuple[int, ...]) -> np.ndarray | None:
    if region is None:
        return None
    inside = np.ascontiguousarray(np.asarray(region) != 0)
    if (known := unmasked(region)) is not None:
        inside = inside & known
    if inside.shape != shape:
        raise InputError(f"the region has the shape {inside.shape}, and the image {shape}")
    return inside


def two_tone(image: np.ndarray, region: np.ndarray | None = None) -> tuple[np.ndarray, int] | None:
    """For a grey image of two values at most: where the rarer is, and +1 if it is the brighter."""
    if image.ndim == 3:
        return None
    if image.dtype == bool:
        high = image.view(np.uint8) > 0  # some readers store True as 255
    else:
        high = image > image.min()
        if np.count_nonzero(image == image.max()) not in (np.count_nonzero(high), image.size):
            return None
    high = np.ascontiguousarray(high)
    counted = high if region is None else high[region]
    return (high, 1) if 2 * np.count_nonzero(counted) <= counted.size else (~high, -1)


def unit_range(image: np.ndarray) -> np.ndarray:
    """As float32 from 0 at the darkest to 1 at the brightest."""
    low, high = float(image.min()), float(image.max())
    if image.dtype == np.uint8 and image.size > SAMPLE:  # one pass in place of two
        table = (np.arange(256, dtype=np.float32) - np.float32(low)) / np.float32(high - low or 1)
        return cv2.LUT(image, table)
    tones = np.subtract(image, low, dtype=np.result_type(image, np.float32), order="C")
    tones /= high - low or 1
    return tones.astype(np.float32, copy=False)


def grey_of(tones: np.ndarray) -> np.ndarray:
    return tones if tones.ndim == 2 else cv2.transform(tones, np.full((1, 3), 1 / 3))


def greatest_channel(values: np.ndarray) -> np.ndarray:
    return reduce(cv2.max, cv2.split(values))


def blur(tones: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(tones, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)


def gradient(
    grey: np.ndarray, scale: float = 1.0, border: int = cv2.BORDER_DEFAULT
) -> tuple[np.ndarray, np.ndarray]:
    """Sobel's slopes along x and along y, in grey levels for `scale` px."""
    dx = cv2.Sobel(grey, -1, 1, 0, scale=scale / 8, borderType=border)
    return dx, cv2.Sobel(grey, -1, 0, 1, scale=scale / 8, borderType=border)


def square(radius: int) -> np.ndarray:
    """A structuring element."""
    return np.ones((2 * radius + 1,) * 2, np.uint8)


def disc(radius: float) -> np.ndarray:
    """A structuring element."""
    y, x = np.ogrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1]
    return (x * x + y * y <= radius * radius + 0.5).astype(np.uint8)


def sample(image: np.ndarray, region: np.ndarray | None = None) -> np.ndarray:
    """A bounded number of pixels, scattered so that no stripes or rows are favoured."""
    if region is not None:
        image = image[region][:, None]
    count = image.shape[0] * image.shape[1]
    if count <= SAMPLE:
        return image.reshape(count, *image.shape[2:])
    return image[np.divmod((_golden() * count).astype(np.intp), image.shape[1])]


@cache
def _golden() -> np.ndarray:
    return np.sort((np.arange(SAMPLE) * (np.sqrt(5) - 1) / 2) % 1)


def at(image: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The pixel nearest to each place x + iy."""
    x = np.minimum(np.maximum(z.real + 0.5, 0), image.shape[1] - 1).astype(np.intp)
    y = np.minimum(np.maximum(z.imag + 0.5, 0), image.shape[0] - 1).astype(np.intp)
    return image[y, x]


def between(image: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The image at each place x + iy, interpolated."""
    rows, columns = image.shape[:2]
    x, y = z.real.clip(0, columns - 1), z.imag.clip(0, rows - 1)
    left, top = x.astype(np.intp), y.astype(np.intp)
    x, y = ((share[..., None] if image.ndim == 3 else share) for share in (x - left, y - top))
    pixels = image.reshape(rows * columns, *image.shape[2:])
    first, right, down = top * columns + left, left < columns - 1, (top < rows - 1) * columns
    upper, lower = (
        pixels.take(row, 0) * (1 - x) + pixels.take(row + right, 0) * x
        for row in (first, first + down)
    )
    return upper + (lower - upper) * y


def colours_at(tones: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The colour at each place, as rows of three."""
    values = at(tones, z).astype(float)
    return values if values.ndim == 2 else np.repeat(values[:, None], 3, axis=1)


def reduced(
    tones: np.ndarray, most_pixels: int, method: int = cv2.INTER_AREA
) -> tuple[np.ndarray, complex]:
    """The image at no more than `most_pixels`, and the size of its pixels as width + i height."""
    rows, columns = tones.shape[:2]
    factor = np.sqrt(rows * columns / most_pixels)
    if factor <= 1:
        return tones, 1 + 1j
    size = max(round(columns / factor), 1), max(round(rows / factor), 1)
    small = cv2.resize(tones, size, interpolation=method)
    return small, complex(columns / size[0], rows / size[1])


def enlarged_by(
    level: np.ndarray, factor: float, shape: tuple[int, ...], method: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """A level of a `cv2.pyrDown` pyramid, back on the pixels of the image of `shape`."""
    scaling = np.eye(2, 3) * factor
    return cv2.warpAffine(level, scaling, shape[1::-1], None, method, cv2.BORDER_REPLICATE)


def similarity(turn: complex, shift: complex) -> np.ndarray:
    """The matrix with which `cv2.warpAffine` takes each place z to `turn` z + `shift`."""
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def spread(values: np.ndarray) -> float:
    """A standard deviation that the ink does not sway."""
    return MAD_TO_SD * float(np.median(np.abs(values - np.median(values))))


def zoomed(image: np.ndarray, zoom: float) -> np.ndarray:
    """As float32 at `zoom` times the size, without aliasing."""
    return resized_to(image, tuple(max(round(side * zoom), 1) for side in image.shape[:2]))


def resized_to(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    larger = shape[0] * shape[1] > image.shape[0] * image.shape[1]
    if larger or image.dtype == bool:
        image = image.astype(np.float32, copy=False)
    how = cv2.INTER_CUBIC if larger else cv2.INTER_AREA
    return cv2.resize(image, shape[1::-1], interpolation=how).astype(np.float32, copy=False)


def resized(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """As `resized_to`, but of the same type, and never sharpened. A mask stays a mask."""
    if image.shape[:2] == shape[:2]:
        return image
    if image.dtype == bool:
        return resized(image.astype(np.uint8) * np.uint8(255), shape) > 127
    method = cv2.INTER_AREA if shape[0] < len(image) else cv2.INTER_LINEAR
    return cv2.resize(image, shape[1::-1], interpolation=method).reshape(
        shape[:2] + image.shape[2:]
    )


def halved(image: np.ndarray) -> np.ndarray:
    """The mean of each four pixels. OpenCV halves far faster than it divides by more."""
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def shrunk(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """As `resized` to a smaller `shape`, but quick, and true only to half of its pixel."""
    while len(image) >= 2 * shape[0] and image.shape[1] >= 2 * shape[1]:
        image = halved(image)
    return cv2.resize(image, shape[1::-1])
