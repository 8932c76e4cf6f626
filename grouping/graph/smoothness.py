"""Whether the curves behind two ends are parts of one smooth curve.

The kernel sees two poses. This sees a stretch to each side, and so tells a shallow crossing from
two curves that touch. A curve's offset from its chord is modelled as a Gaussian process.
"""

from dataclasses import replace

import numpy as np

from grouping.curves.chains import Curves
from grouping.graph.records import Graph, LinkKind, Links
from grouping.graph.trails import trails_along

# Lengths are in units of the line's width plus 1 px.
SPAN = 8.0  # behind each end
PERSISTENCE = 14.0  # over which curvature changes
SWAY = 5.0  # the offset's standard deviation
JITTER = 0.085  # that of a traced point, which is shared with those about a unit away...
OWN_JITTER = 0.2  # ...and the variance that is a point's own, as a share of that
OFFSET, SLOPE = 10.0, 0.25  # variances that leave the chord's own place and direction free
BACKWARD = 0.3  # a longer step against the chord doubles back, and is no function of it
SMOOTH = 1.5  # the usual log odds, below which an image's lines are too crooked to be judged so
WORST = -28.0  # log odds; a worse fit is a kink, and no more damning
WEIGHT = 0.3  # of this evidence, which the kernel's score shares in part
EVEN_SCORE = 3.8  # the gain of a link that fits as well as the usual one
_BLOCK = 4096  # links a pass


def weigh_by_smoothness(graph: Graph, curves: Curves) -> Links | None:
    """The graph's links, rescored along `curves` against the usual fit of those that won.

    None if that fit is poor, because the lines themselves are crooked.
    """
    links, ends, trails = graph.links, graph.ends, trails_along(graph.fragments, curves)
    if not graph.won.any():
        return links
    unit = float(np.median(ends.width)) + 1
    behind = trails.sample(trails.z, np.full(len(ends.z), SPAN * unit)) / unit
    parts = (
        links[rows] for rows in np.array_split(np.arange(len(links)), len(links) // _BLOCK + 1)
    )
    odds = np.concatenate([joint_log_odds(behind[p.a][:, ::-1], behind[p.b]) for p in parts])
    if (usual := np.median(odds[graph.won])) < SMOOTH:
        return None
    odds = np.maximum(odds - usual, WORST)
    score = links.score + EVEN_SCORE + WEIGHT * odds
    return replace(links, score=np.where(links.kind == LinkKind.CORNER, links.score, score))


def joint_log_odds(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """log p(both) − log p(before) − log p(after), for rows of points x + iy in order."""
    z, half = np.hstack([before, after]), before.shape[1]
    chord = z[:, -4] - z[:, 3]
    z = (z - z.mean(1, keepdims=True)) * np.exp(-1j * np.angle(chord))[:, None]
    arc = np.cumsum(np.abs(np.diff(z, prepend=z[:, :1])), axis=1)
    arc -= arc.mean(1, keepdims=True)
    apart = (arc[:, :, None] - arc[:, None]) ** 2
    covariance = SWAY**2 * np.exp(-apart / (2 * PERSISTENCE**2))
    covariance += OFFSET + SLOPE * arc[:, :, None] * arc[:, None]
    covariance += JITTER**2 * (np.exp(-apart / 2) + OWN_JITTER * np.eye(z.shape[1]))

    def log_likelihood(part: slice) -> np.ndarray:
        matrix, y = covariance[:, part, part], z.imag[:, part]
        misfit = (y * np.linalg.solve(matrix, y[..., None])[..., 0]).sum(1)
        return -(misfit + np.linalg.slogdet(matrix)[1]) / 2

    odds = log_likelihood(np.s_[:]) - log_likelihood(np.s_[:half]) - log_likelihood(np.s_[half:])
    doubles_back = (np.diff(z.real) < -BACKWARD).any(1)
    return np.where(doubles_back, 2 * WORST, odds)
