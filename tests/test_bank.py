import numpy as np
import pytest

from grouping.lift import bank
from grouping.lift.bank import line_responses

WIDTHS = np.geomspace(2, 32, 9)


def across(angle, size=257):
    y, x = np.mgrid[:size, :size] - size // 2
    return y * np.cos(angle) - x * np.sin(angle)


def bar(angle, width):
    return np.clip(width / 2 + 0.5 - np.abs(across(angle)), 0, 1)


def angle_between(a, b):
    return abs((a - b + np.pi / 2) % np.pi - np.pi / 2)


@pytest.mark.parametrize("width", [3, 6, 11, 23])
@pytest.mark.parametrize("angle", [0.0, 0.4, 2.2])
def test_a_bar_gives_its_contrast_width_and_angle(width, angle):
    found = line_responses(0.2 + 0.5 * bar(angle, width), WIDTHS, floor=0.1)
    assert found.response[128, 128] == pytest.approx(0.5, rel=0.25)
    assert 1 / 1.5 < found.width[128, 128] / width < 1.5
    assert angle_between(found.theta[128, 128], angle) < 0.06


def test_a_crossing_keeps_both_orientations():
    found = line_responses(np.maximum(bar(0.3, 4), bar(1.6, 4)), WIDTHS[:4], elongation=2)
    angles = sorted([found.theta[128, 128], found.second_theta[128, 128]])
    assert angles == pytest.approx([0.3, 1.6], abs=0.1)
    assert found.second_response[128, 128] > 0.5


@pytest.mark.parametrize("image", [across(0.5) > 0, across(1.0) / 257, np.ones((257, 257))])
def test_steps_ramps_and_the_border_are_no_lines(image):
    assert line_responses(image, WIDTHS[:7]).response.max() < 0.1


def test_strips_leave_no_seams(monkeypatch):
    image = np.random.default_rng(0).random((1101, 41))
    whole = line_responses(image, WIDTHS)
    monkeypatch.setattr(bank, "STRIP_PIXELS", 1)
    assert len(list(bank._strips(image, WIDTHS))) > 1
    np.testing.assert_allclose(line_responses(image, WIDTHS).response, whole.response, atol=1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (3, 3)])
def test_tiny_images_keep_their_shape(shape):
    assert line_responses(np.ones(shape), WIDTHS).response.shape == shape
