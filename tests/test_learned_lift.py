"""The shipped network, and the way from its evidence to fragments."""

import subprocess
import sys
from contextvars import copy_context

import cv2
import numpy as np
import pytest
from batch_support import save, table, vgroup
from drawing import agreement, arc, bar, photographed, scene, stroke
from scipy import ndimage
from scipy.special import logit
from skimage import data
from threadpoolctl import threadpool_limits

from grouping import InputError, Points, segment, stimuli
from grouping.core.runs import Runs
from grouping.core.threads import cores
from grouping.learn.targets import example_of
from grouping.lift import network, scenes
from grouping.lift.evidence import crests
from grouping.lift.painting import footprint_of
from grouping.lift.pyramid import _oversampling, halvings
from grouping.lift.scenes import odds_of_lines
from grouping.lift.strands import Strands, string_points
from grouping.stimuli.scores import near

Y, X = np.indices((200, 260))


def on_rough_ground(ink, noise=8, seed=0):
    stains = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=ink.shape), (0, 0), 14)
    return photographed(ink, noise, seed=seed) * (0.8 + 0.07 * stains / stains.std())


def straight(degrees, width=3.0, centre=47.3 + 48.6j):
    z = centre + np.arange(-40, 40, 0.5) * np.exp(1j * np.radians(degrees))
    return Points.of(np.c_[z.real, z.imag], np.full(len(z), np.radians(degrees)), width=width)


def crests_of(points):
    example = example_of(np.zeros((3, 96, 96)), points)
    return crests(logit(example.evidence.astype(float).clip(1e-6, 1 - 1e-6)), example.log_width)


@pytest.mark.parametrize("degrees", [0, 8, 44, 97, 152])
@pytest.mark.parametrize("width", [1.5, 12])
def test_the_crests_of_exact_evidence_are_the_line(degrees, width):
    found = crests_of(straight(degrees, width))
    offset = (found.z - (47.3 + 48.6j)) * np.exp(-1j * np.radians(degrees))
    inner = np.abs(offset.real) < 35
    assert np.abs(offset.imag[inner]).max() < 0.25
    assert np.abs(np.sin(found.theta[inner] - np.radians(degrees))).max() < 0.1
    assert found.width[inner] == pytest.approx(width, rel=0.01)
    assert found.strength[inner].min() > 0.85


@pytest.mark.parametrize("between", [40, 65, 90])
def test_lines_that_cross_are_two_whole_strands(between):
    strands = string_points(crests_of(Points.joined([straight(12), straight(12 + between)])))
    assert strands.runs.sum(strands.runs.steps(strands.points.z)) == pytest.approx([80, 80], abs=5)


def test_turning_an_example_turns_its_orientations_with_it():
    example = example_of(np.zeros((3, 96, 96)), straight(20))
    for seed in range(12):
        turned = example.turned(np.random.default_rng(seed))
        found = crests(logit(turned.evidence.astype(float).clip(1e-6, 1 - 1e-6)), turned.log_width)
        along = np.angle(found.z[np.abs(found.z - found.z[0]).argmax()] - found.z[0])
        assert np.median(np.abs(np.sin(found.theta - along))) < 0.06


@pytest.mark.parametrize("width", [2, 9, 30])
def test_a_footprint_is_the_pixels_within_half_a_width(width):
    z = 130 + 100j + 50 * np.exp(1j * np.arange(0, 2 * np.pi, 1 / 50))
    ring = Points.of(np.c_[z.real, z.imag], np.angle(z - (130 + 100j)) + np.pi / 2, width=width)
    ink, away = footprint_of(ring, X.shape).ink > 0, np.abs(np.hypot(X - 130, Y - 100) - 50)
    assert ink[away < width / 2 - 0.1].mean() > 0.99 and not ink[away > width / 2 + 0.1].any()


@pytest.mark.parametrize(
    "change", [np.asarray, np.negative, lambda i: (i * 16 + 900).astype(np.uint16)]
)
def test_crossing_curves_on_a_rough_ground_are_three_units(change):
    result = segment(change(on_rough_ground(scene().any(0))))
    assert (result.features, len(result.units), result.flags) == ("lines", 3, ())
    assert agreement(result.labels, scene()) > 0.95
    assert [unit.width for unit in result.units] == pytest.approx([5] * 3, rel=0.2)


def test_widths_from_a_pixel_to_a_tenth_of_the_picture_are_found_together():
    shape = (500, 600)
    widths, ink = (1.5, 6, 18, 50), np.zeros(shape, bool)
    for k, width in enumerate(widths):
        ink |= bar(5, width, 520, 300 + 1j * (50 + 120 * k), shape)
    found = sorted(unit.width for unit in segment(on_rough_ground(ink)).units)
    assert found == pytest.approx(widths, rel=0.25, abs=1)


def test_lines_of_both_signs_are_found_unless_one_is_asked_for():
    dark, bright = stroke(arc(130 + 300j, 250, 245, 295), 4), bar(8, 4, centre=130 + 150j)
    image = on_rough_ground(dark) + photographed(bright, paper=0, paint=90)
    assert len(segment(image).units) == 2
    for features, line in (("dark-lines", dark), ("bright-lines", bright)):
        result = segment(image, features=features)
        assert len(result.units) == 1 and (result.labels[line] == 1).mean() > 0.7


def test_a_line_of_colour_alone_is_found():
    image = np.where(bar(25, 6)[..., None], [180.0, 90, 120], [90, 180, 120])
    image += np.random.default_rng(0).normal(0, 14, image.shape)
    assert [unit.length for unit in segment(image).units] == pytest.approx([220], rel=0.06)


def test_lines_that_touch_side_by_side_are_two():
    image = np.full((*X.shape, 3), 200.0)
    x = np.linspace(15, 245, 60)
    apart = 4 + np.maximum(np.abs(x - 130) - 40, 0) ** 2 / 120
    for side, colour in ((-1, (190, 50, 40)), (1, (40, 70, 170))):
        image[stroke(x + 1j * (70 + x / 4 + side * apart), 8)] = colour
    image = cv2.GaussianBlur(image, (0, 0), 0.8) + np.random.default_rng(0).normal(
        0, 4, image.shape
    )
    assert [unit.width for unit in segment(image, features="lines").units] == pytest.approx(
        [8, 8], rel=0.25
    )


def test_text_a_scale_bar_and_the_edge_of_a_table_are_ground():
    image = on_rough_ground(stroke(arc(100 + 75j, 50), 4), noise=4)
    image[:, 215:] *= 0.45
    image[180:184, 20:90] = 255
    letters = np.zeros(X.shape, np.uint8)
    cv2.putText(letters, "wild type 20 um", (60, 165), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 255)
    (ring,) = segment(np.maximum(image, letters)).units
    assert ring.closed


def test_tiles_leave_no_seams(monkeypatch):
    image = on_rough_ground(scene().any(0))
    whole = segment(image)
    monkeypatch.setattr(network, "TILE", 96)
    tiled = segment(image)
    assert [u.length for u in tiled.units] == pytest.approx(
        [u.length for u in whole.units], rel=0.02
    )


def test_a_thin_line_alone_in_a_large_picture_is_found():
    image = np.random.default_rng(0).normal(100, 10, (1100, 1300))
    image[800:1000, 900:1160] += photographed(bar(33, 2), paper=0, paint=45)
    assert [unit.length for unit in segment(image).units] == pytest.approx([220], rel=0.08)


@pytest.mark.parametrize("spoil", ["hot pixel", "scale bar", "no data"])
@pytest.mark.parametrize("noise", [2, 12])
def test_a_few_extreme_pixels_change_nothing_else(spoil, noise):
    plain = (photographed(scene().any(0), noise) * 12).astype(np.float32)
    spoilt = plain.copy()
    where, value = {
        "hot pixel": (np.s_[10, 10], 65535),
        "scale bar": (np.s_[190:194, 170:250], 65535),
        "no data": (np.s_[:20, :20], -3.4e38),
    }[spoil]
    spoilt[where] = value
    before, after = segment(plain), segment(spoilt)
    assert (before.labels != after.labels).sum() < 0.02 * scene().any(0).sum()
    assert "left out" in after.flags[0] and not before.flags


def test_a_white_bar_does_not_hide_dim_lines_of_eight_bits():
    image = np.rint(photographed(scene().any(0), 1, paper=5, paint=25)).astype(np.uint8)
    image[190:194, 170:250] = 255
    assert agreement(segment(image).labels, scene()) > 0.95


def test_sparse_ink_on_slight_noise_is_not_extreme():
    image = bar(20, 3) + np.random.default_rng(0).normal(0, 0.003, X.shape)
    result = segment(image)
    assert (len(result.units), result.flags) == (1, ())


@pytest.mark.parametrize("features", ["auto", "mask", "lines", "edges", "patches", "gradients"])
@pytest.mark.parametrize("noise", [0, 12])
def test_what_lies_outside_the_region_has_no_effect(features, noise):
    image, region = photographed(scene().any(0), noise), np.hypot(X - 110, Y - 100) < 85
    other = np.where(region, image, np.random.default_rng(1).uniform(-500, 4000, X.shape))
    first, second = (segment(one, features=features, region=region) for one in (image, other))
    assert np.array_equal(first.labels, second.labels) and first.features == second.features
    assert first.units or features == "patches"


@pytest.mark.parametrize("side", [10, 25, 60])
def test_a_chessboard_gives_its_edges(side):
    result = segment((X // side + Y // side) % 2 > 0)
    xy = np.concatenate([unit.points for unit in result.units])
    assert {unit.kind for unit in result.units} == {"edge"}
    assert (np.abs((xy + 0.5 + side / 2) % side - side / 2).min(1) < 1.5).mean() > 0.9
    assert len(xy) > 0.6 * (259 // side * 200 + 199 // side * 260)


def test_a_fundus_photograph_gives_its_vessels():
    result = segment(cv2.resize(data.retina(), (700, 700), interpolation=cv2.INTER_AREA))
    assert result.features == "lines" and np.median(result.points.sign) < 0
    radius = np.hypot(*(np.concatenate([unit.points for unit in result.units]) - 350).T)
    assert len(radius) > 5000 and (radius > 343).mean() < 0.01


def test_noise_alone_has_no_units():
    assert not segment(np.random.default_rng(0).normal(size=(300, 400))).units


def test_sensitivity_moves_the_bar_both_ways():
    lengths = (8, 12, 18, 26, 40, 70, 130, 230)
    ink = np.any([bar(3, 3, n, 130 + 22j * (k + 1)) for k, n in enumerate(lengths)], axis=0)
    counts = [len(segment(on_rough_ground(ink), sensitivity=s).units) for s in (0.25, 1, 4)]
    assert counts[0] < counts[1] < counts[2]
    with pytest.raises(InputError, match="sensitivity"):
        segment(ink, sensitivity=0)


def test_doubtful_results_name_their_cause():
    dashes = [bar(37 * k, 4, 14, complex(20 + 36 * (k % 7), 20 + 32 * (k // 7))) for k in range(35)]
    image = on_rough_ground(np.any([*dashes, bar(0, 3, 100, 130 + 185j)], axis=0))
    assert "too faint or broken" in segment(image, features="lines", sensitivity=0.5).flags[0]
    assert "mostly specks" in segment(image, features="lines", sensitivity=8).flags[0]


def test_a_batch_flags_the_odd_one_out_and_has_the_same_bytes_for_any_jobs(tmp_path):
    for k in range(3):
        save(tmp_path / f"in/{k}.png", on_rough_ground(scene()[k], seed=k).astype(np.uint8))
    save(tmp_path / "in/mask.png", scene()[0])
    for jobs in (1, 2):
        run = vgroup("segment", tmp_path / "in", "-o", tmp_path / str(jobs), "--jobs", jobs)
    assert "1 of 4 images were not traced as lines" in run.stderr
    flags = [row["flags"] for row in table(tmp_path / "2/summary.csv")]
    assert flags == ["", "", "", "traced as mask, and most of the batch as lines"]
    for name in ("0/result.json", "1/labels.tif"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_a_mask_loads_no_network_and_lines_load_no_pytorch():
    script = (
        "import sys, numpy as np, grouping; grouping.segment(np.eye(40, dtype=bool));"
        "assert 'onnxruntime' not in sys.modules; grouping.segment(np.eye(40), features='lines');"
        "assert 'onnxruntime' in sys.modules and 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_data_bar_is_left_out_but_a_dark_part_of_the_picture_is_not():
    picture = np.rint(on_rough_ground(scene()[0])).astype(np.uint8)
    logo = np.where(stroke(arc(40 + 25j, 20), 3, (50, 260)), 255, 30).astype(np.uint8)
    result = segment(np.vstack([picture, logo]))
    assert len(result.units) == 1 and "last 50 rows" in result.flags[0]
    fading = (picture - np.clip(Y - 100, 0, None) * 4.0).clip(0) + photographed(
        stroke(arc(130 + 380j, 210, 245, 295), 3), paper=0, paint=150
    )
    result = segment(fading.clip(0, 255).astype(np.uint8))
    assert (len(result.units), result.flags) == (2, ())


def test_a_stubby_object_does_not_make_a_picture_one_of_lines():
    tones = np.where(X > 200, 0.3, 0.8).astype(np.float32)
    stubby, slender = (straight(0, width) for width in (20.0, 3.0))
    odds = [
        odds_of_lines(Strands(points, Runs.of_sizes(np.array([len(points)]))), tones, None)
        for points in (stubby, slender)
    ]
    assert odds[0] < 1 < odds[1]


def test_a_few_wires_on_a_busy_ground_are_no_scene():
    busy = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=X.shape), 2.5)
    tones = np.where(busy > 0, 0.2, 0.8).astype(np.float32)
    points = straight(0, 3.0)
    assert odds_of_lines(Strands(points, Runs.of_sizes(np.array([len(points)]))), tones, None) > 1


def spoilt_by(what):
    rng, ink = np.random.default_rng(0), scene().any(0)
    image = photographed(ink, paper=0, paint=100) + rng.normal(200, 6, ink.shape)
    if what == "hot pixels of every height":
        image[tuple(rng.integers(200, size=(2, 10)))] = np.linspace(300, 4095, 10)
    elif what == "blotches":
        image += 500 * cv2.GaussianBlur(rng.normal(size=ink.shape), (0, 0), 9)
    elif what == "a sheet":
        image = np.pad(1.8 * image, 60, constant_values=900)
    return image


@pytest.mark.parametrize("what", ["hot pixels of every height", "blotches", "a sheet"])
def test_lines_beside_something_bolder_are_not_taken_for_the_ground_of_a_drawing(what):
    result = segment(spoilt_by(what))
    assert (result.features, len(result.units)) == ("lines", 3)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_lines_that_lie_square_to_the_picture_are_lines(turn):
    ink = np.any([bar(0, 3, 300, 130 + 1j * row) for row in range(20, 200, 40)], axis=0)
    assert len(segment(turn(on_rough_ground(ink))).units) == 5


@pytest.mark.parametrize(("width", "step"), [(1, -80), (3, 60), (6, 80)])
def test_a_lone_crisp_line_along_a_row_is_a_line(width, step):
    image = np.random.default_rng(0).normal(128, 5, (200, 400))
    image[90 : 90 + width, 20:380] += step
    lengths = [unit.length for unit in segment(image, features="lines").units]
    assert lengths == pytest.approx([360], rel=0.05)


@pytest.mark.parametrize("tone", [0, 255])
def test_a_scale_bar_in_eight_bits_is_left_out_and_flagged(tone):
    picture = photographed(bar(25, centre=130 + 80j), noise=12).astype(np.uint8)
    picture[180:185, 160:240] = tone
    result = segment(picture)
    assert len(result.units) == 1 and not result.labels[178:187].any()
    assert "a scale bar was left out" in result.flags


def test_one_image_gives_the_same_on_any_number_of_cores():
    picture = np.tile(photographed(bar(25) | bar(-50), noise=14), (1, 7))
    found = []
    for count in (1, 3):
        context = copy_context()
        context.run(cores.set, count)
        found.append(context.run(segment, picture).labels)
    assert found[0].max() >= 14 and np.array_equal(*found)


def test_a_limit_of_one_thread_holds_for_opencv_too_during_the_call():
    class Watched:
        def __array__(self, dtype=None, copy=None):
            counts.append(cv2.getNumThreads())
            return np.eye(40, dtype=bool)

    counts, before = [], cv2.getNumThreads()
    cv2.setNumThreads(3)
    with threadpool_limits(1):
        segment(Watched())
    after = cv2.getNumThreads()
    cv2.setNumThreads(before)
    assert (set(counts), after) == ({1}, 3)


def test_an_enlarged_picture_keeps_its_faint_lines():
    shown = stimuli.tangle(size=384, noise=30, width=2, contrast=0.3)
    large = cv2.resize(shown.image, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    truth = 4 * np.concatenate(shown.truth.curves) + 1.5
    assert near(truth, segment(large).units[:8], 8).mean() > 0.88


@pytest.mark.parametrize(("times", "halved"), [(2, 1), (2.6, 1), (5, 2)])
def test_a_picture_that_was_enlarged_linearly_is_seen_at_about_its_own_size(times, halved):
    large = cv2.resize(data.gravel(), None, fx=times, fy=times) / np.float32(255)
    assert _oversampling([copy for copy, _ in halvings(large, None)]) == halved


def test_the_odds_of_lines_do_not_leap_where_a_scene_begins(monkeypatch):
    tones = cv2.circle(np.zeros((96, 96), np.float32), (48, 48), 30, 1, -1)
    line = Points.of([(x, 5) for x in range(90)], [0] * 90, strength=np.full(90, 0.5))
    strands = Strands(line, Runs.of_sizes(np.array([90])))
    odds = []
    for plain in np.linspace(0, 0.3, 100):
        monkeypatch.setattr(scenes, "PLAIN", plain)
        odds.append(scenes.odds_of_lines(strands, tones, None))
    finite = np.array(odds)[np.isfinite(odds)]
    assert len(finite) < len(odds) and finite[-1] > 10 * finite[0]


def test_one_sharp_line_keeps_a_soft_picture_at_its_full_size():
    soft = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(1000, 1000)), (0, 0), 5)
    line = cv2.line(np.zeros(soft.shape, np.uint8), (100, 200), (600, 500), 1)
    for contrast, halved in ((0, 1), (20, 0)):
        tones = (128 + 25 * soft / soft.std() + contrast * line).round().astype(np.float32)
        assert _oversampling([copy for copy, _ in halvings(tones / 255, None)]) == halved
