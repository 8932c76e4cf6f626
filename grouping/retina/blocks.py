"""A mask that was enlarged by repeating its pixels is analysed at the size that it was made at."""

from dataclasses import replace
from typing import Any

import numpy as np

from grouping.retina.disc import Disc
from grouping.retina.field import resized
from grouping.retina.records import Retina
from grouping.retina.scene import Scene


def reduced_scene(scene: Scene, size: int) -> Scene:
    """With one pixel for each block of `size`. The photograph's view serves any size."""
    mask = np.ascontiguousarray(scene.mask[::size, ::size])
    return replace(
        scene,
        mask=mask,
        field=resized(scene.field, mask.shape) | mask,
        diameter=scene.diameter / size,
        kinds=None if scene.kinds is None else scene.kinds[::size, ::size],
        disc=_scaled_disc(scene.disc, 1 / size),
    )


def enlarged_retina(retina: Retina, scene: Scene, size: int) -> Retina:
    """The result of the reduced scene in the pixels of `scene`. Its graph stays small."""
    names = ("mask", "labels", "trees", "kinds")
    images = {name: getattr(retina, name).repeat(size, 0).repeat(size, 1) for name in names}
    return replace(
        retina,
        **images,
        field=scene.field,
        disc=_scaled_disc(retina.disc, size),
        units=tuple(unit.scaled(size, (size - 1) / 2) for unit in retina.units),
        widths=tuple(widths * size for widths in retina.widths),
        vessels=[_scaled_row(row, size) for row in retina.vessels],
        junctions=[_scaled_row(row, size) for row in retina.junctions],
        summary=_scaled_row(retina.summary, size),
    )


def _moved(coordinate: float, factor: float) -> float:
    return (coordinate + 0.5) * factor - 0.5


def _scaled_disc(disc: Disc | None, factor: float) -> Disc | None:
    if disc is None:
        return None
    return Disc(_moved(disc.x, factor), _moved(disc.y, factor), disc.radius * factor, disc.source)


def _scaled_row(row: dict[str, Any], size: int) -> dict[str, Any]:
    """Each column's name ends in its unit, or in the coordinate that it is."""

    def scaled(name: str, value: Any) -> Any:
        last = name.rpartition("_")[2]
        if value is None or last not in ("x", "y", "px"):
            return value
        if last == "px":
            return value / size if name.endswith("_per_px") else value * size
        return _moved(value, size)

    return {name: scaled(name, value) for name, value in row.items()}
