"""The work of `vgroup vessels` on one eye: read, analyse, and write the files."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from grouping.batch.records import Outcome, Task
from grouping.io.images import Picture, read_image, read_picture
from grouping.io.rasters import write_png
from grouping.io.results import write_result
from grouping.io.retina import write_maps, write_swc, write_tables
from grouping.plot.retina import draw_retina, view_of
from grouping.retina import Retina, analyse


def analyse_item(task: Task) -> Outcome:
    """The item's own file is what the option "primary" says: "photo", "mask" or "av"."""
    options, folder = task.options, task.folder
    picture = read_picture(task.item.path, page=options["page"])
    pixel_size, size_from = _pixel_size(task, picture)
    images: dict[str, Any] = {role: read_image(path) for role, path in task.item.companions.items()}
    images[options["primary"]] = picture.pixels
    if options["model"]:
        from grouping.io.models import model_of

        images["model"] = model_of(options["model"])
    retina = analyse(**images, pixel_size_um=pixel_size, method=options["method"])

    write_tables(folder, retina, pixel_size)
    view = None
    if not task.tables_only:
        view = view_of(picture.pixels if options["primary"] == "photo" else retina.mask, retina)
        write_maps(folder, retina)
        write_swc(folder / "trees.swc", retina, pixel_size)
        write_png(folder / "overlay.png", draw_retina(view.image, retina, view.layers[0].colours))
        write_result(
            folder / "result.json",
            retina.units,
            source=task.item.source,
            options=options,
            rows=retina.vessels,
            width=retina.mask.shape[1],
            height=retina.mask.shape[0],
            disc=retina.disc and asdict(retina.disc),
            fovea=retina.fovea,
            flags=retina.flags,
        )
    notes = [picture.note, *retina.notes]
    sized = {"pixel_size_um": pixel_size, "pixel_size_from": size_from} if pixel_size else {}
    return Outcome(retina.summary | sized, retina.flags, notes, _message(retina), view)


def _pixel_size(task: Task, picture: Picture) -> tuple[float | None, str]:
    """In micrometres, and where it comes from. What the user says goes before the file."""
    sizes = {
        "table": task.item.pixel_size_um,
        "option": task.options["pixel_size_um"],
        "file": picture.pixel_size_um,
    }
    return next(((size, origin) for origin, size in sizes.items() if size), (None, ""))


def _message(retina: Retina) -> str:
    kinds = Counter(junction["kind"] + "s" for junction in retina.junctions)
    counts = {"vessels": len(retina.vessels)} | {k: kinds[k] for k in ("bifurcations", "crossings")}
    if not retina.vessels:
        return "no vessels"
    return ", ".join(f"{n} {name[:-1] if n == 1 else name}" for name, n in counts.items())
