"""From the files, folders and patterns that a user names to a list of items."""

import glob
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from grouping.batch.ledger import STATE, Ledger
from grouping.batch.records import Inputs, Item
from grouping.core.errors import InputError
from grouping.io.formats import is_picture, is_table


def find_inputs(names: Sequence[str | Path], out: Path, *, tables: bool = False) -> Inputs:
    """Every picture under `names`, once each and in a fixed order.

    A file that is named outright is always an item, so that it fails aloud if it is unreadable.
    With `tables`, a pattern such as `*.csv` finds tables of points too.
    """
    search = _Search(_real(out), tables)
    items: dict[Path, Item] = {}
    for name in map(str, names):
        if not name:
            raise InputError("an input's name is empty")
        # Quotes keep a pattern from the shell, and its ~ too.
        for item in search.named(name if os.path.lexists(name) else os.path.expanduser(name)):
            items.setdefault(item.path, item)
    if not items:
        others = f" among {search.passed_over} files" if search.passed_over else ""
        raise InputError(f"no image found{others} in {', '.join(map(str, names))}")
    if not any(os.path.lexists(path) for path in items):
        missing = "; ".join(f"{item.source}: {item.error}" for item in items.values())
        raise InputError(missing)
    return Inputs(list(items.values()), search.passed_over)


class _Search:
    def __init__(self, out: Path, tables: bool) -> None:
        self.out = out
        self.tables = tables
        self.passed_over = 0
        self.visited: set[Path] = set()
        # What earlier runs wrote, by folder. Those may hold the user's own images too.
        self.results: dict[Path, set[str]] = {}
        self.outputs_read: set[Path] = set()

    def named(self, name: str) -> Iterator[Item]:
        path = Path(name)
        if os.path.isdir(name):
            if _real(path) == self.out:
                raise InputError(f"{name} is both an input and the output folder; use another -o")
            yield from self._within(path, path)
        elif os.path.lexists(name):
            yield _item(path, path.parent, _real(path.parent))
        elif _is_pattern(name):
            yield from self._matching(name)
        else:
            yield _item(path, path.parent, _real(path.parent), "no such file or folder")

    def _matching(self, pattern: str) -> Iterator[Item]:
        """The tree is mirrored from the last folder that the pattern spells out."""
        root = Path(*takewhile(lambda part: not _is_pattern(part), Path(pattern).parts))
        matches = sorted(set(_matches(Path(pattern))))
        if not matches:
            yield _item(Path(pattern), root, _real(root), "no file matches")
        outright = not _is_pattern(Path(pattern).name)  # such as every result's mask.png
        for path in matches:
            between = [root / folder for folder in path.relative_to(root).parents[:-1]]
            if self.out in map(_real, between) or not outright and self._is_result(path):
                continue
            if os.path.isdir(path):
                if path == root or _real(path) != self.out:
                    yield from self._within(path, root)
            elif is_picture(path) or (self.tables and is_table(Path(pattern))):
                yield _item(path, root, _real(path.parent))
            elif _real(path.parent) not in self.visited:
                self.passed_over += 1

    def _within(self, folder: Path, root: Path) -> Iterator[Item]:
        real = _real(folder)
        if real in self.visited:  # named twice, or a link that leads back up
            return
        self.visited.add(real)
        try:
            names = sorted(name for name in os.listdir(folder) if name[0] != ".")
        except OSError as error:
            yield Item(real, str(folder), "", error=f"cannot list this folder: {error.strerror}")
            return
        results = self._results_in(real)
        for path in (folder / name for name in names if name not in results):
            if os.path.isdir(path):
                if not _leads_up(path, real) and _real(path) != self.out:
                    yield from self._within(path, root)
            elif is_picture(path):
                yield _item(path, root, real)
            else:
                self.passed_over += 1

    def _is_result(self, path: Path) -> bool:
        return path.name in self._results_in(_real(path.parent))

    def _results_in(self, real: Path) -> set[str]:
        for out in {real, *real.parents} - self.outputs_read:
            self.outputs_read.add(out)
            if os.path.isdir(out / STATE):
                for entry in Ledger(out).results.values():
                    self.results.setdefault(out / entry.folder, set()).update(entry.files)
        return self.results.get(real, set())


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this gets past a link that loops."""
    return Path(os.path.realpath(path))


def _leads_up(link: Path, real_parent: Path) -> bool:
    return real_parent.is_relative_to(_real(link))


def _matches(pattern: Path) -> Iterator[Path]:
    """As `glob`, but `**` enters each folder once, however many links lead there."""
    if "**" not in pattern.parts:
        yield from map(Path, glob.glob(str(pattern)))
        return
    deep, seen = pattern.parts.index("**"), set()
    for top in glob.glob(os.path.join(Path(*pattern.parts[:deep]), "")):
        for folder, names, _ in os.walk(top, followlinks=True):
            real = _real(Path(folder))
            down = [n for n in names if n[0] != "." and not _leads_up(Path(folder, n), real)]
            names[:] = [] if real in seen else sorted(down)
            if real not in seen:
                seen.add(real)
                yield from _matches(Path(glob.escape(folder), *pattern.parts[deep + 1 :]))


def _is_pattern(name: str) -> bool:
    return glob.escape(name) != name


def _item(path: Path, root: Path, real_parent: Path, error: str = "") -> Item:
    names = [*path.relative_to(root).parent.parts, path.stem]
    # A name of dots alone would lead out of the output folder, and a leading dot would hide it.
    folder = "/".join(name.lstrip(".") or "_" for name in names)
    return Item(real_parent / path.name, str(path), folder, error=error)
