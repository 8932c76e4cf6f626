"""Boundary F on photographs that people have traced (BSDS500, Arbelaez et al. 2011)."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.ndimage import distance_transform_edt
from skimage.morphology import thin

import grouping
from grouping.io import read_image

SLACK = 0.0075  # of the diagonal; any pixel this near matches, which is kinder than one to one
LEVELS = 20


def boundary_f(strengths: list[np.ndarray], tracings: list[np.ndarray]) -> float:
    """The best F over one threshold for all images. A tracing counts the people at each pixel."""
    drawn = np.concatenate([strength[strength > 0] for strength in strengths])
    if not len(drawn):
        return 0.0
    levels = np.quantile(drawn, np.linspace(0, 0.95, LEVELS))
    tally = np.zeros((LEVELS, 4))
    for strength, votes in zip(strengths, tracings):
        slack, line = SLACK * np.hypot(*strength.shape), thin(strength > 0)
        near_truth = distance_transform_edt(votes == 0) <= slack
        for row, level in zip(tally, levels):
            found = line & (strength >= level)
            near = distance_transform_edt(~found) <= slack if found.any() else found
            row += (found & near_truth).sum(), found.sum(), votes[near].sum(), votes.sum()
    precision, recall = tally[:, 0] / np.maximum(tally[:, 1], 1), tally[:, 2] / tally[:, 3]
    return float(np.max(2 * precision * recall / (precision + recall + 1e-12)))


def _tracings(folder: Path) -> list[np.ndarray]:
    people = (loadmat(path)["groundTruth"][0] for path in sorted(folder.glob("boundaries/*")))
    return [np.sum([one["Boundaries"][0, 0] > 0 for one in all_], axis=0) for all_ in people]


def photograph_f(folder: Path, features: str = "auto") -> float:
    """F of the units' saliences, for a folder with `images` and their `boundaries`."""
    strengths = []
    for path in sorted((folder / "images").iterdir()):
        result = grouping.segment(read_image(path), features=features)
        strengths.append(np.array([0, *(unit.salience for unit in result.units)])[result.labels])
    return boundary_f(strengths, _tracings(folder))


def gpb_f(folder: Path) -> float:
    """The same for the published maps in `gpb`, which have a cell between each two pixels."""
    maps = [loadmat(path)["ucm2"][2::2, 2::2] for path in sorted(folder.glob("gpb/*"))]
    return boundary_f(maps, _tracings(folder))
