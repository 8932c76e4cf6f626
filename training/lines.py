"""Train the learned lift: `python -m training.lines EYES`. It carries on from its checkpoint."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from grouping.core.images import at
from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs
from grouping.learn.descent import Descent
from grouping.learn.examples import Labelled
from grouping.learn.networks import Detector
from grouping.learn.targets import Example, example_of
from grouping.lift.contrast import local_contrast
from training.eyes import read_eyes, window_on
from training.pictures import draw_picture
from training.pictures.chance import Chance
from training.pictures.grounds import border
from training.recipe import Plan, recipe

STEPS, BATCH, RATE = 45_000, 4, 0.0035
FRESH = 1  # pictures of a batch are new; the rest are recent ones, which cost nothing to draw
RECENT = 3000
EYES = 0.09  # the share of pictures that are photographs
UNSEEN = 0.08  # the share with a part that has no contrast, as past a frame or a region


def draw_example(rng: Chance, eyes: list[Labelled]) -> Example:
    if eyes and rng.maybe(EYES):
        image, points = window_on(rng, eyes[rng.integers(len(eyes))])
    else:
        image, curves, hidden = draw_picture(rng)
        points = Points.of(np.zeros((0, 2)), [])
        if curves:
            runs = Runs.of_sizes(np.array([len(curve.z) for curve in curves]))
            z, width = map(np.concatenate, zip(*curves))
            points = Points.of(as_xy(z), runs.tangents(z, 6), width=width)
            near = np.abs(z - len(image) / 2 * (1 + 1j)) < 0.75 * len(image)
            points = points[near & ~at(hidden, z)]
    tones = cv2.normalize(image.ravel(), None, 0, rng.scale(0.3, 1), cv2.NORM_MINMAX)
    contrast = local_contrast(tones.reshape(image.shape))
    if rng.maybe(UNSEEN):
        seen = border(rng) < 0
        contrast, points = contrast * seen, points[at(seen, points.z)]
    return example_of(contrast, points)


def _varied(example: Example, rng: Chance) -> Example:
    """Turned, and with its colours swapped: no colour is likelier on a line than another."""
    example = example.turned(rng)
    return replace(example, contrast=example.contrast[rng.permutation(3)])


def batches(rng: Chance, eyes: list[Labelled], steps: int) -> Iterator[list[Example]]:
    recent = deque((draw_example(rng, eyes) for _ in range(min(steps, 100))), RECENT)
    while True:
        recent.extend(draw_example(rng, eyes) for _ in range(FRESH))
        chosen = [*range(-FRESH, 0), *rng.integers(len(recent), size=BATCH - FRESH)]
        yield [_varied(recent[k], rng) for k in chosen]


@recipe("lift/lines", STEPS)
def main(eyes: Path, steps: int) -> Plan:
    """Learn from drawn pictures, and from the photographs and vessel masks under EYES."""
    photographs = read_eyes(eyes)
    return Descent(Detector(), steps, RATE), lambda rng: batches(rng, photographs, steps)


if __name__ == "__main__":
    main()
