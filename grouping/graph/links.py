"""Score pairs of ends, as log odds of "one continues the other" against "both stop here"."""

import numpy as np

from grouping.core.images import at
from grouping.graph.pairs import FARTHEST, Pairs, find_pairs, slack
from grouping.graph.records import Ends, LinkKind, Links
from grouping.graph.tuning import Tuning
from grouping.kernels import KernelFunction
from grouping.lift.depth import end_slopes, leaps
from grouping.lift.fragments import Fragments

HOPELESS = -3.0  # a link that scores less is dropped
INKED = 0.22  # a stretch over ink counts as this much of a gap
BARE = 0.45  # a link with this share off the ink counts as a gap
NEAREST = 0.1  # reaches; a shorter gap costs nothing
BURIED = 10.0  # the loss in score of an edge that would run inside a filled shape
LEAP = 4.0  # the loss of a link that strays in depth as fast as any line of the stack climbs
TINY = 1e-9  # keeps logarithms finite

# Where a link's path is looked at, for ink and for the inside of a shape.
_FOR_INK, _FOR_INSIDE = np.linspace(0.05, 0.95, 8), np.linspace(0.02, 0.98, 60)


def propose_links(
    fragments: Fragments, ends: Ends, kernel: KernelFunction, tuning: Tuning
) -> Links:
    """Each end's possible continuations, scored by what the two ends show."""
    pairs = find_pairs(fragments, ends, tuning)
    a, b = pairs.a, pairs.b
    bare = 1 - _ink_cover(fragments, ends, pairs)

    score = _continuity(ends, pairs, bare, kernel, tuning)
    score -= BURIED * _buried(fragments, ends, pairs)
    on_lines = np.minimum(fragments.arms[a], fragments.arms[b]) > 2
    score -= tuning.branched * (on_lines & (bare > BARE))
    score, kind = _with_corners(fragments, ends, pairs, score, tuning)
    score -= _unlikeness(ends, pairs, tuning)
    if ends.depth.any():
        slope = end_slopes(fragments)
        foretold = ends.depth[a] + (slope[a] - slope[b]) / 2 * pairs.distance
        score -= LEAP * leaps(fragments, ends.depth[b] - foretold, pairs.distance) ** 2
    return Links(a, b, kind, score)[np.flatnonzero(score > HOPELESS)]


def _continuity(
    ends: Ends, pairs: Pairs, bare: np.ndarray, kernel: KernelFunction, tuning: Tuning
) -> np.ndarray:
    """The score of a perfect link of its sort, plus log Γ. `bare` is its share off the ink."""
    a, b = pairs.a, pairs.b
    on_ink = np.where(pairs.meet, tuning.junction, tuning.overlap)
    perfect = on_ink + (tuning.gap - on_ink) * np.minimum(bare / BARE, 1)
    fit, fall = _kernel_terms(kernel, pairs, gap=pairs.distance * (bare + INKED * (1 - bare)))
    # Over ink, misfit is more often the tracing's fault than a sign of two curves.
    fit = np.where(bare < BARE, -tuning.tail * np.log1p(-fit / tuning.tail), fit)
    leeway = slack(ends, tuning)  # a kernel that is widened by doubt is lower by as much
    return perfect + fit + tuning.distance * fall - np.log(leeway[a] * leeway[b])


def _kernel_terms(
    kernel: KernelFunction, pairs: Pairs, gap: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """log Γ in two parts: its fall from the axis at this distance, and its fall along the gap."""
    distance, turn = np.minimum(pairs.distance / pairs.reach, FARTHEST), pairs.off_a - pairs.off_b
    gap = np.clip(gap / pairs.reach, NEAREST, FARTHEST)
    # One call: b as a sees it, a as b sees it, and three distances straight ahead.
    seen = np.tile(distance, 2) * np.exp(1j * np.concatenate([pairs.off_a, pairs.off_b]))
    poses = np.concatenate([seen, distance, gap, [NEAREST]])
    turns = np.concatenate([turn, -turn, np.zeros(2 * len(gap) + 1)])
    values = kernel(poses.real, poses.imag, turns) + TINY
    (there, back, on_axis, past_gap), nearest = values[:-1].reshape(4, -1), values[-1]
    fit, fall = np.log((there + back) / (2 * on_axis)), np.log(past_gap / nearest)
    return np.minimum(fit, 0), np.minimum(fall, 0)


def _ink_cover(fragments: Fragments, ends: Ends, pairs: Pairs) -> np.ndarray:
    """The share of each link's path that lies on ink."""
    if fragments.footprint is None or fragments.kind != "line":
        return pairs.meet.astype(float)
    return at(fragments.footprint.ink, ends.paths(pairs.a, pairs.b, _FOR_INK)).mean(0)


def _buried(fragments: Fragments, ends: Ends, pairs: Pairs) -> np.ndarray:
    """Whether a link between edges runs through the inside of a shape, where no edge can be."""
    if fragments.inside is None:
        return np.zeros(len(pairs.a), bool)
    return at(fragments.inside, ends.paths(pairs.a, pairs.b, _FOR_INSIDE)).max(0)


def _with_corners(
    fragments: Fragments, ends: Ends, pairs: Pairs, score: np.ndarray, tuning: Tuning
) -> tuple[np.ndarray, np.ndarray]:
    """The scores and kinds, once a junction of two arms may be turned at a corner's fixed score.

    The stub that thinning leaves in a sharp corner is no third arm, and is kept from winning.
    """
    a, b, arms = pairs.a, pairs.b, fragments.arms
    far_end_free = arms[np.arange(len(arms)) ^ 1] == 0
    stub = (arms == 3) & far_end_free & (ends.length < tuning.stub * (ends.width + ends.grain))
    place = fragments.junction + 1
    two_arms = pairs.meet & (np.bincount(place, ~stub)[place[a]] == 2)
    into_stub = stub[a] | stub[b]
    corner = two_arms & ~into_stub & (score < tuning.corner)
    score = np.where(two_arms & into_stub, np.minimum(score, tuning.corner / 2), score)
    kind = np.where(corner, LinkKind.CORNER, LinkKind.CONTINUE)
    return np.where(corner, tuning.corner, score), kind


def _unlikeness(ends: Ends, pairs: Pairs, tuning: Tuning) -> np.ndarray:
    """What a link loses where its ends look different, or taper as if to stop."""
    a, b = pairs.a, pairs.b
    width = np.log((ends.width[a] + ends.grain) / (ends.width[b] + ends.grain)) ** 2
    colour = ((ends.colour[a] - ends.colour[b]) ** 2).sum(1)
    taper = ends.taper[a] + ends.taper[b]
    return tuning.width * width + tuning.colour * colour + tuning.taper * taper
