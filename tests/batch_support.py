"""Drawings, a stand-in for real work, and ways to run both, for the tests of files and batches."""

import csv
import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from PIL import Image, ImageDraw

from grouping.batch import Job, Outcome, Settings, find_inputs, run_batch
from grouping.cli import main

VGROUP = [sys.executable, "-c", "from grouping.cli import main; main()"]


def cross(shift=0):
    """Two dark bars that cross, on white, 120 wide and 90 high."""
    image = Image.new("L", (120, 90), 255)
    pen = ImageDraw.Draw(image)
    pen.line([(10, 20 + shift), (110, 70)], fill=0, width=3)
    pen.line([(30, 80), (85, 10)], fill=0, width=3)
    return np.array(image)


def save(path, pixels=None, **how):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(cross() if pixels is None else pixels).save(path, **how)
    return path


def vgroup(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def statuses(out):
    return {Path(row["source"]).name: row["status"] for row in table(out / "summary.csv")}


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def notes(folder, texts):
    """Inputs for `obey`, which pass for pictures by their suffix."""
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def obey(task):
    """Copy the input's text into two files, and in between do what it says."""
    text = task.item.path.read_text()
    (task.folder / "first.csv").write_text(text)
    if text == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if text == "raise":
        raise ZeroDivisionError("on purpose")
    if text == "fill" and task.item.path.with_name(".full").exists():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    hold = task.item.path.with_name(".hold")
    if text == "hold" and hold.exists() and not hold.read_text():
        hold.write_text(str(os.getpid()))
        while hold.exists():
            time.sleep(0.02)
    (task.folder / "second.txt").write_text(f"{text} {task.options}")
    return Outcome({"letters": len(text)})


def run(names, out, options=None, listener=None, **settings):
    items = find_inputs(names, out).items
    return run_batch(items, Job("obey", obey, options or {}), Settings(out, **settings), listener)


def start(folder, out, **settings):
    """`obey` as a command of its own, in its own process group."""
    script = (
        "from pathlib import Path; from batch_support import *; from grouping.cli import _progress;"
        f"out = Path({str(out)!r}); found = find_inputs([{str(folder)!r}], out);"
        f"_progress.run(found, Job('obey', obey, {{}}), Settings(out, **{settings!r}))"
    )
    return launch("-c", script, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def launch(*words, **how):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    return subprocess.Popen(
        [sys.executable, *map(str, words)],
        env=environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # `make &` ignores it
        **how,
    )


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.02)
    return value
