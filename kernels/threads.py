"""Threads over compiled functions that release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """The cores that this process may use, or NUMBA_NUM_THREADS."""
    return numba.config.NUMBA_NUM_THREADS


def map_threads(function: Callable[[T], R], tasks: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(function, tasks))


def for_row_blocks(function: Callable[[int, int], object], rows: int, *, size: int = 64) -> None:
    """Call `function(start, stop)` on consecutive blocks that cover range(rows)."""
    map_threads(lambda start: function(start, min(start + size, rows)), range(0, rows, size))
