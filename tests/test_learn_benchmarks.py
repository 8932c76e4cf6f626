"""The benchmarks of the learned lift, on drawn eyes."""

from functools import partial

import numpy as np
import pytest
from batch_support import save
from retina_support import eye

pytest.importorskip("torch", reason="PyTorch is not installed")

from benchmarks import learned, learned_lateral  # noqa: E402


@pytest.fixture
def data(tmp_path):
    for name in ("1.png", "2.png"):
        save(tmp_path / "retina/DRIVE/images" / name, eye().photo)
        save(tmp_path / "retina/DRIVE/av" / name, eye().av)
    return tmp_path


def test_both_lifts_are_scored(data):
    figures = learned.measure(data, lateral="none", epochs=2)
    assert figures["training"]["images"] == 1
    for lift in ("learned", "untrained"):
        assert figures[f"DRIVE, {lift}"]["Dice"] > 0.6
        assert figures[f"DRIVE, {lift}"]["crossings"] == 3


def test_corruption_lowers_the_detectors_score(data):
    scores = learned_lateral.detector_scores(data, "none", seed=0, epochs=2)
    assert scores["clean"] > max(scores["30% hidden"], scores["noise 12"], 0.6)


def test_every_classifier_learns_digits(capsys):
    found = learned_lateral.compare("digits", partial(learned_lateral.digit_scores, epochs=2), 1)
    assert [scores[0, 0] > 0.4 for scores in found.values()] == [True] * 3
    assert "| kernel | 0." in capsys.readouterr().out


def test_holes_hide_the_share_that_they_claim():
    speckled = np.where(np.indices((400, 400)).sum(axis=0) % 5, 0, 255).astype(np.uint8)
    holed = learned_lateral.with_holes(speckled, np.random.default_rng(0), share=0.3, radius=4)
    assert holed.sum() / speckled.sum() == pytest.approx(0.7, abs=0.03)
