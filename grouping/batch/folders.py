"""Give every input a folder of its own, and the same one on every run."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath

from grouping.batch.ledger import Key, Ledger
from grouping.batch.records import Item
from grouping.batch.stamps import stamp_of
from grouping.batch.summary import PAGES


def assign_folders(items: Sequence[Item], ledger: Ledger, command: str) -> tuple[list[Item], int]:
    """The items with their folders, and how many took over the results of a file that they were.

    Where the wanted folder is taken, `-2`, `-3` and so on is added to its name.
    """
    keyed = {Key.of(item, command): item for item in items if not item.error}
    former = _former_selves(keyed, ledger)
    folders = {key: entry.folder for key, entry in ledger.results.items()}
    for key, old in former.items():
        if os.path.basename(key.path) == os.path.basename(old.path):
            folders[key] = folders[old]
    # The frames of a file share a folder, which is given out first.
    shared = {k.whole: f.rpartition("/")[0] if k.frame else f for k, f in folders.items()}
    _give_out({key.whole: item.folder for key, item in keyed.items()}, shared, folders)
    pages = {key: shared[key.whole] + f"/page-{key.frame}" * bool(key.frame) for key in keyed}
    _give_out(pages, folders, {})
    for key, old in former.items():
        entry = ledger.results[old]
        folders[key] = _moved(ledger, entry.folder, folders[key])
        ledger.log_result(key, replace(entry, source=keyed[key].source, folder=folders[key]))
        ledger.log_result(old, None)
    placed = [replace(item, folder=folders.get(Key.of(item, command), "")) for item in items]
    return placed, len({key.whole for key in former})


def _give_out(wishes: dict[Key, str], given: dict[Key, str], others: dict[Key, str]) -> None:
    taken = {_alike(folder) for folder in (*given.values(), *others.values(), *PAGES)}
    # First all who can have their wish, so that a second `a` does not take the place of `a-2`.
    for key, wish in wishes.items():
        if key not in given and _alike(wish) not in taken:
            given[key] = wish
            taken.add(_alike(wish))
    numbers: dict[str, count] = defaultdict(lambda: count(2))
    for key, wish in wishes.items():
        while key not in given:
            if _alike(folder := f"{wish}-{next(numbers[_alike(wish)])}") not in taken:
                given[key] = folder
                taken.add(_alike(folder))


def _alike(folder: str) -> str:
    """Names that macOS or Windows would take for one, since results get copied there."""
    return unicodedata.normalize("NFC", folder).casefold()


def _former_selves(items: dict[Key, Item], ledger: Ledger) -> dict[Key, Key]:
    """For a new input, an earlier one with its contents that is gone, or whose folder was copied.

    A folder was copied if most of its inputs turn up anew. A few may be alike by chance.
    """
    earlier: dict[tuple, list[Key]] = defaultdict(list)
    for key, entry in ledger.results.items():
        if key not in items:
            earlier[*key[1:], entry.inputs[""].size, entry.inputs[""].digest].append(key)
    sizes, twins = {contents[:-1] for contents in earlier}, {}
    for key, item in items.items():
        new = earlier and key not in ledger.results and os.access(item.path, os.R_OK)
        if new and (size := (*key[1:], item.path.stat().st_size)) in sizes:
            twins[key] = earlier.get((*size, stamp_of(item.path).digest), [])
    held, copied = Counter(map(_home, ledger.results)), Counter[tuple]()
    for key, olds in twins.items():
        copied.update((home, _home(key)) for home in set(map(_home, olds)) - {_home(key)})
    former: dict[Key, Key] = {}
    for named in (True, False):
        for key, olds in twins.items():
            for old in olds if key not in former else ():
                alike = not named or os.path.basename(old.path) == os.path.basename(key.path)
                was_copied = 2 * copied[_home(old), _home(key)] > held[_home(old)]
                if alike and (was_copied or not os.path.exists(old.path)):
                    former[key] = olds.pop(olds.index(old))
                    break
    return former


def _home(key: Key) -> tuple:
    return os.path.dirname(key.path), key.command, key.page


def _moved(ledger: Ledger, old: str, new: str) -> str:
    """Where the results now are. A folder that holds others too, or has no place to go, stays."""
    source, target = ledger.out / old, ledger.out / new
    if not source.is_dir():
        return new
    nested = PurePosixPath(new).is_relative_to(old) or any(p.is_dir() for p in source.iterdir())
    if nested or os.path.lexists(target) or not target.resolve().is_relative_to(ledger.out):
        return old
    os.renames(source, target)
    return new
