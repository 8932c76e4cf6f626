"""Read a file as what it is: slices in depth, channels, and frames in time."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from grouping.core.choices import STACKS
from grouping.core.errors import InputError
from grouping.core.options import one_of
from grouping.core.stack import COLOURS, Stack, channel_names
from grouping.io.images import opened, page_of, pixels_of, samples_of
from grouping.io.pages import Pages, Series

MOST_CHANNELS = 64  # they are all held at once
MOST_SAMPLES = 1 << 29  # of one slice, over its channels


def read_stacks(path: str | Path, *, stack: str | None = None) -> Iterator[Stack]:
    """Read a picture file with its depth, channels and calibration, as `vgroup segment` does.

    Parameters
    ----------
    path : str or Path
    stack : {"depth", "channels", "frames"}, optional
        What the pages are. By default that is what the file says, or else frames.

    Yields
    ------
    Stack
        One for each frame. Those with several slices read them from the file when they are used.

    Raises
    ------
    InputError
        With the reason why the file cannot be read.

    Examples
    --------
    >>> [frame.depth for frame in read_stacks("samples/crossing.png")]
    [1]
    """
    if stack is not None:
        one_of("stack", stack, STACKS)
    with opened(Path(path)) as pages:
        for series in pages.arranged(stack):
            yield from (_stack(Path(path), pages, series, grid) for grid in series.grid)


def read_frame(path: Path, frame: int, stack: str | None) -> tuple[Stack, int]:
    """The frame with this number, from 1, and the number of pages in the file."""
    with opened(path) as pages:
        for series in pages.arranged(stack):
            if frame <= len(series.grid):
                return _stack(path, pages, series, series.grid[frame - 1]), pages.count
            frame -= len(series.grid)
        raise InputError("the file has changed since the run began")


def read_page(path: Path, page: int) -> tuple[Stack, int]:
    """Likewise for one page alone."""
    with opened(path) as pages:
        page_of(pages, page - 1)
        series = pages.series_of(page - 1)
        return _stack(path, pages, series, series.grid[0]), pages.count


def _stack(path: Path, pages: Pages, series: Series, grid: np.ndarray) -> Stack:
    """`grid` has a row a slice and a column a channel."""
    page = page_of(pages, int(grid[0, 0]))
    if grid.shape[1] > MOST_CHANNELS or grid.shape[1] * page.height * page.width > MOST_SAMPLES:
        raise InputError(
            f"{grid.shape[1]} channels of {page.width} x {page.height} pixels are too many: the "
            f"limit is {MOST_CHANNELS}, and {MOST_SAMPLES // 10**6} megapixels in all. "
            "If they are slices or frames, say so with --stack"
        )
    if len(grid) > 1:
        first, slices = _slice(pages, grid[0]), partial(_slices, path, grid)
    else:
        first = np.atleast_3d(pixels_of(page)) if grid.size == 1 else _slice(pages, grid[0])
        slices = partial(iter, [first])  # type: ignore[arg-type]
    colour = grid.shape[1] == 1 and first.shape[2] == 3
    names = COLOURS if colour else channel_names(first.shape[2], series.channels)
    return Stack(slices, len(grid), names, series.calibration)


def _slices(path: Path, grid: np.ndarray) -> Iterator[np.ndarray]:
    with opened(path) as pages:
        yield from (_slice(pages, row) for row in grid)


def _slice(pages: Pages, channels: np.ndarray) -> np.ndarray:
    planes = [samples_of(page_of(pages, index)) for index in channels.tolist()]
    if len({plane.shape[:2] for plane in planes}) > 1:
        raise InputError("its pages differ in size, so they are no channels; try --stack frames")
    # A grey channel is often saved with the palette that it was shown in.
    return planes[0] if len(planes) == 1 else np.dstack([plane.max(2) for plane in planes])
