"""Write label images and pictures, with the quickest settings that still compress."""

from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import tifffile

from grouping.core.threads import spread_over_cores

STRIP = 1 << 16  # pixels that are compressed at a time


def write_labels(path: Path, labels: np.ndarray, numbers: np.ndarray | None = None) -> None:
    """An int32 TIFF with Deflate, the one good compression that Pillow and ImageJ both read.

    Given a table of `numbers`, each label is written as its number, without a second image.
    """
    rows = max(STRIP // labels.shape[1], 1)

    def packed(top: int) -> bytes:
        strip = labels[top : top + rows]
        strip = strip if numbers is None else numbers.take(strip)
        return bytes(imagecodecs.deflate_encode(np.ascontiguousarray(strip, np.int32), 1))

    tifffile.imwrite(
        path,
        spread_over_cores(packed, range(0, len(labels), rows)),
        shape=labels.shape,
        dtype=np.int32,
        rowsperstrip=rows,
        photometric="minisblack",
        compression="zlib",
        metadata=None,
        software=False,
    )


def write_png(path: Path, pixels: np.ndarray, colours: np.ndarray | None = None) -> None:
    """Grey or RGB, as uint8 or uint16; booleans as 0 and 255; or numbers of `colours` as RGB."""
    if colours is None:
        stored = _as_bgr(pixels * np.uint8(255) if pixels.dtype == bool else pixels)
    else:
        stored = cv2.applyColorMap(pixels, np.resize(colours[:, ::-1], (256, 1, 3)))
    _encode(path, ".png", stored, [])


def write_jpeg(path: Path, pixels: np.ndarray, *, quality: int = 85) -> None:
    _encode(path, ".jpg", _as_bgr(pixels), [cv2.IMWRITE_JPEG_QUALITY, quality])


def _as_bgr(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels


def _encode(path: Path, suffix: str, pixels: np.ndarray, settings: list[int]) -> None:
    # Not imwrite, which reports a full disk by returning False.
    path.write_bytes(cv2.imencode(suffix, pixels, settings)[1])
