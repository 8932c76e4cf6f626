"""Drawn eyes, whose kinds and widths are known exactly."""

from cmath import phase, rect
from collections import deque
from dataclasses import dataclass

import numpy as np

from grouping.core.arrays import places_in
from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs
from grouping.lift.painting import cross_sections
from grouping.retina import Disc
from training.pictures.chance import Chance, blur, over, step
from training.pictures.layouts import Curve, resampled
from training.retina.records import Eye, kind_and_log_width, nearest_labels

# In radii of the disc.
FOVEA = 5.0  # from the disc's centre
PACE = 0.2  # of a growing vessel
VEIN, THINNEST = 0.16, 0.02  # the widths of a main vein and of the last twigs
HEADINGS = (1.15, -1.15, 2.1, -2.1, 2.9, 0.3)  # of the pairs of trunks, from the way to the fovea
TRUNKS = (1, 1, 0.78, 0.78, 0.45, 0.3)  # their widths


@dataclass(frozen=True)
class Vessels:
    runs: Runs
    points: Points  # with a sign of 1 on arteries and -1 on veins


def draw_eye(
    rng: Chance, side: int = 800, narrowing: float = 1.0, *, twigs: float = 1.0
) -> tuple[Eye, Vessels]:
    """With the same seed, `narrowing` scales the arteries' widths and changes nothing else.

    `twigs` scales how often vessels fork. At 1 they are denser than any eye's, which teaches more.
    """
    radius, temporal = side * rng.scale(0.055, 0.11), rect(1, rng.normal(0, 0.15)) * rng.sign()
    centre = (side - 1) / 2 * (1 + 1j)
    offset = min(FOVEA * radius * rng.uniform(0, 1.1), 0.34 * side)
    disc = centre - temporal * offset + complex(*rng.normal(0, 0.03 * side, 2))
    fovea = disc + temporal * FOVEA * radius * rng.uniform(0.9, 1.1)
    vessels = _grown(rng, disc, fovea, radius, side, twigs)
    points = vessels.points
    points.width[points.sign > 0] *= narrowing
    depth, cover = _blood(rng, vessels, radius, side)
    places = places_in((side, side))
    field = np.abs(places - centre) < side / 2 - 2
    light = _ground(rng, (places - disc) / radius, np.abs(places - fovea) / radius, radius, cover)
    light *= np.exp(-depth - rng.uniform(0, 3) * (np.abs(places - centre) / side)[..., None] ** 2)
    photo = blur((light * field[..., None]).astype(np.float32), rng.uniform(0.5, 1))
    photo += rng.standard_normal(photo.shape, np.float32) * rng.scale(0.001, 0.005)
    eye = Eye(
        np.rint(255 * photo.clip(0, 1)).astype(np.uint8),
        field,
        Disc(disc.real, disc.imag, radius, "given"),
        0.0,
        fovea,
        np.rint(255 * cover * field).astype(np.uint8),
        nearest_labels(field.shape, points.z, points.sign, points.width),
    )
    return eye, vessels


def map_of(eye: Eye) -> np.ndarray:
    """1 on its arteries and 2 on its veins."""
    assert eye.cover is not None and eye.nearest is not None
    return (eye.cover > 127) * (1 + (kind_and_log_width(eye.nearest)[0] < 0)).astype(np.uint8)


def _grown(
    rng: Chance, disc: complex, fovea: complex, radius: float, side: int, twigs: float
) -> Vessels:
    """Trunks arch round the fovea, and fork by Murray's law. No two of a kind cross."""
    toward, ratio, winding = phase(fovea - disc), rng.uniform(0.62, 0.95), rng.scale(0.15, 0.55)
    scale, forking = rng.scale(0.8, 1.2) * VEIN * radius, rng.uniform(0.13, 0.24) * twigs
    curves, signs = list[Curve](), list[int]()
    buds = deque[tuple[complex, float, float, int, int]]()
    for heading, trunk in zip(HEADINGS, TRUNKS):
        heading, first = toward + heading + rng.normal(0, 0.12), rng.sign()
        for sign in (1, -1):
            way = heading + first * sign * rng.uniform(0.05, 0.3)
            width = scale * trunk * rng.scale(0.85, 1.15) * (ratio if sign > 0 else 1)
            buds.append((disc + rect(0.2 * radius, way), way, width, sign, -1))
    taken: dict[tuple[int, int, int], int] = {}
    while buds:
        z, heading, width, sign, parent = buds.popleft()
        path, widths, sway, own = [z], [width], rng.wave(200, rng.uniform(1.5, 4)), len(curves)
        for pace in range(min(int(width / radius * rng.uniform(250, 600)), 200)):
            flow = 1 / (z - disc).conjugate() - 0.6 / (z - fovea).conjugate()
            heading += (0.25 * width / scale) * np.sin(phase(flow) - heading) + rng.normal(0, 0.06)
            z += rect(PACE * radius, heading + winding * sway[pace] * (1.5 - width / scale / 1.5))
            other = taken.setdefault(
                (sign, int(4 * z.real / radius), int(4 * z.imag / radius)), own
            )
            blocked = other not in (own, parent) and pace > 3 and abs(z - disc) > 2 * radius
            gone = abs(z - side / 2 * (1 + 1j)) > 0.53 * side or abs(z - fovea) < 0.5 * radius
            if gone or (blocked and width < 0.5 * scale) or width < THINNEST * radius:
                break
            path.append(z)
            widths.append(width)
            if pace > 1 and rng.maybe(forking * (1 if parent >= 0 or pace > 6 else 0.4)):
                share, hand = rng.scale(0.18, 0.79), rng.sign()
                branch = max(width * share, 1.3 * THINNEST * radius)
                buds.append(
                    (z, heading + hand * rng.normal(1.7 - 1.4 * share, 0.15), branch, sign, own)
                )
                heading -= hand * 0.7 * share**2
                width *= (1 - share**3) ** (1 / 3)
            width *= 0.994
        if len(path) > 2:
            curves.append(resampled(np.array(path), np.array(widths)))
            signs.append(sign)
    runs = Runs.of_sizes(np.array([len(curve.z) for curve in curves]))
    places, across = map(np.concatenate, zip(*curves))
    places, kinds = runs.smooth(places, int(0.8 * PACE * radius)), np.array(signs)[runs.owner]
    return Vessels(
        runs, Points.of(as_xy(places), runs.tangents(places, 3), width=across, sign=kinds)
    )


def _blood(
    rng: Chance, vessels: Vessels, radius: float, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The optical depth of columns of blood in each colour, and the share of a pixel they cover."""
    points, runs = vessels.points, vessels.runs
    half, soft = points.width / 2, np.hypot(points.width / 2, 0.5)
    green, reflex = rng.scale(0.2, 0.6), rng.uniform(0, 0.55)
    vein = green * np.array([rng.scale(0.2, 0.7), 1, rng.uniform(0.2, 0.9)], np.float32)
    artery = vein * rng.uniform((0.2, 0.7, 0.6), (0.55, 0.98, 1)).astype(np.float32)
    strength = (1 - np.exp(-points.width / radius / rng.uniform(0.05, 0.1))) * half / soft
    strength *= np.exp(rng.normal(0, 0.08, len(runs))[runs.owner] + 0.1 * rng.wave(len(half), 60))
    shine = reflex * np.where(points.sign > 0, 1, rng.uniform(0.1, 0.7))
    shine *= step(points.width / radius - 0.07, 0.08) * (1 + 0.4 * rng.wave(len(half), 25))
    point, pixel, distance = cross_sections(points, soft + 0.5, 1, (side, side))
    across = distance / soft[point]
    profile = np.maximum(1 - across**2, 0) ** rng.uniform(0.35, 0.7)
    profile *= strength[point] * (1 - shine[point] * np.exp(-((across / 0.33) ** 2)))
    column, cover = np.zeros(2 * side**2), np.zeros(side**2)
    np.maximum.at(column, 2 * pixel + (points.sign[point] < 0), profile)
    np.maximum.at(cover, pixel, step(half[point] - distance))
    of_artery, of_vein = np.moveaxis(column.reshape(side, side, 2, 1).astype(np.float32), 2, 0)
    depths = of_artery * artery, of_vein * vein
    return np.maximum(*depths) + 0.3 * np.minimum(*depths), cover.reshape(side, side)


def _ground(
    rng: Chance, from_disc: np.ndarray, from_fovea: np.ndarray, radius: float, cover: np.ndarray
) -> np.ndarray:
    """The light of the choroid, the macula, the nerve fibres' sheen and the disc."""
    side = len(cover)

    def field(grain: float, stretch: float = 1.0) -> np.ndarray:
        return rng.field(grain, stretch=stretch, side=side)

    green = rng.uniform(0.35, 0.7)
    colour = rng.uniform(0.5, 0.85) * np.array([1, green, green * rng.uniform(0.25, 0.85)])
    choroid = np.exp(-((2 * field(radius * rng.scale(0.3, 0.7), rng.scale(1.5, 4))) ** 2))
    log = rng.scale(0.005, 0.12) * choroid * np.array([1, rng.uniform(0.3, 1), 0.3], np.float32)
    log += rng.scale(0.003, 0.02) * field(rng.scale(1.5, 5)) + 0.03 * field(radius)
    sheen = blur(cover.astype(np.float32), rng.uniform(0.05, 0.15) * radius)[..., None]
    sheen = sheen * (1 - cover[..., None]) * field(0.3 * radius).clip(0)
    log += rng.choice([0, rng.uniform(0, 0.6)]) * sheen * np.array([0.4, 1, 1.6], np.float32)
    macula = np.exp(-((from_fovea / 1.4) ** 2)) + np.exp(-((from_fovea / 0.45) ** 2))
    light = colour * np.exp(log - rng.uniform(0.03, 0.3) * macula[..., None])
    oval = rng.scale(0.92, 1.05)
    away = np.hypot(from_disc.real / oval, from_disc.imag * oval)
    if rng.maybe(0.5):  # a crescent of pigment or atrophy
        beside = np.abs(from_disc - rng.direction() * rng.scale(0.05, 0.5))
        crescent = step(rng.uniform(1, 1.2) - beside + 0.04 * field(0.2 * radius)[..., 0], 0.1)
        light = over(light, light * rng.scale(0.6, 1.5), crescent)
    rim = np.minimum(colour * rng.uniform(1.1, 1.5) + rng.uniform(0, 0.15), 1)
    light = over(light, rim, step(1 - away, rng.scale(0.03, 0.3)))
    cup = np.abs(from_disc - 0.15 * rng.direction())
    return over(light, rim + rng.uniform(0, 0.35), step(rng.uniform(0.2, 0.7) - cup, 0.4))
