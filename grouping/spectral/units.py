"""Perceptual units from the leading eigenvectors of the fragments' affinity."""

import numpy as np
from scipy import sparse

from grouping.core.runs import best_pairs, components
from grouping.graph.records import Graph
from grouping.spectral.affinity import Affinity, fragment_affinity
from grouping.spectral.blocks import Entries
from grouping.spectral.records import Decomposition, Grouping
from grouping.spectral.solvers import top_eigenpairs

TRUSTED = 0.96  # the chance that a contested link is right, however sure the scores are of it


def decompose(graph: Graph) -> Grouping:
    """Take the support of each component's top eigenvector as a unit, remove it, and repeat.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    Grouping
        The graph with the links that hold, each fragment's salience in px and confidence, and the
        `decomposition` that gave them.

    References
    ----------
    Sarti and Citti (2015), in the bibliography of the manual.

    Examples
    --------
    >>> import grouping
    >>> (graph,) = grouping.segment(np.eye(40, dtype=bool)).graphs
    >>> round(float(decompose(graph).salience[0] / graph.fragments.mass[0]), 3)
    1.0
    """
    affinity = fragment_affinity(graph)
    unit, entry, values, vectors = _peeled(affinity, graph.tuning.support)
    won = thread(graph, unit[affinity.row], affinity.live)
    rows = affinity.row[graph.links.a[won] // 2], affinity.row[graph.links.b[won] // 2]
    curve = components(len(unit), *rows)
    value, apart = _measured(affinity, curve, entry)
    contests = np.bincount(curve[rows[0]], _contested(graph)[won], len(value))
    salience, confidence = (
        each[curve[affinity.row]] for each in (value, apart * TRUSTED**contests)
    )
    f, g, weight = affinity.entries
    decomposition = Decomposition(
        sparse.coo_array((weight, (f, g)), shape=(len(unit),) * 2),
        values,
        vectors,
        affinity.mass,
        graph.fragments.points,
        affinity.row[graph.fragments.runs.owner],
    )
    return Grouping.of(graph, won, salience, graph.tuning.tracing * confidence, decomposition)


def thread(graph: Graph, unit: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The links that put the fragments of each `unit` in order: the likeliest within it."""
    links, won = graph.links, np.zeros(len(graph.links), bool)
    own = np.flatnonzero(allowed & (unit[links.a // 2] == unit[links.b // 2]) & (links.score > 0))
    won[own] = best_pairs(len(graph.ends.z), links.a[own], links.b[own], graph.belief[own])
    return won


def _contested(graph: Graph) -> np.ndarray:
    """Whether each link has a rival at either end that is better than stopping."""
    links = graph.links
    good = links[links.score > 0]
    rivals = np.bincount(np.concatenate([good.a, good.b]), minlength=len(graph.ends.z))
    return np.maximum(rivals[links.a], rivals[links.b]) > 1


def _peeled(
    affinity: Affinity, support: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, sparse.coo_array]:
    """Each row's unit and its entry in that unit's vector; the units' values and whole vectors."""
    entries, left = affinity.entries, np.arange(len(affinity.mass))
    unit, entry = np.empty(len(left), np.intp), np.empty(len(left))
    values, parts = np.zeros(0), []
    while len(left):
        f, g, weight = entries
        component = components(len(left), f[f < g], g[f < g])
        value, vector = top_eigenpairs(component, entries)
        density = vector / np.sqrt(affinity.mass[left])
        peak, top = np.zeros((2, component.max() + 1))
        np.maximum.at(peak, component, density)
        top[component] = value
        unit[left], entry[left] = len(values) + component, vector
        parts.append((vector, left, unit[left]))
        values = np.concatenate([values, top])

        stays = density < support * peak[component]
        kept, number = np.flatnonzero(stays[f] & stays[g]), np.cumsum(stays) - 1
        entries, left = Entries(number[f[kept]], number[g[kept]], weight[kept]), left[stays]
    vector, row, column = map(np.concatenate, zip(*parts))
    return unit, entry, values, sparse.coo_array((vector, (row, column)), (len(unit), len(values)))


def _measured(
    affinity: Affinity, curve: np.ndarray, entry: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The salience of each curve, and how well its vector stands apart.

    The salience is the eigenvalue, taken as a Rayleigh quotient on the curve's own rows, since two
    curves of one mass can share a vector. Over the mass, it is the chance that two of its points
    belong together. That, times the share of A v that stays on the curve, is how well it stands
    apart.
    """
    f, g, weight = affinity.entries
    root, inside = np.sqrt(affinity.mass), curve[f] == curve[g]
    flow = weight * entry[f]
    value = np.bincount(curve[f], flow * entry[g] * inside) / np.bincount(curve, entry**2)
    flow *= root[g]
    apart = np.bincount(curve[f], flow * inside) / np.bincount(curve[f], flow)
    return value, np.minimum(apart * value / np.bincount(curve, affinity.mass), 1)
