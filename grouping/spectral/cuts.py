"""Where the eigenvectors of a curve's Laplacian cut it."""

import numpy as np
from scipy.linalg import eigh_tridiagonal


def nodal_points(weight: np.ndarray, parts: int) -> np.ndarray:
    """The places that cut a chain of points into `parts`, evenly but drawn to where it is weak.

    They are the sign changes of the Laplacian's eigenvector number `parts`, counting from the
    constant one, which has exactly that many less one (Sturm). For two parts it is Fiedler's.
    """
    coupling = weight[1:] * weight[:-1]
    degree = np.append(coupling, 0) + np.append(0, coupling)
    _, vector = eigh_tridiagonal(degree, -coupling, select="i", select_range=(parts - 1,) * 2)
    return np.flatnonzero(np.diff(vector[:, 0] > 0))
