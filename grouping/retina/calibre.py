"""Knudtson's central retinal artery and vein equivalents, and their ratio."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from grouping.curves.trees import Trees
from grouping.retina.disc import Disc
from grouping.retina.field import in_field
from grouping.retina.lines import Lines
from grouping.retina.regions import ZONE_B, Sector
from grouping.retina.scene import Scene

ARTERY, VEIN = 0.88, 0.95  # a trunk's width over the root of its two branches' squared widths
COUNTED = 6  # the widest vessels of each kind
FEWEST = 4  # with fewer, the missing ones would change the result by a tenth or more
LEAST_IN_VIEW = 0.5  # share of the zone
CIRCLES, DRAWS = 10, 60  # across the zone, and of the kinds on each
RIM = 0.02  # diameters of the field: a vessel that ends this near its rim goes on
LAST_SEEN = 0.6  # radii of the disc, over which its width is then taken
# Parts of the relative standard errors of CRAE, CRVE and AVR, scaled to repeat photographs: that of
# a photograph's widths, and a factor on the spread of the draws.
OF_WIDTHS, OF_DRAWS = np.array([0.026, 0.021, 0.024]), 0.55
# The error with half of the zone out of view, as on cropped photographs. It falls with the sixth
# power of that share: trunks are lost only once the rim nears the disc.
OF_HALF = np.array([0.26, 0.28, 0.12])
UNSURE = 0.12  # the relative standard error past which a value is left blank
NAMES = (
    ("CRAE", "crae_px", "crae_se_px"),
    ("CRVE", "crve_px", "crve_se_px"),
    ("AVR", "avr", "avr_se"),
)


@dataclass(frozen=True)
class Calibres:
    columns: dict[str, float] = field(default_factory=dict)  # of the summary
    shares: dict[str, np.ndarray] = field(default_factory=dict)  # a column of `vessels.csv`
    flags: tuple[str, ...] = ()  # why some are missing, if they are


def knudtson(widths: Iterable[float], coefficient: float) -> float:
    """Pair the widest of six with the narrowest, and so on, until one trunk is left.

    >>> round(knudtson([3, 4], ARTERY), 2)
    4.4
    """
    return float(_paired(np.array([sorted(widths)[-COUNTED:]]), coefficient)[0])


def measure_calibres(lines: Lines, trees: Trees, kind: np.ndarray, scene: Scene) -> Calibres:
    """The means over circles across the zone and over the beliefs in kinds, and their errors.

    On one circle each vessel is met once, however it was linked. `kind` is 1, -1, or 0 if unknown.
    """
    disc = scene.disc
    if disc is None or not kind.any():
        return Calibres()
    if not disc.measured:
        return Calibres(flags=("no calibres: they need the photograph or a mask of the disc",))
    met, width = _crossing(lines, disc, scene)
    there = np.flatnonzero(np.isfinite(width) & (kind != 0))
    there = there[np.argsort(-width[there], kind="stable")]
    met, width = met[:, there], width[there]
    counts = [round(float(met[:, kind[there] == sign].sum(1).mean())) for sign in (1, -1)]
    in_view = Sector(disc.z, (ZONE_B[0] * disc.radius, ZONE_B[1] * disc.radius)).in_view(
        scene.field
    )
    columns = {"zone_arteries": counts[0], "zone_veins": counts[1], "zone_in_view": in_view}
    if in_view < LEAST_IN_VIEW:
        flag = "no calibres: most of the zone round the disc is out of view"
        return Calibres(columns, flags=(flag,))

    chance = lines.artery_chance if scene.kinds is None else kind > 0
    artery, met = _drawn(chance[there], trees.tree[there]), np.repeat(met, DRAWS, axis=0)
    (crae, arteries), (crve, veins) = (
        _equivalents(width, met & own, k) for own, k in ((artery, ARTERY), (~artery, VEIN))
    )
    share = np.zeros(len(lines))
    share[there] = (arteries | veins).mean(0)
    photographed, flags = scene.source != "mask" or scene.redrawn is not None, []
    floors = np.hypot(OF_WIDTHS * photographed, OF_HALF * (2 - 2 * in_view) ** 6)
    for (name, column, error), values, floor, count in zip(
        NAMES, (crae, crve, crae / crve), floors, (*counts, min(counts))
    ):
        logs = np.log(values[np.isfinite(values)])
        if count < FEWEST or not len(logs):
            flags.append(f"no {name}: too few vessels of a kind cross the zone round the disc")
        elif floor > UNSURE:
            flags.append(f"no {name}: too much of the zone round the disc is out of view")
        elif (doubt := float(np.hypot(floor, OF_DRAWS * logs.std()))) > UNSURE:
            flags.append(f"no {name}: its vessels or their kinds are unsure, by {doubt:.0%}")
        else:
            value = float(np.exp(logs.mean()))
            columns |= {column: value, error: value * doubt}
    return Calibres(columns, {"calibre_share": share}, tuple(flags))


def _crossing(lines: Lines, disc: Disc, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """Which vessels each circle meets, and their widths there.

    A vessel that leaves the field short of a circle would have met it, as wide as it was last seen.
    """
    runs, away = lines.runs, np.abs(lines.z - disc.z) / disc.radius
    circle = np.floor((away - ZONE_B[0]) / np.ptp(ZONE_B) * CIRCLES).astype(np.intp)
    measured = (circle >= 0) & (circle < CIRCLES)
    met = np.zeros((CIRCLES, len(lines)), bool)
    met[circle[measured], runs.owner[measured]] = True
    tip = np.lexsort((-away, runs.owner))[runs.offsets[:-1]]
    onward = lines.z[tip] + np.sign(lines.z[tip] - disc.z) * RIM * scene.diameter
    last = np.maximum(away[tip] - LAST_SEEN, 1)
    leaves = ~in_field(scene.field, onward) & (away[tip] < ZONE_B[1])
    leaves &= np.maximum(runs.min(away), 1) < away[tip] - LAST_SEEN / 2
    met |= leaves & (np.arange(CIRCLES)[:, None] >= circle[tip])
    return met, lines.mean_width(measured | leaves[runs.owner] & (away > last[runs.owner]))


def _drawn(chance: np.ndarray, tree: np.ndarray) -> np.ndarray:
    """Whether each vessel is an artery, in each draw. Those of one tree share their luck."""
    first, own = np.unique(tree, return_index=True, return_inverse=True)[1:]
    return chance > np.random.default_rng(0).random((len(tree), CIRCLES * DRAWS))[first[own]].T


def _equivalents(
    width: np.ndarray, present: np.ndarray, coefficient: float
) -> tuple[np.ndarray, np.ndarray]:
    """The equivalent of the vessels `present` in each row, widest first; and those that count."""
    counted = present & (np.cumsum(present, axis=1) <= COUNTED)
    count, values = counted.sum(1), np.full(len(present), np.nan)
    for number in range(1, COUNTED + 1):
        rows = count == number
        widths = width[np.nonzero(counted[rows])[1]].reshape(-1, number)
        values[rows] = _paired(widths, coefficient)
    return values, counted


def _paired(widths: np.ndarray, coefficient: float) -> np.ndarray:
    while (count := widths.shape[1]) > 1:
        widths, pairs = np.sort(widths), count // 2
        trunks = coefficient * np.hypot(widths[:, :pairs], widths[:, : -pairs - 1 : -1])
        widths = np.hstack([trunks, widths[:, pairs : count - pairs]])
    return widths[:, 0]
