"""Drawing loose homogeneous triangles, such as those of shadow volumes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.device import Device
from volumes.gl.guest_code import as_guest
from volumes.gl.programs import glsl, program
from volumes.gl.state import switch

NO_COLOR = "void main() {}"


class TriangleBuffer:
    """A vertex buffer that lasts from frame to frame, and is written again when its triangles change."""

    def __init__(self, device: Device) -> None:
        self._device, self._array, self._buffer = device, VertexArray(device), Buffer(device, np.empty(0))
        self._array.attach(self._buffer, {0: 4})
        self._origin: Floats | None = None

    def write(self, triangles: Floats, origin: Floats | None, weights: Floats | None = None) -> None:
        """`triangles` are measured from `origin`, or with None are as `CameraView.cut` gives them.

        Their (n, 3) `weights` reach the fragment shader.
        """
        self._origin = origin
        self._buffer.write(triangles.astype(np.float32, copy=False))
        if weights is not None:
            self._array.attach(Buffer(self._device, weights.astype(np.float32).repeat(3, axis=0)), {1: 3})

    def use(self, view: CameraView, fragment: str, *uniforms: Mapping[str, Any]) -> None:
        placing = {"to_clip": view.projection, "anchor": np.zeros(3), "to_world": view.axes.T}
        if self._origin is not None:
            placing = {"to_clip": view.to_clip, "anchor": self._origin - view.eye, "to_world": np.eye(3)}
        source = glsl(__package__, "triangles.glsl"), "#ifdef FRAGMENT", fragment, "#endif"
        program(self._device, *source).use(placing, *uniforms)
        self._array.bind()

    def draw(self, first: int, stop: int) -> int:
        """With the program that `use` chose. Returns the count of triangles."""
        if stop > first:
            GL.glDrawArrays(GL.GL_TRIANGLES, 3 * first, 3 * (stop - first))
        return stop - first


def draw_triangles(
    device: Device,
    view: CameraView,
    triangles: Floats,
    light: Floats,
    size: float,
    fragment: str,
    uniforms: Mapping[str, Any],
) -> None:
    """`triangles` and `light` are measured from the eye, and `size` is how far from it the scene reaches."""
    triangles = view.cut(triangles, light, size)[0]
    fragment, uniforms = as_guest(
        device, fragment, uniforms, host=(glsl(__package__, "triangles.glsl"), ""), contract="void main()"
    )
    buffer = device.keep("loose triangles", lambda: TriangleBuffer(device))
    buffer.write(triangles, None)
    buffer.use(view, fragment, uniforms)
    switch(GL.GL_DEPTH_CLAMP, view.orthographic)  # its far plane must cut nothing
    buffer.draw(0, len(triangles))
    GL.glDisable(GL.GL_DEPTH_CLAMP)
