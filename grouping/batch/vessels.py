"""The work of `vgroup vessels` on one eye: read, analyse, and write the files."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from grouping.batch.frames import page_like
from grouping.batch.records import Outcome, Task
from grouping.batch.review import edits_of, fingerprint_of
from grouping.core.errors import InputError
from grouping.core.stack import Calibration
from grouping.io.rasters import write_png
from grouping.io.results import write_result
from grouping.io.retina import read_map, vessel_branches, write_maps, write_tables
from grouping.io.stacks import read_page
from grouping.io.swc import write_swc
from grouping.plot.retina import draw_retina, view_of
from grouping.retina import Retina, analyse

SQUARE = 0.01  # the share by which the sides of a pixel may differ


def analyse_item(task: Task) -> Outcome:
    """The item's own file is what the option "primary" says: "photo", "mask" or "av"."""
    item, options, folder = task.item, task.options, task.folder
    given, calibration = _read(task)
    pixel_size = calibration.pixel
    if options["model"]:
        from grouping.io.models import model_of

        given["model"] = model_of(options["model"])
    given |= {"pixel_size_um": pixel_size, "method": options["method"]}
    kinds = {c.unit or 0: c.value for c in item.corrections if c.action == "kind"}
    try:
        retina = analyse(**given, kinds=kinds)
    except InputError:  # a vessel may be missing because the result is another, which comes first
        edits_of(item, fingerprint_of(item, analyse(**given).units), ["kind"])
        raise
    fingerprint = fingerprint_of(item, retina.units)
    edits_of(item, fingerprint, ["kind"])

    write_tables(folder, retina, pixel_size)
    view = None
    if not task.tables_only:
        write_maps(folder, retina)
        view = view_of(given.get("photo", retina.mask), retina)
        write_swc(folder / "trees.swc", vessel_branches(retina), calibration)
        colours = next(layer.colours for layer in view.layers if layer.name == "vessels")
        write_png(folder / "overlay.png", draw_retina(view.image, retina, colours))
        write_result(
            folder / "result.json",
            retina.units,
            source=item.source,
            options=options,
            rows=retina.vessels,
            width=retina.mask.shape[1],
            height=retina.mask.shape[0],
            page=item.number or 1,
            disc=retina.disc and asdict(retina.disc),
            fovea=retina.fovea,
            flags=retina.flags,
            corrections=[asdict(correction) for correction in item.corrections],
        )
    sized = {"pixel_size_um": pixel_size, "pixel_size_from": calibration.origin}
    columns = retina.summary | (sized if pixel_size else {})
    return Outcome(columns, retina.flags, retina.notes, _message(retina), view, fingerprint)


def _read(task: Task) -> tuple[dict[str, Any], Calibration]:
    """The images by their role, and their scale."""
    item, primary = task.item, task.options["primary"]
    page = item.number or 1
    images = {
        role: read_map(path, page_like(path, item.path, page))
        for role, path in item.companions.items()
    }
    stack = read_page(item.path, page)[0]
    images[primary] = next(stack.slices()) if primary == "photo" else read_map(item.path, page)
    if primary == "photo" and not stack.channels:
        images[primary] = images[primary][..., 0]
    scale = stack.calibration.overruled(task.options["pixel_size_um"])
    scale = scale.overruled(item.pixel_size_um, by="table")
    if scale.x and scale.y and abs(scale.x / scale.y - 1) > SQUARE:
        raise InputError(
            f"its pixels are not square ({scale.x:g} x {scale.y:g} um), so widths would depend on "
            "direction; resample it, or give --pixel-size-um if the file is wrong"
        )
    return images, scale


def _message(retina: Retina) -> str:
    kinds = Counter(junction["kind"] + "s" for junction in retina.junctions)
    counts = {"vessels": len(retina.vessels)} | {k: kinds[k] for k in ("bifurcations", "crossings")}
    if not retina.vessels:
        return "no vessels"
    return ", ".join(f"{n} {name[:-1] if n == 1 else name}" for name, n in counts.items())
