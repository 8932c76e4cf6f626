"""Measurements of vessels and of bifurcations, in pixels. NaN is what cannot be measured."""

from dataclasses import dataclass

import numpy as np

from grouping.core.arrays import ratio
from grouping.core.runs import Runs
from grouping.curves.trees import Trees
from grouping.retina.lines import Lines

STRAIGHT = 0.06  # radians over the span of smoothing; a smaller turn does not start a new bend
STRETCH = 0.1  # diameters of the field, over which the tortuosity of many vessels is judged
# In widths of the parent: the stretch of each arm that a bifurcation is measured on.
ARM_FROM, ARM_TO = 1.0, 5.0


@dataclass(frozen=True)
class Course:
    """What is measured along the vessels, a row a point. Sums of these give every mean."""

    turn: np.ndarray  # radians, over...
    span: np.ndarray  # ...this many px; both are 0 too near an end to tell
    arc: np.ndarray  # px, of the stretch round the point that tortuosity is judged on...
    chord: np.ndarray  # ...and between that stretch's ends


def follow(lines: Lines, diameter: float) -> Course:
    """`diameter` is that of the field, in px."""
    runs = lines.runs
    z = runs.smooth(lines.z, lines.half // 2)
    along, reach = runs.along(z), max(round(STRETCH * diameter / 2), 1)
    behind, ahead = runs.shifted(-reach), runs.shifted(reach)
    arc, chord = along[ahead] - along[behind], np.abs(z[ahead] - z[behind])
    return Course(*lines.turning(lines.half), arc, chord)


def measure_vessels(lines: Lines, course: Course) -> dict[str, np.ndarray]:
    """Columns of `vessels.csv`."""
    runs, steps = lines.runs, lines.steps
    length = runs.sum(steps)
    chord = np.abs(lines.z[runs.tips[1::2]] - lines.z[runs.tips[::2]])
    twisting = _twisting(runs, runs.smooth(lines.z, lines.half // 3), course.turn)
    return {
        "length_px": length,
        "width_px": lines.mean_width(),
        "tortuosity": lines.tortuosity(length, chord),
        "curvature_per_px": lines.mean_curvature(course.turn, course.span),
        "tortuosity_density_per_px": ratio(twisting, length),
        "seen_share": ratio(runs.sum(steps * lines.seen), length),
    }


def measure_parts(lines: Lines, course: Course, parts: np.ndarray) -> dict[str, np.ndarray]:
    """Length and means of some parts of the vessels, each a row of flags on their points."""
    step, wide = lines.steps, lines.steps * lines.width**2
    columns = [
        *(step, step * lines.clear * lines.width, step * lines.clear),
        *(wide * course.arc, wide * course.chord, step * np.abs(course.turn), step * course.span),
    ]
    length, *sums = np.array(columns, np.float32) @ parts.T
    means = map(ratio, sums[::2], sums[1::2])
    return {"length_px": length, **dict(zip(("width_px", "tortuosity", "curvature_per_px"), means))}


def measure_forks(lines: Lines, trees: Trees) -> dict[str, np.ndarray]:
    """Columns of `junctions.csv`, a row for each vessel that has a parent."""
    runs = lines.runs
    branch = np.flatnonzero(trees.fork >= 0)
    fork = trees.fork[branch]
    size = lines.width[fork] + 1
    near, far = (np.rint(widths * size).astype(np.intp) for widths in (ARM_FROM, ARM_TO))
    clear = np.concatenate([[0], np.cumsum(lines.clear)])
    total = np.concatenate([[0], np.cumsum(lines.clear * lines.width)])

    def arm(start: np.ndarray, way: int) -> tuple[np.ndarray, np.ndarray]:
        """Its direction and its width; NaN if the vessel ends before it is clear of the fork."""
        low, high = runs.offsets[runs.owner[start]], runs.offsets[runs.owner[start] + 1] - 1
        a, b = (np.clip(start + way * steps, low, high) for steps in (near, far))
        direction = np.where(np.abs(b - a) >= near, lines.z[b] - lines.z[a], np.nan)
        a, b = np.minimum(a, b), np.maximum(a, b)
        return direction, ratio(total[b] - total[a], clear[b] - clear[a])

    (_, trunk), (onward, main), (aside, side) = (
        arm(fork, -1),
        arm(fork, 1),
        arm(runs.offsets[branch], 1),
    )
    return {
        "angle_deg": np.degrees(np.abs(np.angle(aside * np.conj(onward)))),
        "width_ratio": np.minimum(main, side) / np.maximum(main, side),
        "area_ratio": (main**2 + side**2) / trunk**2,
    }


def _twisting(runs: Runs, z: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """Grisan's (n − 1) / n × Σ (arc / chord − 1), over the n bends of one hand each."""
    bent = np.flatnonzero(np.abs(turn) > STRAIGHT)
    a, b = bent[:-1], bent[1:]
    flips = (runs.owner[a] == runs.owner[b]) & (turn[a] * turn[b] < 0)
    starts = np.union1d(runs.offsets[:-1], (a + b)[flips] // 2)
    vessel = runs.owner[starts]
    stops = np.minimum(np.append(starts[1:], len(z)), runs.offsets[vessel + 1] - 1)
    along = runs.along(z)
    excess = (along[stops] - along[starts]) / np.maximum(np.abs(z[stops] - z[starts]), 1) - 1
    bends = np.bincount(vessel)
    return (bends - 1) / bends * np.bincount(vessel, np.maximum(excess, 0))
