"""Winner-take-all as a variational map: smoothing, with a potential that allows only 0 and 1."""

import cv2
import numpy as np

from grouping.cortex.energies import Energy, Pointwise, double_well, quadratic, shares
from grouping.cortex.network import Network
from grouping.cortex.weights import Sheet
from grouping.errors import InputError
from grouping.lift.tones import unit_range

DEPTH = 16.0  # of the wells, against 1 for the input: deeper is crisper, and heeds the input less
COHESION = 3.0  # px², the weight of |∇v|²: more removes larger specks, and rounds corners
_STEPS = 40  # of each of the two phases; the fronts have stopped by then
_BISECTIONS = 6  # of the inhibition, which is then known to 1/64 of the input's range


def winning_region(activity: np.ndarray) -> np.ndarray:
    """A map near 1 on the one region that wins, and near 0 elsewhere.

    All cells share an inhibition, which is raised until one region is left. Regions that tie
    all stay, and a uniform input has no winner.
    """
    _check(activity, 2)
    evidence = unit_range(activity)[None]
    smoothed, network = _smoothed(evidence), _bistable(evidence, None)
    low, high = float(np.median(smoothed)), float(smoothed.max())
    best = np.zeros(activity.shape, np.float32)
    if high - low < 1e-6:
        low = float(smoothed.min())
    contrast = high - low
    for _ in range(_BISECTIONS if contrast > 1e-6 else 0):
        inhibition = (low + high) / 2
        drive, start = (
            np.clip((values - inhibition) / (contrast / 4) + 0.5, 0, 1)
            for values in (evidence, smoothed)
        )
        state = network.relax(drive, start=start, steps=_STEPS)[0]
        regions = cv2.connectedComponents((state > 0.5).view(np.uint8))[0] - 1
        if regions == 1:
            return state
        low, high, best = (inhibition, high, state) if regions else (low, inhibition, best)
    return best


def winning_channels(evidence: np.ndarray) -> np.ndarray:
    """For evidence (channel, row, column) of 0 or more: shares that sum to 1, nearly all in one."""
    _check(evidence, 3)
    if evidence.min() < 0:
        raise InputError("evidence cannot be negative")
    drive = (evidence / np.maximum(evidence.sum(axis=0), 1e-30)).astype(np.float32)
    smoothed = _smoothed(drive)
    # The wells hold whatever is past a half, so the start gives each cell's leader that much.
    lead = np.maximum(smoothed - smoothed.mean(axis=0), 0) ** 4
    start = lead / np.maximum(lead.sum(axis=0), 1e-30)
    return _bistable(drive, shares).relax(drive, start=start, steps=_STEPS)


def _check(values: np.ndarray, dimensions: int) -> None:
    if values.ndim != dimensions or not values.size or not np.isfinite(values).all():
        raise InputError(f"the input must be finite and have {dimensions} axes: {values.shape}")


def _smoothed(drive: np.ndarray) -> np.ndarray:
    """The state without wells. Starting there keeps specks from being locked in."""
    network = Network.compiled(Energy(quadratic(COHESION)), Sheet(drive.shape[1:]))
    return network.relax(drive, steps=_STEPS)


def _bistable(drive: np.ndarray, constraint: Pointwise | None) -> Network:
    energy = Energy(quadratic(COHESION), double_well(DEPTH), constraint)
    return Network.compiled(energy, Sheet(drive.shape[1:]))
