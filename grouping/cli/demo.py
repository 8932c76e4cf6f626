"""`vgroup demo`: classic displays, grouped from their pixels and drawn for a lecture."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grouping.batch.figures import drafts_for
from grouping.cli import _options
from grouping.cli._groups import LazyGroup
from grouping.demos.catalogue import DEMOS, Demo

if TYPE_CHECKING:
    from grouping.demos.writers import Shown

# A demo's options are the keywords of its function: here is each one's unit and help.
_HELP = {
    "sides": ("N", "Sides of the polygon."),
    "size": ("PX", "Side of the image."),
    "support": ("RATIO", "Share of each side that is drawn."),
    "turn": ("DEG", "Turn of the whole display."),
    "misalignment": ("DEG", "Turn of every inducer, the same way."),
    "alternation": ("DEG", "Turn of the inducers by turns, which bends sides in and out."),
    "bulge": ("DEG", "Opening of every lip, which bends all sides outward."),
    "contrast": ("C", "1 is black on white, and -1 white on black."),
    "mixed": (None, "Make every other inducer light, on grey."),
    "outline": (None, "Add a drawn polygon behind the figure."),
    "control": (None, "Turn the inducers away."),
    "arcs": ("N", "Draw each inducer as so many concentric arcs."),
    "crowd": ("N", "Number of other inducers, which face at random."),
    "seed": ("N", "Seed of the noise, and of the layout where that is random."),
    "lines": ("N", "Number of spokes."),
    "radius": ("RATIO", "Radius of the disc, over the side of the image."),
    "width": ("PX", "Width of the lines."),
    "border": (None, "Shape of the border."),
    "period": ("PX", "Distance between the lines of a grating."),
    "bend": ("DEG", "Turn of the path from one element to the next."),
    "foil": (None, "Turn the path's elements at random too."),
    "count": ("N", "Number of curves."),
    "gaps": ("N", "Gaps in each curve."),
    "clutter": ("N", "Number of stray dashes."),
    "gain": ("G", "Gain, in multiples of the critical one."),
    "trials": ("N", "Trials at each bend; each figure gets a quarter as many."),
}
_SHARED: dict[str, Callable[..., Any]] = {
    "noise": _options.noise,
    "spread": _options.spread,
    "reach": partial(_options.reach, type=_options.Number(16, 2048)),
}


def _load(name: str) -> click.Command:
    return _all if name == "all" else _command_of(DEMOS[name])


@click.group(
    cls=LazyGroup,
    summaries={name: demo.story for name, demo in DEMOS.items()}
    | {"all": "All of them, on one gallery page."},
    load=_load,
    invoke_without_command=True,
    options_metavar="",
    subcommand_metavar="[NAME] [OPTIONS]",
)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Draw a classic display, group its pixels, and write a figure for a lecture.

    \b
    Examples:
      vgroup demo kanizsa-triangle
      vgroup demo kanizsa-square --help
      vgroup demo all -o lecture
    """
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


@click.command("all")
@_options.out
def _all(out: Path) -> None:
    """Run every demo, and write gallery.html to show them.

    \b
    Example:
      vgroup demo all -o lecture
    """
    from grouping.demos.run import run_all

    with drafts_for(out, click.echo) as drafts:
        page = run_all(drafts, partial(_report, out))
    click.echo(out / page.name)


def _command_of(demo: Demo) -> click.Command:
    def run(out: Path, **options: Any) -> None:
        from grouping.demos.run import run_demo

        with drafts_for(out, click.echo) as drafts:
            shown = run_demo(demo, drafts, **options)
        _report(out, shown)

    text = f"{demo.story}\n\n\b\nExample:\n  vgroup demo {demo.name} {demo.example}"
    made = click.Command(demo.name, callback=run, help=text)
    options = [_option(name, default) for name, default in demo.defaults.items()]
    if demo.is_display:
        options += [_options.kernel, _options.method, _options.top(default=demo.top)]
    for add_to in [*options, _options.out]:
        add_to(made)
    return made


def _option(name: str, default: Any) -> Callable[..., Any]:
    if name in _SHARED:
        return _SHARED[name](default=default)
    from grouping.stimuli.line_ends import BORDERS

    unit, text = _HELP[name]
    kind = click.Choice(list(BORDERS)) if name == "border" else None
    flag = f"--{name}/--no-{name}" if isinstance(default, bool) else f"--{name}"
    return click.option(
        flag, type=kind, default=default, metavar=unit, show_default=True, help=text
    )


def _report(out: Path, shown: Shown) -> None:
    picture = out / shown.picture.name
    click.echo(f"{picture}: {shown.finding}" if shown.finding else picture)
