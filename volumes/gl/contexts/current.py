"""Which thread and process may use the driver, and making a thread's earlier context current again."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from volumes.errors import GraphicsError
from volumes.gl.api import platform

_owner: int | None = None  # the process that started the driver


@contextmanager
def returning_to_current() -> Iterator[None]:
    """After the block, the thread has the context that it had before, or none if it had none."""
    make_current = _way_back()
    try:
        yield
    finally:
        release_current()
        make_current()


def release_current() -> None:
    """On Linux, EGL and GLX each refuse a thread that the other holds."""
    platform.PLATFORM.releaseCurrentContext()


def _way_back() -> Callable[[], object]:
    context = platform.GetCurrentContext()
    if not context:
        return lambda: None
    if sys.platform == "darwin":
        return partial(platform.PLATFORM.SetCurrentContext, context)
    if sys.platform == "win32":
        wgl = ctypes.WinDLL("opengl32")
        wgl.wglGetCurrentDC.restype = ctypes.c_void_p
        return partial(wgl.wglMakeCurrent, ctypes.c_void_p(wgl.wglGetCurrentDC()), ctypes.c_void_p(context))
    from OpenGL import EGL

    if context := EGL.eglGetCurrentContext():
        surfaces = EGL.eglGetCurrentSurface(EGL.EGL_DRAW), EGL.eglGetCurrentSurface(EGL.EGL_READ)
        return partial(EGL.eglMakeCurrent, EGL.eglGetCurrentDisplay(), *surfaces, context)
    from OpenGL import GLX

    surfaces = GLX.glXGetCurrentDrawable(), GLX.glXGetCurrentReadDrawable()
    return partial(
        GLX.glXMakeContextCurrent, GLX.glXGetCurrentDisplay(), *surfaces, GLX.glXGetCurrentContext()
    )


def claim_driver() -> None:
    """Call before using the driver. Refuses if this process was forked from one that had used it."""
    global _owner
    if forked():
        raise GraphicsError(
            "a process forked from one that has used OpenGL cannot draw: start workers with "
            'multiprocessing.get_context("spawn"), and make a renderer in each'
        )
    _owner = os.getpid()


def forked() -> bool:
    return _owner not in (None, os.getpid())


def unless_forked(free: Callable[..., object], *arguments: Any) -> None:
    """Frees something of the driver's. A forked child leaves that to its parent."""
    if not forked():
        free(*arguments)
