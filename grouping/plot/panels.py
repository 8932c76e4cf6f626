"""Where the panels of a saved figure lie, so that a page can show them one by one."""

from dataclasses import dataclass, replace
from pathlib import Path

from matplotlib.figure import Figure

from grouping.plot.style import save


@dataclass(frozen=True)
class Panel:
    title: str
    note: str
    box: tuple[int, int, int, int]  # px: left, top, width and height, without the title
    file: str = ""
    across: int = 0  # px, of that file
    frames: int = 1  # of an animation, which then lie one below another in the file


class Panelled(Figure):
    """A figure that knows its panels."""

    panels: list[Panel]


def save_panels(figure: Figure, path: Path) -> list[Panel]:
    """Save a figure. Unless it knows better, a panel is a pair of axes that has a title."""
    save(figure, path)
    found = figure.panels if isinstance(figure, Panelled) else _titled(figure)
    return [replace(panel, file=path.name, across=round(figure.bbox.width)) for panel in found]


def _titled(figure: Figure) -> list[Panel]:
    panels = []
    for axes in (axes for axes in figure.axes if axes.get_title()):
        title, _, note = axes.get_title().partition("\n")
        axes.set_title("")
        left, bottom, right, top = map(round, (axes.get_tightbbox() or axes.bbox).extents)
        box = left, round(figure.bbox.height) - top, right - left, top - bottom
        panels.append(Panel(title, note, box))
    return panels
