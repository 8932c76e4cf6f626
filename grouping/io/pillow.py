"""The pages of everyday formats, through Pillow. Colour of over 8 bits it would cut, or refuse."""

import struct
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from grouping.io.pages import Page, Pages
from grouping.io.pixels import ORIENTATION, opaque, plain, upright

_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}  # the markers that start one


def pillow_pages(file: BinaryIO, kind: str) -> Pages:
    if kind == "JPEG" and (frame := _jpeg_frame(file))[0] > 8:
        return Pages(1, lambda _: Page(frame[1], frame[2], lambda: _deep(file, kind)))
    image = Image.open(file, formats=[kind])
    # The further frames of a JPEG are a phone's previews and depth maps.
    count = 1 if kind == "JPEG" else getattr(image, "n_frames", 1)
    deep = count == 1 and _is_deep_colour(image)

    def page(index: int) -> Page:
        def turned(pixels: np.ndarray) -> np.ndarray:
            return upright(pixels, image.getexif().get(ORIENTATION))

        def decode() -> np.ndarray:
            image.seek(index)
            return turned(_deep(file, kind) if deep else _pixels(image))

        indexed = image.mode == "P" and index == 0
        indices = (lambda: turned(np.asarray(image))) if indexed else None
        return Page(image.height, image.width, decode, indices)

    return Pages(count, page)


def _pixels(image: Any) -> np.ndarray:
    if image.has_transparency_data:
        samples = np.asarray(image.convert("RGBA"))
        return opaque(samples[..., :3], samples[..., 3])
    as_stored = image.mode in ("1", "L", "RGB", "F") or image.mode.startswith("I")
    return plain(np.asarray(image if as_stored else image.convert("RGB")))


def _is_deep_colour(image: Any) -> bool:
    """Pillow does not tell the depth of JPEG 2000, so all its colour counts."""
    how = image.tile[0][3] if image.format in ("PNG", "PPM") else ""
    return image.mode in ("RGB", "RGBA", "LA") and (
        image.format == "JPEG2000"
        or (image.format == "PNG" and str(how).endswith(";16B"))
        or (image.format == "PPM" and isinstance(how[-1], int) and how[-1] > 255)
    )


def _deep(file: BinaryIO, kind: str) -> np.ndarray:
    file.seek(0)
    if kind == "PPM":
        from cv2 import IMREAD_UNCHANGED
        from imageio.v3 import imread

        return imread(
            file.read(), index=0, plugin="opencv", extension=".ppm", flags=IMREAD_UNCHANGED
        )
    codec = {"PNG": "png", "JPEG": "jpeg8", "JPEG2000": "jpeg2k"}[kind]
    decode = getattr(import_module("imagecodecs"), f"{codec}_decode")
    data = file.read()
    if kind == "JPEG" and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):
        raise EOFError("its last scan has no end")  # the codec would paint the rest grey
    samples = np.atleast_3d(plain(decode(data)))
    return opaque(samples[..., :-1], samples[..., -1]) if samples.shape[2] in (2, 4) else samples


def _jpeg_frame(file: BinaryIO) -> tuple[int, ...]:
    """The bits, rows and columns that a JPEG states; zeros if its segments do not lead there."""
    file.seek(2)
    while len(head := file.read(9)) == 9 and head[0] == 0xFF:
        if head[1] in _JPEG_FRAMES:
            return struct.unpack(">BHH", head[4:])
        file.seek(int.from_bytes(head[2:4]) - 7, 1)
    return 0, 0, 0
