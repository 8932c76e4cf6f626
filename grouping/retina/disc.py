"""The optic disc, from a mask of it or, with no photograph, from where the vessels converge."""

from dataclasses import dataclass

import cv2
import numpy as np

from grouping.core.records import Points

GRID = 40  # candidate places across the field of view; the best is then refined
VOTERS = 500  # stretches of vessel that vote, drawn by the blood that they carry
# In diameters of the field. Vessels run straight out of the disc about this far, then arch.
RADIAL_REACH = 0.16
# The `_radiance` that makes a place the disc. Less takes the meeting of two arcades for one; more
# misses one at the field's rim.
LEAST_RADIANCE = 0.23
FEWEST_RAYS = 6  # of 16 directions that vessels leave in; a mere crossing has four
# A disc of 1.8 mm is about this many times as wide as the main vessels.
DISC_IN_WIDTHS = 13.0
RADII = (0.06, 0.135)  # of the disc, in diameters of the field: cameras of 45° down to 25°


@dataclass(frozen=True)
class Disc:
    """The optic disc, in the input's pixels."""

    x: float
    y: float
    radius: float
    source: str  # "given", "photograph", or "vessels", whose radius is only a guess
    confidence: float | None = None  # from 0 to 1, of one that was seen in the photograph

    @property
    def z(self) -> complex:
        return complex(self.x, self.y)

    @property
    def measured(self) -> bool:
        return self.source != "vessels"


def disc_of_mask(mask: np.ndarray) -> Disc | None:
    """The circle with the centre and area of a disc mask's largest piece."""
    count, _, stats, centres = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    if count < 2:
        return None
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    radius = np.sqrt(stats[largest, cv2.CC_STAT_AREA] / np.pi)
    return Disc(float(centres[largest, 0]), float(centres[largest, 1]), float(radius), "given")


def main_width(points: Points) -> float:
    """The width of the main vessels: a tenth of the vessels' area is in wider ones."""
    weights = points.arc * points.width
    return float(np.quantile(points.width, 0.9, weights=weights, method="inverted_cdf"))


def find_disc(points: Points, diameter: float) -> Disc | None:
    """The place that the vessels' centre lines run out of, if there is one."""
    if len(points) < 2:
        return None
    blood = points.arc * points.width**2
    carried = np.cumsum(blood)
    voters = points[np.searchsorted(carried, (np.arange(VOTERS) + 0.5) / VOTERS * carried[-1])]
    low, high = points.xy.min(0), points.xy.max(0)
    step = max(diameter, *(high - low)) / GRID
    x, y = (np.linspace(a, b, int((b - a) / step) + 2) for a, b in zip(low, high))
    places = (x + 1j * y[:, None]).ravel()
    blocks = np.array_split(places, len(places) // 100 + 1)  # which stay in the cache
    votes = np.concatenate(
        [_convergence(voters, block, diameter, np.ones(VOTERS)) for block in blocks]
    )
    # Every point votes now, so that the place does not depend on which were drawn.
    centre, around = places[votes.argmax()], np.linspace(-1, 1, 5)
    for reach in (2 * step, step / 2):
        places = centre + reach * (around + 1j * around[:, None]).ravel()
        centre = places[_convergence(points, places, diameter, blood).argmax()]
    radiance, rays = _radiance(points, centre, diameter)
    if radiance < LEAST_RADIANCE or rays < FEWEST_RAYS:
        return None
    guess = np.clip(DISC_IN_WIDTHS * main_width(points) / 2, *np.multiply(RADII, diameter))
    return Disc(float(centre.real), float(centre.imag), float(guess), "vessels")


def _convergence(
    voters: Points, places: np.ndarray, diameter: float, weight: np.ndarray
) -> np.ndarray:
    """The share of vessels that point at each place from nearby, less what one bundle explains."""
    scale = RADIAL_REACH * diameter
    dx = (voters.xy[:, 0] / scale).astype(np.float32) - (places.real / scale).astype("f4")[:, None]
    dy = (voters.xy[:, 1] / scale).astype(np.float32) - (places.imag / scale).astype("f4")[:, None]
    squared = dx * dx + dy * dy + np.float32(0.01)
    cos, sin = np.cos(voters.theta, dtype=np.float32), np.sin(voters.theta, dtype=np.float32)
    aimed = (dx * cos + dy * sin) ** 2 / squared
    vote = (aimed * aimed - np.float32(0.3)) * np.exp(-squared / 2)
    # Round a disc the vessels leave to all sides; at the tip of a bundle, to one.
    pull = np.maximum(vote, 0) / np.sqrt(squared)
    share = (weight / weight.sum()).astype(np.float32)
    return vote @ share - 0.3 * np.hypot((pull * dx) @ share, (pull * dy) @ share)


def _radiance(points: Points, centre: complex, diameter: float) -> tuple[float, int]:
    """How evenly vessels run straight out of a place, from 0 to 1; and in how many directions."""
    offset = points.z - centre
    near = (np.abs(offset) > 0.05 * diameter) & (np.abs(offset) < 0.35 * diameter)
    bearing, area = np.angle(offset[near]), (points.arc * points.width)[near]
    sector = ((bearing / np.pi + 1) * 8).astype(np.intp) % 16
    radial = np.bincount(sector, area * np.cos(2 * (bearing - points.theta[near])), 16)
    radiance = np.sqrt(np.maximum(radial, 0)).sum() ** 2 / (16 * area.sum() + 1e-9)
    return float(radiance), int(np.count_nonzero(radial > 0.01 * area.sum()))
