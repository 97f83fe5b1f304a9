"""Handing a finished picture to someone else's framebuffer."""

from collections.abc import Sequence

import numpy as np

from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.render.canvas import Canvas


def present(canvas: Canvas, framebuffer: int, viewport: Sequence[int]) -> None:
    """Draws rather than copies, since a copy must match the framebuffer's samples and size."""
    device = canvas.device

    def make_plain() -> Target:
        image = Image(device, canvas.size, GL.GL_RGBA8)  # so that reading it does not decode sRGB
        image.smooth(mipmaps=False)
        return Target(device, [image], None)

    plain = device.keep(("presented", canvas.size), make_plain)
    canvas.resolved().copy_to(plain.name)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
    GL.glViewport(*viewport)
    configure()
    cover_screen(device, glsl(__package__, "present.glsl"), {"picture": plain.colors[0]})


def present_depth(frame: Frame, projection: Floats, framebuffer: int, viewport: Sequence[int]) -> None:
    """Writes the depth of the opaque surfaces, as if they had been drawn with the caller's `projection`.

    Our own projection would be of no use to the caller: its near plane moves out to just before our nearest
    surface, and would cut their objects.
    """
    depths = frame.with_layer(frame.layer, 0).depth  # drawn afresh, since translucent layers share the image
    to_callers = projection @ np.linalg.inv(frame.view.projection)
    is_reversed = np.linalg.det(projection) > 0
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
    GL.glViewport(*viewport)
    configure(depth=GL.GL_ALWAYS, write_depth=True, write_color=False)
    uniforms = {"depths": depths, "to_callers": to_callers, "empty": not is_reversed}
    cover_screen(frame.device, glsl(__package__, "present_depth.glsl"), uniforms)
