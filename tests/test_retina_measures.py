"""Measurements against shapes whose size is known in closed form."""

import numpy as np
import pytest
from retina_support import arc, stroke

from grouping.retina import analyse, knudtson
from grouping.retina.summary import fractal_dimension

ANGLES = np.radians([7, 22.5, 45, 100, 203])
MIDDLE = 240.3 + 240.1j


def centred(z):
    return z - z.mean() + MIDDLE


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize(("sweep", "width"), [(0, 4.4), (np.pi / 2, 9), (np.pi, 13)])
def test_an_arc_has_its_length_width_tortuosity_and_curvature(angle, sweep, width):
    (row,) = analyse(mask=stroke(centred(arc(0, angle, 320, sweep)), width)).vessels
    assert row["length_px"] == pytest.approx(320, rel=0.02)
    assert row["width_px"] == pytest.approx(width, rel=0.05 if angle != np.pi / 4 else 0.1)
    assert row["tortuosity"] == pytest.approx(1 / np.sinc(sweep / 2 / np.pi), rel=0.01)
    assert row["curvature_per_px"] == pytest.approx(sweep / 320, abs=0.0012)
    assert row["tortuosity_density_per_px"] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("angle", ANGLES)
def test_four_half_circles_have_grisans_density(angle):
    turns = np.tile(np.r_[np.linspace(-1, 1, 400), np.linspace(1, -1, 400)], 2) * np.pi / 2
    (row,) = analyse(mask=stroke(centred(np.cumsum(np.exp(1j * (angle + turns))) / 4), 5)).vessels
    assert row["tortuosity_density_per_px"] == pytest.approx(3 * (np.pi / 2 - 1) / 400, rel=0.08)
    assert row["curvature_per_px"] == pytest.approx(np.pi / 100, rel=0.12)


@pytest.mark.parametrize("angle", ANGLES + 0.05)
@pytest.mark.parametrize("opening", [45, 75])
def test_a_bifurcation_has_its_angle_and_width_ratios(angle, opening):
    arms = ((angle + np.pi, 10), (angle, 9), (angle + np.radians(opening), 6))
    mask = np.any([stroke(arc(MIDDLE, way, 170), width) for way, width in arms], axis=0)
    retina = analyse(mask=mask)
    (fork,) = retina.junctions
    assert (fork["kind"], fork["vessel_a"], fork["vessel_b"]) == ("bifurcation", 1, 2)
    assert abs(complex(fork["x"], fork["y"]) - MIDDLE) < 10
    assert fork["angle_deg"] == pytest.approx(opening, abs=4)
    assert fork["width_ratio"] == pytest.approx(6 / 9, rel=0.08)
    assert fork["area_ratio"] == pytest.approx((81 + 36) / 100, rel=0.12)
    assert retina.vessels[1]["width_px"] == pytest.approx(6, rel=0.04)


def test_a_ring_has_no_tortuosity():
    (row,) = analyse(mask=stroke(centred(arc(0, 0, 600, 2 * np.pi)), 5)).vessels
    assert row["tortuosity"] is None
    assert row["length_px"] == pytest.approx(600, rel=0.02)


def test_knudtson_by_hand():
    first = [0.88 * np.hypot(*pair) for pair in ((10, 5), (9, 6), (8, 7))]
    expected = 0.88 * np.hypot(0.88 * np.hypot(first[0], first[2]), first[1])
    assert knudtson([7, 1, 10, 5, 9, 6, 8, 2], 0.88) == pytest.approx(expected)


def test_fractal_dimensions_of_a_line_a_plane_and_sierpinskis_triangle():
    y, x = np.mgrid[:512, :512]
    z = (x + 1j * y).ravel()
    assert fractal_dimension(arc(0, 0.4, 500), 512) == pytest.approx(1, abs=0.05)
    assert fractal_dimension(z, 512) == pytest.approx(2, abs=0.1)
    assert fractal_dimension(z[(x & y).ravel() == 0], 512) == pytest.approx(np.log2(3), abs=0.08)


def test_a_pixel_size_scales_lengths_and_divides_curvatures():
    retina = analyse(mask=stroke(centred(arc(0, 1, 300, 2)), 6), pixel_size_um=5)
    row = retina.vessels[0]
    assert row["length_um"] == pytest.approx(5 * row["length_px"])
    assert row["curvature_per_um"] == pytest.approx(row["curvature_per_px"] / 5)
    assert retina.summary["width_um"] == pytest.approx(30, rel=0.03)
    assert retina.summary["crae_um"] is None
