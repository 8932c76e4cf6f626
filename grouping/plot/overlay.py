"""Draw units on their image: seen contour solid, completed contour dashed."""

from collections.abc import Sequence

import cv2
import numpy as np

from grouping.core.images import shrunk
from grouping.core.records import Unit
from grouping.plot.colours import Colour, colours_apart
from grouping.plot.strokes import SHIFT, dashes, fixed_point, simplified, strokes

SMALLEST = 480  # px, long side; smaller images are enlarged, or the strokes would hide them
LARGEST = 2400  # px, long side; more costs disk and time, and no screen shows it
FADE = 0.55  # contrast left to the image: enough to check the curves against, which stand out
TINT = 0.3  # opacity of an illusory surface
FAINT = 0.1  # of the top salience, below which a unit is drawn thin, so that texture recedes
CROWD = 300  # units drawn at full strength; any more are a photograph's texture
CROWD_OPACITY = 0.3
NUMBERED = 12  # units that get their id written beside them
_INK = (25, 25, 25)


def draw_overlay(
    image: np.ndarray,
    units: Sequence[Unit],
    *,
    colours: Sequence[Colour] | None = None,
    scale: float | None = None,
    numbered: int = NUMBERED,
) -> np.ndarray:
    """An RGB uint8 picture of `units` on a faded grey copy of `image`.

    `colours` gives one a unit, by default `colours_apart`. `scale` is the picture's size over the
    image's, by default `overlay_scale`; x is drawn at (x + 0.5) * scale - 0.5.
    """
    scale = scale or overlay_scale(image.shape)
    canvas = _faded(displayable(image, scale))
    colours = colours_apart(units) if colours is None else colours
    bold = max(2, round(max(canvas.shape) / 450)) if max(canvas.shape) >= SMALLEST / 2 else 1
    top = max((unit.salience for unit in units), default=0.0)

    def fixed(points: np.ndarray) -> np.ndarray:
        return fixed_point((points + 0.5) * scale - 0.5)

    weakest_first = list(zip(units, colours))[::-1]
    for unit, colour in weakest_first:
        if unit.illusory:
            tinted = cv2.fillPoly(canvas.copy(), [fixed(unit.points)], colour, cv2.LINE_AA, SHIFT)
            cv2.addWeighted(tinted, TINT, canvas, 1 - TINT, 0, dst=canvas)
    bare = canvas.copy() if len(units) > CROWD else None
    for rank, (unit, colour) in zip(range(len(units), 0, -1), weakest_first):
        if rank == CROWD and bare is not None:
            cv2.addWeighted(canvas, CROWD_OPACITY, bare, 1 - CROWD_OPACITY, 0, dst=canvas)
        thickness = bold if unit.salience >= FAINT * top else max(1, bold // 2)
        seen, completed = strokes(unit)
        lines = [fixed(simplified(line, scale)) for line in seen]
        for line in completed:
            lines.extend(fixed(dashes(line, 6 * bold / scale)))
        cv2.polylines(canvas, lines, False, colour, thickness, cv2.LINE_AA, SHIFT)
    radius = 4 * bold + 1
    for unit, colour in list(zip(units, colours))[:numbered][::-1]:
        if np.ptp(unit.points, axis=0).max() * scale > 4 * radius:  # or it would hide the unit
            place = (unit.points[len(unit.points) // 4] + 0.5) * scale
            _badge(canvas, str(unit.id), place, colour, radius)
    return canvas


def overlay_scale(shape: tuple[int, ...]) -> float:
    """1, but a whole number above it for a small image and a fraction for a very large one."""
    side = max(shape[:2])
    return min(LARGEST / side, -(-SMALLEST // side))


def displayable(image: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """`image` resized by `scale` and stretched over the range of uint8."""
    pixels = image * np.uint8(255) if image.dtype == bool else image
    if pixels.dtype not in (np.uint8, np.uint16):
        pixels = pixels.astype(np.float32, copy=False)
    low, high = _display_range(pixels)
    shape = tuple(max(1, round(side * scale)) for side in image.shape[:2])
    if scale < 1:
        pixels = shrunk(pixels, shape)
    elif scale > 1:
        pixels = cv2.resize(pixels, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    if high <= low:
        return np.full(pixels.shape, 255 if high > 0 else 0, np.uint8)
    gain = 255 / (high - low)
    return cv2.convertScaleAbs(pixels.clip(low, high), alpha=gain, beta=-gain * low)


def _display_range(pixels: np.ndarray) -> tuple[float, float]:
    """The extremes; but deep images have hot pixels, which would leave all the rest black."""
    low, high = pixels.min().item(), pixels.max().item()
    if pixels.dtype == np.uint8:
        return low, high
    inner = np.quantile(pixels[::3, ::3], [0.001, 0.999], method="nearest").tolist()
    is_flat = inner[1] - inner[0] < (high - low) / 50
    return (low, high) if is_flat or inner[0] == inner[1] else (inner[0], inner[1])


def _faded(pixels: np.ndarray) -> np.ndarray:
    """Grey, with a light ground kept light and a dark one dark."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    lift = 255 * (1 - FADE) if cv2.mean(grey)[0] > 160 else 12
    return cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=FADE, beta=lift), cv2.COLOR_GRAY2RGB)


def _badge(canvas: np.ndarray, text: str, place: np.ndarray, colour: Colour, radius: int) -> None:
    x, y = np.clip(place, radius, np.array(canvas.shape[1::-1]) - radius - 1).astype(int).tolist()
    cv2.circle(canvas, (x, y), radius, colour, -1, cv2.LINE_AA)
    font, size = cv2.FONT_HERSHEY_SIMPLEX, radius / 22
    (width, height), _ = cv2.getTextSize(text, font, size, 1)
    ink = _INK if np.dot(colour, [0.3, 0.6, 0.1]) > 135 else (255, 255, 255)
    corner = (x - width // 2, y + height // 2)
    cv2.putText(canvas, text, corner, font, size, ink, max(1, radius // 10), cv2.LINE_AA)
