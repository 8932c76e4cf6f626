"""Leading eigenpairs of one large connected affinity, by a shift-inverted block method."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import SuperLU, splu

TOLERANCE = 1e-8  # the largest residual, as a share of the top eigenvalue
_MARGIN = 1e-9  # of the shift past the spectrum, likewise; it keeps the factors definite
_SPARE = 2  # vectors beyond those wanted, so that a tie with the last one does not stall it
_BLOCKS = 8  # in the basis before a restart: more converge sooner and take more memory
_MAX_STEPS = 500


def block_davidson(
    matrix: sparse.csr_array, count: int, bound: float, above: float
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` leading values and vectors, given an upper `bound` on the spectrum.

    The basis grows by (shift − A)⁻¹ applied to the residuals. A block as wide as the answer finds
    every copy of a repeated eigenvalue. Pairs that are clearly not `above` are left unfinished.
    """
    size, width = matrix.shape[0], count + _SPARE
    room = min(_BLOCKS * width, size)
    basis, image = np.empty((room, size)), np.empty((room, size))  # a vector a row
    projected = np.empty((room, room))
    factors = _factorise(matrix, bound)
    residuals, used = np.random.default_rng(0).standard_normal((width, size)), 0

    for _ in range(_MAX_STEPS):
        fresh = _orthonormalised(factors.solve(residuals.T).T, basis[:used])
        new = slice(used, used + len(fresh))
        used = new.stop
        basis[new], image[new] = fresh, (matrix @ fresh.T).T
        projected[new, :used] = image[new] @ basis[:used].T
        values, mixing = np.linalg.eigh(projected[:used, :used])
        values, mixing = values[::-1], mixing[:, ::-1].T.copy()

        vectors = mixing[:width] @ basis[:used]
        residuals = mixing[:width] @ image[:used] - values[:width, None] * vectors
        errors = np.linalg.norm(residuals, axis=1)
        unfinished = errors > TOLERANCE * values[0]
        unfinished &= values[:width] + 1000 * errors > above
        if not unfinished[:count].any():
            return values[:count], vectors[:count].T
        residuals = residuals[unfinished]

        if used + len(residuals) > room:
            kept = mixing[: 3 * width]
            basis[: len(kept)], image[: len(kept)] = kept @ basis[:used], kept @ image[:used]
            used = len(kept)
            projected[:used, :used] = np.diag(values[:used])
            if bound - values[0] > 10 * (values[0] - values[width]) + _MARGIN * bound:
                bound = _tightened(bound, factors)
                factors = _factorise(matrix, bound)
    raise ArithmeticError(f"the eigenvectors did not converge: residual {errors.max():.1e}")


def _factorise(matrix: sparse.csr_array, bound: float) -> SuperLU:
    # The shifted matrix is positive definite, so it needs no pivoting and can keep a symmetric
    # ordering, which is several times quicker than SciPy's default.
    shifted = sparse.eye_array(matrix.shape[0], format="csr") * (bound * (1 + _MARGIN)) - matrix
    return splu(shifted.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def _tightened(bound: float, factors: SuperLU) -> float:
    """Noda's step: inverse iteration keeps a vector positive, so Collatz's bound still holds."""
    solved = np.ones(factors.shape[0])
    for _ in range(20):
        guess = solved / solved.max() + 1e-100
        solved = factors.solve(guess)
    return bound * (1 + _MARGIN) - float((guess / solved).min())


def _orthonormalised(fresh: np.ndarray, basis: np.ndarray) -> np.ndarray:
    for _ in range(2):  # the second pass removes what cancellation left in the first
        fresh = fresh - (fresh @ basis.T) @ basis
        fresh = linalg.qr(fresh.T, mode="economic", overwrite_a=True, check_finite=False)[0].T
    return fresh
