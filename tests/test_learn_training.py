import numpy as np
import pytest
from learn_support import crossing, dice, labelled, needs_torch, small_model
from scipy.special import logit

import grouping
from grouping import InputError
from grouping.core.images import at
from grouping.io.models import checksum
from grouping.learn import examples, train, training
from grouping.lift.evidence import crests
from grouping.lift.model import zoom_for
from grouping.lift.network import network_input, shipped_network
from grouping.retina import analyse


def test_sloping_light_is_no_contrast_away_from_the_border():
    slope = np.indices((200, 200), np.float32).sum(axis=0) / 400
    assert np.abs(network_input(slope)[:, 60:140, 60:140]).max() < 0.02


def test_wide_lines_are_taught_in_a_halved_picture():
    assert [zoom_for(np.full(5, w), np.ones(5)) for w in (2, 11, 20, 90)] == [1, 1, 0.5, 0.125]


@pytest.mark.parametrize("count", [1, 3, 10])
def test_no_pixel_both_trains_and_validates(count):
    numbers = np.arange(count * 128 * 128.0).reshape(count, 128, 128)
    masks = [labelled(k)[1] & (k % 3 < 2) for k in range(count)]
    pictures = list(map(examples.Labelled, numbers, masks, map(examples.centre_lines, masks)))
    parts = examples.split(pictures, np.random.default_rng(0))
    taught, held = (np.concatenate([p.tones.ravel() for p in part]) for part in parts)
    assert sorted([*taught, *held]) == numbers.ravel().tolist()
    assert 0.1 < len(held) / numbers.size < 0.4
    assert all(any(len(picture.points) for picture in part) for part in parts)


@pytest.mark.parametrize("zoom", [1, 3])
def test_augmentation_moves_the_answers_with_the_image(zoom):
    mask = labelled(0, zoom)[1]
    picture, rng = examples.Labelled.of(mask, mask), np.random.default_rng(0)
    patches = [examples.random_example([picture], 1, rng) for _ in range(30)]
    assert len({patch.cover.tobytes() for patch in patches}) > 20
    for patch in patches:
        found = crests(logit(patch.evidence.astype(float).clip(1e-6, 1 - 1e-6)), patch.log_width)
        if len(found):
            assert (at(patch.cover[0], found.z) > 0.5).mean() > 0.9
            assert (at(patch.contrast[0], found.z) > 0).mean() > 0.9


@needs_torch
class TestTraining:
    def test_it_learns_which_lines_are_meant(self):
        image, mask = labelled(20)
        assert dice(small_model().probabilities(image) > 0.5, mask) > 0.9

    def test_it_starts_from_the_shipped_weights(self):
        from grouping.learn.exchange import detector_of, exported

        tones = labelled(0)[0] / np.float32(255)
        again = exported(detector_of(shipped_network(), "recurrent"))
        np.testing.assert_allclose(again.cover(tones), shipped_network().cover(tones), atol=1e-4)

    def test_a_seed_repeats_and_another_does_not(self):
        image, mask = labelled(0)
        first, again, other = (
            checksum(train([image], [mask], lateral="none", epochs=1, seed=s)) for s in (1, 1, 2)
        )
        assert first == again != other

    def test_it_stops_early_and_returns_the_best_epoch(self, monkeypatch):
        losses = [3.0, 1.0, 2.0, np.nan, 1.5, 0.1]
        passes = [(k, 0.0, loss, 0.5) for k, loss in enumerate(losses, 1)]
        monkeypatch.setattr(training, "_passes", lambda *_: iter(passes))
        monkeypatch.setattr(training, "PATIENCE", 3)
        history = []
        model = train(*zip(labelled(0)), on_epoch=history.append)
        assert model.network == 2
        assert [bool(epoch.best) for epoch in history] == [True, True, False, False, False]

    @pytest.mark.parametrize(
        ("images", "masks", "options", "message"),
        [
            ([], [], {}, "needs a mask"),
            ([np.eye(40)], [np.eye(50)], {}, "40 x 40 pixels, but its mask is 50 x 50"),
            ([np.eye(40)], [np.zeros((40, 40))], {}, "every mask is empty"),
            ([np.eye(4)], [np.eye(4)], {}, "too small"),
            ([np.eye(40)], [np.eye(40)], {"lateral": "both"}, "lateral must be"),
            ([np.eye(40)], [np.eye(40)], {"epochs": 0}, "epochs must be"),
        ],
    )
    def test_bad_input_is_refused(self, images, masks, options, message):
        with pytest.raises(InputError, match=message):
            train(images, masks, **options)


@needs_torch
class TestUse:
    @pytest.mark.parametrize(("zoom", "seed"), [(0.6, 21), (2.5, 21), (4, 22), (7, 21)])
    def test_it_adapts_to_another_resolution(self, zoom, seed):
        image, mask = labelled(seed, zoom)
        assert dice(small_model().probabilities(image) > 0.5, mask) > 0.85

    def test_it_is_not_run_on_an_enlarged_picture_which_it_was_never_taught(self, monkeypatch):
        image = labelled(20)[0]
        usual = grouping.segment(image, model=small_model()).labels
        monkeypatch.setattr("grouping.lift.pyramid._are_crowded", lambda _: True)
        assert np.array_equal(grouping.segment(image, model=small_model()).labels, usual)

    def test_a_long_strip_is_not_shrunk_until_its_lines_are_gone(self):
        image, mask = (np.concatenate([part[50:74]] * 300, axis=1) for part in labelled(21))
        found, unshrunk = (small_model().probabilities(image, zoom=z) > 0.5 for z in (None, 1))
        assert dice(found, mask) >= dice(unshrunk, mask) > 0.6  # one line is cut along its length

    @pytest.mark.parametrize("shape", [(1, 1), (1, 300), (5, 7, 3), (90, 61)])
    def test_a_blank_image_of_any_shape_has_no_units(self, shape):
        result = grouping.segment(np.full(shape, 9, np.uint8), model=small_model())
        assert result.labels.shape == shape[:2]
        assert not result.units

    def test_segment_groups_what_the_model_finds_and_nothing_else(self):
        image, lines = crossing()
        result = grouping.segment(image, model=small_model())
        assert (result.features, len(result.units)) == ("model", 2)
        assert all(max(dice(result.labels == k, line) for k in (1, 2)) > 0.85 for line in lines)
        region = np.indices((160, 160))[1] < 60
        labels = grouping.segment(image, model=small_model(), region=region).labels
        assert labels[region].any()
        assert not labels[~region].any()

    def test_a_model_goes_with_neither_features_nor_a_mask(self):
        image, lines = crossing()
        with pytest.raises(InputError, match="give one"):
            grouping.segment(image, model=small_model(), features="edges")
        with pytest.raises(InputError, match="in place of a mask"):
            analyse(image, lines[0], model=small_model())
        with pytest.raises(InputError, match="read_model"):
            grouping.segment(image, model="lines.npz")
