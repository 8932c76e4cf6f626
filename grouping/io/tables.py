"""Read a small table with a header, as a spreadsheet saves it."""

import csv
import io
import json
from pathlib import Path

from grouping.core.errors import InputError
from grouping.io.images import open_input


def read_table(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header in lower case; and each row that holds something, as long, with its number."""
    try:
        with open_input(path) as file:
            data = file.read()
        text = data.decode(json.detect_encoding(data), errors="replace").strip()
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        header, *rows = csv.reader(io.StringIO(text or " ", newline=""), delimiter=delimiter)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    numbered = [(number, row) for number, row in enumerate(rows, 2) if any(map(str.strip, row))]
    for number, row in numbered:
        if any(map(str.strip, row[len(header) :])):
            raise InputError(f"{path}: row {number} has more cells than the first")
    names = [name.strip().casefold() for name in header]
    return names, [(number, (row + [""] * len(names))[: len(names)]) for number, row in numbered]
