"""Read a picture file as a viewer would show it, or say in one line why that cannot be done."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL.Image import DecompressionBombError

from grouping.core.arrays import grey_if_colourless
from grouping.core.errors import InputError
from grouping.io.decoders import Page, dicom_page, pillow_page, tiff_page
from grouping.io.formats import HEAD_BYTES, UNREAD_SUFFIXES, format_of

MAX_PIXELS = 120_000_000
MAX_SIDE = 65_535  # px
_LIMITS = f"the limit is {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} pixels a side"


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray
    page: int  # from 1
    pages: int
    pixel_size_um: float | None = None  # if the file states one

    @property
    def note(self) -> str:
        """What to tell the user about a stack; empty for a single picture."""
        return f"page {self.page} of {self.pages} was used" if self.pages > 1 else ""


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
    return read_picture(path, page=page).pixels


def read_picture(path: str | Path, *, page: int = 1) -> Picture:
    """As `read_image`, with the number of pages in the file."""
    with _opened(Path(path), page) as stored:
        pixels = grey_if_colourless(stored.decode())
        return Picture(
            np.require(pixels, requirements=["C", "W"]), page, stored.pages, stored.pixel_size_um
        )


def count_pixels(path: str | Path) -> int:
    """The size of the first page, from the header alone."""
    with _opened(Path(path), 1) as stored:
        return stored.height * stored.width


@contextmanager
def _opened(path: Path, page: int) -> Iterator[Page]:
    try:
        # Decoders warn about metadata, and may quote it: a patient's name, for one.
        with open_input(path) as file, warnings.catch_warnings(action="ignore"):
            stored = _header(file, path.suffix.lower(), page - 1)
            if (
                stored.height * stored.width > MAX_PIXELS
                or max(stored.height, stored.width) > MAX_SIDE
            ):
                raise InputError(f"{stored.width} x {stored.height} pixels is too large: {_LIMITS}")
            if not stored.height * stored.width:
                raise InputError("the picture has no pixels")
            yield stored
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


def _header(file: BinaryIO, suffix: str, index: int) -> Page:
    kind = format_of(file.read(HEAD_BYTES))
    file.seek(0)
    if kind == "TIFF":
        return tiff_page(file, index)
    if kind == "DICOM":
        return dicom_page(file, index)
    if kind is not None:
        return pillow_page(file, index, kind)
    if suffix in UNREAD_SUFFIXES:
        raise InputError(f"{suffix[1:].upper()} files are not read; export it as PNG")
    raise InputError("not a PNG, JPEG, TIFF, GIF, BMP, PNM, WebP, JPEG 2000 or DICOM picture")
