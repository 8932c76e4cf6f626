"""From labelled images to examples: centre lines, a validation split, and windows at random."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from grouping.core.arrays import places_in
from grouping.core.images import similarity, unit_range
from grouping.core.records import Points, as_xy
from grouping.curves.chains import string_curves
from grouping.graph.linking import connect
from grouping.graph.tuning import LINES
from grouping.learn.targets import Example, example_of
from grouping.lift.junctions import untangle
from grouping.lift.masks import fill_pinholes
from grouping.lift.network import network_input
from grouping.lift.pyramid import halvings
from grouping.lift.skeleton import trace_mask
from grouping.lift.unseen import without_unseen
from grouping.spectral.units import decompose

PATCH = 128  # px
HELD_OUT = 0.2  # share for validation: of the images or, of fewer than five, of each one
VALIDATING = 32  # patches
ON_A_LINE = 0.5  # share of patches placed on a line, so that sparse lines are seen at all
OWN_SIZE = 0.6  # share at the size that suits the lines; the rest are at any halving
WARPED = 0.6  # share turned by any angle and zoomed; the rest keep their pixels' sharpness
ZOOM = 0.3  # the range of that zoom, as a natural logarithm
GREYED = 0.1  # share shown in grey, so that a model for colour also serves other cameras
FULL = 65535  # tones and masks are held as 16-bit numbers


@dataclass(frozen=True)
class Labelled:
    """A picture with its lines."""

    tones: np.ndarray
    mask: np.ndarray
    points: Points

    @classmethod
    def of(cls, image: np.ndarray, mask: np.ndarray) -> Self:
        tones = np.rint(unit_range(without_unseen(image, None)[0]) * FULL).astype(np.uint16)
        return cls(tones, mask, centre_lines(mask))

    def __getitem__(self, window: tuple[slice, slice]) -> Self:
        corner = np.array([side.start or 0 for side in window[::-1]])
        points, mask = self.points.scaled(1, -corner), self.mask[window]
        inside = ((points.xy > -0.5) & (points.xy < np.array(mask.shape[::-1]) - 0.5)).all(1)
        return type(self)(self.tones[window], mask, points[inside])

    @cached_property
    def levels(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The tones and the mask at each size that the lift looks at."""
        copies = (halvings(image, None) for image in (self.tones, self.mask * np.uint16(FULL)))
        return [(tones, mask) for (tones, _), (mask, _) in zip(*copies)]

    def window(
        self, side: int, centre: complex, level: int, turn: complex
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, Points]:
        """A square around `centre`, at a halving, zoomed and turned by the factor `turn`.

        Returns its tones, its cover, where it lies within the picture, and its centre lines.
        """
        half = 0.5 + 0.5j
        shift = side * half - turn * np.round((centre + half) / 2**level) + (turn - 1) * half
        matrix = similarity(turn, shift)
        tones, cover = (
            cv2.warpAffine(image, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)
            / np.float32(FULL)
            for image in self.levels[level]
        )
        source = (places_in((side, side)) - shift) / turn + half
        rows, columns = self.levels[level][1].shape
        seen = (
            (source.real >= 0) & (source.real < columns) & (source.imag >= 0) & (source.imag < rows)
        )
        z = ((self.points.z + half) / 2**level - half) * turn + shift
        near = np.flatnonzero(np.abs(z - side * half) < 0.75 * side)
        points = self.points[near].scaled(abs(turn) / 2**level)
        points = replace(points, xy=as_xy(z[near]), theta=points.theta + np.angle(turn))
        return tones, cover * seen, seen, points


def centre_lines(mask: np.ndarray) -> Points:
    """Of a mask's lines, a pixel apart, and unbroken through their crossings."""
    fragments = untangle(trace_mask(fill_pinholes(np.ascontiguousarray(mask))))
    if not len(fragments):
        return fragments.points
    curves = string_curves(decompose(connect(fragments, LINES)))
    points = Points.of(as_xy(curves.z), curves.runs.tangents(curves.z, 3), width=curves.width)
    return points[curves.seen]


def random_example(
    pictures: Sequence[Labelled], zoom: float, rng: np.random.Generator, *, augment: bool = True
) -> Example:
    """A patch of one of the pictures, most often at the `zoom` that suits their lines."""
    picture = pictures[int(rng.integers(len(pictures)))]
    centre = complex(*rng.random(2) * picture.mask.shape[::-1])
    level = min(round(-np.log2(zoom)), len(picture.levels) - 1)
    if rng.random() > OWN_SIZE:
        level = int(rng.integers(len(picture.levels)))
    if len(picture.points) and rng.random() < ON_A_LINE:
        centre = rng.choice(picture.points.z) + complex(*rng.normal(0, PATCH / 6 * 2**level, 2))
    # The patch is kept within the picture, as far as it fits.
    size = np.array(picture.mask.shape[::-1])
    margin = np.minimum(0.4 * PATCH * 2**level, size / 2)
    centre = complex(*np.clip((centre.real, centre.imag), margin, size - margin))
    warped = augment and rng.random() < WARPED
    turn = np.exp(rng.uniform(-ZOOM, ZOOM) + 2j * np.pi * rng.random()) if warped else 1 + 0j
    tones, cover, seen, points = picture.window(PATCH, centre, level, turn)
    if augment and tones.ndim == 3 and rng.random() < GREYED:
        tones = tones.mean(2)
    example = example_of(network_input(tones, seen), points, cover)
    return example.turned(rng) if augment else example


def split(
    pictures: list[Labelled], rng: np.random.Generator
) -> tuple[list[Labelled], list[Labelled]]:
    """Those to train on and those to validate with. Both get lines."""
    marked = [k for k, picture in enumerate(pictures) if picture.mask.any()]
    if len(marked) * HELD_OUT < 1:
        rest, strips = zip(*map(_without_strip, pictures))
        return list(rest), list(strips)
    blank = [k for k in range(len(pictures)) if k not in marked]
    held = [k for of in (marked, blank) for k in rng.permutation(of)[: round(HELD_OUT * len(of))]]
    return [p for k, p in enumerate(pictures) if k not in held], [pictures[k] for k in held]


def _without_strip(picture: Labelled) -> tuple[Labelled, Labelled]:
    """Cut across the lines' longer extent, where a share `HELD_OUT` of them lies beyond."""
    mask = picture.mask
    places = np.argwhere(mask) if mask.any() else np.array([(0, 0), mask.shape])
    axis = int(np.ptp(places, axis=0).argmax())
    cut = int(np.quantile(places[:, axis], 1 - HELD_OUT))
    cut = min(max(cut, 1), mask.shape[axis] - 1)
    whole = slice(None)
    rest, strip = ((whole, s) if axis else (s, whole) for s in (slice(cut), slice(cut, None)))
    return picture[rest], picture[strip]
