"""What overlays draw with: lines of any width, and scratch images in which to add things up."""

import numpy as np

from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.gl.api import GL
from volumes.gl.buffers import VertexArray
from volumes.gl.programs import glsl, program
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image, Table
from volumes.scene.materials import Color


def draw_lines(frame: Frame, segments: Floats, color: Color, width: float, *, hidden: float) -> None:
    """Draws (n, 2, 3) segments of the world into the bound target, with opacity `hidden` behind surfaces."""
    if not len(segments):
        return
    device = frame.device
    ends = np.ones((len(segments), 2, 4), np.float32)
    ends[..., :3] = segments - frame.view.eye
    uniforms = {
        "ends": Table(device, ends),
        "to_clip": frame.view.to_clip,
        "size": frame.size,
        "width": width,
    }
    device.keep("no attributes", lambda: VertexArray(device)).bind()
    for comparison, opacity in [(GL.GL_GREATER, hidden)] * bool(hidden) + [(GL.GL_LEQUAL, 1)]:
        configure(depth=comparison, blend="over", depth_clamp=frame.view.orthographic)
        program(device, glsl(__package__, "lines.glsl")).use(uniforms, {"ink": (*color, opacity)})
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 6 * len(ends))


def loop(points: Floats) -> Floats:
    """The segments of a closed polygon."""
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)


def cleared_sheet(frame: Frame, internal: int) -> Target:
    """A bound target with the frame's depth, whose colours and stencil are zero. Each format has just one."""
    device, depth = frame.device, frame.depth
    sheet = device.keep(
        ("sheet", internal, depth), lambda: Target(device, [Image(device, frame.size, internal)], depth)
    )
    sheet.clear((0, 0, 0, 0), stencil=True)
    return sheet
