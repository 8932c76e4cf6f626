"""Which boundaries enclose something: the slow modes of diffusion across an image."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

BARRIER = 0.06  # the boundary strength that cuts the flow between two cells by a factor of e
SLOW = 3e-4  # Laplacian eigenvalue; the modes below it are kept
WAVES = 3  # across the image each way, in the fields that are diffused


def enclosure(strength: np.ndarray) -> np.ndarray:
    """How steep the slow modes are at each cell of a small map of boundaries; 1 is usual.

    Smooth fields are projected toward the leading eigenvectors of the normalised cut, by two
    steps of inverse iteration. Those are flat within a region and jump at its boundary, however
    faint, while a lone edge leaves them smooth.
    """
    rows, columns = strength.shape
    if min(rows, columns) < 3:
        return np.ones(strength.shape, np.float32)
    cell = np.arange(strength.size).reshape(strength.shape)
    a = np.concatenate([cell[:, 1:].ravel(), cell[1:].ravel()])
    b = np.concatenate([cell[:, :-1].ravel(), cell[:-1].ravel()])
    barrier = np.maximum(strength.ravel()[a], strength.ravel()[b]).astype(float)
    flow = sparse.coo_array((np.exp(-barrier / BARRIER) + 1e-6, (a, b)), shape=(cell.size,) * 2)
    flow = flow + flow.T
    degree = flow.sum(axis=1)
    shifted = (sparse.diags_array(degree * (1 + SLOW)) - flow).tocsc()
    solver = splu(shifted, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})

    down, along = (
        np.cos(np.outer((np.arange(n) + 0.5) / n, np.arange(WAVES + 1) * np.pi))
        for n in (rows, columns)
    )
    fields = np.kron(down, along)[:, 1:]
    for _ in range(2):
        fields = solver.solve(SLOW * degree[:, None] * fields)
    fields = fields.reshape(rows, columns, -1) / (fields.std(0) + 1e-12)
    slope = sum(np.square(np.gradient(fields, axis=axis)).sum(2) for axis in (0, 1))
    return cv2.sqrt((slope / (np.mean(slope) + 1e-30)).astype(np.float32))
