"""A display, what people see in it, and the parameters that drew it."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from grouping.core.errors import InputError

# What a parameter may be, wherever it occurs. Whole bounds ask for a whole number.
LIMITS: dict[str, tuple[float, float]] = {
    "size": (64, 4096),
    "seed": (0, 2**63),
    "sides": (3, 12),
    "lines": (3, 72),
    "count": (1, 24),
    "arcs": (0, 24),
    "crowd": (0, 200),
    "gaps": (0, 6),
    "clutter": (0, 5000),
    "support": (0.05, 0.95),
    "radius": (0.05, 0.4),
    "contrast": (-1.0, 1.0),
    "noise": (0.0, 128.0),
    "turn": (-360.0, 360.0),
    "misalignment": (-180.0, 180.0),
    "alternation": (-45.0, 45.0),
    "bulge": (-25.0, 25.0),
    "bend": (0.0, 90.0),
    "angle": (1.0, 90.0),
    "width": (0.5, 64.0),
    "period": (4.0, 512.0),
    "gain": (0.0, 10.0),
    "trials": (1, 10_000),
}


@dataclass(frozen=True)
class Truth:
    """The right grouping. Positions are rows of x and y."""

    curves: tuple[np.ndarray, ...]  # the contours to find, in order along each; none in a control
    closed: bool  # whether they are loops
    points: np.ndarray  # what carries them: corners, line ends or a path's elements
    layers: np.ndarray | None = None  # a boolean image a curve, where they are drawn lines


@dataclass(frozen=True)
class Stimulus:
    image: np.ndarray  # uint8, grey
    truth: Truth
    parameters: Mapping[str, Any]  # the keywords that draw it again


def checked(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a display's parameters, if each lies within its limits."""
    for name, value in parameters.items():
        if name not in LIMITS:
            continue
        low, high = LIMITS[name]
        whole = isinstance(low, int)
        fits = isinstance(value, Integral if whole else Real)
        if not (fits and low <= value <= high):
            kind = "a whole number" if whole else "a number"
            raise InputError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}")
    return dict(parameters)
