"""Vessels, junctions, trees and kinds of drawn eyes."""

from itertools import product

import cv2
import numpy as np
import pytest
from retina_support import DISC, DISC_RADIUS, WIDTHS, arc, eye, label_at, stroke
from sklearn.metrics import adjusted_rand_score

from grouping.core.runs import Runs
from grouping.retina import analyse, knudtson
from grouping.retina.lines import Lines
from grouping.retina.records import BOTH
from grouping.retina.signed import settle
from grouping.retina.trees import assemble_trees


@pytest.fixture(scope="module")
def retina():
    return analyse(eye().photo, eye().mask)


def row_at(retina, z):
    return retina.vessels[label_at(retina.labels, z) - 1]


def test_each_drawn_vessel_is_one_vessel_of_its_kind(retina):
    assert len(retina.vessels) == 15
    for line, kind in eye().trunks + eye().branches:
        assert label_at(retina.labels, line[80]) == label_at(retina.labels, line[-12]) > 0
        assert row_at(retina, line[80])["kind"] == kind
        assert row_at(retina, line[80])["kind_confidence"] > 0.6


def test_vessels_run_away_from_the_disc_and_branches_have_their_parents(retina):
    for unit in retina.units:
        start, end = unit.points[[0, -1]] @ [1, 1j]
        assert abs(start - DISC) < abs(end - DISC)
    for (trunk, _), (branch, _) in zip(eye().trunks, eye().branches):
        parent, child = row_at(retina, trunk[-12]), row_at(retina, branch[-12])
        assert (parent["parent"], parent["order"]) == (None, 0)
        assert (child["parent"], child["order"], child["tree"]) == (parent["id"], 1, parent["tree"])
        assert label_at(retina.trees, branch[-12]) == parent["tree"]


def test_junctions_are_typed_and_name_their_vessels(retina):
    assert [row["kind"] for row in retina.junctions] == ["bifurcation"] * 3 + ["crossing"] * 3
    for row in retina.junctions:
        a, b = (retina.vessels[row[name] - 1] for name in ("vessel_a", "vessel_b"))
        assert (a["kind"] == b["kind"]) == (row["kind"] == "bifurcation")
        at = retina.kinds[round(row["y"]), round(row["x"])]
        assert (at == BOTH) == (row["kind"] == "crossing")


def test_the_disc_calibres_and_density_are_those_drawn(retina):
    assert abs(retina.disc.z - DISC) < 3
    assert retina.disc.radius == pytest.approx(DISC_RADIUS, rel=0.08)
    assert retina.summary["crae_px"] == pytest.approx(knudtson(WIDTHS[::2], 0.88), rel=0.04)
    assert retina.summary["crve_px"] == pytest.approx(knudtson(WIDTHS[1::2], 0.95), rel=0.04)
    assert retina.summary["density"] == pytest.approx(
        eye().mask.sum() / eye().field.sum(), rel=0.02
    )
    assert retina.flags == ()


def test_a_mask_alone_gives_the_same_vessels_without_kinds(retina):
    alone, mask = analyse(mask=eye().mask), eye().mask
    assert adjusted_rand_score(alone.labels[mask], retina.labels[mask]) > 0.98
    assert {row["kind"] for row in alone.vessels} == {"unknown"}
    assert alone.summary["avr"] is alone.summary["disc_diameter_px"] is None
    assert abs(alone.disc.z - DISC) < DISC_RADIUS / 2


def test_given_maps_are_used_even_against_the_photograph():
    given = eye()
    swapped, half = given.av[..., ::-1], given.field & (np.arange(480) < 400)
    retina = analyse(given.photo, av=swapped, disc=np.roll(given.disc, 5, 1), fov=half)
    assert all(row_at(retina, line[80])["kind"] != kind for line, kind in given.trunks)
    assert (retina.disc.source, round(retina.disc.x)) == ("given", DISC.real + 5)
    assert not retina.mask[:, 400:].any()


def test_a_map_of_numbered_classes_is_read_like_one_of_colours():
    numbers = (eye().av > 0) @ np.array([1, 3, 2], np.uint8)
    assert analyse(av=numbers).vessels == analyse(mask=eye().av).vessels
    assert analyse(av=numbers, disc=eye().disc).summary["avr"] == pytest.approx(0.69, abs=0.03)


@pytest.mark.parametrize("degrees", [25, 50, 90])
def test_two_vessels_cross_once_at_their_angle(degrees):
    ways = 0.3, 0.3 + np.radians(degrees)
    lines = [arc(240 + 240j - 180 * np.exp(1j * way), way, 360) for way in ways]
    retina = analyse(mask=stroke(lines[0], 6) | stroke(lines[1], 5))
    (crossing,) = retina.junctions
    assert (crossing["kind"], len(retina.vessels)) == ("crossing", 2)
    assert crossing["angle_deg"] == pytest.approx(degrees, abs=7)


def test_a_vessel_that_passes_over_the_disc_is_two():
    through = stroke(arc(DISC - 21 * np.exp(0.1j), 0.1, 42), 5)
    retina = analyse(mask=eye().mask | through, disc=eye().disc)
    assert len({label_at(retina.labels, eye().trunks[k][0][-12]) for k in (0, 6)}) == 2


def test_a_short_gap_is_closed_and_a_long_one_only_by_a_faint_stretch():
    line = arc(30 + 200j, 0.1, 420, 0.2)
    short, long = (stroke(line[:700], 4) | stroke(line[700 + 4 * gap :], 4) for gap in (14, 50))
    (row,) = analyse(mask=short).vessels
    assert 0.95 < row["seen_share"] < 1
    assert len(analyse(mask=long).vessels) == 2
    faint = analyse(mask=np.maximum(long * 0.95, stroke(line, 4) * 0.35))
    assert len(faint.vessels) == 1


def test_a_branch_that_is_broken_off_keeps_its_parent():
    mask = stroke(arc(30 + 200j, 0, 420), 7) | stroke(arc(205 + 209j, 1.0, 150), 4)
    assert cv2.connectedComponents(mask.view(np.uint8))[0] == 3
    assert [row["parent"] for row in analyse(mask=mask).vessels] == [None, 1]


@pytest.mark.parametrize("move", [np.rot90, np.fliplr, lambda a: np.pad(a, 37)])
def test_turning_mirroring_and_padding_change_little(move):
    first, second = analyse(mask=eye().mask), analyse(mask=move(eye().mask))
    assert adjusted_rand_score(move(first.labels)[second.mask], second.labels[second.mask]) > 0.95
    for name in ("density", "fractal_dimension", "total_length_px", "width_px", "tortuosity"):
        assert second.summary[name] == pytest.approx(first.summary[name], rel=0.02)


def test_repeating_the_pixels_of_a_mask_only_scales_the_result(retina):
    large = analyse(*(image.repeat(2, 0).repeat(2, 1) for image in (eye().photo, eye().mask)))
    assert adjusted_rand_score(large.labels[::2, ::2][eye().mask], retina.labels[eye().mask]) > 0.98
    for name, factor in (("length_px", 2), ("width_px", 2), ("tortuosity", 1)):
        found, meant = (sorted(row[name] for row in one.vessels) for one in (large, retina))
        assert found == pytest.approx(factor * np.array(meant), rel=0.04)
    found, meant = (sorted(row["x"] for row in one.junctions) for one in (large, retina))
    assert found == pytest.approx(2 * np.array(meant) + 0.5, abs=3)
    assert large.units[0].points[0, 0] == pytest.approx(large.vessels[0]["start_x"])
    assert abs(large.disc.z - 2 * DISC) < 6


def test_three_times_the_size_scales_the_measures(retina):
    photo, mask = (
        cv2.resize(a, None, fx=3, fy=3) for a in (eye().photo, eye().mask * np.uint8(255))
    )
    large = analyse(photo, mask > 127).summary
    for name in ("vessels", "crossings", "avr", "fractal_dimension", "crae_px", "total_length_px"):
        factor = 3 if name.endswith("_px") else 1
        assert large[name] == pytest.approx(factor * retina.summary[name], rel=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_any_scribble_gives_tables_that_agree_with_the_labels(seed):
    rng = np.random.default_rng(seed)
    mask = np.zeros((160, 160), bool)
    for _ in range(rng.integers(1, 14)):
        start, length = rng.uniform(0, 160, 2) @ [1, 1j], rng.choice([1, 4, 30, 150])
        mask |= stroke(
            arc(start, rng.uniform(0, 7), length, rng.normal(0, 4)), rng.uniform(1, 7), 160
        )
    retina = analyse(mask=mask)
    ids = {row["id"] for row in retina.vessels}
    assert set(np.unique(retina.labels)) - {0} <= ids
    assert not retina.labels[~retina.mask].any()
    for row in retina.vessels:
        parent = retina.vessels[row["parent"] - 1] if row["parent"] else {**row, "order": -1}
        assert (row["order"], row["tree"]) == (parent["order"] + 1, parent["tree"])
    assert all({row["vessel_a"], row["vessel_b"]} <= ids for row in retina.junctions)


def test_beliefs_on_a_tree_equal_the_sum_over_all_labellings():
    rng = np.random.default_rng(0)
    a, b = np.arange(1, 7), np.array([0, 0, 1, 2, 2, 5])
    evidence, coupling = rng.normal(size=7), rng.normal(size=6)
    labels = np.array(list(product([-1, 1], repeat=7)))
    weight = np.exp(labels @ evidence + (labels[:, a] * labels[:, b]) @ coupling)
    found = settle(evidence, [(2 * a, 2 * b + 1, np.tanh(coupling))])
    np.testing.assert_allclose(np.tanh(found.fragment), weight @ labels / weight.sum(), atol=1e-6)


def test_a_doubtful_root_does_not_give_its_kind_to_its_branches():
    z = np.concatenate([np.arange(60), *(x + 1j * np.arange(2, 62) for x in (20, 40))])
    seen, ones, artery = np.ones(180, bool), np.ones(3), np.array([0.2, -1.5, -1.5])
    lines = Lines(Runs.of_sizes(np.full(3, 60)), z, 3.0 * seen, seen, seen, ones, ones, artery)
    lines, trees = assemble_trees(lines, None, 1.0, kinds_known=True)
    assert (lines.artery < 0).all() and trees.parent.tolist() == [-1, 0, 0]
