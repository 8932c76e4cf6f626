"""`vgroup cortex`: run one model of the early visual pathway on an image, and draw it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from grouping.batch.figures import drafts_for
from grouping.cli import _options
from grouping.core.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.figure import Figure

_DRAWN_PIXELS = 400_000  # larger images are reduced to this for a figure, which shows fewer

_wavelength = click.option(
    "--wavelength",
    type=_options.Number(3, 32),
    default=8,
    show_default=True,
    metavar="PX",
    help="Period of the Gabor filters, in the image as drawn (0.4 megapixels at most).",
)


@click.group()
def command() -> None:
    """Run a model of the early visual pathway on an image, and draw it in DIR/<stem>/.

    \b
    Example:
      vgroup cortex cells photo.jpg -o figures
    """


def _model(function: Callable[..., None]) -> click.Command:
    image = click.argument("image", type=click.Path(path_type=Path))
    page = _options.page(default=1, show_default=True)
    return command.command()(image(page(_options.out(function))))


@_model
@_wavelength
def cells(image: Path, page: int, out: Path, wavelength: float) -> None:
    """Centre-surround, simple and complex cells, with their tuning.

    \b
    Example:
      vgroup cortex cells photo.jpg --wavelength 12
    """
    from grouping.plot.cortex_cells import cells_figure

    _save(cells_figure(_grey(image, page), wavelength), image, out, "cells.png")


@_model
@_wavelength
@click.option(
    "--bank",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A .npy array of filters (filter, row, column), in place of the Gabor filters.",
)
@click.option(
    "--steps",
    type=_options.Count(1, 50),
    default=3,
    show_default=True,
    metavar="N",
    help="Times that activity spreads along the connections.",
)
def metric(
    image: Path, page: int, out: Path, wavelength: float, bank: Path | None, steps: int
) -> None:
    """The distances and connections that a filter bank induces.

    \b
    Example:
      vgroup cortex metric photo.jpg --bank filters.npy --steps 5
    """
    source = click.get_current_context().get_parameter_source("wavelength")
    if bank and source is not ParameterSource.DEFAULT:
        raise click.UsageError("--wavelength is for the Gabor filters, which --bank replaces")
    from grouping.cortex.metric import gabor_bank
    from grouping.plot.cortex_metric import metric_figure

    filters = _read_bank(bank) if bank else gabor_bank(wavelength, wavelength / 2)
    figure = metric_figure(_grey(image, page), filters, steps=steps)
    _save(figure, image, out, "metric.png")


@_model
@click.option(
    "--fixation",
    type=(float, float),
    metavar="X Y",
    show_default="the centre",
    help="The pixel that the eye looks at.",
)
@click.option(
    "--fovea",
    type=_options.Number(min=0.1),
    metavar="PX",
    show_default="1/40 of the image",
    help="a, the eccentricity at which magnification has halved.",
)
def retinotopy(
    image: Path, page: int, out: Path, fixation: tuple[float, float] | None, fovea: float | None
) -> None:
    """The image as it lies on the cortex, by the map k·log(z + a).

    \b
    Example:
      vgroup cortex retinotopy photo.jpg --fixation 120 80
    """
    from grouping.core.images import reduced, unit_range
    from grouping.cortex.retinotopy import Retinotopy, cortical_image
    from grouping.plot.cortex_maps import retinotopy_figure

    pixels = _read(image, page)
    rows, columns = pixels.shape[:2]
    x, y = fixation or ((columns - 1) / 2, (rows - 1) / 2)
    if not (0 <= x <= columns - 1 and 0 <= y <= rows - 1):
        raise InputError(f"--fixation must lie in the image, which is {columns}x{rows} px")
    tones, pixel = reduced(unit_range(pixels), _DRAWN_PIXELS)
    # The first and last pixels keep their places, so the fixation stays inside.
    place = complex(
        x / max(columns - 1, 1) * (tones.shape[1] - 1), y / max(rows - 1, 1) * (len(tones) - 1)
    )
    mapping = Retinotopy((fovea or max(rows, columns) / 40) / pixel.real, k=64)
    figure = retinotopy_figure(tones, cortical_image(tones, mapping, fixation=place))
    _save(figure, image, out, "retinotopy.png")


@_model
@_options.noise(show_default="estimated")
def restore(image: Path, page: int, out: Path, noise: float | None) -> None:
    """Remove noise and keep edges. Writes restored.png, at full size.

    \b
    Example:
      vgroup cortex restore noisy.png -o clean
    """
    from grouping.core.images import unit_range
    from grouping.cortex.restore import restoration
    from grouping.io.rasters import write_png
    from grouping.plot.cortex_maps import restoration_figure

    pixels = _read(image, page)
    result, path = restoration(pixels, noise=noise), _target(image, out, "restored.png")
    stored = result.image
    if stored.dtype.kind == "f":
        stored = (unit_range(stored) * 65535).round().astype("uint16")
        low, high = result.image.min(), result.image.max()
        click.echo(f"PNG holds no fractions: {low:.6g} to {high:.6g} is written as 0 to 65535.")
    with drafts_for(out, click.echo) as drafts:
        (drafts / path.parent.name).mkdir()
        write_png(drafts / path.relative_to(out), stored)
    click.echo(f"Noise of {result.noise:.3g}. See {click.format_filename(path)}")
    _save(restoration_figure(pixels, result), image, out, "restoration.png")


@_model
@_wavelength
def winner(image: Path, page: int, out: Path, wavelength: float) -> None:
    """Winner-take-all among places, and among orientations.

    \b
    Example:
      vgroup cortex winner photo.jpg
    """
    from grouping.plot.cortex_maps import winner_figure

    _save(winner_figure(_grey(image, page), wavelength), image, out, "winner.png")


def _read(image: Path, page: int) -> np.ndarray:
    from grouping.core.images import checked_image
    from grouping.io.images import count_pages, read_image

    if (pages := count_pages(image)) > 1:
        click.echo(f"page {page} of {pages} was used", err=True)
    return checked_image(read_image(image, page=page))


def _grey(image: Path, page: int) -> np.ndarray:
    from grouping.core.images import grey_of, reduced, unit_range

    return grey_of(reduced(unit_range(_read(image, page)), _DRAWN_PIXELS)[0])


def _read_bank(path: Path) -> np.ndarray:
    from numpy.lib.format import read_array

    with path.open("rb") as file:
        try:
            return read_array(file, allow_pickle=False)
        except ValueError as error:
            raise InputError(f"{path}: not a .npy file of numbers ({error})") from error


def _target(image: Path, out: Path, name: str) -> Path:
    path = out / (image.stem.lstrip(".") or "_") / name
    if path.exists() and path.samefile(image):
        raise InputError(f"{image} would be replaced by its own result; use another -o")
    return path


def _save(figure: Figure, image: Path, out: Path, name: str) -> None:
    from grouping.plot.style import save

    path = _target(image, out, name)
    with drafts_for(out, click.echo) as drafts:
        save(figure, drafts / path.relative_to(out))
    click.echo(f"See {click.format_filename(path)}")
