import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

from grouping.core.runs import Runs, components, order_chains
from grouping.kernels.paths import bridge


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_equals_a_loop(seed):
    rng = np.random.default_rng(seed)
    runs = Runs.of_sizes(rng.integers(1, 60, 8), rng.random(8) < 0.5)
    values, expected = rng.normal(size=runs.offsets[-1]), []
    for own, closed in zip(np.split(values, runs.offsets[1:-1]), runs.closed):
        for k in range(len(own)):
            half = min(3, (len(own) - 1) // 8 if closed else min(k, len(own) - 1 - k))
            expected.append(own.take(range(k - half, k + half + 1), mode="wrap").mean())
    assert runs.smooth(values, 3) == pytest.approx(expected)


def test_a_closed_run_has_one_more_step():
    square = np.array([0, 1, 1 + 1j, 1j] * 2)
    runs = Runs.of_sizes(np.array([4, 4]), np.array([False, True]))
    assert runs.sum(runs.steps(square)).tolist() == [3, 4]


@pytest.mark.parametrize("seed", range(10))
def test_shuffled_chains_come_back_in_order(seed):
    rng = np.random.default_rng(seed)
    chains = np.split(rng.permutation(60), [1, 3, 10, 30, 33])
    rings = [len(chain) > 2 and rng.random() < 0.5 for chain in chains]

    def edges(chains, rings):
        pairs = (zip(c, np.roll(c, -1)[: None if r else -1]) for c, r in zip(chains, rings))
        return sorted(sorted(pair) for chain in pairs for pair in chain)

    order, runs = order_chains(60, *rng.permutation(edges(chains, rings)).T)
    assert len(runs) == len(chains)
    assert edges(np.split(order, runs.offsets[1:-1]), runs.closed) == edges(chains, rings)


@pytest.mark.parametrize("degrees", [10, 60, 120])
def test_cocircular_ends_are_joined_by_their_circle(degrees):
    stop = np.exp(1j * np.radians(degrees))
    path = bridge(1, 1j, stop, -1j * stop, np.linspace(0, 1, 30))
    assert np.abs(path) == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("seed", range(10))
def test_components_are_scipys(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(200, size=(2, 30 * seed))
    graph = coo_array((np.ones(len(a)), (a, b)), shape=(200, 200))
    assert np.array_equal(components(200, a, b), csgraph.connected_components(graph, False)[1])
