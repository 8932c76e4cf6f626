"""Run a batch in a terminal: progress on standard output, failures on standard error."""

import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from grouping.batch import Inputs, Item, Job, Settings, Tally, run_batch
from grouping.batch.runner import INTERRUPTED, Listener

MOST_REMARKS = 12
_CLEAR_LINE = "\r\033[K"


def run(inputs: Inputs, job: Job, settings: Settings) -> None:
    """Exits with 1 if any image failed or the run could not go on, and 130 if interrupted."""
    with sigterm_interrupts(), ExitStack() as stack:
        tally = run_batch(inputs.items, job, settings, terminal := _Terminal(stack))

    for line in _remarks(terminal.hidden):
        _say(line)
    for change, count in tally.replaced.items():
        _say(f"Replaced {count} earlier result{'s' * (count > 1)}: {change}.")
    if tally.done + tally.unchanged + tally.left or tally.failed > 1 or inputs.passed_over:
        _say(f"{_closing(tally, inputs.passed_over)}. See {settings.out / 'report.html'}")
    if tally.stopped:
        _say(f"Stopped: {tally.stopped}. The same command carries on from here.", err=True)
        sys.exit(130 if tally.stopped == INTERRUPTED else 1)
    if tally.failed:
        sys.exit(1)


@contextmanager
def sigterm_interrupts() -> Iterator[None]:
    """Slurm and `timeout` ask with SIGTERM, which should end a run as tidily as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _remarks(hidden: dict[str, list[tuple[str, str]]]) -> Iterator[str]:
    """A line for each sort of flag or note, the commonest first."""
    sorts = sorted(hidden.values(), key=len, reverse=True)
    for (name, remark), *others in sorts[:MOST_REMARKS]:
        yield f"{name}{f' and {len(others)} more' if others else ''}: {remark}"
    if sorts[MOST_REMARKS:]:
        yield f"{sum(map(len, sorts[MOST_REMARKS:]))} more flags and notes are in summary.csv"


def _closing(tally: Tally, passed_over: int) -> str:
    others = "file that is not an image" if passed_over == 1 else "files that are not images"
    counts = {
        "done before": tally.unchanged,
        "failed": tally.failed,
        "not reached": tally.left,
        f"{others} passed over": passed_over,
    }
    return ", ".join([f"{tally.done} done", *(f"{n} {what}" for what, n in counts.items() if n)])


def _say(line: str, *, err: bool = False) -> None:
    """Control characters and undecodable bytes in a file's name are shown as escapes."""
    shown = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], line)
    click.echo(shown, err=err)


class _Terminal(Listener):
    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.bar: Any = None
        self.count = 0
        self.seen = 0
        self.hidden: dict[str, list[tuple[str, str]]] = {}  # remarks behind the bar, by their sort

    def started(self, count: int) -> None:
        self.count = count
        if count > 1 and sys.stdout.isatty():
            bar: Any = click.progressbar(length=count, show_pos=True, show_eta=True, width=0)
            self.bar = self.stack.enter_context(bar)

    def done(self, item: Item, message: str, remarks: Sequence[str]) -> None:
        self._advance()
        if not self.bar:
            place = f"[{self.seen}/{self.count}] " if self.count > 1 else ""
            _say(f"{place}{item.name}: {'; '.join(filter(None, [message, *remarks]))}")
            return
        for remark in remarks:
            self.hidden.setdefault(re.sub(r"[\d.,]+", "", remark), []).append((item.name, remark))

    def failed(self, item: Item, reason: str) -> None:
        self._make_room()
        _say(f"Error: {item.name}: {reason}", err=True)
        self._advance()

    def noted(self, message: str) -> None:
        self._make_room()
        _say(message, err=True)

    def _make_room(self) -> None:
        if self.bar:
            click.echo(_CLEAR_LINE, nl=False)

    def _advance(self) -> None:
        self.seen += 1
        if self.bar:
            self.bar.update(1)
