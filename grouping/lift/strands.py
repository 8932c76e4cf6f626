"""String oriented points that lie next to each other into strands."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from grouping.core.records import Points, as_xy
from grouping.core.runs import Runs, best_pairs, neighbour_tree, order_chains

TURN_PX = 5.0  # what a radian between two points' tangents adds to their distance
NEAR_PX = 4.5  # in that distance; farther points are left for the kernel to link
SHORTEST = 3  # points; fewer have no direction of their own


@dataclass(frozen=True)
class Strands:
    """Points in order, a run a strand."""

    points: Points
    runs: Runs

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        runs = Runs.joined([part.runs for part in parts])
        return cls(Points.joined([part.points for part in parts]), runs)

    def select(self, keep: np.ndarray) -> Self:
        """The stretches of points in `keep`, but for the shortest."""
        rows, runs = self.runs.stretches(keep)
        long = (runs.sizes >= SHORTEST)[runs.owner]
        return type(self)(self.points[rows[long]], runs.select(long)[0])

    def resampled(self) -> Self:
        """The same, with points a pixel apart that head along their strand."""
        runs, z = self.runs, self.points.z
        if not len(z):
            return self
        steps = runs.steps(z)
        length = runs.sum(steps)
        even = Runs.of_sizes(np.ceil(length).astype(np.intp) + ~runs.closed, runs.closed)
        arc = np.cumsum(steps + 1e-9) - steps  # rises through all runs: one search serves
        share = even.rank / (even.sizes - ~even.closed)[even.owner]
        place = arc[runs.offsets[even.owner]] + share * length[even.owner]
        row = np.minimum(np.searchsorted(arc, place, "right"), runs.offsets[even.owner + 1]) - 1
        following, t = runs.shifted(1)[row], (place - arc[row]) / (steps[row] + 1e-9)

        def between(values: np.ndarray) -> np.ndarray:
            return values[row] + t.clip(0, 1) * (values[following] - values[row])

        z, strength, width = map(between, (z, self.points.strength, self.points.width))
        theta, arc = even.tangents(z, 2), even.arcs(z)
        return type(self)(Points.of(as_xy(z), theta, strength=strength, width=width, arc=arc), even)


def string_points(points: Points) -> Strands:
    """Each point takes the nearest free one ahead and the nearest behind, in (x, y, θ)."""
    a, b = neighbour_tree(points.xy).query_pairs(NEAR_PX, output_type="ndarray").T
    z, heading = points.z, np.exp(1j * points.theta)
    opposed = (heading[a] * np.conj(heading[b])).real < 0
    along = np.where(opposed, -heading[b], heading[b])
    offset = (z[b] - z[a]) * np.conj(np.sign(heading[a] + along))
    turn = TURN_PX * np.abs(along - heading[a])
    distance = np.hypot(np.abs(offset), turn)
    near = np.flatnonzero(distance < NEAR_PX)
    a, b, ahead = a[near], b[near], offset.real[near] > 0
    taken = best_pairs(2 * len(z), 2 * a + ahead, 2 * b + (ahead == opposed[near]), -distance[near])
    order, runs = order_chains(len(z), a[taken], b[taken])
    strands = Strands(points[order], runs).select(np.ones(len(order), bool))
    points, runs = strands.points, strands.runs
    if len(points):
        width = np.exp(runs.smooth(np.log(points.width), 2))
        points = replace(points, xy=as_xy(runs.smooth(points.z, 1)), width=width)
    return Strands(points, runs)
