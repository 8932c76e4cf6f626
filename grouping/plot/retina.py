"""An analysed retina as an overlay, and as layers of the report."""

from collections.abc import Sequence

import cv2
import numpy as np

from grouping.plot.colours import (
    GREEN,
    GREY,
    PURPLE,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    Colour,
    colours_apart,
)
from grouping.plot.overlay import draw_overlay, overlay_scale
from grouping.plot.view import Layer, Marks, Ring, View
from grouping.retina.records import Retina
from grouping.retina.regions import ZONE_B

KIND_COLOURS = {"artery": VERMILION, "vein": SKY, "unknown": GREY}
# No reds, oranges or blues, which would be read as kinds.
NEUTRAL = (GREEN, YELLOW, PURPLE, (150, 235, 130), (160, 90, 230), (255, 225, 205), (140, 140, 20))
JUNCTION_COLOURS = {"crossing": YELLOW, "bifurcation": WHITE}
UNUSED: Colour = (110, 110, 110)
OVERLAY_SIDE = 1600  # px at most; the report zooms further


def layers_of(retina: Retina) -> list[Layer]:
    """The ways to colour the vessels. The first is by kind, where kinds are known."""
    kinds = [row["kind"] for row in retina.vessels]
    by_kind = Layer("kinds", [KIND_COLOURS[kind] for kind in kinds], KIND_COLOURS)
    layers = [
        Layer("vessels", colours_apart(retina.units, NEUTRAL), about="A colour a vessel."),
        Layer("trees", _tree_colours(retina), about="A colour a tree. Trees that cross differ."),
    ]
    layers = [*layers, by_kind] if set(kinds) <= {"unknown"} else [by_kind, *layers]
    shares = [row["calibre_share"] or 0 for row in retina.vessels]
    if any(shares):
        colours = [_mixed(UNUSED, own, share) for own, share in zip(by_kind.colours, shares)]
        legend = {"in CRAE": VERMILION, "in CRVE": SKY, "not used": UNUSED}
        layers.append(Layer("calibres", colours, legend, "Duller vessels count in part."))
    return layers


def _mixed(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(one, other))
    return red, green, blue


def _tree_colours(retina: Retina) -> list[Colour]:
    """Those that cross the most others choose first, and take the colour that clashes least."""
    tree = [row["tree"] - 1 for row in retina.vessels]
    crossed: dict[int, set[int]] = {number: set() for number in sorted(set(tree))}
    for junction in retina.junctions:
        a, b = tree[junction["vessel_a"] - 1], tree[junction["vessel_b"] - 1]
        crossed[a].add(b)
        crossed[b].add(a)
    chosen: dict[int, Colour] = {}
    for rank, number in enumerate(sorted(crossed, key=lambda number: -len(crossed[number]))):
        taken, first = [chosen.get(other) for other in crossed[number]], rank % len(NEUTRAL)
        chosen[number] = min(NEUTRAL[first:] + NEUTRAL[:first], key=taken.count)
    return [chosen[number] for number in tree]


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
        ring(disc.x, disc.y, disc.radius * scale if disc.measured else 8 * pen, WHITE)
    if retina.fovea:
        cv2.drawMarker(canvas, place(*retina.fovea), WHITE, cv2.MARKER_CROSS, 16 * pen, pen)
    return canvas


def view_of(image: np.ndarray, retina: Retina) -> View:
    marks = Marks("junctions", retina.junctions, JUNCTION_COLOURS)
    rings = [Ring("fovea", *retina.fovea, 0)] if retina.fovea else []
    if disc := retina.disc:
        rings.append(Ring("disc", disc.x, disc.y, disc.radius * disc.measured))
    if disc and disc.measured:
        zone = zip(("", "zone B"), ZONE_B)
        rings += [Ring(name, disc.x, disc.y, k * disc.radius, dashed=True) for name, k in zone]
    return View(image, retina.units, retina.vessels, layers_of(retina), [marks], rings)
