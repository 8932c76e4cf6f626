"""The pages of a TIFF, through tifffile."""

import struct
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile

from grouping.core.errors import InputError
from grouping.io.calibrations import stated_in
from grouping.io.pages import Page, Pages, Series
from grouping.io.pixels import ORIENTATION, from_cmyk, full_scale, inverted, opaque, plain, upright

CUT_SHORT = "the file ends before its last page does: it was cut short, or is still being copied"
LARGEST_PEEK = 1 << 27  # samples that are decoded to see whether a fourth is alpha


def tiff_pages(file: BinaryIO) -> Pages:
    """Depth within a directory, and samples that are neither colour nor alpha, count as pages."""
    # ScanImage's pages are guessed at, less the last, which only its files that overflow need.
    chained = b"*" in file.read(4) and file.seek(0, 2) < 1 << 31
    file.seek(0)
    # The other files of an OME set are inputs of their own.
    how: dict[str, Any] = {"is_scanimage": False} if chained else {}
    tiff: Any = TiffFile(file, _multifile=False, **how)
    if not len(tiff.pages):
        raise InputError(CUT_SHORT)
    first, packed = tiff.pages.first, _packed_pages(tiff)
    _require_whole(tiff, packed)
    samples = _sample_counter(first)
    if packed or tiff.is_uniform:
        sizes = np.full(packed or len(tiff.pages), first.imagedepth * samples(first))
    else:
        keys = [page.keyframe for page in tiff.pages]
        sizes = np.array([key.imagedepth * samples(key) * (not key.is_reduced) for key in keys])
    if not sizes.any():
        raise InputError("the TIFF holds no full-size picture: it is cut short, or a raw file")
    starts = np.cumsum(sizes) - sizes

    def page(index: int) -> Page:
        number = int(np.searchsorted(starts, index, side="right")) - 1
        stored = first if packed else tiff.pages[number]
        key = stored.keyframe
        depth, channel = divmod(index - starts[number], samples(key))

        def values() -> np.ndarray:
            array = _packed(tiff, number) if packed else _samples(stored, depth)
            array = array[..., channel, None] if samples(key) > 1 else array
            return upright(plain(array), key.tags.valueof(ORIENTATION))

        def decode() -> np.ndarray:
            return values() if samples(key) > 1 and key.photometric else _colours(key, values())

        # A volume is decoded whole.
        indices = values if key.photometric == PHOTOMETRIC.PALETTE else None
        return Page(key.imagelength * key.imagedepth, key.imagewidth, decode, indices)

    return Pages(int(sizes.sum()), page, list(_series(tiff, starts, sizes, bool(packed))))


def _packed_pages(tiff: Any) -> int:
    """Past 4 GB, ImageJ describes the first page alone and lets the others' pixels follow it."""
    alone = len(tiff.pages) == 1 and (tiff.is_imagej or tiff.is_shaped or tiff.is_stk)
    if not (alone and tiff.series[0].is_truncated):
        return 0
    return tiff.series[0].size // tiff.pages.first.size


def _require_whole(tiff: Any, packed: int) -> None:
    handle, last = tiff.filehandle, tiff.pages[-1]
    handle.seek(tiff.pages.next_page_offset)
    link = handle.read(tiff.tiff.offsetsize).ljust(tiff.tiff.offsetsize, b"\0")
    end = max(np.add(last.dataoffsets, last.databytecounts), default=0)
    stated = (tiff.imagej_metadata or {}).get("images", 1)
    if max(end, *struct.unpack(tiff.tiff.offsetformat, link)) > handle.size or (
        stated > (packed or len(tiff.pages) * last.keyframe.samplesperpixel)
    ):
        raise InputError(CUT_SHORT)


def _sample_counter(first: Any) -> Callable[[Any], int]:
    """The number of channels in a directory. Writers tag any four as RGBA, so those are read."""
    rgba = first.photometric == PHOTOMETRIC.RGB and first.samplesperpixel == 4
    mistagged = rgba and first.size <= LARGEST_PEEK and not _is_alpha(_samples(first, 0)[..., 3])

    def samples(page: Any) -> int:
        grey = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
        apart = (grey and not any(page.extrasamples)) or (mistagged and page.samplesperpixel == 4)
        many = page.photometric == PHOTOMETRIC.RGB and page.samplesperpixel > 4
        return page.samplesperpixel if apart or many else 1

    return samples


def _is_alpha(plane: np.ndarray) -> bool:
    """Whether it is even, or opaque somewhere and mostly opaque or clear, as no measurement is."""
    full = full_scale(plane)
    return bool(
        plane.min() == plane.max()
        or (plane.max() == full and np.mean((plane == 0) | (plane == full)) > 0.5)
    )


def _series(tiff: Any, starts: np.ndarray, sizes: np.ndarray, packed: bool) -> Iterator[Series]:
    every, stated = tiff.series if len(starts) > 1 or sizes[0] > 1 else [None], stated_in(tiff)
    for number, series in enumerate(every):
        about = stated[number if len(stated) == len(every) else 0]
        if series is None:
            yield Series(np.zeros((1, 1, 1), np.intp), *about)
            continue
        whole = packed or (len(every) == 1 and len(series) == len(starts) and not tiff.is_ome)
        own = np.arange(len(starts)) if whole else [p.index for p in series if p is not None]
        size = sizes[own[0]] if len(own) and isinstance(own[0], int | np.integer) else 0
        if size:
            yield Series(_grid(series, starts[own][:, None] + np.arange(size)), *about)


def _grid(series: Any, pages: np.ndarray) -> np.ndarray:
    """`pages` has a row a directory. Every axis but depth and channels counts as frames."""
    key = series.keyframe
    outer = [(a, n) for a, n in zip(series.axes, series.shape) if n > 1]
    outer = outer[: len(outer) - sum(n > 1 for n in key.shape)]
    if np.prod([n for _, n in outer]) != len(pages):  # the rest of it is in other files
        outer = [("T", len(pages))]
    axes, shape = zip(*outer, ("Z", key.imagedepth), ("C", pages.shape[1] // key.imagedepth))
    role = np.array([{"Z": 1, "C": 2}.get(axis, 0) for axis in axes])
    grid = pages.reshape(shape).transpose(np.argsort(role, kind="stable"))
    return grid.reshape([np.prod(np.array(shape)[role == k]) for k in range(3)])


def _samples(page: Any, depth: int) -> np.ndarray:
    key = page.keyframe
    if max(np.add(page.dataoffsets, page.databytecounts)) > page.parent.filehandle.size:
        raise InputError(CUT_SHORT)
    planes = page.asarray(squeeze=False, maxworkers=1)[:, depth]  # plane, y, x, sample
    return np.moveaxis(planes, 0, 2).reshape(key.imagelength, key.imagewidth, -1)


def _packed(tiff: Any, index: int) -> np.ndarray:
    page = tiff.pages.first
    tiff.filehandle.seek(page.dataoffsets[0] + index * page.nbytes)
    samples = tiff.filehandle.read_array(tiff.byteorder + page.dtype.char, page.size)
    return samples.reshape(page.imagelength, page.imagewidth, -1)


def _colours(page: Any, samples: np.ndarray) -> np.ndarray:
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
