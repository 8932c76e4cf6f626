"""What a microscope records of one moment: slices in depth, channels, and their scale."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from grouping.core.choices import LONGEST
from grouping.core.errors import InputError

COLOURS = ("red", "green", "blue")


@dataclass(frozen=True)
class Calibration:
    """The size of a pixel and the distance between slices, in micrometres; None if not known.

    `origin` says who stated the pixel's size: "option", "table", "ImageJ", "OME", "FEI" or "DICOM".
    """

    x: float | None = None
    y: float | None = None
    z: float | None = None
    origin: str = ""

    def __post_init__(self) -> None:
        for size in (self.x, self.y, self.z):
            if size is not None and not 1 / LONGEST <= size <= LONGEST:
                raise InputError(f"{size} is no size for a pixel or a slice, in micrometres")

    @property
    def pixel(self) -> float | None:
        """The side of a square of a pixel's area."""
        return self.x if self.x == self.y else self.x and self.y and (self.x * self.y) ** 0.5

    def overruled(self, pixel: float | None, z: float | None = None, by: str = "option") -> Self:
        """What a user says goes before the file."""
        stated = self if pixel is None else replace(self, x=pixel, y=pixel, origin=by)
        return stated if z is None else replace(stated, z=z)


@dataclass(frozen=True)
class Stack:
    """Slices that are read one at a time, so that memory does not grow with their number.

    Attributes
    ----------
    slices : callable
        Gives the slices in order, each of shape (H, W, channels).
    depth : int
        Their number.
    channels : tuple of str
        Their names; empty for a grey picture. Red, green and blue share one scale, and any others
        each have their own.
    calibration : Calibration
    """

    slices: Callable[[], Iterator[np.ndarray]]
    depth: int = 1
    channels: tuple[str, ...] = ()
    calibration: Calibration = Calibration()

    @classmethod
    def of(cls, array: ArrayLike, axes: str, *, channels: Sequence[str] = ()) -> Self:
        """A stack from an array, which may be mapped from a file.

        Parameters
        ----------
        array : array_like
        axes : str
            Its axes in order: Y and X, with Z for depth, C for channels, or both.
        channels : sequence of str, optional
            Their names. By default they are numbered from 1.

        Returns
        -------
        Stack

        Examples
        --------
        >>> Stack.of(np.zeros((5, 2, 30, 40)), "ZCYX").channels
        ('1', '2')
        """
        voxels, axes = np.asanyarray(array), axes.upper()
        if voxels.ndim != len(axes) or "".join(sorted(axes)) not in ("XY", "CXY", "XYZ", "CXYZ"):
            raise InputError(
                f"axes must name the {voxels.ndim} axes of the array with Y, X, Z and C, "
                f"not {axes!r}"
            )
        if not voxels.size:
            raise InputError(f"the stack has no pixels: its shape is {voxels.shape}")
        absent = "".join(axis for axis in "ZC" if axis not in axes)
        voxels = voxels[(None,) * len(absent)].transpose([(absent + axes).index(a) for a in "ZYXC"])
        if channels and len(channels) != voxels.shape[3]:
            raise InputError(f"there are {voxels.shape[3]} channels, and {len(channels)} names")
        return cls(partial(iter, voxels), len(voxels), channel_names(voxels.shape[3], channels))

    def chosen(self, channels: Sequence[int | str]) -> list[int]:
        """The places of channels that are given by name, or by number from 1; by default of all."""
        names = [name.casefold() for name in self.channels] or ["1"]
        places = {str(k + 1): k for k in range(len(names))} | {n: k for k, n in enumerate(names)}
        for channel in channels:
            if str(channel).casefold() not in places:
                there = f"it has {', '.join(self.channels)}" if self.channels else "it is grey"
                raise InputError(f"there is no channel {channel}: {there}")
        return sorted({places[str(c).casefold()] for c in channels} or range(len(names)))


def channel_names(count: int, stated: Sequence[str] = ()) -> tuple[str, ...]:
    """The `stated` names if they tell the channels apart, and else numbers."""
    if count == 1:
        return ()
    distinct = len({name.casefold() for name in stated if name}) == len(stated) == count
    return tuple(stated) if distinct else tuple(str(k + 1) for k in range(count))
