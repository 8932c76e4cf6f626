import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import label, map_coordinates

from grouping import InputError, Unit, stimuli
from grouping.stimuli.records import LIMITS
from grouping.stimuli.scores import figure_strength, near, overlap, two_choice

DISPLAYS = [getattr(stimuli, name) for name in stimuli.__all__ if name.islower()]
SAMPLES = Path(__file__).parents[1] / "samples"


def ink(display):
    return 1 - display.image / 255


def ink_at(display, xy):
    return map_coordinates(ink(display), np.transpose(xy)[::-1], order=1)


def loop(points, salience=1.0, closed=True):
    points = np.array(points, float)
    return Unit(1, salience, closed, points, np.ones(len(points), bool), 1, None, 1, "edge")


@pytest.mark.parametrize("draw", DISPLAYS)
def test_its_parameters_draw_a_display_again_and_the_seed_changes_it(draw):
    display = draw(size=128, noise=5, seed=3)
    assert display.image.dtype == np.uint8 and display.image.shape == (128, 128)
    assert np.array_equal(draw(**display.parameters).image, display.image)
    assert not np.array_equal(draw(size=128, noise=5, seed=4).image, display.image)


@pytest.mark.parametrize("draw", DISPLAYS)
def test_negative_contrast_gives_the_negative(draw):
    dark, light = (draw(size=128, noise=0, contrast=c).image.astype(int) for c in (0.8, -0.8))
    assert np.ptp(dark) > 100 and np.abs(dark + light - 255).max() <= 1


@pytest.mark.parametrize("draw", DISPLAYS)
def test_each_parameter_works_at_its_limits_and_is_refused_past_them(draw):
    base = {"size": 64} | ({"sides": 4} if draw is stimuli.kanizsa else {})
    for name in set(draw(**base).parameters) & set(LIMITS):
        low, high = LIMITS[name]
        for bad in (low - 1, high + 1, float("nan"), "3"):
            with pytest.raises(InputError, match=name):
                draw(**base | {name: bad})
        for good in (low,) if name == "size" else (low, high):
            room = {"width": {"period": 200}, "period": {"width": 1}}.get(name, {})
            display = draw(
                **base | {name: good} | (room if draw is stimuli.abutting_grating else {})
            )
            assert all(np.isfinite(curve).all() for curve in display.truth.curves)


def test_impossible_displays_are_refused():
    with pytest.raises(InputError, match="even number"):
        stimuli.kanizsa(alternation=5)
    with pytest.raises(InputError, match="period"):
        stimuli.abutting_grating(period=6, width=4)
    for border in ("star", np.ones(9)):
        with pytest.raises(InputError, match="mask"):
            stimuli.abutting_grating(border=border)


@pytest.mark.parametrize("sides, support", [(3, 0.4), (4, 0.7), (5, 0.9)])
def test_inducers_have_the_area_and_the_support_that_was_asked_for(sides, support):
    display = stimuli.kanizsa(sides=sides, support=support, turn=17)
    corners = display.truth.points
    radius = support * np.hypot(*(corners[0] - corners[1])) / 2
    notched = np.pi * radius**2 * (1 - (sides - 2) / (2 * sides))
    assert ink(display).sum() == pytest.approx(sides * notched, rel=0.003)
    # The outline halves the pixels of a lip, and runs on blank paper elsewhere.
    assert 2 * ink_at(display, display.truth.curves[0]).mean() == pytest.approx(support, abs=0.02)


@pytest.mark.parametrize("bent", [{"alternation": 12}, {"bulge": -12}, {"misalignment": 12}])
def test_a_bent_outline_still_follows_the_lips(bent):
    display = stimuli.kanizsa(sides=4, support=0.5, **bent)
    along = ink_at(display, display.truth.curves[0])
    assert np.mean(np.abs(along - 0.5) < 0.1) == pytest.approx(0.5, abs=0.04)


def test_a_control_has_the_same_ink_and_no_figure():
    figure, control = (stimuli.kanizsa(sides=4, control=c) for c in (False, True))
    assert control.truth.curves == () and ink(control).sum() == pytest.approx(
        ink(figure).sum(), 1e-2
    )
    inward = 0.9 * figure.truth.points + 0.1 * figure.truth.points.mean(0)
    assert (ink_at(figure, inward) == 0).all() and (ink_at(control, inward) == 1).all()


def test_mixed_inducers_cancel_and_an_outline_stays_behind_the_figure():
    mixed = stimuli.kanizsa(sides=4, mixed=True).image
    assert (mixed.min(), mixed.max()) == (0, 255) and mixed.mean() == pytest.approx(128, abs=0.6)
    assert label(ink(stimuli.kanizsa(outline=True, support=0.4)) > 0.5)[1] == 6


@pytest.mark.parametrize(
    "display",
    [
        stimuli.ehrenstein(turn=5),
        stimuli.abutting_grating(border="straight", width=4, turn=20),
        stimuli.abutting_grating(border=np.pad(np.ones((90, 60), bool), 30), width=4),
    ],
)
def test_lines_end_on_the_true_contour(display):
    ends = display.truth.points
    assert len(ends) >= 16 and near(ends, [loop(display.truth.curves[0])], 0.6).all()
    assert np.median(ink_at(display, ends)) == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("draw", [stimuli.gabor_path, stimuli.dash_path])
def test_a_foil_differs_only_at_the_path(draw):
    target, foil = draw(seed=2), draw(seed=2, foil=True)
    changed = np.argwhere(target.image != foil.image)[:, ::-1]
    assert len(changed) and near(changed, [loop(target.truth.points)], 22).all()
    assert foil.truth.curves == ()


def test_dashes_of_a_path_turn_by_the_bend():
    display = stimuli.dash_path(bend=30, size=1024, seed=1)
    parts, count = label(ink(display) > 0.5)
    doubled = []
    for x, y in display.truth.points.round().astype(int):
        z = np.argwhere(parts == parts[y, x]) @ (1j, 1)
        doubled.append(((z - z.mean()) ** 2).sum())
    turns = np.degrees(np.abs(np.angle(np.divide(doubled[1:], doubled[:-1])))) / 2
    assert count > 250 and np.abs(turns - 30).max() < 12


def test_bars_share_a_rhombus():
    first, second = stimuli.bars(angle=30, width=12, turn=7).truth.layers
    assert (first & second).sum() == pytest.approx(12**2 / np.sin(np.pi / 6), rel=0.03)


def test_the_layers_of_a_tangle_are_its_ink_in_pieces():
    display = stimuli.tangle(count=4, gaps=3, noise=0, contrast=1)
    assert np.mean(display.truth.layers.any(0) != (ink(display) >= 0.5)) < 1e-4
    assert [label(layer)[1] for layer in display.truth.layers] == [4] * 4
    cluttered = stimuli.tangle(count=4, gaps=3, noise=0, contrast=1, clutter=50)
    assert np.array_equal(cluttered.truth.layers, display.truth.layers)
    assert ink(cluttered).sum() > ink(display).sum() + 2000


def test_scores_on_squares():
    square = np.array([[0, 0], [10, 0], [10, 10], [0, 10.0]])
    assert overlap(loop(square + (5, 0)), square) == pytest.approx(1 / 3, abs=0.01)
    assert overlap(loop(square, closed=False), square) == 0
    assert figure_strength([loop(square + 5, 9), loop(square, 4)], square) == 4
    weak, strong = [loop(square, 1)], [loop(square, 2)]
    assert [two_choice(strong, weak), two_choice(weak, strong), two_choice([], [])] == [1, 0, 0.5]


def test_the_samples_are_what_their_script_draws():
    drawn = runpy.run_path(str(SAMPLES / "draw.py"))["samples"]()
    assert set(drawn) == {path.name for path in SAMPLES.glob("*.png")}
    for name, image in drawn.items():
        # Rounding may differ between machines.
        assert np.abs(np.array(Image.open(SAMPLES / name), int) - image).max() <= 1, name
