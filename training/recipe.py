"""What every recipe does: seed, descend with checkpoints, and write the weights."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
import torch

from grouping.learn.descent import Descent
from grouping.learn.exchange import exported
from training.pictures.chance import Chance

STAGE = 500  # steps between checkpoints

Plan = tuple[Descent, Callable[[Chance], Iterator[Sequence[Any]]]]  # and its endless batches


def recipe(name: str, steps: int) -> Callable[[Callable[[Path, int], Plan]], click.Command]:
    """The command that makes the shipped network `name`, from a plan for some eyes and steps."""

    def command(plan: Callable[[Path, int], Plan]) -> click.Command:
        @click.command(help=plan.__doc__)
        @click.argument("eyes", type=click.Path(exists=True, file_okay=False, path_type=Path))
        @click.option("--steps", default=steps, show_default=True)
        @click.option("--seed", default=0, show_default=True)
        @click.option("--checkpoint", default=f"build/{name}.pt", type=Path, show_default=True)
        @click.option("--out", default=f"grouping/{name}.onnx", type=Path, show_default=True)
        def main(eyes: Path, steps: int, seed: int, checkpoint: Path, out: Path) -> None:
            torch.set_num_threads(1)
            cv2.setNumThreads(1)
            torch.manual_seed(seed)
            descent, batches = plan(eyes, steps)
            if checkpoint.exists():
                descent.restore(torch.load(checkpoint, weights_only=True))
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            _descend(descent, batches(Chance([seed, descent.done])), checkpoint)
            out.write_bytes(exported(descent.mean).onnx)

        return main

    return command


def _descend(descent: Descent, batches: Iterator[Sequence[Any]], checkpoint: Path) -> None:
    while descent.done < descent.steps:
        start, losses = time.perf_counter(), []
        for batch in islice(batches, min(STAGE, descent.steps - descent.done)):
            torch.set_flush_denormal(True)
            losses.append(descent.step(batch))
            torch.set_flush_denormal(False)  # k-d trees crash with it
        torch.save(descent.state(), checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
        seconds = time.perf_counter() - start
        print(f"{descent.done} loss {np.mean(losses):.5f} in {seconds:.0f} s", flush=True)
