"""The files of one analysed retina."""

from pathlib import Path

import cv2
import numpy as np

from grouping.core.records import with_unit
from grouping.io.rasters import write_labels, write_png
from grouping.io.text import write_csv
from grouping.retina.records import JUNCTION_COLUMNS, REGION_COLUMNS, VESSEL_COLUMNS, Retina

# For each value of `Retina.kinds`, the colours in which artery/vein maps are exchanged.
AV_PALETTE = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255)], np.uint8)
SWC_TYPES = {"unknown": 0, "artery": 5, "vein": 6}  # from 5 on, types are the user's to define
SWC_SPACING = 1.0  # widths between nodes, and at least 3 px


def write_tables(folder: Path, retina: Retina, pixel_size_um: float | None = None) -> None:
    columns = with_unit(dict.fromkeys(VESSEL_COLUMNS), pixel_size_um)
    write_csv(folder / "vessels.csv", list(columns), retina.vessels)
    write_csv(folder / "junctions.csv", JUNCTION_COLUMNS, retina.junctions)
    columns = with_unit(dict.fromkeys(REGION_COLUMNS), pixel_size_um)
    write_csv(folder / "regions.csv", list(columns), retina.regions)


def write_maps(folder: Path, retina: Retina) -> None:
    write_labels(folder / "labels.tif", retina.labels)
    write_labels(folder / "trees.tif", retina.trees)
    write_png(folder / "mask.png", retina.mask)
    palette = np.zeros((256, 1, 3), np.uint8)
    palette[: len(AV_PALETTE), 0] = AV_PALETTE
    write_png(folder / "av.png", cv2.applyColorMap(retina.kinds, palette))


def write_swc(path: Path, retina: Retina, pixel_size_um: float | None = None) -> None:
    """Every tree, with each node after its parent. Lengths are in µm if the size is given."""
    forks = {j["vessel_b"]: (j["x"], j["y"]) for j in retina.junctions if j["kind"] != "crossing"}
    nodes: dict[int, tuple[int, np.ndarray]] = {}  # by vessel: its first node's number, and all xy
    blocks, count = [np.zeros((0, 7))], 0
    for row in sorted(retina.vessels, key=lambda row: (row["tree"], row["order"])):
        points, widths = retina.units[row["id"] - 1].points, retina.widths[row["id"] - 1]
        step = max(round(SWC_SPACING * widths.mean()), 3)
        kept = np.append(np.arange(0, len(points) - 1, step), len(points) - 1)
        block = np.zeros((len(kept), 7))
        block[:, 0], block[:, 1] = count + 1 + np.arange(len(kept)), SWC_TYPES[row["kind"]]
        block[:, 2:4], block[:, 5], block[:, 6] = points[kept], widths[kept] / 2, block[:, 0] - 1
        block[0, 6] = -1
        if row["parent"]:
            first, xy = nodes[row["parent"]]
            block[0, 6] = first + np.abs(xy - forks[row["id"]]).sum(1).argmin()
        nodes[row["id"]] = count + 1, points[kept]
        blocks.append(block)
        count += len(kept)
    table = np.concatenate(blocks)
    table[:, 2:6] *= pixel_size_um or 1
    head = (
        f"# vgroup vessels, format 1. Lengths in {'micrometres' if pixel_size_um else 'pixels'}.\n"
        "# Types: 5 artery, 6 vein, 0 unknown.\n# id type x y z radius parent\n"
    )
    body = "%d %d %.2f %.2f %d %.2f %d\n" * count % tuple(table.ravel().tolist())
    path.write_text(head + body, encoding="ascii")
