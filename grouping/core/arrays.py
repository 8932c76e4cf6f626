"""What several packages do with an array of pixels. It needs NumPy alone, so all can import it."""

import numpy as np


def grey_if_colourless(pixels: np.ndarray) -> np.ndarray:
    """(H, W) where all channels agree, so that a grey picture is the same however it was saved."""
    if pixels.ndim == 2:
        return pixels
    # A sparse sample settles nearly every colour picture.
    for sample in (pixels[::16, ::16], pixels):
        if any((sample[..., c] != sample[..., 0]).any() for c in range(1, pixels.shape[2])):
            return pixels
    return pixels[..., 0]


def places_in(shape: tuple[int, ...]) -> np.ndarray:
    """The position x + iy of every pixel."""
    return np.arange(shape[1]) + 1j * np.arange(shape[0])[:, None]


def middle_of(shape: tuple[int, ...]) -> complex:
    """The position x + iy of an image's centre."""
    return complex(shape[1] - 1, shape[0] - 1) / 2


def parabola_peak(
    before: np.ndarray, middle: np.ndarray, after: np.ndarray, most: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """The shift, of at most `most` steps, and the height of the parabola through three samples."""
    slope, bend = (after - before) / 2, np.maximum(2 * middle - before - after, 1e-20)
    shift = np.clip(slope, -most * bend, most * bend) / bend
    return shift, middle + slope * shift / 2


def ratio(over: np.ndarray, under: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(over, under, out=np.full(len(over), np.nan), where=under > 0)


def where_lines_meet(
    offset: np.ndarray, one: np.ndarray, other: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """s and t with s · one = offset + t · other, all x + iy; and the cross product of the two."""
    skew = (np.conj(one) * other).imag + 1e-12
    return (np.conj(offset) * other).imag / skew, (np.conj(offset) * one).imag / skew, skew
