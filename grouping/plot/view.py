"""What the report shows of one image, and the three files that carry it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from grouping.core.records import Unit
from grouping.io.rasters import write_jpeg
from grouping.io.text import plain_row, to_json
from grouping.plot.canvas import Canvas
from grouping.plot.colours import Colour, colours_apart, css
from grouping.plot.overlay import LARGEST, displayable, draw_overlay
from grouping.plot.strokes import strokes, svg_path

THUMBNAIL = 160  # px, long side: twice its size in the table, for dense screens
MOST_CURVES = 5000  # the most salient; a browser pans slowly through more
_THUMBNAIL_CURVES = 100


@dataclass(frozen=True)
class Layer:
    """One way to colour the curves, such as by vessel, by tree or by kind."""

    name: str
    colours: Sequence[Colour]  # one a unit
    legend: Mapping[str, Colour] = field(default_factory=dict)
    about: str = ""  # its key, where the colours have no names


@dataclass(frozen=True)
class Marks:
    """Places that can be shown on top of the curves, such as junctions."""

    name: str
    rows: Sequence[Mapping[str, Any]]  # each has x, y and kind; all of it is shown on pointing
    legend: Mapping[str, Colour]  # by kind


@dataclass(frozen=True)
class Ring:
    """A landmark, such as the optic disc. One of no radius is drawn as a cross."""

    name: str
    x: float
    y: float
    radius: float
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    form: str  # "rose", over half a turn; or "bars", from 0 to `end`
    name: str
    heights: np.ndarray
    end: float = 180.0


@dataclass(frozen=True)
class View:
    image: np.ndarray
    units: Sequence[Unit]
    rows: Sequence[Mapping[str, Any]]  # the numbers shown for each unit
    layers: Sequence[Layer] = ()  # by default one, with a colour a unit
    marks: Sequence[Marks] = ()
    rings: Sequence[Ring] = ()
    charts: Sequence[Chart] = ()
    canvas: Canvas | None = None  # on which the units are placed; marks are not


def write_view(folder: Path, view: View) -> None:
    """The curves go in a script, since a page opened from disk may load those but not JSON."""
    height, width = view.image.shape[:2]
    scale = min(1.0, LARGEST / max(height, width))
    backdrop = displayable(view.image, scale)
    write_jpeg(folder / "view.jpg", backdrop)

    layers = view.layers or [Layer("units", colours_apart(view.units))]
    leading = [
        replace(unit, points=(unit.points + 0.5) * scale - 0.5)
        for unit in view.units[:_THUMBNAIL_CURVES]
    ]
    small = THUMBNAIL / max(backdrop.shape[:2])
    thumbnail = draw_overlay(backdrop, leading, colours=layers[0].colours, scale=small, numbered=0)
    write_jpeg(folder / "thumbnail.jpg", thumbnail)

    data = {
        "width": width,
        "height": height,
        "total": len(view.units),
        "curves": [_curve(unit, row) for unit, row in zip(view.units[:MOST_CURVES], view.rows)],
        "layers": [
            {
                "name": layer.name,
                "colours": [css(colour) for colour in layer.colours[:MOST_CURVES]],
                "legend": _legend(layer.legend),
                "about": layer.about,
            }
            for layer in layers
        ],
        "marks": [
            {
                "name": marks.name,
                "rows": [plain_row(row) for row in marks.rows[:MOST_CURVES]],
                "legend": _legend(marks.legend),
            }
            for marks in view.marks
        ],
        "rings": [plain_row(asdict(ring)) for ring in view.rings],
        "charts": [
            plain_row(vars(chart) | {"heights": None})
            | {"heights": (chart.heights / chart.heights.max()).round(3)}
            for chart in view.charts
            if chart.heights.any()
        ],
        "origin": view.canvas.origin if view.canvas else [0, 0],
        "scale": view.canvas.scale if view.canvas else 1,
    }
    (folder / "view.js").write_text(f"vgroupView({to_json(data)});\n", encoding="ascii")


def _curve(unit: Unit, row: Mapping[str, Any]) -> dict[str, Any]:
    seen, completed = map(svg_path, strokes(unit))
    surface = svg_path([unit.points]) if unit.illusory else ""
    return {"seen": seen, "completed": completed, "surface": surface, "row": plain_row(row)}


def _legend(legend: Mapping[str, Colour]) -> dict[str, str]:
    return {name: css(colour) for name, colour in legend.items()}
