"""A pydicom plug-in for the JPEG variants that scanners use and Pillow lacks."""

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels import get_decoder

_CODECS: dict[str, Any] = {
    uid.JPEGExtended12Bit: imagecodecs.jpeg8_decode,
    uid.JPEGLossless: imagecodecs.jpeg8_decode,
    uid.JPEGLosslessSV1: imagecodecs.jpeg8_decode,
    uid.JPEGLSLossless: imagecodecs.jpegls_decode,
    uid.JPEGLSNearLossless: imagecodecs.jpegls_decode,
}


def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(source: bytes, runner: Any) -> bytes:
    pixels = _CODECS[runner.transfer_syntax](source)
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    return pixels.tobytes()


for _syntax in _CODECS:
    get_decoder(_syntax).add_plugin("vgroup", (__name__, decode_frame.__name__))
