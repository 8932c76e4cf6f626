"""One library for each format: tifffile, pydicom, or Pillow for the rest.

Each function reads a header and returns a `Page`, whose pixels are decoded only on request.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from grouping.core.errors import InputError
from grouping.io.pixels import from_cmyk, inverted, opaque, plain, upright

_ORIENTATION = 274  # the tag's number, in TIFF and in EXIF

# They log what is harmless or what they then raise, and the error is what the user is shown.
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Page:
    height: int
    width: int
    pages: int  # in the whole file
    decode: Callable[[], np.ndarray]
    pixel_size_um: float | None = None  # if the file states one


def _require_page(index: int, pages: int) -> None:
    if not 0 <= index < pages:
        raise InputError(f"there is no page {index + 1}: the file has {pages}")


def pillow_page(file: BinaryIO, index: int, kind: str) -> Page:
    from PIL import Image

    image = Image.open(file, formats=[kind])
    # The further frames of a JPEG are a phone's previews and depth maps.
    pages = 1 if kind == "JPEG" else getattr(image, "n_frames", 1)
    _require_page(index, pages)

    def decode() -> np.ndarray:
        if kind == "PNG" and pages == 1 and str(image.tile[0][3]).endswith(";16B"):
            pixels = _deep_png(file)
        else:
            image.seek(index)
            pixels = _pillow_pixels(image)
        return upright(pixels, image.getexif().get(_ORIENTATION))

    return Page(image.height, image.width, pages, decode)


def _pillow_pixels(image: Any) -> np.ndarray:
    if image.has_transparency_data:
        samples = np.asarray(image.convert("RGBA"))
        return opaque(samples[..., :3], samples[..., 3])
    as_stored = image.mode in ("1", "L", "RGB", "F") or image.mode.startswith("I")
    return plain(np.asarray(image if as_stored else image.convert("RGB")))


def _deep_png(file: BinaryIO) -> np.ndarray:
    """Pillow keeps only the high byte of 16-bit colour: four levels of a 10-bit camera's."""
    from imagecodecs import png_decode

    file.seek(0)
    samples = np.atleast_3d(png_decode(file.read()))
    return opaque(samples[..., :-1], samples[..., -1]) if samples.shape[2] in (2, 4) else samples


def tiff_page(file: BinaryIO, index: int) -> Page:
    from tifffile import PHOTOMETRIC, TiffFile

    tiff = TiffFile(file)
    every: list[Any] = list(tiff.pages)
    stored = [page for page in every if not page.keyframe.is_reduced]
    if not stored:
        raise InputError("the TIFF holds no full-size picture: it is cut short, or a raw file")

    if len(every) == 1 and tiff.is_imagej and tiff.series[0].is_truncated:
        return _packed_tiff_page(tiff, index)

    # Depth, and grey channels that are neither colour nor alpha, count as pages too.
    def channels(page: Any) -> int:
        is_grey = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
        return page.samplesperpixel if is_grey and not any(page.extrasamples) else 1

    ends = np.cumsum([page.imagedepth * channels(page) for page in stored])
    _require_page(index, ends[-1])
    page = stored[np.searchsorted(ends, index, side="right")]
    first = ends[stored.index(page)] - page.imagedepth * channels(page)
    depth, channel = divmod(index - first, channels(page))

    def decode() -> np.ndarray:
        if max(np.add(page.dataoffsets, page.databytecounts)) > page.parent.filehandle.size:
            raise EOFError("the file ends before its pixels do")
        planes = page.asarray(squeeze=False, maxworkers=1)[:, depth]  # plane, y, x, sample
        samples = np.moveaxis(planes, 0, 2).reshape(page.imagelength, page.imagewidth, -1)
        if channels(page) > 1:
            samples = samples[..., channel : channel + 1]
        return upright(_tiff_colours(page, plain(samples)), page.tags.valueof(_ORIENTATION))

    height = page.imagelength * page.imagedepth  # a volume is decoded whole
    return Page(height, page.imagewidth, int(ends[-1]), decode)


def _packed_tiff_page(tiff: Any, index: int) -> Page:
    """Past 4 GB, ImageJ describes the first page alone and lets the others' pixels follow it."""
    page = tiff.pages.first
    pages = tiff.series[0].size // page.size
    _require_page(index, pages)

    def decode() -> np.ndarray:
        tiff.filehandle.seek(page.dataoffsets[0] + index * page.nbytes)
        samples = tiff.filehandle.read_array(tiff.byteorder + page.dtype.char, page.size)
        return _tiff_colours(page, plain(samples.reshape(page.imagelength, page.imagewidth, -1)))

    return Page(page.imagelength, page.imagewidth, pages, decode)


def _tiff_colours(page: Any, samples: np.ndarray) -> np.ndarray:
    from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

    match page.photometric:
        case PHOTOMETRIC.MINISBLACK:
            colour = samples[..., :1]
        case PHOTOMETRIC.MINISWHITE:
            colour = inverted(samples[..., :1], page.bitspersample)
        case PHOTOMETRIC.RGB:
            colour = samples[..., :3]
        case PHOTOMETRIC.YCBCR if page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            colour = samples[..., :3]  # the JPEG decoder has converted it
        case PHOTOMETRIC.PALETTE:
            palette = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            colour = palette.astype(np.uint8)[samples[..., 0].astype(np.uint16)]
        case PHOTOMETRIC.SEPARATED:
            colour = from_cmyk(samples)
        case other:
            space = getattr(other, "name", other)
            raise InputError(f"TIFF colour space {space} cannot be read; save it as grey or RGB")
    if not page.extrasamples or page.extrasamples[0] == EXTRASAMPLE.UNSPECIFIED:
        return colour
    alpha = samples[..., -len(page.extrasamples)]
    return opaque(colour, alpha, premultiplied=page.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA)


def dicom_page(file: BinaryIO, index: int) -> Page:
    """Only the tags that describe the pixels are looked at."""
    from pydicom import dcmread
    from pydicom.pixels import apply_color_lut, pixel_array

    import grouping.io.dicom_codecs  # noqa: F401  (it adds itself to pydicom)

    header = dcmread(file, stop_before_pixels=True)
    if "Rows" not in header:
        raise InputError("the DICOM file holds no picture")
    pages = int(header.get("NumberOfFrames") or 1)
    _require_page(index, pages)

    def decode() -> np.ndarray:
        file.seek(0)
        samples = pixel_array(dcmread(file), index=index)
        if header.PhotometricInterpretation == "PALETTE COLOR":
            return apply_color_lut(samples, header)[..., :3]
        if header.PhotometricInterpretation == "MONOCHROME1":
            return inverted(plain(samples), header.BitsStored)
        return plain(samples)

    spacing = np.ravel(header.get("PixelSpacing") or []).astype(float)  # mm, of rows and columns
    square = len(spacing) == 2 and 0 < spacing[0] < np.inf and np.ptp(spacing) < 0.01 * spacing[0]
    return Page(
        header.Rows, header.Columns, pages, decode, 1000 * float(spacing.mean()) if square else None
    )
