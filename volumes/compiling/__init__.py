"""Hot loops, compiled by Numba once that pays, and threads to run them on."""

from volumes.compiling.background import is_compiling
from volumes.compiling.kernels import (
    Policy,
    StillCompiling,
    borrowing,
    each,
    following,
    inlined,
    kernel,
    uncompiled,
)
from volumes.compiling.threads import THREADS, in_threads, shares

__all__ = [
    "THREADS", "Policy", "StillCompiling", "borrowing", "each", "following", "in_threads", "inlined",
    "is_compiling", "kernel", "shares", "uncompiled",
]  # fmt: skip
