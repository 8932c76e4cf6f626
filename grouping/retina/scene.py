"""From whatever the user has, to a vessel mask and what else is known of the eye."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from grouping.core.errors import InputError
from grouping.core.images import checked_image, square
from grouping.lift.model import Model, checked_model
from grouping.retina import maps
from grouping.retina.detect import Sight, look_at
from grouping.retina.disc import Disc, disc_of_mask
from grouping.retina.field import convex_hull, diameter_of
from grouping.retina.overview import survey

SMALLEST_FIELD = 64  # px across; in less no vessel is a pixel wide
# The share of a given mask in which the photograph shows a possible vessel, if both are of one
# eye. By chance it is 0.2.
FITTING = 0.4
COPY = 0.97  # the Dice above which a given mask is ours, as it was saved or with corrections


@dataclass(frozen=True)
class Scene:
    mask: np.ndarray
    field: np.ndarray
    source: str  # of the mask: "photograph", "angiogram", "model" or "mask"
    sight: Sight | None = None  # of the photograph
    kinds: np.ndarray | None = None  # the user's: 1 on arteries and -1 on veins
    disc: Disc | None = None
    fovea: complex | None = None
    flags: tuple[str, ...] = ()
    # If the mask is a copy of ours: the scene without it, and where its outline was changed.
    original: Scene | None = None
    redrawn: np.ndarray | None = None
    whole: float = 0.0  # px across the field that a photograph was cropped from

    @cached_property
    def diameter(self) -> float:
        """Of the field, in px, which sets the scale of the eye."""
        return self.whole or diameter_of(self.field)


def read_scene(given: dict[str, ArrayLike | None], model: Model | None = None) -> Scene:
    """`given` holds the "photograph", "mask", "artery/vein map", "disc mask" and "field mask"."""
    photo, drawn, av, disc, field = _same_size(given)
    if model is not None and (photo is None or drawn is not None):
        raise InputError("a model finds the vessels in a photograph, in place of a mask")
    if model is None and photo is not None and maps.is_map(photo):
        photo, drawn = None, photo if drawn is None else drawn
    if av is None and drawn is not None and maps.has_kinds(drawn):
        av = drawn
    kinds = None if av is None else maps.kinds_of(av)
    drawn = av if drawn is None and model is None else drawn
    if photo is None and drawn is None:
        raise InputError("give a photograph, a mask of its vessels, or both")
    if field is not None and not (field := maps.region_of(field, "field mask")).any():
        raise InputError("the field mask is empty; white marks the field of view")
    circle = None if disc is None else disc_of_mask(maps.region_of(disc, "disc mask"))

    scene = None if photo is None else _photographed(photo, field, circle)
    if drawn is not None:
        levels = maps.probabilities(drawn)
        if maps.is_photograph(drawn, levels):
            raise InputError(
                "the mask looks like a photograph: most of it is neither dark nor bright"
            )
        return replace(_with_map(scene, levels, field, circle), kinds=kinds)
    assert scene is not None
    if model is not None:
        levels = (255 * checked_model(model).probabilities(photo)).astype(np.uint8)
        scene = replace(scene, mask=maps.likely_vessels(levels) & scene.field, source="model")
    return replace(scene, kinds=kinds)


def _photographed(photo: np.ndarray, field: np.ndarray | None, disc: Disc | None) -> Scene:
    seen = survey(photo, field)
    if diameter_of(seen.field) < SMALLEST_FIELD:
        return Scene(np.zeros_like(seen.field), seen.field, "photograph", disc=disc)
    sight = look_at(photo, seen.field, seen.diameter)
    source, mask = "angiogram" if sight.angiogram else "photograph", sight.mask(photo.shape)
    landmarks = disc or seen.disc, seen.fovea
    return Scene(mask, seen.field, source, sight, None, *landmarks, whole=seen.diameter)


def _with_map(
    seen: Scene | None, levels: np.ndarray, field: np.ndarray | None, disc: Disc | None
) -> Scene:
    """A user's vessels, with what is `seen` in their photograph if that shows them."""
    mask = maps.likely_vessels(levels)
    mask = mask if field is None else mask & field
    if seen is None:
        return Scene(mask, convex_hull(mask) if field is None else field, "mask", disc=disc)
    y, x = np.divmod(np.flatnonzero(mask)[::5], mask.shape[1])
    if (
        seen.sight
        and len(x)
        and np.mean(seen.sight.chance_at(x + 1j * y) > maps.POSSIBLE) < FITTING
    ):
        flags = ("the photograph was not used: it does not show the mask's vessels",)
        return Scene(mask, seen.field, "mask", disc=disc, flags=flags)
    scene, changed = replace(seen, mask=mask, source="mask"), mask ^ seen.mask
    if np.count_nonzero(changed) >= 2 * (1 - COPY) * np.count_nonzero(mask):
        return scene
    redrawn = cv2.dilate(changed.view(np.uint8), square(round(seen.diameter / 100))).view(bool)
    return replace(scene, original=seen, redrawn=redrawn)


def _same_size(given: dict[str, ArrayLike | None]) -> list:
    images = {name: checked_image(image) for name, image in given.items() if image is not None}
    sizes = {name: "{1} x {0}".format(*image.shape) for name, image in images.items()}
    for name, size in sizes.items():
        first = next(iter(sizes))
        if size != sizes[first]:
            raise InputError(f"the {first} is {sizes[first]} pixels, but the {name} is {size}")
    return [images.get(name) for name in given]
