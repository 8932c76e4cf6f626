"""The same work on a Dask cluster whose workers see this file system under the same paths."""

from asyncio import CancelledError
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

from grouping.batch.records import Item
from grouping.batch.work import Failed, Made, Order, execute
from grouping.core.errors import InputError

QUEUED = 4  # items in flight for each thread: no worker idles, and the scheduler stays small
_LOST = "the connection to the Dask scheduler was lost"


def run_on_cluster(
    order: Order, items: Sequence[Item], address: str
) -> Generator[tuple[Item, Made | Failed]]:
    try:
        from distributed import Client
    except ImportError as error:
        how = 'run `pip install ".[cluster]"` in your copy of vgroup, or `pip install distributed`'
        raise InputError(f"--scheduler needs Dask: {how}") from error
    try:
        client = Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error

    try:
        with client:
            _check_workers(client, order.scratch)
            yield from _results(client, order, items)
    except InputError:
        raise
    except (Exception, CancelledError) as error:  # whichever call meets the loss has its own type
        raise ConnectionError(_LOST) from error


def _results(
    client: Any, order: Order, items: Sequence[Item]
) -> Iterator[tuple[Item, Made | Failed]]:
    from distributed import KilledWorker

    suspects = []
    for item, future in _finished(client, order, items):
        if future.status == "error" and isinstance(future.exception(), KilledWorker):
            suspects.append(item)
        else:
            yield item, _result(future)
    # Dask blames every item that a dead worker held. Alone, only the guilty one dies again.
    for item in suspects:
        future = client.submit(execute, order, item, pure=False)
        died = isinstance(future.exception(), KilledWorker)
        yield item, Failed("its worker died on every attempt") if died else _result(future)


def _check_workers(client: Any, scratch: Path) -> None:
    """Waits for the first worker, which a queueing system may take long to start."""
    probe = client.submit(_sees, scratch, pure=False)
    try:
        is_shared = probe.result()
    except Exception as error:
        if probe.cancelled():
            raise
        raise InputError(
            f"the workers cannot run vgroup; is it installed there? ({error})"
        ) from error
    if not is_shared:
        raise InputError(
            f"the workers cannot see {scratch.parents[1]}; it must be on a shared disk"
        )


def _sees(folder: Path) -> bool:
    return folder.is_dir()


def _finished(client: Any, order: Order, items: Sequence[Item]) -> Iterator[tuple[Item, Any]]:
    from distributed import wait

    waiting = deque(items)
    running: dict[Any, Item] = {}
    while waiting or running:
        # Asked each time, since workers come and go.
        room = QUEUED * max(1, sum(client.nthreads().values())) - len(running)
        for _ in range(min(room, len(waiting))):
            item = waiting.popleft()
            running[client.submit(execute, order, item, pure=False)] = item
        done = wait(list(running), return_when="FIRST_COMPLETED").done
        for future in done:
            yield running.pop(future), future


def _result(future: Any) -> Made | Failed:
    if future.cancelled():
        raise ConnectionError(_LOST)
    try:
        return future.result()
    except Exception as error:
        return Failed(f"the cluster lost its result ({type(error).__name__}: {error})")
