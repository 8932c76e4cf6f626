"""The recipe of the shipped weights."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from batch_support import save
from learn_support import needs_torch
from retina_support import eye

from grouping.core.images import at
from grouping.lift.network import shipped_network
from training.pictures import draw_picture
from training.pictures.chance import SIDE, Chance
from training.pictures.layouts import LAYOUTS
from training.pictures.materials import translucent
from training.retina.drawn import draw_eye
from training.retina.records import kind_and_log_width


def test_pictures_repeat_with_their_seed_and_are_all_different():
    first, again = ([draw_picture(rng)[0] for _ in range(30)] for rng in (Chance(1), Chance(1)))
    np.testing.assert_array_equal(first, again)
    assert np.isfinite(first).all() and len({image.tobytes() for image in first}) == 30


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_paint_lies_on_the_centre_lines(layout):
    rng = Chance(2)
    curves = LAYOUTS[layout](rng, 3.0)
    z, amount = np.concatenate([c.z for c in curves]), translucent(rng, curves, plain=True).mean(2)
    inside = np.maximum(np.abs(z.real - SIDE / 2), np.abs(z.imag - SIDE / 2)) < SIDE / 2 - 1
    assert at(amount, z[inside]).mean() > 1.5 * amount.mean()


def test_the_labels_of_a_drawn_eye_move_with_its_changed_copies():
    true, vessels = draw_eye(Chance(3), 400)
    inside = at(true.field, vessels.points.z) & (vessels.points.width > 2)
    kind, log_width = (
        at(part, vessels.points.z)[inside] for part in kind_and_log_width(true.nearest)
    )
    assert np.mean(kind == vessels.points.sign[inside]) > 0.9
    assert np.median(np.exp(log_width) / vessels.points.width[inside]) == pytest.approx(1, abs=0.02)
    pytest.importorskip("torch")
    from training.retina.vessels import patches_of

    rng = Chance(0)
    patches = [patch.turned(rng) for _ in range(3) for patch in patches_of(rng, true)]
    green, wide = (
        np.array([get(p) for p in patches], float)
        for get in (lambda p: p.contrast[1], lambda p: p.weights[2] * (p.targets[2] > 1.3))
    )
    assert np.average(green, weights=wide) < -0.5 < 0 < np.median(green) + 0.05


@needs_torch
@pytest.mark.parametrize("name", ["lift/lines", "retina/overview", "retina/vessels"])
def test_a_few_steps_give_a_network_of_the_shipped_shape(tmp_path, name):
    for folder, pixels in {"HRF/images/07_h": eye().photo, "HRF/vessels/07_h": eye().mask}.items():
        save(tmp_path / f"eyes/{folder}.png", pixels)
    save(tmp_path / "eyes/IDRiD/images/a.png", eye().photo)
    save(tmp_path / "eyes/IDRiD/disc/a.png", eye().disc)
    module = "training." + name.removeprefix("lift/").replace("/", ".")
    words = [sys.executable, "-m", module, tmp_path / "eyes", "--out", tmp_path / "a.onnx"]
    words += ["--checkpoint", tmp_path / "a.pt", "--steps", "3"]
    first, *resumed = (
        subprocess.run(words, cwd=Path(__file__).parents[1], capture_output=True, text=True)
        for _ in range(1 + (name == "lift/lines"))
    )
    assert first.stdout.startswith("3 loss"), first.stderr
    assert all((run.returncode, run.stdout) == (0, "") for run in resumed)
    size = (tmp_path / "a.onnx").stat().st_size
    assert size == pytest.approx(len(shipped_network(name).onnx), rel=0.001) and size < 3e6
