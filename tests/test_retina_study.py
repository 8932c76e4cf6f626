"""What a study needs of photographs: steady calibres, honest errors, landmarks and regions."""

from dataclasses import replace
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
import pytest
from retina_support import DISC, DISC_RADIUS, WIDTHS, eye, stroke
from skimage import data

from benchmarks.study import CHANGES, values
from grouping.core.arrays import places_in
from grouping.io.retina import AV_PALETTE
from grouping.retina import Disc, analyse, calibre, knudtson
from grouping.retina.regions import regions_of
from grouping.retina.scene import Scene
from training.pictures.chance import Chance
from training.retina.changes import blond
from training.retina.drawn import draw_eye, map_of

SEED = [7, 1]  # of an eye that no network learned from


@cache
def drawn(narrowing=1.0):
    return draw_eye(Chance(SEED), 720, narrowing, twigs=0.4)[0]


@cache
def seen():
    return analyse(drawn().photo)


@cache
def real():
    photo = cv2.resize(data.retina(), (700, 700), interpolation=cv2.INTER_AREA)
    return photo, analyse(photo)


def test_both_networks_together_are_under_five_megabytes():
    sizes = [
        len(p.read_bytes()) for p in files("grouping.retina").iterdir() if p.name.endswith("onnx")
    ]
    assert len(sizes) == 2 and sum(sizes) < 5e6


def test_calibres_from_the_photograph_are_those_drawn():
    true = drawn()
    disc = np.abs(places_in(true.field.shape) - true.disc.z) < true.disc.radius
    assert values(seen())[:3] == pytest.approx(
        values(analyse(av=map_of(true), disc=disc))[:3], rel=0.1
    )


@pytest.mark.parametrize("change", CHANGES)
def test_what_changes_no_eye_hardly_moves_its_measures(change):
    photo, plain = real()
    found, usual = values(analyse(CHANGES[change](photo))), values(plain)
    assert found[:3] == pytest.approx(usual[:3], rel=0.08)
    assert found[4] == pytest.approx(usual[4], rel=0.15)


@pytest.mark.parametrize("change", [np.asarray, CHANGES["blurred"]])
def test_narrower_arteries_are_seen_as_narrower(change):
    found = values(analyse(change(drawn(0.8).photo))) / values(seen())
    assert found[:2] == pytest.approx([0.8, 1], abs=0.07)


@pytest.mark.parametrize("mirrored", [False, True])
def test_disc_fovea_and_side(mirrored):
    true = drawn()
    row = analyse(true.photo[:, ::-1]).summary if mirrored else seen().summary
    disc, fovea = (719 - z.conjugate() if mirrored else z for z in (true.disc.z, true.fovea))
    assert abs(complex(row["disc_x"], row["disc_y"]) - disc) < 0.15 * true.disc.radius
    assert abs(complex(row["fovea_x"], row["fovea_y"]) - fovea) < 0.1 * abs(disc - fovea)
    assert row["disc_diameter_px"] == pytest.approx(2 * true.disc.radius, rel=0.12)
    assert row["eye"] == ("right" if disc.real > fovea.real else "left")
    assert row["crve_dfd"] == pytest.approx(row["crve_px"] / abs(disc - fovea), rel=0.06)
    assert row["disc_confidence"] > 0.9


def test_no_disc_is_invented_in_a_view_beside_it():
    beside = data.retina()[150:1250:2, 450:1300:2]
    retina = analyse(beside * (np.abs(places_in(beside.shape[:2]) - (212 + 275j)) < 210)[..., None])
    assert retina.vessels and retina.disc is retina.summary["avr"] is None
    assert "no optic disc found" in retina.flags


def test_a_dark_green_surround_changes_nothing():
    photo, plain = real()
    retina = analyse(np.where(photo.max(2, keepdims=True) > 25, photo, np.uint8([18, 38, 22])))
    assert (retina.field ^ plain.field).mean() < 0.015
    assert values(retina)[:3] == pytest.approx(values(plain)[:3], rel=0.08)


@pytest.mark.parametrize(
    ("spoil", "part", "cause"),
    [
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 4.5), "quality_sharpness", "blurred"),
        (
            lambda p: p * np.random.default_rng(0).normal(1, 0.2, (700, 700, 1)),
            "quality_light",
            "noisy",
        ),
    ],
)
def test_a_spoilt_photograph_is_flagged_and_not_measured(spoil, part, cause):
    photo, plain = real()
    retina = analyse(spoil(photo))
    assert plain.summary["quality"] > 0.5 > 0.2 > retina.summary[part]
    assert retina.flags[0].startswith("quality too low") and cause in retina.flags[0]
    assert retina.summary["crae_px"] is retina.summary["density"] is None and not retina.regions


def test_our_own_map_fed_back_gives_the_same_numbers():
    again = analyse(drawn().photo, av=AV_PALETTE[seen().kinds])
    assert (again.summary, again.vessels) == (seen().summary, seen().vessels)


def test_a_corrected_kind_is_obeyed_and_widths_stay_those_of_the_photograph():
    av, widest = AV_PALETTE[seen().kinds], seen().vessels[0]
    tree = seen().trees == widest["tree"]
    av[tree] = av[tree][:, ::-1]
    again = analyse(drawn().photo, av=av)
    row = again.vessels[np.bincount(again.labels[seen().labels == 1]).argmax() - 1]
    assert row["kind"] != widest["kind"]
    assert again.summary["width_px"] == pytest.approx(seen().summary["width_px"], rel=0.01)


def test_certain_kinds_have_no_error_and_the_six_widest_are_marked():
    retina = analyse(av=eye().av, disc=eye().disc)
    assert retina.summary["crae_px"] == pytest.approx(knudtson(WIDTHS[::2], 0.88), rel=0.03)
    assert retina.summary["crae_se_px"] < 0.02 * retina.summary["crae_px"]
    shares = np.array([row["calibre_share"] for row in retina.vessels])
    assert (shares > 0.9).sum() == 12 and shares.sum() == pytest.approx(12, abs=0.1)


def test_doubt_about_kinds_raises_the_error_until_the_ratio_is_blank(monkeypatch):
    def with_doubt(factor):
        def doubted(lines, *rest):
            return calibre.measure_calibres(
                replace(lines, artery=factor * np.sign(lines.artery)), *rest
            )

        monkeypatch.setattr("grouping.retina.pipeline.measure_calibres", doubted)
        return analyse(eye().photo, eye().mask)

    monkeypatch.setattr(calibre, "UNSURE", 0.1)
    sure, unsure, blind = map(with_doubt, (20, 3, 1e-3))
    assert unsure.summary["avr_se"] > 1.2 * sure.summary["avr_se"]
    assert blind.summary["avr"] is None and "kinds are unsure" in blind.flags[-1]


@pytest.mark.parametrize("side", [1, -1])
def test_the_regions_lie_where_their_names_say_and_tile_the_grid(side):
    field, fovea = np.ones((1000, 1000), bool), 500 + 500j
    disc = Disc(500 + side * 238, 500, 40, "given")  # so that a millimetre is 50 px
    regions = regions_of(Scene(field, field, "mask", disc=disc, fovea=fovea))
    for name, place in {
        "etdrs_centre": 20,
        "etdrs_inner_nasal": side * 50,
        "etdrs_outer_temporal": -side * 140,
        "etdrs_inner_superior": -50j,
        "etdrs_outer_inferior": 80j,
    }.items():
        assert [n for n in regions if "etdrs" in n and regions[n].holds(fovea + place)] == [name]
    assert regions["upper"].holds(fovea - 9j) and regions["lower"].holds(fovea + 9j)
    for region in regions.values():
        assert region.holds(places_in(field.shape)).sum() == pytest.approx(region.area, rel=0.02)
    field[:500] = False
    shares = [regions[name].in_view(field) for name in ("upper", "lower", "zone_b")]
    assert shares == pytest.approx([0, 1, 0.5], abs=0.02)


def test_the_measures_in_a_zone_are_those_drawn():
    rows = {(r["region"], r["kind"]): r for r in analyse(av=eye().av, disc=eye().disc).regions}
    zone = np.abs(np.abs(places_in(eye().mask.shape) - DISC) / DISC_RADIUS - 2.5) < 0.5
    assert rows["zone_b", "all"]["density"] == pytest.approx(eye().mask[zone].mean(), rel=0.03)
    assert rows["zone_b", "vein"]["length_px"] == pytest.approx(6 * DISC_RADIUS, rel=0.03)
    assert rows["zone_b", "vein"]["width_px"] == pytest.approx(np.mean(WIDTHS[1::2]), rel=0.03)
    assert rows["zone_c", "all"]["bifurcations"] == 3
    assert rows["zone_c", "all"]["branching_angle_deg"] == pytest.approx(78, abs=8)
    assert rows["upper", "all"]["note"] and rows["upper", "all"]["density"] is None


def test_the_tortuosity_of_an_eye_does_not_depend_on_how_long_its_vessels_are():
    whole, parted = np.zeros((2, 480, 480), bool)
    ring = 240 + 240j + 100 * np.exp(1j * np.linspace(0, 5.5, 2000))
    whole |= stroke(ring, 5)
    parted |= stroke(ring[:900], 5) | stroke(ring[1100:], 5)
    rows = [analyse(mask=mask, fov=np.ones_like(mask)).summary for mask in (whole, parted)]
    assert [row["tortuosity"] - 1 for row in rows] == pytest.approx([0.48**2 / 24] * 2, rel=0.3)
    assert rows[0]["curvature_per_px"] == pytest.approx(0.01, rel=0.1)


def test_calibres_are_blank_where_the_rim_cuts_off_the_nasal_trunks():
    true = drawn()
    nasal = (places_in(true.field.shape) - true.disc.z).real * np.sign(
        (true.disc.z - true.fovea).real
    )
    disc = np.abs(places_in(true.field.shape) - true.disc.z) < true.disc.radius
    cut = analyse(av=map_of(true), disc=disc, fov=true.field & (nasal < 0.25 * true.disc.radius))
    assert 0.5 < cut.summary["zone_in_view"] < 0.56 and cut.summary["crve_px"] is None
    assert any(flag.startswith("no CRVE") for flag in cut.flags)


def test_a_crop_round_the_disc_keeps_its_disc_and_calibres():
    whole = analyse(data.retina()).summary
    crop = analyse(data.retina()[370:930, :560]).summary
    for column in ("disc_diameter_px", "crae_px", "crve_px"):
        assert crop[column] == pytest.approx(whole[column], rel=0.1)
    assert crop["fovea_x"] is None


def test_the_choroid_of_a_blond_eye_is_not_traced():
    photo, plain = real()
    tones = blond(Chance(1), photo / np.float32(255), plain.mask * np.float32(1), 700)
    found = analyse(tones.clip(0, 1)).summary["density"]
    assert found < 1.1 * plain.summary["density"]
