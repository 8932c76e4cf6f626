"""An analysed retina as an overlay, and as layers of the report."""

from collections.abc import Sequence

import cv2
import numpy as np

from grouping.plot.colours import (
    GREEN,
    GREY,
    SKY,
    VERMILION,
    YELLOW,
    Colour,
    colour_of,
    colours_apart,
)
from grouping.plot.overlay import draw_overlay, overlay_scale
from grouping.plot.view import Layer, Marks, View
from grouping.retina.records import Retina

KIND_COLOURS = {"artery": VERMILION, "vein": SKY, "unknown": GREY}
JUNCTION_COLOURS = {"crossing": YELLOW, "bifurcation": GREEN}
OVERLAY_SIDE = 1600  # px at most; the report zooms further


def layers_of(retina: Retina) -> list[Layer]:
    """The ways to colour the vessels: each apart, by tree and by kind."""
    kinds = [row["kind"] for row in retina.vessels]
    by_kind = Layer(
        "kinds",
        [KIND_COLOURS[kind] for kind in kinds],
        {kind: colour for kind, colour in KIND_COLOURS.items() if kind in kinds},
    )
    return [
        Layer("vessels", colours_apart(retina.units)),
        Layer("trees", [colour_of(row["tree"]) for row in retina.vessels]),
        by_kind,
    ]


def draw_retina(
    image: np.ndarray, retina: Retina, colours: Sequence[Colour], *, scale: float | None = None
) -> np.ndarray:
    """The vessels on their image, with disc and fovea in white and crossings in yellow."""
    scale = scale or min(overlay_scale(image.shape), OVERLAY_SIDE / max(image.shape))
    canvas = draw_overlay(image, retina.units, colours=colours, scale=scale, numbered=0)
    pen = max(round(max(canvas.shape) / 900), 1)

    def place(x: float, y: float) -> tuple[int, int]:
        return round((x + 0.5) * scale - 0.5), round((y + 0.5) * scale - 0.5)

    def ring(x: float, y: float, radius: float, colour: Colour) -> None:
        cv2.circle(canvas, place(x, y), round(radius), colour, pen, cv2.LINE_AA)

    for junction in retina.junctions:
        if junction["kind"] == "crossing":
            ring(junction["x"], junction["y"], 4 * pen, YELLOW)
    if disc := retina.disc:
        ring(disc.x, disc.y, disc.radius * scale if disc.measured else 8 * pen, (255, 255, 255))
    if retina.fovea:
        cv2.drawMarker(
            canvas, place(*retina.fovea), (255, 255, 255), cv2.MARKER_CROSS, 16 * pen, pen
        )
    return canvas


def view_of(image: np.ndarray, retina: Retina) -> View:
    marks = Marks("junctions", retina.junctions, JUNCTION_COLOURS)
    return View(image, retina.units, retina.vessels, layers_of(retina), [marks])
