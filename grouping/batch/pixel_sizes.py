"""A pixel size for each image, from a table."""

import csv
import json
import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PurePosixPath

from grouping.batch.records import Inputs, Item
from grouping.core.errors import InputError
from grouping.io.images import open_input

COLUMN = "pixel_size_um"


def with_pixel_sizes(inputs: Inputs, table: Path, *, others: bool) -> Inputs:
    """Each item with the size in the row that names it. Unless `others` have one, those fail."""
    try:
        sizes = _read(table)
    except (InputError, csv.Error) as error:
        raise InputError(f"{table}: {error}") from error

    def sized(item: Item) -> Item:
        parts = item.path.parts
        # The longest path that the table has decides, with its suffix or without.
        tails = (PurePosixPath(*parts[k:]) for k in range(len(parts)))
        names = (str(name).casefold() for tail in tails for name in (tail, tail.with_suffix("")))
        found = next((sizes[name] for name in names if name in sizes), set())
        if len(found) == 1:
            return replace(item, pixel_size_um=min(found))
        if others and not found:
            return item
        fault = "several pixel sizes" if found else "no pixel size"
        return replace(item, error=item.error or f"{table.name} has {fault} for it")

    return replace(inputs, items=[sized(item) for item in inputs.items])


def _read(table: Path) -> dict[str, set[float]]:
    """The sizes by name. Names are in the first other column."""
    with open_input(table) as file:
        data = file.read()
    lines = data.decode(json.detect_encoding(data), errors="replace").strip().splitlines() or [""]
    header, *rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count))
    header = [name.strip().casefold() for name in header]
    if COLUMN not in header or len(header) < 2:
        raise InputError(f"the first row must name a column of files, and one called {COLUMN}")
    column, sizes = header.index(COLUMN), defaultdict(set)
    for number, row in enumerate(rows, 2):
        if any(cell.strip() for cell in row[len(header) :]):
            raise InputError(f"row {number} has more cells than the first")
        if len(row) > max(column, 1) and (cell := row[column].strip()):
            try:
                size = float(cell.replace(",", "."))
            except ValueError:
                size = math.nan
            if not 0 < size < math.inf:
                raise InputError(f"row {number}: {cell!r} is not a positive size")
            name = PurePosixPath(row[column == 0].strip().replace("\\", "/"))
            sizes[str(name).casefold()].add(size)
    return sizes
