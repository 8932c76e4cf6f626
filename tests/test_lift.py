import cv2
import numpy as np
import pytest
from drawing import agreement, arc, bar, photographed, scene, stroke
from scipy import ndimage
from skimage import data
from skimage.measure import euler_number

from grouping import InputError, segment, stimuli
from grouping.lift import masks
from grouping.lift.blocks import without_blocks
from grouping.lift.choose import lift
from grouping.lift.drawing import Drawing
from grouping.lift.skeleton import padded_depth
from grouping.lift.thinning import thin

Y, X = np.indices((200, 260))


def points_of(image, **options):
    return next(one.fragments.points for one in lift(image, **options) if len(one.fragments))


@pytest.mark.parametrize("seed", range(8))
def test_thinning_keeps_topology_and_every_pixel_stays_in_its_piece(seed):
    noise = np.random.default_rng(seed).normal(size=(70, 90))
    mask = ndimage.gaussian_filter(noise, seed / 2) > 0
    padded = np.pad(mask, 1).astype(np.uint8)
    thinned = thin(padded, np.flatnonzero(padded), padded_depth(mask)[padded > 0])
    line = np.zeros_like(padded)
    line.flat[thinned.centre] = 1
    piece, count = ndimage.label(padded, np.ones((3, 3)))
    assert ndimage.label(line, np.ones((3, 3)))[1] == count
    assert euler_number(line, 2) == euler_number(padded, 2)
    assert (piece.flat[thinned.pixels] == piece.flat[thinned.centre[thinned.owner]]).all()


@pytest.mark.parametrize("degrees", [7, 22.5, 45, 80])
@pytest.mark.parametrize("width", [4, 11])
def test_a_bar_has_its_angle_width_and_length(degrees, width):
    result = segment(bar(degrees, width, length=160))
    (unit,) = result.units
    assert unit.length == pytest.approx(160, rel=0.04)
    assert unit.width == pytest.approx(width, abs=0.6)
    doubled = np.exp(2j * (result.points.theta - np.radians(degrees))).mean()
    assert abs(np.angle(doubled)) < 0.03


def test_pinholes_and_a_ragged_border_change_nothing():
    layers, rng = np.array([bar(20, 13), bar(-50, 13)]), np.random.default_rng(0)
    ink = layers.any(0)
    border = ink ^ ndimage.binary_erosion(ink)
    result = segment(ink & (rng.random(ink.shape) > np.where(border, 0.4, 0.03)))
    assert len(result.units) == 2
    assert agreement(result.labels, layers) > 0.95


@pytest.mark.parametrize("features", ["auto", "edges"])
@pytest.mark.parametrize("sign", [1, -1])
def test_an_edge_has_its_sign_and_subpixel_place(features, sign):
    radius = np.hypot(X - 120.3, Y - 95.6)
    points = points_of(sign * np.clip(50.4 - radius + 0.5, 0, 1), features=features)
    outward = points.z - (120.3 + 95.6j)
    assert np.abs(np.abs(outward) - 50.4).mean() < 0.3
    brighter = points.sign * 1j * np.exp(1j * points.theta)
    assert (sign * (brighter * np.conj(outward)).real < 0).mean() > 0.98


def test_an_edge_of_colour_alone_is_found():
    image = np.where((X < 130)[..., None], [200, 80, 110], [80, 200, 110]).astype(np.uint8)
    first = segment(image, features="edges").units[0]
    assert first.length > 160
    assert first.points[:, 0] == pytest.approx(129.5, abs=1)


def test_the_border_of_a_texture_outranks_the_edges_within_it():
    rng = np.random.default_rng(1)
    grain = ndimage.gaussian_filter(rng.normal(size=X.shape), 1) * 0.5
    inside = np.hypot(X - 130, Y - 100) < 60
    first = segment(np.where(inside, 0.55 + grain, 0.4), features="edges").units[0]
    assert np.median(np.abs(np.hypot(*(first.points - (130, 100)).T) - 60)) < 2
    assert first.length > 100


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (scene().any(0), "mask"),
        (photographed(scene().any(0)), "mask"),
        (photographed(scene().any(0), 14), "lines"),
        (255 - photographed(scene().any(0), 14), "lines"),
        (photographed(scene().any(0), 2) * (0.4 + X / 400), "mask"),
        (photographed(scene().any(0), 2) * (0.7 + np.sin(X / 25) / 8), "lines"),
        (np.hypot(X - 90, Y - 90) < 40, "outlines"),
        (stimuli.gabor_path().image, "patches"),
        (stimuli.dash_path().image, "patches"),
        (data.astronaut()[::2, ::2], "edges"),
        (data.camera()[::2, ::2], "edges"),
    ],
)
def test_the_lift_is_read_off_the_image(image, expected):
    assert segment(image).features == expected


def test_a_line_that_touches_a_filled_shape_stays_a_line():
    result = segment((np.hypot(X - 60, Y - 100) < 35) | stroke([60 + 100j, 240 + 60j], 3))
    assert sorted((unit.kind, unit.closed) for unit in result.units) == [
        ("edge", True),
        ("line", False),
    ]


def test_a_silhouette_keeps_its_limbs():
    result = segment(data.horse())
    assert result.features == "outlines"
    assert sum(unit.seen.sum() for unit in result.units[:3]) > 1500


def test_thick_and_thin_lines_are_both_found_in_noise():
    layers = np.array([bar(10, 3), bar(70, 9, length=180)])
    assert agreement(segment(photographed(layers.any(0), 12)).labels, layers) > 0.9


def test_a_faint_crooked_line_on_a_rough_ground_comes_first():
    rng = np.random.default_rng(2)
    x = np.linspace(10, 250, 30)
    crack = stroke(x + 1j * (100 + np.cumsum(rng.normal(0, 2.5, 30))), 2.5)
    result = segment(photographed(crack, 22, paper=140, paint=85))
    near = cv2.dilate(crack.view(np.uint8), np.ones((5, 5))) > 0
    assert near[result.labels == 1].mean() > 0.9
    assert result.units[0].length > 150


def test_texture_too_intricate_to_trace_is_not_traced(monkeypatch):
    monkeypatch.setattr(masks, "MOST_PIECES", 100)
    salt = np.random.default_rng(0).random((120, 120)) < 0.1
    assert "mask" not in segment(salt).features
    with pytest.raises(InputError, match="too much texture"):
        segment(salt, features="mask")


def test_gabor_features_find_a_ring():
    first = segment(photographed(stroke(arc(130 + 100j, 70), 3)), features="gabor").units[0]
    assert first.closed
    assert first.length == pytest.approx(2 * np.pi * 70, rel=0.03)


def test_lines_that_cover_much_of_the_image_are_not_taken_for_its_ground():
    mortar = data.brick() > 150
    result = segment(data.brick())
    assert (result.labels[mortar] > 0).mean() > 0.7
    assert {unit.kind for unit in result.units} == {"line"}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image.repeat(4, 0).repeat(4, 1),
        lambda image: 2.5 * image - 1.5 * cv2.GaussianBlur(image, (0, 0), 4),
    ],
    ids=["coarse pixels", "sharpened"],
)
def test_the_fringe_of_a_line_is_no_line(spoil):
    ink = cv2.circle(np.zeros((800, 800), np.uint8), (400, 400), 300, 255, 24)
    image = cv2.resize(ink, (200, 200), interpolation=cv2.INTER_AREA).astype(np.float32)
    (ring,) = segment(spoil(image)).units
    assert ring.closed


def test_a_faint_line_keeps_its_ink_between_bold_ones():
    bold, faint = bar(0, 9) | bar(0, 9, centre=130 + 120j), bar(80, 3)
    result = segment(np.maximum(bold, 0.3 * faint))
    clear = faint & (cv2.dilate(bold.view(np.uint8), np.ones((5, 5))) == 0)
    assert len(result.units) == 3 and result.labels[clear].all()


@pytest.mark.parametrize("tips", [5, 8, 12])
def test_the_corners_of_a_star_are_not_taken_for_steps(tips):
    z = np.tile([400, 260], tips) * np.exp(1j * (np.arange(2 * tips) * np.pi / tips + 0.2))
    corners = np.rint(500 + np.column_stack([z.real, z.imag])).astype(np.int32)
    star = lift(cv2.fillPoly(np.zeros((1000, 1000), np.uint8), [corners], 1))[-1].fragments
    assert len(star.centre) == 2 * tips and star.grain < 1.5


def test_blocks_are_smoothed_as_by_interpolation_and_shapes_are_not():
    small = np.random.default_rng(0).random((40, 50), np.float32)
    smooth = without_blocks(small.repeat(5, 0).repeat(7, 1))
    assert np.abs(smooth - cv2.resize(small, (350, 200)))[5:-5, 7:-7].max() < 1e-4
    grid = (np.arange(600) % 20 < 4) + 0.5 * (np.arange(600)[:, None] % 30 < 4)
    assert without_blocks(grid) is grid and without_blocks(small) is small


@pytest.mark.parametrize("gamma", [0.45, 1])
def test_a_hairline_stays_whole_whatever_its_gamma(gamma):
    paper = cv2.circle(np.full((1600, 1600), 255, np.uint8), (800, 800), 600, 0, 7)
    light = cv2.resize(paper, (200, 200), interpolation=cv2.INTER_AREA) / 255
    result = segment(light**gamma)
    assert [unit.closed for unit in result.units] == [True]
    assert cv2.connectedComponents((result.labels > 0).view(np.uint8))[0] == 2


def test_a_hairline_keeps_the_ink_where_it_fades():
    contrast = np.zeros((20, 200), np.float32)
    contrast[10] = 0.72 + 0.28 * np.cos(np.arange(200) / 2)
    assert Drawing(contrast > 0, contrast=contrast).without_fringes().ink[10].all()
