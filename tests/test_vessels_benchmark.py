"""The vessel benchmark, on a data set of drawn eyes."""

import numpy as np
import pytest
from PIL import Image
from retina_support import eye
from scipy.io import savemat

from benchmarks import retina_truth as rt
from benchmarks import vessels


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
    assert figures["calibres", "drawn, mask and photograph"]["avr error"] < 0.01
    assert max(figures["shapes", "60 arcs"].values()) < 0.05
    assert figures["detection", "drawn"]["Dice"] > 0.8
    assert figures["ablation", "drawn, mask and photograph, default"]["crossings"] == 1


def test_the_speed_benchmark_runs(tmp_path):
    for part, name in (("images", "1"), ("images", "2"), ("av", "1")):
        (tmp_path / "retina/drawn" / part).mkdir(parents=True, exist_ok=True)
        Image.fromarray(eye().photo[:99, :99]).save(tmp_path / f"retina/drawn/{part}/{name}.png")
    assert dict(vessels.speed(tmp_path))["drawn"]["MiB"] > 20
