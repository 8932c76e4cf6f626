"""The work of `vgroup segment` on one image or table: read, group, and write the files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import grouping
from grouping.batch.records import Outcome, Task
from grouping.core.errors import InputError
from grouping.core.records import Points, with_unit
from grouping.curves.result import Result
from grouping.io.formats import holds_points
from grouping.io.images import read_image, read_picture
from grouping.io.rasters import write_labels, write_png
from grouping.io.results import UNIT_COLUMNS, unit_row, write_result
from grouping.io.text import write_csv
from grouping.plot.canvas import Canvas
from grouping.plot.colours import colours_apart
from grouping.plot.overlay import draw_overlay
from grouping.plot.vectors import write_svg
from grouping.plot.view import Layer, View

_GROUPING_OPTIONS = (
    "kernel",
    "reach",
    "spread",
    "method",
    "units",
    "top",
    "min_length",
    "sensitivity",
)


@dataclass(frozen=True)
class _Grouped:
    result: Result
    given: np.ndarray | Points
    facts: dict[str, Any]  # about the input, for `result.json`
    note: str


def segment_item(task: Task) -> Outcome:
    grouped = _from_table(task) if holds_points(task.item.path) else _from_image(task)
    result = grouped.result
    pixel_size = task.options["pixel_size_um"]
    rows = [with_unit(unit_row(unit), pixel_size) for unit in result.units]
    columns = with_unit(dict.fromkeys(UNIT_COLUMNS), pixel_size)
    write_csv(task.folder / "units.csv", list(columns), rows)

    count = len(result.units)
    return Outcome(
        with_unit(_summary(result) | _size(grouped), pixel_size),
        flags=[*result.flags] if count else ["no units found", *result.flags],
        notes=[grouped.note],
        message=f"{count} unit{'' if count == 1 else 's'}, features: {result.features}",
        view=None if task.tables_only else _write_pictures(task, grouped, rows),
    )


def _from_image(task: Task) -> _Grouped:
    picture = read_picture(task.item.path, page=task.options["page"])
    region = _region(task)
    height, width = picture.pixels.shape[:2]
    if region is not None and region.shape != (height, width):
        size = f"{region.shape[1]} x {region.shape[0]}"
        raise InputError(f"the image is {width} x {height} pixels, but the region is {size}")
    pixels = picture.pixels
    if task.options["restore"]:
        from grouping.cortex.restore import restore

        pixels = restore(pixels)
    model = None
    if task.options["model"]:
        from grouping.io.models import model_of

        model = model_of(task.options["model"])
    result = grouping.segment(
        pixels, features=task.options["features"], model=model, region=region, **_options(task)
    )
    facts = {"width": width, "height": height, "page": picture.page, "pages": picture.pages}
    return _Grouped(result, picture.pixels, facts, picture.note)


def _from_table(task: Task) -> _Grouped:
    from grouping.io.points import read_points

    table = read_points(task.item.path, angles=task.options["angles"])
    region, inside = _region(task), np.ones(len(table.points), bool)
    if region is not None:
        x, y = np.rint(table.points.xy).clip(-1, region.shape[::-1]).astype(int).T
        inside = np.pad(region, 1)[y + 1, x + 1]
        if not inside.any():
            raise InputError("no point of the table lies in the region")
    points = table.points[inside]
    shape = None if region is None else region.shape
    result = grouping.group_points(points, shape=shape, **_options(task))
    members = np.zeros(len(table.points), int)
    members[inside] = result.members
    _write_members(task.folder / "points.csv", table.points, members)
    return _Grouped(result, points, {"angles": table.angles}, f"angles read as {table.angles}")


def _write_members(path: Path, points: Points, members: np.ndarray) -> None:
    """In the table's own order, and unrounded, since these may be map coordinates."""
    columns = ("x", "y", "theta_rad", "unit")
    rows = zip(*points.xy.T.tolist(), points.theta.tolist(), members.tolist())
    write_csv(path, columns, (dict(zip(columns, row)) for row in rows), digits=12)


def _options(task: Task) -> dict[str, Any]:
    return {name: task.options[name] for name in _GROUPING_OPTIONS}


def _region(task: Task) -> np.ndarray | None:
    path = task.item.companions.get("region")
    return None if path is None else read_region(path)


def read_region(path: Path) -> np.ndarray:
    """True where the file is nearer its brightest value than its darkest."""
    pixels = read_image(path)
    if pixels.ndim == 3:
        pixels = pixels.max(axis=2)
    low, high = float(pixels.min()), float(pixels.max())
    if low == high <= 0:
        raise InputError(f"{path}: the region is empty; white marks where to look")
    return pixels >= (low + high) / 2


def _size(grouped: _Grouped) -> dict[str, Any]:
    return {f"image_{side}_px": grouped.facts.get(side) for side in ("width", "height")}


def _summary(result: Result) -> dict[str, Any]:
    units = result.units
    wide = [(unit.width, unit.length) for unit in units if unit.width and unit.length]
    widths, lengths = np.reshape(wide, (-1, 2)).T
    return {
        "features": result.features,
        "units": len(units),
        "closed_units": sum(bool(unit.closed) for unit in units),
        "illusory_units": sum(bool(unit.illusory) for unit in units),
        "top_salience": max((unit.salience for unit in units), default=None),
        "total_length_px": sum(unit.length for unit in units),
        "mean_width_px": np.average(widths, weights=lengths) if wide else None,
    }


def _write_pictures(task: Task, grouped: _Grouped, rows: list[dict[str, Any]]) -> View:
    """All the files but the tables."""
    result, folder = grouped.result, task.folder
    if isinstance(grouped.given, Points):
        canvas = Canvas.around(grouped.given)
        image, placed = canvas.draw(grouped.given), canvas.place(result.units)
    else:
        canvas = Canvas(np.zeros(2), 1.0, grouped.given.shape[:2])
        image, placed = grouped.given, list(result.units)
    colours = colours_apart(result.units)
    write_result(
        folder / "result.json",
        result.units,
        source=task.item.source,
        options=task.options,
        rows=rows,
        scale=canvas.scale,
        features=result.features,
        flags=result.flags,
        **grouped.facts,
    )
    if result.labels.size:
        write_labels(folder / "labels.tif", result.labels)
    write_svg(
        folder / "units.svg", result.units, canvas.shape, canvas.origin, canvas.scale, colours
    )
    write_png(folder / "overlay.png", draw_overlay(image, placed, colours=colours))
    if task.options["explain"]:
        from grouping.plot.explain import draw_explanation

        is_image = isinstance(grouped.given, np.ndarray)
        draw_explanation(image if is_image else None, result, folder / "explain.png")
    return View(image, placed, rows, [Layer("units", colours)])
