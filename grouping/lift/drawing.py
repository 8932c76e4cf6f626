"""Tell ink from ground, in pictures whose ground is plain."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from grouping.lift.tones import blur, grey_of, sample

# These are shares of the strongest ink's contrast.
FAINTEST = 0.12  # fainter marks are stains or ringing
SMOOTH_ABOVE = 0.02  # noise that is worth blurring away
GRAINY_ABOVE = 0.02  # noise, after blurring, in which the filter bank finds lines better
UNEVEN_ABOVE = 0.02  # of the ground, beyond its noise
NOISE_MARGIN = 5.0  # standard deviations that ink stands above the noise
BLUR_PX = 1.0  # which cuts white noise by 3.5
MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class Drawing:
    ink: np.ndarray  # boolean
    sign: int = 0  # +1 bright ink, -1 dark; 0 if it must be read off the tones
    tones: np.ndarray | None = None  # None for a two-tone image
    contrast: np.ndarray | None = None  # each pixel's distance from the ground
    ground: float = 0.0  # its grey
    plain: bool = True  # the ground is even, so the ink can be trusted
    grainy: bool = False
    noise: float = 0.0  # the standard deviation in `contrast`

    def within(self, region: np.ndarray | None) -> Self:
        return self if region is None else replace(self, ink=self.ink & region)


def find_ink(tones: np.ndarray) -> Drawing:
    """Ink is what differs from the commonest tone by half as much as the strongest ink nearby."""
    ground = np.median(sample(tones), axis=0)
    peak = max(float(np.max(ground)), 1 - float(np.min(ground)))
    grey = grey_of(tones)
    noise = _spread(sample(grey[:, 1:] - grey[:, :-1])) / np.sqrt(2) if grey.shape[1] > 1 else 0.0
    if noise > SMOOTH_ABOVE * peak:
        tones, noise = blur(tones, BLUR_PX), noise / 3.5
        grey = grey_of(tones)
    contrast = cv2.absdiff(tones, (*np.broadcast_to(ground, 3).tolist(), 0))
    if contrast.ndim == 3:
        contrast = np.maximum(np.maximum(contrast[..., 0], contrast[..., 1]), contrast[..., 2])
    peak = float(contrast.max())

    floor = max(NOISE_MARGIN * noise, FAINTEST * peak)
    ink = contrast > np.maximum(cv2.dilate(contrast, np.ones((5, 5), np.uint8)) / 2, floor)
    plain = _spread(sample(grey)) <= 1.5 * noise + UNEVEN_ABOVE * peak
    grainy = noise > GRAINY_ABOVE * peak
    return Drawing(
        ink, 0, tones, contrast, float(np.mean(ground)), bool(plain), bool(grainy), noise
    )


def _spread(values: np.ndarray) -> float:
    """A standard deviation that the ink does not sway."""
    return MAD_TO_SD * float(np.median(np.abs(values - np.median(values))))
