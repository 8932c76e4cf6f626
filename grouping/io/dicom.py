"""The frames of a DICOM file, through pydicom. Only the tags that describe the pixels are read."""

from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from pydicom import dcmread, uid
from pydicom.pixels import apply_color_lut, get_decoder, pixel_array

from grouping.core.errors import InputError
from grouping.io.calibrations import calibration
from grouping.io.pages import Page, Pages, Series
from grouping.io.pixels import inverted, plain

# What scanners use and Pillow lacks or cuts to 8 bits.
_JPEG = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
_CODECS: dict[str, Any] = {
    **dict.fromkeys(_JPEG, imagecodecs.jpeg8_decode),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, imagecodecs.jpegls_decode),
    **dict.fromkeys((uid.JPEG2000, uid.JPEG2000Lossless), imagecodecs.jpeg2k_decode),
    **dict.fromkeys(
        (uid.HTJ2K, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL), imagecodecs.jpeg2k_decode
    ),
}


def dicom_pages(file: BinaryIO) -> Pages:
    header = dcmread(file, stop_before_pixels=True)
    if "DirectoryRecordSequence" in header:
        raise InputError("a DICOMDIR is an index of other files, and no picture; give its folder")
    if "Rows" not in header:
        raise InputError("the DICOM file holds no picture")
    syntax, count = (
        header.file_meta.get("TransferSyntaxUID"),
        int(header.get("NumberOfFrames") or 1),
    )
    if syntax in uid.MPEGTransferSyntaxes:
        raise InputError("video in DICOM is not read; export its frames as TIFF")

    def page(index: int) -> Page:
        def decode() -> np.ndarray:
            file.seek(0)
            # From the file itself, pydicom reads one frame of many, but it forgives less.
            whole = count == 1 or syntax == uid.DeflatedExplicitVRLittleEndian
            source = dcmread(file) if whole else file
            plugin = "vgroup" if syntax in _CODECS else ""
            return _shown(pixel_array(source, index=index, decoding_plugin=plugin), header)

        return Page(header.Rows, header.Columns, decode)

    measures = _described(header, "PixelMeasuresSequence")
    rows, columns = [*np.ravel(measures.get("PixelSpacing") or []), None, None][:2]
    step = measures.get("SpacingBetweenSlices")
    stated = calibration("DICOM", (columns, "mm"), (rows, "mm"), (step, "mm"))
    timed = "FrameTime" in header or int(header.get("NumberOfTemporalPositions") or 1) > 1
    shape = (1, count, 1) if stated.z and not timed else (count, 1, 1)
    return Pages(count, page, [Series(np.arange(count).reshape(shape), stated)])


def _described(header: Any, sequence: str) -> Any:
    """Where some tags stand: in a functional group of an enhanced file, or else at the top."""
    for groups in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        if header.get(groups) and header.get(groups)[0].get(sequence):
            return header.get(groups)[0].get(sequence)[0]
    return header


def _shown(samples: np.ndarray, header: Any) -> np.ndarray:
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(samples, header)[..., :3]
    slope = _described(header, "PixelValueTransformationSequence").get("RescaleSlope") or 1
    if (header.PhotometricInterpretation == "MONOCHROME1") != (slope < 0):
        return inverted(plain(samples), header.BitsStored)
    return plain(samples)


# The rest is a plug-in for pydicom, which asks for these two functions.
def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(source: bytes, runner: Any) -> bytes:
    # pydicom converts the colours of a JPEG by the header, so the codec must not as well.
    as_stored = runner.transfer_syntax in _JPEG and runner.samples_per_pixel == 3
    how = {"colorspace": "RGB", "outcolorspace": "RGB"} if as_stored else {}
    pixels = _CODECS[runner.transfer_syntax](source, **how)
    if runner.photometric_interpretation.startswith("YBR_FULL") and runner.bits_stored > 8:
        pixels = _from_ybr(pixels, runner.bits_stored)
        runner.set_option("photometric_interpretation", "RGB")
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    return pixels.tobytes()


def _from_ybr(pixels: np.ndarray, bits: int) -> np.ndarray:
    """pydicom's own conversion is for 8 bits."""
    matrix = np.array([[1, 1, 1], [0, -0.344136, 1.772], [1.402, -0.714136, 0]], np.float32)
    colour = (pixels - np.array([0, 1, 1], np.float32) * 2 ** (bits - 1)) @ matrix
    return np.rint(colour).clip(0, 2**bits - 1).astype(pixels.dtype)


for _syntax in _CODECS:
    get_decoder(_syntax).add_plugin("vgroup", (__name__, decode_frame.__name__))
