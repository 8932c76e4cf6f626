"""What is not a line: surfaces, textures, scenes, dirt, rims, the edges of paper, and lettering."""

from functools import cache
from pathlib import Path
from string import ascii_letters, ascii_lowercase, digits

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.pictures.chance import PLACES, SIDE, Chance, blur, over, step

FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "STIXGeneral", "STIXGeneralItalic")


def surface(rng: Chance, roughness: float, colour: np.ndarray | None = None) -> np.ndarray:
    """One material, with a texture whose deviation is about `roughness`."""
    colour = rng.colour(rng.random() ** 2) if colour is None else colour
    kind = rng.pick(smooth=3, grain=3, clouds=3, gravel=2, streaks=1.2, fringes=0.3)
    if kind == "smooth":
        texture = rng.field(rng.scale(20, 100))
    elif kind == "grain":
        texture = rng.fractal(1, rng.scale(2, 8))
    elif kind == "clouds":
        texture = rng.fractal(rng.scale(1, 8), rng.scale(10, 80))
    elif kind == "gravel":
        height = rng.fractal(rng.scale(1.2, 2.5), rng.scale(2.5, 7))
        lit = height - np.roll(height, rng.integers(-1, 2, 2), (0, 1))
        texture = 0.7 * lit + 0.4 * np.sinh(height.clip(-2.5, 2.5)) * rng.uniform(0.4, 1.3)
    elif kind == "streaks":
        texture = 0.6 * rng.fractal(rng.scale(1, 3), rng.scale(4, 25), rng.scale(2, 25))
    else:
        phase = np.abs(PLACES - rng.place(60))[..., None] / rng.scale(1, 6) + rng.field(30)
        texture = 0.5 * np.sin(phase) * rng.field(50)
    image = colour + roughness * texture * (1 + 0.25 * rng.standard_normal(3, np.float32))
    if rng.maybe(0.25):
        image += 0.4 * roughness * rng.field(rng.scale(2, 40), channels=3)
    return image.astype(np.float32)


def _shapes(rng: Chance, count: int, smallest: float, largest: float) -> np.ndarray:
    """Dead leaves: the number of the uppermost disc, box or polygon at each pixel."""
    leaves, corners = np.zeros((2 * SIDE, 2 * SIDE), np.uint8), rng.choice([3, 4, 4, 7, 16])
    turn, upright = rng.direction(), rng.maybe(0.3)
    outline = np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)
    for k, size in enumerate(np.geomspace(largest, smallest, count) * rng.scale(0.8, 1.2)):
        z = (outline.real + 1j * outline.imag * rng.uniform(0.4, 1)) * size
        z = 2 * (z * (turn if upright else rng.direction()) + rng.place(10))
        cv2.fillPoly(leaves, [np.column_stack([z.real, z.imag]).astype(np.int32)], k % 255 + 1)
    return leaves


def _painted(rng: Chance, leaves: np.ndarray) -> np.ndarray:
    palette = np.array([rng.colour() for _ in range(rng.integers(3, 14))])
    colours = palette[rng.integers(len(palette), size=256)] * rng.uniform(0.6, 1.2, (256, 1))
    fine = colours.astype(np.float32)[leaves]
    return cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _warped(rng: Chance, image: np.ndarray, amount: float) -> np.ndarray:
    grain = rng.scale(5, 40)
    shift = rng.field(grain, channels=2) * float(amount * grain)
    x, y = PLACES.real + shift[..., 0], PLACES.imag + shift[..., 1]
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def clutter(rng: Chance, finest: float) -> np.ndarray:
    """A busy ground: leaves, tiles, splashed paint or a scene. Strokes are under `finest` px."""
    kind = rng.pick(leaves=2.5, tiles=2.2, splashes=3.5, scene=2.8)
    if kind == "leaves":
        image = _painted(rng, _shapes(rng, int(rng.scale(10, 200)), rng.scale(2, 15), 60))
        image = _warped(rng, image, rng.choice([0, 0.15]))
    elif kind == "tiles":
        size = rng.scale(10, 110)
        z = (PLACES - rng.place()) * rng.direction() ** rng.choice([0.02, 1]) / size
        x, y = z.real, z.imag * rng.choice([1, rng.uniform(0.5, 1)])
        tile = (np.floor(x) * 17 + np.floor(y) * 5) % rng.choice([1, 2, 251, 251])
        image = _painted(rng, tile.astype(np.uint8))
        bevel = np.where(tile % 2, x % 1, y % 1) ** rng.scale(0.5, 4)
        image *= 1 - rng.uniform(-0.3, 0.7) * bevel[..., None] * rng.maybe(0.6)
        if finest:
            grout = step(rng.uniform(0.3, 0.7) * finest - np.minimum(x % 1, y % 1) * size)
            image = over(image, rng.colour(0.2), grout * rng.random())
        image = blur(image, 0.6)
    elif kind == "splashes":
        image = surface(rng, 0.05)
        for _ in range(rng.integers(3, 8)):
            grain = rng.scale(1.6, 10)
            field = rng.fractal(grain / 2, 3 * grain, rng.choice([1, 1, 3]))
            cover = step(field - rng.uniform(0.3, 1.3), 1.5 / grain)
            if finest and rng.maybe(0.6):
                ridge = np.abs(rng.field(3 * grain, stretch=rng.scale(1, 6)) + 0.15 * field)
                drip = step(finest * rng.uniform(0.1, 0.3) - ridge * 2.5 * grain)
                cover = np.maximum(cover * rng.maybe(0.5), drip * step(rng.field(20), 0.5))
            image = over(image, rng.colour(rng.random() ** 1.5) * rng.choice([0.3, 1, 1]), cover)
        if finest and rng.maybe(0.6):
            image = _scribbled(rng, image, finest)
    else:
        image = surface(rng, rng.scale(0.01, 0.15))
        for _ in range(rng.integers(1, 5)):
            cover = _shapes(rng, int(rng.integers(1, 4)), rng.uniform(15, 40), 70)[::2, ::2] > 0
            cover = _warped(rng, cover.astype(np.float32), rng.uniform(0, 0.25))
            rim = 1 - rng.uniform(-0.4, 0.7) * (1 - blur(cover, rng.scale(1, 6)))[..., None]
            image = over(image, surface(rng, rng.scale(0.01, 0.2)) * rim, blur(cover, 0.6))
    return image * (1 + rng.uniform(0, 0.2) * rng.fractal(2, 50))


def _scribbled(rng: Chance, image: np.ndarray, finest: float) -> np.ndarray:
    """Under short, crooked streaks of paint, straw or grass."""
    for _ in range(rng.integers(1, 4)):
        ink = np.zeros((SIDE, SIDE), np.uint8)
        turns = rng.normal(0, rng.uniform(0.1, 0.6), (int(rng.scale(6, 50)), rng.integers(4, 14)))
        heading = np.cumsum(turns, 1) + rng.uniform(0, 7, (len(turns), 1))
        z = np.cumsum(4 * np.exp(1j * heading), 1) + rng.uniform(0, SIDE, (len(turns), 1, 2)) @ (
            1,
            1j,
        )
        strokes = np.stack([z.real, z.imag], 2).astype(np.int32)
        cv2.polylines(
            ink, list(strokes), False, 255, int(rng.uniform(1, 1 + finest / 2)), cv2.LINE_AA
        )
        cover = ink / 255 * step(rng.field(4)[..., 0] + 1)
        image = over(image, rng.colour(0.3) * rng.choice([0.3, 1.2]), cover)
    return image


def flakes(rng: Chance) -> np.ndarray:
    """(SIDE, SIDE, 1): what is left of a band or a patch of worn paint, from 0 to 1."""
    grain = rng.scale(1.5, 5)
    wear = rng.fractal(grain, 3 * grain, rng.scale(1, 2.5))
    left = np.abs(wear) - rng.uniform(0.1, 0.5) if rng.maybe(0.5) else wear + rng.uniform(0, 1)
    band = rng.uniform(15, 70) - np.abs(((PLACES - rng.place()) * rng.direction()).real)
    inside = band[..., None] / 6 if rng.maybe(0.6) else 2 * rng.field(rng.scale(30, 90))
    return step(np.minimum(left + 0.25 * rng.field(30), inside + wear / 2), 0.6)


def dirt(rng: Chance) -> np.ndarray:
    """(SIDE, SIDE, 1): specks, clumps and round cells, from 0 to 1."""
    size = rng.scale(0.8, 9)
    count = int(rng.scale(1, 4 + 120 / size**1.5))
    spots = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(count):
        z, radius = rng.place(), size * rng.scale(0.5, 1.5)
        axes = 2 * radius, 2 * radius * rng.uniform(0.5, 1)
        cv2.ellipse(spots, ((z.real, z.imag), axes, rng.uniform(0, 180)), rng.uniform(0.3, 1), -1)
    spots = _warped(rng, spots, 0.2) if rng.maybe(0.4) else spots
    spots = blur(spots, rng.scale(0.5, 1 + size / 2))
    return (spots - rng.choice([0, 0.8]) * blur(spots, 1 + size / 2))[..., None]


def border(rng: Chance) -> np.ndarray:
    """The distance in px past the edge of a sheet, a table or a well; negative within it."""
    turn = 1j ** rng.integers(4) * np.exp(1j * rng.normal(0, rng.choice([0, 0.03, 1])))
    if rng.maybe(0.3):  # just inside the picture's frame
        return ((PLACES - SIDE * (0.5 + 0.5j)) * turn).real - SIDE / 2 + rng.scale(1, 20)
    z = (PLACES - rng.place(-15)) * turn
    radius, corner = rng.choice([0, rng.scale(25, 400)]), rng.choice([0, 0, 1])
    if radius and not corner:
        return np.abs(z + radius) - radius
    x, y = z.real + radius, z.imag + radius if corner else np.full(z.shape, -1e3)
    return np.hypot(x.clip(0), y.clip(0)) + np.maximum(x, y).clip(None, 0) - radius


def beyond(rng: Chance, image: np.ndarray, past: np.ndarray) -> np.ndarray:
    """Another surface past a border, often with a seam, a shadow or a strip along it."""
    other = surface(rng, rng.scale(0.005, 0.08))
    if rng.maybe(0.3):
        strip = rng.scale(2, 25) + rng.normal(0, 0.02) * (PLACES.real + PLACES.imag - SIDE)
        other = over(other, surface(rng, 0.02), step(past - strip, rng.scale(1, 4)))
    image = over(image, other, step(past, rng.scale(1, 4)))
    if rng.maybe(0.5):
        seam = np.exp(-((past / rng.scale(0.7, 4)) ** 2))
        image = over(image, float(rng.maybe(0.3)), seam * rng.uniform(0.1, 0.7))
    return image


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), f"fonts/ttf/{name}.ttf"), size)


def lettering(rng: Chance) -> tuple[np.ndarray, np.ndarray]:
    """The ink of text, scale bars and frames; and the panel that they stand on, if any.

    A bar is short, labelled and shows both its ends, and a frame has a blank margin outside it.
    Without those signs, any straight line along the axes would be learned as ground.
    """
    page, panel = Image.new("L", (SIDE, SIDE)), np.zeros((SIDE, SIDE), np.float32)
    pen, size = ImageDraw.Draw(page), int(rng.scale(7, 48))
    x, y = int(rng.integers(-20, SIDE - 50)), int(rng.integers(0, SIDE - 10))
    kind, rows = rng.pick(text=4, bar=2, frame=1), rng.choice([1, 1, 1, 2, 5])
    if kind == "frame":
        left, top = rng.integers(-60, 90, 2)
        right, bottom = rng.integers(90, 300, 2) + (left, top)
        pen.rectangle((left, top, right, bottom), outline=255, width=int(rng.scale(1, 5)))
        panel[:] = 1
        panel[max(top, 0) : bottom, max(left, 0) : right] = 0
        rows *= rng.maybe(0.3)
    elif rng.maybe(0.4):
        panel[max(y - size // 2, 0) :] = 1
    if kind == "bar":
        thick, size, rows = int(rng.scale(2, 10)), min(size, 28), 1
        length = int(rng.uniform(25, min(30 + 14 * thick, 80)))
        x, y = int(rng.integers(4, SIDE - length - 4)), int(rng.integers(size + 6, SIDE - size - 8))
        pen.rectangle((x, y, x + length, y + thick - 1), fill=255)
        for end in (x, x + length) * rng.maybe(0.3):
            pen.rectangle((end, y - 5, end + thick // 2, y + thick + 4), fill=255)
        y += thick + 2 if rng.maybe(0.5) else -int(1.2 * size) - 2
    signs = list(rng.choice([ascii_lowercase + "     ", ascii_letters + 3 * digits + "  ..µ    "]))
    font = _font(rng.choice(FONTS), size)
    for row in range(rows):
        text = "".join(rng.choice(signs, rng.integers(3, 7 if kind == "bar" else 6 + 250 // size)))
        pen.text((x, y + 1.3 * size * row), text, fill=255, font=font)
    turns = rng.choice(4, p=[0.7, 0.1, 0.1, 0.1])
    return np.rot90(np.asarray(page, np.float32) / 255, turns), np.rot90(panel, turns)
