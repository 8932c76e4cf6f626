"""The rows of the tables of vessels and junctions, and the vessels as units."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from grouping.core.records import Unit, as_xy, rows_of
from grouping.curves.trees import Crossings, Trees
from grouping.retina.lines import Lines
from grouping.retina.records import JUNCTION_COLUMNS, KINDS, VESSEL_COLUMNS


def vessel_rows(
    lines: Lines, trees: Trees, kind: np.ndarray, measures: Mapping[str, np.ndarray]
) -> list[dict[str, Any]]:
    start, end = lines.z[lines.runs.tips].reshape(-1, 2).T
    sure = np.maximum(lines.artery_chance, 1 - lines.artery_chance)
    columns = {
        "id": np.arange(len(lines)) + 1,
        "tree": trees.tree + 1,
        "parent": np.where(trees.parent >= 0, trees.parent + 1, None),  # type: ignore[call-overload]
        "order": trees.order,
        "kind": np.array(KINDS)[kind],
        "kind_confidence": np.where(kind != 0, sure, np.nan),
        "confidence": lines.confidence,
        "start_x": start.real,
        "start_y": start.imag,
        "end_x": end.real,
        "end_y": end.imag,
    }
    return rows_of({**columns, **measures}, VESSEL_COLUMNS)


def junction_rows(
    lines: Lines, trees: Trees, angles: Mapping[str, np.ndarray], crossings: Crossings
) -> list[dict[str, Any]]:
    """Bifurcations, as parent and branch with their `angles` and ratios, and then crossings."""
    branch = np.flatnonzero(trees.fork >= 0)
    z = lines.z[trees.fork[branch]]
    forks = {"x": z.real, "y": z.imag, "kind": np.full(len(z), "bifurcation")}
    forks |= {"vessel_a": trees.parent[branch] + 1, "vessel_b": branch + 1}

    z, angle = crossings.z, crossings.angles(lines)
    a, b = lines.runs.owner[crossings.rows].T + 1
    crosses = {"x": z.real, "y": z.imag, "kind": np.full(len(z), "crossing"), "angle_deg": angle}
    return [
        *rows_of({**forks, **angles}, JUNCTION_COLUMNS),
        *rows_of(crosses | {"vessel_a": a, "vessel_b": b}, JUNCTION_COLUMNS),
    ]


def as_units(lines: Lines, rows: list[dict[str, Any]]) -> tuple[Unit, ...]:
    xy, offsets = as_xy(lines.z), lines.runs.offsets.tolist()
    return tuple(
        Unit(
            id=row["id"],
            salience=salience,
            closed=False,
            points=xy[start:stop],
            seen=lines.seen[start:stop],
            length=row["length_px"],
            width=row["width_px"],
            confidence=row["confidence"],
            kind="line",
            widths=lines.width[start:stop],
        )
        for row, salience, start, stop in zip(rows, lines.salience.tolist(), offsets, offsets[1:])
    )
