"""`vgroup vessels`: fundus photographs or vessel masks to vessels, trees and measurements."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from grouping.batch import Inputs, Job, Outcome, Settings, Task, find_inputs
from grouping.batch.frames import on_page, split_frames
from grouping.batch.pairing import paired, without_companions
from grouping.cli import _options
from grouping.cli._progress import run

MEASURES = (
    *("quality", "crae_px", "crve_px", "avr", "vessels"),
    *("density", "fractal_dimension", "width_px", "tortuosity"),
)
BYTES_PER_PIXEL = 50  # peak memory on a photograph
# What each further input is called, by the argument of `grouping.retina.analyse` that takes it.
COMPANIONS = {"mask": "mask", "av": "artery/vein map", "disc": "disc mask", "fov": "field mask"}


def _files(flag: str, role: str, text: str) -> Callable:
    path = click.Path(readable=False)
    return click.option(flag, role, type=path, multiple=True, metavar="PATH", help=text)


@click.command()
@click.argument("photos", nargs=-1, type=click.Path(readable=False))
@_files(
    "--masks", "mask", "Vessel masks or probability maps: a file, a folder or a quoted pattern."
)
@_files("--av", "av", "Artery/vein maps: red and blue, or 1 for artery and 2 for vein.")
@_files("--discs", "disc", "Masks of the optic disc.")
@_files("--fov", "fov", "Masks of the field of view. A single file serves every image.")
@_options.model
@_options.method
@_options.pixel_size
@click.option(
    "--pixel-sizes",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="CSV",
    help="A table of file names and their pixel_size_um, for images of several cameras.",
)
@_options.page(show_default="all")
@_options.batch
def command(
    photos: tuple[str, ...], pixel_sizes: Path | None, settings: Settings, **options: Any
) -> None:
    """Turn fundus photographs, vessel masks or both into vessels, trees and measurements.

    PHOTOS are files, folders or quoted patterns. Masks are matched to them by name, such as
    x_mask.png to x.jpg. This is a research tool and no medical device.

    \b
    Examples:
      vgroup vessels photos/
      vgroup vessels photos/ --masks masks/ -o results --pixel-size-um 6.5
      vgroup vessels --masks masks/ --av av/ --discs discs/
    """
    names = {"photo": photos} | {role: options.pop(role) for role in COMPANIONS}
    if not (photos or names["mask"] or names["av"]):
        raise click.UsageError("give photographs, --masks, or both")
    if options["model"] and (names["mask"] or not photos):
        raise click.UsageError("--model finds the vessels in photographs, in place of --masks")
    for role in COMPANIONS:
        _refuse_split_pattern(photos, names[role])
    found = {role: find_inputs(paths, settings.out) for role, paths in names.items() if paths}
    primary = next(iter(found))
    options = dict(sorted(options.items()), primary=primary)
    inputs = matched(found.pop(primary), found, [name for role in found for name in names[role]])
    if pixel_sizes:
        from grouping.batch.pixel_sizes import with_pixel_sizes

        inputs = with_pixel_sizes(inputs, pixel_sizes, others=options["pixel_size_um"] is not None)
    split = partial(split_frames, paged=True)
    job = Job("vessels", _work, options, MEASURES, BYTES_PER_PIXEL, _options.stated(options), split)
    run(on_page(inputs, options["page"]), job, settings)


def _refuse_split_pattern(photos: Sequence[str], named: Sequence[str]) -> None:
    """The shell gives an option the first file of a pattern, and makes photographs of the rest."""
    if len(named) == 1 and Path(named[0]).is_file():
        alike = {(Path(name).parent, Path(name).suffix) for name in photos}
        if len(alike) > 1 and (Path(named[0]).parent, Path(named[0]).suffix) in alike:
            raise click.UsageError(f"only {named[0]} went to its option; put the pattern in quotes")


def matched(eyes: Inputs, companions: dict[str, Inputs], named: Sequence[str] = ()) -> Inputs:
    """Pair by name; but one file `named` outright serves a single image, or is every field."""
    items = list(eyes.items)
    for files in companions.values():
        items = without_companions(items, files.items)
    if not items:
        raise click.UsageError("the same files are given twice, as images and as their masks")
    for role, files in companions.items():
        only = files.items[0]
        outright = len(files.items) == 1 and Path(only.source) in map(Path, named)
        if outright and (role == "fov" or len(items) == 1):
            items = [replace(i, companions={**i.companions, role: only.path}) for i in items]
        else:
            items = paired(items, files.items, role, COMPANIONS[role])
    return replace(eyes, items=items)


def _work(task: Task) -> Outcome:
    """Imported here, so that only the workers pay for the numerical libraries."""
    from grouping.batch.vessels import analyse_item

    return analyse_item(task)
