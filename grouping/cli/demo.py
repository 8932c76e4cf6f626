"""`vgroup demo`: classic displays, grouped from their pixels and drawn for a lecture."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grouping.choices import KERNELS, METHODS
from grouping.cli import _options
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
    "noise": ("LEVELS", "Standard deviation of the noise, in grey levels of 255."),
    "seed": ("N", "Seed of all that is random."),
    "lines": ("N", "Number of spokes."),
    "radius": ("RATIO", "Radius of the disc, over the side of the image."),
    "width": ("PX", "Width of the lines."),
    "border": ("NAME", "Shape of the border: straight, wave or disc."),
    "period": ("PX", "Distance between the lines of a grating."),
    "bend": ("DEG", "Turn of the path from one element to the next."),
    "foil": (None, "Turn the path's elements at random too."),
    "count": ("N", "Number of curves."),
    "gaps": ("N", "Gaps in each curve."),
    "clutter": ("N", "Number of stray dashes."),
    "spread": ("DEG", "How much a curve may turn over one reach."),
    "reach": ("PX", "How far a curve may carry on unseen."),
    "gain": ("G", "Gain, in multiples of the critical one."),
    "trials": ("N", "Trials at each bend; each figure gets a quarter as many."),
}
_MODEL = (
    ("--kernel", KERNELS, "The model of how one point continues another."),
    ("--method", METHODS, "How units are read from the affinity."),
)


class _Demos(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*DEMOS, "all"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "all":
            return _all
        return _command_of(DEMOS[cmd_name]) if cmd_name in DEMOS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [(demo.name, demo.story) for demo in DEMOS.values()]
        with formatter.section("Demos"):
            formatter.write_dl([*rows, ("all", "All of them, on one gallery page.")])


@click.group(
    cls=_Demos,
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

    click.echo(run_all(out, _report))


def _command_of(demo: Demo) -> click.Command:
    def run(out: Path, **options: Any) -> None:
        from grouping.demos.run import run_demo

        _report(run_demo(demo, out, **options))

    options: list[click.Parameter] = [_option(*pair) for pair in demo.defaults.items()]
    for flag, choices, text in _MODEL if demo.is_display else ():
        kind = click.Choice(choices)
        options.append(
            click.Option([flag], type=kind, default=choices[0], show_default=True, help=text)
        )
    if demo.is_display:
        count, text = click.IntRange(min=1), "Keep the N most salient."
        options.append(
            click.Option(
                ["--top"], type=count, default=demo.top, metavar="N", show_default=True, help=text
            )
        )
    text = f"{demo.story}\n\n\b\nExample:\n  vgroup demo {demo.name} {demo.example}"
    return _options.out(click.Command(demo.name, callback=run, params=options, help=text))


def _option(name: str, default: Any) -> click.Option:
    unit, text = _HELP[name]
    flag = f"--{name}/--no-{name}" if isinstance(default, bool) else f"--{name}"
    kind = {"spread": _options.Number(2, 180), "reach": _options.Number(16, 2048)}.get(name)
    return click.Option(
        [flag], default=default, type=kind, metavar=unit, show_default=True, help=text
    )


def _report(shown: "Shown") -> None:
    click.echo(f"{shown.picture}: {shown.finding}" if shown.finding else shown.picture)
