"""Files that a command draws outside a batch. One that the user has edited is never replaced."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from grouping.batch.ledger import STATE
from grouping.batch.stamps import digest_of


@contextmanager
def drafts_for(out: Path, tell: Callable[[str], None]) -> Iterator[Path]:
    """A folder whose files then go to `out`.

    An empty file named for the digest of each says that vgroup wrote it, which needs no lock.
    """
    marks = out / STATE / "drawn"
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
        marks.mkdir(parents=True, exist_ok=True)
        for draft in sorted(path for path in Path(folder).rglob("*") if path.is_file()):
            target = out / draft.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            (marks / digest_of(draft)).touch()
            if target.is_file() and not (marks / digest_of(target)).exists():
                tell(f"your edited copy is kept as {put_aside(target)}")
            target.unlink(missing_ok=True)  # it may be a link
            target.write_bytes(draft.read_bytes())


def put_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))
