"""Companions, maps, tables and arrays that could pass for something else."""

import numpy as np
import pytest
import tifffile
from batch_support import save, table, vgroup
from drawing import arc, bar, photographed
from PIL import Image
from scipy import ndimage

import grouping
from grouping import InputError, Points
from grouping.io import read_points
from grouping.io.retina import read_map
from grouping.retina import analyse
from grouping.retina.maps import kinds_of, probabilities

ONE, TWO = bar(0, centre=130 + 50j), bar(10, centre=130 + 140j)


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "vgroup-out"


def test_each_page_gets_its_masks_own_page(out):
    masks = np.stack([ONE, ONE | TWO]) * np.uint8(255)
    tifffile.imwrite("masks.tif", masks)
    tifffile.imwrite("av.tif", masks // 255)
    vgroup("vessels", "--masks", "masks.tif", "--av", "av.tif", "-j1")
    assert [row["arteries"] for row in table(out / "summary.csv")] == ["1", "2"]
    vgroup("vessels", "--masks", "masks.tif", "--av", "av.tif", "--page", 2, "-o", "two")
    assert table(out.parent / "two/summary.csv")[0]["arteries"] == "2"
    said = vgroup("vessels", "--masks", save(out.parent / "one.png", ONE), "--av", "av.tif").stderr
    assert "has 2 pages, but the image has 1" in said


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
@pytest.mark.parametrize(
    ("palette", "first"),
    [
        ([128, 0, 0, 0, 128, 0], 1),  # as labelling tools number them
        ([0, 255, 0, 255, 255, 0], 1),
        ([0, 0, 255, 255, 0, 0], -1),  # a true key, in whatever order an optimiser left it
    ],
)
def test_an_indexed_map_is_read_by_its_indices_unless_it_is_red_and_blue(
    out, suffix, palette, first
):
    image = Image.fromarray((ONE + 2 * TWO).astype(np.uint8))
    image.putpalette([0, 0, 0, *palette])
    image.save(f"av.{suffix}")
    assert np.array_equal(
        kinds_of(read_map(out.parent / f"av.{suffix}", 1)), first * (ONE * 1 - TWO)
    )


@pytest.mark.parametrize("scale", [1, 255])
def test_a_resized_map_is_no_logits_but_logits_are(scale):
    resized = ndimage.zoom((ONE | TWO) * float(scale), 1.3, order=3)
    assert resized.min() < 0
    assert np.mean((probabilities(resized) > 127) != (resized > scale / 2)) < 1e-3
    for low, high in ((-9, 6), (-2, 15)):
        assert np.array_equal(probabilities(np.where(ONE, high, low) * 1.0) > 127, ONE)


def test_anticlockwise_angles_are_refused_unless_the_header_says_so(tmp_path):
    z = arc(0, 50)[:-1]
    rows = "".join(f"{p.real},{p.imag},{-np.degrees(np.angle(1j * p))}\n" for p in z)
    (tmp_path / "a.csv").write_text(f"x,y,angle_deg\n{rows}")
    assert "anticlockwise" in vgroup("segment", "a.csv").stderr
    (tmp_path / "a.csv").write_text(f"x,y,angle_ccw_deg\n{rows}")
    (unit,) = grouping.group_points(read_points("a.csv").points).units
    assert unit.closed


@pytest.mark.parametrize("image", [ONE | TWO, photographed(ONE | TWO, noise=8)])
def test_what_an_array_masks_has_no_effect(image):
    hidden = np.indices(image.shape)[0] > 100
    result = grouping.segment(np.ma.array(image, mask=hidden))
    assert len(result.units) == 1
    assert np.array_equal(result.labels, grouping.segment(image, region=~hidden).labels)
    assert len(analyse(mask=np.ma.array(ONE | TWO, mask=hidden)).vessels) == 1
    with pytest.raises(InputError, match="masked"):
        Points.of([(0, 0), (1, 1)], np.ma.array([0, 1], mask=[0, 1]))


@pytest.mark.parametrize("reach", ["1e300", "1e12", "1e-12"])
@pytest.mark.parametrize("method", ["two-level", "clustering"])
def test_an_absurd_reach_is_no_fault(tmp_path, reach, method):
    run = vgroup("segment", save(tmp_path / "a.png"), "--reach", reach, "--method", method)
    assert "fault in vgroup" not in run.stderr
    assert run.exit_code == 0 or "reach" in run.stderr


@pytest.mark.parametrize("role", ["photo", "mask"])
def test_a_very_wide_picture_is_no_fault(role):
    mask = np.tile(ONE[:100], 131)
    assert mask.shape[1] > 34_000
    image = (
        mask if role == "mask" else np.dstack([photographed(mask, 3) * k for k in (1, 0.5, 0.2)])
    )
    assert analyse(**{role: image}).labels.shape == mask.shape
