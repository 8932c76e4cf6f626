"""`vgroup segment`: images, or tables of oriented points, to perceptual units."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from grouping.batch import Inputs, Job, Outcome, Settings, Task, find_inputs
from grouping.batch.frames import on_page, split_frames
from grouping.cli import _options
from grouping.cli._progress import run
from grouping.core.choices import FEATURES, MOST_UNITS, STACKS
from grouping.io.formats import holds_points

MEASURES = (
    "units",
    "total_length_px",
    "mean_width_px",
    "alignment",
    "orientation_deg",
    "top_salience",
)
BYTES_PER_PIXEL = 70  # peak memory on a large picture of noise; a photograph needs about 40
_ONLY_FOR = {
    "images": ("features", "restore", "model", "page", "stack", "channel", "slice_um"),
    "tables of points": ("angles",),
}


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--features",
    type=click.Choice(FEATURES),
    default="auto",
    show_default=True,
    help="What to look for. By default it is read off each image.",
)
@_options.kernel
@_options.reach(show_default="read off the image")
@_options.spread(show_default="read off the image")
@_options.method
@click.option(
    "--units",
    type=_options.Count(1, MOST_UNITS),
    show_default="read off the spectrum",
    metavar="K",
    help="Number of units, for --method eigenvectors or clustering.",
)
@click.option(
    "--region",
    type=click.Path(exists=True, dir_okay=False),
    metavar="MASK",
    help="An image of the same size that is white where to look.",
)
@_options.top()
@click.option(
    "--min-length",
    type=_options.Number(min=0),
    default=0.0,
    metavar="PX",
    help="Keep the units that are at least this many pixels long.",
)
@click.option(
    "--sensitivity",
    type=_options.POSITIVE,
    default=1.0,
    show_default=True,
    metavar="X",
    help="Above 1, fainter and shorter curves count as units; below 1, only clearer ones.",
)
@click.option("--restore", is_flag=True, help="Remove noise first, keeping the edges.")
@click.option(
    "--explain",
    is_flag=True,
    help="Also draw the stages in explain.png: points, affinity, spectrum and eigenvectors.",
)
@_options.model
@_options.pixel_size
@click.option(
    "--slice-um",
    type=_options.LENGTH,
    metavar="UM",
    help="Distance between the slices of a stack, in place of any that the file states.",
)
@click.option(
    "--stack",
    type=click.Choice(STACKS),
    show_default="as the file says, or else frames",
    help="What the pages of a file are.",
)
@click.option(
    "--channel",
    multiple=True,
    metavar="NAME",
    show_default="all",
    help="Trace this channel, by name or by number from 1. Repeat it for several.",
)
@_options.page(show_default="all")
@click.option(
    "--angles",
    type=click.Choice(["degrees", "radians"]),
    help="Unit of the angles in a table whose header does not give it.",
)
@_options.batch
def command(inputs: tuple[str, ...], settings: Settings, **options: Any) -> None:
    """Find each curve in images as one unit, through crossings and across gaps.

    INPUTS are files, folders or quoted patterns. A file is an image, or a table with the columns
    x, y and angle_deg. Run the same command again to carry on after an interruption.

    \b
    Examples:
      vgroup segment image.png
      vgroup segment scans/ -o results --pixel-size-um 0.65
      vgroup segment 'plates/**/*_w1.tif' --features dark-lines --top 20
      vgroup segment points.csv
    """
    if options["units"] and options["method"] == "two-level":
        raise click.UsageError("--units is for --method clustering or eigenvectors; try --top")
    if options["model"] and options["features"] != "auto":
        raise click.UsageError("--model and --features both say what to look for; give one")
    if options["explain"] and settings.tables_only:
        raise click.UsageError("--explain draws a picture, which --tables-only would not keep")
    if options["page"] and options["stack"]:
        raise click.UsageError("--page takes one page alone, and --stack all of them; give one")
    found = find_inputs(inputs, settings.out, tables=True)
    _refuse_idle_options(found)
    if options["region"]:
        from grouping.batch.segmenting import read_region

        region = Path(options["region"])
        read_region(region)  # one error now, and not one for every image
        companions = {"region": region.resolve()}
        found = replace(found, items=[replace(i, companions=companions) for i in found.items])
    options = dict(sorted(options.items()))  # click's order is that of the command line
    split = partial(split_frames, stack=options["stack"])
    job = Job("segment", _work, options, MEASURES, BYTES_PER_PIXEL, _options.stated(options), split)
    run(on_page(found, options["page"]), job, settings)


def _refuse_idle_options(found: Inputs) -> None:
    """An option that none of the inputs can use would be ignored without a word."""
    source_of = click.get_current_context().get_parameter_source
    kinds = {"tables of points" if holds_points(item.path) else "images" for item in found.items}
    for kind in _ONLY_FOR.keys() - kinds:
        for name in _ONLY_FOR[kind]:
            if source_of(name) is not ParameterSource.DEFAULT:
                raise click.UsageError(
                    f"--{name.replace('_', '-')} is for {kind}, and the inputs hold none"
                )


def _work(task: Task) -> Outcome:
    """Imported here, so that only the workers pay for the numerical libraries."""
    from grouping.batch.segmenting import segment_item

    return segment_item(task)
