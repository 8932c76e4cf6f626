"""CPU time and peak memory of every command and public function, at three sizes.

    python -m benchmarks.scaling [WORD ...]

The sizes are small, usual, and ten times the usual pixels. Words pick the rows that hold them.
Each cell is a fresh process, so commands include their start-up and functions do not.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
import numpy as np

import grouping
from grouping.core.choices import FEATURES, KERNELS, METHODS
from grouping.core.correction import Correction

SIDES = (200, 640, 2024)
HUGE_SIDE = 10_000
Function = Callable[[np.ndarray], object]


def _call(module: str, name: str, *arguments: Any, **options: Any) -> object:
    return getattr(import_module(f"grouping.{module}"), name)(*arguments, **options)


def _group_points(image: np.ndarray) -> object:
    """Of as many points as the image has ink."""
    y, x = np.nonzero(image[::4] > 0)
    return grouping.group_points(grouping.Points.of(np.c_[x, 4 * y], np.zeros(len(x))))


def _stacked(image: np.ndarray, count: int, axes: str) -> object:
    """Each plane holds a band of the picture's lines."""
    band = np.arange(len(image))[:, None] * count // len(image)
    ground = np.random.default_rng(0).permuted(image).clip(*np.percentile(image, [10, 90]))
    planes = [np.where(band == k, image, ground).astype(np.uint8) for k in range(count)]
    return grouping.segment(grouping.Stack.of(planes, axes))


def _corrected(image: np.ndarray) -> object:
    result = grouping.segment(image)
    edits = [Correction("part", "", u.id, *u.points[len(u.points) // 2]) for u in result.units[:20]]
    return _call("curves.corrections", "corrected", result, edits)


def _functions() -> dict[str, tuple[str, Function]]:
    """By name: the picture, and what is called on it."""
    kinds = ["drawing", "noisy lines", "photograph", "Kanizsa", "Gabor field"]
    kinds += ["noise", "dense texture", "one long curve", "tiny pieces"]
    segment = partial(_call, "pipeline", "segment")
    rows = {f"segment(), {kind}": (kind, segment) for kind in kinds}
    for option, values in (("features", FEATURES), ("kernel", KERNELS), ("method", METHODS)):
        for value in values[1:]:
            rows[f"segment({option}={value})"] = ("drawing", partial(segment, **{option: value}))
    return rows | {
        "segment(), 16 slices": ("noisy lines", lambda image: _stacked(image, 16, "ZYX")),
        "segment(), 4 channels": ("noisy lines", lambda image: _stacked(image, 4, "CYX")),
        "segment() and its tables": ("drawing", lambda image: segment(image).summary),
        "segment() and 20 corrections": ("drawing", _corrected),
        "group_points()": ("tiny pieces", _group_points),
        "retina.analyse(photo)": ("fundus", partial(_call, "retina", "analyse")),
        "retina.analyse(mask)": (
            "drawing",
            lambda image: _call("retina", "analyse", None, image < 128),
        ),
        "cortex.restore()": ("noisy lines", partial(_call, "cortex.restore", "restore")),
    }


# The picture, or None if the command takes none, and the words.
# {} stands for the picture's file, and {copy} for a copy of it.
COMMANDS = [
    (None, "--help"),
    (None, "kernel"),
    (None, "demo kanizsa-triangle"),
    (None, "demo all"),
    ("drawing", "segment {}"),
    ("noisy lines", "segment {}"),
    ("photograph", "segment {}"),
    ("noise", "segment {}"),
    ("drawing", "segment {} --explain"),
    ("noisy lines", "segment {} --restore"),
    ("fundus", "vessels {}"),
    *(
        ("photograph", f"cortex {name} {{}}")
        for name in ("cells", "metric", "restore", "retinotopy", "winner")
    ),
    *([("one long curve", "train {} --masks {copy} --epochs 1")] if find_spec("torch") else []),
]
HUGE = {f"vgroup segment, {kind}" for kind in ("drawing", "noisy lines", "photograph", "noise")}
HUGE |= {"vgroup vessels, fundus"}


def _run(*words: str) -> tuple[float, float, str, bool]:
    """CPU seconds, peak MiB, the last line printed, and whether the process succeeded."""
    quiet = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=quiet
    ) as process:
        lines = process.stdout.read().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, "".join(lines[-1:]), not status


def _picture(folder: Path, kind: str, side: int) -> str:
    """Drawn in another process, since a child's peak memory starts at its parent's."""
    if not (path := folder / f"{kind} {side}.png").exists():
        _run(sys.executable, "-m", __spec__.name, "--draw", kind, str(side), str(path))
    return str(path)


def _cell(seconds: float, peak: float, line: str, succeeded: bool) -> str:
    return f"{seconds:.2f} s, {peak:.0f} MiB" if succeeded else f"failed: {line}"


def _function_cell(name: str, path: str) -> str:
    _, peak, line, succeeded = _run(sys.executable, "-m", __spec__.name, "--call", name, path)
    seconds, _, refused = line.partition(" ")
    return _cell(float(seconds) if succeeded else 0, peak, line, succeeded) + f" {refused}".rstrip()


def _command_cell(words: str, path: str) -> str:
    with tempfile.TemporaryDirectory() as out:
        copy = shutil.copy(path, out) if path else ""
        arguments = [word.format(path, copy=copy) for word in words.split()]
        arguments += ["-o", f"{out}/out"] * (words != "--help")
        return _cell(*_run(str(Path(sys.executable).with_name("vgroup")), *arguments))


def _time_one_call(name: str, path: str) -> None:
    function, image = _functions()[name][1], _call("io", "read_image", path)
    refused = ""
    for pixels in (image[:96, :96], image):  # the first call imports, and builds the kernel
        start = time.process_time()
        try:
            function(pixels)
        except grouping.InputError:
            refused = "(refused)" * (pixels is image)
    click.echo(f"{time.process_time() - start} {refused}")


@click.command(help=__doc__)
@click.argument("words", nargs=-1)
@click.option("--sides", nargs=3, default=SIDES, show_default=True, help="Of the pictures, in px.")
@click.option("--call", nargs=2, hidden=True)
@click.option("--draw", nargs=3, hidden=True)
def main(words: tuple[str, ...], sides: tuple[int, ...], call: Any, draw: Any) -> None:
    if call:
        return _time_one_call(*call)
    if draw:
        picture = import_module("benchmarks.scaling_inputs").PICTURES[draw[0]](int(draw[1]))
        return _call("io", "write_png", Path(draw[2]), picture)

    rows = {name: (kind, partial(_function_cell, name)) for name, (kind, _) in _functions().items()}
    for kind, command in COMMANDS:
        name = "vgroup " + re.sub(r" {\w*}", "", command) + (f", {kind}" if kind else "")
        rows[name] = (kind, partial(_command_cell, command))
    click.echo("| | " + " | ".join(f"{side} px" for side in sides) + " |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (kind, cell) in rows.items():
            if words and not any(word in name for word in words):
                continue
            cells = (
                [cell(_picture(Path(folder), kind, side)) for side in sides]
                if kind
                else [cell(""), "", ""]
            )
            click.echo(f"| {name} | " + " | ".join(cells) + " |")
            if name in HUGE and sides == SIDES:
                huge = cell(_picture(Path(folder), kind, HUGE_SIDE))
                click.echo(f"| {name}, 100 megapixels | | | {huge} |")


if __name__ == "__main__":
    main()
