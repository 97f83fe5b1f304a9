"""A context with no window and no display server.

pyglet's own headless mode is a switch for the whole process, which would rule out a window later on.
"""

import ctypes
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from volumes.gl.api import no_opengl, platform
from volumes.gl.contexts.current import (
    claim_driver,
    forked,
    release_current,
    returning_to_current,
    unless_forked,
)

if not platform.PLATFORM.EGL:
    raise no_opengl("the EGL library was not found")

from OpenGL import EGL
from OpenGL.EGL.EXT.device_enumeration import eglQueryDevicesEXT
from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT
from OpenGL.EGL.EXT.platform_device import EGL_PLATFORM_DEVICE_EXT
from OpenGL.EGL.KHR import create_context as KHR
from OpenGL.error import Error

_CORE_3_3 = (
    *(EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3),
    *(EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT),
    # Forward-compatible is all that macOS has. EGL 1.4 drivers know only this way to ask for it.
    *(KHR.EGL_CONTEXT_FLAGS_KHR, KHR.EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR),
    EGL.EGL_NONE,
)


def _first_context() -> tuple[Any, Any]:
    """A display and a context on the first device that has OpenGL 3.3. Software is listed last."""
    devices, count = (ctypes.c_void_p * 16)(), EGL.EGLint()
    with suppress(Error):
        eglQueryDevicesEXT(len(devices), ctypes.cast(devices, ctypes.POINTER(EGL.EGLDeviceEXT)), count)
    for device in devices[: count.value]:
        with suppress(Error):
            display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, ctypes.c_void_p(device), None)
            EGL.eglInitialize(display, None, None)
            EGL.eglBindAPI(EGL.EGL_OPENGL_API)
            return display, EGL.eglCreateContext(display, None, EGL.EGL_NO_CONTEXT, _CORE_3_3)
    raise no_opengl("the driver cannot make such a context" if count.value else "EGL found no driver")


class EglContext:
    callers = False

    def __init__(self) -> None:
        self._display, self._handle = _first_context()
        self._destroy = weakref.finalize(
            self, unless_forked, EGL.eglDestroyContext, self._display, self._handle
        )
        self._destroy.atexit = False

    @contextmanager
    def current(self) -> Iterator[None]:
        """Current only within the block: a thread that holds an EGL context cannot open an X11 window."""
        claim_driver()
        with returning_to_current():
            release_current()
            EGL.eglBindAPI(EGL.EGL_OPENGL_API)
            EGL.eglMakeCurrent(self._display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, self._handle)
            yield

    def is_reachable(self) -> bool:
        return not forked()

    def close(self) -> None:
        self._destroy()
