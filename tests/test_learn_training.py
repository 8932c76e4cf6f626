import numpy as np
import pytest
from learn_support import crossing, dice, labelled, needs_torch, small_model, stroke

import grouping
from grouping import InputError
from grouping.io.models import checksum
from grouping.learn import examples, train, training
from grouping.learn.contrast import local_contrast
from grouping.learn.scale import line_width
from grouping.retina import analyse


@pytest.mark.parametrize("width", [4, 9, 30])
def test_the_width_of_a_line_is_measured(width):
    line = stroke(600, 300 + 300j, np.exp(0.4j), width)
    assert line_width(line) == pytest.approx(width, rel=0.15)


def test_contrast_ignores_bit_depth_offset_and_exposure():
    image = labelled(0)[0]
    for other in (image.astype(np.uint16) * 16 + 900, image / 1e4 - 3, image + 1e10, image * 1e200):
        np.testing.assert_allclose(local_contrast(other, 1), local_contrast(image, 1), atol=0.02)
    assert not local_contrast(np.full((30, 20), 7.3), 1).any()


def test_sloping_light_is_no_contrast_even_at_the_border_or_when_rounded():
    slope = np.indices((123, 97)).sum(axis=0)
    for step in (1, 9):
        assert not local_contrast((slope // step).astype(np.uint8), 1).any()


def test_large_and_mixed_resolutions_are_brought_to_one_width():
    masks = [labelled(0, zoom)[1] for zoom in (3, 3, 6)]
    zooms, width = examples.working_zooms(masks)
    assert width == pytest.approx(examples.WIDEST)
    assert zooms == pytest.approx([width / 12, width / 12, width / 24], rel=0.12)
    assert examples.working_zooms([labelled(0)[1]])[0] == [1]


@pytest.mark.parametrize("count", [1, 3, 10])
def test_no_pixel_both_trains_and_validates(count):
    numbers = np.arange(count * 128 * 128.0).reshape(count, 128, 128)
    covers = [labelled(k)[1] * float(k % 3 < 2) for k in range(count)]
    parts = examples.split(list(map(examples.Example, numbers, covers)), np.random.default_rng(0))
    taught, held = (np.concatenate([e.contrast.ravel() for e in part]) for part in parts)
    assert sorted([*taught, *held]) == numbers.ravel().tolist()
    assert 0.1 < len(held) / numbers.size < 0.4
    assert all(any(example.cover.any() for example in part) for part in parts)


def test_augmentation_moves_the_mask_with_the_image():
    cover = labelled(0)[1].astype(np.float32)
    example = examples.Example(np.dstack([cover] * 3), cover)
    contrast, covers = examples.random_patches([example], 40, np.random.default_rng(0))
    assert dice(contrast[..., 1] > 0.5, covers > 0.5) > 0.95
    assert len({patch.tobytes() for patch in covers}) > 30


def test_rare_lines_are_among_the_tiles_that_validate():
    cover = np.zeros((4000, 4000), np.float32)
    cover[3000:3004, 100:120] = 1
    tiles = examples.validation_tiles([examples.Example(cover, cover)], np.random.default_rng(0))
    assert len(tiles) == examples.MOST_TILES
    assert sum(tile.cover.sum() for tile in tiles) == 80


@needs_torch
class TestTraining:
    def test_it_learns_which_lines_are_meant(self):
        image, mask = labelled(20)
        assert dice(small_model().probabilities(image) > 0.5, mask) > 0.9

    def test_a_seed_repeats_and_another_does_not(self):
        image, mask = labelled(0)
        first, again, other = (
            checksum(train([image], [mask], lateral="none", epochs=1, seed=s)) for s in (1, 1, 2)
        )
        assert first == again != other

    def test_it_stops_early_and_returns_the_best_epoch(self, monkeypatch):
        losses = [3.0, 1.0, 2.0, np.nan, 1.5, 0.1]
        passes = [({"epoch": k}, 0.0, loss, 0.5, 0.5) for k, loss in enumerate(losses, 1)]
        monkeypatch.setattr("grouping.learn.descent.descend", lambda *_: iter(passes))
        monkeypatch.setattr(training, "PATIENCE", 3)
        history = []
        model = train(*zip(labelled(0)), on_epoch=history.append)
        assert model.weights == {"epoch": 2}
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
    def test_tiles_leave_no_seams(self):
        from grouping.learn.detect import logits_of, network_of

        contrast = local_contrast(labelled(3, side=330)[0][:301], 1)
        whole, tiled = (logits_of(network_of(small_model()), contrast, tile=n) for n in (400, 112))
        np.testing.assert_allclose(tiled, whole, atol=1e-4)

    @pytest.mark.parametrize("zoom", [0.6, 2.5, 7])
    def test_it_adapts_to_another_resolution(self, zoom):
        image, mask = labelled(21, zoom)
        assert dice(small_model().probabilities(image) > 0.5, mask) > 0.85

    def test_a_long_strip_is_not_shrunk_until_its_lines_are_gone(self):
        image, mask = (np.concatenate([part[50:74]] * 300, axis=1) for part in labelled(21))
        assert dice(small_model().probabilities(image) > 0.5, mask) > 0.85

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
