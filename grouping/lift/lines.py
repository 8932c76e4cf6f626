"""Dark or bright lines on an uneven or noisy ground, from the oriented filter bank."""

from dataclasses import dataclass

import cv2
import numpy as np

from grouping.lift.bank import oriented_strips, widths_between
from grouping.lift.tones import blur, disc, sample

ELONGATION = 1.3  # widths; more averages noise away, and blurs bends and ends
LOW, HIGH = 1.0, 1.5  # times the ground's own response: where a line goes on, and where it starts
SHARPEN = 2.0  # of the contrast; more parts lines that run close, and hollows wide ones
CREST = 1.55  # of the bank's response, which the sharpened contrast must reach
NEARBY = 0.85  # of the strongest response within two widths, below which the bar does not sink
GRAIN_PX = 0.35  # blur against noise, besides a tenth of the width
FINE_BELOW_PX = 4.0  # thinner lines are drawn at twice the size, so that pixels do not fuse them
FINE_PIXELS = 1 << 24  # but not in larger images than this


@dataclass(frozen=True)
class Ridges:
    ink: np.ndarray  # boolean, `zoom` times the image's size
    zoom: int
    strength: np.ndarray  # 0 to 1, by how far the response stands above the ground's


def find_ridges(image: np.ndarray, width: float) -> Ridges:
    """The bright lines of a grey image, from half to twice the usual `width`.

    The bank says where a line is and how strong, at crossings too. The image's own contrast,
    which is sharper than any oriented filter, then draws its border.
    """
    widths = widths_between(max(width / 2, 2), 2 * width)
    strips = oriented_strips(image, widths, elongation=ELONGATION)
    response = np.concatenate([layers.max(0) for _, layers, _ in strips])
    median, upper, top = np.quantile(sample(response), [0.5, 0.7, 0.999])
    ground = np.float32(max(median + 5 * (upper - median), 0.12 * top, 1e-3))

    window = np.ones((2 * round(2 * width) + 1,) * 2, np.uint8)
    floor = cv2.morphologyEx(blur(image, 0.7 * width), cv2.MORPH_OPEN, window)
    contrast = blur(image, GRAIN_PX + width / 10) - floor
    contrast += SHARPEN * (contrast - blur(contrast, 0.7 * width))
    crest = cv2.dilate(response, disc(min(width / 2, 4)))
    # Past a line's end the response fades while noise does not, so the bar is set more widely.
    bar = np.maximum(crest, NEARBY * cv2.dilate(response, window))
    excess = np.minimum(contrast - CREST * bar, 4 * (crest - LOW * ground))
    seeds = response > HIGH * ground

    zoom = 2 if width < FINE_BELOW_PX and image.size <= FINE_PIXELS else 1
    ink = cv2.resize(excess, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) > 0
    count, part = cv2.connectedComponents(ink.view(np.uint8))
    seeded = np.bincount(part[::zoom, ::zoom][seeds], minlength=count) > 0
    return Ridges(ink & seeded[part], zoom, np.minimum(crest / (3 * ground), 1))
