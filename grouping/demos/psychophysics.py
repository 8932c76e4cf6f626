"""The model as an observer in three classic experiments. It sees only the pixels."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from grouping.pipeline import segment
from grouping.stimuli import Stimulus, gabor_path, kanizsa
from grouping.stimuli.scores import figure_strength, two_choice

SUPPORTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
MISALIGNMENTS = (0, 2, 4, 6, 8, 10, 12, 16, 20, 30)  # degrees
BENDS = (15, 30, 45, 60, 75)  # degrees
PEOPLE = (0.94, 0.86, 0.65, 0.50, 0.46)  # correct at those bends (Doshi, Konkle and Alvarez 2025)
FIGURE_SIZE = 256  # px; strength is given relative to the figure's perimeter
TRIALS_A_FIGURE = 4  # figures differ far less than paths do, and need this many times fewer


class Curve(NamedTuple):
    levels: np.ndarray
    scores: np.ndarray  # (level, trial)


def strength_curve(name: str, levels: Sequence[float], *, trials: int, seed: int = 0) -> Curve:
    """The salience of a Kanizsa square for each px of its outline, as one parameter varies.

    It is 0 where no closed unit follows the outline. Trials differ in the figure's turn.
    """
    turns = np.random.default_rng(seed).uniform(0, 90, trials)

    def strength(level: float, turn: float) -> float:
        varied: dict[str, Any] = {name: level}
        display = kanizsa(sides=4, size=FIGURE_SIZE, turn=turn, **varied)
        corners = display.truth.points
        perimeter = np.hypot(*(corners - np.roll(corners, 1, axis=0)).T).sum()
        return figure_strength(segment(display.image).units, display.truth.curves[0]) / perimeter

    return Curve(np.array(levels), np.array([[strength(v, t) for t in turns] for v in levels]))


def detection_curve(
    bends: Sequence[float],
    *,
    trials: int,
    seed: int = 0,
    draw: Callable[..., Stimulus] = gabor_path,
) -> Curve:
    """Whether the display with the path holds a more salient unit than its foil."""
    seeds = np.random.default_rng(seed).integers(2**32, size=(len(bends), trials))

    def correct(bend: float, own: int) -> float:
        pair = (draw(bend=bend, foil=foil, seed=own) for foil in (False, True))
        return two_choice(*(segment(display.image).units for display in pair))

    return Curve(
        np.array(bends), np.array([[correct(b, s) for s in r] for b, r in zip(bends, seeds)])
    )
