"""Keep a second run out of an output folder."""

import errno
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from grouping.core.errors import InputError


@contextmanager
def locked(path: Path, out: Path) -> Iterator[None]:
    """By the system's lock, which ends with the process; or by a claim, where it has no locks."""
    with path.open("a") as file:
        if _lock(file, out):
            yield
            return
    claim = path.with_name("claim")
    _claim(claim, out)
    try:
        yield
    finally:
        claim.unlink(missing_ok=True)


def _lock(file: IO[str], out: Path) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            raise InputError(f"another vgroup is writing to {out}") from error
        return False
    return True


def _claim(claim: Path, out: Path) -> None:
    """A claim outlives a killed run. Only on this machine can that be told."""
    from psutil import pid_exists

    process, _, host = (claim.read_text("utf-8") if claim.exists() else "").partition(" ")
    if host == platform.node() and process.isdigit() and not pid_exists(int(process)):
        claim.unlink(missing_ok=True)
    try:
        with claim.open("x", encoding="utf-8") as file:
            file.write(f"{os.getpid()} {platform.node()}")
    except FileExistsError as error:
        raise InputError(
            f"another vgroup is writing to {out}; if it has ended, delete {claim}"
        ) from error
