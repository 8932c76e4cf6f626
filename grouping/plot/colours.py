"""Colours that stay apart for colour-blind readers, from Okabe and Ito's palette."""

from collections.abc import Sequence

import numpy as np

from grouping.core.records import Unit

Colour = tuple[int, int, int]

VERMILION: Colour = (213, 94, 0)
SKY: Colour = (86, 180, 233)
GREEN: Colour = (0, 158, 115)
YELLOW: Colour = (240, 228, 66)
PURPLE: Colour = (204, 121, 167)
BLUE: Colour = (0, 114, 178)
ORANGE: Colour = (230, 159, 0)
GREY: Colour = (170, 170, 170)
WHITE: Colour = (255, 255, 255)

PALETTE = (VERMILION, SKY, GREEN, PURPLE, BLUE, ORANGE)  # yellow would be lost on white paper

CELLS = 80  # across all the units; those that share a cell or lie in the next are neighbours
MOST_APART = 1000  # units whose neighbours are looked at; the rest are too small to mistake


def colour_of(number: int) -> Colour:
    """The colour of the unit or tree with this id."""
    return PALETTE[(number - 1) % len(PALETTE)]


def colours_apart(units: Sequence[Unit], palette: Sequence[Colour] = PALETTE) -> list[Colour]:
    """Each unit's own colour, unless a neighbour has it and the two would pass for one curve."""
    colours = [palette[(unit.id - 1) % len(palette)] for unit in units]
    leading = units[:MOST_APART]
    if not leading:
        return colours
    points = np.concatenate([unit.points for unit in leading])
    places = (points - points.min(axis=0)) * CELLS / (np.ptp(points, axis=0).max() or 1)
    side = CELLS + 3
    cells = (places.astype(int) + 1) @ [1, side]
    around = (side * np.arange(-1, 2)[:, None] + np.arange(-1, 2)).ravel()
    near = np.zeros((side * side, len(palette)), bool)  # whether a colour is in or beside a cell
    ends = np.cumsum([len(unit.points) for unit in leading])
    for row, own in enumerate(np.split(cells, ends[:-1])):
        clashes = near[own].sum(axis=0)
        choice = palette.index(colours[row])
        if clashes[choice]:
            choice = (choice + int(np.roll(clashes, -choice).argmin())) % len(palette)
        near[own[:, None] + around, choice] = True
        colours[row] = palette[choice]
    return colours


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
