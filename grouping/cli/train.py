"""`vgroup train`: images and their masks to a model that `segment` and `vessels` can use."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grouping.batch import find_inputs
from grouping.cli import _options
from grouping.cli._progress import sigterm_interrupts
from grouping.cli.vessels import matched
from grouping.core.choices import EPOCHS, LATERAL, LATERALS
from grouping.core.errors import InputError

if TYPE_CHECKING:
    from grouping.learn import Epoch

POOR_DICE = 0.5  # on the part held out; a model below it is not worth using


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--masks",
    type=click.Path(readable=False),
    multiple=True,
    required=True,
    metavar="PATH",
    help="Masks of the lines to find: a file, a folder or a pattern.",
)
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    metavar="MODEL",
    help="File for the model. The loss is plotted beside it, in MODEL.loss.png.",
)
@click.option(
    "--lateral",
    type=click.Choice(LATERALS),
    default=LATERAL,
    show_default=True,
    help="Lateral connections: none, learned ones, or the kernel of the layer's own filters.",
)
@click.option(
    "--epochs",
    type=_options.Count(min=1),
    default=EPOCHS,
    show_default=True,
    metavar="N",
    help="The most epochs. Training stops sooner if the loss on the part held out stops falling.",
)
@click.option(
    "--seed",
    type=_options.Count(min=0),
    default=0,
    show_default=True,
    metavar="N",
    help="Seed of the split and the augmentation.",
)
@_options.page(default=1, show_default=True)
@click.option("--overwrite", is_flag=True, help="Replace MODEL and its plot if they exist.")
def command(
    images: tuple[str, ...],
    masks: tuple[str, ...],
    out: Path,
    page: int,
    overwrite: bool,
    **options: Any,
) -> None:
    """Teach the shipped network your own kind of lines, for --model.

    IMAGES are files, folders or quoted patterns. Masks are matched to them by name, such as
    x_mask.png to x.jpg. An interrupted run keeps its best model. This needs PyTorch.

    \b
    Examples:
      vgroup train images/ --masks masks/ -o roots.npz
      vgroup segment new-images/ --model roots.npz
    """
    from grouping.batch.labelled import read_labelled
    from grouping.learn import train
    from grouping.learn.extra import require_torch

    require_torch("training", "onnx")
    plot = out.with_name(f"{out.name}.loss.png")
    for path in (out, plot):
        if os.path.lexists(path) and not overwrite:
            raise InputError(f"{path} exists; use another -o, or --overwrite to replace it")
    found = matched(find_inputs(images, out), {"mask": find_inputs(masks, out)})
    labelled = read_labelled(found.items, page)
    out.parent.mkdir(parents=True, exist_ok=True)

    history: list[Epoch] = []
    stopped = False
    try:
        with sigterm_interrupts(), ExitStack() as stack:
            train(*labelled, on_epoch=_keeper(out, history, options["epochs"], stack), **options)
    except KeyboardInterrupt:
        stopped = True
    _close(out, plot, history, stopped)


def _keeper(
    out: Path, history: list[Epoch], epochs: int, stack: ExitStack
) -> Callable[[Epoch], None]:
    """Store each best model at once, and show a bar in a terminal or else a line an epoch."""
    from grouping.io.models import write_model

    bar: Any = None
    if sys.stdout.isatty():
        bar = click.progressbar(length=epochs, show_pos=True, width=0, item_show_func=_scores)
        stack.enter_context(bar)

    def keep(epoch: Epoch) -> None:
        if epoch.best:
            write_model(out, epoch.best)
        history.append(epoch)
        if bar:
            bar.update(1, epoch)
        else:
            click.echo(f"[{epoch.number}/{epochs}] {_scores(epoch)}")

    return keep


def _scores(epoch: Epoch | None) -> str:
    return f"loss {epoch.validation_loss:.3f}, Dice {epoch.validation_dice:.3f}" if epoch else ""


def _close(out: Path, plot: Path, history: list[Epoch], stopped: bool) -> None:
    from grouping.plot.loss import loss_figure
    from grouping.plot.style import save

    kept = next((epoch for epoch in reversed(history) if epoch.best), None)
    if kept:
        save(loss_figure(history), plot)
        click.echo(
            f"Kept epoch {kept.number} of {len(history)} in {click.format_filename(out)}: "
            f"{_scores(kept)} on the part held out. See {click.format_filename(plot)}"
        )
    if stopped:
        click.echo(f"Stopped: interrupted{'' if kept else ' in the first epoch'}.", err=True)
        sys.exit(130)
    if kept and kept.validation_dice < POOR_DICE:
        click.echo("The model is poor: check the masks, or give more images or epochs.", err=True)
