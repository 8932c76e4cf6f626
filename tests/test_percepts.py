"""What people see in the classic displays, from their pixels and with default options."""

import cv2
import numpy as np
import pytest
from drawing import arc, bar, stroke
from skimage import data

from benchmarks.settings import SETTINGS
from grouping import segment, stimuli
from grouping.stimuli.scores import near, overlap


@pytest.mark.parametrize(
    "display",
    [
        {"sides": 3},
        {"sides": 4, "turn": 23, "size": 160},
        {"sides": 5, "support": 0.35, "contrast": -0.4, "noise": 6},
        {"sides": 8, "size": 700},
        {"sides": 3, "support": 0.85},
        {"sides": 4, "mixed": True, "contrast": 0.6},
        {"sides": 3, "bulge": 20},
        {"sides": 4, "bulge": -20},
        {"sides": 4, "alternation": 20},
    ],
    ids=str,
)
def test_a_kanizsa_figure_lies_in_front_of_whole_discs(display):
    shown = stimuli.kanizsa(**display)
    figure, *discs = segment(shown.image).units
    assert figure.illusory and overlap(figure, shown.truth.curves[0]) > 0.9
    assert len(discs) == display["sides"]
    for disc in discs:
        radius = np.hypot(*(disc.points - disc.points.mean(0)).T)
        assert disc.closed and not disc.illusory and radius.std() < 0.05 * radius.mean()


def test_an_outline_triangle_is_completed_behind_the_figure():
    shown = stimuli.kanizsa(outline=True, support=0.45)
    figure, outline = segment(shown.image).units[:2]
    assert overlap(figure, shown.truth.curves[0]) > 0.9
    assert outline.kind == "line" and outline.closed and not outline.illusory


@pytest.mark.parametrize("sides", [3, 4, 5])
def test_inducers_turned_right_round_stay_pac_men(sides):
    units = segment(stimuli.kanizsa(sides=sides, control=True).image).units
    assert len(units) == sides
    assert all(unit.closed and unit.seen.all() for unit in units)


@pytest.mark.parametrize("lines", [4, 8, 16])
def test_spokes_induce_one_disc(lines):
    shown = stimuli.ehrenstein(lines=lines)
    (disc,) = (unit for unit in segment(shown.image).units if unit.kind == "induced")
    assert disc.id == 1 and disc.illusory and not disc.seen.any()
    assert overlap(disc, shown.truth.curves[0]) > 0.85


@pytest.mark.parametrize("turn", [0, 30])
def test_abutting_gratings_induce_their_border_and_do_not_cross_it(turn):
    shown = stimuli.abutting_grating(turn=turn)
    result = segment(shown.image)
    assert near(shown.truth.curves[0], result.units[:1], 3).mean() > 0.9
    assert all(unit.seen.all() for unit in result.units if unit.kind == "line")


@pytest.mark.parametrize("seed", range(4))
def test_a_tangle_induces_nothing(seed):
    units = segment(stimuli.tangle(seed=seed, noise=0, clutter=40).image).units
    assert {unit.kind for unit in units} == {"line"}


@pytest.mark.parametrize("field", [stimuli.gabor_path, stimuli.dash_path])
@pytest.mark.parametrize("bend", [15, 45])
def test_a_path_outranks_anything_in_its_foil(field, bend):
    shown = field(bend=bend, seed=3)
    path, chance = (
        segment(one.image).units[0] for one in (shown, field(bend=bend, seed=3, foil=True))
    )
    assert path.salience > chance.salience
    assert near(shown.truth.points, [path], 3).mean() > 0.7


@pytest.mark.parametrize(("size", "noise"), [(300, 0), (384, 8), (512, 8), (1024, 15), (2048, 0)])
def test_a_gabor_patch_is_one_point_at_any_size_and_in_noise(size, noise):
    shown = stimuli.gabor_path(size=size, noise=noise, seed=3)
    result = segment(shown.image)
    assert (result.features, len(result.points)) == ("patches", 256)
    assert near(shown.truth.points, result.units[:1], size / 170).mean() > 0.7


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image * np.linspace(0.55, 1, image.shape[1]),
        lambda image: cv2.GaussianBlur(image, (0, 0), 3),
        lambda image: cv2.rectangle(image, (3, 3), (396, 396), 0, 3),
    ],
    ids=["uneven light", "blur", "frame"],
)
def test_a_figure_survives_reproduction(spoil):
    shown = stimuli.kanizsa(size=400, contrast=1)
    assert overlap(segment(spoil(shown.image.copy())).units[0], shown.truth.curves[0]) > 0.9


@pytest.mark.parametrize("turn", [17, 34, 68, 85])
def test_a_large_figure_out_of_focus_closes(turn):
    shown = stimuli.kanizsa(size=2000, sides=3 + turn // 17 % 3, turn=turn)
    first = segment(cv2.GaussianBlur(shown.image, (0, 0), 10)).units[0]
    assert overlap(first, shown.truth.curves[0]) > 0.85


@pytest.mark.parametrize(("size", "blur"), [(300, 1.5), (400, 3), (1000, 3), (1000, 7)])
@pytest.mark.parametrize(("sides", "noise"), [(3, 0), (4, 2), (5, 0), (5, 2)])
def test_a_figure_closes_under_any_blur_that_leaves_its_corners(size, blur, sides, noise):
    shown = stimuli.kanizsa(size=size, sides=sides, turn=11 * sides, support=0.65, contrast=0.6)
    grain = np.random.default_rng(0).normal(0, noise, shown.image.shape)
    result = segment((cv2.GaussianBlur(shown.image, (0, 0), blur) + grain).round())
    assert result.features == "outlines" and overlap(result.units[0], shown.truth.curves[0]) > 0.85


@pytest.mark.parametrize("block", [2.5, 4.3, 9])
@pytest.mark.parametrize(("sides", "saved"), [(3, "grey"), (4, "two tones"), (5, "JPEG")])
def test_a_figure_closes_when_it_is_enlarged_into_blocks(block, sides, saved):
    shown = stimuli.kanizsa(size=200, sides=sides, turn=11 * sides, support=0.65)
    image = shown.image > 127 if saved == "two tones" else shown.image
    image = cv2.resize(image.astype(np.uint8), None, None, block, block, cv2.INTER_NEAREST_EXACT)
    if saved == "JPEG":
        image = cv2.imdecode(cv2.imencode(".jpg", image)[1], cv2.IMREAD_GRAYSCALE)
    assert overlap(segment(image).units[0], (shown.truth.curves[0] + 0.5) * block - 0.5) > 0.85


def test_a_figure_of_a_hundred_megapixels_closes():
    small = stimuli.kanizsa(size=2000, turn=10).image.astype(np.uint8)
    large = cv2.resize(small, (10_000, 10_000), interpolation=cv2.INTER_CUBIC) > 127
    assert segment(large).units[0].illusory


@pytest.mark.parametrize(
    ("size", "support", "blur", "turn"),
    [(1000, 0.68, 3, turn) for turn in (0, 25, 50, 95)] + [(300, 0.7, 1.5, 0), (300, 0.7, 1.5, 60)],
)
def test_a_large_blurred_inducer_is_no_ground_with_writing_on_it(size, support, blur, turn):
    shown = stimuli.kanizsa(size=size, turn=turn, support=support, contrast=1)
    assert segment(cv2.GaussianBlur(shown.image, (0, 0), blur)).features == "outlines"


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("control", [False, True])
def test_a_figure_is_found_in_any_setting_and_its_control_in_none(setting, control):
    display = {
        "sides": 3 + (setting != "with sides bent by 20°"),
        "size": 320,
        "turn": 17,
        "control": control,
    }
    image, outline = SETTINGS[setting](np.random.default_rng(1), display)
    best = max(overlap(unit, outline) for unit in segment(image).units[:6])
    assert best < 0.5 if control else best > 0.85


def test_line_ends_and_outlines_close_one_figure():
    solid, ringed = (stimuli.kanizsa(sides=4, arcs=arcs) for arcs in (0, 5))
    image = np.where(np.arange(512) < 256, solid.image, ringed.image)
    figure = segment(image).units[0]
    assert figure.illusory and overlap(figure, solid.truth.curves[0]) > 0.9
    assert (
        figure.seen[figure.points[:, 0] < 200].any()
        and not figure.seen[figure.points[:, 0] > 300].any()
    )


@pytest.mark.parametrize("size", [130, 400, 800])
@pytest.mark.parametrize("sides", [3, 4, 5])
def test_three_arcs_at_each_corner_are_enough_and_are_no_text(sides, size):
    shown = stimuli.kanizsa(sides=sides, arcs=3, size=size, turn=17, support=0.7)
    assert overlap(segment(shown.image).units[0], shown.truth.curves[0]) > 0.85


def test_dust_does_not_break_a_contour_of_line_ends():
    shown = stimuli.kanizsa(sides=4, arcs=5, contrast=1)
    image, outline = shown.image.copy(), shown.truth.curves[0]
    bare = cv2.erode(image, np.ones((25, 25))) > 200
    for x, y in np.rint(outline[:: len(outline) // 40]).astype(int):
        if bare[y, x]:
            image[y - 1 : y + 2, x - 1 : x + 2] = 0
    assert overlap(segment(image).units[0], outline) > 0.9


def test_one_picture_holds_lines_shapes_and_patches():
    lines = 255 * ~(bar(30, shape=(512, 260)) | bar(-40, shape=(512, 260)))
    parts = stimuli.kanizsa().image, lines, np.full((512, 60), 255), stimuli.dash_path().image
    units = segment(np.hstack(parts)).units
    assert units[0].illusory
    assert [unit.kind for unit in units].count("line") == 2
    assert sum(unit.kind == "patches" for unit in units) > 20


def test_an_outline_passes_behind_something_in_a_photograph():
    y, x = np.indices((300, 400))
    scene = np.where(np.hypot(x - 200, y - 150) < 100, 210.0, 90) + 0.25 * data.gravel()[:300, :400]
    scene[np.abs(x - 200) < 25] = 15
    result = segment(cv2.GaussianBlur(scene, (0, 0), 1), features="edges")
    rim = np.column_stack([arc(200 + 150j, 100).real, arc(200 + 150j, 100).imag])
    assert max(overlap(unit, rim) for unit in result.units[:4]) > 0.9


def test_text_neither_induces_contours_nor_joins_its_letters():
    page = data.page()[:140]
    ink = page < cv2.blur(page, (25, 25)) - 20.0
    ink[25:40] = False  # a broken rule, which is rightly joined
    result, letters = segment(ink), cv2.connectedComponents(ink.view(np.uint8))[1]
    assert "induced" not in {unit.kind for unit in result.units} and len(result.units) > 200
    under = [letters[tuple(np.rint(unit.points).astype(int).T[::-1])] for unit in result.units]
    assert np.mean([len(set(marks) - {0}) > 1 for marks in under]) < 0.01


def test_on_a_grey_page_only_a_broken_rule_is_joined():
    bridged = [unit for unit in segment(data.page()).units if np.count_nonzero(~unit.seen) > 3]
    assert all(np.ptp(unit.points[:, 1]) < 6 and unit.length > 80 for unit in bridged)


def test_no_contour_is_induced_across_lines_that_pass_unbroken():
    comb = np.any([stroke([x + 10j, x + 80j], 3, (200, 420)) for x in range(20, 140, 16)], axis=0)
    bars = np.any([stroke([x + 0j, x + 199j], 3, (200, 420)) for x in range(190, 240, 16)], axis=0)
    for image, joined in ((comb | comb[:, ::-1], True), (comb | comb[:, ::-1] | bars, False)):
        spans = [
            np.ptp(unit.points[:, 0]) for unit in segment(image).units if unit.kind == "induced"
        ]
        assert (max(spans) > 300) == joined


def test_a_print_is_found_in_a_large_photograph():
    display = {"sides": 4, "size": 320, "turn": 17, "control": False}
    image, outline = SETTINGS["as a print in a photograph"](np.random.default_rng(1), display)
    zoom = int(np.sqrt(5e6 / (image.shape[0] * image.shape[1]))) + 1
    units = segment(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)).units
    assert max(overlap(unit.scaled(1 / zoom), outline) for unit in units[:6]) > 0.85
