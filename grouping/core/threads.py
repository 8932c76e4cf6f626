"""Spread the parts of one image over idle cores. Results are the same for any number of them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

MOST = 8  # each holds a tile's memory
# The cores that an image may use. A batch shares them out.
cores: ContextVar[int] = ContextVar("cores", default=0)


def thread_count() -> int:
    """Outside a batch, as many as NumPy's BLAS may use, which threadpoolctl and others limit."""
    limits = () if cores.get() else (library.num_threads for library in _blas())
    return min(cores.get() or min(limits, default=1), MOST)


@contextmanager
def opencv_within_limit() -> Iterator[None]:
    """Where one thread is allowed, OpenCV gets one too for the while, or its others would spin."""
    import cv2  # here, since the command's own process does without it

    before = cv2.getNumThreads()
    if before == 1 or thread_count() > 1:
        yield
        return
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


@cache
def _blas() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


def spread_over_cores[A, T](function: Callable[[A], T], parts: Iterable[A]) -> Iterator[T]:
    """As `map`, in threads that stay only a little ahead of the reader."""
    parts = list(parts)
    if len(parts) < 2 or (count := thread_count()) < 2:
        yield from map(function, parts)
        return
    with ThreadPoolExecutor(count) as pool:
        running: deque[Future[T]] = deque()
        for part in parts:
            running.append(pool.submit(function, part))
            if len(running) > 2 * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
