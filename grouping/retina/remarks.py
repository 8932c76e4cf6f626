"""What the user is told of an eye: reasons to look at it, and why cells are blank."""

from collections.abc import Iterator, Mapping

from grouping.retina import faults
from grouping.retina.lines import Lines
from grouping.retina.scene import Scene


def flags_of(
    scene: Scene, lines: Lines, signs: list[str], poor: Mapping[str, float] | None
) -> Iterator[str]:
    """`poor` holds the quality of a photograph that was not measured."""
    yield from scene.flags
    if poor:
        blurred = poor["quality_sharpness"] < poor["quality_light"]
        yield f"quality too low to measure: it is {'blurred' if blurred else 'dark, hazy or noisy'}"
    elif faults.main_length(lines, scene.diameter) < faults.FAIR_MAIN_LENGTH:
        yield "few vessels: the picture may be blurred, dark or cropped"
    if signs:
        yield f"unusual for a fundus picture: {', '.join(signs)}"
    if scene.sight is not None and scene.field.all():
        yield "no round field of view: the whole frame was taken for retina"
    if scene.disc is None:
        yield "no optic disc found"


def notes_of(scene: Scene, *, kinds_known: bool) -> tuple[str, ...]:
    notes = []
    if not kinds_known and scene.sight is not None:
        notes.append("no kinds or calibres: an angiogram needs an artery/vein map for them")
    elif not kinds_known:
        notes.append("no kinds or calibres: they need a photograph or an artery/vein map")
    if scene.sight is not None and scene.fovea is None:
        notes.append("no fovea found, so no side, no macular regions and no lengths in dfd")
    return tuple(notes)
