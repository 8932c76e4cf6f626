import json
import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from batch_support import table
from PIL import Image
from threadpoolctl import threadpool_limits

from grouping.core.records import Unit
from grouping.io import write_csv, write_labels, write_png, write_result
from grouping.plot.colours import PALETTE, colour_of, colours_apart
from grouping.plot.overlay import draw_overlay
from grouping.plot.strokes import strokes, svg_path
from grouping.plot.vectors import write_svg


def unit(points, seen=True, *, closed=False, illusory=False):
    points = np.array(points, float)
    seen = np.broadcast_to(seen, len(points))
    return Unit(1, 1.0, closed, points, seen, 1.0, None, 1.0, "edge", illusory)


SQUARE = [[100, 100], [400, 100], [400, 400], [100, 400]]


def test_labels_are_small_and_pillow_reads_them_as_int32(tmp_path):
    labels = np.diag(np.arange(300) * 1000)
    write_labels(tmp_path / "labels.tif", labels)
    with Image.open(tmp_path / "labels.tif") as image:
        assert np.array(image).dtype == np.int32
        assert np.array_equal(image, labels)
    assert (tmp_path / "labels.tif").stat().st_size < labels.size * 4 / 20


def test_labels_are_renumbered_without_a_second_image(tmp_path):
    labels = np.random.default_rng(0).integers(0, 3, (2001, 1000), np.int32)
    labels[1:-1] = 0
    tracemalloc.start()
    with threadpool_limits(1):
        write_labels(tmp_path / "trees.tif", labels, np.array([0, 7, 7]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    with Image.open(tmp_path / "trees.tif") as image:
        assert np.array_equal(image, 7 * (labels > 0))
    assert peak < labels.nbytes / 2


def test_png_keeps_colours_in_order(tmp_path):
    write_png(tmp_path / "a.png", np.array([[[1, 2, 3]]], np.uint8))
    with Image.open(tmp_path / "a.png") as image:
        assert image.getpixel((0, 0)) == (1, 2, 3)


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    cells = {
        "=1+1": "'=1+1",
        " @A1": "' @A1",
        "a;=1": "a;'=1",
        'a,"b"\nc': 'a,"b"\nc',
        "\udcff": "\\udcff",
        np.float32(-1.1): "-1.1",
        np.nan: "",
        None: "",
        np.True_: "true",
    }
    write_csv(tmp_path / "a.csv", ["cell"], [{"cell": cell} for cell in cells])
    assert [row["cell"] for row in table(tmp_path / "a.csv")] == list(cells.values())


def test_result_is_strict_json(tmp_path):
    one = unit([[0.123, 1], [2, 3]], [True, False])
    write_result(tmp_path / "r.json", [one], source="a", options={}, rows=[{"more": np.nan}])
    (read,) = json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)["units"]
    assert (read["points"], read["seen"], read["more"]) == (
        [[0.12, 1], [2, 3]],
        [True, False],
        None,
    )


def test_a_closed_unit_is_split_into_seen_and_completed_strokes():
    seen, completed = strokes(unit(SQUARE, [True, True, True, False], closed=True))
    assert [line.tolist() for line in seen] == [SQUARE[:3]]
    assert [line.tolist() for line in completed] == [[*SQUARE[2:], SQUARE[0]]]


def test_a_ring_keeps_its_shape_and_closes_as_a_path():
    turn = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    (ring,), _ = strokes(unit(50 * np.column_stack([np.cos(turn), np.sin(turn)]), closed=True))
    corners = np.array(svg_path([ring])[1:].split(), float).reshape(-1, 2)
    assert corners[0].tolist() == corners[-1].tolist()
    assert np.hypot(*((corners[1:] + corners[:-1]) / 2).T) == pytest.approx(50, abs=0.3)


def test_units_that_touch_differ_in_colour():
    lines = [[[0, 100 * row], [100, 100 * row]] for row in range(len(PALETTE))]
    lines.append([[100, 0], [200, 0]])  # carries on from the first, whose colour is next in turn
    units = [replace(unit(line), id=number) for number, line in enumerate(lines, 1)]
    *apart, last = colours_apart(units)
    assert tuple(apart) == PALETTE
    assert last != apart[0]


def test_svg_dashes_the_completed_part(tmp_path):
    write_svg(tmp_path / "a.svg", [unit(SQUARE, [True, True, False, True])], (500, 600))
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert root.get("viewBox") == "-0.5 -0.5 600 500"
    assert ["stroke-dasharray" in path.attrib for path in root[0]] == [False, True]


@pytest.mark.parametrize("ground", [np.uint8(0), np.uint16(4095), np.float64(0.5), np.True_])
def test_overlay_is_solid_where_seen_dashed_where_completed_and_tinted_inside(ground):
    figure = unit(SQUARE, [True, True, False, False], closed=True, illusory=True)
    picture = draw_overlay(np.full((500, 500), ground), [figure], numbered=0)
    drawn = (picture == colour_of(1)).all(axis=2)
    assert drawn[100, 100:400].all()
    assert 0.3 < drawn[400, 100:400].mean() < 0.8
    assert np.ptp(picture[250, 250]) > 30
    assert np.ptp(picture[50, 50]) == 0


@pytest.mark.parametrize(
    ("shape", "drawn"), [((1, 1), (480, 480)), ((1, 9600), (1, 2400)), ((600, 500, 3), (600, 500))]
)
def test_overlay_has_a_size_fit_to_look_at(shape, drawn):
    assert draw_overlay(np.zeros(shape, np.uint8), [unit([[0, 0]])]).shape == (*drawn, 3)
