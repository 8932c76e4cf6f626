"""Thin a mask to its centre line, touching only its foreground."""

from dataclasses import dataclass

import cv2
import numpy as np

# The eight neighbours as (dx, dy), anticlockwise on the screen from the east.
NEIGHBOURS = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])


def _tables() -> tuple[np.ndarray, np.ndarray]:
    """By neighbourhood code: whether each pass deletes the pixel, and which way is inward.

    The conditions are those of Guo and Hall (1989), algorithm A1.
    """
    x = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
    side, corner, next_side = x[:, ::2], x[:, 1::2], np.roll(x, -2, axis=1)[:, ::2]
    simple = (~side & (corner | next_side)).sum(1) == 1
    crowd = np.minimum((side | corner).sum(1), (corner | next_side).sum(1))
    spare = simple & (crowd >= 2) & (crowd <= 3)
    first = ~((x[:, 1] | x[:, 2] | ~x[:, 7]) & x[:, 0])
    second = ~((x[:, 5] | x[:, 6] | ~x[:, 3]) & x[:, 4])
    compass = NEIGHBOURS / np.hypot(*NEIGHBOURS.T)[:, None]
    inward = np.where(x, x @ compass @ compass.T, -np.inf).argmax(1)
    return np.array([spare & first, spare & second]), inward


_DELETES, _INWARD = _tables()


@dataclass(frozen=True)
class Thinned:
    """Pixels are flat indices into the mask."""

    centre: np.ndarray  # the centre line's pixels, ascending
    pixels: np.ndarray  # every pixel of the mask
    owner: np.ndarray  # for each of those, the place in `centre` that it was peeled toward


def neighbour_codes(flat: np.ndarray, pixels: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """A bit for each of the `steps` from each pixel, of a flat 0/1 image whose border is empty."""
    least = int(steps.min())
    corner, codes = pixels + least, np.zeros(len(pixels), np.uint8)
    for step in steps[::-1].tolist():
        codes += codes
        codes += flat[step - least :].take(corner)
    return codes


def _neighbours_for(mask: np.ndarray) -> np.ndarray:
    """NEIGHBOURS, mirrored and swapped to follow the mask's own axes.

    Thinning favours two sides of a line. With the sides named by the mask's moments, a turned or
    mirrored mask gives the turned or mirrored centre line.
    """
    moments = cv2.moments(mask)
    axes = NEIGHBOURS if moments["mu20"] >= moments["mu02"] else NEIGHBOURS[:, ::-1]
    return axes * np.where([moments["mu30"] < 0, moments["mu03"] < 0], -1, 1)


def thin(mask: np.ndarray, pixels: np.ndarray, depth: np.ndarray) -> Thinned:
    """Peel a 0/1 mask with an empty border in order of the `depth` of its flat `pixels`."""
    stride, flat = mask.shape[1], mask.ravel().copy()
    steps = _neighbours_for(mask) @ (1, stride)
    layer = (depth + 0.5).astype(np.uint16)
    pixels = pixels[np.argsort(layer, kind="stable")]
    layers = np.split(pixels, np.cumsum(np.bincount(layer))[:-1])[:0:-1]

    active, peeled, idle = pixels[:0], [], False
    while layers or not idle:
        if layers:
            active = np.concatenate([active, layers.pop()])
        before = len(active)
        for deletes in _DELETES:
            codes = neighbour_codes(flat, active, steps)
            gone = deletes.take(codes)
            rows = gone.nonzero()[0]
            if not len(rows):
                continue
            lost = active.take(rows)
            flat[lost] = 0
            peeled.append((lost, lost + steps[_INWARD].take(codes[rows])))
            active = active.compress(~gone)
        idle = len(active) == before

    centre = np.sort(active)
    owner = np.empty(flat.size, np.int32)
    owner[centre] = np.arange(len(centre))
    for lost, inward in reversed(peeled):
        owner[lost] = -1
        owner[lost] = owner[inward]
        # The inward neighbour went in the same pass: any that outlived this one will do.
        orphans = lost[owner[lost] < 0]
        if len(orphans):
            around = orphans[:, None] + steps
            owner[orphans] = owner[orphans + steps[flat[around].argmax(1)]]
        flat[lost] = 1
    return Thinned(centre, pixels, owner[pixels].astype(np.intp))
