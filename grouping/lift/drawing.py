"""Tell ink from ground, in pictures whose grounds are plain."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from grouping.core.images import (
    at,
    blur,
    colours_at,
    gradient,
    greatest_channel,
    grey_of,
    reduced,
    sample,
    spread,
    square,
)
from grouping.core.records import Points
from grouping.lift.grounds import Grounds

# These are shares of the strongest ink's contrast.
FAINTEST = 0.12  # fainter marks are stains or ringing
SMOOTH_ABOVE = 0.02  # noise that is worth blurring away
GRAINY_ABOVE = 0.02  # noise, after blurring, that is too much
DIM, HALF_TONES = 0.3, 0.15  # fainter ink, and the share of it and of missed marks in a drawing
UNEVEN_ABOVE = 0.02  # of the ground, beyond its noise
SHADED = 0.06  # how much paint may vary
STAIN, NOISELESS = 0.04, 1e-3  # what a still fainter mark counts, if there is this much noise
FLAT, PLATEAU = 0.9, 0.5  # of its highest neighbour, that this share of crisp ink reaches
CRISP = 0.88  # of its step, that a crisp edge takes within 3 px
NOISE_MARGIN = 5.0  # standard deviations that ink stands above the noise
OWN_NOISE = 1.5  # standard deviations by which an even tone may vary, since the noise is a guess
BLUR_PX, BLUR_GAIN = 1.0, 3.5  # the blur, and the factor by which it cuts white noise
NEARBY_PX = 2  # ink is judged against the strongest this near; more loses faint lines beside bold
FRINGE_PX, FRINGED = 9, 0.75  # this share of the faint ink, this near bold ink, is its fringe
FRAME, FRAME_STRENGTH = 0.04, 0.25  # the share of the picture's size, and a frame's strength
FRAME_SLANT = 0.05  # radians between a frame and the border
LEVELLING_PIXELS, GLANCE_PIXELS = 1024, 1 << 14  # that the slope, and the noise, are judged by
STRIP, HALO_PX = 1 << 18, 4  # values at a time, which stay in the cache; and rows for their blur
GROUND_SHARE = 0.6  # of the pixels, which the slope is fitted to; the rest may be ink


@dataclass(frozen=True)
class Drawing:
    ink: np.ndarray  # boolean
    sign: int = 0  # +1 bright ink, -1 dark; 0 if it must be read off the tones
    tones: np.ndarray | None = None  # None for a two-tone image
    contrast: np.ndarray | None = None  # each pixel's distance from the ground
    ground: np.ndarray = field(default_factory=lambda: np.zeros((1, 1)))  # its grey, at any size
    noise: float = 0.0  # the standard deviation in `contrast`
    peak: float = 1.0  # the contrast of the strongest ink

    def within(self, region: np.ndarray | None) -> Self:
        return self if region is None else replace(self, ink=self.ink & region)

    def without_fringes(self) -> Self:
        """Without the halo, smear or coarse pixels beside bold ink, if most faint ink is that."""
        if self.contrast is None or not (faint := self.ink & (self.contrast < self.peak / 2)).any():
            return self
        # A hairline has no fringe, but fades and recovers along its length.
        bold = cv2.dilate(cv2.erode(self.contrast, square(1)), square(FRINGE_PX))
        fringe = 2 * self.contrast[faint] < bold[faint]
        if fringe.mean() < FRINGED:
            return self
        ink = self.ink.copy()
        ink[faint] = ~fringe
        return replace(self, ink=ink)

    def sign_of(self, grey: np.ndarray, z: np.ndarray) -> np.ndarray:
        """+1 where ink of this `grey` is brighter than the ground at `z`, and else -1."""
        y, x = np.divide(self.ground.shape, self.ink.shape)
        return np.where(grey < at(self.ground, x * z.real + 1j * y * z.imag), -1.0, 1.0)

    @cached_property
    def ramp(self) -> float:
        """The px over which the sharpest edge rises."""
        if self.contrast is None:
            return 0.0
        steepest = max(cv2.norm(slope, cv2.NORM_INF) for slope in gradient(self.contrast))
        return self.peak / max(steepest - OWN_NOISE * self.noise, steepest / 2) if steepest else 0.0

    @cached_property
    def _some_ink(self) -> np.ndarray:
        """Enough places in the ink to judge it by, as x + iy."""
        pixels = np.flatnonzero(self.ink)
        y, x = np.divmod(pixels[:: len(pixels) // GLANCE_PIXELS * 8 + 1], self.ink.shape[1])
        return x + 1j * y

    @cached_property
    def rough(self) -> bool:
        """Whether the ground is noisy, or the ink fades into it through every tone."""
        if self.contrast is None or not self.ink.any():
            return self.contrast is not None
        if self.noise > GRAINY_ABOVE * self.peak:
            return True
        ink, around = self.ink.view(np.uint8), square(NEARBY_PX + 1)
        floor = max(NOISE_MARGIN * self.noise, UNEVEN_ABOVE / 2 * self.peak)
        marks = (self.contrast > floor) & (cv2.dilate(ink, around) == 0)
        seen = marks & (self.contrast > FAINTEST / 2 * self.peak)
        joined = (
            cv2.boxFilter(seen.view(np.uint8), -1, (3, 3), normalize=False) > 2
        )  # no lone pixel
        missed = np.count_nonzero(seen & joined) + STAIN * np.count_nonzero(marks) * (
            self.noise > NOISELESS * self.peak
        )
        dim = np.count_nonzero(cv2.dilate(self.contrast, around)[self.ink] < DIM * self.peak)
        return bool(missed and missed + dim > HALF_TONES * np.count_nonzero(ink))

    @property
    def glows(self) -> bool:
        """Whether the ink has noise and no sharp edge, as a microscope shows thin lines."""
        noisy = self.noise > NOISELESS * self.peak and self.ink.any()
        if self.contrast is None or self.tones is None or not noisy:
            return False
        z = self._some_ink
        rings = np.array([0, 1, 3])[:, None, None] * np.exp(0.25j * np.pi * np.arange(8))[:, None]
        # How much of the step beside an ink pixel lies next to it.
        grey = colours_at(self.tones, (z + rings).ravel()).mean(1).reshape(3, 8, -1)
        near, far = np.ptp(grey[:2], axis=(0, 1)), np.ptp(grey, axis=(0, 1))
        flat = at(self.contrast, z) > FLAT * at(self.contrast, z + rings[1]).max(0)
        return bool(flat.mean() < PLATEAU and np.quantile(near / (far + 1e-9), 0.75) < CRISP)

    @property
    def bold(self) -> bool:
        """Whether most of the ink has over half the contrast of the strongest."""
        if self.contrast is None:
            return True
        strong = self.contrast[self.ink] > self.peak / 2
        return bool(2 * strong.sum() > len(strong))

    @property
    def stripes(self) -> np.ndarray | None:
        """The bright ink, if the dark is as strong, as in Gabor patches, whose two kinds touch."""
        if (tones := self.tones) is None or self.contrast is None:
            return None

        def signs(z: np.ndarray) -> np.ndarray:
            return self.sign_of(colours_at(tones, z).mean(1), z)

        energy = at(self.contrast, self._some_ink) ** 2
        if 4 * abs(energy @ signs(self._some_ink)) >= energy.sum():
            return None
        y, x = np.nonzero(self.ink)
        bright = np.zeros(self.ink.shape, bool)
        bright[y, x] = signs(x + 1j * y) > 0
        return bright

    def is_paint(self, shapes: np.ndarray) -> bool:
        """Whether each of the shapes has one tone inside, as things that are lit do not."""
        if self.contrast is None:
            return True
        rim = max(int(self.ramp), 1)  # its blur would pass for shading
        inside = cv2.erode(shapes.view(np.uint8), square(rim)).view(bool)
        if not inside.any():
            return True
        part = cv2.connectedComponents(inside.view(np.uint8))[1][inside] - 1
        contrast = self.contrast[inside]
        deviation = contrast - (np.bincount(part, contrast) / np.bincount(part))[part]
        light = np.std(self.ground) / (np.mean(self.ground) + FAINTEST)  # it falls on paint too
        usual = (SHADED + min(light, SHADED)) * contrast.mean() + OWN_NOISE * self.noise
        return bool(np.sqrt(np.mean(deviation**2)) <= usual)

    def prominence(self, points: Points) -> np.ndarray:
        """1, but less for points that run along the picture's border: a frame is no figure."""
        size = np.array(self.ink.shape[::-1])
        row, axis = np.nonzero(np.minimum(points.xy, size - 1 - points.xy) < FRAME * size)
        across = np.abs(np.cos(points.theta[row] - axis * np.pi / 2))
        prominence = np.ones(len(points))
        prominence[row[across < FRAME_SLANT]] = FRAME_STRENGTH
        return prominence


def has_plain_ground(tones: np.ndarray, region: np.ndarray | None) -> bool:
    """Whether the ground is even but for its noise and a smooth slope, so that ink stands on it."""
    some, seen = _glance(tones, region)
    grey = grey_of(some)
    ground = sample(_levelled(grey, _slope(grey)), seen)
    middle = float(np.median(ground))
    return spread(ground) <= OWN_NOISE * _noise(tones, region) + UNEVEN_ABOVE * max(
        middle, 1 - middle
    )


def find_ink(tones: np.ndarray, region: np.ndarray | None, grounds: Grounds | None) -> Drawing:
    """Ink is what differs from its ground by half as much as the strongest ink nearby.

    Without `grounds`, that is the commonest tone.
    """
    tone = grounds.tone if grounds else _plain_ground(tones, region)
    low, high = grounds.bounds() if grounds else (tone, tone)
    noise, usual = _noise(tones, region), np.median(tone, axis=(0, 1))
    noisy = noise > SMOOTH_ABOVE * max(float(np.max(usual)), 1 - float(np.min(usual)))
    contrast, rows = np.empty(tones.shape[:2], np.float32), max(STRIP // tones[0].size, 8 * HALO_PX)
    for top in range(0, len(tones), rows):
        start = max(top - HALO_PX, 0)
        part = tones[start : top + rows + HALO_PX]
        part = (blur(part, BLUR_PX) if noisy else part)[top - start :][:rows]
        below = _under(low, top, len(part), tones.shape)
        if grounds:
            away = np.maximum(below - part, part - _under(high, top, len(part), tones.shape)).clip(
                0
            )
        else:
            away = cv2.absdiff(part, below)
        contrast[top : top + rows] = greatest_channel(away)
    if grounds and region is not None:
        contrast *= region
    noise /= BLUR_GAIN if noisy else 1
    peak = float(contrast.max())
    floor = max(NOISE_MARGIN * noise, FAINTEST * peak)
    # A hairline fades between pixels, so its peaks count no more than twice the mean around them.
    bar = cv2.blur(contrast, (3, 3))
    np.minimum(contrast, np.multiply(bar, 2, out=bar), out=bar)
    cv2.dilate(bar, square(NEARBY_PX), dst=bar)
    bar /= 2
    ink = contrast > np.maximum(bar, floor, out=bar)
    return Drawing(ink, 0, tones, contrast, grey_of(tone), noise, peak)


def _under(ground: np.ndarray, top: int, rows: int, shape: tuple[int, ...]) -> Any:
    """Some rows of a small picture of the ground, at full size; a scalar if it has one tone."""
    if ground.shape[:2] == (1, 1):
        return (*np.broadcast_to(ground[0, 0], 3).tolist(), 0)
    y, x = np.divide(ground.shape[:2], shape[:2])
    matrix = np.array([[x, 0, (x - 1) / 2], [0, y, (top + 0.5) * y - 0.5]])
    how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(ground, matrix, (shape[1], rows), None, how, cv2.BORDER_REPLICATE)


def _noise(tones: np.ndarray, region: np.ndarray | None) -> float:
    """The standard deviation of the grey, from the differences of neighbours in some rows."""
    rows = slice(None, None, max(tones.shape[0] * tones.shape[1] // GLANCE_PIXELS, 1))
    steps = np.diff(grey_of(np.ascontiguousarray(tones[rows])), axis=1)
    steps = steps.ravel() if region is None else steps[region[rows, 1:]]
    return spread(steps) / np.sqrt(2) if steps.size else 0.0


def _plain_ground(tones: np.ndarray, region: np.ndarray | None) -> np.ndarray:
    """The commonest tone, with its slope, as a small picture."""
    (some, seen), slope = _glance(tones, region), _slope(tones)
    usual = np.median(sample(_levelled(some, slope), seen), axis=0)
    return usual[None, None] if slope is None else slope + usual


def _glance(tones: np.ndarray, region: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
    stride = max(int(np.sqrt(tones.shape[0] * tones.shape[1] / GLANCE_PIXELS)), 1)
    seen = None if region is None else region[::stride, ::stride]
    return np.ascontiguousarray(tones[::stride, ::stride]), seen if np.any(seen) else None


def _levelled(tones: np.ndarray, slope: np.ndarray | None) -> np.ndarray:
    return tones if slope is None else tones - cv2.resize(slope, tones.shape[1::-1])


def _slope(tones: np.ndarray) -> np.ndarray | None:
    """Any smooth slope or vignette in the ground, as a scan or a photograph has; small."""
    small, _ = reduced(tones, LEVELLING_PIXELS, cv2.INTER_NEAREST)
    values = small.reshape(-1, 1 if small.ndim == 2 else 3)
    if min(small.shape[:2]) < 8 or spread(values.mean(1)) < UNEVEN_ABOVE / 2:
        return None
    y, x = (np.linspace(-1, 1, n) for n in small.shape[:2])
    terms = np.polynomial.polynomial.polyvander2d(*np.meshgrid(x, y), (2, 2)).reshape(-1, 9)
    terms, fitted = terms[:, [0, 1, 2, 3, 4, 6]], np.median(values, axis=0)
    for _ in range(5):  # each fit is to the pixels that lay nearest to the one before
        misfit = np.abs(values - fitted).sum(1)
        near = np.argsort(misfit, kind="stable")[: int(GROUND_SHARE * len(misfit))]
        fitted = terms @ np.linalg.lstsq(terms[near], values[near])[0]
    return (fitted - fitted.mean(0)).astype(np.float32).reshape(small.shape)
