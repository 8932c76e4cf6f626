"""Link fragments into vessels: the general grouping, then again with the retina's anatomy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from grouping.core.runs import components
from grouping.graph.competition import rescored
from grouping.graph.linking import connect
from grouping.graph.records import Graph
from grouping.graph.tuning import Tuning
from grouping.kernels import KernelFunction
from grouping.lift.corners import cut
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import body_width, untangle
from grouping.lift.masks import fill_pinholes
from grouping.lift.skeleton import trace_mask
from grouping.retina.anatomy import Anatomy, Evidence, facing_pairs, link_odds, read_anatomy
from grouping.retina.disc import Disc
from grouping.retina.overlaps import crossing_odds, find_meetings, share_stretches
from grouping.spectral.records import Grouping
from grouping.spectral.units import decompose

# `fit_grains` is in the units of `Evidence`.
VESSELS = Tuning(
    reach=4.5,
    reach_growth=0.071,
    ruled=0.0,
    spread=0.34,
    position_blur=0.058,
    angle_blur=0.32,
    curvature=0.15,
    fit=1.0,
    fit_grains=3.8,
    junction=7.5,
    corner=7.0,
    overlap=6.4,
    gap=5.4,
    distance=1.2,
    stub=0.0,
    width=5.7,
    context=0.0,
    tail=1000.0,
    sharpness=1.7,
    support=0.05,  # a trunk goes on into one of its branches, however close the call
)
# Taken off every score after the walks: doubtful links are kept until anatomy has judged them.
BENEFIT_OF_DOUBT = 2.8
# In widths. Forks lie close together in the retina, and more would merge them into one junction.
KNOT = 0.52
RADIAL = 0.42  # half log odds that a long fragment which points at the disc runs away from it
MIDDLE = 0.5  # radii; a fragment that passes this near the disc's centre is cut there


@dataclass(frozen=True)
class Method:
    """The parts of the grouping, for those who study it."""

    kernel: str | KernelFunction = "fokker-planck"
    tuning: Tuning = VESSELS
    passes: int = 2  # in which anatomy rescores the links and they compete again
    name: str = "two-level"  # of the spectral step, as in `segment`


@dataclass(frozen=True)
class Network:
    graph: Grouping
    anatomy: Anatomy
    shared: np.ndarray  # which fragments are the overlap of two vessels, and no vessel themselves
    unit: float  # px, as in `Evidence`


def trace_vessels(mask: np.ndarray) -> Fragments:
    """The stretches of a vessel mask between its junctions."""
    traced = trace_mask(fill_pinholes(mask), grain=1.0)
    return untangle(traced, corner=np.inf, knot=KNOT, overlapped=np.inf)


def part_at_disc(fragments: Fragments, disc: Disc) -> Fragments:
    """Cut the fragments that pass over the disc's middle, so that a vessel can start there."""
    runs, away = fragments.runs, np.abs(fragments.points.z - disc.z) / disc.radius
    nearest = np.lexsort((away, runs.owner))[runs.offsets[:-1]]
    beyond = away[runs.tips].reshape(-1, 2).min(1) - away[nearest]
    at_middle = np.zeros(len(away), bool)
    at_middle[nearest[(away[nearest] < MIDDLE) & (beyond > 0.3)]] = True
    return cut(fragments, at_middle)


def link_vessels(
    fragments: Fragments,
    artery: np.ndarray,
    disc: Disc | None,
    diameter: float,
    *,
    method: Method,
) -> Network:
    """`artery` is each fragment's own evidence."""
    unit = float(np.average(fragments.points.width, weights=fragments.points.arc)) / 3
    tuning = replace(method.tuning, fit_grains=method.tuning.fit_grains * unit)
    proposed = connect(fragments, tuning, method.kernel)
    meetings = find_meetings(proposed, unit)
    seen = proposed.links.score - BENEFIT_OF_DOUBT + crossing_odds(proposed, meetings)
    group = _spectral_step(proposed, method)
    graph = group(rescored(proposed, seen))

    ends = graph.ends
    outward = np.zeros(len(fragments))
    if disc is not None:
        away = np.abs(ends.z - disc.z)
        outward = RADIAL * (away[1::2] - away[::2]) / (ends.length[::2] + 15 * unit)
    width = body_width(fragments) + unit
    evidence = Evidence(artery, outward, width, facing_pairs(fragments, diameter), unit)

    anatomy = read_anatomy(graph, evidence, np.zeros(len(ends.z), bool))
    for _ in range(method.passes):
        graph = group(rescored(graph, seen + link_odds(graph, anatomy, evidence)))
        whole = graph.partner
        if disc is not None:
            graph = _cut_at_disc(graph, disc)
        anatomy = read_anatomy(graph, evidence, graph.partner != whole)
    graph, shared = share_stretches(graph, meetings)
    return Network(graph, anatomy, shared, unit)


def _spectral_step(graph: Graph, method: Method) -> Callable[[Graph], Grouping]:
    if method.name == "two-level":
        return decompose
    from grouping.spectral.published import decompose_flat, flat_units  # slow to import

    units = flat_units(graph.fragments, graph.tuning, method.kernel, method.name, None)
    return partial(decompose_flat, units=units)


def _cut_at_disc(graph: Grouping, disc: Disc) -> Grouping:
    """A curve that passes over the disc is two vessels, which both start there."""
    links, count = graph.links, len(graph.fragments)
    away, won = np.abs(graph.ends.z - disc.z) / disc.radius, np.flatnonzero(graph.won)
    a, b = links.a[won], links.b[won]
    curve = components(count, a // 2, b // 2)
    passes = np.bincount(np.repeat(curve, 2), (graph.partner < 0) & (away > 1.3), count) == 2
    cost = away[a] + away[b]
    rows = np.flatnonzero((np.minimum(away[a], away[b]) < 1) & passes[curve[a // 2]])
    rows = rows[np.argsort(cost[rows], kind="stable")]
    kept = graph.won.copy()
    kept[won[rows[np.unique(curve[a[rows] // 2], return_index=True)[1]]]] = False
    return replace(graph, won=kept)
