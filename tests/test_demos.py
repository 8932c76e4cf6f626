import csv
import json
import re
import shlex

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.io import savemat
from scipy.stats import binomtest

from benchmarks import illusions
from benchmarks.boundaries import boundary_f
from benchmarks.gratings import line_angle, recovered
from grouping import stimuli
from grouping.cli import main
from grouping.demos.catalogue import DEMOS
from grouping.demos.psychophysics import strength_curve
from grouping.plot.psychophysics import wilson


def demo(*arguments):
    return CliRunner().invoke(main, ["demo", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    out = tmp_path_factory.mktemp("gallery") / "new folder"
    run = demo("all", "-o", out)
    assert run.exit_code == 0
    return out, dict(re.findall(r"([\w-]+)\.(?:png|gif): (.*)", run.output))


def test_the_bare_command_lists_the_demos():
    run = demo()
    assert run.exit_code == 0 and all(f"  {name} " in run.output for name in [*DEMOS, "all"])


@pytest.mark.parametrize("name", DEMOS)
def test_the_example_in_the_help_is_accepted(name):
    example = re.search(r"^ +vgroup demo (.*)", demo(name, "--help").output, re.MULTILINE)[1]
    command = main.get_command(None, "demo").get_command(None, name)
    options = command.make_context(name, shlex.split(example)[1:]).params
    if DEMOS[name].is_display:
        drawn = DEMOS[name].function(**{key: options[key] for key in DEMOS[name].defaults})
        assert drawn.parameters != DEMOS[name].defaults


def test_the_gallery_shows_a_picture_for_every_demo(gallery):
    out, _ = gallery
    sections = (out / "gallery.html").read_text("utf-8").split("<section")[1:]
    pictures = [set(re.findall(r'<img src="([^"]+)"', section)) for section in sections]
    assert all(f"{name}.png" in own for name, own in zip(DEMOS, pictures, strict=True))
    assert all(
        np.array(Image.open(out / n).convert("L")).std() > 10 for n in set().union(*pictures)
    )
    assert "<b>Percept</b> <span>" in sections[0]


def test_the_demos_find_what_people_see(gallery):
    _, findings = gallery
    for name in ("kanizsa-triangle", "kanizsa-square", "kanizsa-crowd", "varin", "ehrenstein"):
        assert "an illusory figure" in findings[name]
    assert "of 4 is a closed curve" in findings["kanizsa-control"]
    assert "100% completed" in findings["abutting-grating"] and "of 6" in findings["crossing"]


def test_the_animation_ends_on_the_eigenvector_and_dies_below_the_critical_gain(gallery, tmp_path):
    out, findings = gallery
    peak, cosine = map(float, re.findall(r"\d\.\d+", findings["mean-field"]))
    assert peak > 0.3 and cosine > 0.95 and Image.open(out / "mean-field.gif").n_frames > 20
    assert Image.open(out / "mean-field.gif").convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert "peak of 0.00" in demo("mean-field", "--gain", 0.8, "-o", tmp_path).output


def test_the_table_of_psychophysics_stands_beside_peoples_scores(gallery):
    with (gallery[0] / "psychophysics.csv").open() as file:
        rows = {(row["varied"], row["level"]): row for row in csv.DictReader(file)}
    assert (
        rows["bend_deg", "15"]["people"] == "0.94" and float(rows["bend_deg", "15"]["model"]) > 0.9
    )
    assert rows["support", "0.5"]["people"] == ""


def test_strength_rises_with_support_and_falls_with_misalignment():
    rising = strength_curve("support", (0.1, 0.35, 0.5, 0.65, 0.8), trials=2).scores
    falling = strength_curve("misalignment", (0, 8, 30), trials=2).scores
    assert (np.diff(rising, axis=0) > 0).all() and (np.diff(falling, axis=0) < 0).all()


def test_options_reach_the_stimulus(tmp_path):
    demo("kanizsa-control", "--no-control", "--size", 200, "--contrast", -0.5, "-o", tmp_path)
    shown = np.array(Image.open(tmp_path / "kanizsa-control-stimulus.png"))
    assert np.array_equal(shown, stimuli.kanizsa(sides=4, size=200, contrast=-0.5).image)


@pytest.mark.parametrize(
    "words",
    [
        "kanizsa-triangle --support 2",
        "kanizsa-triangle --alternation 5",
        "gabor-path --size 100000",
        "abutting-grating --border star",
        "mean-field --gain nan",
        "psychophysics --trials 0",
        "kernels --spread 0",
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(tmp_path, words):
    run = demo(*words.split(), "-o", tmp_path / "out")
    assert run.exit_code and words.split()[1][2:] in run.output and not (tmp_path / "out").exists()


def test_wilson_intervals_agree_with_scipy():
    for right in (0, 7, 12):
        expected = binomtest(right, 12).proportion_ci(method="wilson")
        assert wilson(np.array(right / 12), 12) == pytest.approx(tuple(expected), abs=1e-4)


def test_the_gratings_score_tells_the_hidden_shape_from_another():
    disc = np.hypot(*(np.indices((200, 200)) - 100)) < 60
    grating = stimuli.abutting_grating(border=disc, period=12).image
    assert min(recovered(grating, disc)) > 0.8 > 0.3 > max(recovered(grating, np.roll(disc, 25, 1)))
    turned = stimuli.abutting_grating(turn=30, size=200).image
    assert np.degrees(line_angle(turned)) % 180 == pytest.approx(30, abs=4)


def test_boundary_f_of_half_the_boundary_and_a_weak_stray():
    votes, strength = np.zeros((2, 100, 100))
    votes[[20, 50]], strength[20], strength[80] = 1, 2, 1
    assert boundary_f([strength], [votes]) == pytest.approx(2 / 3, abs=0.02)


def test_a_tiny_benchmark_runs(tmp_path, capsys):
    def save(name, image):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / name)

    figure, square = stimuli.kanizsa(size=200), np.pad(np.ones((80, 80), bool), 30)
    case = {"file": "a.png", "seen": True, "corners": figure.truth.points.tolist()}
    (tmp_path / "illusions.json").write_text(json.dumps([case]))
    save("illusions/a.png", figure.image)
    save("retina/DRIVE/images/a.png", figure.image)
    save("gratings/ag_1/a.png", stimuli.abutting_grating(border=square, period=12).image)
    save("gratings/silhouettes/a.png", ~square)
    save("photos/images/a.png", ~square)
    (tmp_path / "photos/boundaries").mkdir()
    traced = np.array([[{"Boundaries": square & ~np.pad(np.ones((78, 78), bool), 31)}]])
    savemat(tmp_path / "photos/boundaries/a.mat", {"groundTruth": traced})

    illusions.main(["--data", str(tmp_path), "--trials", "1"])
    lines = capsys.readouterr().out.splitlines()
    figures = {line[10:52].strip(): float(line[52:]) for line in lines}
    for name in (
        "other people's figures",
        "mean of all gratings",
        "boundary F",
        "figure is unit 1",
    ):
        assert figures[name] > 0.8, name
    assert figures["ms for DRIVE photograph"] > 0 and figures["demo all, in cold runs"] > 0
