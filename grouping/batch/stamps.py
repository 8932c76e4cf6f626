"""Tell whether a file is still the one that was read or written."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grouping.batch.records import Item


class Stamp(NamedTuple):
    size: int
    modified: int  # ns
    changed: int  # ns; unlike `modified`, no copying tool can set it back
    digest: str


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def digest_of_text(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]


def stamp_of(path: Path, known: Stamp | None = None) -> Stamp:
    """The file is read only if its size or times differ from those of `known`."""
    status = path.stat()
    times = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if known is not None and times == known[:3]:
        return known
    return _stamp(path, times)


@lru_cache(maxsize=8)  # the frames of a file would each read all of it
def _stamp(path: Path, times: tuple[int, int, int]) -> Stamp:
    return Stamp(*times, digest_of(path) if path.is_file() else "")


def input_stamps(item: Item, known: dict[str, Stamp] | None = None) -> dict[str, Stamp]:
    """By role: "" for the item's own file, and each companion's name."""
    paths = {"": item.path, **item.companions}
    stamps = {role: stamp_of(path, (known or {}).get(role)) for role, path in paths.items()}
    if item.pixel_size_um:  # so that a changed row of the table redoes that image alone
        stamps["pixel size"] = Stamp(0, 0, 0, repr(item.pixel_size_um))
    if item.corrections:
        stamps["corrections"] = Stamp(0, 0, 0, digest_of_text(repr(item.corrections)))
    return stamps


def same_contents(these: dict[str, Stamp], those: dict[str, Stamp]) -> bool:
    return these.keys() == those.keys() and all(these[r].digest == those[r].digest for r in these)
