"""The table of corrections that the report saves."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from grouping.core.correction import ACTIONS, Correction
from grouping.core.errors import InputError
from grouping.io.tables import read_table

_NUMBERS = {"unit": int, "other": int} | dict.fromkeys(("x", "y", "other_x", "other_y"), float)


def read_corrections(path: Path) -> dict[str, tuple[Correction, ...]]:
    """By the folder of the results, in the table's order."""
    header, rows = read_table(path)
    if not {"folder", "result", "action"} <= set(header):
        raise InputError(f"{path}: not a table of corrections, as the report saves one")
    found = defaultdict(list)
    for number, row in rows:
        cells = dict(zip(header, map(_as_typed, row)))
        try:
            found[cells["folder"].removesuffix("/")].append(_correction(cells))
        except InputError as error:
            raise InputError(f"{path}: row {number}: {error}") from error
    return {folder: tuple(corrections) for folder, corrections in found.items()}


def _as_typed(cell: str) -> str:
    """Without the marks that keep a spreadsheet from taking it for a formula."""
    return re.sub(r"(^|[;\t\r\n])'(?=[ \"]*[=+\-@])", r"\1", cell)


def _correction(cells: dict[str, str]) -> Correction:
    action = cells["action"].strip().lower()
    if action not in ACTIONS:
        raise InputError(f"the action must be one of {', '.join(ACTIONS)}, not {action!r}")
    values: dict[str, Any] = {"value": cells.get("value", "").strip()}
    for name in ACTIONS[action]:
        cell = cells.get(name, "").strip()
        try:
            if not cell or (name in _NUMBERS and not math.isfinite(float(cell.replace(",", ".")))):
                raise ValueError(cell)
            values[name] = _NUMBERS[name](cell.replace(",", ".")) if name in _NUMBERS else cell
        except ValueError as error:
            raise InputError(f"{action} needs {name}, which is {cell!r}") from error
    return Correction(action, cells["result"].strip(), **values)
