"""The benchmark of real pictures, and the fit of the link scores, on drawn ones."""

from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from drawing import photographed, scene

from benchmarks import fibres, fit_links, lines
from benchmarks.line_sets import Picture, centre_line, f_score, resampled, tally
from grouping.graph.tuning import LINES


def test_a_curve_in_two_halves_is_half_found_only_if_curves_are_matched():
    whole, halves = resampled([0, 0, 999, 0]), [resampled([x, 1, x + 499, 1]) for x in (0, 500)]
    scores = [f_score([tally(Picture(None, [whole], 2, m, False), halves)]) for m in (True, False)]
    assert scores == pytest.approx([0.5, 1], abs=0.005)


def test_the_filter_joins_what_crosses_and_vgroup_does_not():
    picture = Picture(
        photographed(scene().any(0), 12), list(map(centre_line, scene())), 3, True, False
    )
    figures = lines.measure([picture, replace(picture, held_out=True)])
    assert figures["held out"] > 0.9 and 0.2 < figures["Sato"] < 0.6


def test_the_fit_finds_a_known_best_and_its_command_runs():
    found = fit_links.fit(lambda t: {"": -(np.log(t.gap / 3) ** 2)}, LINES, 15, 0)
    assert found.gap == pytest.approx(3, rel=0.15)
    run = CliRunner().invoke(fit_links.main, ["mask", "--count", "3", "--generations", "1"])
    assert "fit, held out: broken curves " in run.output


def test_the_benchmark_of_stacks_runs():
    figures = dict(fibres.stacks(1))
    assert figures["F1, depth"] > 0.7 and figures["error of the length in space"] < 0.15
