"""Read the images and masks that a model is trained on."""

from collections.abc import Sequence

import numpy as np

from grouping.batch.frames import page_like
from grouping.batch.records import Item
from grouping.core.errors import InputError
from grouping.io.images import read_image
from grouping.io.retina import read_map
from grouping.learn.training import checked_pair
from grouping.retina.maps import LIKELY, probabilities


def read_labelled(items: Sequence[Item], page: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The images and their boolean masks, or one error that names every unusable pair."""
    pairs, faults = [], []
    for item in items:
        try:
            pairs.append(_read_pair(item, page))
        except InputError as error:
            faults.append(f"{item.source}: {str(error).removeprefix(f'{item.path}: ')}")
    if faults:
        count = f"{len(faults)} of {len(items)} images cannot be used, so nothing was trained:"
        raise InputError("\n  ".join([count, *faults]))
    return [image for image, _ in pairs], [mask for _, mask in pairs]


def _read_pair(item: Item, page: int) -> tuple[np.ndarray, np.ndarray]:
    if item.error:
        raise InputError(item.error)
    drawn = read_map(item.companions["mask"], page_like(item.companions["mask"], item.path, page))
    mask = probabilities(drawn) > 255 * LIKELY
    return checked_pair(read_image(item.path, page=page), mask)
