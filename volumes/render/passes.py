"""The one pass loop: depth and ambient light, then each light added where it arrives."""

from collections.abc import Iterator
from contextlib import contextmanager

from volumes.frame.frame import DEPTH_ONLY, Frame
from volumes.frame.light import FrameLight
from volumes.gl.api import GL
from volumes.gl.state import Blend, configure, scissored, switch
from volumes.render.background import clear_color, draw_background
from volumes.render.canvas import Canvas
from volumes.render.layers import translucent_layers
from volumes.render.reflections import generate_cube_maps
from volumes.render.shading import shade
from volumes.render.shadows import shadows_of, stencil_passes
from volumes.render.single_pass import ambient_with_light
from volumes.techniques.base import Technique
from volumes.techniques.stencil.counting import make_counts_one

SHADED = 255  # the stencil value of a pixel that has had its light


def draw_frame(frame: Frame, canvas: Canvas, technique: Technique) -> None:
    for _ in passes(frame, canvas, technique):
        pass


def passes(frame: Frame, canvas: Canvas, technique: Technique) -> Iterator[str]:
    """Draws the frame, and yields the name of each pass once it is drawn. Stop early to see it half done."""
    if frame.hidden is None:
        generate_cube_maps(frame, lambda face, onto: draw_frame(face, onto, technique))
    yield from opaque_passes(frame, canvas, technique, frame.lights(stand_ins=technique.uses_stand_ins))
    if layers := translucent_layers(frame):
        for layer in layers:
            add_translucent(layer, canvas, technique)
        yield "translucent surfaces"


def opaque_passes(
    frame: Frame, canvas: Canvas, technique: Technique, lights: list[FrameLight]
) -> Iterator[str]:
    lights = [light for light in lights if light.lit.any()]
    if "single-pass" in frame.optimisations and canvas.samples == 1 and lights:
        yield from ambient_with_light(frame, canvas, technique, lights.pop(0))
    else:
        yield from ambient_and_depth(frame, canvas)
    for light in lights:
        yield from add_light(frame, canvas, technique, light)


def ambient_and_depth(frame: Frame, canvas: Canvas) -> Iterator[str]:
    switch(GL.GL_FRAMEBUFFER_SRGB, canvas.srgb)
    canvas.target.clear(clear_color(frame, canvas), depth=True, stencil=True)
    configure(depth=GL.GL_LESS, write_depth=True)
    shade(frame, canvas, frame.layer, base=True)
    draw_background(frame, canvas)
    yield "ambient light and depth"


def add_light(frame: Frame, canvas: Canvas, technique: Technique, light: FrameLight) -> Iterator[str]:
    """One light pass: its shadow term, and then its shading."""
    shadows = shadows_of(technique, frame, light)
    with scissored(shadows.lit_rectangle):
        canvas.without_color.clear(stencil=True)
    if shadows.stencil:
        yield from stencil_passes(frame, shadows.stencil, canvas.without_color, shadows.shadow_rectangle)

    canvas.target.bind()
    switch(GL.GL_FRAMEBUFFER_SRGB, canvas.srgb)  # light adds up linearly
    # Shadow leaves some of a light that has ambient light of its own, or a shadow intensity under 1.
    partly = bool(shadows.stencil and (light.source.shadow_intensity < 1 or light.source.ambient))
    with scissored(shadows.lit_rectangle):
        if shadows.stencil and (partly or shadows.plain.any()):
            make_counts_one(frame.device)  # so that a count of 255 is not mistaken for SHADED
        with _once("add", where_zero=True):
            shade(frame, canvas, shadows.shadowed, light=light, lookup=shadows.lookup)
        with _once("add"):
            if partly:
                shade(frame, canvas, shadows.shadowed, light=light, stencilled=True)
            shade(frame, canvas, shadows.plain, light=light)
    yield f"light {light.index + 1}"


def add_translucent(frame: Frame, canvas: Canvas, technique: Technique) -> None:
    """The frame's layer is blended over what is behind it, and then lit as opaque surfaces are."""
    switch(GL.GL_FRAMEBUFFER_SRGB, canvas.srgb)
    canvas.target.clear(stencil=True)
    configure(depth=GL.GL_LESS, write_depth=True, write_color=False)
    frame.draw(frame.layer, DEPTH_ONLY)
    with _once("filter"):
        shade(frame, canvas, frame.layer, base=True)
    for light in frame.lights(stand_ins=technique.uses_stand_ins):
        if light.lit.any():
            list(add_light(frame, canvas, technique, light))


@contextmanager
def _once(blend: Blend, *, where_zero: bool = False) -> Iterator[None]:
    """Blends the surface that is seen, and notes that in the stencil, so a doubled face is lit once."""
    configure(depth=GL.GL_EQUAL, blend=blend, stencil=GL.GL_EQUAL)
    if where_zero:
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_INVERT)  # turns 0 into SHADED
    else:
        GL.glStencilFunc(GL.GL_NOTEQUAL, SHADED, 0xFF)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_REPLACE)
    yield
