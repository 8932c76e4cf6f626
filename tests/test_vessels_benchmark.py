"""The vessel benchmark, on a data set of drawn eyes."""

import numpy as np
import pytest
from batch_support import save
from PIL import Image
from retina_support import DISC, eye
from scipy.io import savemat

from benchmarks import retina_truth as rt
from benchmarks import study, vessels


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root, drawn = tmp_path_factory.mktemp("data"), eye()
    parts = {"images": drawn.photo, "av": drawn.av, "vessels": drawn.mask}
    for part, pixels in parts.items():
        (root / "retina/drawn" / part).mkdir(parents=True)
        Image.fromarray(pixels).save(root / "retina/drawn" / part / "1.png")
    (root / "retina/drawn/junctions").mkdir()
    forks = [(line[0].imag + 1, line[0].real + 1) for line, _ in drawn.branches]
    marks = {"BiffPos": forks, "CrossPos": np.argwhere(drawn.av[..., 1])[[8]] + 1}
    savemat(root / "retina/drawn/junctions/1.mat", marks)
    return root


def test_the_scores_tell_a_right_grouping_from_one_lump(data):
    truth, lump = rt.read_truth(data / "retina/drawn/av/1.png"), eye().mask.astype(int)
    by_kind = (eye().av > 0) @ [1, 1, 2]
    assert (rt.crossings_resolved(truth, by_kind), rt.forks_kept(truth, by_kind)) == ((3, 3),) * 2
    assert (rt.crossings_resolved(truth, lump), rt.forks_passed(truth, lump)) == ((0, 3),) * 2
    assert rt.share([rt.purity(truth, lump)]) < 0.6 < rt.share([rt.kinds_right(truth, by_kind)])


def test_the_parts_of_the_benchmark_run(data):
    figures = {
        (part, name): values
        for part in set(vessels.PARTS) - {"speed"}
        for name, values in vessels.PARTS[part](data)
    }
    assert min(figures["grouping", "drawn, mask and photograph"].values()) > 0.95
    assert figures["junctions", "drawn"] == {"crossing F1": 0.5, "bifurcation F1": 1}
    assert max(figures["shapes", "60 arcs"].values()) < 0.05
    assert figures["detection", "drawn"]["Dice"] > 0.8
    assert figures["ablation", "drawn, mask and photograph, default"]["crossings"] == 1


def test_the_parts_of_the_study_run(data, tmp_path):
    small = Image.fromarray(eye().photo)
    for name in ("retina/again/images/1_1", "retina/again/images/1_2", "retina/marked/images/1"):
        save(tmp_path / f"{name}.png", np.array(small.rotate(4 * name.endswith("2"))))
    for name in ("01_h", "02_h", "01_g", "02_g"):
        save(tmp_path / f"open/HRF/images/{name}.png", np.array(small.rotate(3 * int(name[1]))))
    marks = f"name,disc_x,disc_y,fovea_x,fovea_y\n1,{DISC.real},{DISC.imag},0,0\n"
    (tmp_path / "retina/marked/landmarks.csv").write_text(marks)
    assert 0 < dict(study.retest(tmp_path))["again, SD over mean"]["crve_px"] < 0.06
    assert dict(study.landmarks(tmp_path))["marked"] == {"disc": 1, "fovea": 0}
    assert dict(study.glaucoma(tmp_path))["crae_px"]["p"] == pytest.approx(1)
    assert abs(dict(study.agreement(data))["drawn, bias"]["avr"]) < 0.1
    assert dict(study.changes(data))["drawn, darker"]["crve_px"] < 0.03
    one = dict(study.narrowing(data, 1))["as drawn"]
    assert one["narrowed to"] < 0.9 and one["blank"] == 0
    assert one["mean error"] == pytest.approx(abs(one["over the truth"] - 1))


def test_the_speed_benchmark_runs(tmp_path):
    for part, name in (("images", "1"), ("images", "2"), ("av", "1")):
        (tmp_path / "retina/drawn" / part).mkdir(parents=True, exist_ok=True)
        Image.fromarray(eye().photo[:99, :99]).save(tmp_path / f"retina/drawn/{part}/{name}.png")
    assert dict(vessels.speed(tmp_path))["drawn"]["MiB"] > 20
