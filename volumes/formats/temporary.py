"""Temporary folders that are removed even if the process is told to end."""

import ctypes
import os
import secrets
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

# Sent by `kill` and `timeout`, and when the terminal closes. Unlike Ctrl-C, they skip every `finally`.
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
# None for the default. `signal.getsignal` would miss a handler that was set in C, as by `faulthandler`.
_handler_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_makers: dict[Path, int] = {}  # the process that made each folder. A forked child must leave its parent's.


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """A file that is moved from it into `parent` has the permissions of one that was made there."""
    folder = Path(parent or tempfile.gettempdir(), f".volumes-{secrets.token_hex(6)}")
    with _removing_on_signals():
        try:
            _makers[folder] = os.getpid()
            # `tempfile` always asks for 0o700. On Windows, files inherit that, and keep it when they move.
            folder.mkdir(0o777 if parent and sys.platform == "win32" else 0o700)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            del _makers[folder]


@contextmanager
def _removing_on_signals() -> Iterator[None]:
    """A signal that the program handles or ignores is left to it. Only the main thread can take one."""
    with ExitStack() as stack:
        for number in _ENDING_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if _handler_address(number) is None:
                stack.callback(_give_back, number)
                signal.signal(number, _remove_and_end)
        yield


def _give_back(number: int) -> None:
    if signal.getsignal(number) is _remove_and_end:  # the program may have set its own meanwhile
        signal.signal(number, signal.SIG_DFL)


def _remove_and_end(number: int, frame: object) -> None:
    for folder, maker in _makers.copy().items():
        if maker == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container outlives a signal that it does not handle
