"""`report.html`: one page, with its style, script and table inside, that opens from disk."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from grouping.io.text import to_json

_HERE = Path(__file__).parent
_SCRIPTS = (
    "elements",
    "address",
    "charts",
    "table",
    "camera",
    "drawing",
    "review",
    "viewer",
    "main",
)


@dataclass(frozen=True)
class Viewable:
    """A result that can be opened and reviewed."""

    folder: str
    fingerprint: str = ""
    corrections: Sequence[Mapping[str, Any]] = ()  # that have been applied
    pictured: bool = True  # whether its folder holds the files of a view


def write_report(
    path: Path,
    columns: Sequence[str],
    rows: Sequence[Mapping[str, Any]],
    *,
    measures: Sequence[str],
    views: Sequence[Viewable | None],
) -> None:
    """`rows` are the summary's, and `views` has an entry for each."""
    data = {
        "columns": columns,
        "measures": [name for name in measures if name in columns],
        "rows": [[row.get(name) for name in columns] for row in rows],
        "views": [
            view
            and [quote(os.fsencode(view.folder)), view.fingerprint, view.corrections, view.pictured]
            for view in views
        ],
    }
    head, tail = _text("page.html").replace("/*STYLE*/", _text("style.css")).split("/*SCRIPT*/")
    # Without "<", no file name can close the script that the table stands in.
    table = to_json(data).replace("<", "\\u003c")
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(
            [head, f"const DATA = {table};\n", *(_text(f"{s}.js") for s in _SCRIPTS), tail]
        )


def _text(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
