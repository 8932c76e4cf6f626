"""From samples as a file stores them to what a viewer shows: upright, opaque and finite."""

import numpy as np

from grouping.core.errors import InputError

ORIENTATION = 274  # the tag's number, in TIFF and in EXIF
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# Brightness, of full scale, within which ink would be lost on a black or a white ground.
LOST_WITHIN = 0.15
# Share of the visible ink that must be dark for the ground to be white. Any lower, and the
# shadows of a cut-out photograph would do.
DARK_SHARE = 0.1


def full_scale(pixels: np.ndarray) -> float:
    """The value of white."""
    if pixels.dtype.kind in "ui":
        return float(np.iinfo(pixels.dtype).max)
    return max(1.0, float(pixels.max()))


def plain(samples: np.ndarray) -> np.ndarray:
    """The same values as bool, uint8, uint16 or float, with the median in place of NaN."""
    if samples.dtype.kind == "b":
        return samples.view(np.uint8) > 0  # Pillow stores True as 255
    if samples.dtype.kind == "f":
        return _finite(samples.astype(np.promote_types(samples.dtype, np.float32), copy=False))
    if samples.dtype.kind not in "ui":
        raise InputError(f"pixels of type {samples.dtype} cannot be read; save it as real numbers")
    if samples.dtype.kind == "u" and samples.itemsize <= 2:
        return samples.astype(samples.dtype.newbyteorder("="), copy=False)
    fits = samples.min() >= 0 and samples.max() <= np.iinfo(np.uint16).max
    return samples.astype(np.uint16 if fits else np.float32)


def _finite(samples: np.ndarray) -> np.ndarray:
    finite = np.isfinite(samples)
    if finite.all():
        return samples
    values = samples[finite]
    if not values.size:
        raise InputError("no pixel is a finite number")
    return np.nan_to_num(samples, nan=np.median(values), posinf=values.max(), neginf=values.min())


def inverted(pixels: np.ndarray, bits: int) -> np.ndarray:
    """Pixels of a file whose minimum is white."""
    if pixels.dtype == bool:
        return ~pixels
    if pixels.dtype.kind == "f":
        return pixels.max() + pixels.min() - pixels
    return min(2**bits - 1, np.iinfo(pixels.dtype).max) - pixels


def from_cmyk(inks: np.ndarray) -> np.ndarray:
    paper = 1 - inks[..., :4] / np.float32(full_scale(inks))
    return _stored_like(inks, paper[..., :3] * paper[..., 3:] * full_scale(inks))


def opaque(colour: np.ndarray, alpha: np.ndarray, *, premultiplied: bool = False) -> np.ndarray:
    """`colour`, (H, W, 1 or 3), laid on black, or on white where black would hide the ink."""
    if alpha.min() == alpha.max():  # also all zero, which is a channel that nothing filled in
        return colour
    white = full_scale(colour)
    cover = alpha / np.float32(full_scale(alpha))
    ink = colour[cover > cover.max() / 2]
    brightness = (ink @ LUMA if ink.shape[1] == 3 else ink) / white
    dark, light = np.mean(brightness < LOST_WITHIN), np.mean(brightness > 1 - LOST_WITHIN)
    ground = white if dark > max(light, DARK_SHARE) else 0.0

    shown = np.empty_like(colour)
    for channel in range(colour.shape[2]):
        own = colour[..., channel] if premultiplied else colour[..., channel] * cover
        shown[..., channel] = _stored_like(colour, np.minimum(own + ground * (1 - cover), white))
    return shown


def _stored_like(original: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (values if original.dtype.kind == "f" else np.rint(values)).astype(original.dtype)


def upright(pixels: np.ndarray, orientation: object) -> np.ndarray:
    """Undo an EXIF or TIFF orientation, 1 to 8. Any other value means upright."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels
