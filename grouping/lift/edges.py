"""Edges of photographs, traced along the crests of a map of their strength."""

from dataclasses import replace

import cv2
import numpy as np

from grouping.core.arrays import parabola_peak
from grouping.core.images import at, between, blur, colours_at, grey_of, reduced
from grouping.core.records import as_xy
from grouping.lift.boundaries import boundary_strength, lab_of
from grouping.lift.corners import CORNER_TURN
from grouping.lift.fragments import Fragments
from grouping.lift.gabor import gabor_energy
from grouping.lift.junctions import untangle
from grouping.lift.masks import fill_pinholes
from grouping.lift.skeleton import trace_mask

# Edges are found at this size at most. Past it a photograph gains texture and not objects.
WORKING_PIXELS = 1 << 19
FULL, FAINTEST = 0.55, 0.08  # boundary strengths: of a flawless edge, and the least that is traced
# Strength is the contrast to this power, so that a short firm edge outranks a long faint one.
POWER = 6.0
GABOR_WAVELENGTHS = (4.0, 5.7, 8.0, 11.3, 16.0)  # px
LEAST_PEAK = 0.05  # energy that counts as full strength at least, so that a flat picture has none
SIDE_PX = 2  # from an edge, where the tones of its two sides are read


def photograph_edges(tones: np.ndarray, region: np.ndarray | None) -> Fragments:
    """Where lightness, colour or texture change, with the sign of the step in lightness."""
    small, pixel = reduced(tones, WORKING_PIXELS)
    fine, across, strength = boundary_strength(lab_of(small))
    return _traced(small, fine, across, strength / FULL, region).rescaled(pixel)


def gabor_edges(grey: np.ndarray, region: np.ndarray | None) -> Fragments:
    """The crests of the complex cells' energy, which answer to lines and edges alike."""
    small, pixel = reduced(grey, WORKING_PIXELS)
    cells = gabor_energy(small, wavelengths=GABOR_WAVELENGTHS)
    energy = blur(cells.energy, 1.0)
    strength = energy / max(float(energy.max()), LEAST_PEAK)
    across = cells.theta + np.float32(np.pi / 2)
    return _traced(small, energy, across, strength, region).rescaled(pixel)


def _traced(
    tones: np.ndarray,
    height: np.ndarray,
    across: np.ndarray,
    strength: np.ndarray,
    region: np.ndarray | None,
) -> Fragments:
    y, x = np.nonzero(strength > FAINTEST / FULL)
    z, normal = x + 1j * y, np.exp(1j * across[y, x])
    crest = np.zeros(height.shape, bool)
    own = height[y, x]
    crest[y, x] = (own > between(height, z + normal)) & (own >= between(height, z - normal))
    if region is not None:
        inside = cv2.resize(region.view(np.uint8), crest.shape[::-1], interpolation=cv2.INTER_AREA)
        crest &= inside > 0
    fragments = untangle(trace_mask(fill_pinholes(crest), grain=1.0), corner=CORNER_TURN)

    z, normal = fragments.points.z, 1j * np.exp(1j * fragments.points.theta)
    left, middle, right = between(height, z + normal * np.array([[-1], [0], [1]]))
    top = parabola_peak(left, middle, right)[0]
    z = z + normal * fragments.runs.smooth(top, 1)
    grey, ahead, behind = grey_of(tones), z + SIDE_PX * normal, z - SIDE_PX * normal
    points = replace(
        fragments.points,
        xy=as_xy(z),
        width=np.ones(len(z)),
        strength=np.minimum(at(strength, z).astype(float), 1) ** POWER,
        colour=(colours_at(tones, ahead) + colours_at(tones, behind)) / 2,
        sign=np.where(at(grey, ahead) < at(grey, behind), -1.0, 1.0),
    )
    return replace(fragments, kind="edge", points=points, footprint=None)
