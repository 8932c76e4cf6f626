"""Trace a mask's centre line into fragments that run from junction to junction."""

from dataclasses import dataclass

import cv2
import numpy as np

from grouping.curves.runs import Runs, components, order_chains
from grouping.graph.records import Footprint, Fragments
from grouping.lift.thinning import NEIGHBOURS, neighbour_codes, thin
from grouping.records import Points, as_xy

# A twig is a bump on the border unless it reaches this far past it: in radii of the line that
# it grows from, plus pixels. Less keeps ragged borders; more loses real stubs.
TWIG_RADII, TWIG_PX = 0.8, 1.5


@dataclass(frozen=True)
class _Branches:
    nodes: np.ndarray  # centre pixels in order, without those of junctions
    runs: Runs
    junction: np.ndarray  # for each end, or -1
    forks: np.ndarray  # the centre pixels of junctions
    fork_junction: np.ndarray


def padded_depth(mask: np.ndarray) -> np.ndarray:
    """The distance to the background, of a mask with a border of one empty pixel added."""
    return cv2.distanceTransform(_padded(mask), cv2.DIST_L2, cv2.DIST_MASK_5)


def trace_mask(mask: np.ndarray, depth: np.ndarray | None = None) -> Fragments:
    """The centre lines of a boolean or 0/1 mask, with widths. `depth` is its `padded_depth`."""
    padded = _padded(mask)
    depth = padded_depth(mask) if depth is None else depth
    thinned, stride = thin(padded, depth), padded.shape[1]
    row, column = np.divmod(thinned.centre, stride)
    z, radius = column - 1 + 1j * (row - 1), depth.ravel()[thinned.centre].astype(float)

    a, b = _touching(thinned.centre, padded.shape)
    alive = np.ones(len(z), bool)
    branches = _branches(alive, a, b)
    for _ in range(2):  # a forked twig goes in two rounds
        twigs = _twigs(branches, z, radius)
        if not twigs.any():
            break
        alive[branches.nodes[twigs[branches.runs.owner]]] = False
        branches = _branches(alive, a, b)

    nodes, runs, forks = branches.nodes, branches.runs, branches.fork_junction
    area = np.bincount(thinned.owner, minlength=len(z))[nodes]
    points = _points(runs, z[nodes], radius[nodes], area)
    at = z[branches.forks]
    centre = (np.bincount(forks, at.real) + 1j * np.bincount(forks, at.imag)) / np.bincount(forks)
    pixels = thinned.pixels - 2 * (thinned.pixels // stride) - mask.shape[1] - 1
    footprint = Footprint(padded[1:-1, 1:-1], pixels, thinned.owner)
    return Fragments("line", points, runs, branches.junction, centre, nodes, footprint)


def tangents(runs: Runs, z: np.ndarray, steps: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """The tangent angle at each point, and the arc length that the point stands for."""
    onward = runs.steps(z)
    arc = (onward + np.concatenate([onward[:1], onward[:-1]])) / 2
    arc[runs.tips] = np.maximum(arc[runs.tips], 1)
    return np.angle(z[runs.shifted(steps)] - z[runs.shifted(-steps)]), arc


def _padded(mask: np.ndarray) -> np.ndarray:
    return cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)


def _touching(centre: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of neighbours, without the diagonals that cut the corner of a staircase."""
    flat = np.zeros(shape[0] * shape[1], np.uint8)
    flat[centre] = 1
    codes = neighbour_codes(flat, centre, NEIGHBOURS @ (1, shape[1]))
    a, b = [], []
    # East, south-west, south and south-east, each with the neighbours that must be empty.
    for bit, between in ((0, 0), (5, 1 << 4 | 1 << 6), (6, 0), (7, 1 << 6 | 1)):
        a.append(np.flatnonzero(codes & (1 << bit | between) == 1 << bit))
        b.append(np.searchsorted(centre, centre[a[-1]] + NEIGHBOURS[bit] @ (1, shape[1])))
    return np.concatenate(a), np.concatenate(b)


def _branches(alive: np.ndarray, a: np.ndarray, b: np.ndarray) -> _Branches:
    both = alive[a] & alive[b]
    a, b = a[both], b[both]
    fork = np.bincount(np.concatenate([a, b]), minlength=len(alive)) > 2
    plain = alive & ~fork
    number = np.where(fork, np.cumsum(fork), np.cumsum(plain)) - 1
    nodes, forks = np.flatnonzero(plain), np.flatnonzero(fork)

    inner, knot = ~(fork[a] | fork[b]), fork[a] & fork[b]
    order, runs = order_chains(len(nodes), number[a[inner]], number[b[inner]])
    fork_junction = components(len(forks), number[a[knot]], number[b[knot]])

    # A run of one pixel can touch two junctions: its first end takes one, its last the other.
    a, b = a[~inner & ~knot], b[~inner & ~knot]
    tip, met = number[np.where(fork[a], b, a)], fork_junction[number[np.where(fork[a], a, b)]]
    low, high = np.full(len(nodes), len(forks)), np.full(len(nodes), -1)
    np.minimum.at(low, tip, met)
    np.maximum.at(high, tip, met)
    junction = high[order[runs.tips]]
    lone = np.flatnonzero(runs.sizes == 1)
    pixel = order[runs.offsets[lone]]
    junction[2 * lone] = np.where(np.bincount(tip, minlength=len(nodes))[pixel] > 1, low[pixel], -1)
    return _Branches(nodes[order], runs, junction, forks, fork_junction)


def _twigs(branches: _Branches, z: np.ndarray, radius: np.ndarray) -> np.ndarray:
    runs, held = branches.runs, branches.junction.reshape(-1, 2) >= 0
    tips = branches.nodes[runs.tips].reshape(-1, 2)
    root, tip = np.where(held[:, :1], tips, tips[:, ::-1]).T
    beyond = runs.sum(runs.steps(z[branches.nodes])) + 1 + radius[tip] - radius[root]
    return (held[:, 0] != held[:, 1]) & (beyond < TWIG_RADII * radius[root] + TWIG_PX)


def _points(runs: Runs, z: np.ndarray, radius: np.ndarray, area: np.ndarray) -> Points:
    """Smooth points, each as wide as the area peeled toward it over the length that it spans."""
    half = (2 + runs.mean(radius) / 2).astype(np.intp)[runs.owner]
    z = runs.smooth(z, half)
    theta, arc = tangents(runs, z, half)
    spread = runs.smooth(area, 2 * half) / runs.smooth(arc, 2 * half)
    width = np.clip(spread, 2 * radius - 1.5, 2 * radius + 0.5)
    return Points.of(as_xy(z), theta, width=np.maximum(width, 1), arc=arc)
