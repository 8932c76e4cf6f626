"""Vessels from photographs, masks as people save them, and pictures that show no retina."""

import cv2
import numpy as np
import pytest
from retina_support import DISC, DISC_RADIUS, arc, dice, eye, label_at, stroke
from skimage import data

from grouping.core.arrays import places_in
from grouping.core.errors import InputError
from grouping.retina import analyse


def overlap(mask):
    """Away from the drawn vessels' blunt ends, which no eye has and the network draws out."""
    z = places_in(mask.shape)
    between_ends = (np.abs(z - DISC) > DISC_RADIUS) & (np.abs(z - (240 + 240j)) < 214)
    return dice(mask & between_ends, eye().mask & between_ends)


def test_the_photograph_alone_gives_the_vessels_and_their_kinds():
    retina = analyse(eye().photo)
    assert overlap(retina.mask) > 0.85
    assert dice(retina.field, eye().field) > 0.99
    crossings = [complex(j["x"], j["y"]) for j in retina.junctions if j["kind"] == "crossing"]
    assert sum(2 * DISC_RADIUS < abs(z - DISC) < 190 for z in crossings) == 3
    assert retina.summary["vessels_from"] == "photograph"
    for line, kind in eye().trunks:
        assert retina.vessels[label_at(retina.labels, line[200]) - 1]["kind"] == kind


def test_the_rim_a_dark_edge_of_the_disc_a_spot_and_text_are_no_vessels():
    photo = eye().photo.copy()
    cv2.putText(photo, "OD 45", (4, 26), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255, 255, 255), 2)
    edge = stroke(DISC + (DISC_RADIUS + 4) * np.exp(1j * np.linspace(0, 2.5, 400)), 4)
    dark = (edge & ~eye().mask) | stroke(arc(380 + 232j, 0, 1), 11)
    photo[dark] = photo[dark] * 0.8
    near_vessels = cv2.dilate(eye().mask.view(np.uint8), np.ones((19, 19))) > 0
    false = analyse(photo).mask & ~near_vessels & ~eye().disc
    assert (false & edge).sum() < 0.3 * edge.sum()
    assert (false & ~cv2.dilate(edge.view(np.uint8), np.ones((9, 9))).view(bool)).sum() < 20


def test_the_glow_beside_a_bright_rim_is_neither_field_nor_vessel():
    glow = cv2.dilate(eye().field.view(np.uint8), np.ones((1, 13))).view(bool) & ~eye().field
    retina = analyse(eye().photo + glow[..., None] * np.array([32, 0, 0], np.uint8))
    assert (retina.field & glow).sum() < 0.35 * glow.sum()
    assert not retina.mask[~eye().field].any()


def test_a_central_reflex_does_not_split_a_vessel():
    photo, (vein, _) = eye().photo.copy(), eye().trunks[7]
    reflex = cv2.GaussianBlur(stroke(vein, 1.5) * 0.25, (0, 0), 0.7)
    retina = analyse((photo * (1 + reflex[..., None])).clip(0, 255).astype(np.uint8))
    assert len({label_at(retina.labels, z) for z in vein[120:-40:20]} | {0}) == 2
    assert all(label_at(retina.mask, z) for z in vein[120:-40:20])


@pytest.mark.parametrize(
    "form",
    [
        lambda photo: photo.astype(np.uint16) * 16,
        lambda photo: photo / 255,
        lambda photo: photo // 2,
        lambda photo: photo[..., 1],
        lambda photo: np.where(eye().field[..., None], photo, 255).astype(np.uint8),
    ],
    ids=["12 bits", "float", "dim", "red-free", "white surround"],
)
def test_other_forms_of_a_photograph_give_its_vessels(form):
    assert overlap(analyse(form(eye().photo)).mask) > 0.84


def test_a_photograph_in_a_wide_black_frame_is_not_taken_for_a_mask():
    retina = analyse(np.pad(eye().photo, ((0, 0), (400, 400), (0, 0))))
    assert overlap(retina.mask[:, 400:-400]) > 0.85


def test_an_angiogram_has_bright_vessels_of_unknown_kind():
    dye = cv2.GaussianBlur((50 + 120.0 * eye().mask) * eye().field, (0, 0), 0.8)
    retina = analyse(dye + np.random.default_rng(0).normal(8, 2, dye.shape))
    assert overlap(retina.mask) > 0.8
    assert retina.summary["vessels_from"] == "angiogram"
    assert {row["kind"] for row in retina.vessels} == {"unknown"}
    assert "an angiogram needs an artery/vein map" in retina.notes[0]


def test_the_grain_of_an_angiogram_does_not_blank_its_measures():
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 85, eye().mask.shape), (0, 0), 1)
    summary = analyse((60 + 120.0 * eye().mask + grain) * eye().field).summary
    assert summary["quality_light"] < 0.15 and summary["density"] > 0


def jpeg(mask):
    return cv2.imdecode(cv2.imencode(".jpg", mask * np.uint8(255))[1], cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize(
    "form",
    [
        lambda mask: mask.astype(np.uint8),
        lambda mask: mask * np.uint16(65535),
        lambda mask: ~mask,
        lambda mask: np.where(mask, 0.9, 0.02).astype(np.float32),
        lambda mask: mask[..., None] * np.array([255, 255, 0], np.uint8),
        jpeg,
    ],
    ids=["0 and 1", "16 bits", "black on white", "probabilities", "yellow", "JPEG"],
)
@pytest.mark.parametrize("given_as", ["mask", "photo"])
def test_every_form_of_a_mask_is_that_mask_wherever_it_is_given(form, given_as):
    retina = analyse(**{given_as: form(eye().mask)})
    assert retina.summary["vessels_from"] == "mask"
    assert (retina.mask == eye().mask).all()


def test_a_label_image_keeps_the_vessels_with_low_numbers():
    labels = analyse(mask=eye().mask).labels
    assert labels.max() > 8 and (analyse(mask=labels).mask == (labels > 0)).all()


def test_logits_are_cut_at_zero():
    assert (analyse(mask=np.where(eye().mask, 2.0, -9.0)).mask == eye().mask).all()


def test_a_map_that_is_nowhere_sure_has_no_vessels():
    noise = np.random.default_rng(0).random((200, 200)) ** 20 * 0.1
    assert not analyse(mask=noise).mask.any()


NOISE = np.random.default_rng(0).normal(size=(480, 480, 1))


@pytest.mark.parametrize(
    "picture",
    [
        lambda: np.zeros((200, 200, 3), np.uint8),
        lambda: np.full((1, 300), 7.0),
        lambda: NOISE[:40, :40, 0],
        lambda: NOISE[..., 0],
        lambda: eye().field[..., None] * (8 * NOISE + [150, 70, 30]),
        lambda: NOISE[..., 0] > 0.5,
        data.astronaut,
        data.camera,
        data.coins,
    ],
)
def test_what_is_no_fundus_picture_is_flagged_and_gets_no_numbers(picture):
    retina = analyse(picture())
    assert retina.flags[0].startswith("not a usable")
    assert set(retina.summary.values()) == {None}
    assert not retina.vessels and not retina.labels.any()


def test_another_scene_in_a_round_field_is_flagged():
    retina = analyse(data.astronaut()[:480, :480] * eye().field[..., None])
    assert retina.flags[0].startswith("not a usable")


def test_a_photograph_of_another_eye_gives_no_kinds():
    retina = analyse(np.flipud(eye().photo), eye().mask)
    assert "the photograph was not used" in retina.flags[0]
    assert retina.summary["avr"] is retina.summary["arteries"] is None


def test_parallel_vessels_have_no_disc():
    mask = np.any([stroke(arc(30 + 1j * y, 0.1, 400), 5) for y in range(30, 420, 50)], axis=0)
    retina = analyse(mask=mask)
    assert retina.disc is None and "no optic disc found" in retina.flags


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give a photograph"),
        (
            {"photo": np.zeros((9, 8)), "mask": np.zeros((8, 9))},
            "8 x 9 pixels, but the mask is 9 x 8",
        ),
        ({"mask": eye().photo}, "looks like a photograph"),
        (
            {"mask": eye().mask, "disc": eye().mask[:, ::-1] | eye().disc},
            "not a filled white shape",
        ),
        ({"av": np.eye(9) * 255}, "red arteries and blue veins"),
        ({"av": np.dstack([np.eye(9)] * 3) > 0}, "red arteries and blue veins"),
        ({"mask": np.eye(9), "fov": np.zeros((9, 9))}, "field mask is empty"),
        ({"mask": np.eye(9), "pixel_size_um": 0}, "pixel size"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        analyse(**arguments)
