"""Drawing a Shadowscape in a pyglet window."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from volumes.arguments import finite_array
from volumes.arrays import Floats, Ints
from volumes.flat import Shadowscape, plane
from volumes.flat.shadowscape import Order

_VERTEX = """#version 330 core
uniform WindowBlock { mat4 projection; mat4 view; } window;
uniform bool on_screen;  // positions are already in clip space
in vec3 position;
in vec4 color;
out vec4 paint;
void main() {
    gl_Position = vec4(position.xy, 0, 1);
    if (!on_screen) gl_Position = window.projection * window.view * gl_Position;
    gl_Position.z = position.z * gl_Position.w;
    paint = color;
}"""
_PLAIN = """#version 330 core
in vec4 paint;
out vec4 result;
void main() { result = paint; }"""
# The alpha of a lamp's triangles is the distance from the lamp, in radii.
_LAMP = """#version 330 core
in vec4 paint;
out vec4 result;
void main() { result = vec4(paint.rgb * max(1.0 - paint.a * paint.a * paint.a, 0.0), 0); }"""
# Lamplight takes shade away, in each colour separately. That needs a second output: the share of the ground
# that shows through.
_SHADE = """#version 330 core
uniform sampler2D light_map;
in vec4 paint;
layout(location = 0, index = 0) out vec4 added;
layout(location = 0, index = 1) out vec4 kept;
void main() {
    vec2 size = vec2(textureSize(light_map, 0));
    // Each sample lies between four texels, which smooths the edges of the lamps' shadows.
    vec3 light = 0.5 * (texture(light_map, (gl_FragCoord.xy - 0.5) / size).rgb
                      + texture(light_map, (gl_FragCoord.xy + 0.5) / size).rgb);
    vec4 cover = paint.a * vec4(1.0 - light, 1);
    added = cover * vec4(paint.rgb, 1);
    kept = 1.0 - cover;
}"""
_WHOLE_SCREEN = np.array([[(-1, -1, 0.95), (3, -1, 0.95), (-1, 3, 0.95)]])


class FlatDrawing:
    """Draws shadows, lamplight and roofs in the current pyglet window, through its `view` and `projection`.

    All the triangles of a shadow pass lie at one depth, so the depth test lets only the first of them darken
    a pixel. The window needs a depth buffer, which pyglet's default has, and each draw clears it.
    """

    def __init__(self) -> None:
        from pyglet.graphics.shader import Shader, ShaderProgram  # importing it needs a display

        self._plain, self._lamp, self._shade = (
            ShaderProgram(Shader(_VERTEX, "vertex"), Shader(fragment, "fragment"))
            for fragment in (_PLAIN, _LAMP, _SHADE)
        )
        self._light_map = LightMap()

    def draw(
        self,
        scape: Shadowscape,
        *,
        order: Order = "top-down",
        shadow: tuple[float, float, float, float] = (0.11, 0.14, 0.2, 0.35),
        roofs: bool = True,
    ) -> None:
        """Draw `scape` over what is there. `shadow` is the RGBA of shade. Without `roofs`, only shade.

        Lamps lift the shade from the ground, less so towards their radius. At night, roofs are in shade.
        """
        from pyglet import gl

        painting, shade = scape.painting(order=order), finite_array(shadow, "shadow", (4,))
        colors = np.array([(*block.color, 1) for block in scape.blocks]).reshape(-1, 4)[painting.blocks]
        if scape.direction is None:  # a paler shade than the ground's, so that the roofs stand out
            colors[:, :3] += shade[3] ** 2 * (shade[:3] - colors[:, :3])
        colors[painting.shadow] = shade
        # Each roof is nearer than all before it, and the shadows that follow it are nearer still.
        layers = 2 * np.cumsum(~painting.shadow) + painting.shadow
        corners = _layered(painting.triangles, layers)
        kept = painting.shadow | roofs

        were_off = [switch for switch in (gl.GL_DEPTH_TEST, gl.GL_BLEND) if not gl.glIsEnabled(switch)]
        for switch in were_off:
            gl.glEnable(switch)
        gl.glDepthFunc(gl.GL_LESS)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
        if scape.lamps or scape.direction is None:
            self._draw_lamplit_shade(scape, corners[painting.shadow], shade)
            kept &= ~painting.shadow
        gl.glBlendFuncSeparate(
            gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA
        )
        _draw(self._plain, corners[kept], colors[kept, None])
        for switch in were_off:
            gl.glDisable(switch)

    def _draw_lamplit_shade(self, scape: Shadowscape, sun_shadows: Floats, shade: Floats) -> None:
        from pyglet import gl

        with self._light_map.drawing():
            # Each lamp removes a share of the shade that is left.
            gl.glBlendFunc(gl.GL_ONE_MINUS_DST_COLOR, gl.GL_ONE)
            if scape.lamps:
                _draw(self._lamp, *_lamplight(scape))
        night = scape.direction is None
        self._shade["on_screen"] = night
        gl.glBlendFunc(gl.GL_ONE, gl.GL_SRC1_COLOR)
        _draw(self._shade, _WHOLE_SCREEN if night else sun_shadows, shade)


def _lamplight(scape: Shadowscape) -> tuple[Floats, Floats]:
    """The corners and colours of each lamp's shadows, in black, and then of its disc.

    They lie at one depth, so the disc is drawn only where the shadows were not.
    """
    fan = np.insert(plane.sides(plane.circle(1)[::4]), 0, 0, axis=1)  # the middle, and two points of the rim
    triangles, colors, layers = [], [], []
    for index, lamp in enumerate(scape.lamps):
        shadows = scape.triangles(lamp=lamp)
        disc = np.broadcast_to([(*lamp.color, 0), (*lamp.color, 1), (*lamp.color, 1)], (len(fan), 3, 4))
        triangles += [shadows, lamp.position + lamp.radius * fan]
        colors += [np.zeros((len(shadows), 3, 4)), disc]
        layers += [index] * (len(shadows) + len(fan))
    return _layered(np.concatenate(triangles), np.array(layers)), np.concatenate(colors)


def _layered(triangles: Floats, layers: Ints) -> Floats:
    """(n, 3, 2) `triangles` with a depth added. Higher `layers` are nearer."""
    depths = 0.9 - 1.8 * layers / (layers.max(initial=0) + 1)
    return np.dstack([triangles, depths[:, None].repeat(3, axis=1)])


def _draw(program: Any, corners: Floats, colors: Floats) -> None:
    from pyglet import gl

    if not len(corners):
        return
    vertices = program.vertex_list(3 * len(corners), gl.GL_TRIANGLES, position="f", color="f")
    np.ctypeslib.as_array(vertices.position)[:] = corners.ravel()
    np.ctypeslib.as_array(vertices.color)[:] = np.broadcast_to(colors, (len(corners), 3, 4)).ravel()
    with program:
        vertices.draw(gl.GL_TRIANGLES)
    vertices.delete()


class LightMap:
    """The texture in which lamplight is added up. Its texels lie on the pixels of the current viewport."""

    def __init__(self) -> None:
        self._size = (0, 0)
        self._texture: Any = None
        self._depth: Any = None
        self._framebuffer: Any = None

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Clear the map and draw into it. Afterwards it is bound to texture unit 0."""
        from pyglet import gl, image  # importing these needs a display

        viewport, target = (gl.GLint * 4)(), gl.GLint()
        gl.glGetIntegerv(gl.GL_VIEWPORT, viewport)
        gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING, target)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        x, y, width, height = viewport
        size = max(x + width, 1), max(y + height, 1)
        if size != self._size:  # pyglet frees the old objects once nothing refers to them
            self._size, self._texture = size, image.Texture.create(*size)
            gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S, gl.GL_CLAMP_TO_EDGE)
            gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_T, gl.GL_CLAMP_TO_EDGE)
            self._depth = image.Renderbuffer(*size, gl.GL_DEPTH_COMPONENT24)
            self._framebuffer = image.Framebuffer()
            self._framebuffer.attach_texture(self._texture)
            self._framebuffer.attach_renderbuffer(self._depth, attachment=gl.GL_DEPTH_ATTACHMENT)
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target.value)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, self._framebuffer.id)
        try:
            gl.glClearBufferfv(gl.GL_COLOR, 0, (gl.GLfloat * 4)())
            gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
            yield
        finally:
            gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target.value)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture.id)
