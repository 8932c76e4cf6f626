"""One picture: a ground, lines of some layout and material, what lies around them, and a camera."""

import numpy as np
from skimage.measure import find_contours

from training.pictures import grounds
from training.pictures.camera import photographed
from training.pictures.chance import SIDE, Chance, blur, over, step
from training.pictures.layouts import LAYOUTS, Curve, bodies, resampled
from training.pictures.materials import band_of, translucent, tubes

DENSE = ("mat", "aligned", "mesh")
# Where lines and the gaps between them look alike, the bright ones are mostly the lines.
BRIGHT_IF_DENSE = 0.85


def draw_picture(rng: Chance) -> tuple[np.ndarray, list[Curve], np.ndarray]:
    """A colour picture, its centre lines, and where those are hidden by a border or a panel."""
    subject = rng.pick(stains=5.4, well=0.8, cables=2.3, fibres=0.8, plot=0.55, nothing=0.7)
    past, hidden = grounds.border(rng), np.zeros((SIDE, SIDE), bool)
    draw = {"stains": _stains, "cables": _cables, "fibres": _fibres, "plot": _plot}
    image, curves, sharpness, noise = (
        _stains(rng, past) if subject == "well" else draw.get(subject, _nothing)(rng)
    )
    if subject == "well" or (subject != "cables" and rng.maybe(0.22)):
        hidden = past > 0
        if subject != "well" and rng.maybe(0.7):
            image = grounds.beyond(rng, image, past)
        else:  # the light falls off toward the rim of a well
            falloff = 1 - rng.uniform(0, 0.9) * np.exp(past.clip(None, 0) / rng.scale(15, 120))
            light = falloff * (1 - rng.uniform(0.6, 1) * step(past, rng.scale(1, 10)))
            image, noise = image * light[..., None], noise * 0.25
    if rng.maybe(0.3):
        image = image * np.exp(rng.uniform(0, 0.4) * rng.field(rng.scale(50, 200)))
    image = photographed(rng, image, sharpness, noise)
    if rng.maybe(0.13):
        ink, panel = grounds.lettering(rng)
        tone = float(rng.maybe(0.6))
        image = over(over(image, abs(tone - rng.uniform(0.7, 1)), panel), tone, ink)
        image = blur(image, rng.uniform(0.3, 0.8))
        hidden = hidden | (panel > 0)
    return image.astype(np.float32), curves, hidden


Drawn = tuple[np.ndarray, list[Curve], float, float]  # with the blur and the noise that suit it


def _stains(rng: Chance, well: np.ndarray | None = None) -> Drawn:
    """Lines that add light or take it away. `well` is the distance past the rim of one."""
    layout = rng.pick(
        loose=4.2,
        ruled=1.5,
        bodies=2.2,
        trees=2.3,
        cracks=1.7,
        tracks=0.5,
        rings=0.6,
        mat=0.5,
        aligned=1.1,
        mesh=1.2,
    )
    layout = layout if well is None else "bodies"
    width = rng.scale(3.5, 18) if layout in ("bodies", "rings") else rng.scale(0.9, 19)
    width = min(width, rng.scale(2, 12)) if layout == "aligned" else width
    if well is None:
        curves = LAYOUTS[layout](rng, width) or LAYOUTS["loose"](rng, width)
    else:
        rims = find_contours(well, -width * rng.uniform(0.6, 2))
        curves = bodies(rng, width, resampled(rims[0] @ (1j, 1), width).z if rims else None)
    width = float(np.median(np.concatenate([curve.width for curve in curves])))
    dense = layout in DENSE
    sign = rng.sign(
        BRIGHT_IF_DENSE
        if layout in ("aligned", "mesh")
        else 0.2
        if layout == "cracks" or well is not None
        else 0.42
    )
    contrast = rng.scale(0.06 if well is None else 0.2, 0.7)
    tone = rng.uniform(0, 0.9 - contrast) * rng.random() if sign > 0 else rng.uniform(contrast, 1)
    colour = (tone * (1 - rng.random() ** 2 * rng.random(3))).astype(np.float32)
    roughness = contrast * (rng.scale(0.1, 0.55) if layout == "cracks" else rng.scale(0.015, 0.33))
    # Bright dye on a clean ground. Or only frames and scale bars would stand out so far.
    unclean = rng.scale(0.03, 0.3) if rng.maybe(0.5 * (layout == "ruled")) else 1
    image = grounds.surface(rng, roughness * unclean, colour)
    if not dense and rng.maybe(0.06):
        image = image + contrast * rng.uniform(0.3, 1.2) * (grounds.clutter(rng, 0) - 0.4)
    if not dense and rng.maybe(0.3 if layout == "cracks" else 0.03):
        image = image + contrast * rng.uniform(0.4, 1.6) * grounds.flakes(rng)
    amount = translucent(rng, curves, plain=dense or layout == "cracks")
    if layout == "mesh" and rng.maybe(0.6):  # walls that flow together round their pores
        fused = blur(amount, rng.uniform(0.25, 0.5) * width)
        amount = 0.5 + 0.6 * np.tanh(rng.uniform(0.5, 1.5) * (fused - fused.mean()) / fused.std())
        image = over(image, colour, np.array(0.6))
    elif dense and rng.maybe(0.5):
        amount *= np.exp(rng.uniform(0.2, 0.95) * rng.field(rng.scale(15, 60)))
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        amount = amount + grounds.dirt(rng) * rng.sign(0.75) * rng.scale(0.3, 2.5)
    if rng.maybe(0.08) and not dense:  # lines of the other sign among them
        others = LAYOUTS["loose"](rng, width * rng.scale(0.6, 1.6))[:3]
        amount, curves = amount - translucent(rng, others, plain=True), curves + others
    tint = 1 - rng.random() ** 2 * rng.random(3).astype(np.float32)
    if sign > 0:
        image = image + contrast * tint * amount
    else:
        image = image * np.exp(np.log(1 - min(contrast / tone, 0.92)) * tint * amount.clip(-0.6))
    if rng.maybe(0.45):
        image = image.mean(2, keepdims=True).repeat(3, 2)
    sharpness = rng.scale(0.3, 0.7 + (0.4 if rng.maybe(0.3) else 0.15) * width)
    # A wider line shows through more noise.
    noise = contrast * rng.scale(0.015, 0.42) * np.sqrt(min(width, 8) / 2) / (1 + sharpness / width)
    return image, curves, sharpness, noise * unclean * (0.6 if layout == "cracks" else 1)


def _cables(rng: Chance) -> Drawn:
    """Opaque lines in their own colours, on anything at all."""
    width = rng.scale(3.2, 18) if rng.maybe(0.92) else rng.scale(18, 60)
    curves = LAYOUTS[rng.pick(loose=8, ruled=1, trees=0.7, bodies=0.6)](rng, width)
    curves = curves[: rng.integers(2, 7)]
    if rng.maybe(0.62):
        image = grounds.clutter(rng, min(0.7 * width, 5) if width > 4 else 0)
    else:
        image = grounds.surface(rng, rng.scale(0.005, 0.12))
    if rng.maybe(0.35):
        image = grounds.beyond(rng, image, grounds.border(rng))
    image = tubes(rng, curves, image, alike=False)
    if rng.maybe(0.35):
        image = over(image, image.mean(2, keepdims=True), np.array(rng.choice([1, rng.random()])))
    return image, curves, rng.scale(0.4, 1.3), rng.scale(0.003, 0.035)


def _fibres(rng: Chance) -> Drawn:
    """Opaque lines of one material, as an electron microscope shows them."""
    layout = rng.pick(mat=5, aligned=1, bodies=1.5, loose=1.5, trees=1)
    width = rng.scale(2.5, 17)
    curves = LAYOUTS[layout](rng, width)
    ground = grounds.surface(rng, rng.scale(0.01, 0.06), rng.colour(0.2) * rng.uniform(0.1, 0.6))
    image = tubes(rng, curves, ground, alike=True)
    if rng.maybe(0.7):
        image = image.mean(2, keepdims=True).repeat(3, 2)
    return image, curves, rng.scale(0.4, 1.3), rng.scale(0.004, 0.06)


def _plot(rng: Chance) -> Drawn:
    """Lines that a program drew, with edges as hard as those of lettering."""
    curves = LAYOUTS[rng.pick(ruled=7, loose=2, mat=1)](rng, rng.scale(1.1, 10))
    image = grounds.surface(rng, rng.scale(0.002, 0.06))
    usual, ink = image.mean(), np.zeros((SIDE * SIDE, 1), np.float32)
    for band in map(band_of, curves):
        ink[band.pixels] = np.maximum(ink[band.pixels], band.cover > 0.45)
    tone = float(usual < rng.uniform(0.3, 0.7))
    image = over(image, tone, ink.reshape(SIDE, SIDE) * rng.uniform(0.35, 1))
    return image, curves, rng.scale(0.15, 0.5), rng.scale(0.002, 0.05)


def _nothing(rng: Chance) -> Drawn:
    roughness = rng.scale(0.003, 0.15)
    image = grounds.clutter(rng, 0) if rng.maybe(0.55) else grounds.surface(rng, roughness)
    if rng.maybe(0.6):
        spots = grounds.dirt(rng) if rng.maybe(0.8) else grounds.flakes(rng)
        image = image + spots * rng.sign() * rng.scale(0.05, 0.8)
    if rng.maybe(0.35):
        image = image.mean(2, keepdims=True).repeat(3, 2)
    return image, [], rng.scale(0.3, 2), rng.scale(0.002, 0.06)
