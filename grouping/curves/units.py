"""Measure curves, rank them by salience, and paint their labels."""

from dataclasses import dataclass, fields, replace
from math import isnan
from typing import Self

import numpy as np

from grouping.core.images import at
from grouping.core.records import Unit, as_xy
from grouping.core.runs import Runs
from grouping.curves.chains import Curves, string_curves
from grouping.curves.labels import painted, pixels_of_curves
from grouping.curves.widths import fit_widths
from grouping.lift.flat import Flat
from grouping.spectral.records import Grouping

ILLUSORY_GAPS = 3  # a closed edge is illusory with this many gaps...
ILLUSORY_SHARE = 0.05  # ...that make up this much of it
EVEN_PX = 12  # to each side, over which depth is smoothed; with less, slices show as steps
IN_FRONT = 2.0  # the gain in salience of a surface that hides what induces it


@dataclass(frozen=True)
class Candidates:
    """Units before they are ranked, as columns."""

    xy: np.ndarray  # a row a point
    seen: np.ndarray
    widths: np.ndarray
    depths: np.ndarray
    pixels: np.ndarray  # a row a labelled pixel: its flat index...
    pixel_unit: np.ndarray  # ...and its unit
    sizes: np.ndarray  # a row a unit, from here on
    closed: np.ndarray
    salience: np.ndarray
    length: np.ndarray
    width: np.ndarray  # NaN where there is none
    confidence: np.ndarray
    kind: np.ndarray
    illusory: np.ndarray
    kept: np.ndarray  # not a speck or clutter

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        columns = {f.name: [getattr(p, f.name) for p in parts] for f in fields(cls)}
        before = np.cumsum([0] + [len(p.sizes) for p in parts])
        columns["pixel_unit"] = [p.pixel_unit + n for p, n in zip(parts, before)]
        return cls(**{name: np.concatenate(column) for name, column in columns.items()})


def measure_units(
    graph: Grouping, shape: tuple[int, ...], *, sensitivity: float = 1.0
) -> Candidates:
    """The curves of a graph as units, in an image of `shape`.

    Those under the bar of the tuning, which a higher `sensitivity` lowers, are not `kept`.
    """
    fragments, curves = graph.fragments, string_curves(graph)
    runs, chains = curves.runs, curves.chains
    steps = runs.steps(curves.z)
    length, unseen = runs.sum(steps), runs.sum(steps * ~curves.seen)
    pixels, pixel_unit = pixels_of_curves(fragments, curves, shape)

    own = steps * (curves.point >= 0) + 1e-9
    width = runs.sum(own * curves.width) / runs.sum(own)
    first = chains.entry[chains.runs.offsets[:-1]] // 2
    mass = chains.runs.sum(fragments.mass[chains.entry // 2])
    gaps = runs.sum((curves.seen & ~curves.seen[runs.shifted(1)]).astype(np.intp))
    broken = (gaps >= ILLUSORY_GAPS) & (unseen > ILLUSORY_SHARE * length)
    induced = runs.max(fragments.induced[curves.last_point])
    illusory = runs.closed & (broken | induced) & (fragments.kind == "edge")
    return Candidates(
        xy=as_xy(curves.z),
        seen=curves.seen,
        widths=curves.width,
        depths=_depths(fragments.points.depth, curves),
        pixels=pixels,
        pixel_unit=pixel_unit,
        sizes=runs.sizes,
        closed=runs.closed,
        salience=graph.salience[first] * np.where(illusory, IN_FRONT, 1),
        length=length,
        width=width if fragments.kind == "line" else np.full(len(runs), np.nan),
        confidence=graph.confidence[first],
        kind=np.where(induced & ~runs.max(curves.seen), "induced", fragments.kind),
        illusory=illusory,
        kept=(mass >= graph.tuning.bar(width, runs.sum(own), sensitivity)) & (length > 0),
    )


def deblurred(found: Candidates, image: np.ndarray) -> tuple[Candidates, float]:
    """With the widths of the kept lines fitted to the `image`; and its blur in px, or NaN."""
    lines, every = found.kept & np.isfinite(found.width), Runs.of_sizes(found.sizes)
    if not lines.any():
        return found, np.nan
    z = found.xy.view(complex)[lines[every.owner], 0]
    fit = fit_widths(image, Runs.of_sizes(found.sizes[lines]), z, found.width[lines])
    factor = np.ones(len(lines))
    factor[lines] = fit.width / found.width[lines]
    # A line whose profile is spoilt by its neighbours was lifted through the same blur.
    fitted = lines & np.isfinite(factor)
    if 2 * found.length[fitted].sum() < found.length[lines].sum():
        return found, np.nan
    order = np.argsort(found.width[fitted])
    like = np.interp(found.width, found.width[fitted][order], factor[fitted][order])
    factor = np.where(np.isnan(factor), like, factor)
    widths = found.widths * factor[every.owner]
    return replace(found, width=found.width * factor, widths=widths), fit.blur


def _depths(depth: np.ndarray, curves: Curves) -> np.ndarray:
    runs, along = curves.runs, depth[curves.point]
    if not depth.any():
        return along
    return runs.smooth(runs.smooth(runs.filled(along, curves.point >= 0), EVEN_PX), EVEN_PX)


def rank_units(
    found: Candidates, keep: np.ndarray, shape: tuple[int, ...], top: int | None, flat: Flat | None
) -> tuple[np.ndarray, tuple[Unit, ...]]:
    """The label image and the units in `keep`, the most salient first."""
    rows, number = ranked(found.salience, keep, top)
    return painted(shape, found.pixels, number[found.pixel_unit]), _units(found, rows, flat)


def ranked(
    salience: np.ndarray, keep: np.ndarray, top: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The `top` curves in `keep`, the most salient first; and each curve's id, or 0."""
    rows = np.flatnonzero(keep)
    rows = rows[np.argsort(-salience[rows], kind="stable")][:top]
    number = np.zeros(len(keep), np.int32)
    number[rows] = np.arange(1, len(rows) + 1)
    return rows, number


def _units(found: Candidates, rows: np.ndarray, flat: Flat | None) -> tuple[Unit, ...]:
    offsets = Runs.of_sizes(found.sizes).offsets
    spans = list(map(slice, offsets[rows].tolist(), offsets[rows + 1].tolist()))
    widths = [None if isnan(width) else width for width in found.width[rows].tolist()]
    values = None if flat is None else at(flat.values, found.xy.view(complex)[:, 0])
    depths = found.depths if flat and flat.stack.depth > 1 else None
    return tuple(
        map(
            Unit,
            range(1, len(rows) + 1),
            found.salience[rows].tolist(),
            found.closed[rows].tolist(),
            [found.xy[span] for span in spans],
            [found.seen[span] for span in spans],
            found.length[rows].tolist(),
            widths,
            found.confidence[rows].tolist(),
            found.kind[rows].tolist(),
            found.illusory[rows].tolist(),
            [None if width is None else found.widths[span] for width, span in zip(widths, spans)],
            *([None if a is None else a[span] for span in spans] for a in (values, depths)),
        )
    )
