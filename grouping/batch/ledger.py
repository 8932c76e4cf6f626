"""The output folder's record of what was made from what: a log that is only ever appended to.

A result is logged before its files are moved into place, so after any crash every file that
vgroup wrote is known as its own, and an entry whose files are not all there is simply redone.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from grouping.batch.lock import locked
from grouping.batch.records import Item
from grouping.batch.stamps import Stamp
from grouping.core.errors import InputError
from grouping.io.text import to_json

STATE = ".vgroup"
FORMAT_VERSION = 2


class Key(NamedTuple):
    """What has a folder and a row of its own."""

    path: str  # absolute
    command: str
    page: int = 0
    frame: int = 0

    @classmethod
    def of(cls, item: Item, command: str) -> Self:
        return cls(str(item.path), command, item.page, item.frame)

    @property
    def whole(self) -> Self:
        """What the frames of one file share."""
        return self._replace(frame=0)


@dataclass(frozen=True, slots=True)
class Entry:
    """The results of one input."""

    source: str
    folder: str
    recipe: str  # digest of the command, its options and the program's version
    tables_only: bool
    inputs: dict[str, Stamp]
    files: dict[str, tuple[int, str]]  # size and digest, by name
    columns: dict[str, Any]
    flags: list[str]
    notes: list[str]
    # Digests of the files that these were about to replace, until that is known to be done.
    replaced: dict[str, str] = field(default_factory=dict)
    options: str | None = None  # as `Job.stated`; None if they were not recorded
    companions: dict[str, str] = field(default_factory=dict)  # paths by role
    fingerprint: str = ""
    corrections: list[dict[str, Any]] = field(default_factory=list)  # that were applied


@dataclass(frozen=True, slots=True)
class Failure:
    source: str
    error: str


class Ledger:
    """A failure leaves older results be."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.scratch = out / STATE / "scratch"
        self.results: dict[Key, Entry] = {}
        self.failures: dict[Key, Failure] = {}
        self.due: set[Key] = set()  # what an `--overwrite` has yet to redo
        self.pages: dict[str, list[str]] = {}  # digests of the summary and report as written
        self._path = out / STATE / "ledger.jsonl"
        self._first_format: dict[str, Key] = {}
        if self._path.exists():
            self._load()

    def log_result(self, key: Key, entry: Entry | None) -> None:
        """None forgets the input."""
        self._log("result", key, entry)

    def log_failure(self, key: Key, failure: Failure | None) -> None:
        self._log("failure", key, failure)

    def log_due(self, keys: list[Key]) -> None:
        """In one write, so that they are all due or none is."""
        self._log("due", None, keys)

    def log_page(self, name: str, digests: list[str]) -> None:
        self._log("page", name, digests)

    def compact(self) -> None:
        """Rewrite the log sorted and without history, so that it is the same for any `--jobs`."""
        draft = self.scratch / self._path.name
        with draft.open("w", encoding="ascii") as file:
            for kind, table in self._tables().items():
                file.writelines(_line(kind, key, table[key]) for key in sorted(table))
            file.write(_line("due", None, sorted(self.due)) if self.due else "")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)

    def _tables(self) -> dict[str, dict[Any, Any]]:
        return {"result": self.results, "failure": self.failures, "page": self.pages}

    def _log(self, kind: str, key: Any, value: Any) -> None:
        with self._path.open("a", encoding="ascii") as file:
            file.write(_line(kind, key, value))
        self._apply(kind, key, value)

    def _apply(self, kind: str, key: Any, value: Any) -> None:
        if kind == "due":
            self.due = {Key(*parts) for parts in value}
            return
        if kind != "page":
            self.due.discard(key)
            self.failures.pop(key, None)
            self.failures.pop(Key(key.path, ""), None)  # format 1 did not record the command
        if value is None:
            self._tables()[kind].pop(key, None)
        else:
            self._tables()[kind][key] = value

    def _load(self) -> None:
        with self._path.open("rb") as file:
            for line in file:
                try:
                    version, kind, key, value = json.loads(line)
                except ValueError:  # cut short by a crash or a full disk
                    continue
                if version == 1:
                    key, value = self._migrated(kind, key, value)
                elif version != FORMAT_VERSION:
                    raise InputError(f"{self.out} is from a later vgroup; use another -o")
                key = Key(*key) if kind in ("result", "failure") else key
                if value and kind == "result":
                    stamps = {role: Stamp(*stamp) for role, stamp in value["inputs"].items()}
                    value = Entry(**value | {"inputs": stamps})
                elif value and kind == "failure":
                    value = Failure(**value)
                self._apply(kind, key, value)

    def _migrated(self, kind: str, path: str, value: Any) -> tuple[Any, Any]:
        """Format 1 had one result for each path, and told its command and page by other signs."""
        if kind != "result":
            return (path if kind == "page" else Key(path, "")), value
        earlier = self._first_format.pop(path, Key(path, ""))
        self.results.pop(earlier, None)
        if value is None:
            return earlier, None
        command = "vessels" if "vessels.csv" in value["files"] else "segment"
        page = re.search(r"page (\d+) of \d+ was used", " ".join(value["notes"]))
        columns = value["columns"]
        for name in [name for name in columns if name.endswith("_um") and "_per_" not in name]:
            if columns[name] and (in_px := columns.get(name.removesuffix("um") + "px")):
                columns.setdefault("pixel_size_um", float(f"{columns[name] / in_px:.4g}"))
        self._first_format[path] = Key(path, command, int(page[1]) if page else 0)
        return self._first_format[path], value


def _line(kind: str, key: Any, value: Any) -> str:
    if isinstance(value, Entry | Failure):
        value = {name: getattr(value, name) for name in value.__slots__}
    # The newline leads, so that a line cut short cannot spoil the one that follows it.
    return "\n" + to_json([FORMAT_VERSION, kind, key, value])


@contextmanager
def open_ledger(out: Path) -> Iterator[Ledger]:
    """Hold the output folder for this run alone, with an empty scratch folder."""
    (out / STATE).mkdir(parents=True, exist_ok=True)
    with locked(out / STATE / "lock", out):
        ledger = Ledger(out)
        shutil.rmtree(ledger.scratch, ignore_errors=True)
        ledger.scratch.mkdir(exist_ok=True)
        try:
            yield ledger
        finally:
            shutil.rmtree(ledger.scratch, ignore_errors=True)
