"""Competition, which normalises the links' weights: each end has one continuation or none."""

from dataclasses import replace

import numpy as np

from grouping.graph.records import Graph, Links

ROUNDS = 16  # of messages; a junction's arms settle in about ten
CERTAIN = 30.0  # the log weight past which weights would drown their rivals in rounding error


def compete(links: Links, count: int, sharpness: float) -> np.ndarray:
    """The probability of each link among `count` ends, given its rivals.

    A matching has the probability exp(`sharpness` × the sum of its links' scores), so an end that
    stops scores 0. Belief propagation gives each link's marginal, which judges a junction's
    arms jointly. To favour stopping at an end, lower the scores of all its links.
    """
    weight = np.tile(np.exp(np.minimum(sharpness * links.score, CERTAIN)), 2)
    source, half = np.concatenate([links.a, links.b]), len(links)
    # How free the other end is to accept, from each end's point of view.
    offer = np.sqrt(weight)
    for _ in range(ROUNDS):
        rivals = 1 + np.maximum(np.bincount(source, offer, count)[source] - offer, 0)
        offer = np.sqrt(offer * weight / np.concatenate([rivals[half:], rivals[:half]]))
    odds = offer[:half] * offer[half:] / weight[:half]
    belief = odds / (1 + odds)
    total = np.bincount(source, np.tile(belief, 2), count)  # a little over 1 if it has not settled
    return belief / np.maximum(np.maximum(total[links.a], total[links.b]), 1)


def rescored(graph: Graph, score: np.ndarray) -> Graph:
    """The graph once its links, with these scores, have competed again."""
    links = replace(graph.links, score=score)
    belief = compete(links, len(graph.ends.z), graph.tuning.sharpness)
    return replace(graph, links=links, belief=belief)
