"""The stages in order: lift, connect, decompose, measure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from grouping.core.choices import FEATURES
from grouping.core.errors import InputError
from grouping.core.images import checked_region
from grouping.core.options import Options, one_of
from grouping.core.records import Points
from grouping.core.stack import Stack
from grouping.core.threads import opencv_within_limit
from grouping.curves.bodies import are_tapered, group_bodies
from grouping.curves.doubts import doubts_about
from grouping.curves.given import as_given, given_points
from grouping.curves.outlines import completed_outlines, rows_as_outlines
from grouping.curves.result import Result
from grouping.curves.smoothness import regroup_smoothly
from grouping.curves.units import Candidates, deblurred, measure_units, rank_units
from grouping.graph.induced import cut_off, induce
from grouping.graph.lettering import lettering
from grouping.graph.linking import connect
from grouping.graph.records import Graph
from grouping.graph.tuning import BODIES, INDUCED, OUTLINES, TUNINGS
from grouping.kernels import KernelFunction
from grouping.lift.choose import lift
from grouping.lift.depth import with_depths
from grouping.lift.flat import Flat, flatten
from grouping.lift.fragments import Fragments
from grouping.lift.layer import Layer
from grouping.lift.model import Model, checked_model
from grouping.spectral.records import Grouping
from grouping.spectral.sharing import share_fragments
from grouping.spectral.units import decompose


@opencv_within_limit()
def segment(
    image: ArrayLike | Stack,
    *,
    features: str = "auto",
    model: Model | None = None,
    kernel: str | KernelFunction = "fokker-planck",
    reach: float | None = None,
    spread: float | None = None,
    method: str = "two-level",
    units: int | None = None,
    region: ArrayLike | None = None,
    top: int | None = None,
    min_length: float = 0.0,
    sensitivity: float = 1.0,
    channels: Sequence[int | str] = (),
    pixel_size_um: float | None = None,
    slice_um: float | None = None,
) -> Result:
    """Group an image into curves, the most salient first.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array_like, or Stack
        Grey, colour or boolean, in any range of values. What is masked has no effect.
    features : str
        What to trace: "auto", "mask", "lines", "dark-lines", "bright-lines", "edges", "patches",
        "gabor" or "gradients".
    model : Model, optional
        Finds the lines in place of `features`.
    region : (H, W) array_like, optional
        Only pixels where it is true have any effect.
    kernel : str or callable
        "fokker-planck", "sub-riemannian", "gabor", "isotropic", or a function of (ahead, aside,
        turn).
    reach : float, optional
        The distance over which the kernel falls by a factor of e, in px. By default it follows each
        line's width and length.
    spread : float, optional
        How far the heading wanders in one reach, in degrees.
    method : {"two-level", "eigenvectors", "clustering"}
        Eigenvectors of the affinity of fragments, or one of the two published methods on all
        points.
    units : int, optional
        The number of units, for the published methods.
    top : int, optional
        Keep only this many, the most salient.
    min_length : float
        Keep only units that are this long, in px.
    sensitivity : float
        Above 1, fainter and shorter curves count as units; below 1, only clearer ones.
    channels : sequence of int or str
        The channels to trace, by name or by number from 1. By default all. All are measured.
    pixel_size_um, slice_um : float, optional
        The side of a pixel and the distance between slices, in place of a stack's own.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If the image or an option cannot be used.

    References
    ----------
    Sarti and Citti (2015), in the bibliography of the manual.

    Examples
    --------
    >>> cross = np.eye(60, dtype=bool) | np.eye(60, dtype=bool)[::-1]
    >>> len(segment(cross).units)
    2
    """
    one_of("features", features, FEATURES)
    options = Options(kernel, reach, spread, method, units, top, min_length, sensitivity)
    if model is not None and features != "auto":
        raise InputError("model and features both say what to look for; give one")
    trained = None if model is None else checked_model(model)
    flat = flatten(image, channels)
    calibration = flat.stack.calibration.overruled(pixel_size_um, slice_um)
    inside = flat.within(checked_region(region, flat.shape))
    layers = lift(flat.image, features=features, region=inside, model=trained, planes=flat.planes)
    result = _group(with_depths(layers, flat), flat, options)
    if inside is not None:
        result.labels[~inside] = 0  # a corner may be completed past the region's border
    area = np.prod(flat.shape) if inside is None else np.count_nonzero(inside)
    area -= sum(layer.left_out for layer in layers)
    return replace(result, flat=flat, calibration=calibration, area=int(area))


def group_points(
    points: Points,
    *,
    shape: tuple[int, int] | None = None,
    kernel: str | KernelFunction = "fokker-planck",
    reach: float | None = None,
    spread: float | None = None,
    method: str = "two-level",
    units: int | None = None,
    top: int | None = None,
    min_length: float = 0.0,
    sensitivity: float = 1.0,
) -> Result:
    """Group your own oriented points.

    Parameters
    ----------
    points : Points
        In any unit of length. They may trace curves closely or be a sparse field.
    shape : (int, int), optional
        Of the labels, which otherwise just cover the points.
    kernel : str or callable
        "fokker-planck", "sub-riemannian", "gabor", "isotropic", or a function of (ahead, aside,
        turn).
    reach : float, optional
        The distance over which the kernel falls by a factor of e, in the points' unit. By default
        it follows each line's width and length.
    spread : float, optional
        How far the heading wanders in one reach, in degrees.
    method : {"two-level", "eigenvectors", "clustering"}
        Eigenvectors of the affinity of fragments, or one of the two published methods on all
        points.
    units : int, optional
        The number of units, for the published methods.
    top : int, optional
        Keep only this many, the most salient.
    min_length : float
        Keep only units that are this long, in the points' unit.
    sensitivity : float
        Above 1, fainter and shorter curves count as units; below 1, only clearer ones.

    Returns
    -------
    Result
        Its `members` give each point's unit, or 0.

    References
    ----------
    Sarti and Citti (2015), in the bibliography of the manual.

    Examples
    --------
    >>> row = Points.of([(x, 0) for x in range(20)], [0] * 20)
    >>> set(group_points(row).members.tolist())
    {1}
    """
    options = Options(kernel, reach, spread, method, units, top, min_length, sensitivity)
    zoom, layer = given_points(points, contract=method == "two-level")
    return as_given(_group([layer], None, options.zoomed(zoom)), points, zoom, shape)


def _group(layers: list[Layer], flat: Flat | None, options: Options) -> Result:
    shape = flat.shape if flat else (0, 0)
    flags = [flag for layer in layers for flag in layer.flags]
    layers = [layer for layer in layers if len(layer.fragments)]
    groupings, parts = [], []
    for grouping, style in _groupings(layers, options):
        groupings.append(grouping)
        parts.append(measure_units(grouping, shape, sensitivity=options.sensitivity))
        flags += doubts_about(parts[-1]) if style == "learned" else ()
    if not parts:
        nothing = Points.of(np.zeros((0, 2)), [])
        return Result(np.zeros(shape, np.int32), (), "none", nothing, flags=tuple(flags))
    found, blur = Candidates.joined(parts), np.nan
    if flat and not all(layer.exact for layer in layers):
        found, blur = deblurred(found, flat.image)
    top = min(filter(None, (options.top, options.units)), default=None)
    keep = found.kept & (found.length >= options.min_length)
    labels, units = rank_units(found, keep, shape, top, flat)
    points = Points.joined([layer.fragments.points for layer in layers])
    features = " and ".join(layer.name for layer in layers)
    result = Result(labels, units, features, points, tuple(groupings), flags=tuple(flags))
    return replace(result, layers=tuple(layers), options=options, blur=blur)


def _groupings(layers: list[Layer], options: Options) -> Iterator[tuple[Grouping, str]]:
    """Each with its style. Outlines, edges and rows of line ends share one graph."""
    if options.method != "two-level":
        from grouping.spectral.published import group_flat  # it would slow the default's start

        for layer in layers:
            tuning, how = TUNINGS[layer.style].given(options), (options.method, options.units)
            if flat := group_flat(layer.fragments, tuning, options.kernel, *how):
                yield flat, layer.style
        return
    outlines = [layer.fragments for layer in layers if layer.style == "outlines"]
    for layer in (layer for layer in layers if layer.style != "outlines"):
        grouping, edges = _grouped(layer, options)
        outlines += [edges] if edges else []
        yield from [(grouping, layer.style)] if grouping else []
    if outlines:
        yield decompose(_linked_outlines(Fragments.joined(outlines), options)), "outlines"


def _linked_outlines(outlines: Fragments, options: Options) -> Graph:
    return connect(outlines, OUTLINES.given(options), options.kernel)


def _grouped(layer: Layer, options: Options) -> tuple[Grouping | None, Fragments | None]:
    """Connect and decompose a layer, but for what it hands to the outlines."""
    fragments, kernel, tuning = layer.fragments, options.kernel, TUNINGS[layer.style].given(options)
    graph, rows = connect(fragments, tuning, kernel), None
    if layer.style == "edges" and fragments.kind == "edge":
        grouping = decompose(graph)
        if not (parted := completed_outlines(grouping, partial(_linked_outlines, options=options))):
            return grouping, None
        return decompose(connect(parted[1], tuning, kernel)) if parted[1] else None, parted[0]
    # The network takes text for ground.
    text = lettering(fragments) if layer.style == "mask" else np.zeros(len(fragments), bool)
    induced, hidden = induce(graph, text)
    if are_tapered(graph, hidden):
        bodies = replace(BODIES.given(options), least=tuning.least, faintest=tuning.faintest)
        return group_bodies(fragments, bodies, kernel), None
    graph = cut_off(graph, hidden, text)
    if induced:
        rows = rows_as_outlines(decompose(connect(induced, INDUCED, kernel)), graph)
    grouping = decompose(graph)
    grouping = regroup_smoothly(grouping, kernel) if tuning.smoothness else grouping
    return share_fragments(grouping) if fragments.kind == "line" else grouping, rows
