"""Illusory figures, paths in clutter, hidden silhouettes, photographs, and their cost.

python -m benchmarks.illusions [--data DIR] [PART ...]

Without the data folder, only what the project draws itself is measured.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.boundaries import gpb_f, photograph_f
from benchmarks.gratings import each_grating
from benchmarks.settings import SETTINGS
from grouping import segment, stimuli
from grouping.demos.psychophysics import detection_curve
from grouping.io import read_image
from grouping.stimuli.scores import near, overlap

Figures = Iterator[tuple[str, float]]
SAMPLE = Path(__file__).parents[1] / "samples" / "crossing.png"


def polygons(data: Path | None, trials: int, seed: int) -> Figures:
    """Kanizsa polygons of random size, turn, support, contrast and noise."""
    rng = np.random.default_rng(seed)

    def share(top: int | None, least: float, **fixed: object) -> float:
        seen = []
        for k in range(trials):
            drawn = {
                "sides": 3 + k % 3,
                "size": int(rng.integers(200, 700)),
                "turn": rng.uniform(0, 360),
                "support": rng.uniform(0.4, 0.5 if "outline" in fixed else 0.7),
                "contrast": rng.choice([-1, 1]) * rng.uniform(0.3, 1),
                "noise": rng.choice([0, 4]),
                "misalignment": rng.uniform(-55, 55) * (k % 2) if "control" in fixed else 0,
            }
            display = stimuli.kanizsa(**drawn | fixed, seed=k)
            outline = (*display.truth.curves, display.truth.points)[0]
            seen.append(
                any(overlap(u, outline) > least for u in segment(display.image).units[:top])
            )
        return float(np.mean(seen))

    yield "figure is unit 1", share(1, 0.9)
    yield "with mixed contrast", share(1, 0.9, mixed=True)
    yield "with sides that bulge by 10°", share(1, 0.9, bulge=10)
    yield "with an outline, in the top 2", share(2, 0.9, sides=3, outline=True)
    yield "figure seen in controls", share(None, 0.5, control=True)
    if data:
        right = []
        for case in json.loads((data / "illusions.json").read_text()):
            units = segment(read_image(data / "illusions" / case["file"])).units[: case.get("top")]
            best = max((overlap(unit, np.array(case["corners"])) for unit in units), default=0)
            right.append(best > 0.85 if case["seen"] else best < 0.5)
        yield "other people's figures", float(np.mean(right))


def settings(data: Path | None, trials: int, seed: int) -> Figures:
    """The figure is closed and among the first six units; and never in a control."""
    controls = []
    for name, setting in SETTINGS.items():
        rng, seen = np.random.default_rng(seed), []
        for k in range(trials + trials // 4):
            display = {"sides": 3 + k % 2, "size": int(rng.integers(200, 600)), "seed": k}
            display |= {"turn": rng.uniform(0, 360), "support": rng.uniform(0.4, 0.7)}
            display |= {
                "contrast": rng.choice([-1, 1]) * rng.uniform(0.4, 1),
                "noise": 3 * (k % 3 == 0),
            }
            image, outline = setting(rng, display | {"control": k >= trials})
            seen.append(max((overlap(u, outline) for u in segment(image).units[:6]), default=0))
        yield name, float(np.mean(np.array(seen[:trials]) > 0.85))
        controls += seen[trials:]
    yield "seen in their controls", float(np.sum(np.array(controls) > 0.5) / max(len(controls), 1))


def paths(data: Path | None, trials: int, seed: int) -> Figures:
    """Choosing the display with the path, and how well unit 1 covers it."""
    for name, draw in (("Gabor", stimuli.gabor_path), ("dash", stimuli.dash_path)):
        for bend, right in zip(*detection_curve((15, 30, 45), trials=trials, seed=seed, draw=draw)):
            yield f"{name} path chosen at {bend}°", right.mean()
    scores = []
    for own in np.random.default_rng(seed).integers(2**32, size=trials):
        display = stimuli.gabor_path(seed=own)
        result = segment(display.image)
        first = result.units[:1]
        taken = near(result.points.xy, first, 4).sum()
        scores.append(2 * near(display.truth.points, first, 4).sum() / (taken + 12))
    yield "F1 of unit 1 and the path at 15°", float(np.mean(scores))


def gratings(data: Path | None, trials: int, seed: int) -> Figures:
    """The share of each outline that is recovered where it crosses the lines."""
    if not data:
        return
    groups, precisions = defaultdict(list), []
    for grating, silhouette, recall, precision in each_grating(data / "gratings"):
        yield f"{grating} {silhouette}", recall
        for group in (grating, silhouette, "all gratings"):
            groups[group].append(recall)
        precisions.append(precision)
    for group, recalls in sorted(groups.items()):
        yield f"mean of {group}", float(np.mean(recalls))
    yield "induced contour that lies on an outline", float(np.nanmean(precisions))


def photos(data: Path | None, trials: int, seed: int) -> Figures:
    if data:
        yield "boundary F", photograph_f(data / "photos")
        yield "the same with --features edges", photograph_f(data / "photos", "edges")
        if (data / "photos/gpb").exists():
            yield "the same for gPb's published maps", gpb_f(data / "photos")


def speed(data: Path | None, trials: int, seed: int) -> Figures:
    """CPU time of 512 px displays, beside that of a DRIVE photograph."""
    images = {
        draw.__name__: draw(seed=seed).image
        for draw in (
            stimuli.kanizsa,
            stimuli.ehrenstein,
            stimuli.abutting_grating,
            stimuli.gabor_path,
        )
    }
    if data:
        images["DRIVE photograph"] = read_image(min((data / "retina/DRIVE/images").iterdir()))
    for name, image in images.items():
        seconds = []
        for _ in range(min(trials, 5) + 1):
            start = time.process_time()
            segment(image)
            seconds.append(time.process_time() - start)
        yield f"ms for {name}", 1000 * min(seconds)


def gallery(data: Path | None, trials: int, seed: int) -> Figures:
    """CPU time of `vgroup demo all`, beside one cold `vgroup segment`."""
    cold = min(_command_seconds("segment", str(SAMPLE)) for _ in range(min(trials, 3)))
    whole = _command_seconds("demo", "all")
    yield "seconds for one cold segment", cold
    yield "demo all, in cold runs", whole / cold


def _command_seconds(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        before = sum(os.times()[2:4])
        command = [Path(sys.executable).with_name("vgroup"), *arguments, "-o", out]
        subprocess.run(command, check=True, capture_output=True)
        return sum(os.times()[2:4]) - before


PARTS = {
    part.__name__: part for part in (polygons, settings, paths, gratings, photos, speed, gallery)
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, help="holds illusions, gratings, photos and retina")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    with threadpool_limits(1):
        for part in options.parts or PARTS:
            for name, value in PARTS[part](options.data, options.trials, options.seed):
                print(f"{part:10}{name:42}{value:8.3f}", flush=True)


if __name__ == "__main__":
    main()
