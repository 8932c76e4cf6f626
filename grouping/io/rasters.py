"""Write label images and pictures, with the quickest settings that still compress."""

from pathlib import Path

import cv2
import numpy as np
import tifffile


def write_labels(path: Path, labels: np.ndarray) -> None:
    """An int32 TIFF with Deflate, the one good compression that Pillow and ImageJ both read."""
    tifffile.imwrite(
        path,
        labels.astype(np.int32, copy=False),
        photometric="minisblack",
        compression="zlib",
        compressionargs={"level": 1},
        metadata=None,
        software=False,
        maxworkers=1,
    )


def write_png(path: Path, pixels: np.ndarray) -> None:
    """Grey or RGB, as uint8 or uint16. Booleans become 0 and 255."""
    _encode(path, ".png", pixels * np.uint8(255) if pixels.dtype == bool else pixels, [])


def write_jpeg(path: Path, pixels: np.ndarray, *, quality: int = 85) -> None:
    _encode(path, ".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])


def _encode(path: Path, suffix: str, pixels: np.ndarray, settings: list[int]) -> None:
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    # Not imwrite, which reports a full disk by returning False.
    path.write_bytes(cv2.imencode(suffix, pixels, settings)[1])
