"""Lines of every width: the network sees each halving of a picture, and the surest view wins."""

from dataclasses import replace

import numpy as np

from grouping.core.images import halved, zoomed
from grouping.core.records import Points
from grouping.core.runs import neighbour_tree
from grouping.lift.network import Network
from grouping.lift.strands import SHORTEST, Strands, string_points

COARSEST_PX = 120  # of the shorter side, at most: a tenth of that is within the network's widths
# A picture's finest detail over that of its half, by each of two means, below which it adds none.
# Sharp edges give 0.8, noise 2, and a picture that was enlarged 0.25 to 0.55.
EMPTY = np.array([0.55, 0.62])
SCAN = 16  # px between the rows, and between the columns, that this is judged by
# A line in a halved picture counts as far as it is wide there, between these px. A thin one is
# seen better in the finer picture, and a blurred pair looks like one.
THIN_PX, WIDE_PX = 2.5, 7.0
THOROUGH = 1 << 20  # pixels; in more, the network only looks where the halved picture hints
HINT = 0.4  # the strength of a strand that does
PARALLEL = 0.6  # radians within which overlapping strands are rival views of one line
# A picture is also seen at twice its size if lines of this strength and this many points are
# thinner than this, and graze. Crooked ones do by chance: once, if they turn so much a point.
SURE, LONG, CLOSE_PX, CROOKED = 0.8, 14, 4.2, 0.028
SAME = 0.3  # widths within which two strands of one picture are one line
RIVALS = 5  # nearest points of each picture, since lines cross


def halvings(
    tones: np.ndarray, seen: np.ndarray | None
) -> list[tuple[np.ndarray, np.ndarray | None]]:
    """The picture and what is seen of it, and ever smaller copies of both."""
    levels = [(tones, seen)]
    while min(tones.shape[:2]) > COARSEST_PX:
        rows, columns = (side // 2 * 2 for side in tones.shape[:2])
        tones = halved(tones[:rows, :columns])
        seen = None if seen is None else seen[:rows:2, :columns:2]
        levels.append((tones, seen))
    return levels


def find_strands(
    network: Network, tones: np.ndarray, seen: np.ndarray | None, *, resizing: bool = True
) -> Strands:
    """The centre lines in a picture's `tones`, at its own size.

    With `resizing`, the finest view may be smaller or larger. A user's model knows only this one.
    """
    views: list[Strands] = []
    levels = halvings(tones, seen)
    idle = _oversampling([copy for copy, _ in levels]) if resizing else 0
    tones, seen = levels[idle]
    for copy, inside in reversed(levels[idle:]):
        large = bool(views) and copy.shape[0] * copy.shape[1] > THOROUGH
        wanted = _hints(views[-1]) if large else None
        views.append(string_points(network.points(copy, inside, wanted)))
    doubled = (
        resizing and 2 * tones.shape[0] * tones.shape[1] <= THOROUGH and _are_crowded(views[-1])
    )
    if doubled:
        inside = None if seen is None else seen.repeat(2, 0).repeat(2, 1)
        views.append(string_points(network.points(zoomed(tones, 2), inside, _hints(views[-1]))))
    views[:-1] = map(_trusted, views[:-1])
    pixels = 2.0 ** (np.arange(len(views))[::-1] + idle - doubled)
    return _surest(
        [Strands(v.points.scaled(px, (px - 1) / 2), v.runs) for v, px in zip(views, pixels)]
    )


def _oversampling(copies: list[np.ndarray]) -> int:
    """How often a large picture can be halved and lose nothing, as an enlarged or soft one can.

    The network would miss its lines at the full size, and they would count as thin at the half.
    """
    copies = [copy for copy in copies if 8 * copy.shape[0] * copy.shape[1] > THOROUGH]
    if len(copies) < 2:
        return 0
    details = np.array([_detail(copy) * EMPTY**k for k, copy in enumerate(copies)])
    return int(details.argmax(0).min())


def _detail(tones: np.ndarray) -> np.ndarray:
    """Two means of second differences on some rows and columns. One sharp line sways the last."""
    bends = np.diff(tones[::SCAN], 2, axis=1), np.diff(tones[:, ::SCAN], 2, axis=0)
    squares = np.square(np.concatenate([bend.ravel() for bend in bends]))
    return np.array([squares.mean() ** 0.5, np.square(squares).mean() ** 0.25])


def _hints(strands: Strands) -> np.ndarray:
    """Where lines are likely, in the picture of twice the size."""
    points, runs = strands.points, strands.runs
    return 2 * points.z[(runs.mean(points.strength) > HINT)[runs.owner]]


def _are_crowded(strands: Strands) -> bool:
    """Whether the sure lines are thin, and graze each other too closely for the network's cells."""
    runs = strands.runs
    sure = ((runs.mean(strands.points.strength) > SURE) & (runs.sizes >= LONG))[runs.owner]
    points, owner = strands.points[sure], runs.owner[sure]
    if not len(points) or np.median(points.width) > CLOSE_PX:
        return False
    a, b = neighbour_tree(points.xy).query_pairs(1.5 * CLOSE_PX, output_type="ndarray").T
    graze = (owner[a] != owner[b]) & _parallel(points, a, b)
    aside = np.abs(((points.z[b] - points.z[a]) * np.exp(-1j * points.theta[a])).imag) > 1
    grazes = len(np.unique((owner[a] << 32 | owner[b])[graze & aside]))
    crooked = np.abs(np.sin(np.diff(points.theta)))[np.diff(owner) == 0].mean()
    return bool(grazes >= max((crooked / CROOKED) ** 2, 1))


def _trusted(strands: Strands) -> Strands:
    """As far as they count beside those of a picture of twice the size."""
    points, runs = strands.points, strands.runs
    trust = np.interp(runs.mean(points.width), (THIN_PX, WIDE_PX), (0, 1))[runs.owner]
    return Strands(replace(points, strength=points.strength * trust), runs).select(trust > HINT)


def _parallel(points: Points, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Whether the points `a` and `b` head nearly the same way."""
    return np.abs(np.sin(points.theta[a] - points.theta[b])) < np.sin(PARALLEL)


def alongside(
    points: Points, rows: np.ndarray, others: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of one of `rows` and a parallel one of `others` within `reach`, and their distance."""
    tree = neighbour_tree(points.xy[others])
    distance, nearest = tree.query(points.xy[rows], RIVALS, distance_upper_bound=reach)
    near = np.nonzero(distance < np.inf)
    a, b = rows[near[0]], others[nearest[near]]
    kept = _parallel(points, a, b)
    return a[kept], b[kept], distance[near][kept]


def _surest(views: list[Strands]) -> Strands:
    """Of strands that run within each other, coarse views first, the one of greater strength."""
    strands = Strands.joined(views)
    points, runs = strands.points, strands.runs
    if not len(points):
        return strands
    beaten = np.zeros(len(points), bool)
    strength = (runs.sum(points.strength) / (runs.sizes + SHORTEST))[runs.owner]  # scraps lose
    bounds = np.cumsum([0] + [len(view.points) for view in views])
    for start, stop in zip(bounds, bounds[1:]):
        if start == stop:
            continue
        reach = points.width[start:stop].max() / 2 + 2
        rows = np.arange(start, len(points))
        fine, coarse, distance = alongside(points, rows, rows[: stop - start], reach)
        wide = np.maximum(points.width[fine], points.width[coarse])
        rivals = distance < np.where(fine < stop, SAME * wide, wide / 2 + 1)
        rivals &= runs.owner[fine] != runs.owner[coarse]
        beaten[np.where(strength[fine] < strength[coarse], fine, coarse)[rivals]] = True
    lost = runs.mean(beaten * 1.0) > 0.5
    return strands.select(~beaten & ~lost[runs.owner])
