"""Whether the curves behind two ends are parts of one smooth curve.

The kernel sees two poses. This sees a stretch to each side, and so tells a shallow crossing from
two curves that touch. A curve's offset from its chord is modelled as a Gaussian process.
"""

from dataclasses import replace

import numpy as np

from grouping.curves.chains import string_curves
from grouping.graph.competition import rescored
from grouping.graph.linking import connect
from grouping.graph.records import LinkKind
from grouping.graph.trails import Trails
from grouping.kernels import KernelFunction
from grouping.spectral.records import Grouping
from grouping.spectral.units import decompose

SURE = 0.9  # the belief in the links along which the stretch behind an end is followed
# Lengths are in units of the line's width plus 1 px.
SPAN = 8.0  # behind each end
PERSISTENCE = 14.0  # over which curvature changes
SWAY = 5.0  # the offset's standard deviation
JITTER = 0.085  # that of a traced point, which is shared with those about a unit away...
OWN_JITTER = 0.2  # ...and the variance that is a point's own, as a share of that
SLOPE = 0.25  # a variance that leaves the chord's own direction free
BACKWARD = 0.3  # a longer step against the chord doubles back, and is no function of it
SMOOTH = 1.5  # the usual log odds, below which an image's lines are too crooked to be judged so
WORST = -28.0  # log odds; a worse fit is a kink, and no more damning
EVEN = 12.0  # the shortfall from the usual log odds at which a link neither gains nor loses
_BLOCK = 4096  # links a pass


def regroup_smoothly(first: Grouping, kernel: str | KernelFunction) -> Grouping:
    """Link again with headings fitted along the `first` curves, and weigh links by smoothness.

    That is left out if the usual fit is poor, because the lines themselves are crooked.
    """
    trails, tuning = _trails(first), first.tuning
    graph = connect(first.fragments, tuning, kernel, trails)
    links, ends, likely = graph.links, graph.ends, graph.belief > 0.5
    if likely.any():
        unit = float(np.median(ends.width)) + 1
        behind = trails.sample(trails.z, np.full(len(ends.z), SPAN * unit)) / unit
        parts = (
            links[rows] for rows in np.array_split(np.arange(len(links)), len(links) // _BLOCK + 1)
        )
        odds = np.concatenate([joint_log_odds(behind[p.a][:, ::-1], behind[p.b]) for p in parts])
        if (usual := np.median(odds[likely])) > SMOOTH:
            gain = tuning.smoothness * (np.maximum(odds - usual, WORST) + EVEN)
            graph = rescored(graph, links.score + gain * (links.kind != LinkKind.CORNER))
    return decompose(graph)


def _trails(grouping: Grouping) -> Trails:
    """The sure curve behind each end of the fragments."""
    fragments = grouping.fragments
    curves = string_curves(replace(grouping, won=grouping.won & (grouping.belief > SURE)))
    row = np.empty(len(fragments.points) + 1, np.intp)  # the last slot takes the links' points
    row[curves.point] = np.arange(len(curves.point))
    inward = np.full(2 * len(fragments), -1.0)
    inward[curves.chains.entry] = 1
    return Trails(curves.runs, curves.z, row[fragments.runs.tips], inward)


def joint_log_odds(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """log p(both) − log p(before) − log p(after), for rows of points x + iy in order."""
    z, half = np.hstack([before, after]), before.shape[1]
    chord = z[:, -4] - z[:, 3]
    z = (z - z.mean(1, keepdims=True)) * np.exp(-1j * np.angle(chord))[:, None]
    arc = np.cumsum(np.abs(np.diff(z, prepend=z[:, :1])), axis=1)
    arc -= arc.mean(1, keepdims=True)
    apart = (arc[:, :, None] - arc[:, None]) ** 2
    covariance = SWAY**2 * np.exp(-apart / (2 * PERSISTENCE**2))
    covariance += SLOPE * arc[:, :, None] * arc[:, None]
    covariance += JITTER**2 * (np.exp(-apart / 2) + OWN_JITTER * np.eye(z.shape[1]))

    def log_likelihood(part: slice) -> np.ndarray:
        matrix, y = covariance[:, part, part], z.imag[:, part]
        misfit = (y * np.linalg.solve(matrix, y[..., None])[..., 0]).sum(1)
        return -(misfit + np.linalg.slogdet(matrix)[1]) / 2

    odds = log_likelihood(np.s_[:]) - log_likelihood(np.s_[:half]) - log_likelihood(np.s_[half:])
    doubles_back = (np.diff(z.real) < -BACKWARD).any(1)
    return np.where(doubles_back, 2 * WORST, odds)
