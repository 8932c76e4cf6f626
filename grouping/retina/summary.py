"""The measures of a whole image: its row of `summary.csv`."""

from typing import Any

import cv2
import numpy as np

from grouping.core.records import with_unit
from grouping.retina.disc import Disc
from grouping.retina.lines import Lines
from grouping.retina.measures import Course, measure_parts

LENGTHS = ("total_length_px", "width_px", "crae_px", "crve_px", "disc_diameter_px")
COLUMNS = (
    *("vessels", "arteries", "veins", "trees", "bifurcations", "crossings"),
    *("density", "fractal_dimension", "total_length_px", "width_px", "tortuosity"),
    *("curvature_per_px", "branching_angle_deg"),
    *("artery_width_px", "vein_width_px", "artery_tortuosity", "vein_tortuosity"),
    *("crae_px", "crve_px", "avr", "crae_se_px", "crve_se_px", "avr_se"),
    *("zone_arteries", "zone_veins", "zone_in_view"),
    *("disc_x", "disc_y", "disc_diameter_px", "disc_from", "disc_confidence"),
    *("fovea_x", "fovea_y", "eye", "disc_fovea_px"),
    *(name.removesuffix("px") + "dfd" for name in LENGTHS),
    *("quality", "quality_sharpness", "quality_light", "quality_field"),
    *("field_diameter_px", "vessels_from"),
)
RASTER = 512  # px across the field of view, whatever the camera
BOXES = (4, 8, 16, 32, 64)  # their sides, in that raster


def fractal_dimension(z: np.ndarray, diameter: float) -> float:
    """The box-counting dimension of points x + iy, which lie about a pixel apart along lines.

    The count is the mean over all shifts of the grid, so it does not depend on where the grid
    starts. That mean is the area that the box sweeps, over the area of the box.
    """
    scale = RASTER / max(diameter, np.ptp(z.real), np.ptp(z.imag))
    x, y = (np.rint((p - p.min()) * scale).astype(np.intp) + BOXES[-1] for p in (z.real, z.imag))
    raster = np.zeros((y.max() + BOXES[-1], x.max() + BOXES[-1]), np.uint8)
    raster[y, x] = 1
    swept = [cv2.countNonZero(cv2.dilate(raster, np.ones((s, s), np.uint8))) for s in BOXES]
    return float(2 - np.polyfit(np.log(BOXES), np.log(swept), 1)[0])


def summarise_vessels(
    lines: Lines, course: Course, kind: np.ndarray, angles: np.ndarray, diameter: float
) -> dict[str, Any]:
    """Counts and means. `kind` is 1, -1, or 0 if unknown; `angles` are those of the forks."""
    of_point = kind[lines.runs.owner]
    means = measure_parts(lines, course, np.array([of_point < 2, of_point > 0, of_point < 0]))
    known = angles[np.isfinite(angles)]
    row: dict[str, Any] = {
        "vessels": len(lines),
        "bifurcations": len(angles),
        "total_length_px": float(means["length_px"][0]),
        "fractal_dimension": fractal_dimension(lines.z, diameter),
        "curvature_per_px": float(means["curvature_per_px"][0]),
        "branching_angle_deg": float(known.mean()) if len(known) else None,
    }
    if kind.any():
        row |= {"arteries": int((kind > 0).sum()), "veins": int((kind < 0).sum())}
    for name in ("width_px", "tortuosity"):
        row |= zip((name, f"artery_{name}", f"vein_{name}"), means[name].tolist())
    return {name: value for name, value in row.items() if value == value}


def summarise_landmarks(disc: Disc | None, fovea: complex | None) -> dict[str, Any]:
    row: dict[str, Any] = {}
    if disc is not None:
        row |= {"disc_x": disc.x, "disc_y": disc.y, "disc_from": disc.source}
        row |= {"disc_diameter_px": 2 * disc.radius if disc.measured else None}
        row |= {"disc_confidence": disc.confidence}
    if fovea is not None:
        row |= {"fovea_x": fovea.real, "fovea_y": fovea.imag}
    if disc is not None and fovea is not None:
        nasal = disc.z - fovea
        row["disc_fovea_px"] = abs(nasal)
        if abs(nasal.real) > abs(nasal.imag):  # or the picture lies on its side
            row["eye"] = "right" if nasal.real > 0 else "left"
    return row


def completed(row: dict[str, Any], pixel_size_um: float | None) -> dict[str, Any]:
    """With every column, and with lengths in disc-to-fovea distances and in micrometres."""
    row = dict.fromkeys(COLUMNS) | row
    if distance := row["disc_fovea_px"]:
        row |= with_unit({name: row[name] for name in LENGTHS}, 1 / distance, "dfd")
    return with_unit(row, pixel_size_um)
