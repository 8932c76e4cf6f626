from benchmarks import batch


def test_the_benchmark_runs_and_measures_something():
    figures = batch.measure(3)
    assert min(figures.values()) > 0
    assert figures["kB an image"] > 10
