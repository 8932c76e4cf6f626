"""The linked curves as vessels: ranked, turned to run away from the disc, and painted."""

from dataclasses import dataclass

import numpy as np

from grouping.core.runs import Runs
from grouping.curves.centre_lines import CentreLines
from grouping.curves.chains import Curves, string_curves
from grouping.curves.labels import pixels_of_curves
from grouping.curves.units import ranked
from grouping.lift.fragments import Fragments
from grouping.retina.disc import Disc
from grouping.retina.network import Network

# In widths. A curve is no vessel if it is shorter than this and touches nothing, or lies inside
# one junction.
SPECK, SLIVER = 3.0, 1.5
STUB = 3.0  # units; a shorter twig is a bump on its parent
# Evidence goes round the loops of the signed graph and is counted more than once. The log odds
# are scaled by this, which brings the stated chance near the share that is right.
TEMPER = 0.4
SWELLING = 0.75  # widths from a junction or a tip, within which a width is not the vessel's own


@dataclass(frozen=True)
class Lines(CentreLines):
    """Vessels, each from its upstream end. They are `clear` away from junctions, gaps and tips."""

    # A row a vessel.
    salience: np.ndarray
    confidence: np.ndarray  # of its weakest link
    artery: np.ndarray  # mean half log odds

    @property
    def artery_chance(self) -> np.ndarray:
        return (1 + np.tanh(TEMPER * self.artery)) / 2


def vessel_lines(network: Network, disc: Disc | None) -> tuple[Lines, np.ndarray, np.ndarray]:
    """The vessels, the flat indices of their pixels, and the vessel of each of those."""
    graph, anatomy = network.graph, network.anatomy
    fragments, curves = graph.fragments, string_curves(graph)
    runs, chains, mass = curves.runs, curves.chains, fragments.mass
    fragment = chains.entry // 2

    def along_chains(values: np.ndarray) -> np.ndarray:
        return chains.runs.sum(values * mass[fragment]) / chains.runs.sum(mass[fragment])

    outward = along_chains(
        np.tanh(anatomy.outward.fragment[fragment]) * (1 - 2 * (chains.entry & 1))
    )
    if disc is not None:
        on_disc = (np.abs(curves.z[runs.tips] - disc.z) < disc.radius).reshape(-1, 2)
        outward = outward + 2 * on_disc[:, 0] - 2 * on_disc[:, 1]

    width = runs.mean(curves.width)
    # Anatomy may have cut a unit since: each part has its share of the eigenvalue.
    salience = np.minimum(
        chains.runs.max(graph.salience[fragment]), chains.runs.sum(mass[fragment])
    )
    kept, number = ranked(salience * width, _is_vessel(network, curves, width))
    vessels = Runs.of_sizes(runs.sizes[kept])
    curve = kept[vessels.owner]
    rank = np.where(outward[curve] >= 0, vessels.rank, runs.sizes[curve] - 1 - vessels.rank)
    rows = runs.offsets[curve] + rank
    point = curves.point[rows]
    clear = (point >= 0) & _clear_points(network)[point]
    lines = Lines(
        vessels,
        curves.z[rows],
        np.where(clear, _widths_by_area(fragments)[point], curves.width[rows]),
        curves.seen[rows],
        clear,
        (salience * width)[kept],
        chains.runs.min(graph.confidence[fragment])[kept],
        along_chains(anatomy.artery.fragment[fragment])[kept],
    )
    assert fragments.footprint is not None
    shape = fragments.footprint.ink.shape
    pixels, curve = pixels_of_curves(fragments, curves, shape, number > 0, opaque=False)
    return lines, pixels, number[curve] - 1


def _is_vessel(network: Network, curves: Curves, width: np.ndarray) -> np.ndarray:
    fragments, chains = network.graph.fragments, curves.chains
    held = chains.runs.sum(fragments.held.sum(1)[chains.entry // 2])
    lone = chains.runs.sizes == 1
    own = chains.runs.sum(fragments.mass[chains.entry // 2])
    least = np.select(
        [held == 0, lone & (held == 2)], [SPECK * (width + network.unit), SLIVER * width]
    )
    least = np.where(lone & (held == 1), STUB * network.unit, least)
    shared = chains.runs.max(network.shared[chains.entry // 2])
    return (own > least) & (curves.runs.sizes > 1) & ~shared


def _widths_by_area(fragments: Fragments) -> np.ndarray:
    """The pixels thinned to a stretch, over its length: free of the steps of a distance map."""
    assert fragments.footprint is not None
    runs, points = fragments.runs, fragments.points
    area = np.bincount(fragments.footprint.owner)[fragments.source]
    half = (4 + runs.mean(points.width) / 2).astype(np.intp)[runs.owner]
    return runs.smooth(area, half) / runs.smooth(points.arc, half)


def _clear_points(network: Network) -> np.ndarray:
    fragments = network.graph.fragments
    runs, points = fragments.runs, fragments.points
    along = runs.along(points.z)
    room = np.minimum(along, along[runs.tips[1::2]][runs.owner] - along)
    return room >= SWELLING * runs.mean(points.width)[runs.owner]
