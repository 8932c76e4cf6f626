"""Kanizsa's polygons: notched discs at the corners of a figure that is not drawn."""

import numpy as np

from grouping.core.arrays import middle_of, places_in
from grouping.core.errors import InputError
from grouping.core.records import as_xy
from grouping.stimuli.ink import cover, evenly, on_grey, on_paper, stroke, window
from grouping.stimuli.records import Stimulus, Truth, checked

EXTENT = 0.45  # of the image's size, from its centre to the far rim of a disc, at most
RADIUS = 0.28  # the same to a corner, unless large discs need the room


def kanizsa(
    *,
    sides: int = 3,
    size: int = 512,
    support: float = 0.55,
    turn: float = 0.0,
    misalignment: float = 0.0,
    alternation: float = 0.0,
    bulge: float = 0.0,
    contrast: float = 1.0,
    mixed: bool = False,
    outline: bool = False,
    control: bool = False,
    arcs: int = 0,
    crowd: int = 0,
    noise: float = 0.0,
    seed: int = 0,
) -> Stimulus:
    """A Kanizsa polygon. Its truth is the illusory outline, and its points are the corners.

    Parameters
    ----------
    sides : int
    support : float
        The share of each side that is drawn.
    turn : float
        Of the whole figure, in degrees.
    misalignment, alternation, bulge : float
        In degrees. They turn every inducer the same way; turn neighbours opposite ways, which bends
        the sides in and out by turns; and open each lip, which bends them all outward.
    mixed : bool
        Make every other inducer light, on grey.
    outline : bool
        Add a drawn polygon that the figure seems to cover.
    control : bool
        Turn the inducers away, so that no figure is seen.
    arcs : int
        Draw each inducer as this many concentric arcs, as Varin did.
    crowd : int
        Add up to this many inducers that face at random, round a figure of half the size.
    size : int
        The side of the image, in px.
    contrast : float
        1 is black on white, and -1 white on black.
    noise, seed : float, int
        The standard deviation of the noise in grey levels, and the seed of all that is random.

    Returns
    -------
    Stimulus
        Its `image`, the `truth` and the `parameters`.

    References
    ----------
    Kanizsa (1979) and Varin (1971), in the bibliography of the manual.

    Examples
    --------
    >>> kanizsa(sides=4).image.shape
    (512, 512)
    """
    parameters = checked(locals())
    if alternation and sides % 2:
        raise InputError("alternation needs an even number of sides; bulge curves any polygon")
    half = np.pi / sides
    radius = size * min(RADIUS, EXTENT / (1 + support * np.sin(half))) / (2 if crowd else 1)
    disc = support * radius * np.sin(half)
    spokes = np.exp(1j * (np.radians(turn + 90) + half * (2 * np.arange(sides) + 1)))
    centre = middle_of((size, size))
    if not outline:  # with an odd number of sides, the middle of the corners' box is not the hub
        centre -= radius * (as_xy(spokes).min(0) + as_xy(spokes).max(0)) @ (0.5, 0.5j)
    corners = centre + radius * spokes
    parity = (-1) ** np.arange(sides)
    twist = np.radians(misalignment + alternation * parity + 180 * control)
    mouths, opening = -spokes * np.exp(1j * twist), np.pi / 2 - half + np.radians(bulge)

    ink = np.zeros((size, size), np.float32)
    if outline:
        drawn = centre + radius * np.append(spokes, spokes[0]) * np.exp(1j * half)
        ink = stroke(ink.shape, [drawn], max(2.0, size / 170)) * _outside(ink.shape, corners)
    others, facing = _crowd(crowd, size, corners, disc, seed)
    signs = (-1) ** (mixed * np.arange(sides + len(others)))
    for corner, mouth, sign in zip([*corners, *others], [*mouths, *facing], signs):
        box, z = window(ink.shape, corner, disc + 1)
        own = _inducer((z - corner) / mouth, disc, opening)
        if arcs:
            period = disc / arcs
            own *= cover(period / 6 - np.abs(np.abs(z - corner) % period - 0.75 * period))
        ink[box] += own * (sign - ink[box])

    image = on_grey(-ink, contrast, noise, seed) if mixed else on_paper(ink, contrast, noise, seed)
    curves = () if control else (as_xy(_figure(corners, mouths, opening, disc)),)
    return Stimulus(image, Truth(curves, True, as_xy(corners)), parameters)


def _crowd(
    count: int, size: int, corners: np.ndarray, disc: float, seed: int
) -> tuple[list[complex], np.ndarray]:
    """Places clear of the figure and of each other, and the way that each faces."""
    rng, hub, places = np.random.default_rng(seed), corners.mean(), list[complex]()
    for z in rng.uniform(disc + 2, size - disc - 2, (50 * count, 2)) @ (1, 1j):
        clear = abs(z - hub) > abs(corners[0] - hub) + 2 * disc
        if len(places) < count and clear and all(abs(z - other) > 2.6 * disc for other in places):
            places.append(z)
    return places, np.exp(2j * np.pi * rng.random(len(places)))


def _inducer(z: np.ndarray, disc: float, opening: float) -> np.ndarray:
    """A disc about 0 without the wedge that lies within `opening` of the real axis."""
    from_lip = np.abs(z.imag) * np.cos(opening) - z.real * np.sin(opening)
    return cover(np.minimum(disc - np.abs(z), from_lip))


def _outside(shape: tuple[int, ...], corners: np.ndarray) -> np.ndarray:
    z = places_in(shape)
    beyond = np.full(shape, -np.inf)
    for corner, side in zip(corners, np.roll(corners, -1) - corners):
        beyond = np.maximum(beyond, -((z - corner) * abs(side) / side).imag)
    return cover(beyond)


def _figure(corners: np.ndarray, mouths: np.ndarray, opening: float, disc: float) -> np.ndarray:
    """Along the lips, and from each lip to the next on the cubic that leaves both smoothly."""
    leave, arrive = mouths * np.exp(-1j * opening), np.roll(mouths, -1) * np.exp(1j * opening)
    start, stop = corners + disc * leave, np.roll(corners, -1) + disc * arrive
    pull, t = np.abs(stop - start) / 3, np.linspace(0, 1, 32)[:, None]
    across = (1 - t) ** 2 * ((1 + 2 * t) * start + 3 * t * pull * leave)
    across += t**2 * ((3 - 2 * t) * stop + 3 * (1 - t) * pull * arrive)
    return evenly(np.append(np.vstack([corners, across]).T, corners[0]))[:-1]
