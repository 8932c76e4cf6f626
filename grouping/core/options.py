"""The options of grouping, checked once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from numbers import Integral
from typing import Self

from grouping.core.choices import KERNELS, LONGEST, METHODS
from grouping.core.errors import InputError


@dataclass(frozen=True)
class Options:
    kernel: str | Callable
    reach: float | None  # px
    spread: float | None  # degrees
    method: str
    units: int | None
    top: int | None
    min_length: float  # px
    sensitivity: float = 1.0

    def __post_init__(self) -> None:
        if not callable(self.kernel):
            one_of("kernel", self.kernel, KERNELS)
        one_of("method", self.method, METHODS)
        if self.reach is not None and not 1 / LONGEST <= self.reach <= LONGEST:
            raise InputError(f"reach must be from {1 / LONGEST:g} to {LONGEST:g}, not {self.reach}")
        if self.spread is not None and not 2 <= self.spread <= 180:
            raise InputError(f"spread must be from 2 to 180 degrees, not {self.spread}")
        if not 0 < self.sensitivity < inf:
            raise InputError(f"sensitivity must be a positive number, not {self.sensitivity}")
        if not self.min_length >= 0:
            raise InputError(f"min_length must be 0 or more pixels, not {self.min_length}")
        for name, count in (("units", self.units), ("top", self.top)):
            if count is not None and not (isinstance(count, Integral) and count >= 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {count}")
        if self.units is not None and self.method == "two-level":
            raise InputError(
                "the two-level method finds the number of units itself: use top to keep the most "
                "salient, or the clustering method to ask for a number"
            )

    def zoomed(self, zoom: float) -> Self:
        """The same options, for positions that are `zoom` times the user's."""
        return replace(
            self, reach=self.reach and self.reach * zoom, min_length=self.min_length * zoom
        )


def one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
