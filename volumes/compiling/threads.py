"""Sharing work between the processor's cores. Compiled kernels run without the GIL."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(_CORES, 8)  # more only wait for memory


def shares(count: int, *, least: int = 1) -> list[slice]:
    """`range(count)` cut into one slice per thread, or fewer so that each holds `least` items."""
    parts = max(1, min(THREADS, count // max(least, 1)))
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work(item)` for each item, side by side. The calling thread takes the first."""
    others = [_pool(os.getpid()).submit(work, item) for item in items[1:]]
    firsts = list(map(work, items[:1]))
    # Work that no thread has started yet is done here, so `work` may itself use threads.
    return [
        *firsts,
        *(work(item) if job.cancel() else job.result() for item, job in zip(items[1:], others, strict=True)),
    ]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="volumes")
