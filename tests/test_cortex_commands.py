import subprocess
import sys

import numpy as np
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image

from grouping.cli import main

FIGURES = {
    "cells": "cells.png",
    "metric": "metric.png",
    "retinotopy": "retinotopy.png",
    "restore": "restoration.png",
    "winner": "winner.png",
}
CLEAN = np.full((48, 64, 3), 60.0)
CLEAN[12:36, 20:50] = 200, 160, 90
NOISY = (CLEAN + np.random.default_rng(0).normal(0, 15, CLEAN.shape)).clip(0, 255).astype(np.uint8)


def vgroup(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def is_a_drawing(path):
    pixels = np.asarray(Image.open(path).convert("L"))
    return pixels.shape[1] > 600 and pixels.std() > 10


@pytest.fixture
def picture(tmp_path):
    Image.fromarray(NOISY).save(tmp_path / "a.b.png")
    return tmp_path / "a.b.png"


def test_kernel_draws_a_figure(tmp_path):
    result = vgroup("kernel", "--kernel", "gabor", "--reach", 20, "-o", tmp_path / "new")
    assert result.exit_code == 0 and is_a_drawing(tmp_path / "new" / "kernel-gabor.png")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("pixels", [NOISY, np.zeros((1, 1), bool)], ids=["picture", "one pixel"])
@pytest.mark.parametrize("model", FIGURES)
def test_each_model_draws_its_figure(model, pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "a.b.png")
    assert vgroup("cortex", model, tmp_path / "a.b.png", "-o", tmp_path).exit_code == 0
    assert is_a_drawing(tmp_path / "a.b" / FIGURES[model])


@pytest.mark.parametrize("model", FIGURES)
def test_a_missing_image_is_one_line_and_help_has_an_example(model, tmp_path):
    result = vgroup("cortex", model, tmp_path / "none.png", "-o", tmp_path / "out")
    assert result.exit_code == 1 and len(result.output.splitlines()) == 1
    assert not (tmp_path / "out").exists()
    assert f"vgroup cortex {model} " in vgroup("cortex", model, "--help").output


def test_restore_writes_a_cleaner_image_and_never_over_its_input(picture, tmp_path):
    vgroup("cortex", "restore", picture, "-o", tmp_path)
    written = tmp_path / "a.b" / "restored.png"
    assert (np.asarray(Image.open(written)) - CLEAN).std() < 5
    again = (tmp_path / "a.b").rename(tmp_path / "restored") / "restored.png"
    before = again.read_bytes()
    result = vgroup("cortex", "restore", again, "-o", tmp_path)
    assert result.exit_code == 1 and again.read_bytes() == before


def test_restore_says_how_fractions_were_scaled(tmp_path):
    tifffile.imwrite(tmp_path / "f.tif", NOISY[..., 0].astype(np.float32) / 1000)
    result = vgroup("cortex", "restore", tmp_path / "f.tif", "-o", tmp_path)
    assert "0 to 65535" in result.output
    assert np.asarray(Image.open(tmp_path / "f" / "restored.png")).max() == 65535


def test_metric_takes_a_bank_but_no_pickle(picture, tmp_path):
    bank = tmp_path / "bank.npy"
    np.save(bank, np.random.default_rng(0).normal(size=(6, 3, 5, 5)))
    assert vgroup("cortex", "metric", picture, "--bank", bank, "-o", tmp_path).exit_code == 0
    np.save(bank, np.array([{}], object))
    result = vgroup("cortex", "metric", picture, "--bank", bank, "-o", tmp_path)
    assert result.exit_code == 1 and "not a .npy file of numbers" in result.output


def test_none_of_this_is_loaded_to_segment():
    script = (
        "import sys, numpy, grouping, grouping.cli.cortex, grouping.cli.kernel;"
        "grouping.segment(numpy.eye(40) > 0);"
        "print([m for m in sys.modules if m.startswith(('grouping.cortex', 'matplotlib'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
