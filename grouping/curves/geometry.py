"""The geometry of units, one by one and all together. NaN is what cannot be measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grouping.core.arrays import ratio
from grouping.curves.centre_lines import CentreLines

DIRECTIONLESS = 0.02  # an order parameter below this, as of a ring, has no orientation
QUANTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}
STRETCHES = 20  # of the longest lag, that the lines must hold for a persistence length
# From the second lag to the fourth, a worm-like chain loses twice as much of its direction as from
# the first to the second, and an arc four times. The first is four times too short if noise rules.
WORM_LIKE, OVER_NOISE, KEPT = (1.3, 3.0), 2.0, 0.2


@dataclass(frozen=True)
class Geometry:
    """In one unit of length."""

    lines: CentreLines
    half: np.ndarray  # as `CentreLines.half`, which needs them in px
    wide: np.ndarray  # for each line, whether it has a width
    height: np.ndarray | None = None  # of each point above the image's plane; NaN if not known

    @cached_property
    def steps(self) -> np.ndarray:
        """In space."""
        flat, runs = self.lines.steps, self.lines.runs
        return flat if self.height is None else np.hypot(flat, runs.steps(self.height))

    @cached_property
    def directors(self) -> np.ndarray:
        """At each point, its step in the plane times exp(2iθ)."""
        runs = self.lines.runs
        return self.lines.steps * np.exp(2j * runs.tangents(self.lines.z, self.half))

    def of_units(self) -> dict[str, np.ndarray]:
        """Lengths are in space, and the rest in the image's plane. {} stands for the unit."""
        lines, runs = self.lines, self.lines.runs
        first, last = runs.tips.reshape(-1, 2).T
        rise = 0 if self.height is None else self.height[last] - self.height[first]
        chord = np.where(
            runs.closed, np.nan, np.hypot(np.abs(lines.z[last] - lines.z[first]), rise)
        )
        length, (turn, span) = runs.sum(self.steps), lines.turning(self.half)
        curvature = lines.mean_curvature(turn, span)
        inland = runs.closed[runs.owner] | (runs.room >= 2 * self.half)  # tips hook
        z = lines.z - lines.z[first][runs.owner]
        area = np.abs(runs.sum((np.conj(z) * z[runs.shifted(1)]).imag)) / 2
        return {
            "length_{}": length,
            "width_{}": np.where(self.wide, lines.mean_width(), np.nan),
            "end_to_end_{}": chord,
            "tortuosity": lines.tortuosity(length, chord),
            "orientation_deg": _orientation(runs.sum(self.directors), runs.sum(lines.steps)),
            "curvature_per_{}": curvature,
            "max_curvature_per_{}": np.fmax(
                np.fmax.reduceat(ratio(np.abs(turn), span * inland), first), curvature
            ),
            "area_{}2": np.where(runs.closed, area, np.nan),
        }

    def of_image(self, area: float) -> dict[str, float]:
        """Means and quantiles are weighted by length."""
        total, director = self.steps.sum(), self.directors.sum(keepdims=True)
        flat = self.lines.steps.sum(keepdims=True)
        widths, weights = self.widths()
        quantiles = np.full(len(QUANTILES), np.nan)
        if weights.any():
            shares = list(QUANTILES.values())
            quantiles = np.quantile(widths, shares, weights=weights, method="inverted_cdf")
        return {
            "total_length_{}": total,
            "length_density_per_{}": total / area if area else np.nan,
            "mean_width_{}": np.average(widths, weights=weights) if weights.any() else np.nan,
            **{f"width_{name}_{{}}": value for name, value in zip(QUANTILES, quantiles)},
            "orientation_deg": _orientation(director, flat)[0],
            "alignment": ratio(np.abs(director), flat)[0],
        }

    def widths(self) -> tuple[np.ndarray, np.ndarray]:
        """The widths at the points that have one, and the length that each stands for."""
        rows = self.wide[self.lines.runs.owner] & self.lines.clear
        return self.lines.width[rows], self.lines.steps[rows]

    def persistence(self) -> tuple[float, str]:
        """The length P for which tangents s apart agree as exp(−s / 2P), or why there is none."""
        lines, runs = self.lines, self.lines.runs
        if self.height is not None or not self.wide.any():
            return np.nan, "it is measured on lines that lie in a plane"
        reason, lag = "the lines are too few or too short", int(np.median(self.half))
        room = np.where(runs.closed, 0, runs.sizes * self.wide)[runs.owner] - runs.rank
        while len(rows := np.flatnonzero(room > 5 * lag)) >= STRETCHES * 4 * lag:
            # Tangents of chords lose a constant, and so does noise: differences are free of both.
            rows = rows[:: lag // 2]
            chords = np.diff(lines.z[rows + lag * np.arange(6)[:, None]], axis=0)
            agree = np.cos(np.angle(chords[[1, 2, 4]] * np.conj(chords[0]))).mean(1)
            if agree.min() < KEPT:
                return np.nan, "the lines bend too tightly for their width"
            near, middle, far = -np.log(agree)
            reason = "the lines are too straight to show it"
            if far - near > OVER_NOISE * near + 1e-4:
                if WORM_LIKE[0] * (middle - near) < far - middle < WORM_LIKE[1] * (middle - near):
                    return 3 * lag * float(lines.steps[rows].mean()) / 2 / (far - near), ""
                reason = "the lines do not bend as worm-like chains do"
            lag *= 2
        return np.nan, reason


def _orientation(director: np.ndarray, length: np.ndarray) -> np.ndarray:
    """In degrees from +x toward +y, from 0 to under 180."""
    degrees = np.degrees(np.angle(director) / 2).round(3) % 180
    return np.where(np.abs(director) > DIRECTIONLESS * length, degrees, np.nan)
