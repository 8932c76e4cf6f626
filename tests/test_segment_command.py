"""`vgroup segment` from its arguments to its files."""

import json
import os
import pty
import subprocess

import numpy as np
import pytest
import tifffile
from batch_support import VGROUP, contents, cross, save, statuses, table, vgroup
from PIL import Image

import grouping

CONTRACT = {"labels.tif", "result.json", "units.csv", "units.svg", "overlay.png"}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a.png")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "vgroup-out"


def result(folder):
    return json.loads((folder / "result.json").read_text())


def test_the_files_hold_what_the_python_call_returns(out):
    run = vgroup("segment", "a.png")
    expected = grouping.segment(cross())
    assert run.exit_code == 0
    assert f"a.png: 2 units, features: {expected.features}" in run.stdout
    assert set(contents(out / "a")) >= CONTRACT
    with Image.open(out / "a/labels.tif") as labels:
        assert np.array_equal(labels, expected.labels)
    for entry, unit in zip(result(out / "a")["units"], expected.units, strict=True):
        assert (entry["id"], entry["seen"]) == (unit.id, unit.seen.tolist())
        assert np.allclose(entry["points"], unit.points, atol=0.0051)
    assert statuses(out) == {"a.png": "ok"}


def test_a_blank_image_succeeds_with_a_flag(tmp_path, out):
    save(tmp_path / "a.png", np.full((1, 50), 255, np.uint8))
    assert vgroup("segment", "a.png").exit_code == 0
    assert result(out / "a")["units"] == []
    assert table(out / "summary.csv")[0]["flags"] == "no units found"


@pytest.mark.parametrize("name", ["missing.png", "empty.png", "new\nline.png"])
def test_a_bad_file_gets_one_line_and_a_status(tmp_path, name):
    (tmp_path / "empty.png").touch()
    (tmp_path / "new\nline.png").touch()
    run = vgroup("segment", name)
    assert run.exit_code == 1
    assert len(run.output.splitlines()) == 1
    assert name.replace("\n", "\\n") in run.stderr


@pytest.mark.parametrize(
    "words",
    ["--reach nan", "--pixel-size-um 0", "--units 2", "--jobs 0", "--region gone.png", "-o a.png"],
)
def test_a_bad_option_is_refused_before_any_work(out, words):
    assert vgroup("segment", "a.png", *words.split()).exit_code == 2
    assert not out.exists()


def test_limits_and_micrometres(out):
    vgroup("segment", "a.png", "--min-length", 100, "--pixel-size-um", 0.5)
    (row,) = table(out / "a/units.csv")
    assert float(row["length_um"]) == pytest.approx(np.hypot(100, 50) / 2, rel=0.04)
    assert float(row["width_um"]) == pytest.approx(float(row["width_px"]) / 2, rel=1e-4)
    total = table(out / "summary.csv")[0]["total_length_um"]
    assert float(total) == pytest.approx(float(row["length_um"]), rel=1e-4)
    vgroup("segment", "a.png", "--top", 1, "--tables-only")
    assert sorted(contents(out / "a")) == ["junctions.csv", "units.csv"]
    assert len(table(out / "a/units.csv")) == 1


def test_a_region_limits_where_to_look(tmp_path, out):
    left = np.tile(np.arange(120) < 50, (90, 1))
    save(tmp_path / "region.png", left.astype(np.uint8))
    vgroup("segment", "a.png", "--region", "region.png")
    labels = tifffile.imread(out / "a/labels.tif")
    assert labels[left].any()
    assert not labels[~left].any()
    save(tmp_path / "region.png", left[:80])
    assert "the region is 120 x 80" in vgroup("segment", "a.png", "--region", "region.png").stderr


@pytest.mark.parametrize("name", ["a.png", "points.csv"])
def test_explain_adds_a_picture(tmp_path, out, name):
    (tmp_path / "points.csv").write_text("x,y,angle_deg\n0,5,0\n9,5,0\n18,5,0\n27,5,0")
    assert vgroup("segment", name, "--explain").exit_code == 0
    with Image.open(next(out.glob("*/explain.png"))) as picture:
        assert np.ptp(picture.convert("L")) > 128


def test_restore_is_applied_before_grouping(tmp_path, out):
    from grouping.cortex.restore import restore

    noise = np.random.default_rng(0).normal(0, 20, cross().shape)
    noisy = (80 + cross() / 3 + noise).clip(0, 255).astype(np.uint8)
    vgroup("segment", save(tmp_path / "a.png", noisy), "--restore")
    labels = tifffile.imread(out / "a/labels.tif")
    assert np.array_equal(labels, grouping.segment(restore(noisy)).labels)
    assert not np.array_equal(labels, grouping.segment(noisy).labels)


@pytest.mark.parametrize(("step", "origin"), [(10, 200), (0.001, 0), (10, -5e6)])
def test_a_table_of_points_is_grouped_in_its_own_coordinates(tmp_path, out, step, origin):
    along = origin + step * (np.arange(-10, 10) + 0.5)
    rows = [f"{at},{origin},0\n{origin},{at},90\n" for at in along]
    (tmp_path / "points.csv").write_text("x,y,angle_deg\n" + "".join(rows))
    run = vgroup("segment", "points.csv")
    assert "2 units" in run.stdout
    assert "angles read as degrees" in run.stdout
    members = table(out / "points/points.csv")
    assert [float(row["x"]) for row in members[::2]] == pytest.approx(along, rel=1e-11)
    assert sorted([{row["unit"] for row in members[k::2]} for k in (0, 1)], key=min) == [
        {"1"},
        {"2"},
    ]
    for unit in result(out / "points")["units"]:
        assert np.allclose(np.mean(unit["points"], axis=0), origin, rtol=0, atol=step)
        assert np.ptp(unit["points"], axis=0).max() == pytest.approx(19 * step, rel=0.1)


def test_any_number_of_jobs_writes_the_same_bytes(tmp_path):
    for shift in range(3):
        save(tmp_path / f"in/{shift}.png", cross(shift))
    (tmp_path / "in/notes.txt").touch()
    for jobs in (1, 2):
        run = vgroup("segment", "in", "-o", jobs, "--jobs", jobs)
        assert "3 done, 1 file that is not an image passed over" in run.stdout
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_a_terminal_gets_a_bar(tmp_path):
    save(tmp_path / "b.png")
    screen, terminal = pty.openpty()
    subprocess.run([*VGROUP, "segment", "a.png", "b.png", "-j", "1"], stdout=terminal, check=True)
    shown = os.read(screen, 9999).decode()
    os.close(screen)
    os.close(terminal)
    assert "###]  2/2" in shown
    assert "features" not in shown
