"""A pixel size for each image, from a table."""

import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PurePosixPath

from grouping.batch.records import Inputs, Item
from grouping.core.errors import InputError
from grouping.io.tables import read_table

COLUMN = "pixel_size_um"


def with_pixel_sizes(inputs: Inputs, table: Path, *, others: bool) -> Inputs:
    """Each item with the size in the row that names it. Unless `others` have one, those fail."""
    sizes = _read(table)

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
    header, rows = read_table(table)
    if COLUMN not in header or len(header) < 2:
        fault = f"the first row must name a column of files, and one called {COLUMN}"
        raise InputError(f"{table}: {fault}")
    column, sizes = header.index(COLUMN), defaultdict(set)
    for number, row in rows:
        if cell := row[column].strip():
            try:
                size = float(cell.replace(",", "."))
            except ValueError:
                size = math.nan
            if not 0 < size < math.inf:
                raise InputError(f"{table}: row {number}: {cell!r} is not a positive size")
            name = PurePosixPath(row[column == 0].strip().replace("\\", "/"))
            sizes[str(name).casefold()].add(size)
    return sizes
