"""The linked curves as vessels: ranked, turned to run away from the disc, and painted."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial import cKDTree

from grouping.curves.chains import Curves, string_curves
from grouping.curves.labels import pixels_of_curves
from grouping.curves.runs import Runs
from grouping.graph.linking import fragment_mass
from grouping.records import as_xy
from grouping.retina.disc import Disc
from grouping.retina.network import Network
from grouping.spectral.salience import chain_salience

# In widths. A curve is no vessel if it is shorter than this and touches nothing, or lies inside
# one junction.
SPECK, SLIVER = 3.0, 1.5
STUB = 3.0  # units; a shorter twig is a bump on its parent
SWELLING = 0.75  # widths from a junction or a tip, within which a width is not the vessel's own


@dataclass(frozen=True)
class Lines:
    """Centre lines: a run a vessel, the most salient first, each from its upstream end."""

    runs: Runs
    # A row a point, about a pixel apart.
    z: np.ndarray
    width: np.ndarray
    seen: np.ndarray
    clear: np.ndarray  # away from junctions, gaps and tips, so that its width can be measured
    # A row a vessel.
    salience: np.ndarray
    confidence: np.ndarray  # of its weakest link
    artery: np.ndarray  # mean half log odds
    outward: np.ndarray  # how sure it is that it runs from its first point to its last, from 0 up

    def __len__(self) -> int:
        return len(self.runs)

    def turned(self, which: np.ndarray) -> Self:
        """With the vessels in `which` running the other way."""
        runs = self.runs
        rows = np.arange(len(self.z))
        rows = np.where(which[runs.owner], runs.offsets[runs.owner + 1] - 1 - runs.rank, rows)
        moved = {name: getattr(self, name)[rows] for name in ("z", "width", "seen", "clear")}
        return replace(self, **moved, outward=np.where(which, -self.outward, self.outward))


def vessel_lines(network: Network, disc: Disc | None) -> tuple[Lines, np.ndarray, np.ndarray]:
    """The vessels, the flat indices of their pixels, and the vessel of each of those."""
    graph, anatomy = network.graph, network.anatomy
    fragments, curves = graph.fragments, string_curves(graph)
    runs, chains, mass = curves.runs, curves.chains, fragment_mass(fragments)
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
    salience = chain_salience(graph, chains, mass)
    kept = np.flatnonzero(_is_vessel(network, curves, width))
    kept = kept[np.argsort(-(salience * width)[kept], kind="stable")]
    ranked = Runs.of_sizes(runs.sizes[kept])
    rows = runs.offsets[kept[ranked.owner]] + ranked.rank
    lines = Lines(
        ranked,
        curves.z[rows],
        curves.width[rows],
        curves.seen[rows],
        np.append(_clear_points(network), False)[curves.point[rows]],
        (salience * width)[kept],
        chains.runs.min(np.append(graph.belief, 1.0)[chains.link])[kept],
        along_chains(anatomy.artery.fragment[fragment])[kept],
        outward[kept],
    )
    return lines.turned(lines.outward < 0), *_painted(network, curves, lines, kept)


def _is_vessel(network: Network, curves: Curves, width: np.ndarray) -> np.ndarray:
    fragments, chains = network.graph.fragments, curves.chains
    held = chains.runs.sum((fragments.junction >= 0).reshape(-1, 2).sum(1)[chains.entry // 2])
    lone = chains.runs.sizes == 1
    own = chains.runs.sum(fragment_mass(fragments)[chains.entry // 2])
    least = np.select(
        [held == 0, lone & (held == 2)], [SPECK * (width + network.unit), SLIVER * width]
    )
    least = np.where(lone & (held == 1), STUB * network.unit, least)
    return (own > least) & (curves.runs.sizes > 1)


def _clear_points(network: Network) -> np.ndarray:
    fragments = network.graph.fragments
    runs, points = fragments.runs, fragments.points
    along = runs.along(points.z)
    room = np.minimum(along, along[runs.tips[1::2]][runs.owner] - along)
    return room >= SWELLING * runs.mean(points.width)[runs.owner]


def _painted(
    network: Network, curves: Curves, lines: Lines, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of a sliver go to the vessel that covers them; those of a speck to none."""
    footprint = network.graph.fragments.footprint
    assert footprint is not None
    pixels, curve = pixels_of_curves(network.graph.fragments, curves, footprint.ink.shape)
    number = np.full(len(curves.runs), -1)
    number[kept] = np.arange(len(kept))
    vessel = number[curve]
    left = np.flatnonzero(vessel < 0)
    if len(left) and len(lines):
        y, x = np.divmod(pixels[left], footprint.ink.shape[1])
        tree = cKDTree(as_xy(lines.z), balanced_tree=False, compact_nodes=False)
        distance, row = tree.query(np.column_stack([x, y]))
        vessel[left] = np.where(
            distance < lines.width[row] + network.unit, lines.runs.owner[row], -1
        )
    return pixels[vessel >= 0], vessel[vessel >= 0]
