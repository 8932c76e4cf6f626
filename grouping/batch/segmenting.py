"""The work of `vgroup segment` on one image or table: read, group, and write the files."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import grouping
from grouping.batch.frames import page_like
from grouping.batch.records import Outcome, Task
from grouping.batch.review import edits_of, fingerprint_of
from grouping.core.errors import InputError
from grouping.core.records import Points, with_unit
from grouping.core.stack import COLOURS, Calibration, Stack
from grouping.curves.measures import JUNCTION_COLUMNS
from grouping.curves.result import Result
from grouping.curves.widths import RESOLVED
from grouping.io.formats import holds_points
from grouping.io.images import count_pages, read_image
from grouping.io.rasters import write_labels, write_png
from grouping.io.results import write_result
from grouping.io.rois import write_rois
from grouping.io.stacks import read_frame, read_page
from grouping.io.swc import branches_of, write_swc
from grouping.io.text import write_csv
from grouping.plot.canvas import Canvas
from grouping.plot.overlay import draw_overlay
from grouping.plot.units import view_of
from grouping.plot.vectors import write_svg
from grouping.plot.view import View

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
    facts: dict[str, Any]  # about the input, for `result.json`
    notes: list[str]
    table: tuple[Points, np.ndarray] | None = None  # all its points, and which are in the region


def segment_item(task: Task) -> Outcome:
    grouped = _from_table(task) if holds_points(task.item.path) else _from_image(task)
    result, folder = grouped.result, task.folder
    fingerprint = fingerprint_of(task.item, result.units, result.zoom)
    if edits := edits_of(task.item, fingerprint, ["remove", "part", "join"]):
        from grouping.curves.corrections import corrected

        result = corrected(result, edits)
    write_csv(folder / "units.csv", list(result.measures.columns), result.table)
    write_csv(folder / "junctions.csv", JUNCTION_COLUMNS, result.junctions)
    if grouped.table:
        points, inside = grouped.table
        members = np.zeros(len(points), int)
        members[inside] = result.members
        _write_members(folder / "points.csv", points, members)

    count = len(result.units)
    return Outcome(
        result.summary | _sizes(result, grouped.facts),
        flags=[*result.flags] if count else ["no units found", *result.flags],
        notes=[*grouped.notes, *_notes_on_scale(result)],
        message=f"{count} unit{'' if count == 1 else 's'}, features: {result.features}",
        view=None if task.tables_only else _write_pictures(task, result, grouped.facts),
        fingerprint=fingerprint,
    )


def _from_image(task: Task) -> _Grouped:
    item, options = task.item, task.options
    if item.page or options["page"]:
        stack, pages = read_page(item.path, item.page or 1)
    else:
        stack, pages = read_frame(item.path, item.frame or 1, options["stack"])
    region, (height, width) = _region(task), next(stack.slices()).shape[:2]
    if region is not None and region.shape != (height, width):
        size = f"{region.shape[1]} x {region.shape[0]}"
        raise InputError(f"the image is {width} x {height} pixels, but the region is {size}")
    model = None
    if options["model"]:
        from grouping.io.models import model_of

        model = model_of(options["model"])
    result = grouping.segment(
        _restored(stack) if options["restore"] else stack,
        model=model,
        region=region,
        channels=options["channel"],
        **{name: options[name] for name in ("features", "pixel_size_um", "slice_um")},
        **_options(task),
    )
    facts = {"width": width, "height": height, "page": item.number or 1, "pages": pages}
    facts |= {"slices": stack.depth, "channels": stack.channels}
    parts = {"slices": stack.depth, "channels": len(stack.channels) * (pages > 1)}
    held = " of ".join(f"{count} {name}" for name, count in parts.items() if count > 1)
    return _Grouped(result, facts, [f"read as {held}"] if held and not item.page else [])


def _restored(stack: Stack) -> Stack:
    from grouping.cortex.restore import restore

    def cleaned(values: np.ndarray) -> np.ndarray:
        together = stack.channels == COLOURS
        parts = [values] if together else np.moveaxis(values, 2, 0)
        return np.dstack([restore(part) for part in parts])

    if stack.depth == 1:
        return replace(stack, slices=partial(iter, [cleaned(next(stack.slices()))]))
    return replace(stack, slices=lambda: map(cleaned, stack.slices()))


def _from_table(task: Task) -> _Grouped:
    from grouping.io.points import read_points

    table = read_points(task.item.path, angles=task.options["angles"])
    region, inside = _region(task), np.ones(len(table.points), bool)
    if region is not None:
        x, y = np.rint(table.points.xy).clip(-1, region.shape[::-1]).astype(int).T
        inside = np.pad(region, 1)[y + 1, x + 1]
        if not inside.any():
            raise InputError("no point of the table lies in the region")
    shape = None if region is None else region.shape
    result = grouping.group_points(table.points[inside], shape=shape, **_options(task))
    result = replace(result, calibration=Calibration().overruled(task.options["pixel_size_um"]))
    notes = [f"angles read as {table.angles}"]
    return _Grouped(result, {"angles": table.angles}, notes, (table.points, inside))


def _write_members(path: Path, points: Points, members: np.ndarray) -> None:
    """In the table's own order, and unrounded, since these may be map coordinates."""
    columns = ("x", "y", "theta_rad", "unit")
    rows = zip(*points.xy.T.tolist(), points.theta.tolist(), members.tolist())
    write_csv(path, columns, (dict(zip(columns, row)) for row in rows), digits=12)


def _options(task: Task) -> dict[str, Any]:
    return {name: task.options[name] for name in _GROUPING_OPTIONS}


def _region(task: Task) -> np.ndarray | None:
    """A region of several pages has one for each frame."""
    item, path = task.item, task.item.companions.get("region")
    if path is None:
        return None
    if not item.number and count_pages(path) > 1:
        raise InputError(f"{path} has several pages, but one region serves all slices and channels")
    return read_region(path, page_like(path, item.path, item.number))


def read_region(path: Path, page: int = 1) -> np.ndarray:
    """True where the file is nearer its brightest value than its darkest."""
    pixels = read_image(path, page=page)
    if pixels.ndim == 3:
        pixels = pixels.max(axis=2)
    low, high = float(pixels.min()), float(pixels.max())
    if low == high <= 0:
        raise InputError(f"{path}: the region is empty; white marks where to look")
    return pixels >= (low + high) / 2


def _sizes(result: Result, facts: dict[str, Any]) -> dict[str, Any]:
    scale, sizes = result.calibration, dict[str, Any]()
    for side, pixel in (("width", scale.x), ("height", scale.y)):
        sizes |= with_unit({f"image_{side}_px": facts.get(side)}, pixel)
    if scale.x:
        sizes |= {"pixel_size_um": scale.x, "pixel_size_from": scale.origin}
    if scale.y != scale.x:
        sizes["pixel_height_um"] = scale.y
    return sizes | (
        {"slices": facts["slices"], "slice_um": scale.z} if result.measures.deep else {}
    )


def _notes_on_scale(result: Result) -> list[str]:
    scale, deep, notes = result.calibration, result.measures.deep, []
    if scale.x and scale.origin != "option":
        sizes = [scale.x, *[scale.y] * (scale.y != scale.x or deep), *[scale.z] * deep]
        notes.append(f"{' x '.join(f'{s:g}' for s in sizes if s)} um a pixel, from {scale.origin}")
    if (result.summary["width_median_px"] or np.inf) < 1.1 * RESOLVED * result.blur:
        notes.append("most lines are too thin for the blur, so their widths are upper bounds")
    if deep and not (scale.x and scale.z):
        needed = ["--pixel-size-um"] * (not scale.x) + ["--slice-um"] * (not scale.z)
        notes.append(f"no lengths in space without {' and '.join(needed)}")
    return notes


def _write_pictures(task: Task, result: Result, facts: dict[str, Any]) -> View:
    """All the files but the tables."""
    folder = task.folder
    if result.flat is None:
        canvas = Canvas.around(result.points)
        image = canvas.draw(result.points)
    else:
        canvas, image = Canvas(np.zeros(2), 1.0, result.flat.shape), result.flat.image
        write_rois(folder / "rois.zip", result.units)
    view = view_of(image, result, canvas)
    colours, scale = view.layers[0].colours, result.calibration
    write_result(
        folder / "result.json",
        result.units,
        source=task.item.source,
        options=task.options,
        rows=result.table,
        scale=canvas.scale,
        features=result.features,
        flags=result.flags,
        calibration=asdict(scale) if scale.x else None,
        corrections=[asdict(correction) for correction in task.item.corrections],
        **facts,
    )
    if result.labels.size:
        write_labels(folder / "labels.tif", result.labels)
    write_svg(
        folder / "units.svg", result.units, canvas.shape, canvas.origin, canvas.scale, colours
    )
    write_swc(folder / "trees.swc", branches_of(result.measures.network, result.zoom), scale)
    write_png(folder / "overlay.png", draw_overlay(image, view.units, colours=colours))
    if task.options["explain"]:
        from grouping.plot.explain import draw_explanation

        draw_explanation(image if result.flat else None, result, folder / "explain.png")
    return view
