"""How far the driver's rasteriser can be trusted.

It rounds each corner of a triangle to a grid on the screen. OpenGL 3.3 promises only 4 subpixel bits, so a
corner may move by 1/32 of a pixel along each axis, and the triangle's depth moves with it.
"""

import numpy as np

from volumes.gl.api import GL
from volumes.gl.buffers import VertexArray
from volumes.gl.callers_state import preserved
from volumes.gl.device import Device
from volumes.gl.programs import program
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image

# As glPolygonOffset takes it: (slope in pixels, depth steps). It puts a triangle behind another in the same
# plane. Rounding along both axes can part the two by 1/8 of a pixel, and this is twice that.
BEHIND = 1 / 4, 8

_SIZE = 16, 16
# A floor 1 below the eye, which reaches 1,000 ahead and behind. It is white where it is drawn in its place.
_FLOOR = """
#ifdef VERTEX
out vec4 clip;
void main() {
    vec2 corner = vec2[](vec2(-1000, -700), vec2(900, -800), vec2(130, 1000))[gl_VertexID];
    gl_Position = clip = vec4(corner.x, -1.0, -0.5, corner.y);
}
#else
in vec4 clip;
uniform vec2 size;
out vec4 color;
void main() {
    color = vec4(distance((clip.xy / clip.w + 1.0) / 2.0 * size, gl_FragCoord.xy) < 1.0 / 16.0);
}
#endif
"""
_answers: dict[str, bool] = {}


def clips_first(device: Device) -> bool:
    """Whether the driver clips a triangle before it rounds the corners. Each driver is tried once.

    Some, such as SwiftShader, take depth and facing from the unclipped corners. If one of those is behind the
    eye, its rounding is magnified many times. If it is level with the eye, the result is anything at all.
    """
    if device.driver not in _answers:
        with preserved(device):
            target, array = Target(device, [Image(device, _SIZE, GL.GL_R8)], None), VertexArray(device)
            target.clear((0, 0, 0, 0))
            configure()
            program(device, _FLOOR).use({"size": _SIZE})
            array.bind()
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
            _answers[device.driver] = bool(np.all(target.read()[_SIZE[1] // 2 :]))
    return _answers[device.driver]
