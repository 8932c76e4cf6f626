"""Ends compete: each has one continuation or none."""

import numpy as np

from grouping.graph.records import Links

ROUNDS = 16  # of messages; a junction's arms settle in about ten
SHARPNESS = 2.0  # on the scores; more comes nearer the best matching, and settles more slowly
CERTAIN = 12.0  # the score past which weights would drown their rivals in rounding error


def compete(links: Links, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each link among `count` ends, and whether it wins.

    A matching has the probability exp(SHARPNESS × the sum of its links' scores), so an end that
    stops scores 0. Belief propagation gives each link's marginal, which judges a junction's
    arms jointly. To favour stopping at an end, lower the scores of all its links.
    """
    weight = np.tile(np.exp(SHARPNESS * np.minimum(links.score, CERTAIN)), 2)
    source, half = np.concatenate([links.a, links.b]), len(links)
    # How free the other end is to accept, from each end's point of view.
    offer = np.sqrt(weight)
    for _ in range(ROUNDS):
        rivals = 1 + np.maximum(np.bincount(source, offer, count)[source] - offer, 0)
        offer = np.sqrt(offer * weight / np.concatenate([rivals[half:], rivals[:half]]))
    odds = offer[:half] * offer[half:] / weight[:half]
    belief = odds / (1 + odds)
    return belief, _winners(links, odds, count)


def _winners(links: Links, odds: np.ndarray, count: int) -> np.ndarray:
    """Accept links from the likeliest down, while both ends are free and stopping is worse."""
    won, taken = np.zeros(len(links), bool), np.zeros(count, bool)
    left = np.flatnonzero(links.score > 0)
    left = left[np.argsort(-odds[left], kind="stable")]
    while len(left):
        a, b, place = links.a[left], links.b[left], np.arange(len(left))
        best = np.full(count, len(left))
        np.minimum.at(best, a, place)
        np.minimum.at(best, b, place)
        mutual = (best[a] == place) & (best[b] == place)
        won[left[mutual]] = taken[a[mutual]] = taken[b[mutual]] = True
        left = left[~(taken[a] | taken[b])]
    return won
