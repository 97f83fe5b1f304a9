"""How far the driver's rasteriser can be trusted.

It rounds each corner of a triangle to a grid on the screen. OpenGL 3.3 promises only 4 subpixel bits, so a
corner may move by 1/32 of a pixel along each axis, and the triangle's depth moves with it.
"""

from collections.abc import Callable

import numpy as np

from volumes.gl.api import GL
from volumes.gl.buffers import draw_by_number
from volumes.gl.callers_state import preserved
from volumes.gl.device import Device
from volumes.gl.failures import raise_errors
from volumes.gl.programs import cover_screen, program
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image

# As glPolygonOffset takes it: (slope in pixels, depth steps). On any driver, it puts a triangle behind
# another in the same plane. Rounding along both axes can part the two by 1/8 of a pixel; this is twice that.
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
_GREY = "out vec4 color; void main() { color = vec4(0.1); }"
_answers: dict[tuple[str, str], bool] = {}


def clips_first(device: Device) -> bool:
    """Whether the driver clips a triangle before it rounds the corners.

    Some, such as SwiftShader, take depth and facing from the unclipped corners. If one of those is behind the
    eye, its rounding is magnified many times. If it is level with the eye, the result is anything at all.
    """

    def trial(scratch: Device, target: Target) -> bool:
        configure()
        program(scratch, _FLOOR).use({"size": _SIZE})
        draw_by_number(scratch, 1)
        return bool(np.all(target.read()[_SIZE[1] // 2 :, :, 0]))

    return _tried_once(device, "clips first", trial)


def blends_srgb(device: Device) -> bool:
    """Whether the driver can add light to an sRGB image. SwiftShader under zink only overwrites it."""

    def trial(scratch: Device, target: Target) -> bool:
        configure(blend="add")
        GL.glEnable(GL.GL_FRAMEBUFFER_SRGB)
        for _ in range(2):
            cover_screen(scratch, _GREY)
        GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
        return bool(abs(int(target.read()[0, 0, 0]) - 124) <= 1)  # 0.2 in sRGB bytes

    return _tried_once(device, "blends sRGB", trial)


def _tried_once(device: Device, question: str, trial: Callable[[Device, Target], bool]) -> bool:
    """The `trial` draws on a small black target. Its answer holds for the driver's later devices too."""
    if (key := (device.driver, question)) not in _answers:
        raise_errors()  # of the frame so far, which `preserved` would drop
        scratch = Device()
        try:
            with preserved(scratch):
                target = Target(scratch, [Image(scratch, _SIZE, GL.GL_SRGB8_ALPHA8)], None)
                target.clear((0, 0, 0, 0))
                _answers[key] = trial(scratch, target)
        finally:
            scratch.release()
    return _answers[key]
