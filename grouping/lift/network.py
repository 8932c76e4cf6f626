"""A shipped network or a user's own, run a tile at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from math import ceil
from typing import Any

import cv2
import numpy as np
from scipy.special import expit

from grouping.core.records import Points
from grouping.core.threads import spread_over_cores
from grouping.lift.contrast import CELL_PX, local_contrast
from grouping.lift.evidence import CELL, ORIENTATIONS, crests

STRIDE = 16  # px; the sides of the network's input are multiples of it
TILE = 48 * STRIDE  # px at most. The network then holds about 100 MB.
HALO = 3 * STRIDE  # px around a tile; what lies further off hardly reaches its answers

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Network:
    """A trained network, as an ONNX graph with its weights."""

    onnx: bytes = field(repr=False)

    def points(
        self, tones: np.ndarray, seen: np.ndarray | None, wanted: np.ndarray | None
    ) -> Points:
        """The crests of the evidence. If given, only tiles near the `wanted` places are run."""

        def contrast(around: Window) -> np.ndarray:
            return network_input(tones[around], None if seen is None else seen[around])

        def in_tile(tile: Window) -> Points:
            (top, left), answers = self._answers(contrast, tile)
            found = crests(answers[:ORIENTATIONS], answers[ORIENTATIONS : 2 * ORIENTATIONS])
            found = found.scaled(1, np.array([left, top]))
            return found[_within(tile, found.z, 0)]

        _session(self)  # before the threads, which would each start one
        parts = spread_over_cores(in_tile, _tiles(tones.shape, wanted))
        return Points.joined([Points.of(np.zeros((0, 2)), []), *parts])

    def cover(self, tones: np.ndarray) -> np.ndarray:
        """The chance that each pixel is on a line, as float32."""
        return expit(self.maps(lambda around: network_input(tones[around]), tones.shape, 1)[0])

    def maps(
        self, contrast: Callable[[Window], np.ndarray], shape: tuple[int, ...], count: int
    ) -> np.ndarray:
        """The last `count` answers at each pixel, given the `contrast` within any window."""
        maps = np.empty((count, *shape[:2]), np.float32)

        def fill(tile: Window) -> None:
            (top, left), answers = self._answers(contrast, tile)
            cells = answers[-count * CELL**2 :].reshape(count, CELL, CELL, *answers.shape[1:])
            cells = cells[..., (tile[0].start - top) // CELL :, (tile[1].start - left) // CELL :]
            for y, x in np.ndindex(CELL, CELL):
                pixels = maps[:, *tile][:, y::CELL, x::CELL]
                pixels[:] = cells[:, y, x, : pixels.shape[1], : pixels.shape[2]]

        _session(self)
        list(spread_over_cores(fill, _tiles(shape, None)))
        return maps

    def _answers(
        self, contrast: Callable[[Window], np.ndarray], tile: Window
    ) -> tuple[tuple[int, int], np.ndarray]:
        """Where the answers for a tile and its halo start, and those."""
        top, left = (max(side.start - HALO, 0) for side in tile)
        planes = contrast(np.s_[top : tile[0].stop + HALO, left : tile[1].stop + HALO])
        return (top, left), _session(self).run(None, {"contrast": _to_stride(planes)[None]})[0][0]


@cache
def shipped_network(name: str = "lift/lines") -> Network:
    """One of those that `make weights` trains."""
    return Network(files("grouping").joinpath(f"{name}.onnx").read_bytes())


def network_input(tones: np.ndarray, seen: np.ndarray | None = None) -> np.ndarray:
    """Local contrast, padded to the stride. There is none where nothing is `seen`."""
    rows, columns = tones.shape[:2]
    if any(spare := [-rows % CELL_PX, -columns % CELL_PX]):
        tones = cv2.copyMakeBorder(tones, 0, spare[0], 0, spare[1], cv2.BORDER_REFLECT)
    contrast = local_contrast(tones)[:, :rows, :columns]
    return _to_stride(contrast if seen is None else contrast * seen)


def _to_stride(planes: np.ndarray) -> np.ndarray:
    spare = [(0, -side % STRIDE) for side in planes.shape[1:]]
    return np.pad(planes, [(0, 0), *spare]) if np.any(spare) else np.ascontiguousarray(planes)


def _tiles(shape: tuple[int, ...], wanted: np.ndarray | None) -> Iterator[Window]:
    """Windows of about one size that cover an image, or its `wanted` places and their halo."""

    def parts(side: int) -> list[slice]:
        size = ceil(side / ceil(side / TILE) / STRIDE) * STRIDE
        return [slice(start, min(start + size, side)) for start in range(0, side, size)]

    for tile in ((rows, columns) for rows in parts(shape[0]) for columns in parts(shape[1])):
        if wanted is None:
            yield tile
        elif len(near := wanted[_within(tile, wanted, HALO)]):
            rows, columns = (
                slice(
                    max(side.start, int(v.min() - HALO) // STRIDE * STRIDE),
                    min(side.stop, int(v.max() + HALO) + 1),
                )
                for side, v in zip(tile, (near.imag, near.real))
            )
            yield rows, columns


def _within(tile: Window, z: np.ndarray, margin: float) -> np.ndarray:
    (y, x), (rows, columns) = (z.imag + 0.5, z.real + 0.5), tile
    inside = (y >= rows.start - margin) & (y < rows.stop + margin)
    return inside & (x >= columns.start - margin) & (x < columns.stop + margin)


@lru_cache(maxsize=4)
def _session(network: Network) -> Any:
    import onnxruntime  # here, so that a run on a mask does not wait for it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # images and tiles are spread over the cores
    options.enable_mem_pattern = False  # it would keep a plan and a buffer for every size of tile
    return onnxruntime.InferenceSession(network.onnx, options, ["CPUExecutionProvider"])
