"""An item for each frame of a file, and the pages of its masks that go with them."""

from dataclasses import replace
from pathlib import Path

from grouping.batch.records import Inputs, Item
from grouping.core.errors import InputError
from grouping.io.formats import holds_points


def on_page(inputs: Inputs, page: int | None) -> Inputs:
    if page is None:
        return inputs
    paged = [item if holds_points(item.path) else replace(item, page=page) for item in inputs.items]
    return replace(inputs, items=paged)


def split_frames(item: Item, *, stack: str | None = None, paged: bool = False) -> list[Item]:
    """From the header. `stack` is what the user says the pages are; if `paged`, each is a frame."""
    from grouping.io.images import opened, page_of

    try:
        with opened(item.path) as pages:
            first, every = page_of(pages, 0), pages.arranged(stack)
    except InputError:  # a table, or a file that its worker will refuse with the reason
        return [item]
    frames = pages.count if paged else sum(len(series.grid) for series in every)
    channels = 1 if paged or item.page else every[0].grid.shape[2]
    item = replace(item, pixels=first.height * first.width * -(-channels // 3))
    if item.page or frames == 1:
        return [replace(item, page=0) if item.page == pages.count == 1 else item]
    return [replace(item, frame=frame) for frame in range(1, frames + 1)]


def page_like(companion: Path, image: Path, page: int) -> int:
    """The page of a mask that goes with this `page` of an image. A single page serves them all."""
    from grouping.io.images import count_pages

    count = count_pages(companion)
    if count > 1 and count != (pages := count_pages(image)):
        raise InputError(f"{companion} has {count} pages, but the image has {pages}")
    return page if count > 1 else 1
