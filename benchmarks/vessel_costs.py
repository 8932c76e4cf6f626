"""Time and memory of `vgroup vessels`, and the ridge filter that it is compared with."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from skimage.filters import sato
from skimage.morphology import skeletonize

VGROUP = Path(sys.executable).with_name("vgroup")


def ridge_skeleton(photo: np.ndarray) -> np.ndarray:
    """What a user would assemble from scikit-image: centre lines, with nothing grouped."""
    ridges = sato(photo[..., 1] / 255, np.array([1, 1.5, 2, 3, 4]) * (len(photo) / 584) ** 0.7)
    return skeletonize(ridges > np.quantile(ridges, 0.9))


def command_seconds(paths: list[Path]) -> float:
    with tempfile.TemporaryDirectory() as out:
        command = [
            VGROUP,
            "vessels",
            *paths,
            "-j",
            "1",
            "-o",
            out,
        ]
        before = sum(os.times()[2:4])
        subprocess.run(command, check=True, capture_output=True)
        return sum(os.times()[2:4]) - before


def peak_mib(path: Path) -> float:
    """Under a small parent, since a child's peak starts at its parent's size."""
    parent = (
        "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-c", parent, VGROUP, "vessels", path, "-o", out]
        return float(subprocess.run(command, check=True, capture_output=True).stdout)
