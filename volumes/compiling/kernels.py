"""Kernels: functions that give the same result as Python and as machine code.

Compiling takes seconds, which is longer than most small jobs. So a kernel with no machine code on disk runs
as Python, or lets its NumPy definition answer. It is compiled in the background once that has cost enough.
"""

import functools
import math
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from time import perf_counter
from typing import Any, ClassVar, TypeVar, cast, overload

import numpy as np

from volumes.compiling import background

Function = TypeVar("Function", bound=Callable[..., Any])

SMALL = 60_000  # numbers in a kernel's arguments. Python gets through these in a fraction of a second.
WORTH_COMPILING = 0.5  # seconds that all kernels together have run without machine code


class Policy(Enum):
    """What a kernel does when it has no machine code."""

    SOONEST = auto()  # Python if the work is small or has a NumPy definition; else wait for the compiler
    NEVER_WAIT = auto()  # the same, but raise `StillCompiling` instead of waiting
    ALWAYS_WAIT = auto()  # for measuring speed, and for filling the cache


class StillCompiling(Exception):
    """The work is too large for Python, and its machine code is being made. Try again soon."""


@contextmanager
def following(policy: Policy) -> Iterator[None]:
    """Within the block, the kernels of every thread follow this policy, unless they are to wait already."""
    before = Kernel.policy
    Kernel.policy = before if before is Policy.ALWAYS_WAIT else policy
    try:
        yield
    finally:
        Kernel.policy = before


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(
    *, definition: Callable[..., Any] | None = None, small: float = SMALL
) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Mark a hot loop. Kernels may call each other. Division by zero gives infinity or NaN, as in NumPy.

    `definition` is a NumPy function with the same arguments and results, which stands in at any size.
    Without one, the loop itself runs as Python if its arguments hold at most `small` numbers.
    """
    return Kernel(function) if function else functools.partial(Kernel, **options)


def borrowing(function: Function) -> Function:
    """A kernel that makes no arrays. It counts no references to them, which threads would fight over."""
    return cast(Function, _Borrowing(function))


def inlined(function: Function) -> Function:
    """A function that is copied into each kernel that calls it. Called from Python, it is not compiled."""
    return cast(Function, _Inlined(function))


class _NoMachineCode(Exception):
    """Stops Numba just before it compiles. Its argument is the signature that was not on disk."""


class _ThisThread(threading.local):
    compiling = False
    interpreting = False


_thread = _ThisThread()


class Kernel:
    policy: ClassVar[Policy] = Policy.SOONEST
    _options: ClassVar[dict[str, Any]] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    _seconds_in_python: ClassVar[dict["Kernel", float]] = {}

    def __init__(
        self, function: Callable[..., Any], definition: Callable[..., Any] | None = None, small: float = SMALL
    ) -> None:
        functools.update_wrapper(self, function)
        self._function, self._python = function, definition or function
        self._small = math.inf if definition else small
        self._missing: Any = None  # the types of arguments that have no machine code yet
        self._failed = False  # in the background. The caller must compile it, and so sees the error.

    def __call__(self, *arguments: Any) -> Any:
        if _thread.interpreting:  # called by another kernel
            return self._python(*arguments)
        if self._missing is None:
            try:
                return self.dispatcher(*arguments)
            except _NoMachineCode as stopped:
                self._missing = stopped.args[0]
        return self._without_machine_code(arguments)

    def _without_machine_code(self, arguments: tuple[Any, ...]) -> Any:
        spent = Kernel._seconds_in_python
        if self.policy is not Policy.ALWAYS_WAIT and not self._failed:
            if _numbers_in(arguments) <= self._small:
                start = perf_counter()
                result = self.in_python(*arguments)
                spent[self] = spent.get(self, 0) + perf_counter() - start
                if sum(spent.copy().values()) > WORTH_COMPILING:
                    _compile_in_background()
                return result
            if self.policy is Policy.NEVER_WAIT:
                spent[self] = math.inf
                _compile_in_background()
                raise StillCompiling
        _say_compiling(kept=self.is_kept())
        with _setting("compiling"):
            result = self.dispatcher(*arguments)
        self._missing = None
        return result

    def in_python(self, *arguments: Any) -> Any:
        with np.errstate(all="ignore"), _setting("interpreting"):
            return self._python(*arguments)

    def compile(self, signature: Any) -> None:
        """Load the machine code from the disk, or else make it."""
        try:
            with _setting("compiling"):
                self.dispatcher.compile(signature)
        except Exception:
            self._failed = True
        self._missing = None

    def is_kept(self) -> bool:
        """Whether its machine code goes to the disk."""
        return self._cache is not None

    @functools.cached_property
    def dispatcher(self) -> Any:
        """Numba's function, which picks the machine code for the types of its arguments."""
        dispatcher = _numba().njit(self._function, **self._options)
        dispatcher.asks_before_compiling = True
        if self._cache is not None:
            dispatcher._cache = self._cache
        return dispatcher

    @functools.cached_property
    def _cache(self) -> object:
        with suppress(Exception):  # no folder can be written, or Numba's private API has changed
            from volumes.compiling.cache import KernelCache

            return KernelCache(self._function, (self._options, _Inlined._options))
        return None

    def __reduce__(self) -> str:
        return self._function.__qualname__  # by name, as a function is pickled


class _Borrowing(Kernel):
    _options = Kernel._options | {"_nrt": False}


class _Inlined(Kernel):
    _options = Kernel._options | {"forceinline": True, "no_cpython_wrapper": True}

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._python(*arguments, **named)


def _one_by_one(count: int) -> range:
    return range(count)


# `for i in each(n)` is `range(n)` in machine code. As Python it runs once, and `i` is an array of all the
# indices. So a loop whose steps are independent and do not branch is its own NumPy definition.
each = cast(Callable[[int], range], _Inlined(_one_by_one, definition=lambda count: [np.arange(count)]))


def uncompiled(function: Function) -> Function:
    """A kernel that runs as Python and NumPy, even if it has machine code."""
    return cast(Function, cast(Kernel, function).in_python)


def _compile_in_background() -> None:
    """Every kernel that has run as Python, the slowest first."""
    spent = Kernel._seconds_in_python.copy()
    for slow in sorted(spent, key=spent.__getitem__, reverse=True):
        if (signature := slow._missing) is not None:
            background.request(slow, signature)


def _numbers_in(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_numbers_in, value))
    return value.size if isinstance(value, np.ndarray) else 0


@contextmanager
def _setting(flag: str) -> Iterator[None]:
    before = getattr(_thread, flag)
    setattr(_thread, flag, True)
    try:
        yield
    finally:
        setattr(_thread, flag, before)


@functools.cache
def _numba() -> Any:
    """Numba, taught about our kernels. It is slow to import, so that waits for the first call."""
    import numba
    from numba.core import event
    from numba.extending import typeof_impl

    class Gate(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if hasattr(started.data["dispatcher"], "asks_before_compiling") and not _thread.compiling:
                raise _NoMachineCode(tuple(started.data["args"]))

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Gate())
    typeof_impl.register(Kernel, lambda inner, context: numba.typeof(inner.dispatcher))
    return numba


@functools.cache
def _say_compiling(*, kept: bool) -> None:
    outlook = "later runs start faster" if kept else "set NUMBA_CACHE_DIR to a writable folder to keep it"
    print(f"volumes: compiling for this machine; {outlook}", file=sys.stderr)
