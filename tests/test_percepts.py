"""What people see in the classic displays, from their pixels and with default options."""

import cv2
import numpy as np
import pytest

from grouping import segment, stimuli
from grouping.stimuli.scores import near, overlap


@pytest.mark.parametrize(
    "display",
    [
        {"sides": 3},
        {"sides": 4, "turn": 23, "size": 160},
        {"sides": 5, "support": 0.35, "contrast": -0.4, "noise": 6},
        {"sides": 8, "size": 700},
        {"sides": 3, "support": 0.85},
        {"sides": 4, "mixed": True, "contrast": 0.6},
        {"sides": 3, "bulge": 20},
        {"sides": 4, "bulge": -20},
        {"sides": 4, "alternation": 20},
    ],
    ids=str,
)
def test_a_kanizsa_figure_lies_in_front_of_whole_discs(display):
    shown = stimuli.kanizsa(**display)
    figure, *discs = segment(shown.image).units
    assert figure.illusory and overlap(figure, shown.truth.curves[0]) > 0.9
    assert len(discs) == display["sides"]
    for disc in discs:
        radius = np.hypot(*(disc.points - disc.points.mean(0)).T)
        assert disc.closed and not disc.illusory and radius.std() < 0.05 * radius.mean()


def test_an_outline_triangle_is_completed_behind_the_figure():
    shown = stimuli.kanizsa(outline=True, support=0.45)
    figure, outline = segment(shown.image).units[:2]
    assert overlap(figure, shown.truth.curves[0]) > 0.9
    assert outline.kind == "line" and outline.closed and not outline.illusory


@pytest.mark.parametrize("sides", [3, 4, 5])
def test_inducers_turned_right_round_stay_pac_men(sides):
    units = segment(stimuli.kanizsa(sides=sides, control=True).image).units
    assert len(units) == sides
    assert all(unit.closed and unit.seen.all() for unit in units)


@pytest.mark.parametrize("lines", [4, 8, 16])
def test_spokes_induce_one_disc(lines):
    shown = stimuli.ehrenstein(lines=lines)
    (disc,) = (unit for unit in segment(shown.image).units if unit.kind == "induced")
    assert disc.id == 1 and disc.illusory and not disc.seen.any()
    assert overlap(disc, shown.truth.curves[0]) > 0.85


@pytest.mark.parametrize("turn", [0, 30])
def test_abutting_gratings_induce_their_border_and_do_not_cross_it(turn):
    shown = stimuli.abutting_grating(turn=turn)
    result = segment(shown.image)
    assert near(shown.truth.curves[0], result.units[:1], 3).mean() > 0.9
    assert all(unit.seen.all() for unit in result.units if unit.kind == "line")


@pytest.mark.parametrize("seed", range(4))
def test_a_tangle_induces_nothing(seed):
    units = segment(stimuli.tangle(seed=seed, noise=0, clutter=40).image).units
    assert {unit.kind for unit in units} == {"line"}


@pytest.mark.parametrize("field", [stimuli.gabor_path, stimuli.dash_path])
@pytest.mark.parametrize("bend", [15, 45])
def test_a_path_outranks_anything_in_its_foil(field, bend):
    shown = field(bend=bend, seed=3)
    path, chance = (
        segment(one.image).units[0] for one in (shown, field(bend=bend, seed=3, foil=True))
    )
    assert path.salience > chance.salience
    assert near(shown.truth.points, [path], 3).mean() > 0.7


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image * np.linspace(0.55, 1, image.shape[1]),
        lambda image: cv2.GaussianBlur(image, (0, 0), 3),
        lambda image: cv2.rectangle(image, (3, 3), (396, 396), 0, 3),
    ],
    ids=["uneven light", "blur", "frame"],
)
def test_a_figure_survives_reproduction(spoil):
    shown = stimuli.kanizsa(size=400, contrast=1)
    assert overlap(segment(spoil(shown.image.copy())).units[0], shown.truth.curves[0]) > 0.9
