"""Any picture or stack as the one grey or colour image that is traced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.typing import ArrayLike

from grouping.core.errors import InputError
from grouping.core.images import checked_image, sample, spread, unmasked
from grouping.core.stack import COLOURS, Stack
from grouping.lift.unseen import without_unseen

QUIET = 12.0  # deviations of noise that a channel's scale spans at least, so an empty one is dim
REPEATED = 0.995  # the correlation of two channels that hold one picture


@dataclass(frozen=True)
class Flat:
    stack: Stack
    values: np.ndarray  # (H, W, channels), as stored; of a stack in depth, its projection
    image: np.ndarray  # (H, W) or (H, W, 3)
    chosen: list[int]  # the channels that it shows
    sign: np.ndarray  # of each channel: 1 if projected by its brightest slice, -1 by its darkest
    known: np.ndarray | None = None  # what a masked array leaves
    planes: tuple[np.ndarray, ...] = ()  # the channels that have a hue in `image`

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[:2]

    def within(self, region: np.ndarray | None) -> np.ndarray | None:
        if region is None or self.known is None:
            return self.known if region is None else region
        return region & self.known


def flatten(image: ArrayLike | Stack, channels: Sequence[int | str] = ()) -> Flat:
    """Project a stack, and give each of the `channels` a colour."""
    if isinstance(image, Stack):
        stack, (values, sign) = image, _projected(image)
        known = unmasked(values)
    else:
        values, known, sign = np.atleast_3d(checked_image(image)), unmasked(image), np.ones(3)
        stack = Stack(partial(iter, [values]), 1, COLOURS if values.shape[2] == 3 else ())
    chosen = stack.chosen([channels] if isinstance(channels, int | str) else channels)
    planes: tuple[np.ndarray, ...] = ()
    if len(chosen) == 1 or (len(chosen) == 3 and stack.channels == COLOURS):
        shown = values[..., chosen[0]] if len(chosen) == 1 else values
    else:
        shown = _coloured(planes := _distinct([checked_image(values[..., k]) for k in chosen]))
    shown = checked_image(shown) if isinstance(image, Stack) else shown
    return Flat(stack, np.asarray(values), shown, chosen, sign, known, planes)


def levelled(stack: Stack) -> Iterator[np.ndarray]:
    """The slices, each with its background brought to the first's, since light fades with depth."""
    first = None
    for values in stack.slices():
        ground = np.nan_to_num(np.nanmedian(sample(np.asarray(values)), axis=0)).astype(np.float32)
        shape, level = first = first or (values.shape, ground)
        if values.shape != shape:
            raise InputError("the slices differ in size or colour; try --stack frames")
        yield values + (level - ground)


def _projected(stack: Stack) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's brightest slice at each pixel, or its darkest if that stands out more."""
    if stack.depth == 1:
        return (only := next(stack.slices())), np.ones(only.shape[2])
    slices = levelled(stack)
    brightest = darkest = next(slices)
    total = sample(np.asarray(brightest)).astype(float)
    for values in slices:
        brightest, darkest = np.fmax(brightest, values), np.fmin(darkest, values)
        total += sample(np.asarray(values))
    above, below = (
        np.nanmean((sample(np.asarray(extreme)) - total / stack.depth) ** 4, axis=0)
        for extreme in (brightest, darkest)
    )
    # Where the slices are alike, so are the two projections.
    brightest[..., below > above] = darkest[..., below > above]
    return brightest, np.where(below > above, -1.0, 1.0)


def _distinct(planes: list[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Without those that repeat another."""
    some, distinct = np.array([sample(plane) for plane in planes], float), list[int]()
    some -= some.mean(1, keepdims=True)
    some /= np.linalg.norm(some, axis=1, keepdims=True) + 1e-300
    for number, likeness in enumerate(some @ some.T):
        distinct += [number] * bool(likeness[distinct].max(initial=0) < REPEATED)
    return tuple(planes[number] for number in distinct)


def _coloured(planes: tuple[np.ndarray, ...]) -> np.ndarray:
    """Hues evenly round the circle: magenta and green for two; red, green and blue for three."""
    hue = (np.arange(len(planes))[:, None] - 1) / len(planes) + (1 - np.arange(3)) / 3
    colours = (2 - 6 * np.abs((hue + 0.5) % 1 - 0.5)).clip(0, 1).round(6).astype(np.float32)
    mixed = np.zeros((3, *planes[0].shape), np.float32)
    for plane, colour in zip(planes, colours if len(planes) > 1 else np.ones((1, 3))):
        tones = without_unseen(plane, None)[0].astype(np.float32)
        noise = spread(sample(np.diff(tones, axis=1, append=tones[:, :1])))
        tones -= np.median(sample(tones))
        tones /= max(np.abs(cv2.blur(tones, (3, 3))).max(), QUIET * noise) or 1
        mixed += colour[:, None, None] * tones
    return cv2.merge(list(mixed))
