"""A reviewer's decision about a result."""

from dataclasses import dataclass

# What each needs besides its name.
ACTIONS = {
    "reject": (),
    "kind": ("unit", "value"),
    "remove": ("unit", "x", "y"),
    "part": ("unit", "x", "y"),
    "join": ("unit", "x", "y", "other", "other_x", "other_y"),
}


@dataclass(frozen=True)
class Correction:
    """A place beside each unit says which piece is meant, if earlier corrections have parted it."""

    action: str  # one of `ACTIONS`
    result: str  # the fingerprint of the uncorrected result that it was made for
    unit: int | None = None
    x: float | None = None
    y: float | None = None
    other: int | None = None
    other_x: float | None = None
    other_y: float | None = None
    value: str = ""  # a kind, or the note of a rejection
