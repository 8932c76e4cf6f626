"""The measures of a whole image: its row of `summary.csv`."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from grouping.retina.disc import Disc
from grouping.retina.lines import Lines

COLUMNS = (
    *("vessels", "arteries", "veins", "trees", "bifurcations", "crossings"),
    *("density", "fractal_dimension", "total_length_px", "width_px", "tortuosity"),
    *("artery_width_px", "vein_width_px", "artery_tortuosity", "vein_tortuosity"),
    *("crae_px", "crve_px", "avr", "zone_arteries", "zone_veins", "zone_in_view"),
    *("disc_x", "disc_y", "disc_diameter_px", "disc_from", "field_diameter_px", "vessels_from"),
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
    lines: Lines, measures: Mapping[str, np.ndarray], kind: np.ndarray, diameter: float
) -> dict[str, Any]:
    """Counts, and means weighted by length. `kind` is 1, -1, or 0 if unknown."""
    length = measures["length_px"]
    row: dict[str, Any] = {
        "vessels": len(lines),
        "total_length_px": float(length.sum()),
        "fractal_dimension": fractal_dimension(lines.z, diameter),
    }
    if kind.any():
        row |= {"arteries": int((kind > 0).sum()), "veins": int((kind < 0).sum())}
    for prefix, chosen in (("", length > 0), ("artery_", kind > 0), ("vein_", kind < 0)):
        # Tortuosity is all the arcs over all the chords, which one near loop cannot swamp.
        for name, power in (("width_px", 1), ("tortuosity", -1)):
            known = chosen & np.isfinite(measures[name])
            if known.any():
                mean = np.average(measures[name][known] ** power, weights=length[known])
                row[prefix + name] = float(mean**power)
    return row


def summarise_disc(disc: Disc) -> dict[str, Any]:
    diameter = 2 * disc.radius if disc.measured else None
    return {
        "disc_x": disc.x,
        "disc_y": disc.y,
        "disc_diameter_px": diameter,
        "disc_from": disc.source,
    }
