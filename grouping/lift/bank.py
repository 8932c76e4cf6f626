"""An oriented filter bank for lines of several widths.

A filter averages the image along θ, and takes how far the centre stands above each of its two
flanks. Its response is the harmonic mean of those two heights, or 0 unless both are positive.
A step, a ramp or the image's border has only one, so none of them is a line.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from grouping.core.arrays import parabola_peak
from grouping.core.images import halved

# In widths. Together they make a bar answer most to the filter of its own width, with this gain.
BLUR, FLANK, GAIN = 0.3, 0.85, 0.78
# px. A filter runs on the smallest halving of the image in which it is this wide or wider.
# Less is quicker, and loses contrast where a line falls between pixels.
LEAST_WIDTH = 2.75
# px of the halved image. OpenCV turns to a far slower FFT for kernels over 11 by 11.
LONGEST_ARM = 5
# Pixels filtered at a time, which bounds the memory beyond the results.
STRIP_PIXELS = 1 << 19


@dataclass(frozen=True)
class LineResponses:
    """For each pixel, the line that fits best, and one that crosses it. All are float32."""

    response: np.ndarray  # the line's contrast, in the image's units; 0 where there is none
    width: np.ndarray  # px, one of the bank's widths
    theta: np.ndarray  # the tangent, 0 to π, interpolated between the bank's orientations
    second_response: np.ndarray  # the next peak over orientation; 0 where there is none
    second_theta: np.ndarray


def line_responses(
    image: np.ndarray,
    widths: Sequence[float] | np.ndarray,
    *,
    orientations: int = 12,
    elongation: float = 1.0,
    floor: float = 0.0,
) -> LineResponses:
    """Find the bright lines of a grey image with the oriented filter bank.

    Parameters
    ----------
    image : (H, W) array
        Negate it for dark lines.
    widths : sequence of float
        Of the filters, in px.
    orientations : int
        Their number over half a turn.
    elongation : float
        The deviation of the average along the line, in widths.
    floor : float
        Pixels whose response is at most this are 0 in every field, which saves most of the time on
        them.

    Returns
    -------
    LineResponses
        (H, W) arrays: `response`, `width` in px and `theta` in radians, and the `second_response`
        and `second_theta` of a line that crosses.

    Examples
    --------
    >>> line = np.zeros((21, 21)); line[9:12] = 1
    >>> float(line_responses(line, [3.0, 8.0]).width[10, 10])
    3.0
    """
    found = np.zeros((5, *image.shape), np.float32)
    for rows, response, width in _strips(
        image, widths, orientations=orientations, elongation=elongation
    ):
        y, x = np.nonzero(response.max(0) > floor)
        profiles = response[:, y, x]
        best, height, theta = _highest_peak(profiles, profiles)
        rising = profiles > np.roll(profiles, 1, 0)
        others = profiles * (rising & ~np.roll(rising, -1, 0))
        others[best, np.arange(len(best))] = 0
        _, second_height, second_theta = _highest_peak(others, profiles)
        found[:, y + rows.start, x] = height, width[best, y, x], theta, second_height, second_theta
    return LineResponses(*found)


def _strips(
    image: np.ndarray,
    widths: Sequence[float] | np.ndarray,
    *,
    orientations: int = 12,
    elongation: float = 1.0,
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """In strips: the rows, and the best response and width at each (θ, y, x)."""
    sizes = np.asarray(widths, float)
    levels = np.floor(np.log2(np.maximum(sizes / LEAST_WIDTH, 1))).astype(int)
    pyramid = [np.ascontiguousarray(image, np.float32)]
    for _ in range(levels.max()):
        pyramid.append(_halved(pyramid[-1]))
    # A filter's reach in its own level's pixels, and room for interpolating from the next level.
    halo = 2 * int(np.ceil((sizes / 2.0**levels).max() * (1.1 + 1.3 * elongation) + 4))
    block = 2 ** len(pyramid)
    step = -(-max(STRIP_PIXELS // image.shape[1], 8 * halo) // block) * block
    angles = np.arange(orientations) * np.pi / orientations
    for top in range(0, len(image), step):
        bottom = min(top + step, len(image))
        response = width = np.empty(0, np.float32)
        start = 0
        for level in reversed(range(len(pyramid))):
            coarse_start, start = start, max((top >> level) - halo, 0) // 2 * 2
            part = pyramid[level][start : -(-bottom >> level) + halo]
            shape = (orientations, *part.shape)
            skip = start - 2 * coarse_start
            response = _doubled(response, skip, shape, cv2.INTER_LINEAR)
            width = _doubled(width, skip, shape, cv2.INTER_NEAREST)
            for size in sizes[levels == level]:
                layers = _filtered(part, size / 2**level, level > 0, angles, elongation)
                this_width = np.full(part.shape, size, np.float32)
                for layer, best, best_width in zip(layers, response, width):
                    cv2.copyTo(this_width, (layer > best).view(np.uint8), best_width)
                    cv2.max(best, layer, dst=best)
        inside = np.s_[:, top - start : bottom - start]
        yield slice(top, bottom), response[inside], width[inside]


def _halved(image: np.ndarray) -> np.ndarray:
    rows, columns = image.shape
    even = cv2.copyMakeBorder(image, 0, rows % 2, 0, columns % 2, cv2.BORDER_REPLICATE)
    return halved(even)


def _doubled(layers: np.ndarray, skip: int, shape: tuple[int, ...], method: int) -> np.ndarray:
    """The coarser level's layers on this level's pixels; zeros at the coarsest."""
    if not len(layers):
        return np.zeros(shape, np.float32)
    fine = np.empty((len(layers), 2 * layers.shape[1], 2 * layers.shape[2]), np.float32)
    for layer, into in zip(layers, fine):
        cv2.resize(layer, into.shape[::-1], dst=into, interpolation=method)
    return fine[:, skip : skip + shape[1], : shape[2]]


def _filtered(
    image: np.ndarray, width: float, coarse: bool, angles: np.ndarray, elongation: float
) -> Iterator[np.ndarray]:
    """The responses of one width, an orientation at a time."""
    # Interpolating the taps blurs too, as did halving: leave that much variance out.
    blur = np.sqrt(max((BLUR * width) ** 2 - 1 / 6 - coarse / 16, 0.05))
    smooth = cv2.GaussianBlur(image, (0, 0), blur, borderType=cv2.BORDER_REPLICATE)
    variance = max((elongation * width) ** 2 - blur**2, 0.5)
    passes = int(np.ceil(variance / (LONGEST_ARM * (LONGEST_ARM + 1) / 3)))
    arm = np.sqrt(0.25 + 3 * variance / passes) - 0.5
    zero = np.zeros_like(image)
    for angle in angles:
        along, *flanks = _kernels(float(angle), float(arm), FLANK * float(width))
        centre = smooth
        for _ in range(passes):
            centre = _filter(centre, *along)
        left, right = (_filter(centre, *flank) for flank in flanks)
        cv2.max(left, zero, dst=left)
        cv2.max(right, zero, dst=right)
        mean = cv2.addWeighted(left, 0.5, right, 0.5, 1e-20)
        left *= right
        left /= mean
        yield left


def _filter(image: np.ndarray, kernel: np.ndarray, anchor: tuple[int, int]) -> np.ndarray:
    return cv2.filter2D(image, -1, kernel, anchor=anchor, borderType=cv2.BORDER_REPLICATE)


@lru_cache(maxsize=512)
def _kernels(angle: float, arm: float, flank: float) -> list[tuple[np.ndarray, tuple[int, int]]]:
    """The mean along a line, and the centre's height over each flank."""
    along = np.exp(1j * angle)
    steps = np.linspace(-arm, arm, 2 * int(np.ceil(arm)) + 1)
    signs = np.array([1, -1]) / GAIN
    return [
        _taps(steps * along, np.full(len(steps), 1 / len(steps))),
        *(_taps(np.array([0, side * along * flank]), signs) for side in (1j, -1j)),
    ]


def _taps(offsets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """A kernel and its anchor, with these weights at offsets x + iy. OpenCV skips its zeros."""
    x, y = np.round(offsets.real, 6), np.round(offsets.imag, 6)
    columns = np.arange(np.floor(x.min()), np.ceil(x.max()) + 1)
    rows = np.arange(np.floor(y.min()), np.ceil(y.max()) + 1)
    share_x = np.maximum(1 - np.abs(x[:, None] - columns), 0)
    share_y = np.maximum(1 - np.abs(y[:, None] - rows), 0)
    kernel = ((share_y.T * weights) @ share_x).astype(np.float32)
    return kernel, (int(-columns[0]), int(-rows[0]))


def _highest_peak(
    candidates: np.ndarray, profiles: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's highest candidate: its layer, its height, and θ from a parabola."""
    count, columns = len(profiles), np.arange(profiles.shape[1])
    layer = candidates.argmax(0)
    height = candidates[layer, columns]
    before, after = profiles[layer - 1, columns], profiles[(layer + 1) % count, columns]
    shift = parabola_peak(before, height, after, 1)[0]
    return layer, height, np.where(height > 0, (layer + shift) % count * np.pi / count, 0)
