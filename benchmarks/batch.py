"""How a batch scales: with jobs, in memory, on resuming, and on disk.

    python -m benchmarks.batch [--images 1000] [--data DIR]

The images are drawn here, or are copies of the DRIVE vessel masks under DIR. The gain from two
jobs is in wall-clock time, so it needs two idle cores; "cores they got" tells if it had them.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import psutil

from grouping.io import write_png

VGROUP = [sys.executable, "-c", "from grouping.cli import main; main()"]
SIDE = 560  # px, as a DRIVE image
CURVES = 20


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    mib: list[float]  # of all its processes together, as each image was finished


def drawing(rng: np.random.Generator) -> np.ndarray:
    """Wandering curves that cross."""
    heading = rng.uniform(0, 2 * np.pi, (CURVES, 1)) + rng.normal(0, 0.1, (CURVES, 60)).cumsum(1)
    steps = 6 * np.stack([np.cos(heading), np.sin(heading)], axis=2)
    curves = rng.uniform(0.2 * SIDE, 0.8 * SIDE, (CURVES, 1, 2)) + steps.cumsum(1)
    return cv2.polylines(np.zeros((SIDE, SIDE), np.uint8), curves.astype(np.int32), False, 255, 2)


def fill(folder: Path, count: int, data: Path | None) -> None:
    folder.mkdir()
    if data is None:
        rng = np.random.default_rng(0)
        for number in range(count):
            write_png(folder / f"{number}.png", drawing(rng))
    else:
        masks = sorted((data / "retina/DRIVE/vessels").iterdir())
        for number, mask in zip(range(count), cycle(masks)):
            shutil.copyfile(mask, folder / f"{number}{mask.suffix}")


def segment(images: Path, out: Path, *options: str) -> Run:
    start, cpu, mib = time.perf_counter(), _children_cpu(), []
    command = [*VGROUP, "segment", str(images), "-o", str(out), *options]
    with psutil.Popen(command, stdout=subprocess.PIPE) as main:
        family: list[psutil.Process] = []
        for _ in main.stdout:
            with suppress(psutil.NoSuchProcess):  # the workers leave before the last lines
                family = family or [main, *main.children()]
                mib.append(sum(one.memory_info().rss for one in family) / 2**20)
    if main.returncode:
        raise SystemExit("vgroup segment failed")
    return Run(time.perf_counter() - start, _children_cpu() - cpu, mib)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def kilobytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1000


def measure(count: int, data: Path | None = None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        images, one, two = (Path(scratch, name) for name in ("images", "one", "two"))
        fill(images, count, data)
        first = segment(images, one, "--jobs", "1")
        again = segment(images, one, "--jobs", "1")
        parallel = segment(images, two, "--jobs", "2")
        tenth = max(1, count // 10)
        return {
            "seconds with 1 job": first.seconds,
            "2 jobs, times as fast": first.seconds / parallel.seconds,
            "2 jobs, cores they got": parallel.cpu_seconds / parallel.seconds,
            "2 jobs, CPU time over 1 job's": parallel.cpu_seconds / first.cpu_seconds,
            "peak MiB in the first tenth": max(first.mib[:tenth]),
            "peak MiB in the last tenth": max(first.mib[-tenth - 1 :]),
            "resuming, % of the first run": 100 * again.seconds / first.seconds,
            "kB an image": kilobytes(one) / count,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--data", type=Path, help="the folder that holds retina/DRIVE")
    options = parser.parse_args()
    for name, value in measure(options.images, options.data).items():
        print(f"{name:32}{value:8.2f}")


if __name__ == "__main__":
    main()
