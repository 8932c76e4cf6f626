"""Worker processes on this machine, each with one item at a time.

The standard pools cannot say which item a dead worker had, and give up on all the others.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait

from grouping.batch.machine import free_memory, usable_cores
from grouping.batch.records import Item
from grouping.batch.work import Failed, Made, Order, execute

WORKER_BYTES = 250 * 2**20  # a worker with its libraries and a network loaded, and no image
WINDOWS_WORKERS = 61  # it cannot wait for more at once
MEMORY_SHARE = 0.8  # of what is free; the rest allows for the error of the estimate
WORKER_ENVIRONMENT = {
    **{f"{library}_NUM_THREADS": 1 for library in ("OPENBLAS", "OMP", "MKL")},
    # For glibc: a large image's planes leave no holes in the heap, and small ones' memory is kept.
    "MALLOC_MMAP_THRESHOLD_": 16 << 20,
    "MALLOC_TRIM_THRESHOLD_": 64 << 20,
}


class _Worker:
    def __init__(self, order: Order) -> None:
        # Not forked: the libraries' threads do not survive that, and only a spawned worker finds
        # its pipe closed, and leaves, when the main process is killed.
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, order), daemon=True)
        with _deaf_to_interrupts():
            self.process.start()
        far_end.close()

    def give(self, item: Item) -> None:
        with suppress(OSError):  # it has died, which `take` reports
            self.pipe.send(item)

    def take(self) -> Made | Failed:
        try:
            return self.pipe.recv()
        except EOFError, OSError:
            self.process.join()
            return Failed(_cause_of_death(self.process.exitcode or 0))

    def stop(self) -> None:
        self.process.kill()  # what it has under way is only scratch
        self.process.join()
        self.pipe.close()


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A worker inherits this from its first instant: the main process decides when to stop."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _serve(pipe: Connection, order: Order) -> None:
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(execute(order, pipe.recv()))


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"its worker died with status {status}"
    hint = "; out of memory? Try fewer --jobs" if -status == signal.SIGKILL else ""
    return f"its worker died ({signal.strsignal(-status)}){hint}"


def worker_count(jobs: int | None) -> int:
    count = jobs or usable_cores()
    return min(count, WINDOWS_WORKERS) if sys.platform == "win32" else count


def run_in_pool(
    order: Order, items: Sequence[Item], jobs: int | None
) -> Generator[tuple[Item, Made | Failed]]:
    """Results as they come. Without `jobs`, an image also waits until there is memory for it."""
    for name, value in WORKER_ENVIRONMENT.items():
        os.environ.setdefault(name, str(value))
    size = worker_count(jobs)
    memory = MEMORY_SHARE * free_memory()
    waiting = deque(items)
    idle: list[_Worker] = []
    busy: dict[object, tuple[_Worker, Item, float]] = {}

    def hand_out() -> None:
        while waiting and len(busy) < size:
            need = 0.0 if jobs else WORKER_BYTES + order.job.bytes_per_pixel * waiting[0].pixels
            if busy and need + sum(held for _, _, held in busy.values()) > memory:
                return
            while idle and not idle[-1].process.is_alive():
                idle.pop().stop()
            worker = idle.pop() if idle else _Worker(order)
            busy[worker.pipe] = (worker, waiting[0], need)
            worker.give(waiting.popleft())

    try:
        hand_out()
        while busy:
            ready = wait([worker.pipe for worker, _, _ in busy.values()])[0]
            worker, item, _ = busy[ready]
            result = worker.take()
            del busy[ready]
            idle.append(worker)
            hand_out()  # first, so that the worker is not kept waiting while this is stored
            yield item, result
    finally:
        for worker in [*idle, *(worker for worker, _, _ in busy.values())]:
            worker.stop()
