"""The table that holds a kernel, and its interpolation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# (ahead, aside, turn) -> weight: the target's pose in the source's frame, lengths in reaches.
KernelFunction = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

EXTENT = 4.0  # reaches; a kernel is 0 farther than this from its source
RING_STEP = 0.16  # log of the ratio of successive radii: 1% error at most along the axis
NOISE_FLOOR = 3e-6  # of the largest value at the same distance; the solver's error lies below
_LOG_ZERO = -60.0
_BLOCK = 8192  # samples a pass, so that the temporaries stay in the cache


@dataclass(frozen=True)
class Grid:
    """Nodes in distance, bearing and heading.

    The bearing is the target's direction seen from the source, from 0 to π, since the other
    half is its mirror image. The heading is the target's own θ less that bearing, from 0 to 2π.
    A kernel is a fan, so these coordinates resolve it equally well near and far.
    """

    rings: int  # radii in geometric progression up to EXTENT, besides radius 0
    sectors: int  # steps in half a turn

    @classmethod
    def resolving(cls, length: float, angle: float) -> Grid:
        """The coarsest grid that resolves Gaussian features of these standard deviations."""
        innermost = min(length, 1.0) / 3
        rings = int(np.ceil(np.log(EXTENT / innermost) / RING_STEP)) + 1
        return cls(rings, int(np.clip(np.ceil(np.pi / (0.6 * angle)), 48, 128)))

    @property
    def radii(self) -> np.ndarray:
        return np.r_[0.0, EXTENT * np.exp(RING_STEP * np.arange(1 - self.rings, 1))]

    @property
    def bearings(self) -> np.ndarray:
        return np.linspace(0, np.pi, self.sectors + 1)

    @property
    def headings(self) -> np.ndarray:
        return np.linspace(0, 2 * np.pi, 2 * self.sectors + 1)


@dataclass(frozen=True, eq=False)
class Kernel:
    """How likely one oriented point continues another.

    `kernel(ahead, aside, turn)` is the density at a target that lies `ahead` along the source's
    tangent and `aside` toward θ + 90°, both in reaches, with its own θ greater by `turn` radians.
    """

    name: str
    grid: Grid
    log_density: np.ndarray  # (radius, bearing, heading); in logarithms the tails interpolate well

    @classmethod
    def of(cls, name: str, grid: Grid, density: np.ndarray) -> Kernel:
        """A kernel from its values on the nodes of a grid."""
        floor = NOISE_FLOOR * density.max(axis=(1, 2), keepdims=True)
        values = np.maximum(density, np.exp(_LOG_ZERO), dtype=np.float32)
        logs = np.where(density > floor, np.log(values), np.float32(_LOG_ZERO))
        logs.flags.writeable = False
        return cls(name, grid, logs)

    def __call__(self, ahead: ArrayLike, aside: ArrayLike, turn: ArrayLike) -> np.ndarray:
        poses = np.empty((3, *np.broadcast(ahead, aside, turn).shape), np.float32)
        poses[0], poses[1], poses[2] = ahead, aside, turn
        flat = poses.reshape(3, -1)
        density = np.empty(flat.shape[1])
        for start in range(0, len(density), _BLOCK):
            density[start : start + _BLOCK] = self._interpolate(flat[:, start : start + _BLOCK])
        return density.reshape(poses.shape[1:])

    def _interpolate(self, poses: np.ndarray) -> np.ndarray:
        ahead, aside, turn = poses
        rings, sectors = self.grid.rings, self.grid.sectors
        radius = np.sqrt(ahead * ahead + aside * aside)
        bearing = np.arctan2(aside, ahead)
        heading = (turn - bearing) * np.copysign(0.5 / np.pi, bearing)
        scaled = radius * float(np.exp(RING_STEP * (rings - 1)) / EXTENT)

        index = np.empty_like(poses)
        index[0] = np.minimum(scaled, 1) + np.log(np.maximum(scaled, 1)) / RING_STEP
        index[1] = np.abs(bearing) * (sectors / np.pi)
        index[2] = (heading - np.floor(heading)) * (2 * sectors)
        last = np.array([[rings], [sectors], [2 * sectors]], np.float32)
        np.fmin(index, last, out=index)
        cell = np.minimum(np.floor(index), last - 1)
        index -= cell

        row = 2 * sectors + 1
        ring = (sectors + 1) * row
        first = (cell[0] * ring + cell[1] * row + cell[2]).astype(np.intp)
        corners = np.array([0, 1, row, row + 1, ring, ring + 1, ring + row, ring + row + 1])
        logs = self.log_density.take(first + corners[:, None])
        for fraction in index:
            half = len(logs) // 2
            logs = logs[:half] + (logs[half:] - logs[:half]) * fraction
        return np.exp(logs[0]) * ((radius <= EXTENT) & (logs[0] > _LOG_ZERO + 1))
