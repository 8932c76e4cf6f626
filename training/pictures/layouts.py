"""Where the lines of a picture run: loose curves, bodies, trees, cracks, mats and meshes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial import Voronoi

from training.pictures.chance import SIDE, Chance

STEP_PX = 0.6  # between the samples of a curve, so that they miss no pixel


class Curve(NamedTuple):
    z: np.ndarray
    width: np.ndarray  # px, at each sample

    def part(self, start: int, stop: int) -> Curve:
        return Curve(self.z[start:stop], self.width[start:stop])

    @property
    def tangent(self) -> np.ndarray:
        onward = np.gradient(self.z)
        return onward / (np.abs(onward) + 1e-9)


def resampled(z: np.ndarray, width: np.ndarray | float) -> Curve:
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(z)))])
    steps = np.linspace(0, along[-1], max(int(along[-1] / STEP_PX), 4))
    return Curve(np.interp(steps, along, z), np.interp(steps, along, width + 0 * along))


def _wander(
    rng: Chance, length: float, radius: float, heading: complex, *, period: float = 0.0
) -> np.ndarray:
    """From 0, with a curvature of about 1 / `radius` that changes within `period` px."""
    count = max(int(length / STEP_PX), 4)
    period = period or min(radius * rng.uniform(0.6, 3), 300)
    turn = np.cumsum(rng.wave(count, period / STEP_PX).clip(-1.8, 1.8)) * STEP_PX / radius
    return np.cumsum(np.exp(1j * turn)) * heading * STEP_PX


def _through(rng: Chance, z: np.ndarray, place: complex | None = None) -> np.ndarray:
    anchor = z[int(len(z) * rng.uniform(0.25, 0.75))]
    return z - anchor + (rng.place(-20) if place is None else place)


def _roughened(rng: Chance, z: np.ndarray, width: float, roughness: float) -> Curve:
    for period in (2.5, 7, 20) if roughness else ():
        period *= max(width / 2.5, 1)
        shake = rng.wave(len(z), period / STEP_PX) + 1j * rng.wave(len(z), period / STEP_PX)
        z = z + roughness * period * shake
    return resampled(z, width)


def _beside(rng: Chance, curve: Curve, width: float) -> Curve:
    """A curve that grazes another, or crosses it at a shallow angle, and then leaves."""
    count = len(curve.z)
    along = (np.arange(count) - rng.uniform(0, count)) * STEP_PX
    apart = np.maximum(np.abs(along) - rng.uniform(0, 50), 0) ** 2 / rng.scale(8, 60) / (width + 2)
    aside = max((curve.width.max() + width) / 2 * rng.uniform(0.85, 1.5), 3.5) + apart
    if rng.maybe(0.35):
        aside = along * rng.uniform(0.1, 0.5) + apart * rng.uniform(-1, 1)
    z = curve.z + rng.sign() * 1j * curve.tangent * aside
    near = np.flatnonzero(np.abs(aside) < np.abs(aside).min() + 40)
    return resampled(z[near[0] : near[-1] + 2], width)


def loose(rng: Chance, width: float) -> list[Curve]:
    """Cables, filaments and hairs, of one width or of many."""
    radius, variety = rng.scale(1.3, 60) * (width + 3), rng.choice([0.05, 0.25, 0.7])
    length = rng.choice([rng.scale(6, 40) * (width + 2), 400])
    roughness, abreast = rng.choice([0, 0, 0, 0.05]), rng.choice([0.05, 0.25, 0.55])
    gaps, curves = rng.maybe(0.22), list[Curve]()
    for _ in range(int(rng.scale(1.6, 6 + 60 / (width + 2)))):
        own = max(width * np.exp(variety * rng.normal()), 0.5)
        if curves and rng.maybe(abreast):
            curves.append(_beside(rng, curves[-1], own))
            continue
        bend = max(radius * rng.scale(0.6, 2), 1.5 * own)
        z = _wander(rng, max(length * rng.scale(0.6, 1.6), 5 * own), bend, rng.direction())
        curves.append(_roughened(rng, _through(rng, z), own, roughness))
    return [piece for curve in curves for piece in _broken(rng, curve)] if gaps else curves


def ruled(rng: Chance, width: float) -> list[Curve]:
    """A few straight lines along the axes. Or only frames, bars and borders would lie so."""
    curves = loose(rng, width)[:2] if rng.maybe(0.3) else []
    for _ in range(int(rng.scale(1, 6))):
        heading = 1j ** rng.integers(2) * np.exp(1j * rng.normal(0, rng.choice([0, 0.01, 0.04])))
        length = rng.choice([rng.scale(12, 40) * (width + 3), 400])
        z = _wander(rng, min(length, 400), rng.choice([rng.scale(500, 5000), 1e6]), heading)
        curves.insert(0, resampled(_through(rng, z), width * rng.scale(0.8, 1.25)))
    return curves


def _broken(rng: Chance, curve: Curve) -> list[Curve]:
    size = (curve.width.mean() + 1) / STEP_PX
    cuts = np.cumsum(rng.uniform((6, 2.5), (30, 6), (12, 2)) * size).astype(int)
    pieces = [curve.part(start, stop) for start, stop in zip([0, *cuts[1::2]], cuts[::2])]
    return [piece for piece in pieces if len(piece.z) > 3 * size] or [curve]


def bodies(rng: Chance, width: float, rim: np.ndarray | None = None) -> list[Curve]:
    """Worms and rods: of one size, tapered, curled, in heaps, and along the `rim` of their well."""
    length, radius = width * rng.uniform(8, 16) + 8, width * rng.scale(1.3, 20) + 1
    taper, curves = rng.uniform(0.08, 0.35), list[Curve]()
    for _ in range(int(rng.scale(3, 5 + 80 / (width + 2)))):
        own = length * rng.uniform(0.8, 1.2)
        if rim is not None and len(rim) > 30 and not curves:
            z = rim[rng.integers(len(rim) // 3) :][: int(own / STEP_PX)]
            z = z + 0.3 * width * rng.wave(len(z), 80) * rng.direction()
        elif curves and rng.maybe(0.3):
            z = _beside(rng, curves[-1], width).z
            z = z + (z[-1] - z[0]) * rng.uniform(-0.15, 0.15) * rng.maybe(0.5)
        else:
            z = _wander(rng, own, radius * rng.scale(0.8, 2), rng.direction())
            if rng.maybe(0.25):  # curled at one end, or all along
                curl = np.arange(len(z)) > len(z) * rng.uniform(0, 0.7)
                turn = (
                    np.cumsum(curl).clip(0, 9 * width / STEP_PX)
                    * STEP_PX
                    / (width * rng.uniform(1.2, 2.2))
                )
                z = np.cumsum(np.gradient(z) * np.exp(1j * rng.sign() * turn))
            z = _through(rng, z, rng.choice(curves[-1].z) if curves and rng.maybe(0.3) else None)
        t = np.linspace(0, 1, len(z))
        girth = np.minimum(np.minimum(t / taper, (1 - t) / taper * rng.uniform(0.7, 1.4)), 1)
        curves.append(resampled(z, width * rng.uniform(0.85, 1.15) * (0.2 + 0.8 * girth**0.6)))
    return curves


def trees(rng: Chance, width: float, roughness: float = 0.0) -> list[Curve]:
    """Vessels, neurites and roots, whose branches are thinner than their parents."""
    radius, thinner = rng.scale(8, 50) * (width + 3), rng.uniform(0.35, 0.9)
    angle, roughness = rng.uniform(0.5, 1.5), roughness or rng.choice([0, 0.02, 0.06])
    trunks = [_through(rng, _wander(rng, 400, radius, rng.direction())) for _ in range(2)]
    curves = [_roughened(rng, z, width, roughness) for z in trunks[: rng.integers(1, 3)]]
    comb = rng.maybe(0.4) and roughness < 0.1
    for _ in range(int(rng.scale(1, 5 + 70 / (width + 2)) ** (0.6 if roughness > 0.1 else 1))):
        parent = curves[0 if comb else rng.integers(len(curves))]
        inside = np.flatnonzero(np.abs(parent.z - SIDE * (0.5 + 0.5j)) < 0.8 * SIDE)
        if not len(inside):
            continue
        at = rng.choice(inside)
        own = max(parent.width[at] * min(thinner * rng.scale(0.75, 1.3), 1), 0.6)
        heading = parent.tangent[at] * np.exp(1j * rng.sign() * (angle + 0.2 * rng.normal()))
        z = _wander(rng, rng.scale(6 * own + 12, 250), radius * rng.scale(0.3, 1), heading)
        z = _roughened(rng, z, own, roughness).z
        curves.append(resampled(z - z[0] + parent.z[at], own * np.linspace(1, 0.7, len(z))))
    return curves


def cracks(rng: Chance, width: float) -> list[Curve]:
    """Jagged lines whose width comes and goes."""
    return [
        Curve(c.z, c.width * np.exp(0.35 * rng.wave(len(c.z), rng.scale(5, 40))))
        for c in trees(rng, min(width, rng.uniform(2, 7)), rng.uniform(0.1, 0.2))
    ]


def tracks(rng: Chance, width: float) -> list[Curve]:
    """Kymographs and traces: a position that drifts, runs and turns back with time."""
    time, turn = np.arange(-10.0, SIDE + 10), 1j ** rng.integers(2)
    curves = []
    for _ in range(rng.integers(2, 8)):
        runs = np.repeat(rng.normal(0, rng.scale(0.05, 2), len(time)), rng.integers(8, 50))
        x = np.cumsum(runs[: len(time)]) + rng.scale(0.1, 1) * rng.wave(len(time), 2.5)
        z = (x - x.mean() + rng.uniform(-0.5, 0.5) * SIDE + 1j * (time - SIDE / 2)) * turn
        z = z[rng.integers(80) * rng.maybe(0.4) :] + SIDE * (0.5 + 0.5j)
        curves.append(resampled(z, min(width, 5) * rng.scale(0.7, 1.3)))
    return curves


def rings(rng: Chance, width: float) -> list[Curve]:
    """Closed loops, some of them twisted."""
    t, curves = np.linspace(0, 2 * np.pi, 200), []
    for _ in range(int(rng.scale(1, 3 + 20 / width))):
        z = np.exp(1j * t)
        for k in (-3, -2, -1, 2, 3, 4):
            z = z + rng.normal(0, 0.35 / k**2) * rng.direction() * np.exp(1j * k * t)
        curves.append(resampled(z * (width + 2) * rng.uniform(2.2, 7) + rng.place(), width))
    return curves


def mat(rng: Chance, width: float) -> list[Curve]:
    """Nearly straight fibres, heaped on each other."""
    radius, variety = rng.scale(15, 200) * (width + 2), rng.uniform(0.05, 0.35)
    heading, disorder = rng.direction(), rng.choice([0.4, 3, 3])
    if rng.maybe(0.3):  # a lattice, which may lie square to the picture
        heading, spacing = heading ** rng.choice([0, 0.01, 1]), (width + 2) * rng.scale(2.5, 20)
        return [
            resampled(
                (_through(rng, _wander(rng, 420, 10 * radius, 1), 1j * aside)) * heading * turn
                + SIDE * (0.5 + 0.5j),
                width,
            )
            for turn in (1, 1j)[: rng.integers(1, 3)]
            for aside in np.arange(-0.6 * SIDE, 0.6 * SIDE, spacing)
        ]
    return [
        resampled(
            _through(
                rng, _wander(rng, 420, radius, heading * np.exp(1j * rng.normal(0, disorder)))
            ),
            width * np.exp(variety * rng.normal()),
        )
        for _ in range(int(rng.uniform(0.4, 1.3) * SIDE / (width + 3)))
    ]


def aligned(rng: Chance, width: float) -> list[Curve]:
    """Fibres that lie side by side along a flow, whole or in short pieces."""
    spacing = max(width * rng.scale(1.25, 3.5), rng.uniform(4.2, 6))
    along = np.arange(-0.75 * SIDE, 0.75 * SIDE, STEP_PX)
    sway = [rng.wave(len(along), rng.scale(90, 300)) * rng.uniform(0, 14) for _ in range(2)]
    turn, piece = rng.direction(), rng.scale(8, 80) * (width + 2) / STEP_PX
    shake, missing, curves = rng.uniform(0.03, 0.22), rng.uniform(0, 0.4), []
    for across in np.arange(-0.7 * SIDE, 0.7 * SIDE, spacing):
        mix = across / SIDE + 0.5
        aside = across + mix * sway[0] + (1 - mix) * sway[1]
        aside = aside + shake * spacing * rng.wave(len(along), 4 * spacing / STEP_PX)
        row = Curve((along + 1j * aside) * turn + SIDE * (0.5 + 0.5j), np.full(len(along), width))
        cuts = np.cumsum(rng.uniform(0.4, 1.6, 14) * piece).astype(int) - int(piece)
        for start, stop in zip(cuts.clip(0), cuts[1:].clip(0, len(along))):
            if stop - start > (3 * width + 12) / STEP_PX and not rng.maybe(missing):
                part = row.part(start, stop - int((width + 3) / STEP_PX))
                slant = np.linspace(-1, 1, len(part.z)) * rng.normal(0, 1.2 * shake) * spacing
                curves.append(Curve(part.z + 1j * turn * slant, part.width * rng.scale(0.8, 1.2)))
    return curves


def mesh(rng: Chance, width: float) -> list[Curve]:
    """Walls between cells or pores, with some missing."""
    cell = max(width * rng.choice([rng.uniform(2, 3), rng.scale(2.5, 9)]), rng.uniform(11, 20))
    grid = np.arange(-2 * cell, SIDE + 2 * cell, cell)
    seeds = (grid + 1j * grid[:, None] + cell / 2 * (np.arange(len(grid)) % 2)[:, None]).ravel()
    seeds = seeds + cell * rng.uniform(0.12, 0.3) * (rng.normal(size=(len(seeds), 2)) @ (1, 1j))
    cells = Voronoi(np.column_stack([seeds.real, seeds.imag]))
    corners = (cells.vertices @ (1, 1j) - SIDE * (0.5 + 0.5j)) * rng.direction()
    missing, bow, curves = rng.uniform(0, 0.4), rng.uniform(0, 0.15), []
    t = np.linspace(0, 1, 8)
    for ends in cells.ridge_vertices:
        a, b = corners[ends]
        near = min(abs(a), abs(b)) < 0.72 * SIDE and abs(a - b) < 3 * cell
        if min(ends) >= 0 and near and not rng.maybe(missing):
            z = a + (b - a) * (t + 4j * bow * rng.normal() * t * (1 - t))
            curves.append(resampled(z + SIDE * (0.5 + 0.5j), width * rng.scale(0.8, 1.25)))
    return curves


LAYOUTS: dict[str, Callable[[Chance, float], list[Curve]]] = {
    layout.__name__: layout
    for layout in (loose, ruled, bodies, trees, cracks, tracks, rings, mat, aligned, mesh)
}
