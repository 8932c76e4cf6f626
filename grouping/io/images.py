"""Read a picture file as a viewer would show it, or say in one line why that cannot be done."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL.Image import DecompressionBombError

from grouping.core.arrays import grey_if_colourless
from grouping.core.errors import InputError
from grouping.io.formats import HEAD_BYTES, UNREAD, format_of
from grouping.io.pages import Page, Pages

MAX_PIXELS = 120_000_000
MAX_SIDE = 65_535  # px
_LIMITS = f"the limit is {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} pixels a side"

# They log what is harmless or what they then raise, and the error is what the user is shown.
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read_image(path: str | Path, *, page: int = 1) -> np.ndarray:
    """Read a picture file as the commands do.

    Palettes, alpha, CMYK, min-is-white and NaN are resolved, and the picture is turned upright.

    Parameters
    ----------
    path : str or Path
    page : int
        Of a stack or an animation, from 1.

    Returns
    -------
    (H, W) or (H, W, 3) array
        bool, uint8, uint16 or float, as stored and not stretched. Colour whose channels all agree
        is grey.

    Raises
    ------
    InputError
        With the reason why the file cannot be read.

    Examples
    --------
    >>> read_image("samples/crossing.png").ndim
    2
    """
    with opened(Path(path)) as pages:
        return pixels_of(page_of(pages, page - 1))


def count_pages(path: Path) -> int:
    with opened(path) as pages:
        return pages.count


def page_of(pages: Pages, index: int) -> Page:
    """A page that exists, and is within the limits."""
    if not 0 <= index < pages.count:
        raise InputError(f"there is no page {index + 1}: the file has {pages.count}")
    page = pages.page(index)
    if page.height * page.width > MAX_PIXELS or max(page.height, page.width) > MAX_SIDE:
        raise InputError(f"{page.width} x {page.height} pixels is too large: {_LIMITS}")
    if not page.height * page.width:
        raise InputError("the picture has no pixels")
    return page


def pixels_of(page: Page) -> np.ndarray:
    return np.require(grey_if_colourless(samples_of(page)), requirements=["C", "W"])


def samples_of(page: Page) -> np.ndarray:
    """(H, W, 1 or 3)."""
    return np.atleast_3d(_quietly(page.decode))


def _quietly[T](read: Callable[[], T]) -> T:
    """Decoders warn about metadata, and may quote it: a patient's name, for one."""
    with warnings.catch_warnings(action="ignore"):
        return read()


@contextmanager
def opened(path: Path) -> Iterator[Pages]:
    """Whatever goes wrong while the file is open becomes an error that names it."""
    try:
        with open_input(path) as file:
            yield _quietly(lambda: _header(file, path.suffix.lower()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except DecompressionBombError as error:
        raise InputError(f"{path}: the picture is too large: {_LIMITS}") from error
    except MemoryError:
        raise
    except Exception as error:  # on a damaged file the decoders raise nearly every type there is
        cause = " ".join(str(error).split(" <_io.")[0].split()) or type(error).__name__
        raise InputError(f"{path}: cannot be decoded; damaged or cut short? ({cause})") from error


def open_input(path: Path) -> BinaryIO:
    """Open a regular file that has something in it."""
    try:
        size = path.stat().st_size
        if path.is_dir():
            raise InputError("a folder, where one file is needed")
        if not path.is_file():
            raise InputError("not a regular file")
        if not size:
            raise InputError("the file is empty")
        return path.open("rb")
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from error


def _header(file: BinaryIO, suffix: str) -> Pages:
    """Each library is imported only for a file that needs it."""
    kind = format_of(file.read(HEAD_BYTES))
    file.seek(0)
    if kind == "TIFF":
        from grouping.io.tiff import tiff_pages

        return tiff_pages(file)
    if kind == "DICOM":
        from grouping.io.dicom import dicom_pages

        return dicom_pages(file)
    if kind is not None:
        from grouping.io.pillow import pillow_pages

        return pillow_pages(file, kind)
    if suffix in UNREAD:
        raise InputError(f"{suffix[1:].upper()} files are not read; {UNREAD[suffix]}")
    raise InputError("not a PNG, JPEG, TIFF, GIF, BMP, PNM, WebP, JPEG 2000 or DICOM picture")
