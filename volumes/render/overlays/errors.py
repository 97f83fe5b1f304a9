"""The pixels that a technique gets wrong, measured as `compare` measures them."""

import numpy as np

from volumes.arrays import Bools
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen
from volumes.gl.state import configure
from volumes.gl.textures import Image
from volumes.render.canvas import Canvas
from volumes.render.lighting import emission
from volumes.render.mistakes import FALSE_SHADOW, MISSED_SHADOW, Mistakes, mistakes_of
from volumes.render.overlays.brushes import cleared_sheet
from volumes.render.visibility import transmittance
from volumes.techniques.base import Technique

MARKS = np.array([(0, 0, 0, 140), (*FALSE_SHADOW, 255), (*MISSED_SHADOW, 255)], np.uint8)  # the first dims
MARK_COLORS = (MARKS[1:, :3] / 255).tolist()
LEVELS = 32  # from no mark to a full one
RAMP = np.concatenate(
    [np.linspace(MARKS[1], MARKS[0], LEVELS, endpoint=False), np.linspace(MARKS[0], MARKS[2], LEVELS + 1)]
).astype(np.uint8)
SHOW = """
uniform sampler2D marks;
out vec4 color;
void main() { color = texelFetch(marks, ivec2(gl_FragCoord.xy), 0); }
"""
SHINES = """
out float shines;
void main() {
    vec3 towards = normalize(to_light(position));
    shines = float(length(emitted(position, towards)) > 0.0 && dot(flat_normal(), towards) > 0.0);
    discard_holes();
}
"""


def draw_errors(frame: Frame, canvas: Canvas, technique: Technique, truth: Technique) -> Mistakes:
    """Marks where there is too much shadow, and too little, under any light."""
    device, true = frame.device, transmittance(frame, truth)
    for light in frame.lights(stand_ins=False):
        true[light.index, ~_shines(frame, light)] = np.nan
    mistakes = mistakes_of(transmittance(frame, technique), true)
    levels = np.rint(LEVELS * (mistakes.marks()[::-1] + 1)).astype(np.intp)

    marks = device.keep(("error marks", frame.size), lambda: Image(device, frame.size, GL.GL_RGBA8))
    marks.write(RAMP.take(levels, axis=0))
    canvas.target.bind()
    configure(blend="over")
    cover_screen(device, SHOW, {"marks": marks})
    return mistakes


def _shines(frame: Frame, light: FrameLight) -> Bools:
    """Where a light would not show anyway, as outside its cone, a technique's answer does not matter."""
    target = cleared_sheet(frame, GL.GL_R8)
    configure(depth=GL.GL_EQUAL)
    text, uniforms = emission(frame, light)
    frame.draw(light.receivers, text + SHINES, uniforms)
    return np.asarray(target.read()[..., 0] > 0)
