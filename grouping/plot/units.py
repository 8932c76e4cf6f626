"""What the report shows of a result of `segment`."""

import numpy as np

from grouping.curves.result import Result
from grouping.plot.canvas import Canvas
from grouping.plot.colours import GREY, PALETTE, WHITE, YELLOW, Colour, colours_apart
from grouping.plot.view import Chart, Layer, Marks, View

JUNCTION_COLOURS = {"crossing": YELLOW, "branch": WHITE}
PETALS, BARS = 18, 24
ORDERS = ("root", "branch", "second order", "higher")


def view_of(image: np.ndarray, result: Result, canvas: Canvas) -> View:
    layers = [Layer("units", colours_apart(result.units), about="A colour a unit.")]
    orders = [row["order"] for row in result.table]
    if any(orders):
        colours = [GREY if order is None else PALETTE[min(order, 3)] for order in orders]
        layers.append(
            Layer("orders", colours, dict(zip(ORDERS[: max(filter(None, orders)) + 1], PALETTE)))
        )
    if result.measures.deep and result.units:
        layers.append(_depths(result.measures.columns["z_slice"]))
    marks = [Marks("junctions", result.junctions, JUNCTION_COLOURS)] if result.junctions else []
    units = result.units if result.flat else canvas.place(result.units)
    return View(image, units, result.table, layers, marks, charts=_charts(result), canvas=canvas)


def _depths(slices: np.ndarray) -> Layer:
    def colour(share: float) -> Colour:
        red, green, blue = np.rint(np.add(PALETTE[1], share * np.subtract(YELLOW, PALETTE[1])))
        return int(red), int(green), int(blue)

    low, high = slices.min(), slices.max()
    legend = {f"slice {low:.0f}": colour(0), f"slice {high:.0f}": colour(1)}
    return Layer("depth", list(map(colour, (slices - low) / (high - low or 1))), legend)


def _charts(result: Result) -> list[Chart]:
    """Both count length."""
    unit, geometry = [*result.measures.geometries.items()][-1]
    if not result.units:
        return []
    theta = np.angle(geometry.directors) / 2
    petal = np.rint(theta / np.pi * PETALS).astype(np.intp) % PETALS
    charts = [Chart("rose", "orientations", np.bincount(petal, geometry.lines.steps, PETALS))]
    widths, lengths = geometry.widths()
    if lengths.any():
        heights, edges = np.histogram(widths, BARS, (0, 1.1 * widths.max()), weights=lengths)
        charts.append(Chart("bars", f"width_{unit}", heights, edges[-1]))
    return charts
