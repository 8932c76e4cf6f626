"""Walks from fragment to fragment that never turn back, and what their resolvent says of links.

The operator B takes a walk that enters a fragment by one end, out of the far end and over a link.
The resolvent (I − gB)⁻¹ = Σ (gB)ᵏ weighs each eigenvector of B by 1 / (1 − gλ), so the leading
ones, which live on long smooth contours, dominate it.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from grouping.core.runs import adjacency
from grouping.graph.records import Ends, Links
from grouping.graph.tuning import Tuning

PERSISTENCE = 0.85  # g: the share of walks that go on at each link; below 1 to converge
TOLERANCE = 1e-2  # relative, on the resolvent's series


def walk_operator(links: Links, count: int) -> csr_array:
    """B over `count` ends: the chance that a walk which entered by one end enters next by another.

    The weights are those before competition. An end's weight for stopping is 1.
    """
    leave, enter = np.concatenate([links.a, links.b]), np.concatenate([links.b, links.a])
    weight = np.tile(np.exp(links.score), 2)
    chance = weight / (1 + np.bincount(leave, weight, count))[leave]
    return adjacency(count, leave ^ 1, enter, chance)


def resolvent(operator: csr_array, mass: np.ndarray, persistence: float) -> np.ndarray:
    """(I − gB)⁻¹ h: the mass that a walk from each end collects, if it goes on with chance g."""
    total = term = mass
    while (term > TOLERANCE * total).any():
        term = persistence * (operator @ term)
        total = total + term
    return total


def weigh_by_context(links: Links, ends: Ends, mass: np.ndarray, tuning: Tuning) -> Links:
    """Rescore links by the contour that lies behind both ends. `mass` is each fragment's own."""
    if not (len(links) and tuning.context):
        return links
    operator = walk_operator(links, len(ends.z))
    behind = resolvent(operator, np.repeat(mass, 2), PERSISTENCE) / (ends.width + ends.grain)
    support = tuning.context * np.log(2 * behind / (behind + tuning.long_contour) + 1e-9)
    return replace(links, score=links.score + support[links.a] + support[links.b])
