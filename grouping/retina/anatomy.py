"""What the retina's anatomy says of a grouping, and of the links that it could have instead.

Blood vessels run outward from the disc as trees. A branch is of its parent's kind, two vessels
that cross are of different kinds, and arteries and veins take turns side by side. Direction and
kind are each a two-valued label on a signed graph.
"""

from dataclasses import dataclass

import numpy as np

from grouping.core.images import at
from grouping.core.records import as_xy
from grouping.core.runs import components
from grouping.lift.fragments import Fragments
from grouping.retina.signed import Beliefs, Edges, settle
from grouping.spectral.records import Grouping

# Evidence on direction, in half log odds, and correlations.
TIP = 0.96  # a free end lies downstream
ROOT = 0.71  # an end that stops on another vessel lies upstream
NARROWING = 0.84  # it runs from the wider fragment to the thinner, for each unit of log width
ONWARD = 0.88  # the direction is the same across a link
FORWARD = 0.74  # a branch leaves forward; times the cosine of its angle
# Couplings of kind, in half log odds.
LINK, LINK_SCORE = 0.63, 0.25  # across a link, and more for each unit of its score
BRANCH = 0.46  # of a branch and its parent...
BRANCH_FLOW = 0.84  # ...and more if it does run away from the junction
CROSS = 0.45  # against two that cross
FACING, MOST_FACING = 20.0, 1.1  # against neighbours, for each diameter of length; and at most
# In diameters of the field: how far neighbours are sought, at what intervals, and how they fade.
SIGHT, STRIDE, FADE = 0.1, 0.012, 0.057
RASTER = 400  # px across the field, in which they are sought
# How far labels are believed when links are scored again.
SAME_WAY, SAME_KIND, PARENTS_KIND = 0.98, 0.6, 0.7
MERGER = 0.011  # the odds that a vessel runs into another and stops, against branching from it
ORPHAN = 0.23  # the odds that one starts from nothing, against ending in nothing
ANGLE = 1.5  # log odds of a branch, times the cosine of its angle with its parent
TWIG = 0.21  # log odds for a branch, for each unit of log width under its parent's
WIDER = 4.6  # log odds against a branch, for each unit of log width over its parent's


@dataclass(frozen=True)
class Evidence:
    """What is known of the fragments before they are linked."""

    artery: np.ndarray  # half log odds, a fragment
    outward: np.ndarray  # half log odds that a fragment runs from its first point to its last
    width: np.ndarray  # px, a fragment
    neighbours: Edges  # see `facing_pairs`
    unit: float  # px: a third of the mean width, which is about the error of tracing


@dataclass(frozen=True)
class Anatomy:
    """Kinds and directions, given a grouping."""

    artery: Beliefs
    outward: Beliefs
    leaving: np.ndarray  # -1 to 1, an end: whether the way from the disc leaves by it
    host: np.ndarray  # an end: the main arm of another vessel at its junction, or -1
    host_beyond: np.ndarray  # the arm that continues the host, or else the host
    forward: np.ndarray  # an end: the cosine between its own way in and the host's way out


def read_anatomy(graph: Grouping, evidence: Evidence, sources: np.ndarray) -> Anatomy:
    """Settle direction, and then kind. `sources` marks ends at which a vessel leaves the disc."""
    ends, links, partner = graph.ends, graph.links, graph.partner
    junction, count = graph.fragments.junction, len(partner)
    host = _hosts(junction, partner, ends.width)
    beyond = np.where(partner[host] >= 0, partner[host], host)
    won, stops = links[graph.won], partner < 0
    sure = 1 - np.bincount(np.r_[links.a, links.b], np.tile(graph.belief, 2), count).clip(0, 1)
    sure[won.a] = sure[won.b] = graph.belief[graph.won]
    sure = np.sqrt(sure)
    branch = np.flatnonzero(stops & (host >= 0) & ~sources)

    side = np.tile([-1.0, 1.0], count // 2)  # turns a fragment's direction into an end's
    passage = ends.heading[host] - ends.heading[beyond] * (beyond != host)
    forward = np.cos(np.angle(-ends.heading * np.conj(passage)))
    stopping = side * stops * np.where(junction >= 0, -ROOT, TIP) * sure
    step = NARROWING * np.log(evidence.width[won.a // 2] / evidence.width[won.b // 2]).clip(
        -0.5, 0.5
    )
    stopping[won.a], stopping[won.b] = side[won.a] * step, -side[won.b] * step
    outward = settle(
        evidence.outward + stopping[::2] + stopping[1::2],
        [
            (won.a, won.b, -ONWARD * (side * sure)[won.a] * side[won.b]),
            (branch, host[branch], -FORWARD * (side * side[host] * forward * sure)[branch]),
        ],
    )
    leaving = np.tanh(side * (outward.behind - stopping))

    kinship = BRANCH - BRANCH_FLOW * leaving
    cross = _crossing_arms(partner, host)
    contrast = np.tanh(CROSS) * sure * sure[host]
    artery = settle(
        evidence.artery,
        [
            (won.a, won.b, np.tanh(np.maximum(LINK + LINK_SCORE * won.score, 0)) * sure[won.a]),
            (branch, host[branch], (np.tanh(np.maximum(kinship, 0)) * sure)[branch]),
            (cross, host[cross], -contrast[cross]),
        ],
        _strangers(
            evidence.neighbours, components(count // 2, won.a // 2, won.b // 2), branch, host
        ),
    )
    return Anatomy(artery, outward, leaving, host, beyond, forward)


def link_odds(graph: Grouping, anatomy: Anatomy, evidence: Evidence) -> np.ndarray:
    """For each link, the log odds that direction and kind give it against both ends stopping."""
    a, b, width = graph.links.a, graph.links.b, graph.ends.width + evidence.unit
    host, beyond, behind = anatomy.host, anatomy.host_beyond, anatomy.artery.behind
    leaving, kind = SAME_WAY * anatomy.leaving, np.tanh(behind)

    host_kind = np.tanh(behind[host] + behind[beyond] * (beyond != host))
    host_leaving = np.tanh(anatomy.outward.fragment[host // 2]) * (2 * (host % 2) - 1)
    wider = np.maximum(np.log(width / np.maximum(width[host], width[beyond])) + 0.1, 0)
    branches = (1 + PARENTS_KIND * kind * host_kind) * np.exp(
        ANGLE * anatomy.forward * host_leaving - WIDER * wider
    )
    starts, finishes = np.where(host >= 0, branches, ORPHAN), np.where(host >= 0, MERGER, 1)
    stop = np.log((1 - leaving) * starts + (1 + leaving) * finishes)
    stop += TWIG * np.maximum(np.log(width[host] / width), 0) * (host >= 0)
    goes_on = (1 - leaving[a] * leaving[b]) * (1 + SAME_KIND * kind[a] * kind[b])
    return np.log(goes_on) - stop[a] - stop[b]


def facing_pairs(fragments: Fragments, diameter: float) -> Edges:
    """Fragments that face each other sideways with nothing between, as edges of opposite kind."""
    points, owner = fragments.points, fragments.runs.owner
    diameter = max(diameter, np.ptp(points.xy, axis=0).max() / 4)
    # Centred, and sampled from each fragment's middle, so that turning the image changes nothing.
    low, high = points.xy.min(0), points.xy.max(0)
    half = np.ceil((high - low) / 2 * RASTER / diameter).astype(int) + 3
    z = (points.z - complex(*(low + high) / 2)) * RASTER / diameter + complex(*half)
    raster = np.zeros(2 * half[::-1] + 1, np.float32)
    for shift in (0.5, -0.5, 0.5j, -0.5j):  # thick enough for no ray to slip through
        x, y = np.rint(as_xy(z + shift)).astype(np.intp).T
        raster[y, x] = owner + 1
    stride = max(STRIDE * diameter, points.arc.sum() / 20000)
    from_middle = np.abs(2 * fragments.runs.rank + 1 - fragments.runs.sizes[owner]) // 2
    every = max(round(stride / points.arc.mean()), 1)
    rows = np.flatnonzero(from_middle % every == every // 2)
    rows, sides = np.tile(rows, 2), np.repeat([1j, -1j], len(rows))
    steps = np.arange(3, SIGHT * RASTER, 1.5)
    seen = at(raster, z[rows, None] + (sides * np.exp(1j * points.theta[rows]))[:, None] * steps)
    first = (seen > 0).argmax(1)
    one, other = owner[rows], seen[np.arange(len(rows)), first].astype(np.intp) - 1
    met = (other >= 0) & (other != one)
    pairs, pair = np.unique(_pair_key(one, other)[met], return_inverse=True)
    length = np.bincount(pair, np.exp(-steps[first[met]] / RASTER / FADE))
    length = length * every * points.arc.mean() / diameter / 2
    a, b = np.divmod(pairs, 1 << 32)
    return 2 * a, 2 * b, -MOST_FACING * np.tanh(FACING * length / MOST_FACING)


def _pair_key(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)


def _hosts(junction: np.ndarray, partner: np.ndarray, width: np.ndarray) -> np.ndarray:
    """For each end, the widest arm of another vessel at its junction, and one that passes first."""
    order = np.lexsort((-width, partner < 0, junction))
    first = np.searchsorted(junction[order], junction)
    own, host = np.arange(len(junction)), np.full(len(junction), -1)
    for rank in (2, 1, 0):  # at most two of the arms are the end's own vessel
        other = order[np.minimum(first + rank, len(order) - 1)]
        fits = (junction[other] == junction) & (junction >= 0) & (other != own) & (other != partner)
        host = np.where(fits, other, host)
    return host


def _crossing_arms(partner: np.ndarray, host: np.ndarray) -> np.ndarray:
    """One arm for each two links that pass the same junction."""
    arms = np.flatnonzero((partner >= 0) & (host >= 0) & (partner[host] >= 0))
    link = np.minimum(np.arange(len(partner)), partner)
    return arms[np.unique(_pair_key(link[arms], link[host[arms]]), return_index=True)[1]]


def _strangers(
    neighbours: Edges, vessel: np.ndarray, branch: np.ndarray, host: np.ndarray
) -> Edges:
    """The neighbours that are neither one vessel nor parent and branch."""
    a, b, agreement = neighbours
    one, other = vessel[a // 2], vessel[b // 2]
    kin = _pair_key(vessel[branch // 2], vessel[host[branch] // 2])
    apart = (one != other) & ~np.isin(_pair_key(one, other), kin, kind="sort")
    return a[apart], b[apart], agreement[apart]
