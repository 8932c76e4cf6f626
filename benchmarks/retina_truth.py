"""Score a grouping of vessels against artery/vein reference labels, and draw known shapes.

The reference is red on arteries, blue on veins, green on both and white where unknown. Arteries
do not cross arteries, so the colours alone say which arms of a junction belong together. Each
score is a count: how many are right, of how many.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage as ndi
from scipy.optimize import linear_sum_assignment
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from skimage.morphology import skeletonize

EIGHT = np.ones((3, 3), bool)
NEAR, FAR = 4, 9  # px from a junction, on DRIVE: the part of each arm that is probed
Arm = tuple[np.ndarray, np.ndarray]  # rows and columns
Count = tuple[int, int]


@dataclass(frozen=True)
class Truth:
    crossings: list[list[Arm]]  # two arms of the artery, then two of the vein
    forks: list[list[Arm]]  # the three arms of a bifurcation
    artery_line: np.ndarray  # centre lines, without overlaps
    vein_line: np.ndarray


def read_truth(path: Path) -> Truth:
    red, green, blue = np.moveaxis(np.array(Image.open(path).convert("RGB")) > 127, -1, 0)
    both = green & ~red & ~blue
    alone = red & ~green & ~blue, blue & ~green & ~red
    scale = max(1.0, (min(red.shape) / 565) ** 0.75)
    near, far = NEAR * scale, FAR * scale

    crossings, forks, lines = [], [], []
    for seed, window in _spots(both, far):
        artery, vein = (
            _arms(own[window] | both[window], own, seed, window, near, far) for own in alone
        )
        if len(artery) == len(vein) == 2:
            crossings.append(artery + vein)
    for own in alone:
        line = skeletonize(own | both)
        lines.append(line & own)
        crowded = ndi.convolve(line.astype(np.uint8), EIGHT.astype(np.uint8)) > 3
        for seed, window in _spots(line & crowded, far):
            if len(arms := _arms(line[window], own, seed, window, near + 2, far + 2)) == 3:
                forks.append(arms)
    return Truth(crossings, forks, *lines)


def _spots(mask: np.ndarray, far: float) -> Iterator[tuple[np.ndarray, tuple[slice, ...]]]:
    labels, margin = ndi.label(mask, EIGHT)[0], int(far) + 12
    for number, box in enumerate(ndi.find_objects(labels), 1):
        window = tuple(slice(max(side.start - margin, 0), side.stop + margin) for side in box)
        yield labels[window] == number, window


def _arms(vessel, clear, seed, window, near, far) -> list[Arm]:
    """The pieces of `vessel` that leave `seed` and lie `near` to `far` px from it."""
    distance = ndi.distance_transform_edt(~seed)
    parts, _ = ndi.label(vessel & (distance <= far), EIGHT)
    ring, count = ndi.label(np.isin(parts, parts[seed & (parts > 0)]) & (distance > near), EIGHT)
    arms = []
    for number in range(1, count + 1):
        rows, columns = np.nonzero((ring == number) & clear[window])
        if len(rows) and distance[ring == number].max() > far - 1.5:
            arms.append((rows + window[0].start, columns + window[1].start))
    return arms


def spread(labels: np.ndarray, reach: float = 3.0) -> np.ndarray:
    """Lend each label to the unlabelled pixels within `reach`, to forgive a thin outline."""
    distance, nearest = ndi.distance_transform_edt(labels == 0, return_indices=True)
    return np.where(distance <= reach, labels[tuple(nearest)], 0)


def _labels_of(labels: np.ndarray, arms: list[Arm]) -> list[int]:
    return [int(np.bincount(labels[arm]).argmax()) for arm in arms]


def crossings_resolved(truth: Truth, labels: np.ndarray) -> Count:
    """Crossings at which each vessel keeps its label, and the two labels differ."""
    found = [_labels_of(labels, arms) for arms in truth.crossings]
    return sum(0 != a == b != c == d != 0 for a, b, c, d in found), len(found)


def _forks_with(truth: Truth, labels: np.ndarray, different: int) -> Count:
    found = [set(_labels_of(labels, arms)) for arms in truth.forks]
    return sum(len(fork) == different and 0 not in fork for fork in found), len(found)


def forks_kept(truth: Truth, labels: np.ndarray) -> Count:
    """Bifurcations whose three arms share one label."""
    return _forks_with(truth, labels, 1)


def forks_passed(truth: Truth, labels: np.ndarray) -> Count:
    """Bifurcations at which one vessel carries on and the branch is another."""
    return _forks_with(truth, labels, 2)


def purity(truth: Truth, labels: np.ndarray) -> Count:
    """Centre-line pixels that lie in a unit whose majority is of their own kind."""
    lines = truth.artery_line, truth.vein_line
    counts = np.array([np.bincount(labels[line], minlength=labels.max() + 1) for line in lines])
    return int(counts.max(0)[1:].sum()), int(counts.sum())


def kinds_right(truth: Truth, kinds: np.ndarray) -> Count:
    """Centre-line pixels of the right kind; `kinds` is 1 for artery and 2 for vein."""
    artery, vein = kinds[truth.artery_line], kinds[truth.vein_line]
    return int((artery == 1).sum() + (vein == 2).sum()), len(artery) + len(vein)


def places_matched(truth: np.ndarray, found: np.ndarray, reach: float = 5.0) -> Count:
    """Twice the places matched one to one, of all those in both lists: the share is F1."""
    close = cdist(truth, found) <= reach
    return 2 * int(close[linear_sum_assignment(close, maximize=True)].sum()), sum(close.shape)


def share(counts: Iterable[Count]) -> float:
    right, total = np.sum(list(counts), axis=0)
    return float(right / total) if total else float("nan")


def stroke(z: np.ndarray, width: float, side: int = 480) -> np.ndarray:
    """The pixels within half of `width` of a densely sampled curve x + iy."""
    near = np.zeros((side, side), np.uint8)
    line = np.column_stack([z.real, z.imag])
    cv2.polylines(near, [line.round().astype(np.int32)], False, 1, int(width) + 5)
    y, x = np.nonzero(near)
    near[y, x] = cKDTree(line).query(np.column_stack([x, y]))[0] <= width / 2
    return near > 0


def arc(start: complex, heading: float, length: float, sweep: float = 0.0) -> np.ndarray:
    """Points a quarter of a pixel apart, on an arc that turns by `sweep`."""
    turns = heading + np.linspace(0, sweep, int(4 * length))
    return start + np.cumsum(np.exp(1j * turns)) / 4
