"""Move results into the output folder whole, and never over what vgroup did not write.

Only the main process does this, one item at a time, so no two moves can race.
"""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from grouping.batch.ledger import Entry, Key, Ledger
from grouping.batch.records import Item, Job
from grouping.batch.stamps import digest_of, digest_of_text, input_stamps, same_contents
from grouping.batch.work import Made
from grouping.core.errors import InputError


class Store:
    def __init__(self, ledger: Ledger, job: Job, *, tables_only: bool, overwrite: bool) -> None:
        self.ledger = ledger
        self.job = job
        self.tables_only = tables_only
        self.overwrite = overwrite
        self.edited: set[str] = set()  # files of finished items that are not as they were written
        recipe = json.dumps([version("vgroup"), job.command, dict(job.options)], sort_keys=True)
        self.recipe = digest_of_text(recipe)

    def key(self, item: Item) -> Key:
        return Key.of(item, self.job.command)

    def make_due(self, items: Sequence[Item]) -> None:
        """Have all these redone, unless an `--overwrite` of them was interrupted and goes on."""
        keys = set(map(self.key, items))
        if not keys & self.ledger.due:
            self.ledger.log_due(sorted(keys | self.ledger.due))

    def has(self, item: Item) -> bool:
        """Whether an earlier run made what this one would, and it is still there."""
        key = self.key(item)
        entry = self.ledger.results.get(key)
        if key in self.ledger.due or entry is None or entry.replaced or entry.recipe != self.recipe:
            return False
        if entry.tables_only and not self.tables_only:
            return False
        try:
            inputs = input_stamps(item, entry.inputs)
            folder = os.path.join(self.ledger.out, entry.folder)
            sizes = {name: os.stat(os.path.join(folder, name)).st_size for name in entry.files}
        except OSError:
            return False
        # A file of another size was edited, and stays. An empty one was lost to a power cut.
        if any(size == 0 < entry.files[name][0] for name, size in sizes.items()):
            return False
        if not same_contents(inputs, entry.inputs):
            return False
        now = replace(entry, inputs=inputs, companions=_companions(item))
        if now != entry or key in self.ledger.failures:
            self.ledger.log_result(key, now)
        self.edited |= {f"{folder}/{n}" for n, size in sizes.items() if size != entry.files[n][0]}
        return True

    def put(self, item: Item, made: Made) -> str:
        """Returns what has changed since the results that these replace, if anything."""
        key, target = self.key(item), self.ledger.out / item.folder
        if not target.resolve().is_relative_to(self.ledger.out):
            raise InputError(f"{target} is a link that leads out of the output folder")
        present = set(os.listdir(target)) if target.exists() else set()
        earlier = self.ledger.results.get(key)
        own = _own_files(target, present, earlier)
        in_the_way = sorted(present & made.files.keys() - own.keys())
        if in_the_way and not self.overwrite:
            raise InputError(
                f"{target / in_the_way[0]} is not as vgroup wrote it; "
                "move it away, use another -o, or replace it with --overwrite"
            )

        own |= {name: digest_of(target / name) for name in in_the_way}
        target.parent.mkdir(parents=True, exist_ok=True)
        entry = Entry(
            item.source,
            item.folder,
            self.recipe,
            self.tables_only,
            made.inputs,
            made.files,
            made.columns,
            made.flags,
            made.notes,
            options=self.job.stated,
            companions=_companions(item),
            fingerprint=made.fingerprint,
            corrections=[asdict(correction) for correction in item.corrections],
        )
        self.ledger.log_result(key, replace(entry, replaced=own))
        if present <= own.keys():
            _swap_folder(made.folder, target)
        else:
            _swap_files(made.folder, target, list(own))
        if own:
            self.ledger.log_result(key, entry)
        return _change(earlier, entry) if earlier and own else ""

    def retire(self, key: Key) -> None:
        """Remove a result that others have replaced, but for any file of it that was edited."""
        entry = self.ledger.results[key]
        target = self.ledger.out / entry.folder
        for name in _own_files(target, set(os.listdir(target) if target.exists() else ()), entry):
            (target / name).unlink()
        with suppress(OSError):
            target.rmdir()
        self.ledger.log_result(key, None)


def _companions(item: Item) -> dict[str, str]:
    return {role: str(path) for role, path in item.companions.items()}


def _change(old: Entry, new: Entry) -> str:
    digests = [{role: stamp.digest for role, stamp in e.inputs.items()} for e in (old, new)]
    for role in {**old.inputs, **new.inputs}:
        if digests[0].get(role) != digests[1].get(role):
            return f"changed {role or 'file'}"
    if old.options not in (None, new.options):
        return "other options"
    return "" if old.recipe == new.recipe else "another version or model"


def _own_files(target: Path, present: set[str], entry: Entry | None) -> dict[str, str]:
    """Digests of the files in `target` that are still as an earlier run left them."""
    if entry is None:
        return {}
    written = {(name, digest) for name, (_, digest) in entry.files.items()}
    written |= set(entry.replaced.items())
    found = {
        name: digest_of(target / name)
        for name in sorted(present & {name for name, _ in written})
        if (target / name).is_file()
    }
    return {
        name: digest
        for name, digest in found.items()
        if (name, digest) in written or not (target / name).stat().st_size
    }


def _swap_folder(made: Path, target: Path) -> None:
    old = made.with_suffix(".old")
    if target.exists():
        target.rename(old)
    made.rename(target)
    shutil.rmtree(old, ignore_errors=True)


def _swap_files(made: Path, target: Path, old: list[str]) -> None:
    """For a folder that also holds other things. Old files go first, so the two never mix."""
    for name in old:
        (target / name).unlink()
    for path in sorted(made.iterdir()):
        path.rename(target / path.name)
    made.rmdir()
