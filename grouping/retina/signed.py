"""Two-valued labels on a signed graph, such as artery or vein, by belief propagation."""

from dataclasses import dataclass

import numpy as np

ROUNDS = 30  # of messages; evidence travels one fragment a round

# Ends a and b, and the correlation of their fragments' labels: near 1 the same, near -1 opposite.
Edges = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Beliefs:
    """Half log odds for the label +1, so that tanh gives the expected label."""

    fragment: np.ndarray
    # For each end, without what came in through it: fair evidence for what to link it with.
    behind: np.ndarray


def settle(evidence: np.ndarray, at_ends: list[Edges], sideways: Edges | None = None) -> Beliefs:
    """Spread each fragment's `evidence`, in half log odds. The result is exact on a forest.

    The edges in `sideways` join whole fragments, each named by either of its ends.
    """
    edges = at_ends if sideways is None else [*at_ends, sideways]
    a, b, agreement = map(np.concatenate, zip(*edges))
    sender, receiver = np.concatenate([a, b]) // 2, np.concatenate([b, a])
    agreement, into = np.tile(agreement, 2).clip(-0.999, 0.999), receiver // 2
    reply = np.roll(np.arange(len(sender)), len(a))
    message, total = np.zeros(len(sender)), evidence
    for _ in range(ROUNDS):
        message = np.arctanh(agreement * np.tanh(total[sender] - message[reply]))
        total = evidence + np.bincount(into, message, len(evidence))
    through = np.tile(np.arange(len(a)) < sum(len(part[0]) for part in at_ends), 2)
    came_in = np.bincount(receiver, message * through, 2 * len(evidence))
    return Beliefs(total, np.repeat(total, 2) - came_in)
