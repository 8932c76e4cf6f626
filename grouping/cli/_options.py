"""Options that several commands share, so that each has one name and one meaning."""

import functools
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from grouping.core.choices import KERNELS, LONGEST, METHODS
from grouping.io.formats import PICTURE_SUFFIXES, TABLE_SUFFIXES

_FILE_SUFFIXES = PICTURE_SUFFIXES | TABLE_SUFFIXES | {".json", ".html", ".pdf"}


class Number(click.FloatRange):
    """A range of floats that also shuts out NaN and infinity."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class Count(click.IntRange):
    name = "whole number"


class _Folder(click.Path):
    """A folder to write to, unless its name would put the results where nobody expects them."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # as from an unset variable
            self.fail("the name is empty.", param, ctx)
        # A shell leaves the ~ of --out=~/results as it is.
        path = Path(os.fsdecode(super().convert(os.path.expanduser(value), param, ctx)))
        if path.suffix.lower() in _FILE_SUFFIXES and not path.exists():
            self.fail(
                f"it names a folder for all the results, not a {path.suffix} file.", param, ctx
            )
        return path


POSITIVE = Number(min=0, min_open=True)
LENGTH = Number(1 / LONGEST, LONGEST)

out = click.option(
    "-o",
    "--out",
    type=_Folder(file_okay=False),
    default="vgroup-out",
    show_default=True,
    metavar="DIR",
    help="Folder for the results.",
)
page = functools.partial(
    click.option,
    "--page",
    type=Count(min=1),
    metavar="N",
    help="Only this page of a stack or frame of an animation, from 1.",
)
pixel_size = click.option(
    "--pixel-size-um",
    type=LENGTH,
    metavar="UM",
    help="Side of a pixel in micrometres, in place of any that the file states.",
)
kernel = click.option(
    "--kernel",
    type=click.Choice(KERNELS),
    default=KERNELS[0],
    show_default=True,
    help="The model of how one point continues another.",
)
method = click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    show_default=True,
    help="How units are read from the affinity.",
)


def _with_own_default(flag: str, **shared: Any) -> Callable[..., Any]:
    return functools.partial(click.option, flag, show_default=True, **shared)


reach = _with_own_default(
    "--reach",
    type=LENGTH,
    metavar="PX",
    help="Distance over which the kernel falls by a factor of e. Raise it to bridge longer gaps.",
)
spread = _with_own_default(
    "--spread",
    type=Number(2, 180),
    metavar="DEG",
    help="How far the heading wanders in one reach. Raise it to accept sharper bends.",
)
top = _with_own_default("--top", type=Count(min=1), metavar="N", help="Keep the N most salient.")
noise = _with_own_default(
    "--noise",
    type=Number(min=0),
    metavar="LEVELS",
    help="Standard deviation of the noise, in the image's grey levels.",
)


def _model_option(context: click.Context, _option: click.Parameter, path: str | None) -> Any:
    """Read here, so that a wrong file is one error, and not one for every image."""
    if path is None or context.resilient_parsing:  # the shell is only completing a word
        return None
    from grouping.io.models import model_option

    return model_option(path)


model = click.option(
    "--model",
    type=click.Path(dir_okay=False, readable=False),
    callback=_model_option,
    metavar="MODEL",
    help="Find the lines with this model from `vgroup train`.",
)
_BATCH = (
    out,
    click.option(
        "-j",
        "--jobs",
        type=Count(min=1),
        metavar="N",
        show_default="the usable cores, within the free memory",
        help="Images worked on at once.",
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
    click.option(
        "--corrections",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="CSV",
        help="Apply the decisions that were saved from the report.",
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


def stated(options: dict[str, Any]) -> str:
    """Those of the running command's `options` that differ from their defaults, as typed."""
    context, words = click.get_current_context(), []
    for option in context.command.params:
        value, flag = options.get(option.name or ""), option.opts[-1].removeprefix("--")
        if value in (None, (), False) or value == option.get_default(context):
            continue
        for one in value if option.multiple else [value]:
            shown = one["file"] if isinstance(one, dict) else one
            words.append(flag if one is True else f"{flag}={shown}")
    return " ".join(words)
