"""Units as `result.json`, as rows of a table and as vectors."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from grouping.io.colours import Colour, colours_apart, css
from grouping.io.strokes import decimals, strokes, svg_path
from grouping.io.text import plain_row, write_json
from grouping.records import Unit

FORMAT_VERSION = 1
UNIT_COLUMNS = (
    "id",
    "salience",
    "confidence",
    "kind",
    "closed",
    "illusory",
    "length_px",
    "width_px",
    "seen_share",
)


def unit_row(unit: Unit) -> dict[str, Any]:
    """The values of `UNIT_COLUMNS`."""
    values = (unit.id, unit.salience, unit.confidence, unit.kind, unit.closed, unit.illusory)
    sizes = (unit.length, unit.width, unit.seen.mean())
    return plain_row(dict(zip(UNIT_COLUMNS, values + sizes, strict=True)))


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
    places = decimals(scale)
    entries = [
        unit_row(unit)
        | plain_row(row)
        | {"points": unit.points.astype(float).round(places), "seen": unit.seen.astype(bool)}
        for unit, row in zip(units, rows or [{}] * len(units), strict=True)
    ]
    head = {"format_version": FORMAT_VERSION, "source": source, "options": dict(options)}
    write_json(path, head | facts | {"units": entries})


def write_svg(
    path: Path,
    units: Sequence[Unit],
    shape: tuple[int, ...],
    origin: Iterable[float] = (0.0, 0.0),
    scale: float = 1.0,
    colours: Sequence[Colour] | None = None,
) -> None:
    """A group a unit, in the input's own coordinates.

    For a table, `origin` is what lies at the top left pixel and `scale` the pixels to its unit.
    """
    height, width = shape[:2]
    left, top = (float(start) - 0.5 / scale for start in origin)
    pen = max(1.0, max(height, width) / 400) / scale
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{left:.12g} {top:.12g} {width / scale:g} {height / scale:g}" fill="none" '
        f'stroke-width="{pen:.3g}" stroke-linecap="round" stroke-linejoin="round">'
    ]
    for unit, colour in list(zip(units, map(css, colours or colours_apart(units))))[::-1]:
        seen, completed = (svg_path(part, scale) for part in strokes(unit))
        lines.append(f'<g id="unit-{unit.id}" stroke="{colour}">')
        if unit.illusory:
            surface = svg_path([unit.points], scale)
            lines.append(f'<path d="{surface}Z" fill="{colour}" fill-opacity="0.3" stroke="none"/>')
        if seen:
            lines.append(f'<path d="{seen}"/>')
        if completed:
            lines.append(f'<path d="{completed}" stroke-dasharray="{3 * pen:.3g}"/>')
        lines.append("</g>")
    path.write_text("\n".join([*lines, "</svg>\n"]), encoding="ascii")
