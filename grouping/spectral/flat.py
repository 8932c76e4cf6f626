"""The two published methods, which decompose the affinity of all points at once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from grouping.core.choices import MOST_UNITS
from grouping.core.errors import InputError
from grouping.core.runs import components
from grouping.spectral.clustering import cluster_points, localised
from grouping.spectral.solvers import (
    Spectrum,
    as_affinity,
    component_eigenpairs,
    leading_eigenpairs,
)

MAX_CONNECTED = 25_000  # points in one component; its units cost about the square of this

SUPPORT = 0.1  # of an eigenvector's peak: less takes in what the unit only touches
FAINTEST = 0.2  # of the top eigenvalue: less makes units of clutter
TIE = 0.02  # relative gap within which eigenvalues count as repeated and their vectors as mixed
CONTIGUOUS = 0.3  # share of a point's links; at most 0.5 lies on either side along a curve
_MODES = 24  # eigenvectors taken from a component before its units are removed

SLOW = 1e-3  # Laplacian eigenvalue; more parts shallower crossings and cuts shorter curves
CLEAR_GAP = 6.0  # ratio of successive Laplacian eigenvalues; a plain curve has 4 at most
STRAY = 0.15  # of the usual weight of a point's links; a curve's last point has about 0.5
SPECK = 0.1  # of a unit's expected weight, below which a component is no cluster
_ONE_CURVE = (1, 4, 9, 16), (1, 1, 4, 4)  # Laplacian eigenvalues of an open and a closed curve
_HARMONIC_SLACK = 0.3  # more forgives more uneven curves, and takes some forks for one
_USUAL_UNITS = 20

Mode = tuple[float, np.ndarray, np.ndarray]  # an eigenvalue, some rows, and its vector on those


@dataclass(frozen=True)
class FlatUnits:
    """A label a point (0 none, 1 the first unit), and a salience and a confidence a unit."""

    labels: np.ndarray
    salience: np.ndarray
    confidence: np.ndarray  # the share of the unit's link weight that stays inside it
    values: np.ndarray  # the eigenvalues that were read...
    vectors: sparse.sparray  # ...and their vectors, a column each


def eigenvector_units(affinity: sparse.sparray, count: int | None = None) -> FlatUnits:
    """Units as the supports of the leading eigenvectors, with the eigenvalue as salience.

    Each unit is removed once found, so that its harmonics do not bury the others. The vector of a
    long uneven curve covers only its strongest stretch; a later one that lies end to end with it
    extends that unit.

    Parameters
    ----------
    affinity : (n, n) sparse array
    count : int, optional
        Keep only the first units.

    Returns
    -------
    FlatUnits
        `labels` (n,), with 0 for none and 1 for the first unit, and a `salience` for each unit.

    References
    ----------
    Favali, Citti and Sarti (2017), in the bibliography of the manual.

    Examples
    --------
    >>> blocks = sparse.block_diag([sparse.coo_array(np.ones((n, n))) for n in (2, 3)])
    >>> eigenvector_units(blocks).labels.tolist()
    [2, 2, 1, 1, 1]
    """
    matrix = _checked(affinity, count)
    degree = matrix.sum(axis=1)
    labels = np.zeros(len(degree), np.int32)
    salience: list[float] = []
    used: list[Mode] = []
    floor = FAINTEST * leading_eigenpairs(matrix, 1).values.max(initial=0)
    while len(free := np.flatnonzero(labels == 0)):
        modes = [
            (value, free[rows], vector)
            for rows, part in component_eigenpairs(matrix[free][:, free], _MODES, above=floor)
            for value, vector in zip(part.values, _unmixed(part).T)
        ]
        if not modes:
            break
        for value, rows, vector in sorted(modes, key=lambda mode: -mode[0]):
            if labels[rows[abs(vector).argmax()]]:
                continue
            used.append((value, rows, vector))
            support = rows[(abs(vector) > SUPPORT * abs(vector).max()) & (labels[rows] == 0)]
            for piece in _pieces(matrix, support):
                salience.append(value)
                labels[piece] = len(salience)
    labels, values = _joined(matrix, labels, np.array(salience), degree)
    return _ranked(matrix, labels, values, count, used)


def cluster_units(affinity: sparse.sparray, count: int | None = None) -> FlatUnits:
    """Normalised spectral clustering into `count` units, or as many as the spectrum shows.

    The salience is the weight of the links within a unit.
    """
    matrix = _checked(affinity, count)
    heavy = _without_clutter(matrix, count)
    kept = matrix[heavy][:, heavy]
    parts = list(component_eigenpairs(kept, count or _modes_to_count(kept), normalised=True))
    shares = (
        [_count_of(part.values) for _, part in parts] if count is None else _shares(parts, count)
    )

    labels = np.zeros(matrix.shape[0], np.int32)
    total, used = 0, list[Mode]()
    for (rows, part), share in zip(parts, shares):
        labels[heavy[rows]] = total + 1 + cluster_points(part.vectors[:, :share])
        used += [(value, heavy[rows], u) for value, u in zip(part.values[:share], part.vectors.T)]
        total += share
    return _ranked(matrix, labels, _flows(matrix, labels, total).diagonal()[1:], count, used)


def _checked(affinity: sparse.sparray, count: int | None) -> sparse.csr_array:
    if count is not None and not 1 <= count <= MOST_UNITS:
        raise InputError(f"the number of units must be from 1 to {MOST_UNITS}, not {count}")
    matrix = as_affinity(affinity)
    largest = _largest_component(matrix)
    if largest > MAX_CONNECTED:
        raise InputError(
            f"{largest:,} connected points are too many for one eigenproblem "
            f"(at most {MAX_CONNECTED:,}); use the two-level method, which is the default"
        )
    return matrix


def _largest_component(matrix: sparse.csr_array) -> int:
    return int(np.bincount(connected_components(matrix, connection="strong")[1]).max(initial=0))


def _unmixed(spectrum: Spectrum) -> np.ndarray:
    """Within each repeated eigenvalue, the basis whose vectors are the most localised."""
    values, vectors = spectrum.values, spectrum.vectors.copy()
    first = 0
    while first < len(values):
        tied = slice(first, int(np.sum(values >= (1 - TIE) * values[first])))
        vectors[:, tied] = localised(vectors[:, tied])
        first = tied.stop
    return vectors


def _pieces(matrix: sparse.csr_array, rows: np.ndarray) -> list[np.ndarray]:
    total, piece = connected_components(matrix[rows][:, rows], connection="strong")
    return [rows[piece == k] for k in range(total)]


def _joined(
    matrix: sparse.csr_array, labels: np.ndarray, salience: np.ndarray, degree: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Merge the supports that lie end to end, under the largest of their eigenvalues."""
    pull = (matrix @ _members(labels, len(salience))).tocoo()
    ends = (pull.data > CONTIGUOUS * degree[pull.row]) & (pull.col > 0) & (labels[pull.row] > 0)
    unit = components(len(salience) + 1, labels[pull.row[ends]], pull.col[ends])
    merged = np.zeros(unit.max() + 1)
    np.maximum.at(merged, unit[1:], salience)
    return unit[labels], merged[1:]


def _without_clutter(matrix: sparse.csr_array, count: int | None) -> np.ndarray:
    """The rows worth clustering: normalising would give stray points the weight of a curve."""
    degree = matrix.sum(axis=1)
    if not degree.any():
        return np.zeros(0, int)
    usual = np.quantile(degree, 0.5, weights=degree, method="inverted_cdf")
    rows = np.flatnonzero(degree > STRAY * usual)
    component = connected_components(matrix[rows][:, rows], connection="strong")[1]
    weight = np.bincount(component, degree[rows])
    unit_weight = min(weight.max(), weight.sum() / (count or _USUAL_UNITS))
    return rows[weight[component] > SPECK * unit_weight]


def _modes_to_count(matrix: sparse.csr_array) -> int:
    """Enough eigenpairs to pass SLOW, on curves sampled about once a pixel."""
    return min(12 + _largest_component(matrix) // 80, MOST_UNITS)


def _count_of(values: np.ndarray) -> int:
    """Clusters in a component: one for a plain curve, else up to a clear gap or the slow ones."""
    laplacian = np.maximum(1 - values, 1e-12)
    for harmonics in _ONE_CURVE if len(values) > 4 else ():
        if np.allclose(laplacian[1:5] / laplacian[1], harmonics, rtol=_HARMONIC_SLACK):
            return 1
    slow = int(np.count_nonzero(laplacian < SLOW))
    gaps = np.flatnonzero(laplacian[2:] > CLEAR_GAP * laplacian[1:-1]) + 2
    return int(gaps[-1]) if len(gaps) and gaps[-1] >= slow / 4 else slow


def _shares(parts: list[tuple[np.ndarray, Spectrum]], count: int) -> list[int]:
    """How many of the `count` leading eigenvalues each component holds, and one at least."""
    later = [(value, k) for k, (_, part) in enumerate(parts) for value in part.values[1:]]
    owners = [k for _, k in sorted(later, reverse=True)[: max(count - len(parts), 0)]]
    return [1 + owners.count(k) for k in range(len(parts))]


def _members(labels: np.ndarray, highest: int) -> sparse.csr_array:
    size = len(labels)
    return sparse.csr_array((np.ones(size), labels, np.arange(size + 1)), shape=(size, highest + 1))


def _flows(matrix: sparse.csr_array, labels: np.ndarray, highest: int) -> sparse.csr_array:
    """The weight of the links between each two labels."""
    members = _members(labels, highest)
    return members.T @ (matrix @ members)


def _ranked(
    matrix: sparse.csr_array,
    labels: np.ndarray,
    salience: np.ndarray,
    count: int | None,
    modes: list[Mode],
) -> FlatUnits:
    flows = _flows(matrix, labels, len(salience))
    sizes = np.bincount(labels, minlength=len(salience) + 1)[1:]
    order = np.argsort(-salience, kind="stable")
    order = order[sizes[order] > 1][:count]
    rank = np.zeros(len(salience) + 1, np.int32)
    rank[order + 1] = np.arange(1, len(order) + 1)
    inside = flows.diagonal()[order + 1] / flows.sum(axis=1)[order + 1]
    values, rows, vectors = zip(*modes) if modes else ((), (), ())
    entries = np.concatenate([[], *vectors]), np.concatenate([np.zeros(0, int), *rows])
    starts = np.cumsum([0, *map(len, rows)])
    columns = sparse.csc_array((*entries, starts), shape=(len(labels), len(modes)))
    return FlatUnits(
        rank[labels], salience[order], np.minimum(inside, 1), np.array(values), columns
    )
