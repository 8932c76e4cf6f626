"""Colours that stay apart for colour-blind readers, from Okabe and Ito's palette."""

Colour = tuple[int, int, int]

VERMILION: Colour = (213, 94, 0)
SKY: Colour = (86, 180, 233)
GREEN: Colour = (0, 158, 115)
YELLOW: Colour = (240, 228, 66)
PURPLE: Colour = (204, 121, 167)
BLUE: Colour = (0, 114, 178)
ORANGE: Colour = (230, 159, 0)
GREY: Colour = (170, 170, 170)

PALETTE = (VERMILION, SKY, GREEN, YELLOW, PURPLE, BLUE, ORANGE)


def colour_of(number: int) -> Colour:
    """The colour of the unit or tree with this id."""
    return PALETTE[(number - 1) % len(PALETTE)]


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
