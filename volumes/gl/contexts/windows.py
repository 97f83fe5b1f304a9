"""pyglet windows with an OpenGL 3.3 core context: to look at, or hidden, for the context alone."""

import signal
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from typing import Any, ClassVar

import pyglet

from volumes.errors import GraphicsError
from volumes.gl.api import no_opengl, platform
from volumes.gl.contexts.current import claim_driver, forked, returning_to_current, unless_forked


def open_window(size: tuple[int, int], *, smooth: bool = False, **options: Any) -> Any:
    """An application's window, not yet shown, whose context is current; or None if there is no display.

    `size` is in points. A `smooth` window has a depth buffer, and antialiasing if the driver offers it.
    `options` go to pyglet's `Window`. This sets pyglet's own options for the whole process.
    """
    claim_driver()
    # Windows needs pyglet's hidden first context to ask for a version or for antialiasing.
    pyglet.options.shadow_window = sys.platform == "win32"
    pyglet.options.debug_gl = False
    pyglet.options.dpi_scaling = "scaled"  # the mouse is then measured in pixels on every platform
    try:
        pyglet.display.get_display()
    except Exception:  # each platform has its own, for a missing library or server
        return None
    buffers = [{"depth_size": 24, "sample_buffers": 1, "samples": 4}, {"depth_size": 24}] if smooth else [{}]
    with _failing_in_one_line():
        return _window(size, buffers, resizable=True, **options)


class HiddenWindowContext:
    """For Windows and macOS, which have no EGL."""

    callers = False
    # pyglet makes a context of its own when first imported, and needs it left current. It is no caller's.
    pyglets_own: ClassVar[int | None] = None

    def __init__(self) -> None:
        if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
            raise GraphicsError("on macOS, only the main thread can make a renderer")
        with _failing_in_one_line(), _keeping_signals():
            if "pyglet.window" not in sys.modules and not platform.GetCurrentContext():
                import_module("pyglet.window")
                HiddenWindowContext.pyglets_own = platform.GetCurrentContext()
            with _undisturbed():
                self._window = _window((1, 1), [{}])
        pyglet.app.windows.discard(self._window)  # or the caller's event loop would wait for it to close
        self._close = weakref.finalize(self, unless_forked, _close, self._window)
        self._close.atexit = False

    def current(self) -> AbstractContextManager[None]:
        claim_driver()
        return _switched_to(self._window)

    def is_reachable(self) -> bool:
        return not forked()

    def close(self) -> None:
        self._close()


def _window(size: tuple[int, int], buffers: list[dict[str, int]], **options: Any) -> Any:
    """With the first choice of `buffers` that the driver has. It shares nothing, so closing it frees all."""
    core = {"major_version": 3, "minor_version": 3, "forward_compatible": True}  # all that macOS has
    wishes = [pyglet.gl.Config(double_buffer=True, **core, **choice) for choice in buffers]
    screen = pyglet.display.get_display().get_default_screen()
    config = screen.get_best_config(next(filter(screen.get_matching_configs, wishes), wishes[-1]))
    context = config.create_context(share=None)
    return pyglet.window.Window(*size, visible=False, config=config, context=context, **options)


def _close(window: Any) -> None:
    pyglet.app.windows.add(window)  # close() expects to find it there
    with _switched_to(window):
        window.close()


@contextmanager
def _switched_to(window: Any) -> Iterator[None]:
    with _undisturbed():
        pyglet.gl.current_context = None  # on Windows, it skips a switch that it believes needless
        window.switch_to()
        yield


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Puts back the current context, and the one that pyglet believes current, which may be another."""
    with returning_to_current():
        believed = pyglet.gl.current_context
        try:
            yield
        finally:
            pyglet.gl.current_context = believed


@contextmanager
def _keeping_signals() -> Iterator[None]:
    """On macOS, importing `pyglet.app` makes Ctrl-C end the process, even if that is a notebook's kernel."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) is not handler:
                signal.signal(number, signal.SIG_DFL if handler is None else handler)


@contextmanager
def _failing_in_one_line() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # an old driver may fail at the config, the context, a function or a shader
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise no_opengl(f"no window could get it ({cause})") from None
