"""Widths that do not follow the blur: each line's profile is fitted as a blurred band.

The blur is one Gaussian for the whole picture. Lengths are in spans, to each side of a line.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr

from grouping.core.arrays import parabola_peak
from grouping.core.images import between
from grouping.core.runs import Runs

SPAN, SPAN_PX = 1.1, 2.0  # of the width as it was lifted, and px
SAMPLES = 12  # to each side
SECTIONS, FEWEST, MOST = 800, 9, 127  # across all lines, and across each
STEPS = 24  # to an octave, of spans and of blurs
BLURS = 2.0 ** (np.arange(-6 * STEPS, -STEPS) / STEPS)
WIDTHS = np.linspace(0.02, 1.6, 64)
FITTING = 0.975  # the share of a profile's variance that a band explains; else it is no band
HEARD = 40  # the longest lines, which tell the blur
RESOLVED = 1.6  # deviations of the blur; a thinner band looks like any other


@dataclass(frozen=True)
class Fit:
    width: np.ndarray  # px, of each line; NaN if its profile is no blurred band
    blur: float  # px


def fit_widths(image: np.ndarray, runs: Runs, z: np.ndarray, width: np.ndarray) -> Fit:
    """For lines of about this `width` each. One that is too thin for the blur gets a bound."""
    level = np.rint(STEPS * np.log2(SPAN * width + SPAN_PX)).astype(np.intp)
    span = 2.0 ** (level / STEPS)
    profiles = _standard(_profiles(image, runs, z, span))
    heard = np.argsort(-runs.sizes, kind="stable")[:HEARD]
    # For each of those, the misfit at each blur with the width that suits it best.
    misfit = 1 - (_bands().reshape(-1, SAMPLES + 1) @ profiles[heard].T) ** 2
    misfit = misfit.reshape(len(BLURS), len(WIDTHS), -1).min(1).T
    banded = misfit.min(1) < 1 - FITTING
    if not banded.any():
        return Fit(np.full(len(runs), np.nan), np.nan)
    # A blur of step s in px is the step s − level in spans.
    steps = np.arange(level[heard].min(), level[heard].max() + len(BLURS))
    own = (steps - level[heard, None]).clip(0, len(BLURS) - 1)
    cost = np.log(np.take_along_axis(misfit, own, 1) + 1e-6)
    step = steps[(runs.sizes[heard] * banded @ cost).argmin()]

    likeness = np.einsum("lws,ls->lw", _bands()[(step - level).clip(0, len(BLURS) - 1)], profiles)
    best = likeness.argmax(1).clip(1, len(WIDTHS) - 2)
    shift, top = parabola_peak(*np.take_along_axis(likeness, best[:, None] + (-1, 0, 1), 1).T)
    blur = BLURS[0] * 2 ** (step / STEPS)
    fitted = np.maximum((WIDTHS[best] + shift * (WIDTHS[1] - WIDTHS[0])) * span, RESOLVED * blur)
    return Fit(np.where(top**2 > FITTING, fitted, np.nan), float(blur))


def _profiles(image: np.ndarray, runs: Runs, z: np.ndarray, span: np.ndarray) -> np.ndarray:
    """Each line's usual section from its middle outward, with the line high and its ground low."""
    count = int(np.clip(SECTIONS // len(runs), FEWEST, MOST)) | 1
    rank = (runs.sizes[:, None] * np.linspace(0.08, 0.92, count)).astype(np.intp)
    ahead, rows, behind = (
        runs.offsets[:-1, None] + (rank + way).clip(0, runs.sizes[:, None] - 1)
        for way in (3, 0, -3)
    )
    across = 1j * np.exp(1j * np.angle(z[ahead] - z[behind])) * span[:, None]
    tones = between(image, z[rows] + across * np.linspace(-1, 1, 2 * SAMPLES + 1)[:, None, None])
    tones = tones[SAMPLES:] + tones[SAMPLES::-1]
    tones = (tones - tones[-3:].mean(0)).reshape(SAMPLES + 1, len(runs), count, -1)
    tones = np.einsum("slnc,lc->lsn", tones, tones[:3].mean((0, 2)))
    # The mean of the middle half: lines that cross are left out, and noise is still averaged.
    return np.sort(tones)[..., count // 4 : count - count // 4].mean(2)


@cache
def _bands() -> np.ndarray:
    """(blurs, widths, samples)."""
    aside, half = np.linspace(0, 1, SAMPLES + 1), WIDTHS[:, None] / 2
    edges = (ndtr((edge - aside) / BLURS[:, None, None]) for edge in (half, -half))
    return _standard(np.subtract(*edges))


def _standard(profiles: np.ndarray) -> np.ndarray:
    profiles = profiles - profiles.mean(-1, keepdims=True)
    size = np.linalg.norm(profiles, axis=-1, keepdims=True)
    return (profiles / np.where(size > 0, size, 1)).astype(np.float32)
