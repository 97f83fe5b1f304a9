"""Vertex data on the graphics card."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Bools, Ints
from volumes.gl.api import GL
from volumes.gl.device import Device


class Buffer:
    def __init__(self, device: Device, rows: NDArray[Any]) -> None:
        self.name, self._device = device.create("Buffers", self), device
        self.write(rows, GL.GL_STATIC_DRAW)

    def write(self, rows: NDArray[Any], usage: int = GL.GL_STREAM_DRAW) -> None:
        """Replaces all that it holds. Draws that are still under way keep the old rows."""
        rows = np.ascontiguousarray(rows if rows.size else np.zeros(4, np.float32))
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.name)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, ctypes.c_void_p(rows.ctypes.data), usage)
        self._device.uploaded_bytes += rows.nbytes
        self._device.allocated("Buffers", self.name, rows.nbytes)


class VertexArray:
    def __init__(self, device: Device) -> None:
        self.name = device.create("VertexArrays", self)
        self._buffers: dict[int | None, Buffer] = {}  # kept alive while attached

    def bind(self) -> None:
        GL.glBindVertexArray(self.name)

    def attach(self, buffer: Buffer, widths: Mapping[int, int], *, per_instance: bool = False) -> None:
        """Reads rows of float32. `widths` maps attribute locations, in order, to their columns."""
        self.bind()
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer.name)
        stride, offset = 4 * sum(widths.values()), 0
        for location, width in widths.items():
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribPointer(location, width, GL.GL_FLOAT, False, stride, ctypes.c_void_p(offset))
            GL.glVertexAttribDivisor(location, per_instance)
            self._buffers[location] = buffer
            offset += 4 * width

    def attach_indices(self, buffer: Buffer) -> None:
        self.bind()
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, buffer.name)
        self._buffers[None] = buffer


def draw_by_number(device: Device, triangles: int) -> None:
    """Draws triangles whose corners the vertex shader works out from `gl_VertexID` alone."""
    device.keep("no attributes", lambda: VertexArray(device)).bind()
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * triangles)


def vertex_runs(starts: Ints, chosen: Bools) -> tuple[Ints, Ints]:
    """The firsts and counts of vertices that draw the `chosen` groups, which begin at triangles `starts`."""
    padded = np.concatenate([[False], chosen, [False]])
    ends = 3 * starts[np.flatnonzero(padded[1:] != padded[:-1])].astype(np.int32)  # neighbours make one run
    firsts, counts = ends[::2], ends[1::2] - ends[::2]
    return firsts[counts > 0], counts[counts > 0]  # after an empty run, Mesa draws none
