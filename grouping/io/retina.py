"""The maps that come with a retina, and the files of an analysed one."""

from pathlib import Path

import numpy as np

from grouping.core.records import with_unit
from grouping.io.images import opened, page_of, pixels_of
from grouping.io.rasters import write_labels, write_png
from grouping.io.swc import Branch
from grouping.io.text import write_csv
from grouping.retina.records import (
    JUNCTION_COLUMNS,
    REGION_COLUMNS,
    UNKNOWN,
    VESSEL_COLUMNS,
    Retina,
)

# For each value of `Retina.kinds`, the colours in which artery/vein maps are exchanged.
AV_PALETTE = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)], np.uint8)


def write_tables(folder: Path, retina: Retina, pixel_size_um: float | None = None) -> None:
    columns = with_unit(dict.fromkeys(VESSEL_COLUMNS), pixel_size_um)
    write_csv(folder / "vessels.csv", list(columns), retina.vessels)
    write_csv(folder / "junctions.csv", JUNCTION_COLUMNS, retina.junctions)
    columns = with_unit(dict.fromkeys(REGION_COLUMNS), pixel_size_um)
    write_csv(folder / "regions.csv", list(columns), retina.regions)


def write_maps(folder: Path, retina: Retina) -> None:
    write_labels(folder / "labels.tif", retina.labels)
    write_labels(folder / "trees.tif", retina.labels, retina.tree_of_label)
    write_png(folder / "mask.png", retina.mask)
    write_png(folder / "av.png", retina.kinds, AV_PALETTE)


def vessel_branches(retina: Retina) -> list[Branch]:
    """Each after its parent."""
    forks = {
        j["vessel_b"]: j["x"] + 1j * j["y"] for j in retina.junctions if j["kind"] != "crossing"
    }
    return [
        Branch(
            retina.units[row["id"] - 1], row["parent"], forks.get(row["id"], 0), kind=row["kind"]
        )
        for row in sorted(retina.vessels, key=lambda row: (row["tree"], row["order"]))
    ]


def read_map(path: Path, page: int) -> np.ndarray:
    """A mask or an artery/vein map. A palette that is no key to kinds gives way to its indices."""
    with opened(path) as pages:
        stored = page_of(pages, page - 1)
        indices = stored.indices and np.array(stored.indices()).reshape(-1)
        pixels = pixels_of(stored)
    if indices is None or pixels.ndim == 2 or indices.max() > UNKNOWN:
        return pixels
    counts = np.bincount(indices)
    ground, *marks = (k for k in np.argsort(-counts)[:3] if counts[k])
    colours = [pixels.reshape(-1, 3)[np.argmax(indices == k)] for k in marks]
    is_key = all(np.ptp(c) == 0 or 2 * int(c[1]) < c.max() > 2 * int(c[::2].min()) for c in colours)
    return pixels if is_key or ground else indices.reshape(pixels.shape[:2]).astype(np.uint8)
