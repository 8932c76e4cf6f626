"""Fields of Gabor patches or short dashes: one oriented point a patch."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial import cKDTree

from grouping.core.images import at, blur, sample, square
from grouping.core.records import Points, as_xy
from grouping.lift.fragments import Footprint, Fragments
from grouping.lift.masks import Borders

FIELD = 20  # patches, at least
LONGEST = 12.0  # of a mark: its squared diagonal over its area
OBLONG = 0.45  # the least of its border's second moment that lies along one axis; a pac-man has 0.2
APART = 4  # half lengths round each mark that belong to its field
UNIFORM = 0.85  # the share of the ink that lies in patches of about the usual size...
LONGER = 1.5  # ...and at most this many times as long
SHORTEST_PX = 4  # a shorter mark has no direction

GRAIN_PX, ENERGY_PX = 0.6, 0.8  # blurs of the image and of its energy; more fuses close patches
STRONG = 0.1  # of the peak, above which pixels tell the frequency of the stripes
FAINTEST, OVER_NOISE = 0.02, 8.0  # a patch's least energy: of the peak, and times the median
BORDER, NEARBY_PX = 0.3, 6  # a patch ends at this share of the most energy within this distance
COARSEST = 8  # those px grow with coarser stripes by this factor at most, which bounds the time


def find_patches(grey: np.ndarray, region: np.ndarray | None = None) -> Fragments:
    """The blobs of local energy, whatever their phase, each with the direction of its stripes."""
    signal = grey - np.median(sample(grey))
    dx, dy, energy, radian_px = _local_energy(smooth := blur(signal, GRAIN_PX))
    # Coarse stripes would fall apart. Dashes, which lie to one side of the ground, do not.
    striped = np.ptp(smooth) > 1.5 * np.abs(smooth).max()
    if (scale := int(np.clip(round(radian_px * striped), 1, COARSEST))) > 1:
        dx, dy, energy, _ = _local_energy(blur(signal, GRAIN_PX * scale))
    energy, nearby = blur(energy, ENERGY_PX * scale), square(NEARBY_PX * scale)
    floor = max(FAINTEST * energy.max(), OVER_NOISE * np.median(sample(energy)))
    ink = energy > np.maximum(BORDER * cv2.dilate(energy, nearby), floor)
    if region is not None:
        ink &= region

    count, part = cv2.connectedComponents(ink.view(np.uint8))
    pixels = np.flatnonzero(ink)
    owner, (y, x) = part.ravel()[pixels] - 1, np.divmod(pixels, grey.shape[1])

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values, count - 1)

    weight, across = energy[y, x], (dx[y, x] + 1j * dy[y, x]) ** 2
    xy = np.column_stack([total(weight * x), total(weight * y)]) / total(weight)[:, None]
    theta = np.arctan2(-total(across.imag), -total(across.real)) / 2
    points = spaced(Points.of(xy, theta))
    return Fragments.apart(
        "patches", points, footprint=Footprint(ink.view(np.uint8), pixels, owner)
    )


def _local_energy(signal: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The gradient, the energy, and the px in which the stripes' phase turns by a radian."""
    dx, dy = (cv2.Scharr(signal, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    slope, height = dx * dx + dy * dy, signal * signal
    strong = slope > STRONG * slope.max()
    marked = strong | (height > STRONG * height.max())
    radian_px = float(np.sqrt(height[marked].sum() / (slope[strong].sum() + 1e-12)))
    # Over the frequency, the slope is the signal's quadrature partner.
    return dx, dy, height + slope * radian_px**2, radian_px


def spaced(points: Points) -> Points:
    """Isolated points, with the usual distance to their neighbours as their width and arc."""
    places = as_xy(np.unique(points.z))  # a lift may hold several orientations at one place
    if len(places) < 2:
        return points
    near = cKDTree(places).query(places, min(3, len(places)))[0][:, 1:]
    spacing = np.full(len(points), max(float(np.median(near.mean(1))), 1e-9))
    return replace(points, width=spacing, arc=spacing)


def find_field(borders: Borders, shape: tuple[int, ...]) -> np.ndarray | None:
    """Where the ink inside these borders is many short, straight marks of about one size."""
    runs, z = borders.runs, borders.z
    if len(runs) < FIELD:
        return None
    middle, area = runs.mean(z), np.where(borders.area < 0, 0, borders.area + runs.sizes / 2 + 1)
    offset = z - middle[runs.owner]
    length = np.hypot(*(runs.max(v) - runs.min(v) + 1 for v in (z.real, z.imag)))
    elongation = length**2 / (area + 1e-9)
    oblong = np.abs(runs.sum(offset**2)) > OBLONG * runs.sum(np.abs(offset) ** 2)
    short = (elongation < LONGEST) & (length > SHORTEST_PX) & oblong
    if short.sum() < FIELD:
        return None
    usual = np.median(np.repeat(length[short], runs.sizes[short]))
    marks = short & (length < LONGER * usual)

    # On cells of half a mark's length, marks that are near each other run together.
    cell = usual / 2
    grid = np.zeros([int(side / cell) + 1 for side in shape], np.uint8)
    grid[(middle[marks].imag / cell).astype(int), (middle[marks].real / cell).astype(int)] = 1
    count, crowd = cv2.connectedComponents(cv2.dilate(grid, square(APART)))
    home = crowd[(z.imag / cell).astype(int), (z.real / cell).astype(int)]
    share, own = (area / runs.sizes)[runs.owner], marks[runs.owner]
    # A frame or a caption lies only at the rim of a crowd.
    inner = (
        at(cv2.erode(crowd.astype(bool).view(np.uint8), square(APART - 1)), z / cell - 0.5 - 0.5j)
        > 0
    )
    uniform = np.bincount(home, share * own, count) > UNIFORM * np.bincount(
        home, share * inner, count
    )
    fields = uniform & (np.bincount(home[runs.offsets[:-1]], marks, count) >= FIELD)
    fields[0] = False
    if not fields.any():
        return None
    y, x = ((np.arange(side) / cell).astype(int) for side in shape)
    field = fields[crowd][y[:, None], x].view(np.uint8)
    others = [
        borders.polygons[k] for k in np.flatnonzero((length > 2 * LONGER * usual) & (area > 0))
    ]
    return cv2.polylines(field, others, True, 0, 2 * NEARBY_PX).view(bool)
