"""`vgroup kernel`: draw a kernel and its association field."""

import math
from pathlib import Path

import click

from grouping.choices import KERNELS
from grouping.cli import _options


@click.command()
@click.option(
    "--kernel",
    type=click.Choice(KERNELS),
    default=KERNELS[0],
    show_default=True,
    help="The kernel to draw.",
)
@click.option(
    "--reach",
    type=_options.POSITIVE,
    metavar="PX",
    help="Distance over which the kernel decays, in pixels.  [default: lengths in reaches]",
)
@click.option(
    "--spread",
    type=_options.Number(2, 180),
    default=20,
    show_default=True,
    metavar="DEG",
    help="Standard deviation of the heading after one reach.",
)
@_options.out
def command(kernel: str, reach: float | None, spread: float, out: Path) -> None:
    """Draw a kernel and its association field, as DIR/kernel-NAME.png.

    \b
    Example:
      vgroup kernel --kernel sub-riemannian --reach 20 --spread 30
    """
    from grouping.io.figures.kernel import kernel_figure
    from grouping.io.figures.style import save
    from grouping.kernels import make_kernel

    table = make_kernel(kernel, spread=math.radians(spread))
    path = out / f"kernel-{kernel}.png"
    save(
        kernel_figure(table, f"The {kernel} kernel, with a spread of {spread:g}°", reach=reach),
        path,
    )
    click.echo(f"See {click.format_filename(path)}")
