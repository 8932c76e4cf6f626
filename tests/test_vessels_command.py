"""`vgroup vessels` from its arguments to its files."""

import json
from pathlib import Path

import numpy as np
import pytest
from batch_support import table, vgroup
from PIL import Image
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import SecondaryCaptureImageStorage
from retina_support import eye

from grouping.retina import analyse


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("photos/21_training.tif", eye().photo)
    save("masks/21_manual1.gif", eye().mask * np.uint8(255))
    return tmp_path / "vgroup-out"


def save(name, pixels):
    Path(name).parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(name)


def read(path):
    return np.array(Image.open(path))


def test_the_files_hold_what_the_python_call_returns(out):
    run = vgroup("vessels", "photos", "--masks", "masks", "--pixel-size-um", "20")
    expected, folder = analyse(eye().photo, eye().mask), out / "21_training"
    assert run.exit_code == 0, run.output
    assert "15 vessels, 3 bifurcations, 3 crossings" in run.stdout
    assert (read(folder / "labels.tif") == expected.labels).all()
    assert (read(folder / "trees.tif") == expected.trees).all()
    assert (read(folder / "mask.png") == 255 * eye().mask).all()
    assert (read(folder / "av.png") == eye().av).all(2)[eye().mask].mean() > 0.99
    assert read(folder / "overlay.png").shape == eye().photo.shape
    rows = table(folder / "vessels.csv")
    assert [row["kind"] for row in rows] == [row["kind"] for row in expected.vessels]
    assert float(rows[0]["width_um"]) == pytest.approx(20 * expected.vessels[0]["width_px"], 1e-4)
    assert len(table(folder / "junctions.csv")) == 6
    units = json.loads((folder / "result.json").read_text())["units"]
    np.testing.assert_allclose(units[3]["points"], expected.units[3].points, atol=0.01)
    (summary,) = table(out / "summary.csv")
    assert float(summary["avr"]) == pytest.approx(expected.summary["avr"], 1e-4)
    assert (out / "report.html").exists()


def test_swc_has_a_root_a_tree_parents_first_and_the_vessels_length(out):
    vgroup("vessels", "--masks", "masks", "--pixel-size-um", "2")
    nodes, (summary,) = np.loadtxt(out / "21_manual1/trees.swc"), table(out / "summary.csv")
    number, parent = nodes[:, [0, 6]].astype(int).T
    assert (number == np.arange(1, len(nodes) + 1)).all() and (parent < number).all()
    assert (parent == -1).sum() == int(summary["trees"]) == 12
    steps = np.linalg.norm(nodes[:, 2:4] - nodes[parent - 1, 2:4], axis=1)[parent > 0]
    assert steps.sum() == pytest.approx(float(summary["total_length_um"]), rel=0.02)


def test_an_unmatched_photograph_and_a_mask_of_another_shape_fail_alone(out):
    for number in (22, 23):
        save(f"photos/{number}_training.tif", eye().photo)
    save("masks/23_manual1.gif", eye().mask[:100])
    run = vgroup("vessels", "photos", "--masks", "masks", "--jobs", "1")
    assert run.exit_code == 1
    assert [row["status"] for row in table(out / "summary.csv")] == ["ok", "failed", "failed"]
    assert "22_training.tif: no mask is named like it" in run.stderr
    assert "480 x 480 pixels, but the mask is 480 x 100" in run.stderr


def test_maps_of_kinds_disc_and_field_need_no_photograph(out):
    for name, pixels in (("av", eye().av), ("disc", eye().disc), ("fov", eye().field)):
        save(f"more/{name}.png", pixels)
    maps = ["--av", "more/av.png", "--discs", "more/disc.png", "--fov", "more/fov.png"]
    assert vgroup("vessels", "--masks", "masks", *maps, "--tables-only").exit_code == 0
    (summary,) = table(out / "summary.csv")
    assert (summary["disc_from"], summary["zone_arteries"]) == ("given", "6")
    assert float(summary["density"]) == pytest.approx(eye().mask.sum() / eye().field.sum(), 1e-4)
    assert not (out / "21_manual1/labels.tif").exists()


def test_a_mask_of_another_name_serves_only_if_it_is_named_outright():
    save("other/x.png", eye().mask)
    assert vgroup("vessels", "photos", "--masks", "other").exit_code == 1
    assert vgroup("vessels", "photos", "--masks", "other/x.png").exit_code == 0


def test_a_pattern_that_the_shell_expanded_is_refused():
    save("masks/22_manual1.gif", eye().mask)
    run = vgroup("vessels", "photos", "--masks", "masks/21_manual1.gif", "masks/22_manual1.gif")
    assert run.exit_code == 2 and "put the pattern in quotes" in run.stderr


def test_a_blank_picture_succeeds_with_a_flag_and_empty_tables(out):
    save("blank.png", np.zeros((90, 90), np.uint8))
    assert vgroup("vessels", "blank.png").exit_code == 0
    (summary,) = table(out / "summary.csv")
    assert "not a usable" in summary["flags"] and not summary["density"]
    assert table(out / "blank/vessels.csv") == []


def test_no_input_is_a_usage_error():
    run = vgroup("vessels", "--fov", "masks")
    assert run.exit_code == 2 and "give photographs, --masks, or both" in run.stderr


def test_the_demo_draws_its_figure(out):
    assert vgroup("demo", "retina").exit_code == 0
    assert read(out / "retina.png").std() > 30


@pytest.mark.parametrize(
    "text", ["file,pixel_size_um\na,2.5\nMASKS/b.png,4\n", "Pixel_Size_um;name\n2,5;a.png\n4;b\n"]
)
def test_each_image_takes_its_pixel_size_from_a_table(out, text):
    for name in "ab":
        save(f"masks/{name}.png", eye().mask)
    Path("sizes.csv").write_text(text, encoding="utf-16")
    words = ["vessels", "--masks", "masks", "--pixel-sizes", "sizes.csv", "-j", "1"]
    assert "sizes.csv has no pixel size for it" in vgroup(*words).stderr
    vgroup(*words, "--pixel-size-um", "9")
    rows = table(out / "summary.csv")
    assert [row["pixel_size_from"] for row in rows] == ["option", "table", "table"]
    sizes = [float(row["width_um"]) / float(row["width_px"]) for row in rows]
    assert sizes == pytest.approx([9, 2.5, 4], rel=1e-4)
    Path("sizes.csv").write_text(text.replace("4", "5"))
    assert "1 done, 2 done before" in vgroup(*words, "--pixel-size-um", "9").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,size\na,2", "one called pixel_size_um"),
        ("file,pixel_size_um\na,-2", "row 2: '-2' is not a positive size"),
        ("file,pixel_size_um\na,2,5", "row 2 has more cells"),
        ("file,pixel_size_um\n21_manual1,2\n21_manual1,3", "several pixel sizes"),
    ],
)
def test_a_bad_table_of_pixel_sizes_is_named(text, message):
    Path("sizes.csv").write_text(text)
    run = vgroup("vessels", "--masks", "masks", "--pixel-sizes", "sizes.csv")
    assert run.exit_code and message in run.stderr


def test_a_dicom_file_states_its_pixel_size(out):
    data = Dataset()
    data.file_meta, data.SOPClassUID = FileMetaDataset(), SecondaryCaptureImageStorage
    data.PixelSpacing = [0.02, 0.02]
    data.set_pixel_data(eye().photo, "RGB", 8)
    data.save_as("eye.dcm", enforce_file_format=True)
    vgroup("vessels", "eye.dcm")
    (row,), regions = table(out / "summary.csv"), table(out / "eye/regions.csv")
    assert (row["pixel_size_um"], row["pixel_size_from"]) == ("20.0", "DICOM")
    assert float(regions[0]["length_um"]) == pytest.approx(
        20 * float(regions[0]["length_px"]), 1e-4
    )
