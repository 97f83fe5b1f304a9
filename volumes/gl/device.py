"""What one context owns: its OpenGL objects, and a cache that keeps whatever recent frames have used."""

import ctypes
import weakref
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from volumes.cache import Cache
from volumes.compiling import StillCompiling
from volumes.gl.api import GL
from volumes.gl.failures import reporting_errors
from volumes.gl.state import answer, integer, text
from volumes.gl.texture_units import TextureUnits

TRIANGLES_PER_FLUSH = 30_000
SOFTWARE_DRIVERS = "llvmpipe", "softpipe", "software", "swiftshader", "basic render"


class Device(Cache):
    def __init__(self) -> None:
        super().__init__()
        self.uploaded_bytes = self._waiting = 0
        self.memory_bytes = 0  # of the images and buffers that the last frame held
        self.programs: dict[Hashable, Any] = {}
        self.texture_units = TextureUnits()
        self._limits: dict[int, int] = {}
        self._owned: dict[tuple[str, int], int] = {}  # the bytes of each
        self._new: set[tuple[str, int]] = set()  # made in this frame
        self._orphans: list[tuple[str, int]] = []

    @cached_property
    def driver(self) -> str:
        return text(GL.GL_RENDERER)

    @cached_property
    def is_software(self) -> bool:
        """Whether the processor draws, so that filling pixels is slow."""
        return any(name in self.driver.lower() for name in SOFTWARE_DRIVERS)

    @cached_property
    def snap(self) -> float:
        """In pixels: ample for how far two triangles in one plane part, once their corners are rounded."""
        return 4 * 0.5 ** self.limit(GL.GL_SUBPIXEL_BITS)

    def drew(self, triangles: int) -> int:
        """A software driver sets up triangles on one thread. Its others start to fill only when told to.

        So tell it now and then. Returns the `triangles`.
        """
        self._waiting += triangles
        if self._waiting >= TRIANGLES_PER_FLUSH and self.is_software:
            self._waiting = 0
            GL.glFlush()
        return triangles

    def limit(self, name: int) -> int:
        """One such as GL_MAX_TEXTURE_SIZE. The driver is asked only once."""
        if name not in self._limits:
            self._limits[name] = integer(name)
        return self._limits[name]

    def create(self, kind: str, owner: object) -> int:
        """A new OpenGL object of a `kind` such as "Buffers", to be deleted once `owner` is garbage."""
        name = int(GL.glCreateProgram()) if kind == "Program" else answer(getattr(GL, "glGen" + kind), 1)
        self._owned[kind, name] = 0
        self._new.add((kind, name))
        # The collector may run when another context is current, so it only takes note.
        weakref.finalize(owner, self._orphans.append, (kind, name))
        return name

    def allocated(self, kind: str, name: int, size: int) -> None:
        """Notes that an object now holds `size` bytes."""
        self._owned[kind, name] = size

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Around a frame's work. If that fails, all that is kept is dropped: it may be half changed."""
        self._waiting, self._new = 0, set()
        self.delete_orphans()  # a failed frame's images may fill the memory that this one needs
        try:
            with reporting_errors():
                yield
                self.end_frame()
                # An image that served only this frame counts. An older one that it has replaced does not.
                dropped = sum(self._owned[each] for each in self._orphans if each not in self._new)
                self.memory_bytes = sum(self._owned.values()) - dropped
                self.delete_orphans()
        except StillCompiling:  # it stops a value from being made, and changes none
            raise
        except BaseException:
            self.clear()
            self.programs.clear()  # they remember the values of their uniforms
            raise

    def delete_orphans(self) -> None:
        while self._orphans:
            self._delete(*self._orphans.pop())

    def release(self) -> None:
        for kind, name in list(self._owned):
            self._delete(kind, name)

    def _delete(self, kind: str, name: int) -> None:
        del self._owned[kind, name]
        if kind == "Program":
            GL.glDeleteProgram(name)
        else:
            getattr(GL, "glDelete" + kind)(1, (ctypes.c_uint * 1)(name))
