"""What the header of a picture file tells: its pages, and what they are pages of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grouping.core.stack import Calibration


@dataclass(frozen=True)
class Page:
    """Its pixels are decoded only on request."""

    height: int
    width: int
    decode: Callable[[], np.ndarray]  # as a viewer shows them
    indices: Callable[[], np.ndarray] | None = None  # into its palette, if it has one


@dataclass(frozen=True)
class Series:
    """Pages that belong together."""

    grid: np.ndarray  # (frames, slices, channels): the number of each page, from 0
    calibration: Calibration = Calibration()
    channels: tuple[str, ...] = ()  # their names, if the file has any


@dataclass(frozen=True)
class Pages:
    count: int
    page: Callable[[int], Page]
    series: Sequence[Series] = ()  # that the file explains

    def arranged(self, stack: str | None = None) -> list[Series]:
        """Every page in one series. `stack` is what the user says that the pages are."""
        explained = np.zeros(self.count, bool)
        for series in self.series:
            explained[series.grid] = True
        rest = Series(np.flatnonzero(~explained).reshape(-1, 1, 1))
        every = [series for series in (*self.series, rest) if series.grid.size]
        return [_taken_as(series, stack) for series in every] if stack else every

    def series_of(self, index: int) -> Series:
        """The page alone, with its calibration."""
        own = next((s.calibration for s in self.series if index in s.grid), Calibration())
        return Series(np.full((1, 1, 1), index), own)


def _taken_as(series: Series, stack: str) -> Series:
    """Stated channels stay channels if there is another axis to reinterpret."""
    frames, slices, channels = series.grid.shape
    if stack == "channels":
        return replace(series, grid=series.grid.reshape(1, 1, -1))
    channels = channels if frames * slices > 1 else 1
    shape = (1, -1, channels) if stack == "depth" else (-1, 1, channels)
    return replace(series, grid=series.grid.reshape(shape))
