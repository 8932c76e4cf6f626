"""Put the points of a unit in order along its curve."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree

_CLOSING_GAP = 0.25  # of the curve's length: a longer gap between its ends leaves it open
_CLOSING_STEPS = 3.0  # in the curve's own longest steps, likewise


def curve_order(xy: np.ndarray, affinity: sparse.sparray) -> tuple[np.ndarray, bool]:
    """Rows of `xy` in order along their curve, and whether it is closed.

    `affinity` is that of these points alone. The curve is the longest path in the tree of their
    nearest well-aligned neighbours, so it passes straight through its own crossings. Points on
    side twigs are left out, since any order that held them would zigzag.
    """
    links = sparse.triu(affinity, 1, format="coo")
    if not links.nnz:
        return np.arange(min(len(xy), 1)), False
    span = np.hypot(*(xy[links.row] - xy[links.col]).T) + 1e-9  # a weight of 0 is no edge
    cost = sparse.csr_array((span / links.data, (links.row, links.col)), shape=links.shape)
    tree = minimum_spanning_tree(cost).tocoo()
    tree.data = np.hypot(*(xy[tree.row] - xy[tree.col]).T) + 1e-9

    piece = connected_components(tree, directed=False)[1]
    end = int(np.argmax(piece == np.bincount(piece).argmax()))
    for _ in range(2):  # the farthest point from anywhere is an end of a tree's longest path
        distance, before = dijkstra(tree, directed=False, indices=end, return_predecessors=True)
        end = int(np.where(np.isfinite(distance), distance, -1).argmax())
    path = [end]
    while before[path[-1]] >= 0:
        path.append(before[path[-1]])

    order = np.array(path)
    steps = np.hypot(*np.diff(xy[order], axis=0).T)
    gap = np.hypot(*(xy[order[0]] - xy[order[-1]]))
    linked = cost[min(path[0], path[-1]), max(path[0], path[-1])] > 0
    return order, bool(
        linked and gap < min(_CLOSING_GAP * steps.sum(), _CLOSING_STEPS * steps.max())
    )
