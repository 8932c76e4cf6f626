import numpy as np
import pytest
from drawing import agreement, arc, bar, photographed, scene, stroke
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score

from grouping import InputError, Points, group_points, segment, stimuli
from grouping.core.choices import FEATURES, METHODS
from grouping.curves.bodies import are_tapered


@pytest.mark.parametrize("degrees", [15, 20, 30, 60, 90])
@pytest.mark.parametrize("width", [3, 7])
@pytest.mark.parametrize("turn", [0, 17])
def test_crossing_bars_stay_two(degrees, width, turn):
    layers = np.array([bar(turn + side * degrees / 2, width) for side in (-1, 1)])
    result = segment(layers.any(0))
    assert len(result.units) == 2
    assert agreement(result.labels, layers) > 0.9
    assert [unit.length for unit in result.units] == pytest.approx([220, 220], rel=0.05)


@pytest.mark.parametrize("twig", [6j, 10 + 14j, 30 + 25j, -25 + 50j])
def test_a_side_twig_does_not_split_a_curve(twig):
    curve = stroke(arc(130 + 190j, 120, 210, 330), 5)
    labels = segment(curve | stroke([130 + 70j, 130 + 70j + twig], 4)).labels
    assert (labels[curve] == 1).mean() > 0.97


def test_a_thin_line_crosses_a_thick_one():
    layers = np.array([bar(5, 15), bar(60, 2, length=180)])
    assert agreement(segment(layers.any(0)).labels, layers) > 0.95


def test_a_trunk_with_thin_twigs_is_one_line():
    trunk = stroke([20 + 100j, 180 + 100j], 12)
    ink = trunk | stroke([180 + 100j, 240 + 60j], 2) | stroke([180 + 100j, 240 + 140j], 2)
    assert np.bincount(segment(ink).labels[trunk]).max() > 0.95 * trunk.sum()


@pytest.mark.parametrize(("noise", "features"), [(8, "mask"), (16, "lines")])
def test_short_pieces_of_broken_curves_on_noisy_paper_are_joined(noise, features):
    result = segment(stimuli.tangle(size=300, count=3, noise=noise, seed=0).image)
    assert (result.features, len(result.units)) == (features, 3)


def test_a_broken_ring_is_completed_on_its_circle_and_gaps_stay_unlabelled():
    ink = np.any([stroke(arc(130 + 100j, 75, k, k + 105), 4) for k in (0, 120, 240)], axis=0)
    result = segment(ink)
    (ring,) = result.units
    assert ring.closed and 0.05 < 1 - ring.seen.mean() < 0.15
    assert np.hypot(*(ring.points - (130, 100)).T) == pytest.approx(75, abs=1.3)
    assert ring.length == pytest.approx(2 * np.pi * 75, rel=0.01)
    assert ((result.labels > 0) == ink).all()


@pytest.mark.parametrize("width", [2, 6])
def test_a_triangle_is_one_closed_unit_through_its_sharp_corners(width):
    (unit,) = segment(stroke([30 + 170j, 230 + 160j, 120 + 20j, 30 + 170j], width)).units
    assert unit.closed


def test_lines_side_by_side_are_not_joined_at_their_ends():
    assert len(segment(bar(0) | bar(0, centre=130 + 112j)).units) == 2


def test_the_line_on_top_owns_the_crossing():
    under, over = bar(20, 13), bar(-60, 13)
    image = np.zeros((*under.shape, 3), np.uint8)
    image[under], image[over] = (220, 60, 60), (60, 200, 220)
    seamed = over | (
        under & ~ndimage.binary_dilation(over) | under & (np.indices(over.shape).sum(0) % 3 > 0)
    )
    for picture in (image, seamed):
        labels = segment(picture).labels
        assert (labels[under & over] == np.bincount(labels[over]).argmax()).mean() > 0.9


def test_tapered_bodies_end_to_end_are_told_apart_by_the_size_of_the_others():
    y, x = np.indices((260, 260))

    def body(left, row):
        return ((y - row) / 5.5) ** 2 < np.sin(np.pi * np.clip((x - left) / 115, 0, 1)) - 1e-9

    layers = np.array(
        [body(15, 20), body(108, 20), *(body(20 + 25 * k, 65 + 40 * k) for k in range(5))]
    )
    assert agreement(segment(layers.any(0)).labels, layers) > 0.93


def test_lines_that_the_frame_cuts_to_a_point_are_not_bodies():
    lines = [bar(50, 9, 600, centre=x + 100j) for x in (40, 100, 160, 220)]
    assert not are_tapered(segment(np.any(lines, axis=0)).graphs[0])


CHANGES = {
    "quarter turn": (np.rot90, lambda labels: np.rot90(labels, -1)),
    "mirror": (np.fliplr, np.fliplr),
    "padding": (lambda ink: np.pad(ink, 31), lambda labels: labels[31:-31, 31:-31]),
    "inversion": (np.logical_not, np.asarray),
    "16 bits": (lambda ink: ink.astype(np.uint16) * 900 + 300, np.asarray),
    "colour": (lambda ink: np.where(ink[..., None], [0.1, 0.2, 0.8], 1.0), np.asarray),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("seed", range(3))
def test_a_maze_of_close_calls_is_decided_the_same_way(change, seed):
    noise = ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(size=(2, 200, 260)), (0, 9, 9)
    )
    ink, (there, back) = (np.abs(noise) < 0.1 * noise.std()).any(0), CHANGES[change]
    ink = np.pad(ink, 20)
    result = segment(ink)
    lines = np.isin(result.labels, [unit.id for unit in result.units if unit.kind == "line"])
    assert adjusted_rand_score(result.labels[lines], back(segment(there(ink)).labels)[lines]) > 0.95


@pytest.mark.parametrize("zoom", [1.5, 2, 2.4, 5])
def test_an_enlarged_picture_gives_the_same_units(zoom):
    ink = scene().any(0)
    labels = segment(
        ndimage.zoom(ink * 1.0, zoom, order=1, grid_mode=True, mode="nearest") > 0.5
    ).labels
    back = labels[tuple(((np.array(np.nonzero(ink)) + 0.5) * zoom).astype(int))]
    assert adjusted_rand_score(segment(ink).labels[ink][back > 0], back[back > 0]) > 0.95


def test_repeated_pixels_give_lengths_in_the_large_picture():
    (unit,) = segment(bar(30, 5, 160).repeat(3, 0).repeat(3, 1)).units
    assert (unit.length, unit.width) == pytest.approx((480, 15), rel=0.05)
    assert unit.points.mean(0) == pytest.approx([391, 301], abs=2.5)


@pytest.mark.parametrize("change", CHANGES)
def test_the_same_picture_gives_the_same_answer(change):
    ink, (there, back) = scene().any(0), CHANGES[change]
    labels = segment(ink).labels
    assert agreement(labels, scene()) > 0.97
    assert adjusted_rand_score(labels[ink], back(segment(there(ink)).labels)[ink]) > 0.95


def test_results_repeat_exactly_and_the_input_is_left_alone():
    image = photographed(scene().any(0), 12)
    before, first, second = image.copy(), segment(image), segment(image)
    assert (image == before).all() and (first.labels == second.labels).all()
    assert agreement(first.labels, scene()) > 0.95


def test_units_are_ranked_and_can_be_limited():
    ink = np.any([bar(0, length=40 * k, centre=130 + 35j * k) for k in range(1, 6)], axis=0)
    assert [round(unit.length / 40) for unit in segment(ink).units] == [5, 4, 3, 2, 1]
    assert segment(ink, top=2).labels.max() == 2
    assert len(segment(ink, min_length=100).units) == 3


@pytest.mark.parametrize("features", FEATURES)
def test_nothing_is_labelled_outside_the_region(features):
    region = np.indices((200, 260))[1] < 140
    labels = segment(photographed(scene().any(0)), features=features, region=region).labels
    assert not labels[~region].any()
    assert labels.any() or features in ("patches", "bright-lines")


def test_reach_decides_which_gaps_are_bridged():
    ink = bar(0, length=80, centre=70 + 100j) | bar(0, length=80, centre=185 + 100j)
    assert [len(segment(ink, reach=reach).units) for reach in (5, 80)] == [2, 1]


@pytest.mark.parametrize("kernel", ["fokker-planck", "sub-riemannian", "gabor"])
def test_oriented_kernels_resolve_crossings(kernel):
    assert agreement(segment(scene().any(0), kernel=kernel).labels, scene()) > 0.95


def test_a_kernel_of_ones_own_is_used():
    def nowhere(ahead, aside, turn):
        return 1.0 * (np.hypot(ahead, aside) < 0.11)

    ink = bar(0, length=80, centre=70 + 100j) | bar(0, length=80, centre=175 + 100j)
    assert len(segment(ink).units) == 1
    assert len(segment(ink, kernel=nowhere).units) == 2


def test_only_the_ratios_of_ones_own_kernel_matter():
    def saliences(scale):
        def kernel(ahead, aside, turn):
            return scale * np.exp(-np.hypot(ahead, aside) - 8 * aside**2 - 4 * turn**2)

        return [unit.salience for unit in segment(scene().any(0), kernel=kernel).units]

    assert saliences(1e-14) == pytest.approx(saliences(1))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "kernel", [lambda x, y, t: x * np.nan, lambda x, y, t: -1 - x * x, lambda x, y, t: 1.0]
)
def test_a_kernel_that_gives_no_weights_is_refused(kernel, method):
    with pytest.raises(InputError, match="the kernel must give"):
        segment(bar(0) | bar(60), kernel=kernel, method=method)


@pytest.mark.parametrize(
    "column", [{"strength": [1, np.nan]}, {"width": -1}, {"arc": [1, 2, 3]}, {"colour": [0, 1]}]
)
def test_points_with_an_unusable_column_are_refused(column):
    with pytest.raises(InputError, match=next(iter(column))):
        Points.of([[0, 0], [1, 0]], [0, 0], **column)


def test_points_may_have_several_orientations_at_one_place():
    xy = np.tile(np.c_[np.arange(40.0), np.zeros(40)], (3, 1))
    points = Points.of(xy, np.repeat([0, 1.3, 1.8], 40))
    along, *across = group_points(points).members.reshape(3, -1)
    assert (along == 1).all() and not np.any(np.equal(across, 1))


@pytest.mark.parametrize("method", ["eigenvectors", "clustering"])
@pytest.mark.parametrize("degrees", [35, 80])
def test_the_published_methods_part_two_bars(method, degrees):
    layers = np.array([bar(5), bar(5 + degrees, length=170)])
    result = segment(layers.any(0), method=method)
    assert len(result.units) == 2
    assert agreement(result.labels, layers) > 0.9
    assert sorted(unit.length for unit in result.units) == pytest.approx([170, 220], rel=0.06)


def test_clustering_gives_the_count_asked_for():
    assert len(segment(bar(0), method="clustering", units=3).units) == 3


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-3, 1, 50])
def test_given_points_group_in_any_unit(method, scale):
    t = np.delete(np.arange(-40.0, 40), [10, 11, 12]) + 0.3
    z = np.r_[t, t * np.exp(1j)] * scale
    theta, truth = np.repeat([0.0, 1.0], len(t)), np.repeat([0, 1], len(t))
    result = group_points(Points.of(np.c_[z.real, z.imag], theta), method=method)
    assert adjusted_rand_score(truth, result.members) > 0.94
    assert result.units[0].length == pytest.approx(79 * scale, rel=0.06)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_few_given_points(count):
    result = group_points(Points.of(np.arange(2.0 * count).reshape(-1, 2), np.full(count, 0.78)))
    assert result.members.tolist() == [count // 2] * count


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 2), (40, 40), (40, 40, 3)])
def test_a_blank_image_has_no_units(features, shape):
    result = segment(np.full(shape, 7, np.uint8), features=features)
    assert not result.units and result.labels.shape == shape[:2]


@pytest.mark.parametrize("seed", range(40))
def test_any_array_gives_labels_that_match_its_units(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 3, 9, 40, 90], 2).tolist() + [3] * (seed % 3 == 0)
    image = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 1, 4]))
    for pixels in (image, image > np.quantile(image, rng.random())):
        for features in ("auto", FEATURES[seed % len(FEATURES)]):
            result = segment(pixels, features=features, method=METHODS[seed % 5 % 3])
            assert result.labels.max() <= len(result.units)
            for unit in result.units:
                assert np.isfinite([unit.salience, unit.length, *unit.points.ravel()]).all()
                assert 0 <= unit.confidence <= 1


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.zeros(5), {}, "shape"),
        (np.zeros((0, 5)), {}, "no pixels"),
        ("image.png", {}, "array of numbers"),
        (bar(0), {"features": "blobs"}, "features must be one of"),
        (bar(0), {"reach": -1}, "reach"),
        (bar(0), {"top": 0}, "top"),
        (bar(0), {"units": 2}, "clustering"),
        (bar(0), {"region": np.ones((3, 3))}, "region"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(InputError, match=message):
        segment(image, **options)
