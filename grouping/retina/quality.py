"""How well a photograph can be measured, from 0 to 1: its sharpness, its light and its field."""

import cv2
import numpy as np

from grouping.core.images import between, blur, spread
from grouping.retina.lines import Lines
from grouping.retina.regions import regions_of
from grouping.retina.scene import Scene

TOO_LOW = 0.15  # below this quality a photograph is not measured
# The score runs between the two values of each pair.
FLANKS = 0.0035, 0.009  # diameters of the field: the main vessels' depth over their steepest slope
CLEARNESS = 8.0, 22.0  # the main vessels' depth, over the noise
DIM, BURNT = 0.3, 0.98  # of the field's usual green, and of the brightest tone
MAIN = 0.3  # the share of the vessels' length, widest first, that is judged
PROFILES = 600  # across those
_ACROSS = np.linspace(-0.02, 0.02, 33)  # diameters


def rate_quality(scene: Scene, lines: Lines) -> dict[str, float]:
    """Columns of `summary.csv`; none without a photograph."""
    sight, rows = scene.sight, np.flatnonzero(lines.clear)
    if sight is None or not len(rows):
        return {}
    rows = rows[lines.width[rows] >= np.quantile(lines.width[rows], 1 - MAIN)]
    rows = rows[:: len(rows) // PROFILES + 1]
    across = 1j * np.exp(1j * lines.runs.tangents(lines.z, 4))[rows, None] * scene.diameter
    profiles = between(sight.green, sight.places(lines.z[rows, None] + across * _ACROSS))
    profile = (profiles + profiles[:, ::-1]).mean(0) / 2
    depth = float(np.ptp(profile)) + 1e-9
    flank = depth / (np.abs(np.diff(profile)).max() + 1e-9) * (_ACROSS[1] - _ACROSS[0])

    # Noise and grain of about a vessel's size, since finer ones average out.
    small, field = cv2.pyrDown(sight.green), sight.field[::2, ::2]
    noise = spread((small - blur(small, 1.0))[field][::5]) + 1e-9
    tones = small[field][::5]
    lit = np.mean((tones > DIM * np.median(tones)) & (tones < BURNT))
    sharpness = float(np.interp(flank, FLANKS, (1, 0)))
    light = float(lit * np.interp(depth / noise, CLEARNESS, (0, 1)))
    regions = regions_of(scene)
    macula = [region for name, region in regions.items() if name.startswith("etdrs_outer")]
    shares = [
        region.in_view(scene.field) if region else 0.0 for region in [regions["zone_b"], *macula]
    ]
    in_view = float(shares[0] + np.mean(shares[1:])) / 2
    return {
        "quality": min(sharpness, light) * (3 + in_view) / 4,
        "quality_sharpness": sharpness,
        "quality_light": light,
        "quality_field": in_view,
    }
