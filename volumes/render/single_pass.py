"""An optimisation: ambient light and the first light in one pass, so that fine meshes are drawn only once.

A stencil can be counted only after depth is drawn. So a fine mesh is shaded both lit and shadowed, into two
images, and the stencil later picks between them. A coarse mesh, such as a floor, is cheaper to draw again.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from volumes.arrays import Bools, Ints
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around, intersection
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure, scissored
from volumes.render.background import clear_color, draw_background
from volumes.render.canvas import Canvas
from volumes.render.shading import shade
from volumes.render.shadows import shadows_of, stencil_passes
from volumes.techniques.base import Technique

FEW_TRIANGLES = 5000  # for fewer, drawing them again is faster than copying a second image
COARSE_PIXELS = 2000  # on screen, for each triangle of a coarse mesh


def ambient_with_light(
    frame: Frame, canvas: Canvas, technique: Technique, light: FrameLight
) -> Iterator[str]:
    shadows = shadows_of(technique, frame, light)
    rectangle = shadows.shadow_rectangle
    fine = _fine(frame, shadows.shadowed) & bool(shadows.stencil)
    coarse, twice = shadows.shadowed & ~fine, bool(fine.any())
    # Coarse meshes are first drawn as most of their pixels will probably end up.
    dark_first = bool(shadows.stencil) and _area(rectangle) > 0.9 * _area(frame.view.screen)

    draw = partial(shade, frame, canvas, base=True, light=light, encode=canvas.srgb)
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)  # nothing is blended here
    canvas.target.clear(clear_color(frame, canvas, encode=canvas.srgb), depth=True, stencil=True)
    configure(depth=GL.GL_LESS, write_depth=True)
    (canvas.with_second_image if twice else canvas.target).bind()
    draw(fine, lookup=shadows.lookup, second_image="shadowed")
    draw(shadows.plain, second_image="same" if twice else None)
    draw(frame.layer & ~light.lit, light=None, second_image="same" if twice else None)
    canvas.target.bind()
    draw(coarse, lookup=shadows.lookup, stencilled=dark_first)
    draw_background(frame, canvas, encode=canvas.srgb)
    yield f"ambient light, depth and light {light.index + 1}"
    if not shadows.stencil:
        return

    yield from stencil_passes(frame, shadows.stencil, canvas.without_color, rectangle)
    canvas.target.bind()
    if twice:
        around_fine = aabb_around(frame.culling.seen_parts[0][fine])
        copied = intersection(frame.view.scissor_rectangle(around_fine), rectangle)
        configure(depth=GL.GL_GREATER, stencil=GL.GL_NOTEQUAL)  # the depth test spares the background
        with scissored(copied):
            second = {"shadowed": canvas.with_second_image.colors[1]}
            cover_screen(canvas.device, glsl(__package__, "single_pass.glsl"), second)
    if twice or not dark_first:  # the copy spoils the shadows on coarse meshes too
        configure(depth=GL.GL_EQUAL, stencil=GL.GL_NOTEQUAL)
        with scissored(copied if dark_first else rectangle):
            draw(coarse, stencilled=True)
    if dark_first:
        configure(depth=GL.GL_EQUAL, stencil=GL.GL_EQUAL)
        draw(coarse, lookup=shadows.lookup)
    yield f"shadows of light {light.index + 1}"


def _fine(frame: Frame, rows: Bools) -> Bools:
    """The rows that are worth a second image."""
    triangles = frame.culling.seen_parts[1]
    if triangles[rows].sum() < FEW_TRIANGLES:
        return np.zeros_like(rows)
    return rows & (frame.culling.pixels < COARSE_PIXELS * triangles)


def _area(rectangle: Ints) -> int:
    (left, bottom), (right, top) = rectangle.tolist()
    return int((right - left) * (top - bottom))
