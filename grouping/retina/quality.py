"""Whether a picture or a mask shows retinal vessels at all."""

from grouping.retina.disc import Disc
from grouping.retina.lines import Lines
from grouping.retina.scene import Scene

DENSEST = 0.45  # share of the frame; a retina's vessels cover 0.05 to 0.2 of the field
MOST_FRAGMENTS = 20_000  # a detailed mask of a wide field has a few thousand
LONG = 0.15  # diameters of the field: a main vessel is longer
LEAST_MAIN_LENGTH = 1.0  # diameters, of main vessels together; a clear photograph has 3 to 10
FAIR_MAIN_LENGTH = 2.0


def main_length(lines: Lines, diameter: float) -> float:
    """The length that is seen of the long vessels, in diameters of the field."""
    length = lines.runs.sum(lines.runs.steps(lines.z) * lines.seen) / diameter
    return float(length[length > LONG].sum())


def fault_of_picture(scene: Scene, lines: Lines, disc: Disc | None) -> str:
    """Why the lines found in a picture are not a retina's vessels; empty if they are."""
    if main_length(lines, scene.diameter) < LEAST_MAIN_LENGTH:
        return "too few vessels can be seen"
    return ""
