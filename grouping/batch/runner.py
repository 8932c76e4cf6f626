"""A batch from start to finish: skip what is done, do the rest, and sum it all up."""

import shutil
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grouping.batch.folders import assign_folders
from grouping.batch.ledger import Failure, Key, open_ledger
from grouping.batch.machine import usable_cores
from grouping.batch.records import Item, Job, Settings, Tally
from grouping.batch.store import Store
from grouping.batch.summary import forget_the_gone, refuse_foreign_pages, write_summary
from grouping.batch.work import Failed, Made, Order, execute, is_disk_full
from grouping.core.errors import InputError

INTERRUPTED = "interrupted"
DISK_FULL = "the disk is full"


class Listener:
    """Is told of a batch's progress. This one keeps silent."""

    def started(self, count: int) -> None:
        """`count` items need work."""

    def done(self, item: Item, message: str, remarks: Sequence[str]) -> None:
        """`remarks` are its flags and notes."""

    def failed(self, item: Item, reason: str) -> None: ...

    def noted(self, message: str) -> None: ...


def run_batch(
    items: Sequence[Item], job: Job, settings: Settings, listener: Listener | None = None
) -> Tally:
    """Do `job` on each item that needs it. Ctrl-C and a full disk end in a tally that says so."""
    listener = listener or Listener()
    with open_ledger(settings.out.resolve()) as ledger:
        if not settings.overwrite:
            refuse_foreign_pages(ledger)
        store = Store(ledger, job, tables_only=settings.tables_only, overwrite=settings.overwrite)
        items = _planned(items, store, listener)
        if settings.corrections:
            items = _with_corrections(items, settings.corrections, listener)
        if settings.overwrite:
            store.make_due(items)
        to_do = [item for item in items if item.error or not store.has(item)]
        tally = Tally(unchanged=len(items) - len(to_do), left=len(to_do))
        order = Order(job, ledger.scratch, settings.tables_only)

        for name in sorted(store.edited):
            listener.noted(f"{name} has been changed and is left so; --overwrite would redo it")
        listener.started(len(to_do))
        try:
            with closing(_results(order, to_do, settings, alone=len(items) == 1)) as results:
                for item, result in results:
                    _settle(store, item, result, tally, listener)
                    if tally.stopped:
                        break
        except KeyboardInterrupt:
            tally.stopped = INTERRUPTED
        except OSError as error:
            tally.stopped = DISK_FULL if is_disk_full(error) else str(error)

        try:
            current = set(map(store.key, items))
            _retire_other_frames(store, current, tally)
            forget_the_gone(ledger, current)
            for notice in write_summary(ledger, job.measures, overwrite=settings.overwrite):
                listener.noted(notice)
            ledger.compact()
        except OSError as error:
            if not is_disk_full(error):
                raise
            tally.stopped = DISK_FULL
    return tally


def _planned(items: Sequence[Item], store: Store, listener: Listener) -> list[Item]:
    """An item for each frame, with its folder. The header of a finished picture is not read."""
    if split := store.job.split:
        whole = [item.error or store.has(item) for item in items]
        items = [part for i, kept in zip(items, whole) for part in ([i] if kept else split(i))]
    items, followed = assign_folders(items, store.ledger, store.job.command)
    if followed:
        listener.noted(f"{followed} moved, copied or renamed, and took over their earlier results")
    return items


def _with_corrections(items: Sequence[Item], table: Path, listener: Listener) -> list[Item]:
    from grouping.io.corrections import read_corrections

    corrections = read_corrections(table)
    others = sorted(corrections.keys() - {item.folder for item in items})
    if others and len(others) == len(corrections):
        raise InputError(f"{table} is for other results than these, such as those in {others[0]}")
    if others:
        listener.noted(f"{table} also corrects {len(others)} not in this run, such as {others[0]}")
    return [replace(item, corrections=corrections.get(item.folder, ())) for item in items]


def _retire_other_frames(store: Store, current: set[Key], tally: Tally) -> None:
    """Once a file is done anew, drop what was made of it when it had other frames."""
    ledger = store.ledger
    unfinished = {key.whole for key in current if key in ledger.failures}
    finished = set() if tally.stopped else {key.whole for key in current} - unfinished
    for key in sorted((ledger.results.keys() | ledger.failures.keys()) - current):
        if key.whole in finished and key in ledger.results:
            store.retire(key)
            tally.replaced["other frames"] += 1
        elif key.whole in finished:
            ledger.log_failure(key, None)


def _results(
    order: Order, items: Sequence[Item], settings: Settings, *, alone: bool
) -> Generator[tuple[Item, Made | Failed]]:
    yield from ((item, Failed(item.error)) for item in items if item.error)
    items = [item for item in items if not item.error]
    if not items:
        return
    if not settings.scheduler:
        order = replace(order, cores=max((settings.jobs or usable_cores()) // len(items), 1))
    if settings.scheduler:
        from grouping.batch.cluster import run_on_cluster

        yield from run_on_cluster(order, items, settings.scheduler)
    elif alone:  # a crash has no other image to harm, and a worker would slow the start
        yield items[0], execute(order, items[0])
    else:
        from grouping.batch.pool import run_in_pool

        yield from run_in_pool(order, items, settings.jobs)


def _settle(
    store: Store, item: Item, result: Made | Failed, tally: Tally, listener: Listener
) -> None:
    change = ""
    if isinstance(result, Made):
        try:
            change = store.put(item, result)
        except (InputError, OSError) as error:
            shutil.rmtree(result.folder, ignore_errors=True)
            result = Failed.of(error, item)
    if isinstance(result, Made):
        tally.done += 1
        tally.replaced.update([change] if change else [])
        listener.done(item, result.message, [*result.notes, *result.flags])
    elif result.disk_full:
        tally.stopped = DISK_FULL
        return
    else:
        store.ledger.log_failure(store.key(item), Failure(item.source, result.reason))
        tally.failed += 1
        listener.failed(item, result.reason)
    tally.left -= 1
