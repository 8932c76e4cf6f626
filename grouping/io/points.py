"""Read a table of x, y and angle as spreadsheets and scripts save it."""

import csv
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from grouping.core.errors import InputError
from grouping.core.records import Points
from grouping.io.images import open_input
from grouping.io.numbers import parse_numbers

MAX_BYTES = 100 * 10**6  # some three million points
HEADER_WITHIN = 100  # lines; titles and comments may come first
SURELY_DEGREES = 45.0  # seven turns if it were radians, which no one writes

_DELIMITERS = ",;\t| "
_ROLES = {"x": "x", "y": "y", "strength": "strength", "width": "width"} | dict.fromkeys(
    ["angle", "theta", "θ", "orientation", "direction"], "angle"
)
_ANGLE_UNITS = dict.fromkeys(["deg", "degree", "degrees", "°"], "degrees") | dict.fromkeys(
    ["rad", "radian", "radians"], "radians"
)
_ANTICLOCKWISE = {"ccw", "anticlockwise", "counterclockwise"}
_FILLERS = {"px", "pixel", "pixels", "in", "pos", "position", "coord", "coordinate", "centroid"}


@dataclass(frozen=True)
class PointTable:
    points: Points
    angles: str  # "degrees" or "radians": how the file's were read


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    first_line: int  # of the data, from 0
    header: list[str]  # empty where there is none
    columns: dict[str, int]  # by role


def read_points(path: str | Path, *, angles: str | None = None) -> PointTable:
    """Columns `x`, `y` and `angle` or `theta`, and `strength` and `width` if they are there.

    `angles` is "degrees" or "radians", for a table whose header does not say.
    """
    try:
        with open_input(Path(path)) as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"the table is too large: the limit is {MAX_BYTES // 10**6} MB")
        text = data.decode(json.detect_encoding(data), errors="replace")
        return _parse(io.StringIO(text, newline=None).readlines(), angles)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error


def _parse(lines: list[str], angles: str | None) -> PointTable:
    layout = _layout(lines)
    line_numbers, rows = _rows(lines, layout)
    cells = {role: [row[column] for row in rows] for role, column in layout.columns.items()}

    heading = _words(layout.header[layout.columns["angle"]]) if layout.header else []
    stated = {_ANGLE_UNITS[word] for word in heading if word in _ANGLE_UNITS}
    if any(cell.endswith("°") for cell in cells["angle"]):
        stated.add("degrees")
        cells["angle"] = [cell.removesuffix("°") for cell in cells["angle"]]
    values = parse_numbers(cells, line_numbers)
    unit = _angle_unit(values["angle"], stated, angles, is_theta=bool({"theta", "θ"} & {*heading}))

    strength, width = values.get("strength", np.ones(1)), values.get("width", np.ones(1))
    if (strength < 0).any() or (width <= 0).any():
        raise InputError("a strength is negative, or a width is not positive")
    theta = np.radians(values["angle"]) if unit == "degrees" else values["angle"]
    points = Points.of(
        np.column_stack([values["x"], values["y"]]),
        -theta if _ANTICLOCKWISE & {*heading} else theta,
        strength=strength / strength.max(initial=1.0),
        width=width,
    )
    return PointTable(points, unit)


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+|°", heading.lower())


def _role(heading: str) -> str | None:
    others = {*_FILLERS, *_ANGLE_UNITS, *_ANTICLOCKWISE}
    words = [word for word in _words(heading) if word not in others]
    return _ROLES.get(words[0]) if len(words) == 1 else None


def _split(lines: list[str], delimiter: str) -> Any:
    if delimiter == " ":  # aligned columns, and NumPy's "# " before a header
        lines = [line.lstrip("# ") if line[:1] != "#" or len(lines) == 1 else "" for line in lines]
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _layout(lines: list[str]) -> _Layout:
    """The delimiter is the one under which some line names all three columns."""
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            header = [cell.strip() for cell in next(_split([line], delimiter), [])]
            roles = [_role(cell) for cell in header]
            is_title = delimiter == " " and re.search(r"[,;\t|]", line)
            if {"x", "y", "angle"} <= set(roles) and not is_title:
                twice = sorted(role for role in roles if role and roles.count(role) > 1)
                if twice:
                    raise InputError(f"line {number + 1}: more than one column gives {twice[0]}")
                columns = {role: column for column, role in enumerate(roles) if role}
                return _Layout(delimiter, number + 1, header, columns)

    first = next((line.strip() for line in lines if line.strip()[:1] not in ("", "#")), "")
    for delimiter in ";\t, ":
        cells: list[str] = next(_split([first], delimiter), [])
        if len(cells) == 3 and all(re.fullmatch(r"[-+\d.,eE]+", cell) for cell in cells):
            return _Layout(delimiter, 0, [], {"x": 0, "y": 1, "angle": 2})
    raise InputError("no line names the columns x, y and angle_deg (or angle_rad)")


def _rows(lines: list[str], layout: _Layout) -> tuple[list[int], list[list[str]]]:
    """The rows of data, with their line numbers. Empty rows, comments and headers are skipped."""
    numbers, rows = [], []
    width = len(layout.header) or len(layout.columns)
    reader = _split(lines[layout.first_line :], layout.delimiter)
    for cells in reader:
        row = [cell.strip() for cell in cells]
        if not any(row) or row == layout.header:
            continue
        if row[0].startswith("# ") or (row[0].startswith("#") and not any(row[1:])):
            continue  # but "#N/A" and "#12" are cells
        number = layout.first_line + reader.line_num
        if any(row[width:]):
            raise InputError(f"line {number} has {len(row)} cells, but there are {width} columns")
        numbers.append(number)
        rows.append(row + [""] * (width - len(row)))
    if not rows:
        raise InputError("the table has no rows")
    return numbers, rows


def _angle_unit(values: np.ndarray, stated: set[str], asked: str | None, *, is_theta: bool) -> str:
    units = stated | ({asked} if asked else set())
    if len(units) > 1:
        raise InputError("the angles are said to be both in degrees and in radians")
    if units:
        return units.pop()
    largest = np.abs(values).max()
    if largest >= SURELY_DEGREES:
        return "degrees"
    if is_theta and largest <= 2 * np.pi + 0.01:  # θ is in radians throughout vgroup
        return "radians"
    raise InputError(
        "are the angles in degrees or in radians? "
        "Name the column angle_deg or angle_rad, or pass --angles"
    )
