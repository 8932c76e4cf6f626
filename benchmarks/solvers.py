"""The eigen-solver layer beside SciPy's and scikit-learn's, on affinities of real vessel masks.

python -m benchmarks.solvers --data DIR [--largest POINTS]
"""

import argparse
import multiprocessing
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh, lobpcg
from sklearn.manifold import spectral_embedding
from threadpoolctl import threadpool_limits

import grouping
from grouping.graph.affinity import point_affinity
from grouping.io import read_image
from grouping.kernels import make_kernel
from grouping.spectral.davidson import TOLERANCE
from grouping.spectral.solvers import leading_eigenpairs

COUNT = 10
PATIENCE = 12  # a peer is stopped after this many times our own time, and 2 s at least

Solver = Callable[[], np.ndarray]


def affinity_of(points: grouping.Points, reach: float) -> sparse.csr_array:
    kernel = make_kernel("fokker-planck", spread=0.3, position_blur=0.15, angle_blur=0.15)
    return point_affinity(points, kernel, reach=reach)


def largest_component(matrix: sparse.csr_array) -> sparse.csr_array:
    labels = connected_components(matrix)[1]
    rows = np.flatnonzero(labels == np.bincount(labels).argmax())
    return matrix[rows][:, rows]


def affinities(data: Path, largest: int) -> Iterator[tuple[str, sparse.csr_array]]:
    def lifted(path: Path) -> grouping.Points:
        return grouping.segment(np.atleast_3d(read_image(path)).max(axis=2) > 127).points

    drive = [lifted(path) for path in sorted((data / "retina/DRIVE/vessels").iterdir())]
    nearest = np.argsort(np.hypot(*(drive[0].xy - drive[0].xy.mean(axis=0)).T))
    yield "part of a DRIVE tree", largest_component(affinity_of(drive[0][nearest[:1500]], 10))
    yield "DRIVE tree", largest_component(affinity_of(drive[0], 10))
    if largest >= 10**5:
        points = lifted(data / "retina/HRF/av/01_h.png")
        yield "HRF tree", largest_component(affinity_of(points, 25))
    if largest >= 10**6:
        # Each copy gets its own reach, so that no eigenvalue is repeated by the copying.
        reaches, blocks = np.random.default_rng(0), []
        for points in cycle(drive):
            blocks.append(affinity_of(points, reaches.uniform(4, 6)))
            if sum(block.shape[0] for block in blocks) >= 10**6:
                break
        yield f"{len(blocks)} DRIVE masks", sparse.block_diag(blocks, format="csr")


def peers(affinity: sparse.csr_array, matrix: sparse.csr_array, normalised: bool) -> dict:
    """Each gives eigenvectors of `matrix`, asked for at the same residual as ours."""
    start = np.random.default_rng(0).standard_normal((matrix.shape[0], COUNT))
    bound = 1.0 if normalised else matrix.sum(axis=1).max()
    options = {"k": COUNT, "v0": start[:, 0], "tol": TOLERANCE}
    solvers = {
        "eigsh": lambda: eigsh(matrix, which="LA", **options)[1],
        "eigsh, shift-invert": lambda: eigsh(matrix.T, sigma=bound * (1 + 1e-9), **options)[1],
        "lobpcg": lambda: lobpcg(matrix, start, tol=TOLERANCE * bound / 2, maxiter=5000)[1],
    }
    if normalised:
        # It divides the vectors by the root of the degree.
        solvers["spectral_embedding"] = lambda: (
            np.sqrt(affinity.sum(axis=1))[:, None]
            * (
                spectral_embedding(
                    affinity,
                    n_components=COUNT,
                    eigen_tol=TOLERANCE,
                    drop_first=False,
                    random_state=0,
                )
            )
        )
    return solvers


def judged(solver: Solver, matrix: sparse.csr_array) -> tuple[float, np.ndarray, float]:
    """CPU seconds, the values that the vectors stand for, and their largest residual."""
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        vectors = solver()
    seconds = time.process_time() - start
    vectors = vectors / np.linalg.norm(vectors, axis=0)
    image = matrix @ vectors
    values = (vectors * image).sum(axis=0)
    residual = np.linalg.norm(image - vectors * values, axis=0).max() / values.max()
    return seconds, np.sort(values)[::-1], residual


def within(seconds: float, solver: Solver, matrix: sparse.csr_array) -> tuple | None:
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=lambda: theirs.send(judged(solver, matrix)))
    process.start()
    result = ours.recv() if ours.poll(seconds) else None
    process.kill()
    process.join()
    return result


def compare(affinity: sparse.csr_array, normalised: bool) -> dict[str, float | str]:
    """Seconds for each solver, or why it has none."""
    # scikit-learn ignores the diagonal, so no solver gets one.
    affinity = affinity - sparse.diags_array(affinity.diagonal())
    linked = np.flatnonzero(affinity.sum(axis=1))
    matrix = affinity = affinity[linked][:, linked]
    if normalised:
        scale = sparse.diags_array(affinity.sum(axis=1) ** -0.5)
        matrix = (scale @ affinity @ scale).tocsr()

    def ours() -> np.ndarray:
        return leading_eigenpairs(affinity, COUNT, normalised=normalised).vectors

    started = time.perf_counter()
    results = {"vgroup": judged(ours, matrix)}
    limit = max(PATIENCE * (time.perf_counter() - started), 2)
    for name, solver in peers(affinity, matrix, normalised).items():
        results[name] = within(limit, solver, matrix)

    # A solver that misses a pair reports lower values, and none can report higher ones.
    best = np.max([result[1] for result in results.values() if result], axis=0)
    verdicts: dict[str, float | str] = dict.fromkeys(results, "stopped")
    for name, result in results.items():
        if result:
            seconds, values, residual = result
            right = residual < 3 * TOLERANCE and (best - values).max() < 3 * TOLERANCE * best[0]
            verdicts[name] = seconds if right else "wrong"
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--largest", type=int, default=10**6, help="order of the most points")
    arguments = parser.parse_args()
    for name, affinity in affinities(arguments.data, arguments.largest):
        for normalised in (False, True):
            with threadpool_limits(1):
                verdicts = compare(affinity, normalised)
            times = [v for v in list(verdicts.values())[1:] if isinstance(v, float)]
            lead = f"{min(times) / verdicts['vgroup']:.1f}" if times else "no peer was right"
            cells = [f"{k} {v if isinstance(v, str) else round(v, 3)}" for k, v in verdicts.items()]
            kind = "normalised" if normalised else "plain"
            print(
                f"{name}, {affinity.shape[0]:,} points, {kind}", *cells, lead, sep=" | ", flush=True
            )


if __name__ == "__main__":
    main()
