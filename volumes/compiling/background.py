"""Compiling while the program goes on.

Numba's compiler is mostly Python, so on a thread it would hold the GIL, and it cannot be stopped half way.
So a second process compiles each kernel into the cache on disk, and a thread here loads it from there. If
the cache does not work, loading is compiling: slower, but the kernel still ends up tuned.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Protocol


class Compilable(Protocol):
    def compile(self, signature: object) -> None: ...
    def is_kept(self) -> bool: ...


class _Compiler:
    def __init__(self) -> None:
        self.queue: dict[tuple[Compilable, object], None] = {}  # in order, and each once
        self._lock = threading.Lock()  # for the queue and the process
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def request(self, kernel: Compilable, signature: object) -> None:
        with self._lock:
            if not self.queue:
                threading.Thread(target=self._work, name="volumes-compiler", daemon=True).start()
            self.queue[kernel, signature] = None

    def close(self) -> None:
        """Drop the rest. What is on the disk already stays there."""
        with self._lock, _loading:  # Python must not shut down around a thread that is inside LLVM
            self._closed = True
            self._stop_process()

    def _work(self) -> None:
        while True:
            with self._lock:
                kernel, signature = job = next(iter(self.queue))
            if kernel.is_kept() and not hasattr(sys, "frozen"):  # a frozen program would start itself again
                with suppress(OSError, ValueError, pickle.PicklingError):
                    self._compile_elsewhere(pickle.dumps(job))
            with _loading:
                if self._closed:
                    return None
                kernel.compile(signature)
            with self._lock:
                del self.queue[job]
                if not self.queue:
                    return self._stop_process()

    def _compile_elsewhere(self, job: bytes) -> None:
        with self._lock:
            if self._closed:
                return
            process = self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
            )
        assert process.stdin and process.stdout
        process.stdin.write(job)
        process.stdout.read(1)

    def _stop_process(self) -> None:
        if self._process:
            with self._process:  # closes its pipes, and waits for it
                self._process.kill()
            self._process = None


def request(kernel: Compilable, signature: object) -> None:
    """Have the kernel compiled for these types of arguments, after those that were asked for before."""
    _compiler.request(kernel, signature)


def is_compiling() -> bool:
    return bool(_compiler.queue)


def serve() -> None:
    """The second process: it answers each job with one byte, and ends at once when the first one does."""

    def compile_one(kernel: Compilable, signature: object) -> None:
        kernel.compile(signature)
        os.write(1, b".")

    worker = ThreadPoolExecutor(1)
    try:
        while True:
            worker.submit(compile_one, *pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _start_afresh() -> None:
    """A forked copy of the program has neither the thread nor the process."""
    global _compiler
    _compiler = _Compiler()
    _loading.release()


_compiler, _loading = _Compiler(), threading.Lock()
atexit.register(lambda: _compiler.close())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_start_afresh
    )
