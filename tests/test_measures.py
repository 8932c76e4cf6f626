"""Measures of units, networks and whole images, on shapes whose values are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from drawing import arc, bar, glowing, stroke
from pytest import approx

import grouping
from grouping.core.records import Unit, as_xy
from grouping.core.stack import Calibration
from grouping.curves.measures import Measures


def measured(curves, closed=False, calibration=None):
    """Of exact curves, with no tracing."""
    units = [
        Unit(
            k + 1,
            1,
            closed,
            as_xy(z),
            np.ones(len(z), bool),
            1,
            3,
            1,
            "line",
            widths=0 * z.real + 3,
        )
        for k, z in enumerate(curves)
    ]
    return Measures(units, calibration or Calibration(), None, False, (0, 0), 10_000, 1.0)


@pytest.mark.parametrize("degrees", [0, 22.5, 67, 90, 140])
def test_a_straight_bar(degrees):
    result = grouping.segment(bar(degrees, length=150))
    (row,) = result.table
    assert row["end_to_end_px"] == approx(150, abs=3)
    assert row["tortuosity"] == approx(1, abs=0.004)
    assert abs((row["orientation_deg"] - degrees + 90) % 180 - 90) < 1
    assert row["max_curvature_per_px"] < 0.01
    assert (row["area_px2"], row["parent"], row["order"]) == (None, None, 0)
    assert result.summary["alignment"] > 0.99
    assert result.summary["length_density_per_px"] == approx(150 / 200 / 260, rel=0.03)


def test_a_semicircle_and_a_ring():
    (half,) = grouping.segment(stroke(arc(130 + 60j, 70, 0, 180), 5)).table
    assert half["tortuosity"] == approx(np.pi / 2, rel=0.02)
    assert half["curvature_per_px"] == approx(1 / 70, rel=0.05)
    assert half["max_curvature_per_px"] == approx(1 / 70, rel=0.35)
    (ring,) = grouping.segment(stroke(arc(130 + 100j, 50), 5), pixel_size_um=0.5).table
    assert ring["area_px2"] == approx(np.pi * 50**2, rel=0.02)
    assert ring["area_um2"] == approx(ring["area_px2"] / 4)
    assert ring["curvature_per_um"] == approx(1 / 25, rel=0.03)
    assert ring["end_to_end_px"] is ring["tortuosity"] is ring["orientation_deg"] is None


def test_pixels_that_are_not_square():
    turn = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    ellipse = 80 * np.cos(turn) + 40j * np.sin(turn)  # a circle of 80 µm, with pixels of 1 x 2
    scale = Calibration(1, 2)
    ring = measured([ellipse], True, scale).columns
    assert ring["length_um"] == approx(2 * np.pi * 80, rel=1e-3)
    assert ring["area_um2"] == approx(np.pi * 80**2, rel=1e-3)
    assert ring["max_curvature_per_um"] == approx(1 / 80, rel=0.02)
    steps = np.arange(99.0)
    lines = measured([steps + 0j, 200 + 1j * steps, (1 + 1j) * steps + 300], False, scale).columns
    assert lines["width_um"][:2] == approx([6, 3])
    assert lines["orientation_deg"] == approx([0, 90, np.degrees(np.arctan(2))], abs=0.01)


@pytest.mark.parametrize(("width", "blur"), [(3, 0.6), (4, 1.5), (5.5, 2), (9, 0.6), (9, 2.5)])
def test_width_and_orientation_in_a_field_do_not_follow_the_blur(width, blur):
    angles = np.radians([31, 25, 35, 29])
    ends = 80 * np.exp(1j * angles)[:, None] * [-1, 1]
    field = ends + 130 + 130j + 45j * np.exp(0.52j) * np.arange(-1.5, 2)[:, None]
    result = grouping.segment(glowing(field, width, blur, noise=0.04, shape=(260, 260)))
    assert [row["width_px"] for row in result.table] == approx([width] * 4, rel=0.08)
    assert result.summary["width_median_px"] == approx(width, rel=0.08)
    assert result.summary["orientation_deg"] == approx(30, abs=2)
    assert result.summary["alignment"] == approx(abs(np.exp(2j * angles).mean()), abs=0.01)


def test_lines_in_all_directions_are_not_aligned():
    spokes = [np.arange(60) * np.exp(1j * k * np.pi / 6) + 200 * k for k in range(6)]
    summary = measured(spokes).summary
    assert (summary["alignment"], summary["orientation_deg"]) == (approx(0, abs=1e-9), None)


def test_intensity_is_the_pictures_own_in_each_channel():
    picture = np.dstack([bar(20) * level for level in (200, 120, 40)]).astype(np.uint8)
    result = grouping.segment(picture)
    assert [result.table[0][f"intensity_{c}"] for c in ("red", "green", "blue")] == [200, 120, 40]
    assert result.units[0].intensities.shape == (len(result.units[0].points), 3)


@pytest.mark.parametrize("flip", [np.s_[:, :], np.s_[::-1, ::-1]])
def test_branches_are_told_from_crossings_and_have_their_parents(flip):
    trunk, branch, twig = [20 + 150j, 240 + 150j], [70 + 150j, 130 + 20j], [105 + 75j, 180 + 75j]
    other = [200 + 100j, 215 + 190j]
    ink = sum(stroke(*line) for line in ((trunk, 7), (branch, 5), (twig, 3), (other, 5)))
    result = grouping.segment(ink[flip] > 0)
    a, b, c, d = (
        result.labels[flip][y, x] for x, y in ((30, 150), (120, 42), (160, 75), (203, 118))
    )
    family = {row["id"]: (row["parent"], row["order"]) for row in result.table}
    assert family == {a: (None, 0), b: (a, 1), c: (b, 2), d: (None, 0)}
    found = {(j["kind"], j["unit_a"], j["unit_b"]): j["angle_deg"] for j in result.junctions}
    truth = {("branch", a, b): 65.2, ("branch", b, c): 65.2, ("crossing", *sorted([a, d])): 80.5}
    assert found == approx(truth, abs=4)
    assert [result.summary[name] for name in ("branches", "crossings", "ends")] == [2, 1, 6]


def chains(persistence, count, seed=0):
    turns = np.random.default_rng(seed).normal(0, persistence**-0.5, (count, 400))
    return np.cumsum(np.exp(1j * np.cumsum(turns, 1)), 1)


@pytest.mark.parametrize("persistence", [40, 300])
def test_persistence_length_of_worm_like_chains_through_noise(persistence):
    z = chains(persistence, 60)
    z = z + np.random.default_rng(1).normal(0, 0.1, (*z.shape, 2)) @ (1, 1j)
    length, _ = measured(z).geometries["px"].persistence()
    assert length == approx(persistence, rel=0.15)


def test_no_persistence_length_where_the_curves_do_not_allow_one():
    arcs = [400 * np.exp(1j * np.arange(400) / 400)] * 30
    for curves, why in ((arcs, "worm-like"), (chains(40, 1), "too few")):
        length, reason = measured(curves).geometries["px"].persistence()
        assert np.isnan(length) and why in reason


def test_a_result_goes_into_pandas_and_napari():
    result = grouping.segment(bar(0, centre=130 + 20j) | stroke(arc(130 + 120j, 50), 5))
    frame = pd.DataFrame(result.table)
    assert list(frame.id) == [1, 2] and frame.length_px.dtype == frame.area_px2.dtype == float
    assert list(frame.length_px) == approx([unit.length for unit in result.units])
    ring, line = result.shapes["data"]
    assert line[:, 0] == approx(20, abs=0.6)  # rows first
    assert (ring[0] == ring[-1]).all()
    assert len(pd.DataFrame(result.shapes["features"])) == 2


def test_nothing_has_no_rows_but_all_columns():
    empty, full = (grouping.segment(image, pixel_size_um=2) for image in (bar(0) * 0, bar(0)))
    assert empty.table == empty.junctions == []
    assert list(empty.measures.columns) == list(full.table[0])
    assert list(empty.summary) == list(full.summary)
    assert replace(full, units=()).summary["mean_width_um"] is None


def test_an_induced_contour_is_no_fibre():
    comb = np.any([stroke([x + 0j, x + 80j], 3) for x in range(20, 250, 16)], axis=0)
    result = grouping.segment(comb)
    assert "induced" in {unit.kind for unit in result.units}
    assert result.summary["alignment"] == approx(1, abs=0.01)
    assert result.summary["total_length_px"] == approx(15 * 80, rel=0.05)


def test_twigs_of_two_branches_are_not_joined_across_the_ground():
    limbs = [20 + 110j, 200 + 110j], [70 + 110j, 150 + 30j], [110 + 70j, 110 + 15j]
    ink = np.any([stroke(limb, 4) for limb in (*limbs, [120 + 110j, 165 + 188j])], axis=0)
    assert sorted(row["order"] for row in grouping.segment(ink).table) == [0, 1, 1, 2]
