"""The stages behind a result, in one form for every method."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from grouping.core.records import Points
from grouping.curves.result import Result
from grouping.graph.linking import tuned_kernel
from grouping.graph.records import Graph, LinkKind
from grouping.kernels.completion_field import completion_field
from grouping.kernels.paths import bridge
from grouping.plot.explain_scene import Scene

EIGENVALUES = 12
DECADES = 2  # of the point affinity that are drawn; more would paint a field of patches all over
MOST_LINKS = 20_000  # the strongest between ends, or twice as many between points, at random
SHARP = 0.02  # reaches; a wider blur of position would hide how the paths fan out from an end
MOST_ROWS = 600  # of the matrix that is drawn; of more, every so many
FAINTEST = 0.05  # the belief in a link whose completion field is drawn


@dataclass(frozen=True)
class Stages:
    method: str
    points: Points  # the lifted ones, and those that line ends induce
    induced: np.ndarray  # a flag a point
    links: np.ndarray  # a row a link: positions x + iy along it
    weights: np.ndarray  # of the links, 0 to 1
    link_count: int  # with those that are left out
    values: np.ndarray  # the leading eigenvalues
    densities: np.ndarray  # their vectors, with a row a point, so that long and short rows compare
    matrix: np.ndarray  # the affinity of the rows in those vectors, in their order


def stages_of(result: Result) -> Stages:
    """The links, and the matrix and the vectors that gave `result`."""
    if result.options is None or (used := result.decomposition) is None:
        none, empty = np.zeros(0, bool), np.zeros((0, 2))
        return Stages(
            "two-level", result.points[none], none, empty, none, 0, none, empty, empty[:, :0]
        )
    parts = [(graph.fragments.kind, graph.decomposition.points) for graph in result.graphs]
    induced = np.concatenate([(points.sign == 0) & (kind == "edge") for kind, points in parts])
    vectors = (
        sparse.csc_array(used.vectors)[:, :EIGENVALUES].toarray() / np.sqrt(used.mass)[:, None]
    )
    affinity = sparse.csr_array(used.affinity)
    if result.options.method == "two-level":
        links = _between_ends(result.graphs)
    else:
        links = _between_points(affinity, used.points)
    spectrum = used.values[:EIGENVALUES], vectors[used.row], _block(affinity, vectors)
    return Stages(result.options.method, used.points, induced, *links, *spectrum)


def _block(affinity: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """The rows that the vectors live on, each with the first vector that is strong on it."""
    share = np.abs(vectors) / np.abs(vectors).max(0, initial=1e-300)
    rows = np.flatnonzero(share.max(1, initial=0) > 0.1)
    rows = (
        rows[np.argsort(np.round(share[rows], 1).argmax(1), kind="stable")] if len(rows) else rows
    )
    rows = rows[:: 1 + len(rows) // MOST_ROWS]
    return affinity[rows][:, rows].toarray()


def _between_ends(graphs: tuple[Graph, ...]) -> tuple[np.ndarray, np.ndarray, int]:
    z, heading, belief = _link_ends(graphs)
    rows = np.argsort(-belief)[:MOST_LINKS]
    (start, stop), (out, back) = z[rows].T, heading[rows].T
    return (
        bridge(start, out, stop, back, np.linspace(0, 1, 13)[:, None]).T,
        belief[rows],
        len(belief),
    )


def _between_points(
    affinity: sparse.csr_array, points: Points
) -> tuple[np.ndarray, np.ndarray, int]:
    upper = sparse.triu(affinity, 1)
    weights = 1 + np.log10(upper.data / upper.data.max(initial=0)) / DECADES
    rows = np.random.default_rng(0).permutation(np.flatnonzero(weights > 0))[: 2 * MOST_LINKS]
    return points.z[np.column_stack([upper.row[rows], upper.col[rows]])], weights[rows], upper.nnz


def _link_ends(
    graphs: tuple[Graph, ...], *, corners: bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each link, the positions and headings of its two ends, and the belief in it."""
    columns = []
    for graph in graphs:
        kept = corners | (graph.links.kind == LinkKind.CONTINUE)
        ends = np.column_stack([graph.links.a, graph.links.b])[kept]
        columns.append((graph.ends.z[ends], graph.ends.heading[ends], graph.belief[kept]))
    z, heading, belief = map(np.concatenate, zip(*columns))
    return z, heading, belief


def field_of(result: Result, scene: Scene) -> np.ndarray:
    """The completion field of the gaps that links span, peaking at the belief in each.

    It is the square root of the density, which shows the flanks.
    """
    field = np.zeros(scene.canvas.shape, np.float32)
    for graph in result.graphs:
        chosen = result.options.kernel if result.options else "fokker-planck"
        kernel = tuned_kernel(chosen, replace(graph.tuning, position_blur=SHARP))
        z, heading, belief = _link_ends((graph,), corners=False)
        live = belief > FAINTEST
        own = completion_field(
            scene.place(z[live]), heading[live], belief[live] ** 2, kernel, field.shape
        )
        field = np.maximum(field, own)
    return np.sqrt(field)
