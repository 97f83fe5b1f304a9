"""Drawing surfaces under ambient light and one light, each of which becomes shader text and uniforms."""

from functools import partial
from typing import Literal

from volumes.arrays import Bools
from volumes.frame.emission import emission
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.surfaces.offscreen import with_g_buffer
from volumes.gl.api import GL
from volumes.gl.programs import defines, glsl
from volumes.gl.state import configure, switch
from volumes.render.canvas import Canvas, encoding
from volumes.render.environment import environment_light
from volumes.render.shadows import NO_LOOKUP, Lookup


def shade(
    frame: Frame,
    canvas: Canvas,
    rows: Bools,
    *,
    base: bool = False,
    light: FrameLight | None = None,
    lookup: Lookup = NO_LOOKUP,
    stencilled: bool = False,
    second_image: Literal["shadowed", "same"] | None = None,
    g_buffer: bool = False,
) -> None:
    """`base` adds what needs no light. `stencilled` shades as if in shadow.

    A `second_image` gets the "shadowed" shading, or the "same" one again. A `g_buffer` comes after that.
    """
    if not rows.any():
        return
    # The base pass replaces pixels, so it can encode them itself. Light that is added needs the driver to.
    switch(GL.GL_FRAMEBUFFER_SRGB, canvas.srgb and not base)
    parts = [environment_light(frame)] if base else []
    if frame.haze_density:
        parts.append((defines(HAZE=True), {"haze_density": frame.haze_density}))
    if light is not None:
        parts += [emission(frame, light), (lookup.text, lookup.uniforms)]
    switches = defines(SECOND_IMAGE=second_image and f"{second_image}_shading", STENCILLED=stencilled)
    main = glsl(__package__, "transmittance.glsl" if canvas.measures else "shade.glsl")
    catchers = rows & frame.table.catchers
    for some, own in (rows & ~catchers, parts), (catchers, [*parts, frame.catcher_paint]):
        if some.any():
            texts = [switches, encoding(canvas.srgb and base), *(text for text, _ in own)]
            fragment = "\n".join([*texts, glsl(__package__, "reflection.glsl"), main])
            frame.draw(
                some,
                with_g_buffer(fragment, 2 + frame.is_glass) if g_buffer else fragment,
                *(uniforms for _, uniforms in own),
            )


def shade_both_ways(frame: Frame, canvas: Canvas, light: FrameLight, *, base: bool, g_buffer: bool) -> None:
    """Draws the layer fully lit into the first image, and fully shadowed into the second."""
    draw = partial(shade, frame, canvas, base=base, light=light, g_buffer=g_buffer)
    draw(light.receivers, second_image="shadowed")
    draw(light.lit & ~light.receivers, second_image="same")
    if base:
        draw(frame.layer & ~light.lit, light=None, second_image="same")


def once_where(test: int, value: int, change: int, *, adding: bool = False) -> None:
    """Sets the state to draw the surface that is seen, where the stencil passes the `test` against `value`.

    The `change` must make a drawn pixel fail that test. Then only the first of two coinciding faces shows.
    """
    configure(depth=GL.GL_EQUAL, blend="add" if adding else None, stencil=test)
    GL.glStencilFunc(test, value, 0xFF)
    GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, change)
