"""`--corrections`: what each decision does, and which are refused."""

import json

import numpy as np
import pytest
import tifffile
from batch_support import contents, save, table, vgroup
from drawing import bar, stroke
from pytest import approx

import grouping
from grouping.core.correction import Correction
from grouping.curves.corrections import corrected
from grouping.io import write_csv
from grouping.retina import analyse

CROSS = bar(0, length=200) | bar(90, length=160)  # unit 1 is level; they cross at (130, 100)
COLUMNS = ("folder", "result", "action", "unit", "x", "y", "other", "other_x", "other_y", "value")


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "vgroup-out"


def decide(out, folder, *decisions, **columns):
    lines = map(json.loads, (out / ".vgroup/ledger.jsonl").read_text().split("\n")[1:])
    entry = next(v for _, kind, _, v in lines if kind == "result" and v["folder"] == folder)
    head = {"folder": f"{folder}/", "result": entry["fingerprint"]} | columns
    write_csv(out.parent / "c.csv", COLUMNS, [head | dict(zip(COLUMNS[2:], d)) for d in decisions])


def test_two_joins_swap_the_arms_of_a_crossing():
    left_up = Correction("join", "", 1, 50, 100, 2, 130, 40)
    right_down = Correction("join", "", 1, 210, 100, 2, 130, 160)
    result = corrected(grouping.segment(CROSS), [left_up, right_down])
    left, up, right, down = result.labels[[100, 40, 100, 160], [50, 130, 210, 130]]
    assert left == up != right == down
    assert [row["length_px"] for row in result.table] == approx([180, 180], abs=4)
    assert np.array_equal(result.labels > 0, CROSS)


def test_a_removed_piece_takes_only_its_own_pixels():
    edits = [Correction("part", "", 1, 130, 100), Correction("remove", "", 1, 200, 100)]
    result = corrected(grouping.segment(CROSS), edits)
    assert [bool(label) for label in result.labels[[100, 100, 40], [50, 200, 130]]] == [1, 0, 1]
    assert sorted(row["length_px"] for row in result.table) == approx([100, 160], abs=3)


def test_a_gap_is_bridged_as_unseen():
    ink = stroke([20 + 50j, 100 + 50j], 3) | stroke([130 + 120j, 130 + 190j], 3)
    (unit,) = corrected(
        grouping.segment(ink), [Correction("join", "", 1, 30, 50, 2, 130, 180)]
    ).units
    assert unit.length == approx(80 + np.hypot(30, 70) + 70, abs=4)
    assert (~unit.seen).sum() == approx(76, abs=3)


def test_only_corrected_images_are_redone_and_their_rows_are_marked(tmp_path, out):
    for name, image in {"-a": CROSS, "b": CROSS[::-1, 3:]}.items():
        save(tmp_path / f"in/{name}.png", image)
    vgroup("segment", "in", "-j1")
    decide(out, "-a", ("remove", 1, 50, 100))
    assert (
        "1 done, 1 done before" in vgroup("segment", "in", "--corrections", "c.csv", "-j1").stdout
    )
    found = [(row["review"], row["units"]) for row in table(out / "summary.csv")]
    assert found == [("corrected", "1"), ("", "2")]
    assert set(np.unique(tifffile.imread(out / "-a/labels.tif"))) == {0, 2}
    assert "2 done before" in vgroup("segment", "in", "--corrections", "c.csv").stdout
    assert "changed corrections" in vgroup("segment", "in", "-j1").stdout


def test_a_rejected_image_has_its_note_and_no_numbers(tmp_path, out):
    vgroup("segment", save(tmp_path / "a.png", CROSS))
    decide(out, "a", ("reject",), value="=blurred, sadly")
    vgroup("segment", "a.png", "--corrections", "c.csv")
    (row,) = table(out / "summary.csv")
    assert (row["review"], row["notes"], row["units"]) == (
        "rejected",
        "rejected: =blurred, sadly",
        "",
    )


@pytest.mark.parametrize(
    ("words", "decision", "cause"),
    [
        (("--top", 1), ("remove", 1, 50, 100), "made for another result"),
        ((), ("remove", 7, 50, 100), "unit 7, which is not there"),
        ((), ("remove", 1), "row 2: remove needs x"),
        ((), ("paint", 1), "must be one of"),
    ],
)
def test_a_correction_that_does_not_fit_is_refused_and_nothing_lost(out, words, decision, cause):
    vgroup("segment", save(out.parent / "a.png", CROSS))
    before = contents(out / "a")
    decide(out, "a", decision)
    run = vgroup("segment", "a.png", "--corrections", "c.csv", *words)
    assert run.exit_code == 1 and cause in run.stderr
    assert contents(out / "a") == before


def test_a_vessels_kind_is_changed_with_its_branches(tmp_path, out):
    tree = bar(0, 7) | stroke([100 + 100j, 170 + 30j], 5) | stroke([140 + 60j, 200 + 65j], 3)
    av = np.dstack([tree, 0 * tree, stroke([20 + 170j, 240 + 170j], 5)]).astype(np.uint8) * 255
    retina = analyse(av=av)
    trunk, branch, twig = (int(retina.labels[y, x]) for x, y in ((30, 100), (160, 40), (190, 64)))
    vgroup("vessels", "--av", save(tmp_path / "a.png", av))
    decide(out, "a", ("kind", branch), value="vein")
    vgroup("vessels", "--av", "a.png", "--corrections", "c.csv")
    rows = {int(row["id"]): (row["kind"], row["parent"]) for row in table(out / "a/vessels.csv")}
    assert [rows[k] for k in (trunk, branch, twig)] == [
        ("artery", ""),
        ("vein", ""),
        ("vein", str(branch)),
    ]
    assert table(out / "summary.csv")[0]["veins"] == "3"


def test_parting_at_a_bridged_gap_takes_the_bridge_away():
    dashes = grouping.segment(stroke([20 + 50j, 100 + 50j], 3) | stroke([120 + 50j, 200 + 50j], 3))
    units = corrected(dashes, [Correction("part", "", 1, 110, 50)]).units
    assert [unit.length for unit in units] == approx([80, 80], abs=3)
