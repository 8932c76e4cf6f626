import struct
import subprocess
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from batch_support import VGROUP, contents, cross, save, vgroup
from PIL import Image, ImageOps
from pydicom import Dataset, dcmread
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space
from pydicom.uid import (
    HTJ2KLossless,
    JPEG2000Lossless,
    JPEGExtended12Bit,
    JPEGLosslessSV1,
    JPEGLSLossless,
    SecondaryCaptureImageStorage,
)

from grouping.batch import find_inputs
from grouping.core.errors import InputError
from grouping.core.stack import Calibration
from grouping.io import read_image, read_stacks
from grouping.io.images import count_pages

GREY = cross()
DEEP = GREY.astype(np.uint16) * 4
COLOUR = np.dstack([GREY, GREY // 2, 255 - GREY])
DEEP_COLOUR = COLOUR.astype(np.uint16) * 16 + 3
NOISE = np.random.default_rng(0).integers(0, 256, (40, 50, 3), dtype=np.uint8)


def dicom(path, pixels, photometric, bits=8):
    data = Dataset()
    if photometric == "PALETTE COLOR":
        ramp = np.arange(256, dtype="<u2")
        for name, entries in {"Red": ramp, "Green": ramp // 2, "Blue": 255 - ramp}.items():
            setattr(data, f"{name}PaletteColorLookupTableData", entries.tobytes())
            data.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
            data[f"{name}PaletteColorLookupTableData"].VR = "OW"
    data.file_meta = FileMetaDataset()
    data.SOPClassUID = SecondaryCaptureImageStorage
    data.PatientName = "SECRET^NAME"
    data.set_pixel_data(pixels, photometric, bits)
    data.save_as(path, enforce_file_format=True)


def packed_dicom(syntax, encode, **tags):
    def write(path, pixels):
        dicom(path, pixels, "RGB" if pixels.ndim == 3 else "MONOCHROME2", 8 * pixels.itemsize)
        data = dcmread(path)
        data.file_meta.TransferSyntaxUID = syntax
        data.update(tags)
        data.PixelData = encapsulate([bytes(encode(pixels))])
        data.save_as(path, implicit_vr=False, little_endian=True)

    return write


def lossless_jpeg(pixels):
    return imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=16)


def lossless_j2k(pixels):
    return imagecodecs.jpeg2k_encode(pixels, reversible=True, mct=False, codecformat="j2k")


def with_pillow(kind, mode=None, **how):
    return lambda path, pixels: Image.fromarray(pixels).convert(mode).save(path, kind, **how)


def with_tifffile(stored=lambda pixels: pixels, **how):
    return lambda path, pixels: tifffile.imwrite(path, stored(pixels), **how)


def black_ink(pixels):
    return np.dstack([np.zeros((*pixels.shape, 3), np.uint8), 255 - pixels])


FORMS = {
    "png": (COLOUR, with_pillow("PNG")),
    "grey as rgb": (GREY, with_pillow("PNG", "RGB")),
    "opaque alpha": (COLOUR, with_pillow("PNG", "RGBA")),
    "one bit": (GREY > 0, with_pillow("PNG")),
    "deep png": (DEEP, with_pillow("PNG")),
    "ten-bit colour png": (
        COLOUR.astype(np.uint16) * 4,
        lambda path, pixels: path.write_bytes(imagecodecs.png_encode(pixels)),
    ),
    "deep colour ppm": (
        DEEP_COLOUR,
        lambda path, p: path.write_bytes(b"P6 120 90 4095\n" + p.astype(">u2").tobytes()),
    ),
    "deep colour jpeg 2000": (
        DEEP_COLOUR,
        lambda path, pixels: path.write_bytes(imagecodecs.jpeg2k_encode(pixels, reversible=True)),
    ),
    "gif": (GREY, with_pillow("GIF")),
    "bmp": (COLOUR, with_pillow("BMP")),
    "pgm": (DEEP, with_pillow("PPM")),
    "webp": (COLOUR, with_pillow("WEBP", lossless=True)),
    "jpeg 2000": (GREY, with_pillow("JPEG2000")),
    "fax": (GREY > 0, with_pillow("TIFF", compression="group4")),
    "palette tiff": (GREY, with_pillow("TIFF", "P")),
    "cmyk": (COLOUR, with_pillow("TIFF", "CMYK")),
    "big-endian lzw": (DEEP, with_tifffile(byteorder=">", compression="lzw")),
    "int64": (DEEP, with_tifffile(np.int64)),
    "signed": (DEEP - 500.0, with_tifffile(np.int16)),
    "min is white": (GREY, with_tifffile(np.invert, photometric="miniswhite")),
    "planar": (COLOUR, with_tifffile(lambda p: p.transpose(2, 0, 1), photometric="rgb")),
    "nan": (GREY / 255, with_tifffile(lambda p: np.where(np.arange(120) == 0, np.nan, p))),
    "ink in tiff alpha": (GREY, with_tifffile(black_ink, extrasamples=["unassalpha"])),
    "ink in alpha": (GREY, lambda path, p: save(path, black_ink(p), format="PNG")),
    "chalk in alpha": (GREY, lambda path, p: save(path, np.dstack([p | 255, p]), format="PNG")),
    "dicom": (COLOUR, lambda path, p: dicom(path, p, "RGB")),
    "dicom palette": (COLOUR, lambda path, _: dicom(path, GREY, "PALETTE COLOR")),
    "dicom lossless jpeg": (DEEP, packed_dicom(JPEGLosslessSV1, lossless_jpeg)),
    "dicom jpeg-ls": (COLOUR, packed_dicom(JPEGLSLossless, imagecodecs.jpegls_encode)),
    "dicom deep jpeg 2000": (DEEP_COLOUR, packed_dicom(JPEG2000Lossless, lossless_j2k)),
    "dicom htj2k": (DEEP, packed_dicom(HTJ2KLossless, imagecodecs.htj2k_encode)),
    "dicom deep colour": (DEEP_COLOUR, lambda path, p: dicom(path, p, "RGB", 12)),
    "dicom deep lossless colour": (DEEP_COLOUR, packed_dicom(JPEGLosslessSV1, lossless_jpeg)),
    "x-ray": (DEEP, lambda path, p: dicom(path, 1023 - p, "MONOCHROME1", 10)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_back_the_picture_whatever_the_files_name(tmp_path, form):
    pixels, write = FORMS[form]
    write(tmp_path / "really.jpg", pixels)
    read = read_image(tmp_path / "really.jpg")
    assert np.array_equal(read, pixels)
    assert read.dtype in (bool, np.uint8, np.uint16, np.float32, np.float64)
    assert read.flags.writeable
    assert read.dtype != bool or read.view(np.uint8).max() == 1


def twelve_bit_jpeg(pixels):
    return imagecodecs.jpeg8_encode(pixels, 100, bitspersample=12, subsampling="444")


def lossless_ybr(pixels):
    stored = convert_color_space(pixels, "RGB", "YBR_FULL")
    data = bytes(imagecodecs.jpeg8_encode(stored, lossless=True))
    # As a scanner writes it: its components are numbered, and no marker calls them RGB.
    data = data.replace(b"R\x11\0G\x11\0B", b"\1\x11\0\2\x11\0\3", 1)
    return data.replace(b"R\0G\0B", b"\1\0\2\0\3", 1).replace(b"Adobe", b"other", 1)


YBR = {"PhotometricInterpretation": "YBR_FULL"}


@pytest.mark.parametrize(
    ("pixels", "write"),
    [
        (DEEP, lambda path, pixels: path.write_bytes(twelve_bit_jpeg(pixels))),
        (DEEP_COLOUR, lambda path, pixels: path.write_bytes(twelve_bit_jpeg(pixels))),
        (DEEP_COLOUR, packed_dicom(JPEGExtended12Bit, twelve_bit_jpeg, BitsStored=12, **YBR)),
        (COLOUR, packed_dicom(JPEGLosslessSV1, lossless_ybr, **YBR)),
    ],
)
def test_forms_that_round_give_back_the_picture_nearly(tmp_path, pixels, write):
    write(tmp_path / "a", pixels)
    assert np.abs(read_image(tmp_path / "a") * 1.0 - pixels).max() <= 6


def test_dicoms_slope_depth_and_index(tmp_path):
    dicom(tmp_path / "a.dcm", np.stack([255 - GREY] * 2), "MONOCHROME2")
    data = dcmread(tmp_path / "a.dcm")
    data.update({"RescaleSlope": -1, "PixelSpacing": [0.2, 0.1], "SpacingBetweenSlices": 2})
    data.save_as(tmp_path / "a.dcm")
    assert np.array_equal(read_image(tmp_path / "a.dcm"), GREY)
    (stack,) = read_stacks(tmp_path / "a.dcm")
    assert (stack.depth, stack.calibration) == (2, Calibration(100, 200, 2000, "DICOM"))
    data.DirectoryRecordSequence = []
    data.save_as(tmp_path / "DICOMDIR")
    assert len(find_inputs([tmp_path], tmp_path / "out").items) == 1
    with pytest.raises(InputError, match="an index of other files"):
        read_image(tmp_path / "DICOMDIR")


def test_a_cut_out_photograph_stays_on_black(tmp_path):
    pixels = np.dstack([np.full((*GREY.shape, 3), (150, 70, 30), np.uint8), GREY])
    assert not read_image(save(tmp_path / "a.png", pixels))[GREY == 0].any()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_undone_as_pillow_undoes_it(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    with Image.open(save(tmp_path / "a.png", NOISE, exif=exif)) as image:
        shown = np.array(ImageOps.exif_transpose(image))
    tifffile.imwrite(tmp_path / "a.tif", NOISE, extratags=[(274, "H", 1, orientation)])
    assert np.array_equal(read_image(tmp_path / "a.png"), shown)
    assert np.array_equal(read_image(tmp_path / "a.tif"), shown)


STACK = np.stack([cross(shift) for shift in (0, 5, 10, 15, 20)])


def animation(path, stack):
    first, *rest = map(Image.fromarray, stack)
    first.save(path, "GIF", save_all=True, append_images=rest)


@pytest.mark.parametrize(
    "write",
    [
        animation,
        with_tifffile(imagej=True),
        with_tifffile(np.uint16, imagej=True, truncate=True, byteorder=">"),
        with_tifffile(volumetric=True, tile=(16, 16)),
        with_tifffile(lambda stack: stack.transpose(1, 2, 0), planarconfig="contig"),
        lambda path, stack: dicom(path, stack, "MONOCHROME2"),
    ],
)
def test_pages_of_a_stack(tmp_path, write):
    write(tmp_path / "stack", STACK)
    assert count_pages(tmp_path / "stack") == 5
    assert np.array_equal(read_image(tmp_path / "stack", page=4), STACK[3])
    with pytest.raises(InputError, match="no page 6: the file has 5"):
        read_image(tmp_path / "stack", page=6)


def test_a_tiffs_preview_is_not_its_picture(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(GREY[::4, ::4], subfiletype=1)
        tiff.write(GREY)
    assert (read_image(tmp_path / "a.tif").shape, count_pages(tmp_path / "a.tif")) == (
        GREY.shape,
        1,
    )


@pytest.mark.parametrize("form", FORMS)
def test_a_file_cut_short_is_refused_in_one_line(tmp_path, form):
    pixels, write = FORMS[form]
    path = tmp_path / "cut"
    write(path, pixels)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=r"^\S*cut: [^\n]+$"):
        read_image(path)


@pytest.mark.parametrize(
    "write",
    [
        lambda path, pixels: path.write_bytes(twelve_bit_jpeg(pixels)),
        packed_dicom(JPEGExtended12Bit, twelve_bit_jpeg, BitsStored=12, **YBR),
        FORMS["deep colour ppm"][1],
    ],
    ids=["jpeg", "dicom", "ppm"],
)
def test_twelve_bits_cut_short_are_refused_with_no_word_from_the_codec(tmp_path, write):
    write(
        path := tmp_path / "cut.jpg",
        np.random.default_rng(0).integers(4096, size=(90, 120, 3), dtype=np.uint16),
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    words = [*VGROUP, "segment", path, "-o", tmp_path / "out"]
    (line,) = subprocess.run(words, capture_output=True, text=True).stderr.splitlines()
    assert "cut short" in line


@pytest.mark.parametrize(("width", "height"), [(12_000, 11_000), (60_000, 60_000), (70_000, 1)])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, width, height):
    data = bytearray(save(tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(InputError, match="too large: the limit is 120 megapixels"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.png", "", "is empty"), ("a.png", "<html>", "not a PNG"), ("a.svg", "<svg/>", "as PNG")],
)
def test_what_is_no_picture_is_named_as_such(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / name)


def test_no_patient_details_reach_any_output(tmp_path):
    exif = Image.Exif()
    exif[270] = "SECRET^NAME"
    save(tmp_path / "in/a.jpg", exif=exif)
    dicom(tmp_path / "in/b.dcm", GREY, "MONOCHROME2")
    (tmp_path / "in/cut.dcm").write_bytes((tmp_path / "in/b.dcm").read_bytes()[:-999])
    assert all(b"SECRET" in data for data in contents(tmp_path / "in").values())
    run = vgroup("segment", tmp_path / "in", "-o", tmp_path / "out", "--jobs", 1)
    assert "2 done, 1 failed" in run.output
    assert "SECRET" not in run.output
    assert not any(b"SECRET" in data for data in contents(tmp_path / "out").values())
