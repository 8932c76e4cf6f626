from click.testing import CliRunner

from benchmarks import curves


def test_the_benchmark_runs_without_data():
    result = CliRunner().invoke(curves.main, ["--count", "1"], catch_exceptions=False)
    assert "times flat spectral" in result.output


def test_the_spectral_step_and_competition_each_gain_in_clutter():
    scores = curves.ablation(curves.data_sets(None, 8)["the same in clutter"])
    assert scores["default"] > scores["competition alone"] > scores["thresholded"]
