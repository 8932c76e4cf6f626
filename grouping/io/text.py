"""Write tables and JSON in which a user's text stays text and a missing number stays blank."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

DIGITS = 6  # significant; more than any measurement here supports

# Where a spreadsheet would start a formula: at a cell's start, or where it may split cells itself.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[ \"]*[=+\-@])|^(?=[\t\r])")


def plain_value(value: Any, digits: int = DIGITS) -> Any:
    """A NumPy or Python scalar as JSON can hold it: rounded, and None where not finite."""
    if type(value) is not float and hasattr(value, "item"):
        value = value.item()
    if type(value) is float:
        return float(f"{value:.{digits}g}") if math.isfinite(value) else None
    return value


def plain_row(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: plain_value(value) for name, value in row.items()}


def write_csv(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], *, digits: int = DIGITS
) -> None:
    """UTF-8 with a header. None, NaN and absent keys are blank cells."""
    table = csv.writer(text := io.StringIO())
    table.writerow(_cell(column, digits) for column in columns)
    table.writerows([_cell(row.get(column), digits) for column in columns] for row in rows)
    # Without a byte order mark, Excel reads accents wrongly. Plain text needs none.
    encoding = "utf-8" if text.getvalue().isascii() else "utf-8-sig"
    path.write_text(text.getvalue(), encoding, errors="backslashreplace", newline="")


def _cell(value: Any, digits: int) -> Any:
    value = plain_value(value, digits)
    if isinstance(value, bool):
        return "true" if value else "false"
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value


def to_json(data: Any) -> str:
    """Compact ASCII. Arrays become lists; NaN, which JSON lacks, is an error."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False, default=lambda a: a.tolist())


def bulk_json(data: Mapping[str, Any], bulk: str) -> bytes:
    """As `to_json`, but many times as quick for the arrays under `bulk`, where NaN becomes null."""
    import orjson

    # It writes UTF-8, and so refuses the file names in the rest that are not valid text.
    numbers = orjson.dumps(data[bulk], lambda array: array.tolist(), orjson.OPT_SERIALIZE_NUMPY)
    rest = to_json({name: value for name, value in data.items() if name != bulk} | {bulk: 0})
    return rest.removesuffix("0}").encode() + numbers + b"}"


def decimals(scale: float) -> int:
    """Places that keep a hundredth of a pixel, where a coordinate's unit is `scale` pixels."""
    return 2 + max(0, math.ceil(math.log10(scale)))
