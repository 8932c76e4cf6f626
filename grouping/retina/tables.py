"""The rows of the tables of vessels and junctions, and the vessels as units."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from grouping.core.records import Unit, as_xy
from grouping.retina.lines import Lines
from grouping.retina.records import JUNCTION_COLUMNS, KINDS, VESSEL_COLUMNS
from grouping.retina.trees import Crossings, Trees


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

    z, rows = crossings.z, crossings.rows
    one, other = courses(lines, rows).T
    angle = np.degrees(np.abs(np.angle((one * np.conj(other)) ** 2)) / 2)
    a, b = lines.runs.owner[rows].T + 1
    crosses = {"x": z.real, "y": z.imag, "kind": np.full(len(z), "crossing"), "angle_deg": angle}
    return [
        *rows_of({**forks, **angles}, JUNCTION_COLUMNS),
        *rows_of(crosses | {"vessel_a": a, "vessel_b": b}, JUNCTION_COLUMNS),
    ]


def courses(lines: Lines, rows: np.ndarray) -> np.ndarray:
    """The direction of the lines at these rows, as unit vectors."""
    span = (1.5 * lines.width + 2).astype(np.intp)
    ahead, behind = (lines.z[lines.runs.shifted(way * span)[rows]] for way in (1, -1))
    return np.exp(1j * np.angle(ahead - behind))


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
        )
        for row, salience, start, stop in zip(rows, lines.salience.tolist(), offsets, offsets[1:])
    )


def rows_of(columns: Mapping[str, np.ndarray], names: tuple[str, ...]) -> list[dict[str, Any]]:
    """Plain Python values in the order of `names`, with None for NaN and for a missing column."""
    blank = np.full(len(columns["kind"]), None)
    cells = zip(*(columns.get(name, blank).tolist() for name in names))
    return [{n: None if v != v else v for n, v in zip(names, row)} for row in cells]
