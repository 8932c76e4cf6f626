"""A figure of equal panels at fixed places. Matplotlib's own layout would draw it twice."""

from typing import Any

from matplotlib.axes import Axes

from grouping.plot.explain_scene import SIDE
from grouping.plot.panels import Panel, Panelled
from grouping.plot.style import DPI

GAP, HEADING, BANNER = 24, 68, 56  # px: beside a panel, above it, and above them all
FLATTEST = 0.5  # height over width; a flatter panel has no room for a plot
SOFT = "0.35"


class Sheet:
    """`aspect` is a panel's height over its width."""

    def __init__(self, rows: int, columns: int, title: str = "", aspect: float = 1.0) -> None:
        self._height = round(SIDE * min(max(aspect, FLATTEST), 1))
        self._top = BANNER if title else 0
        width = columns * (SIDE + GAP) + GAP
        self._size = (width, self._top + rows * (HEADING + self._height) + GAP)
        self.figure = Panelled(figsize=(width / DPI, self._size[1] / DPI), dpi=DPI)
        self.figure.panels = []
        self._write(GAP, 44, title, fontsize=19, fontweight="bold")

    def panel(self, row: int, column: int, title: str, note: str = "") -> Axes:
        self.heading(row, column, title, note)
        return self.part(row, column, (0, 0, 1, 1))

    def plot(self, row: int, column: int, title: str, note: str, x: str, y: str) -> Axes:
        """A panel with room for the names of its axes."""
        self.heading(row, column, title, note)
        axes = self.part(row, column, (0.13, 0.01, 0.85, 0.99 - 56 / self._height))
        axes.set_xlabel(x, fontsize=12)
        axes.set_ylabel(y, fontsize=12)
        axes.tick_params(labelsize=11)
        axes.spines[["top", "right"]].set_visible(False)
        return axes

    def heading(self, row: int, column: int, title: str, note: str) -> None:
        left, top = self._corner(row, column)
        self.figure.panels.append(
            Panel(title, note, (left - 2, top - 2, SIDE + 4, self._height + 4))
        )
        self._write(left, top - 32, title, fontsize=15)
        self._write(left, top - 10, note, fontsize=10.5, color=SOFT)

    def part(self, row: int, column: int, box: tuple[float, float, float, float]) -> Axes:
        """Axes at the left, top, width and height of `box`, in shares of a panel."""
        (left, top), (width, height) = self._corner(row, column), self._size
        x, y = left + box[0] * SIDE, top + (box[1] + box[3]) * self._height
        return self.figure.add_axes(
            (x / width, 1 - y / height, box[2] * SIDE / width, box[3] * self._height / height)
        )

    def _corner(self, row: int, column: int) -> tuple[int, int]:
        return GAP + column * (SIDE + GAP), self._top + HEADING + row * (HEADING + self._height)

    def _write(self, x: float, y: float, text: str, **style: Any) -> None:
        self.figure.text(x / self._size[0], 1 - y / self._size[1], text, parse_math=False, **style)
