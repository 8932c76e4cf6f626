"""What a command hands to the batch runner, and what it gets back."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grouping.core.correction import Correction

if TYPE_CHECKING:
    from grouping.plot.view import View


@dataclass(frozen=True)
class Item:
    """One input, which gets one folder of results and one row of the summary."""

    path: Path  # absolute
    source: str  # as the user would name it
    folder: str  # wanted for the results, within the output folder, with "/" between names
    companions: Mapping[str, Path] = field(default_factory=dict)  # further inputs, such as "mask"
    error: str = ""  # why it fails before any work, such as having no mask
    pixel_size_um: float | None = None  # its own, from a table
    page: int = 0  # the one page that was asked for, of a file that has several
    frame: int = 0  # its number from 1, if it is one of several frames in the file
    pixels: int = 0  # that its work holds at once, if its header has been read
    corrections: tuple[Correction, ...] = ()

    @property
    def number(self) -> int:
        """Of its page or frame; 0 if it is the whole file."""
        return self.page or self.frame

    @property
    def name(self) -> str:
        return f"{self.source}, page {self.number}" if self.number else self.source


@dataclass(frozen=True)
class Inputs:
    items: Sequence[Item]
    passed_over: int = 0  # files that are not images


@dataclass(frozen=True)
class Task:
    """One item's work, as a worker gets it."""

    item: Item
    folder: Path  # empty, and moved into place once the work has returned
    options: Mapping[str, Any]
    tables_only: bool  # only CSV files will be kept, so the others need not be made


@dataclass(frozen=True)
class Outcome:
    """What one item's work found."""

    columns: Mapping[str, Any]  # of the summary; None or NaN where not measured
    flags: Sequence[str] = ()  # reasons to look at this image, which the report puts first
    notes: Sequence[str] = ()  # other things to know, such as which page was used
    message: str = ""  # for the terminal, such as "4 units from dark-lines"
    view: View | None = None
    fingerprint: str = ""  # of the uncorrected result


@dataclass(frozen=True)
class Job:
    """What to do with every item."""

    command: str
    work: Callable[[Task], Outcome]  # at a module's top level, so that workers can import it
    options: Mapping[str, Any]  # JSON values; results are redone when they change
    measures: Sequence[str] = ()  # the main columns, whose spread the report draws
    bytes_per_pixel: float = 60  # peak memory of the work, which bounds the default jobs
    stated: str = ""  # the options that differ from their defaults, as a user would type them
    split: Callable[[Item], list[Item]] | None = None  # into its frames


@dataclass(frozen=True)
class Settings:
    """How to run a batch."""

    out: Path
    jobs: int | None = None  # by default the usable cores, within the memory at hand
    scheduler: str | None = None  # address of a Dask scheduler
    tables_only: bool = False
    overwrite: bool = False
    corrections: Path | None = None


@dataclass
class Tally:
    done: int = 0
    unchanged: int = 0  # finished by an earlier run
    failed: int = 0
    left: int = 0  # not reached, because the run was stopped
    stopped: str = ""  # why
    replaced: Counter[str] = field(default_factory=Counter)  # earlier results, by the reason
