"""`vgroup kernel`: draw a kernel and its association field."""

import math
from pathlib import Path

import click

from grouping.batch.figures import drafts_for
from grouping.cli import _options


@click.command()
@_options.kernel
@_options.reach(show_default="the axes count in reaches")
@_options.spread(default=20)
@_options.out
def command(kernel: str, reach: float | None, spread: float, out: Path) -> None:
    """Draw a kernel and its association field, as DIR/kernel-NAME.png.

    \b
    Example:
      vgroup kernel --kernel sub-riemannian --reach 20 --spread 30
    """
    from grouping.kernels import make_kernel
    from grouping.plot.kernel import kernel_figure
    from grouping.plot.style import save

    table = make_kernel(kernel, spread=math.radians(spread))
    path = out / f"kernel-{kernel}.png"
    title = f"The {kernel} kernel, with a spread of {spread:g}°"
    with drafts_for(out, click.echo) as drafts:
        save(kernel_figure(table, title, reach=reach), drafts / path.name)
    click.echo(f"See {click.format_filename(path)}")
