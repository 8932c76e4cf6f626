"""Trace a mask's centre line into fragments that run from junction to junction."""

import cv2
import numpy as np

from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs, sum_by
from grouping.lift.branches import Branches, find_branches, touching
from grouping.lift.fragments import Footprint, Fragments
from grouping.lift.thinning import thin

# A twig is a bump on the border unless it reaches this far past it: in radii of the line that
# it grows from, plus grains. Less keeps ragged borders; more loses real stubs.
TWIG_RADII, TWIG_GRAINS = 0.8, 1.5
# Points are smoothed over this much to each side. Less keeps pixel steps; more rounds corners.
SMOOTH_RADII, SMOOTH_GRAINS = 0.5, 2
GRAINS_WIDE = 4.0  # the usual line of a mask, unless that makes a grain less than a pixel
ABOVE = 0.5  # grains, by which a line's width may exceed twice its depth


def padded_depth(mask: np.ndarray) -> np.ndarray:
    """The distance to the background, of a mask with a border of one empty pixel added."""
    return cv2.distanceTransform(_padded(mask), cv2.DIST_L2, cv2.DIST_MASK_5)


def trace_mask(
    mask: np.ndarray, depth: np.ndarray | None = None, *, grain: float | None = None
) -> Fragments:
    """The centre lines of a boolean or 0/1 mask, with widths. `depth` is its `padded_depth`.

    The `grain` is read off the lines' width unless it is given.
    """
    padded = _padded(mask)
    pixels = np.flatnonzero(padded.view(bool))
    depth, stride = (padded_depth(mask) if depth is None else depth).take(pixels), padded.shape[1]
    thinned = thin(padded, pixels, depth)
    row, column = np.divmod(thinned.centre, stride)
    z = column - 1 + 1j * (row - 1)
    radius = depth[pixels.searchsorted(thinned.centre)].astype(float)
    grain = grain or grain_of(depth)
    branches = _pruned(z, radius, grain, *touching(thinned.centre, padded.shape))

    nodes, runs, forks = branches.nodes, branches.runs, branches.fork_junction
    area = np.bincount(thinned.owner, minlength=len(z))[nodes]
    points = _points(runs, z[nodes], radius[nodes], area, grain)
    centre = sum_by(forks, z[branches.forks]) / np.bincount(forks)
    unpadded = thinned.pixels - 2 * (thinned.pixels // stride) - mask.shape[1] - 1
    footprint = Footprint(padded[1:-1, 1:-1], unpadded, thinned.owner)
    return Fragments("line", points, runs, branches.junction, centre, nodes, footprint, grain=grain)


def grain_of(depth: np.ndarray) -> float:
    """From the depths of the ink. Lines that are wider in px were drawn or enlarged as coarsely."""
    # Across a line of width w the depth runs evenly from 0 to w / 2.
    return max(4 * (float(depth.mean()) - 0.5) / GRAINS_WIDE, 1.0) if len(depth) else 1.0


def _padded(mask: np.ndarray) -> np.ndarray:
    return cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)


def _pruned(
    z: np.ndarray, radius: np.ndarray, grain: float, a: np.ndarray, b: np.ndarray
) -> Branches:
    """The branches of the centre pixels at `z`, where each a touches its b, without twigs."""
    alive = np.ones(len(z), bool)
    branches = find_branches(alive, a, b)
    for _ in range(2):  # a forked twig goes in two rounds
        twigs = _twigs(branches, z, radius, grain)
        if not twigs.any():
            break
        alive[branches.nodes[twigs[branches.runs.owner]]] = False
        branches = find_branches(alive, a, b)
    return branches


def _twigs(branches: Branches, z: np.ndarray, radius: np.ndarray, grain: float) -> np.ndarray:
    runs, held = branches.runs, branches.junction.reshape(-1, 2) >= 0
    tips = branches.nodes[runs.tips].reshape(-1, 2)
    root, tip = np.where(held[:, :1], tips, tips[:, ::-1]).T
    beyond = runs.sum(runs.steps(z[branches.nodes])) + 1 + radius[tip] - radius[root]
    return (held[:, 0] != held[:, 1]) & (beyond < TWIG_RADII * radius[root] + TWIG_GRAINS * grain)


def _points(
    runs: Runs, z: np.ndarray, radius: np.ndarray, area: np.ndarray, grain: float
) -> Points:
    """Smooth points, each as wide as the area peeled toward it over the length that it spans."""
    half = (SMOOTH_GRAINS * grain + SMOOTH_RADII * runs.mean(radius)).astype(np.intp)[runs.owner]
    z = runs.smooth(z, half)
    arc = runs.arcs(z)
    width = runs.smooth(area, 2 * half) / runs.smooth(arc, 2 * half)
    width = np.minimum(width, 2 * radius + ABOVE * grain)
    return Points.of(as_xy(z), runs.tangents(z, half), width=np.maximum(width, 1), arc=arc)
