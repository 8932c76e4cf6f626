"""Units as `result.json`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from grouping.core.records import Unit
from grouping.io.text import bulk_json, decimals, plain_row

FORMAT_VERSION = 1
_FIELDS = ("id", "salience", "confidence", "kind", "closed", "illusory")


def write_result(
    path: Path,
    units: Sequence[Unit],
    *,
    source: str,
    options: Mapping[str, Any],
    rows: Sequence[Mapping[str, Any]] | None = None,
    scale: float = 1.0,
    **facts: Any,
) -> None:
    """`rows` adds entries to each unit, and `facts` to the top level."""
    entries = [
        plain_row(_own(unit) | dict(row)) | _along(unit, decimals(scale))
        for unit, row in zip(units, rows or [{}] * len(units), strict=True)
    ]
    head = {"format_version": FORMAT_VERSION, "source": source, "options": dict(options)}
    path.write_bytes(bulk_json(head | facts | {"units": entries}, "units") + b"\n")


def _own(unit: Unit) -> dict[str, Any]:
    sizes = {"length_px": unit.length, "width_px": unit.width}
    seen = np.count_nonzero(unit.seen) / len(unit.seen)
    return {name: getattr(unit, name) for name in _FIELDS} | sizes | {"seen_share": seen}


def _along(unit: Unit, places: int) -> dict[str, np.ndarray]:
    along = {"points": unit.points.astype(float).round(places), "seen": unit.seen.astype(bool)}
    for name, values in (("widths_px", unit.widths), ("z_slices", unit.depths)):
        if values is not None:
            along[name] = values.astype(float).round(2)
    if (values := unit.intensities) is not None:
        values = values[:, 0] if values.shape[1] == 1 else values
        along["intensities"] = values.astype(np.uint8) if values.dtype == bool else values
    return along
