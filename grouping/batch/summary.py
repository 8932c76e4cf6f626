"""`summary.csv` and `report.html`: a row for every input that the output folder has seen."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from grouping.batch.figures import put_aside
from grouping.batch.ledger import Entry, Key, Ledger
from grouping.batch.stamps import digest_of
from grouping.core.errors import InputError
from grouping.io.text import write_csv
from grouping.plot.report import Viewable, write_report

PAGES = ("summary.csv", "report.html")
USUAL = 2 / 3  # of a batch; with fewer of one kind, it is a mixed one


def refuse_foreign_pages(ledger: Ledger) -> None:
    for name in PAGES:
        if name not in ledger.pages and os.path.lexists(ledger.out / name):
            raise InputError(
                f"{ledger.out / name} was not written by vgroup; "
                "move it away, use another -o, or replace it with --overwrite"
            )


def forget_the_gone(ledger: Ledger, current: Collection[Key]) -> None:
    """Drop earlier runs' results that were deleted, and their failed inputs that were."""
    for key, entry in list(ledger.results.items()):
        if key not in ledger.failures and not os.path.isdir(ledger.out / entry.folder):
            ledger.log_result(key, None)
    for key in list(ledger.failures):
        if key not in current and not os.path.lexists(key.path):
            ledger.log_failure(key, None)


def write_summary(ledger: Ledger, measures: Sequence[str], *, overwrite: bool) -> list[str]:
    """Returns notices for the user: of odd inputs, and of edited pages that were put aside."""
    keys = sorted(ledger.results.keys() | ledger.failures.keys())
    rows = [_row(ledger, key) for key in keys]
    entries = [None if key in ledger.failures else ledger.results[key] for key in keys]
    notices = _flag_the_odd(rows) + _note_the_mixed(rows)
    _note_the_twins(rows, entries)
    found = dict.fromkeys(
        name for key in sorted(ledger.results) for name in ledger.results[key].columns
    )
    paired = dict.fromkeys(
        f"{role}_file" for entry in entries if entry for role in entry.companions
    )
    run = ["command", "page", "options", "pixel_size_um", "pixel_size_from", *paired, "review"]
    measured = [name for name in found if name not in run]
    columns = ["source", "status", "folder", *measured, *run, "flags", "notes", "error"]
    views = [
        Viewable(entry.folder, entry.fingerprint, entry.corrections, "view.js" in entry.files)
        if entry
        else None
        for entry in entries
    ]
    writers: tuple[Callable[[Path], None], ...] = (
        lambda path: write_csv(path, columns, rows),
        lambda path: write_report(path, columns, rows, measures=measures, views=views),
    )
    kept = [_replace(ledger, name, write, overwrite) for name, write in zip(PAGES, writers)]
    return notices + [f"your edited copy is kept as {path}" for path in kept if path]


def _note_the_mixed(rows: list[dict[str, Any]]) -> list[str]:
    runs = {(row["command"], row["options"]) for row in rows if row["status"] == "ok"}
    mixed = "summary.csv holds rows of other commands or options too: see those two columns"
    return [mixed] * (len(runs) > 1)


def _note_the_twins(rows: list[dict[str, Any]], entries: list[Entry | None]) -> None:
    """A study would count one image twice."""
    first: dict[tuple, dict[str, Any]] = {}
    for row, entry in zip(rows, entries):
        if entry and (twin := first.setdefault(_likeness(row, entry), row)) is not row:
            row["notes"] = "; ".join(filter(None, [row["notes"], f"a copy of {twin['source']}"]))


def _likeness(row: dict[str, Any], entry: Entry) -> tuple:
    return row["command"], row["page"], *(stamp.digest for stamp in entry.inputs.values())


def _flag_the_odd(rows: list[dict[str, Any]]) -> list[str]:
    """Flag the rows with other features than most, whose numbers do not compare with the rest."""
    traced = [row for row in rows if row.get("features") not in (None, "none")]
    counts = Counter(row["features"] for row in traced)
    if len(counts) < 2 or max(counts.values()) < USUAL * len(traced):
        return []
    usual = counts.most_common(1)[0][0]
    odd = [row for row in traced if row["features"] != usual]
    for row in odd:
        flag = f"traced as {row['features']}, and most of the batch as {usual}"
        row["flags"] = "; ".join(filter(None, [row["flags"], flag]))
    return [f"{len(odd)} of {len(traced)} images were not traced as {usual}: see their flags"]


def _row(ledger: Ledger, key: Key) -> dict[str, Any]:
    entry, failure = ledger.results.get(key), ledger.failures.get(key)
    run = {"command": key.command, "page": key.page or key.frame or None}
    if failure:
        note = f"results of an earlier run are still in {entry.folder}" if entry else ""
        return run | {
            "source": failure.source,
            "status": "failed",
            "notes": note,
            "error": failure.error,
        }
    assert entry is not None
    columns, notes, review = entry.columns, entry.notes, "corrected" if entry.corrections else None
    if rejections := [c["value"] for c in entry.corrections if c["action"] == "reject"]:
        columns = {name: columns.get(name) for name in ("pixel_size_um", "pixel_size_from")}
        notes, review = [*notes, f"rejected: {rejections[-1]}".rstrip(": ")], "rejected"
    paired = {f"{role}_file": path for role, path in entry.companions.items()}
    return (
        columns
        | run
        | paired
        | {
            "source": entry.source,
            "status": "ok",
            "folder": entry.folder,
            "options": "not recorded" if entry.options is None else entry.options,
            "review": review,
            "flags": "; ".join(entry.flags),
            "notes": "; ".join(notes),
        }
    )


def _replace(
    ledger: Ledger, name: str, write: Callable[[Path], None], overwrite: bool
) -> Path | None:
    draft, target = ledger.scratch / name, ledger.out / name
    write(draft)
    new, kept = digest_of(draft), None
    old = [digest_of(target)] if target.is_file() else []
    if old and old[0] not in ledger.pages.get(name, []) and not overwrite:
        kept = put_aside(target)
    ledger.log_page(name, [*old, new])
    draft.replace(target)
    ledger.log_page(name, [new])
    return kept
