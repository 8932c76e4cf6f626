"""Hold corrections to the result that they were made for."""

import hashlib
from collections.abc import Collection, Sequence

import numpy as np

from grouping.batch.records import Item
from grouping.batch.stamps import stamp_of
from grouping.core.correction import Correction
from grouping.core.errors import InputError
from grouping.core.records import Unit


def fingerprint_of(item: Item, units: Sequence[Unit], zoom: float = 1.0) -> str:
    """Of the file and the units, to a pixel. The letter keeps it text in a spreadsheet."""
    places = np.array([(*u.points[0], *u.points[-1], u.length) for u in units]).reshape(-1, 5)
    about = f"{stamp_of(item.path).digest} {item.number}".encode()
    whole = np.floor(places * zoom + np.pi / 10).astype("<i8")  # whole and half px are common
    return "r" + hashlib.sha256(about + whole.tobytes()).hexdigest()[:12]


def edits_of(item: Item, fingerprint: str, actions: Collection[str]) -> list[Correction]:
    """The item's corrections that change its units, which must be among the `actions`."""
    if any(correction.result != fingerprint for correction in item.corrections):
        raise InputError(
            "its corrections were made for another result: the file, its masks, the options or "
            "vgroup have changed since. Run it without them, and review it again"
        )
    edits = [correction for correction in item.corrections if correction.action != "reject"]
    for edit in edits:
        if edit.action not in actions:
            raise InputError(f"the correction {edit.action!r} is for the other command")
    return edits
