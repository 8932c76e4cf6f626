"""The scale and the names of channels that a TIFF's writer states. A bare dpi is no scale."""

import unicodedata
from typing import Any
from xml.etree import ElementTree

from grouping.core.choices import LONGEST
from grouping.core.stack import Calibration

# Not the inch, which is where ImageJ keeps the dpi of a picture that it has only opened and saved.
MICROMETRES = {"pm": 1e-6, "å": 1e-4, "angstrom": 1e-4, "nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6}
MICROMETRES |= dict.fromkeys(["μm", "um", "micron", "microns", "micrometer", "micrometre"], 1.0)
USUAL_DPI = (72, 96, 150, 300)  # in centimetres, these too are a program's default
SLICE_PX = 0.5, 50  # between which the slices of a real stack lie apart

Stated = tuple[Calibration, tuple[str, ...]]


def stated_in(tiff: Any) -> list[Stated]:
    """For each image that the file describes, or one for them all."""
    if tiff.is_ome:
        return [_ome(p) for p in ElementTree.fromstring(tiff.ome_metadata).findall(".//{*}Pixels")]
    if tiff.is_imagej:
        return [_imagej(tiff.imagej_metadata, tiff.pages.first.resolution)]
    scan = (tiff.fei_metadata or {}).get("Scan", {})
    return [(calibration("FEI", *((scan.get(f"Pixel{s}"), "m") for s in ("Width", "Height"))), ())]


def calibration(origin: str, *sizes: tuple[Any, str]) -> Calibration:
    """From numbers with their units: along x, along y, and perhaps between slices."""
    x, y, z = [*(_micrometres(*size) for size in sizes), None][:3]
    return Calibration(x, y, z, origin) if x and y else Calibration(z=z)


def _micrometres(number: Any, unit: str) -> float | None:
    name = unicodedata.normalize("NFKC", unit.replace("\\u00B5", "µ").replace("\\u00C5", "Å"))
    try:
        size = float(f"{abs(float(number)) * MICROMETRES[name.strip().lower()]:.7g}")
    except KeyError, TypeError, ValueError:
        return None
    return size if 1 / LONGEST <= size <= LONGEST else None


def _ome(pixels: ElementTree.Element) -> Stated:
    sizes = (
        (pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "µm"))
        for axis in "XYZ"
    )
    names = (channel.get("Name", "") for channel in pixels.iterfind("{*}Channel"))
    return calibration("OME", *sizes), tuple(names)


def _imagej(about: dict[str, Any], resolution: tuple[float, float]) -> Stated:
    labels = about.get("Labels", ())
    labels = [labels] if isinstance(labels, str) else labels[: about.get("channels", 1)]
    names = tuple(label.partition("\n")[0].strip() for label in labels)
    unit = str(about.get("unit", ""))
    if not all(resolution) or (unit == "cm" and round(2.54 * resolution[0]) in USUAL_DPI):
        return Calibration(), names
    x, y = (1 / resolution[0], unit), (1 / resolution[1], str(about.get("yunit", unit)))
    # ImageJ writes no spacing where it is 1, whether that was measured or never set.
    unwritten = 1 if SLICE_PX[0] <= resolution[0] <= SLICE_PX[1] else None
    z = about.get("spacing", unwritten), str(about.get("zunit", unit))
    return calibration("ImageJ", x, y, z), names
