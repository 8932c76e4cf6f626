"""What a lift hands on."""

from dataclasses import dataclass

from grouping.lift.fragments import Fragments


@dataclass(frozen=True)
class Layer:
    """The contours of one kind in an image."""

    name: str  # as it is reported
    style: str  # how they were traced: "mask", "learned", "samples", "outlines", "edges", "patches"
    fragments: Fragments
    flags: tuple[str, ...] = ()  # reasons to doubt them
    exact: bool = False  # whether the picture has two tones, and so no blur
    left_out: int = 0  # pixels that are no part of the picture, such as a data bar
