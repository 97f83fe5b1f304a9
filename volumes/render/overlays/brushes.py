"""What overlays draw with: lines of any width, pictures, and scratch images in which to add things up."""

from collections.abc import Sequence

import numpy as np

from volumes.arrays import Floats, Pixels
from volumes.frame.frame import Frame
from volumes.gl.api import GL
from volumes.gl.buffers import draw_by_number
from volumes.gl.device import Device
from volumes.gl.programs import cover_screen, glsl, program
from volumes.gl.state import configure
from volumes.gl.targets import Target, kept_target
from volumes.gl.textures import BufferTexture, Image
from volumes.render.canvas import Canvas
from volumes.scene.materials import Color

FLAT = "uniform vec4 ink; out vec4 color; void main() { color = vec4(ink.rgb, 1.0) * ink.a; }"
DIM = 0.4, 0.4, 0.45, 1
STRETCHED = """
uniform sampler2D picture;
out vec4 color;
void main() { color = texture(picture, 0.5 + vec2(0.5, -0.5) * screen); }
"""


def draw_lines(frame: Frame, segments: Floats, color: Color, width: float, *, hidden: float = 0) -> None:
    """Draws (n, 2, 3) segments of the world into the bound target, with opacity `hidden` behind surfaces."""
    if not len(segments):
        return
    device = frame.device
    ends = np.ones((len(segments), 2, 4), np.float32)
    ends[..., :3] = segments - frame.view.eye
    uniforms = {"ends": BufferTexture(device, ends), "to_clip": frame.view.to_clip, "size": frame.size}
    for comparison, opacity in [(GL.GL_GREATER, hidden)] * bool(hidden) + [(GL.GL_LEQUAL, 1)]:
        configure(depth=comparison, blend="over", depth_clamp=frame.view.orthographic)
        look = {"ink": (*color, opacity), "width": width}
        program(device, glsl(__package__, "lines.glsl")).use(uniforms, look)
        draw_by_number(device, 2 * len(ends))


def loop(points: Floats) -> Floats:
    """The segments of a closed polygon."""
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)


def cleared_sheet(frame: Frame, internal: int) -> Target:
    """A bound target with the frame's depth, whose colours and stencil are zero. Each format has just one."""
    sheet = kept_target(frame.device, "sheet", frame.size, internal, frame.depth)
    sheet.clear((0, 0, 0, 0), stencil=True)
    return sheet


def dim(canvas: Canvas) -> None:
    canvas.target.bind()
    configure(blend="multiply")
    cover_screen(canvas.device, FLAT, {"ink": DIM})


def draw_ramp(device: Device, values: Image, ramp: Sequence[Color], least: float, *, opacity: float) -> None:
    """Tints the bound target by an image's values. The five colours are for `least` times 1, 4, 16 and on."""
    configure(blend="over")
    uniforms = {"values": values, "ramp": ramp, "least": least, "opacity": opacity}
    cover_screen(device, glsl(__package__, "ramp.glsl"), uniforms)


def paste(device: Device, pixels: Pixels) -> None:
    """Stretches RGBA pixels, top row first, over the viewport."""
    size = pixels.shape[1], pixels.shape[0]
    picture = device.keep(("pasted", size), lambda: Image(device, size, GL.GL_RGBA8))
    picture.write(pixels)
    picture.smooth(mipmaps=False)
    cover_screen(device, STRETCHED, {"picture": picture})
