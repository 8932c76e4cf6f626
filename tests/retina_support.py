"""A drawn eye with its truth, and plain shapes of known size."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from benchmarks.retina_truth import arc, stroke

SIDE = 480
DISC, DISC_RADIUS = 205 + 240j, 34
WIDTHS = (5, 7, 6, 5, 4, 6, 5, 7, 4, 5, 6, 6)


@dataclass(frozen=True)
class Eye:
    photo: np.ndarray
    mask: np.ndarray
    av: np.ndarray  # red, blue, and green for both
    field: np.ndarray
    disc: np.ndarray
    trunks: list  # (centre line, kind), from the disc outward
    branches: list  # (centre line, kind); branch k leaves trunk k and crosses trunk k + 1


@cache
def eye():
    """Six arteries and six veins of WIDTHS, in turn round the disc."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:SIDE, :SIDE]
    from_centre, from_disc = np.hypot(x - 240, y - 240), np.abs(x + 1j * y - DISC)
    field = from_centre < 228
    trunks, branches = [], []
    drawn = {"artery": np.zeros_like(field), "vein": np.zeros_like(field)}
    for k in range(12):
        kind, heading = ("artery", "vein")[k % 2], 0.1 + k * np.pi / 6
        line = arc(DISC + 20 * np.exp(1j * heading), heading, 300, 0.25)
        trunks.append((line[np.abs(line - (240 + 240j)) < 218], kind))
        branches.append((arc(line[4 * 92], heading + 1.45, 125, -0.35), kind))
        drawn[kind] |= stroke(trunks[-1][0], WIDTHS[k])
    branches = branches[:3]
    for line, kind in branches:
        drawn[kind] |= stroke(line, 3)

    artery, vein = drawn["artery"] & field, drawn["vein"] & field
    light = (1 - 0.4 * (from_centre / 228) ** 2) * (1 + 0.2 * (x / SIDE - 0.5))
    colour = np.where((from_disc < DISC_RADIUS)[..., None], [235, 190, 110], [190, 100, 45])
    colour = colour * np.where(artery[..., None], [0.96, 0.76, 0.9], 1)
    colour = colour * np.where(vein[..., None], [0.8, 0.66, 0.9], 1)
    photo = cv2.GaussianBlur(colour * (light * field)[..., None], (0, 0), 0.8)
    photo = (photo + rng.normal(3, 1.2, photo.shape)).clip(0, 255).astype(np.uint8)
    av = np.dstack([artery & ~vein, artery & vein, vein & ~artery]) * np.uint8(255)
    return Eye(photo, artery | vein, av, field, from_disc < DISC_RADIUS, trunks, branches)


def label_at(labels, z):
    return int(labels[round(z.imag), round(z.real)])


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())
