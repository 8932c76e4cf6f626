"""Options that several commands share, so that each has one name and one meaning."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


class Number(click.FloatRange):
    """A range of floats that also shuts out NaN and infinity."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


POSITIVE = Number(min=0, min_open=True)

out = click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="vgroup-out",
    show_default=True,
    metavar="DIR",
    help="Folder for the results.",
)
page = click.option(
    "--page",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Page of a stack or frame of an animation, from 1.  [default: 1]",
)
pixel_size = click.option(
    "--pixel-size-um",
    type=POSITIVE,
    metavar="UM",
    help="Side of a pixel in micrometres. Adds columns in micrometres.",
)


def _model_option(_context: click.Context, _option: click.Parameter, path: str | None) -> Any:
    """Read here, so that a wrong file is one error, and not one for every image."""
    if path is None:
        return None
    from grouping.io.models import model_option

    return model_option(path)


model = click.option(
    "--model",
    type=click.Path(dir_okay=False, readable=False),
    callback=_model_option,
    metavar="MODEL",
    help="Find the lines with this model from `vgroup train`. Needs PyTorch.",
)
_BATCH = (
    out,
    click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Images worked on at once.  [default: the usable cores, within the free memory]",
    ),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Send the work to this Dask scheduler, whose workers share this file system.",
    ),
    click.option("--tables-only", is_flag=True, help="Keep only the CSV tables, to save disk."),
    click.option(
        "--overwrite",
        is_flag=True,
        help="Redo finished images, and replace files in the way that vgroup did not write.",
    ),
)


def batch(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of a batch, which `command` receives together as `settings`."""

    @functools.wraps(command)
    def with_settings(**options: Any) -> None:
        from dataclasses import fields

        from grouping.batch import Settings

        settings = Settings(**{field.name: options.pop(field.name) for field in fields(Settings)})
        if settings.jobs and settings.scheduler:
            raise click.UsageError("--jobs is for this machine; a cluster's size is its own")
        command(settings=settings, **options)

    for option in reversed(_BATCH):
        with_settings = option(with_settings)  # type: ignore[assignment]
    return with_settings
