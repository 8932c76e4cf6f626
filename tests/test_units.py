"""The spectral step of the default method: its affinity, and the units that it gives."""

import numpy as np
import pytest
from drawing import bar, scene, stroke
from scipy import sparse

import grouping
from benchmarks.curve_sets import tangle
from benchmarks.curves import calibration
from grouping import Points, segment, stimuli
from grouping.graph.ends import describe_ends
from grouping.graph.records import Graph, Links
from grouping.graph.tuning import PATCHES
from grouping.lift.fragments import Fragments
from grouping.retina import analyse
from grouping.spectral import units
from grouping.spectral.affinity import LARGEST, NEGLIGIBLE, fragment_affinity
from grouping.spectral.blocks import Entries
from grouping.spectral.solvers import top_eigenpairs
from grouping.spectral.units import decompose


def graph_of(masses, pairs, beliefs):
    """Lone points of these masses, with links between the ends in `pairs`."""
    count = len(masses)
    points = Points.of(np.c_[np.arange(count), np.zeros(count)], np.zeros(count), arc=masses)
    fragments, (a, b) = Fragments.apart("patches", points), np.reshape(pairs, (-1, 2)).T
    links = Links(a, b, 0 * a, np.ones(len(a)))
    return Graph(
        fragments, describe_ends(fragments, PATCHES), links, np.array(beliefs, float), PATCHES
    )


def chain(masses, beliefs):
    ends = [(2 * k + 1, (2 * k + 2) % (2 * len(masses))) for k in range(len(beliefs))]
    return graph_of(masses, ends, beliefs)


def dense(entries):
    return sparse.coo_array((entries.value, (entries.row, entries.column))).toarray()


@pytest.mark.parametrize("seed", range(5))
def test_on_a_tree_the_affinity_is_the_sum_over_every_walk(seed):
    rng = np.random.default_rng(seed)
    pairs = [(rng.integers(2 * k), 2 * k + rng.integers(2)) for k in range(1, 9)]
    degree = np.bincount(np.ravel(pairs))
    beliefs = [rng.uniform(0.6, 1) / degree[list(pair)].max() for pair in pairs]
    masses, chance = rng.uniform(1, 9, 9), np.eye(9)

    def walk(start, leaving, so_far):
        for pair, belief in zip(pairs, beliefs):
            if leaving in pair:
                entry = sum(pair) - leaving
                chance[start, entry // 2] += so_far * belief
                walk(start, entry ^ 1, so_far * belief)

    for end in range(18):
        walk(end // 2, end, 1.0)
    expected = np.sqrt(np.outer(masses, masses)) * chance * (chance > NEGLIGIBLE)
    found = fragment_affinity(graph_of(masses, pairs, beliefs))
    assert dense(found.entries) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("count", [2, 7, LARGEST + 1, 5000])
def test_a_sure_curve_is_one_unit_whose_eigenvalue_is_its_mass(count, closed):
    masses = np.random.default_rng(count).uniform(1, 5, count)
    found = decompose(chain(masses, np.ones(count - 1 + closed)))
    assert found.won.all()
    assert found.salience == pytest.approx(masses.sum(), rel=0.01)
    assert found.confidence == pytest.approx(1, abs=0.01)
    assert found.decomposition.affinity.nnz <= LARGEST**2


@pytest.mark.parametrize("belief", [0.6, 0.9])
def test_a_doubtful_link_between_equal_halves_has_its_closed_form(belief):
    found = decompose(chain([5, 5], [belief]))
    assert found.salience == pytest.approx(5 * (1 + belief), rel=1e-3)
    assert found.confidence == pytest.approx((1 + belief) / 2, rel=1e-3)


def test_a_light_fragment_that_hangs_by_a_doubtful_link_is_left_out():
    assert decompose(chain([9, 9, 1], [1, 0.7])).won.tolist() == [True, True]
    assert decompose(chain([9, 9, 1], [1, 0.15])).won.tolist() == [True, False]


def test_a_field_of_doubtful_links_costs_no_more_than_its_size():
    rng, count = np.random.default_rng(0), 3000
    pairs = np.concatenate([rng.permutation(2 * count).reshape(-1, 2) for _ in range(3)])
    found = decompose(graph_of(np.ones(count), pairs, rng.uniform(0, 0.33, len(pairs))))
    assert found.decomposition.affinity.nnz < LARGEST * count
    assert np.bincount(pairs[found.won].ravel(), minlength=1).max() <= 1


def test_the_components_together_are_solved_as_each_alone():
    rng = np.random.default_rng(0)
    blocks = [(lambda m: m + m.T)(rng.random((n, n))) for n in rng.integers(1, 40, 30)]
    order = rng.permutation(sum(map(len, blocks)))
    matrix = sparse.block_diag(list(map(sparse.coo_array, blocks)), "csr")[order][:, order].tocoo()
    component = np.repeat(np.arange(30), list(map(len, blocks)))[order]
    values, vector = top_eigenpairs(component, Entries(matrix.row, matrix.col, matrix.data))
    assert values == pytest.approx(np.array([np.linalg.eigvalsh(b)[-1] for b in blocks])[component])
    assert matrix @ vector == pytest.approx(values * vector)


@pytest.mark.parametrize(
    "run",
    [
        lambda: segment(scene().any(0)),
        lambda: segment(stimuli.kanizsa().image),
        lambda: segment(stimuli.tangle(noise=15).image),
        lambda: analyse(mask=scene().any(0)),
    ],
)
def test_other_eigenvectors_give_other_units(monkeypatch, run):
    def one_row_each(component, affinity):
        first = np.unique(component, return_index=True)[1]
        return np.ones(len(component)), np.isin(np.arange(len(component)), first) + 1e-6

    before = len(run().units)
    monkeypatch.setattr(units, "top_eigenpairs", one_row_each)
    assert len(run().units) > before


@pytest.mark.parametrize("method", ["two-level", "eigenvectors"])
def test_the_result_holds_the_matrix_and_the_vector_of_its_first_unit(method):
    result = segment(bar(0) | bar(70, length=150), method=method)
    used, first = result.decomposition, result.units[0]
    vector = used.vectors[:, [0]].toarray()[:, 0]
    assert used.affinity @ vector == pytest.approx(used.values[0] * vector, abs=1e-6)
    assert used.values[0] == pytest.approx(first.salience, rel=0.01)
    density = np.abs(vector / np.sqrt(used.mass))[used.row]
    assert np.abs(used.points.xy[density > density.max() / 2, 1] - 100).max() < 2


def test_confidence_is_about_the_share_of_a_unit_that_is_right():
    rng = np.random.default_rng(3)
    confidence, right, length = calibration([tangle(rng, 60 * (k % 2)) for k in range(24)])
    doubtful = confidence < 0.75
    for part in (doubtful, ~doubtful):
        stated, found = (np.average(v[part], weights=length[part]) for v in (confidence, right))
        assert stated == pytest.approx(found, abs=0.1)
    assert right[doubtful].mean() < right[~doubtful].mean() - 0.1


def test_the_published_pipeline_parts_a_disc_from_a_bar():
    y, x = np.indices((200, 260))
    image = (np.hypot(x - 70, y - 100) < 40) | (x > 200)
    points = grouping.lift_gradients(image)
    on_disc = points.xy[:, 0] < 150
    radial = (points.z - (70 + 100j)) * np.exp(-1j * points.theta)
    assert np.abs(radial.real[on_disc]).max() < 0.15 * 40  # θ is the tangent
    spectrum = grouping.leading_eigenpairs(
        grouping.point_affinity(points, reach=8), 2, normalised=True
    )
    labels = grouping.cluster_points(spectrum.vectors)
    assert ((labels == labels[on_disc][0]) == on_disc).all()
    first = segment(image, features="gradients").units[0]
    assert first.closed and first.length == pytest.approx(2 * np.pi * 40, rel=0.04)


@pytest.mark.parametrize("method", ["eigenvectors", "clustering"])
def test_vessels_takes_the_published_methods(method):
    retina = analyse(mask=bar(0) | bar(70, length=180), method=method)
    assert [junction["kind"] for junction in retina.junctions] == ["crossing"]
    assert retina.graph.decomposition.affinity.shape[0] == len(retina.graph.fragments.points)


def test_a_long_stretch_that_two_curves_share_is_in_both():
    shape, x = (260, 460), np.linspace(10, 450, 90)
    bow = 130 + 50 * np.sin(x / 70)
    apart = np.maximum(np.abs(x - 230) - 110, 0) ** 2 / 200
    ink = np.any([stroke(x + 1j * (bow + side * apart), 4, shape) for side in (1, -1)], axis=0)
    middle = 230 + 1j * (130 + 50 * np.sin(230 / 70))
    both = segment(ink).units
    assert [np.abs(unit.points @ (1, 1j) - middle).min() < 2 for unit in both] == [True, True]
