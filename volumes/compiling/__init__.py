"""Hot loops, compiled by Numba when first called, and threads to run them on."""

import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any, ClassVar, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(_CORES, 8)  # more only wait for memory

_listeners: list[Callable[[], object]] = []


def kernel(function: Function) -> Function:
    """Compile `function` on its first call and keep the result on disk. It runs without the GIL.

    Kernels may call each other. Division by zero gives infinity or NaN, as in NumPy.
    """
    return cast(Function, _Kernel(function))


def borrowing(function: Function) -> Function:
    """A kernel that makes no arrays. It counts no references to them, which threads would fight over."""
    return cast(Function, _Borrowing(function))


def inlined(function: Function) -> Function:
    """A function that is copied into each kernel that calls it. Called from Python, it is not compiled."""
    return cast(Function, _Inlined(function))


@contextmanager
def on_compiling(listener: Callable[[], object]) -> Iterator[None]:
    """Within the block, `listener()` is called just before each kernel is compiled, but not if it is on disk.

    It is called on the thread that needs the kernel, which may be a worker of `in_threads`.
    """
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


class _Kernel:
    _options: ClassVar[dict[str, Any]] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)

    @functools.cached_property
    def _compiled(self) -> Any:
        from volumes.compiling.cache import KernelCache  # Numba is slow to import

        compiled = _numba().njit(self._function, **self._options)
        with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
            options = _Kernel._options, _Inlined._options
            compiled._cache = KernelCache(self._function, options, lambda: _say_compiling(kept=False))
        return compiled

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks for when it meets this kernel inside another."""
        return self._compiled._numba_type_


class _Borrowing(_Kernel):
    _options = _Kernel._options | {"_nrt": False}


class _Inlined(_Kernel):
    _options = _Kernel._options | {"forceinline": True, "no_cpython_wrapper": True}

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)


@functools.cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            dispatcher = started.data["dispatcher"]
            if dispatcher.py_func.__module__.startswith("volumes."):
                _say_compiling(kept=dispatcher.stats.cache_path is not None)
                for listener in tuple(_listeners):
                    listener()

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Notice())
    return numba


@functools.cache
def _say_compiling(*, kept: bool) -> None:
    outlook = "later runs start faster" if kept else "set NUMBA_CACHE_DIR to a writable folder to keep it"
    print(f"volumes: compiling for this machine; {outlook}", file=sys.stderr)


def shares(count: int, *, least: int = 1) -> list[slice]:
    """`range(count)` cut into one slice per thread, or fewer so that each holds `least` items."""
    parts = max(1, min(THREADS, count // max(least, 1)))
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work(item)` for each item, side by side. The calling thread takes the first."""
    others = [_pool(os.getpid()).submit(work, item) for item in items[1:]]
    return [*map(work, items[:1]), *(other.result() for other in others)]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="volumes")
