"""How much of the silhouettes hidden in abutting gratings (Fan and Zeng 2023) is recovered."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage as ndi
from scipy.spatial import cKDTree
from skimage.measure import find_contours

import grouping
from grouping.stimuli.scores import near

TOLERANCE = 3.0  # px between the outline and an induced contour
CROSSING = 30.0  # degrees at least between the outline and the lines
FRAME = 3  # px; outline this near the image's border has no lines beyond it


def recovered(grating: np.ndarray, silhouette: np.ndarray) -> tuple[float, float]:
    """The share of the crossing outline that induced units trace, and the share of them on it."""
    loops = find_contours(ndi.gaussian_filter(silhouette.astype(float), 1.0), 0.5)
    outline = np.concatenate(loops)[:, ::-1]
    steps = np.concatenate([np.gradient(loop @ (1j, 1)) for loop in loops])
    crosses = np.abs(np.sin(np.angle(steps) - line_angle(grating))) > np.sin(np.radians(CROSSING))
    inside = ((outline > FRAME) & (outline < np.array(grating.shape[::-1]) - 1 - FRAME)).all(1)

    induced = [unit for unit in grouping.segment(grating).units if unit.kind == "induced"]
    if not induced:
        return 0.0, np.nan
    recall = np.average(near(outline, induced, TOLERANCE), weights=abs(steps) * (crosses & inside))
    traced = np.concatenate([unit.points for unit in induced])
    return float(recall), float(np.mean(cKDTree(outline).query(traced)[0] <= TOLERANCE))


def line_angle(grating: np.ndarray) -> float:
    """The direction of the lines, from the strongest spatial frequency."""
    spectrum = np.abs(np.fft.fft2(grating - grating.mean()))
    down, across = np.meshgrid(*map(np.fft.fftfreq, grating.shape), indexing="ij")
    peak = spectrum.argmax()
    return float(np.arctan2(down.flat[peak], across.flat[peak]) + np.pi / 2)


def each_grating(folder: Path) -> Iterator[tuple[str, str, float, float]]:
    """Grating, silhouette and both shares, for the folders beside `silhouettes`."""
    for path in sorted(folder.glob("ag_*/*.png")):
        grating, silhouette = (
            np.array(Image.open(file).convert("L"))
            for file in (path, folder / "silhouettes" / path.name)
        )
        yield path.parent.name, path.stem.split("__")[0], *recovered(grating, silhouette < 128)
