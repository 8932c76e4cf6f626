"""Leading eigenpairs of one large connected affinity by ARPACK, where that can be trusted."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from grouping.spectral.davidson import TOLERANCE

_PRODUCTS = 500  # with the matrix: about what its factors cost, so a failure wastes no more
_CHECK = 1e-6  # residual, as a share of the eigenvalue, of the search for a missed pair
_CLEAR = 1e-4  # share of the top eigenvalue by which that search must stay below the last pair


def checked_lanczos(matrix: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The `count` leading values and vectors, or None if the top of the spectrum is crowded.

    Lanczos needs no factors, but it crawls where eigenvalues are close and it can miss copies of
    a repeated one. So its answer stands only if a second run, with that answer projected out,
    finds nothing as large.
    """
    starts = np.random.default_rng(0).standard_normal((2, matrix.shape[0]))
    basis = 2 * count + 14
    options = {"which": "LA", "ncv": basis, "maxiter": _PRODUCTS // 12}
    try:
        values, vectors = eigsh(matrix, count, v0=starts[0], tol=TOLERANCE / 2, **options)
        rest = LinearOperator(
            matrix.shape, lambda x: matrix @ x - vectors @ (values * (x @ vectors)), dtype=float
        )
        following = eigsh(rest, 1, v0=starts[1], tol=_CHECK, **options)[0][0]
    except ArpackError:
        return None
    residuals = np.linalg.norm(matrix @ vectors - vectors * values, axis=0)
    if residuals.max() > TOLERANCE * values[-1] or following > values[0] - _CLEAR * values[-1]:
        return None
    return values[::-1], vectors[:, ::-1]
