"""One item's work, wherever it runs. It writes only to a scratch folder of its own."""

import errno
import os
import shutil
import uuid
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grouping.batch.records import Item, Job, Task
from grouping.batch.stamps import Stamp, digest_of, input_stamps
from grouping.core.errors import InputError
from grouping.core.threads import cores
from grouping.io.text import plain_row


@dataclass(frozen=True)
class Order:
    """All that a worker needs besides the item."""

    job: Job
    scratch: Path
    tables_only: bool
    cores: int = 1  # that its image may use


@dataclass(frozen=True)
class Made:
    """Results that are complete, but not yet in their place."""

    folder: Path
    inputs: dict[str, Stamp]
    files: dict[str, tuple[int, str]]
    columns: dict[str, Any]
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    message: str = ""
    fingerprint: str = ""


@dataclass(frozen=True)
class Failed:
    reason: str
    disk_full: bool = False  # which is no fault of this image, and would fail all the rest

    @classmethod
    def of(cls, error: Exception, item: Item) -> Failed:
        if isinstance(error, InputError):
            reason = str(error).removeprefix(f"{item.path}: ")
        elif isinstance(error, MemoryError):
            reason = "not enough memory"
        elif isinstance(error, OSError) and error.strerror:
            reason = error.strerror.lower()
            if error.filename and error.filename != str(item.path):
                reason += f": {error.filename}"
        else:
            reason = f"a fault in vgroup, please report it: {type(error).__name__}: {error}"
        return cls(" ".join(reason.split()), is_disk_full(error))


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def execute(order: Order, item: Item) -> Made | Failed:
    # A new name for each attempt: a cluster may retry an item while a lost worker still has it.
    folder = order.scratch / uuid.uuid4().hex
    try:
        folder.mkdir()
        return copy_context().run(_make, order, item, folder)
    except Exception as error:
        if os.environ.get("VGROUP_DEBUG"):
            raise
        shutil.rmtree(folder, ignore_errors=True)
        return Failed.of(error, item)


def _make(order: Order, item: Item, folder: Path) -> Made:
    import cv2

    from grouping.plot.view import write_view

    cores.set(order.cores)
    cv2.setNumThreads(1)  # images run side by side, and must come out the same for any `--jobs`
    inputs = input_stamps(item)  # before reading, so that a change meanwhile is seen next time
    outcome = order.job.work(Task(item, folder, order.job.options, order.tables_only))
    if order.tables_only:
        for path in folder.iterdir():
            if path.suffix != ".csv":
                path.unlink()
    elif outcome.view is not None:
        write_view(folder, outcome.view)
    files = {path.name: (path.stat().st_size, digest_of(path)) for path in sorted(folder.iterdir())}
    flags, notes = (list(filter(None, texts)) for texts in (outcome.flags, outcome.notes))
    columns = plain_row(outcome.columns)
    return Made(folder, inputs, files, columns, flags, notes, outcome.message, outcome.fingerprint)
