"""What goes into grouping and what comes out.

x is the column and y the row, from 0 at the centre of the top left pixel. θ is the tangent,
from +x toward +y, in radians.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from grouping.core.errors import InputError


@dataclass(frozen=True)
class Points:
    """Oriented points (x, y, θ), a row each.

    Attributes
    ----------
    xy : (n, 2) array
        x and y, in px.
    theta : (n,) array
        The tangent, in radians.
    strength : (n,) array
        From 0 to 1.
    width, arc : (n,) array
        Of the line, and the length of contour that the point stands for, in px.
    colour : (n, 3) array
        From 0 to 1.
    sign : (n,) array
        For a line, +1 if bright and -1 if dark. For an edge, +1 if it is brighter toward θ + 90°,
        and 0 if it is induced.
    depth : (n,) array
        In a stack, the slice, from 0 and with a fraction. Otherwise 0.
    """

    xy: np.ndarray
    theta: np.ndarray
    strength: np.ndarray
    width: np.ndarray
    colour: np.ndarray
    sign: np.ndarray
    arc: np.ndarray
    depth: np.ndarray

    @classmethod
    def of(
        cls,
        xy: ArrayLike,
        theta: ArrayLike,
        *,
        strength: ArrayLike = 1.0,
        width: ArrayLike = 1.0,
        colour: ArrayLike = 0.0,
        sign: ArrayLike = 0.0,
        arc: ArrayLike = 1.0,
    ) -> Self:
        """Points from positions and angles; a single value of anything else serves them all.

        Parameters
        ----------
        xy : (n, 2) array_like
        theta : (n,) array_like
            In radians.
        strength, width, colour, sign, arc : array_like
            As the attributes of those names.

        Returns
        -------
        Points

        Examples
        --------
        >>> Points.of([(0, 0), (3, 4)], [0.9, 0.9], width=2).width
        array([2., 2.])
        """
        if any(
            np.any(getattr(a, "mask", False))
            for a in (xy, theta, strength, width)
            if isinstance(a, np.ndarray)
        ):
            raise InputError("some values of the points are masked; leave those points out")
        places, angles = np.asarray(xy, float), np.asarray(theta, float)
        if places.ndim != 2 or places.shape[1] != 2 or angles.shape != places.shape[:1]:
            raise InputError("points need xy of shape (n, 2) and theta of shape (n,)")
        if not (np.isfinite(places).all() and np.isfinite(angles).all()):
            raise InputError("positions and angles of points must be finite numbers")

        def each(name: str, values: ArrayLike, *row: int, least: float = -np.inf) -> np.ndarray:
            given, shape = np.asarray(values, float), (len(angles), *row)
            if not np.isfinite(given).all():
                raise InputError(f"the {name} of every point must be a finite number")
            if (given < least).any():
                raise InputError(f"the {name} of every point must be {least:g} or more")
            try:
                return np.full(shape, given)
            except ValueError as error:
                raise InputError(f"{name} must be one number, or have the shape {shape}") from error

        return cls(
            places,
            angles,
            each("strength", strength, least=0),
            each("width", width, least=0),
            each("colour", colour, 3),
            each("sign", sign),
            each("arc", arc, least=0),
            np.zeros(len(angles)),
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def scaled(self, factor: float, shift: float | np.ndarray = 0.0) -> Self:
        """The same points where each position is `factor` times these ones', plus `shift`."""
        return replace(
            self, xy=self.xy * factor + shift, width=self.width * factor, arc=self.arc * factor
        )

    @property
    def z(self) -> np.ndarray:
        """The positions as complex numbers, x + iy."""
        return np.ascontiguousarray(self.xy, float).view(complex)[:, 0]

    def __len__(self) -> int:
        return len(self.theta)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        rows = np.arange(len(self))[rows]
        return type(self)(*(getattr(self, f.name).take(rows, axis=0) for f in fields(self)))


def as_xy(z: np.ndarray) -> np.ndarray:
    """Complex positions as rows of x and y."""
    return np.ascontiguousarray(z, complex).view(float).reshape(-1, 2)


@dataclass(frozen=True)
class Unit:
    """A perceptual unit: one smooth curve, with its gaps completed.

    Attributes
    ----------
    id : int
        Its value in the labels; 1 is the most salient.
    salience : float
        Its eigenvalue, in px of full-strength contour, and more if it is closed or illusory.
    closed : bool
        Whether the last point joins the first, which is not repeated.
    points : (m, 2) array
        x and y in order along the curve, in px.
    seen : (m,) bool array
        False where the curve is completed.
    length : float
        In px, completions included.
    width : float or None
        In px. Edges and induced contours have none.
    confidence : float
        From 0 to 1: how well its eigenvector stands apart.
    kind : {"line", "edge", "patches", "induced"}
    illusory : bool
        Whether it is closed around a surface that has no outline of its own.
    widths : (m,) array or None
        At each point, in px.
    intensities : (m, channels) array or None
        The picture's own values at each point.
    depths : (m,) array or None
        In a stack, the slice at each point, from 0 and with a fraction.
    """

    id: int
    salience: float
    closed: bool
    points: np.ndarray
    seen: np.ndarray
    length: float
    width: float | None
    confidence: float
    kind: str
    illusory: bool = False
    widths: np.ndarray | None = None
    intensities: np.ndarray | None = None
    depths: np.ndarray | None = None

    def scaled(self, factor: float, shift: float = 0.0) -> Self:
        """The same unit where each position is `factor` times this one's, plus `shift`."""
        return replace(
            self,
            points=self.points * factor + shift,
            salience=self.salience * factor,
            length=self.length * factor,
            width=self.width and self.width * factor,
            widths=None if self.widths is None else self.widths * factor,
        )


def with_unit(row: Mapping[str, Any], pixel: float | None, unit: str = "um") -> dict[str, Any]:
    """A table's row, and a column in `unit` for each one in pixels, if a `pixel` is so many."""
    scaled = {}
    for name, value in row.items():
        if pixel and name.endswith("_px"):
            factor = 1 / pixel if name.endswith("_per_px") else pixel
            scaled[name.removesuffix("px") + unit] = None if value is None else value * factor
    return {**row, **scaled}


def rows_of(columns: Mapping[str, np.ndarray], names: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Plain Python values in the order of `names`, with None for NaN and for a missing column."""
    names, blank = names or list(columns), np.full(len(columns["kind"]), None)
    cells = zip(*(columns.get(name, blank).tolist() for name in names))
    return [{n: None if v != v else v for n, v in zip(names, row)} for row in cells]
