"""Remove, part and join units as a reviewer says. The others keep their ids."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from grouping.core.correction import Correction
from grouping.core.errors import InputError
from grouping.core.images import at
from grouping.core.records import Unit
from grouping.core.runs import neighbour_tree
from grouping.curves.chains import UNBROKEN_PX
from grouping.curves.result import Result

NEAR_CLICK = 0.05  # px of gap that a px nearer to the clicks is worth, where units meet twice
STUB_PX = 3  # past its width; a shorter piece that is left over is no unit
_ALONG = ("points", "seen", "widths", "depths")


def corrected(result: Result, corrections: Sequence[Correction]) -> Result:
    """In order. Parted pieces get new ids, and a joined unit the lower of the two."""
    editor = _Editor(result.units, result.zoom)
    for step in corrections:
        one = editor.meant(step.unit, (step.x, step.y))
        if step.action == "join":
            editor.join(one, editor.meant(step.other, (step.other_x, step.other_y)))
        elif step.action == "part":
            editor.part(*one)
        else:
            del editor.units[one[0]]
    units = [editor.units[number] for number in sorted(editor.units)]
    if result.flat:
        values = result.flat.values
        units = [replace(unit, intensities=at(values, unit.points @ (1, 1j))) for unit in units]
    labels, members = result.labels.copy(), result.members
    y, x = np.nonzero(labels)
    labels[y, x] = editor.heirs_at(labels[y, x], np.column_stack([x, y]))
    if members is not None:
        members = editor.heirs_at(members, result.points.xy)
    return replace(result, units=tuple(units), labels=labels, members=members)


class _Editor:
    def __init__(self, units: Sequence[Unit], zoom: float) -> None:
        self.zoom = zoom
        self.units = {unit.id: unit for unit in units}
        self.heirs = {unit.id: {unit.id} for unit in units}  # the units that have a piece of each
        self.former = dict(self.units)  # each as it last was, which a removed one stays
        self.numbers = count(len(units) + 1)

    def meant(self, number: int | None, place: tuple) -> tuple[int, int]:
        """The heir of a unit that passes nearest to a place, and its row there."""
        heirs = sorted(self.heirs.get(number or 0, set()) & self.units.keys())
        if not heirs:
            raise InputError(f"a correction names unit {number}, which is not there")
        distances = {heir: np.hypot(*(self.units[heir].points - place).T) for heir in heirs}
        heir = min(heirs, key=lambda heir: distances[heir].min())
        return heir, int(distances[heir].argmin())

    def part(self, number: int, row: int) -> None:
        unit = self.units[number]
        rows = np.arange(len(unit.points))
        if unit.closed:
            self._put(_piece(unit, _unbridged(unit, np.roll(rows, -row))))
        elif 0 < row < rows[-1]:
            self._put(_piece(unit, _unbridged(unit, rows[: row + 1])))
            self._leave(unit, _unbridged(unit, rows[row:]))

    def join(self, one: tuple[int, int], other: tuple[int, int]) -> None:
        """Where the two come closest, of each the side that was clicked. The rest is left over."""
        if one[0] == other[0]:
            raise InputError(f"a correction joins unit {one[0]} to itself")
        a, b = self.units[one[0]], self.units[other[0]]
        gap, nearest = neighbour_tree(b.points).query(a.points)
        away = np.abs(np.arange(len(gap)) - one[1]) + np.abs(nearest - other[1])
        row = int((gap * self.zoom + NEAR_CLICK * away).argmin())
        joined = _joined(self._arm(a, row, one[1]), self._arm(b, nearest[row], other[1]), self.zoom)
        del self.units[max(a.id, b.id)]
        self._put(joined)
        for heirs in self.heirs.values():
            if max(a.id, b.id) in heirs:
                heirs.remove(max(a.id, b.id))
                heirs.add(joined.id)

    def heirs_at(self, numbers: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The unit that each place of an original unit now belongs to, or 0."""
        now = numbers.copy()
        for number, heirs in self.heirs.items():
            if heirs != {number} or number not in self.units:
                own, pieces = numbers == number, [self.former[heir] for heir in sorted(heirs)]
                owner = [np.full(len(p.points), p.id * (p.id in self.units)) for p in pieces]
                tree = neighbour_tree(np.concatenate([piece.points for piece in pieces]))
                now[own] = np.concatenate(owner)[tree.query(places[own])[1]]
        return now

    def _arm(self, unit: Unit, row: int, clicked: int) -> Unit:
        """From a tip of the unit up to `row`."""
        rows = np.arange(len(unit.points))
        if unit.closed:
            return _piece(unit, np.roll(rows, -row - 1))
        back, onward = rows[: row + 1], rows[row:][::-1]
        # A click on a stub is one on the unit's end.
        stub = STUB_PX + (unit.width or 0)
        behind = len(onward) <= stub or (clicked <= row and len(back) > stub)
        kept, rest = (back, onward) if behind else (onward, back)
        if len(rest) > stub:
            self._leave(unit, rest)
        return _piece(unit, kept)

    def _leave(self, unit: Unit, rows: np.ndarray) -> None:
        piece = replace(_piece(unit, rows), id=next(self.numbers))
        for heirs in self.heirs.values():
            if unit.id in heirs:
                heirs.add(piece.id)
        self.heirs[piece.id] = {piece.id}
        self._put(piece)

    def _put(self, unit: Unit) -> None:
        self.units[unit.id] = self.former[unit.id] = unit


def _unbridged(unit: Unit, rows: np.ndarray) -> np.ndarray:
    """Without what is left of a bridged gap at either end, which now leads nowhere."""
    seen = np.flatnonzero(unit.seen[rows])
    return rows[seen[0] : seen[-1] + 1] if len(seen) > 1 else rows


def _piece(unit: Unit, rows: np.ndarray) -> Unit:
    along = {name: getattr(unit, name)[rows] for name in _ALONG if getattr(unit, name) is not None}
    return _remeasured(replace(unit, **along, salience=unit.salience * len(rows) / len(unit.seen)))


def _joined(a: Unit, b: Unit, zoom: float) -> Unit:
    """Their last points are joined by a straight line."""
    gap = float(np.hypot(*(a.points[-1] - b.points[-1]))) * zoom
    along: dict[str, Any] = {}
    for name in _ALONG:
        one, other = getattr(a, name), getattr(b, name)
        if one is None or other is None:
            along[name] = None
        elif name == "seen":
            along[name] = np.concatenate([one, np.full(int(gap), gap < UNBROKEN_PX), other[::-1]])
        else:
            bridge = np.linspace(one[-1], other[-1], int(gap) + 2)[1:-1]
            along[name] = np.concatenate([one, bridge, other[::-1]])
    first = a if a.id < b.id else b
    along |= {"salience": a.salience + b.salience, "confidence": min(a.confidence, b.confidence)}
    return _remeasured(replace(first, **along))


def _remeasured(unit: Unit) -> Unit:
    steps = np.abs(np.diff(unit.points @ (1, 1j)))
    wide = unit.widths is not None and unit.seen.any()
    width = float(unit.widths[unit.seen].mean()) if wide else None  # type: ignore[index]
    return replace(unit, length=float(steps.sum()), width=width, closed=False, illusory=False)
