"""Give every input a folder of its own, and the same one on every run."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from grouping.batch.ledger import Ledger
from grouping.batch.records import Item
from grouping.batch.stamps import stamp_of
from grouping.batch.summary import PAGES


def assign_folders(items: Sequence[Item], ledger: Ledger) -> list[Item]:
    """Where the wanted folder is another input's, `-2`, `-3` and so on is added to its name."""
    _follow_moved(items, ledger)
    taken = {_key(entry.folder) for entry in ledger.results.values()} | set(PAGES)
    folders = {path: entry.folder for path, entry in ledger.results.items()}
    new = [item for item in items if str(item.path) not in folders and not item.error]

    # First all who can have their wish, so that a second `a` does not take the place of `a-2`.
    for item in new:
        if _key(item.folder) not in taken:
            folders[str(item.path)] = item.folder
            taken.add(_key(item.folder))
    numbers = {_key(item.folder): count(2) for item in new}
    for item in new:
        while str(item.path) not in folders:
            folder = f"{item.folder}-{next(numbers[_key(item.folder)])}"
            if _key(folder) not in taken:
                folders[str(item.path)] = folder
                taken.add(_key(folder))
    return [replace(item, folder=folders.get(str(item.path), "")) for item in items]


def _key(folder: str) -> str:
    """Names that macOS or Windows would take for one, since results get copied there."""
    return unicodedata.normalize("NFC", folder).casefold()


def _follow_moved(items: Sequence[Item], ledger: Ledger) -> None:
    """An input that was moved, or mounted elsewhere, keeps its results."""
    new = [item for item in items if str(item.path) not in ledger.results]
    names = {item.path.name for item in new}
    gone: dict[tuple[str, str], list[str]] = {}
    for path, entry in ledger.results.items():
        name = os.path.basename(path)
        if name in names and not os.path.exists(path):
            gone.setdefault((name, entry.inputs[""].digest), []).append(path)
    names = {name for name, _ in gone}
    for item in new:
        if item.path.name in names and os.access(item.path, os.R_OK):
            earlier = gone.get((item.path.name, stamp_of(item.path).digest))
            if earlier:
                path = earlier.pop(0)
                ledger.log_result(str(item.path), replace(ledger.results[path], source=item.source))
                ledger.log_result(path, None)
