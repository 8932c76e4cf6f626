"""Where the eigenvectors of a curve's Laplacian cut it."""

import numpy as np
from scipy.linalg import eigh_tridiagonal


def nodal_points(weight: np.ndarray, parts: int) -> np.ndarray:
    """The places that cut a chain of points into `parts`, evenly but drawn to where it is weak.

    With both its tips held at 0, eigenvector number `parts` of the chain's Laplacian has that
    many lobes (Sturm), and the cuts lie where it changes sign.
    """
    coupling = weight[1:] * weight[:-1]
    held = coupling.mean()
    degree = np.append(coupling, held) + np.append(held, coupling)
    _, vector = eigh_tridiagonal(degree, -coupling, select="i", select_range=(parts - 1,) * 2)
    return np.flatnonzero(np.diff(vector[:, 0] > 0))
