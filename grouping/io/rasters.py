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
        return bytes(imagecodecs.zlibng_encode(np.ascontiguousarray(strip, np.int32), level=2))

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
    if colours is not None:
        pixels = cv2.applyColorMap(pixels, np.resize(colours, (256, 1, 3)))
    stored = pixels * np.uint8(255) if pixels.dtype == bool else np.ascontiguousarray(pixels)
    path.write_bytes(imagecodecs.png_encode(stored, level=1, filter=imagecodecs.PNG.FILTER.UP))


def write_jpeg(path: Path, pixels: np.ndarray, *, quality: int = 85) -> None:
    path.write_bytes(imagecodecs.jpeg8_encode(np.ascontiguousarray(pixels), level=quality))
