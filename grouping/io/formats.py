"""Which files are pictures, and of what format. The first bytes decide, whatever the name."""

import re
from pathlib import Path

HEAD_BYTES = 132  # DICOM's signature comes last, after a preamble of 128 bytes

# Keys are Pillow's names. DICOM is first because its preamble may itself be a TIFF header.
_SIGNATURES = {
    "DICOM": rb".{128}DICM",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "PPM": rb"P[1-6]\s+(#|\d+\s+\d)",
    "WEBP": rb"RIFF.{4}WEBP",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
}
_READ = "png apng jpg jpeg jpe jfif mpo tif tiff gif bmp pbm pgm ppm pnm webp jp2 j2k dcm dicom"

# Pictures that are refused by name, so that they are not passed over without a word.
UNREAD = dict.fromkeys([".svg", ".heic", ".heif", ".avif", ".jxl"], "export it as PNG")
UNREAD |= dict.fromkeys(
    [
        ".czi",
        ".nd2",
        ".lif",
        ".lof",
        ".oib",
        ".oif",
        ".oir",
        ".vsi",
        ".ims",
        ".zvi",
        ".dm3",
        ".dm4",
    ],
    "export it as OME-TIFF, from the microscope's program or from Fiji (Plugins > Bio-Formats)",
)
PICTURE_SUFFIXES = frozenset(f".{suffix}" for suffix in _READ.split()).union(UNREAD)
TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt"})


def format_of(head: bytes) -> str | None:
    """The format of the file that starts with `head`."""
    return next((name for name, mark in _SIGNATURES.items() if re.match(mark, head, re.S)), None)


def is_picture(path: Path) -> bool:
    """Whether `path` has a picture's suffix or a known signature."""
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return True
    try:
        # Opening a pipe would wait for ever, and the standard gives an index this one name.
        if not path.is_file() or path.name.upper() == "DICOMDIR":
            return False
        with path.open("rb") as file:
            return format_of(file.read(HEAD_BYTES)) is not None
    except OSError:
        return False


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def holds_points(path: Path) -> bool:
    """Whether `path` is read as a table: it is named like one, and is no misnamed picture."""
    return is_table(path) and not is_picture(path)
