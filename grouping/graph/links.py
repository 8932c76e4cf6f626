"""Propose links between fragment ends, and score them with the kernel."""

import numpy as np
from scipy.spatial import cKDTree

from grouping.curves.completion import bridge
from grouping.graph.records import Ends, Fragments, LinkKind, Links
from grouping.graph.tuning import Tuning
from grouping.kernels import KernelFunction
from grouping.lift.tones import at
from grouping.records import as_xy

FARTHEST = 2.5  # reaches
HOPELESS = -3.0  # a link that scores less is dropped
HALF_FAN = 1.3  # radians; across a gap, an end sees nothing farther off its heading
INKED = 0.22  # a stretch over ink counts as this much of a gap
BLUNT = 0.06  # the taper that a blunt end may show
BARE = 0.45  # a link with this share off the ink counts as a gap
BURIED = 10.0  # the loss in score of an edge that would run inside a filled shape
TINY = 1e-9


def propose_links(
    fragments: Fragments, ends: Ends, kernel: KernelFunction, tuning: Tuning
) -> Links:
    """Each end's possible continuations, scored by what the two ends show."""
    a, b = _pairs(fragments, ends, tuning)
    distance, reach = np.abs(ends.z[b] - ends.z[a]), _reach(ends, a, b, tuning)
    meet = (fragments.junction[a] == fragments.junction[b]) & (fragments.junction[a] >= 0)
    off_a, off_b = _bearings(ends, a, b, tuning)
    facing = (np.maximum(np.abs(off_a), np.abs(off_b)) < HALF_FAN) & (distance < FARTHEST * reach)
    # A fragment closes on itself only round a bend, never by turning back.
    facing &= (a ^ 1 != b) | (ends.length[a] > 1.5 * distance + 3 * ends.width[a])
    rows = np.flatnonzero(facing | (meet & ((a ^ 1 != b) | (ends.length[a] > 3 * ends.width[a]))))
    a, b, distance, reach, meet = a[rows], b[rows], distance[rows], reach[rows], meet[rows]

    bare = 1 - _ink_cover(fragments, ends, a, b, meet)
    gap = distance * (bare + INKED * (1 - bare))
    fit, fall = _kernel_terms(kernel, distance / reach, off_a[rows], off_b[rows], gap / reach)
    # Over ink, misfit is more often the tracing's fault than a sign of two curves.
    unbroken = (bare < BARE) | (distance < tuning.nick * (ends.width[a] + ends.width[b] + 2) / 2)
    fit = np.where(unbroken, -tuning.tail * np.log1p(-fit / tuning.tail), fit)
    prior = np.where(meet, tuning.junction, tuning.overlap)
    score = prior + (tuning.gap - prior) * np.minimum(bare / BARE, 1) + fit + tuning.distance * fall
    score -= np.log(_slack(ends, a, tuning) * _slack(ends, b, tuning))
    score -= BURIED * _buried(fragments, ends, a, b)
    arms, stub = fragments.arms, _stubs(fragments, ends, tuning)
    score -= tuning.stem * (bare > BARE) * ((arms[a] > 2) | (arms[b] > 2))
    place = fragments.junction + 1
    bent = meet & (np.bincount(place, ~stub)[place[a]] == 2)
    score = np.where(bent & (stub[a] | stub[b]), np.minimum(score, tuning.corner / 2), score)
    corner = bent & ~stub[a] & ~stub[b] & (score < tuning.corner)
    score = np.where(corner, tuning.corner, score) - _unlikeness(fragments, ends, a, b, tuning)
    kind = np.where(corner, LinkKind.CORNER, LinkKind.CONTINUE)
    return Links(a, b, kind, score)[np.flatnonzero(score > HOPELESS)]


def _reach(ends: Ends, a: np.ndarray, b: np.ndarray, tuning: Tuning) -> np.ndarray:
    if tuning.reach_px is not None:
        return np.full(len(a), tuning.reach_px)
    width = (ends.width[a] + ends.width[b]) / 2 + 1
    support = 2 / (1 / (ends.length[a] + 1) + 1 / (ends.length[b] + 1))
    ruled = np.minimum(ends.ruled[a], ends.ruled[b])
    return tuning.reach * width + tuning.reach_growth * support + tuning.ruled * ruled


def _pairs(fragments: Fragments, ends: Ends, tuning: Tuning) -> tuple[np.ndarray, np.ndarray]:
    """Each end with those nearest to a place just ahead of it and, if it can bridge, far ahead."""
    every = np.flatnonzero(np.repeat(~fragments.runs.closed, 2))
    if not len(every):
        return every, every
    loose = every[fragments.arms[every] < 3]
    looking = np.concatenate([every, loose])
    ahead = np.concatenate([0 * every, 0.8 * _reach(ends, loose, loose, tuning)])
    places = ends.z[looking] + ahead * ends.heading[looking]
    tree = cKDTree(as_xy(ends.z[every]), balanced_tree=False, compact_nodes=False)
    count = min(tuning.rivals, len(every))
    a, b = np.repeat(looking, count), every[tree.query(as_xy(places), count)[1].ravel()]
    keys = np.sort((np.minimum(a, b) * len(ends.z) + np.maximum(a, b))[a != b])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(ends.z))


def _stubs(fragments: Fragments, ends: Ends, tuning: Tuning) -> np.ndarray:
    """Which ends are of the stub that thinning leaves in a sharp corner, and no third arm."""
    arms = fragments.arms
    return (
        (arms == 3)
        & (arms[np.arange(len(arms)) ^ 1] == 0)
        & (ends.length < tuning.stub * (ends.width + 0.7))
    )


def _slack(ends: Ends, end: np.ndarray, tuning: Tuning) -> np.ndarray:
    """How much the doubt in an end's heading widens the kernel's own blur."""
    return np.hypot(1, ends.doubt[end] / tuning.angle_blur)


def _bearings(
    ends: Ends, a: np.ndarray, b: np.ndarray, tuning: Tuning
) -> tuple[np.ndarray, np.ndarray]:
    """How far each end must turn to face the other, beyond what its curvature foretells."""
    chord = ends.z[b] - ends.z[a]
    # Ends that almost touch give the chord no direction: take it from their headings.
    chord = chord + (ends.heading[a] - ends.heading[b]) * 0.75

    def off(end: np.ndarray, toward: np.ndarray) -> np.ndarray:
        seen = np.angle(toward * np.conj(ends.heading[end]))
        foretold = np.arcsin(np.clip(ends.curvature[end] * np.abs(toward) / 2, -0.95, 0.95))
        return (seen - foretold) / _slack(ends, end, tuning)

    return off(a, chord), off(b, -chord)


def _kernel_terms(
    kernel: KernelFunction,
    distance: np.ndarray,
    off_a: np.ndarray,
    off_b: np.ndarray,
    gap: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """log Γ in two parts: its fall from the axis at this distance, and its fall along the gap."""
    distance, zero = np.minimum(distance, FARTHEST), np.zeros(2 * len(gap) + 1)
    off = np.concatenate([off_a, off_b])
    pose = np.tile(distance, 2) * np.exp(1j * off)
    turn = np.concatenate([off_a - off_b, off_b - off_a, zero])
    ahead = np.concatenate([pose.real, distance, np.clip(gap, 0.1, FARTHEST), [0.1]])
    values = np.asarray(kernel(ahead, np.concatenate([pose.imag, zero]), turn)) + TINY
    there, back, on_axis, across = values[:-1].reshape(4, -1)
    fit = np.log((there + back) / (2 * on_axis))
    return np.minimum(fit, 0), np.minimum(np.log(across / values[-1]), 0)


def _ink_cover(
    fragments: Fragments, ends: Ends, a: np.ndarray, b: np.ndarray, meet: np.ndarray
) -> np.ndarray:
    """The share of each link's path that lies on ink."""
    if fragments.footprint is None or fragments.kind != "line":
        return meet.astype(float)
    t = np.linspace(0.05, 0.95, 8)[:, None]
    path = bridge(ends.z[a], ends.heading[a], ends.z[b], ends.heading[b], t)
    return at(fragments.footprint.ink, path).mean(0)


def _buried(fragments: Fragments, ends: Ends, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Whether a link between edges runs through the inside of a shape, where no edge can be."""
    if fragments.inside is None:
        return np.zeros(len(a), bool)
    t = np.linspace(0.02, 0.98, 25)[:, None]
    path = bridge(ends.z[a], ends.heading[a], ends.z[b], ends.heading[b], t)
    return at(fragments.inside, path).max(0)


def _unlikeness(
    fragments: Fragments, ends: Ends, a: np.ndarray, b: np.ndarray, tuning: Tuning
) -> np.ndarray:
    width = np.log((ends.width[a] + 1) / (ends.width[b] + 1)) ** 2
    colour = ((ends.colour[a] - ends.colour[b]) ** 2).sum(1)
    # Two ends of one edge look in opposite directions, so their signs differ.
    agreement = ends.sign[a] * ends.sign[b] * (-1 if fragments.kind == "edge" else 1)
    taper = np.maximum(ends.taper - BLUNT, 0)
    return (
        tuning.width * width
        + tuning.colour * colour
        + tuning.strength * np.abs(np.log((ends.strength[a] + TINY) / (ends.strength[b] + TINY)))
        + tuning.sign * np.maximum(-agreement, 0)
        + np.where(fragments.arms[a] > 2, tuning.junction_taper, tuning.taper) * taper[a]
        + np.where(fragments.arms[b] > 2, tuning.junction_taper, tuning.taper) * taper[b]
    )
