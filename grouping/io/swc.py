"""Trees of curves as SWC, the format of neurons' tracings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from grouping.core.records import Unit
from grouping.core.stack import Calibration
from grouping.curves.centre_lines import CentreLines
from grouping.curves.network import Network

SPACING = 1.0  # widths between nodes, and at least 3 points
# The specification has a meaning for 1 to 7, and leaves the types from 8 on to their writer.
TYPES = {"unknown": 0, "artery": 8, "vein": 9}


@dataclass(frozen=True)
class Branch:
    unit: Unit
    parent: int | None  # its id
    fork: complex  # where it leaves that
    backward: bool = False  # whether it grows from its last point
    kind: str = "unknown"


def branches_of(network: Network | None, zoom: float) -> list[Branch]:
    """Each after its parent."""
    if network is None:
        return []
    trees, units = network.trees, network.units
    return [
        Branch(
            units[k],
            units[trees.parent[k]].id if trees.parent[k] >= 0 else None,
            network.lines.z[trees.fork[k]] / zoom,
            bool(network.base[k]),
        )
        for k in np.lexsort((trees.order, trees.tree)).tolist()
    ]


def write_swc(path: Path, branches: Sequence[Branch], calibration: Calibration) -> None:
    """Parents come before their `branches`. Lengths are in µm if all the sizes are known."""
    nodes: dict[int, tuple[int, np.ndarray]] = {}  # by id: its first node's number, and all x + iy
    blocks, count = [np.zeros((0, 7))], 0
    lines = CentreLines.of([branch.unit for branch in branches])
    deep = any(branch.unit.depths is not None for branch in branches)
    sizes = calibration.x or 0, calibration.y or 0, (calibration.z or 0) if deep else 1
    scale = sizes if all(sizes) else (1, 1, 1)
    radii = np.split(lines.stretched(*scale[:2]).width / 2, lines.runs.offsets[1:-1])
    for branch, radius in zip(branches, radii):
        unit = branch.unit
        last = len(unit.points) - 1
        kept = np.append(np.arange(0, last, max(round(SPACING * (unit.width or 0)), 3)), last)
        kept = last - kept if branch.backward else kept
        block = np.zeros((len(kept), 7))
        block[:, 0], block[:, 1] = count + 1 + np.arange(len(kept)), TYPES[branch.kind]
        block[:, 2:4], block[:, 6], block[0, 6] = unit.points[kept], block[:, 0] - 1, -1
        block[:, 4] = 0 if unit.depths is None else unit.depths[kept]
        block[:, 5] = 0 if unit.widths is None else radius[kept]
        if branch.parent:
            first, z = nodes[branch.parent]
            block[0, 6] = first + np.abs(z - branch.fork).argmin()
        nodes[unit.id] = count + 1, block[:, 2] + 1j * block[:, 3]
        blocks.append(block)
        count += len(kept)
    table = np.concatenate(blocks)
    table[:, 2:5] *= scale
    head = (
        f"# vgroup. Lengths in {'micrometres' if all(sizes) else 'pixels and slices'}.\n"
        f"# Types: {', '.join(f'{number} {kind}' for kind, number in TYPES.items())}.\n"
        "# id type x y z radius parent\n"
    )
    body = "%d %d %.7g %.7g %.5g %.4g %d\n" * count % tuple(table.ravel().tolist())
    path.write_text(head + body, encoding="ascii")
