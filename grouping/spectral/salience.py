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
    links, ends, runs = graph.links, graph.ends, chains.runs
    fragment = chains.entry // 2
    traced = graph.fragments.kind in ("line", "edge")
    chance = np.append(1 / (1 + np.exp(-(SHARPNESS if traced else 1) * links.score)), 0)[
        chains.link
    ]
    own = mass[fragment]
    if traced:
        span = np.append(np.abs(ends.z[links.a] - ends.z[links.b]), 0)[chains.link]
        strength = graph.fragments.runs.mean(graph.fragments.points.strength)[fragment]
        flaw = np.append(np.maximum(graph.tuning.gap - links.score, 0), 0)[chains.link]
        own = own + COMPLETED * span * np.exp(-flaw) * strength
    closing = chance[runs.offsets[1:] - 1]
    closing = np.where(chains.link[runs.offsets[1:] - 1] < 0, runs.closed, closing)
    chance[runs.offsets[1:] - 1] = 0

    one = np.ones(len(own))
    ahead = solve_banded((0, 1), [-np.roll(chance, 1), one], own, check_finite=False)
    behind = solve_banded((1, 0), [one, -chance], own, check_finite=False)
    return runs.max(ahead + behind - own) * (1 + (CLOSURE - 1) * closing)
