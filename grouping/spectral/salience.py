"""The salience of a chain: the most contour that a walk through one of its fragments collects."""

import numpy as np
from scipy.linalg import solve_banded

from grouping.curves.chains import Chains
from grouping.graph.competition import SHARPNESS
from grouping.graph.records import Graph

CLOSURE = 1.5  # the gain of a closed contour, round which walks can go again
COMPLETED = 0.6  # the worth of a px of flawless completion, against a seen one


def chain_salience(graph: Graph, chains: Chains, mass: np.ndarray) -> np.ndarray:
    """For each chain, in px of full-strength contour. `mass` is that of each fragment.

    A walk passes a link with the chance that its score gives, before competition: a link
    that won only for want of rivals adds little. On a chain B is bidiagonal, one way and the
    other, so its resolvent is a banded solve.
    """
    runs, last = chains.runs, chains.runs.tips[1::2]
    sharpness = SHARPNESS if graph.fragments.traced else 1
    chance = chains.of_links(1 / (1 + np.exp(-sharpness * graph.links.score)), 0)
    own = mass[chains.entry // 2]
    if graph.fragments.traced:  # a lone point's mass already spans its gaps
        own = own + _completed(graph, chains)
    closing = np.where(chains.link[last] < 0, runs.closed, chance[last])
    chance[last] = 0

    one = np.ones(len(own))
    ahead = solve_banded((0, 1), [-np.roll(chance, 1), one], own, check_finite=False)
    behind = solve_banded((1, 0), [one, -chance], own, check_finite=False)
    return runs.max(ahead + behind - own) * (1 + (CLOSURE - 1) * closing)


def _completed(graph: Graph, chains: Chains) -> np.ndarray:
    """The worth of the gap after each fragment: less, the more its link falls short of perfect."""
    links, fragments = graph.links, graph.fragments
    span = chains.of_links(np.abs(graph.ends.z[links.a] - graph.ends.z[links.b]), 0)
    flaw = chains.of_links(np.maximum(graph.tuning.gap - links.score, 0), 0)
    strength = fragments.runs.mean(fragments.points.strength)[chains.entry // 2]
    return COMPLETED * span * np.exp(-flaw) * strength
