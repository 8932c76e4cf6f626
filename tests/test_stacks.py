"""Depth, channels, frames and calibration, from the files that microscopes' programs write."""

import json
import tracemalloc

import morphio
import numpy as np
import pytest
import roifile
import tifffile
from batch_support import cross, save, table, vgroup
from drawing import arc, bar, glowing, stroke, volume
from pytest import approx
from scipy.ndimage import gaussian_filter

import grouping
from grouping import InputError, Stack
from grouping.core.stack import Calibration
from grouping.io import read_image, read_stacks

HYPER = np.arange(2 * 3 * 4, dtype=np.uint16).reshape(2, 3, 4, 1, 1) + np.zeros((8, 9), np.uint16)


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "vgroup-out"


def line(start, stop):
    return np.linspace(start, stop, 400)


def contents_of(path, **how):
    """The first pixel of each frame, slice and channel."""
    return [[values[0, 0].tolist() for values in s.slices()] for s in read_stacks(path, **how)]


@pytest.mark.parametrize(
    ("axes", "how"),
    [
        ("TZCYX", {"imagej": True}),
        ("TZCYX", {"imagej": True, "truncate": True}),
        ("TCZYX", {"ome": True}),
        ("CZTYX", {"ome": True, "compression": "zlib"}),
        ("ZTYXC", {"planarconfig": "contig"}),
    ],
)
def test_a_hyperstack_is_read_as_its_file_says(axes, how):
    stored = HYPER.transpose(["TZCYX".index(axis) for axis in axes])
    tifffile.imwrite("a.tif", stored, photometric="minisblack", metadata={"axes": axes}, **how)
    assert contents_of("a.tif") == HYPER[..., 0, 0].tolist()


def test_pages_are_frames_unless_the_file_or_the_user_says_more():
    tifffile.imwrite("a.tif", HYPER[0, :2, 0])
    assert contents_of("a.tif") == [[[0]], [[4]]]
    assert contents_of("a.tif", stack="depth") == [[[0], [4]]]
    assert contents_of("a.tif", stack="channels") == [[[0, 4]]]
    tifffile.imwrite("b.tif", HYPER[0, :2, :2], imagej=True, metadata={"axes": "ZCYX"})
    assert contents_of("b.tif", stack="frames") == [[[0, 1]], [[4, 5]]]


def test_each_image_of_an_ome_file_has_its_own_scale_and_names():
    with tifffile.TiffWriter("a.tif", ome=True) as tiff:
        for size, unit, names in ((250, "nm", ["DAPI", "GFP"]), (2, "µm", ["a", "b"])):
            about = {f"PhysicalSize{axis}": size for axis in "XY"} | {"Channel": {"Name": names}}
            about |= {f"PhysicalSize{axis}Unit": unit for axis in "XY"}
            tiff.write(HYPER[0, 0, :2], metadata={"axes": "CYX", **about})
    found = [(stack.calibration.x, stack.channels) for stack in read_stacks("a.tif")]
    assert found == [(0.25, ("DAPI", "GFP")), (2, ("a", "b"))]


@pytest.mark.parametrize(
    ("how", "stated"),
    [
        ({"imagej": True, "metadata": {"unit": "micron", "spacing": 3}}, (0.25, 0.5, 3, "ImageJ")),
        ({"imagej": True, "metadata": {"unit": "\\u00B5m"}}, (0.25, 0.5, 1, "ImageJ")),
        ({"imagej": True, "metadata": {"unit": "inch"}}, ()),
        ({"imagej": True, "metadata": {"unit": "pixel"}}, ()),
        ({"resolutionunit": "centimeter"}, ()),
        (
            {"extratags": [(34682, "s", 0, "[Scan]\nPixelWidth=2e-9\nPixelHeight=2e-9\n")]},
            (0.002, 0.002, None, "FEI"),
        ),
    ],
)
def test_only_a_real_calibration_is_used(how, stated):
    tifffile.imwrite("a.tif", cross(), resolution=(4, 2), **how)
    assert next(read_stacks("a.tif")).calibration == Calibration(*stated)


def test_the_output_says_where_the_scale_came_from_and_the_option_wins(out):
    tifffile.imwrite(
        "a.tif",
        bar(90, length=100) * np.uint8(255),
        imagej=True,
        resolution=(4, 2),
        metadata={"unit": "um"},
    )
    for words, length, origin in (((), 50, "ImageJ"), (("--pixel-size-um", 3), 300, "option")):
        vgroup("segment", "a.tif", *words)
        assert float(table(out / "a/units.csv")[0]["length_um"]) == approx(length, rel=0.03)
        assert table(out / "summary.csv")[0]["pixel_size_from"] == origin


def channels():
    """A bar each, of very different brightness, and one channel of noise alone."""
    bars = [[20 + 30j, 240 + 170j], [20 + 170j, 240 + 30j], [60 + 10j, 75 + 190j]]
    planes = [
        glowing([one], 3, seed=k) * gain for k, (one, gain) in enumerate(zip(bars, (20, 0.1, 1)))
    ]
    return np.array([*planes, glowing([], seed=9)]).astype(np.uint16)


def test_four_channels_tagged_rgba_are_all_traced_each_on_its_own_scale():
    tifffile.imwrite("a.tif", channels().transpose(1, 2, 0), photometric="rgb")
    (stack,) = read_stacks("a.tif")
    rows = grouping.segment(stack).table
    assert sorted(round(row["orientation_deg"]) for row in rows) == approx([32, 85, 148], abs=1)
    dim = next(row for row in rows if row["orientation_deg"] > 140)
    assert dim["intensity_2"] == approx(95, rel=0.1)


def two_channels(first, second):
    planes = [glowing(curves, 3, seed=seed) for seed, curves in enumerate((first, second))]
    return grouping.segment(Stack.of(np.array(planes), "CYX")).units


def test_fibres_of_two_channels_that_run_on_top_of_each_other_stay_whole():
    x = np.arange(20.0, 241)
    bowed = x + 1j * (100 + 0.02 * np.maximum(np.abs(x - 130) - 50, 0) ** 2)
    units = two_channels([x + 100j], [bowed])
    lengths = sorted(np.abs(np.diff(curve)).sum() for curve in (x, bowed))
    assert sorted(unit.length for unit in units) == approx(lengths, rel=0.03)


def test_a_fibre_that_shows_in_both_channels_is_one_unit():
    whole, part = [20 + 30j, 240 + 170j], [75 + 65j, 185 + 135j]
    (unit,) = two_channels([whole], [part])
    assert unit.length == approx(abs(220 + 140j), rel=0.03)


def test_a_channel_is_picked_by_name_or_number(out):
    about = {"axes": "CYX", "Channel": {"Name": ["GFP", "RFP", "Cy5", "off"]}}
    tifffile.imwrite("a.tif", channels(), ome=True, photometric="minisblack", metadata=about)
    vgroup("segment", "a.tif", "--channel", "rfp", "--channel", 3)
    rows = table(out / "a/units.csv")
    assert sorted(float(row["orientation_deg"]) for row in rows) == approx([85, 148], abs=1)
    assert all(float(row["intensity_GFP"]) > 0 for row in rows)
    assert "it has GFP, RFP, Cy5, off" in vgroup("segment", "a.tif", "--channel", "x").stderr


@pytest.mark.parametrize("dark", [False, True])
def test_a_stack_gives_depths_and_lengths_in_space(dark):
    fibres = line((15, 20, 2), (145, 100, 13)), line((15, 110, 12), (145, 30, 12))
    voxels = 2000 - volume(fibres) if dark else volume(fibres)
    result = grouping.segment(Stack.of(voxels, "ZYX"), pixel_size_um=0.2, slice_um=1.5)
    true = [np.linalg.norm((f[-1] - f[0]) * (0.2, 0.2, 1.5)) for f in fibres]
    assert sorted(row["length_um"] for row in result.table) == approx(sorted(true), rel=0.03)
    rising = min(result.units, key=lambda unit: unit.depths.min())
    assert rising.depths == approx(2 + (rising.points[:, 0] - 15) * 11 / 130, abs=0.4)
    assert result.shapes["data"][0].shape[1] == 3
    assert (
        grouping.segment(Stack.of(voxels, "ZYX"), pixel_size_um=0.2).table[0]["length_um"] is None
    )


def test_depth_parts_lines_that_the_projection_would_join():
    """One ends where another begins, far below; and a third ends over the first."""
    fibres = [line((10, 64, 3), (80, 64, 3)), line((81, 64, 12), (150, 64, 12))]
    voxels = volume([*fibres, line((40, 10, 12), (40, 62, 12))])
    flat, deep = grouping.segment(voxels.max(0)), grouping.segment(Stack.of(voxels, "ZYX"))
    assert (len(flat.units), flat.summary["branches"]) == (2, 1)
    assert (len(deep.units), deep.summary["branches"]) == (3, 0)


@pytest.mark.parametrize("apart", [7, 9, 11])
def test_fibres_that_climb_past_each_other_keep_their_slopes(apart):
    """Past their shared stretch, each is at the depth where the other came in."""
    fibres = [
        line((5, 64 - k * apart, 7.5 - 6 * k), (155, 64 + k * apart, 7.5 + 6 * k)) for k in (1, -1)
    ]
    units = grouping.segment(Stack.of(volume(fibres), "ZYX")).units
    assert len(units) == 2 and all(abs(u.depths[-1] - u.depths[0]) > 9 for u in units)


def test_memory_does_not_grow_with_the_slices():
    peaks, voxels = [], volume([line((15, 20, 2), (145, 100, 13))])
    for copies in (1, 1, 25):
        tifffile.imwrite("a.tif", voxels.repeat(copies, 0), imagej=True, metadata={"axes": "ZYX"})
        tracemalloc.start()
        assert len(grouping.segment(next(read_stacks("a.tif"))).units) == 1
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_each_frame_has_a_folder_and_a_row_and_is_resumed(out):
    tifffile.imwrite("a.tif", np.stack([np.zeros_like(cross()), cross()]))
    assert "2 done" in vgroup("segment", "a.tif").stdout
    rows = [(row["folder"], row["page"], row["units"]) for row in table(out / "summary.csv")]
    assert rows == [("a/page-1", "1", "0"), ("a/page-2", "2", "2")]
    (out / "a/page-2/units.csv").unlink()
    assert "1 done, 1 done before" in vgroup("segment", "a.tif").stdout
    said = vgroup("segment", "a.tif", "--stack", "depth").stdout
    assert "Replaced 2 earlier results" in said
    assert [row["folder"] for row in table(out / "summary.csv")] == ["a"]
    assert not list(out.glob("a/page-*"))


@pytest.mark.parametrize("how", [{"imagej": True}, {"ome": True}, {"compression": "zlib"}])
def test_a_half_copied_stack_is_refused(tmp_path, how):
    tifffile.imwrite("a.tif", np.stack([cross(k) for k in range(8)]), **how)
    whole = (tmp_path / "a.tif").read_bytes()
    for share in (0.3, 0.5, 0.8):
        (tmp_path / "a.tif").write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match="cut short"):
            read_image("a.tif")


def test_a_scanimage_file_is_read():
    with tifffile.TiffWriter("a.tif") as tiff:
        for k in range(12):
            text = f"state.configPath = 'c'\nstate.internal.frameCounter = {k:02}"
            tiff.write(cross(k).astype(np.int16), description=text, metadata=None)
    with tifffile.TiffFile("a.tif") as tiff:
        assert tiff.is_scanimage
    assert np.array_equal(read_image("a.tif", page=11), cross(10))
    assert sum(stack.depth for stack in read_stacks("a.tif")) == 12


@pytest.mark.parametrize("suffix", ["czi", "nd2", "lif"])
def test_a_vendors_format_is_refused_by_name(tmp_path, suffix):
    save(tmp_path / "in/a.png")
    (tmp_path / f"in/b.{suffix}").write_bytes(b"\1" * 200)
    said = vgroup("segment", "in", "--jobs", 1).stderr
    assert f"{suffix.upper()} files are not read; export it as OME-TIFF" in said


def test_rois_swc_and_profiles_are_read_back_by_their_own_libraries(tmp_path, out):
    ink = (
        bar(0, centre=130 + 30j) | stroke([60 + 30j, 90 + 120j], 3) | stroke(arc(190 + 130j, 40), 5)
    )
    vgroup("segment", save(tmp_path / "a.png", ink), "--pixel-size-um", 2)
    units = json.loads((out / "a/result.json").read_text())["units"]
    rois = roifile.roiread(out / "a/rois.zip")
    assert [roi.name for roi in rois] == ["unit-1", "unit-2", "unit-3"]
    for roi, unit in zip(rois, units):
        assert roi.roitype.name == ("POLYGON" if unit["closed"] else "POLYLINE")
        ends = np.array(unit["points"])[[0, -1]] + 0.5 * unit["closed"]
        assert roi.coordinates()[[0, -1]] == approx(ends, abs=0.01)
        assert len(unit["widths_px"]) == len(unit["intensities"]) == len(unit["points"])
    morphio.set_maximum_warnings(0)
    cell = morphio.Morphology(str(out / "a/trees.swc"))
    assert sorted(len(section.children) for section in cell.root_sections) == [0, 2]
    length = sum(np.linalg.norm(np.diff(s.points, axis=0), axis=1).sum() for s in cell.iter())
    assert length == approx(sum(unit["length_um"] for unit in units), rel=0.02)


def test_a_background_that_fades_with_depth_hides_no_fibre():
    voxels = volume([line((10, 30, 2), (150, 50, 2)), line((10, 100, 13), (150, 80, 13))])
    faded = voxels + np.linspace(2.0 * voxels.max(), 0, 16)[:, None, None]
    tifffile.imwrite("a.tif", faded.astype(np.float32), imagej=True, metadata={"axes": "ZYX"})
    rows = grouping.segment(next(read_stacks("a.tif"))).table
    assert sorted(row["z_slice"] for row in rows) == approx([2, 13], abs=0.5)


@pytest.mark.parametrize(("unit", "pixel", "spacing"), [("um", 0.5, 1), ("nm", 500, None)])
def test_an_unwritten_spacing_is_one_unit_only_where_that_could_be_so(unit, pixel, spacing):
    about = {"axes": "ZYX", "unit": unit}
    tifffile.imwrite("a.tif", HYPER[0, 0], imagej=True, resolution=(1 / pixel,) * 2, metadata=about)
    assert next(read_stacks("a.tif")).calibration == Calibration(0.5, 0.5, spacing, "ImageJ")


def test_swc_radii_are_across_the_line_where_pixels_are_not_square(out):
    ink = stroke([20 + 40j, 240 + 40j], 5) | stroke([130 + 80j, 130 + 190j], 11)
    about = {"resolution": (1 / 0.5, 1 / 1.1), "metadata": {"unit": "um"}}
    tifffile.imwrite("a.tif", ink * np.uint8(255), imagej=True, **about)
    vgroup("segment", "a.tif")
    assert np.quantile(np.loadtxt(out / "a/trees.swc")[:, 5], [0.2, 0.8]) == approx(2.75, rel=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_a_level_fibre_in_one_channel_is_kept(seed):
    curves = [20 + 40j, 200 + 40j], [30 + 200j, 190 + 90j]
    light = np.array([glowing([curve], 5, noise=0, shape=(220, 220)) for curve in curves])
    counts = np.random.default_rng(seed).poisson(100 + 1000 * (light - light.min()) / np.ptp(light))
    tifffile.imwrite("a.tif", counts.astype(np.uint16), imagej=True, metadata={"axes": "CYX"})
    assert len(grouping.segment(next(read_stacks("a.tif"))).units) == 2


def lengths_of_a_cross_beside(third_channel, rng):
    light = np.zeros((3, 400, 400))
    light[0, 60:340, 198:203] = light[1, 198:203, 60:340] = 1000
    light[2] = third_channel
    counts = rng.poisson(100 + gaussian_filter(light, (0, 1, 1)))
    result = grouping.segment(Stack.of(counts.astype(np.uint16), "CYX"))
    return [unit.length for unit in result.units]


@pytest.mark.parametrize("seed", range(3))
def test_fibres_along_the_axes_are_found_beside_a_channel_of_noise(seed):
    assert lengths_of_a_cross_beside(0, np.random.default_rng(seed)) == approx([280, 280], rel=0.1)


def test_fibres_beside_a_channel_of_nuclei_are_no_scene():
    rng, nuclei = np.random.default_rng(0), np.hypot(*np.mgrid[:400, :400] % 200 - 100) < 45
    stain = 200 * nuclei * (1 + 4 * gaussian_filter(rng.normal(size=(400, 400)), 3)).clip(0)
    assert lengths_of_a_cross_beside(stain, rng) == approx([280, 280], rel=0.1)
