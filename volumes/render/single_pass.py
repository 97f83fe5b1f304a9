"""An optimisation: ambient light and the first light in one pass, so that fine meshes are drawn only once.

A stencil can be counted only after depth is drawn. So a fine mesh is shaded both lit and shadowed, into two
images, and the stencil later picks between them. A coarse mesh, such as a floor, is cheaper to draw again.

Per-triangle volumes need the surfaces first, too. Then all is shaded both ways, in the pass that fills their
G-buffer.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from volumes.arrays import Bools, Ints
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around, intersection
from volumes.gl.api import GL
from volumes.gl.programs import cover_patches, cover_screen, defines, glsl
from volumes.gl.state import configure, scissored
from volumes.render.background import draw_background, start_picture
from volumes.render.canvas import Canvas
from volumes.render.shading import once_where, shade, shade_both_ways
from volumes.render.shadows import NO_LOOKUP, Lookup, shadows_of, stencil_passes
from volumes.techniques.base import Technique
from volumes.techniques.stencil.counting import make_counts_one

FEW_TRIANGLES = 5000  # for fewer, drawing them again is faster than copying a second image
COARSE_PIXELS = 2000  # on screen, for each triangle of a coarse mesh
PLACES = 2  # among the images of `Canvas.with_g_buffer`


def ambient_with_light(
    frame: Frame, canvas: Canvas, technique: Technique, light: FrameLight
) -> Iterator[str]:
    passes = _shadow_last if _needs_surfaces_first(frame, canvas, technique, light) else _shadow_first
    return passes(frame, canvas, technique, light)


def _needs_surfaces_first(frame: Frame, canvas: Canvas, technique: Technique, light: FrameLight) -> bool:
    """Whether the technique would draw the surfaces for itself, and can have those of the shading instead."""
    table = frame.table
    if not (technique.can_follow_shading and light.has_shadows) or table.colored[light.casters].any():
        return False
    if table.translucent[light.casters].any():
        return canvas.holds_floats  # a part of the light cannot be mixed from display values
    return _needs_g_buffer(frame, technique, light)


def _needs_g_buffer(frame: Frame, technique: Technique, light: FrameLight) -> bool:
    return bool(technique.tested_triangles(frame, light).any()) and not frame.has_fragments


def _shadow_last(frame: Frame, canvas: Canvas, technique: Technique, light: FrameLight) -> Iterator[str]:
    """All is shaded both ways. The whole shadow term then mixes the two images."""
    fills_g_buffer = _needs_g_buffer(frame, technique, light)
    if fills_g_buffer:
        canvas.with_g_buffer.clear((0, 0, 0, 0), only=PLACES)
    start_picture(frame, canvas, canvas.with_g_buffer if fills_g_buffer else canvas.with_second_image)
    shade_both_ways(frame, canvas, light, base=True, g_buffer=fills_g_buffer)
    canvas.target.bind()
    draw_background(frame, canvas)
    yield f"ambient light, depth and light {light.index + 1}"

    frame.adopt(canvas.g_buffer if fills_g_buffer else canvas.target, is_g_buffer=fills_g_buffer)
    shadows = shadows_of(technique, frame, light)
    if shadows.lookup is not NO_LOOKUP:
        _take_shadowed(canvas, shadows.shadow_rectangle, shadows.lookup)
    if shadows.stencil:
        yield from stencil_passes(frame, shadows.stencil, canvas.without_color, shadows.shadow_rectangle)
        _take_shadowed(canvas, shadows.shadow_rectangle)
    yield f"shadows of light {light.index + 1}"


def _shadow_first(frame: Frame, canvas: Canvas, technique: Technique, light: FrameLight) -> Iterator[str]:
    """The shading reads the shadow term. Only a stencil comes later."""
    shadows = shadows_of(technique, frame, light)
    rectangle = shadows.shadow_rectangle
    fine = _fine(frame, shadows.shadowed) & bool(shadows.stencil)
    coarse, twice = shadows.shadowed & ~fine, bool(fine.any())
    # Coarse meshes are first drawn as most of their pixels will probably end up.
    dark_first = bool(shadows.stencil) and _area(rectangle) > 0.9 * _area(frame.view.screen)

    draw = partial(shade, frame, canvas, base=True, light=light)
    start_picture(frame, canvas, canvas.with_second_image if twice else canvas.target)
    draw(fine, lookup=shadows.lookup, second_image="shadowed")
    draw(shadows.plain, second_image="same" if twice else None)
    draw(frame.layer & ~light.lit, light=None, second_image="same" if twice else None)
    canvas.target.bind()
    draw(coarse, lookup=shadows.lookup, stencilled=dark_first)
    draw_background(frame, canvas)
    yield f"ambient light, depth and light {light.index + 1}"
    if not shadows.stencil:
        return

    yield from stencil_passes(frame, shadows.stencil, canvas.without_color, rectangle)
    canvas.target.bind()
    if twice:
        around_fine = aabb_around(frame.culling.seen_parts[0][fine])
        copied = intersection(frame.view.scissor_rectangle(around_fine), rectangle)
        _take_shadowed(canvas, copied)
    # Coarse meshes have no second image, so the copy has spoiled their shadows. Those are drawn again.
    if twice or not dark_first:
        with scissored(copied if dark_first else rectangle):
            if dark_first:  # the lit pixels are still to come, so a 0 cannot mark those that are done
                make_counts_one(frame.device)
                once_where(GL.GL_EQUAL, 1, GL.GL_INCR)
            else:
                once_where(GL.GL_NOTEQUAL, 0, GL.GL_ZERO)
            draw(coarse, stencilled=True)
    if dark_first:
        once_where(GL.GL_EQUAL, 0, GL.GL_INCR)
        draw(coarse, lookup=shadows.lookup)
    yield f"shadows of light {light.index + 1}"


def _take_shadowed(canvas: Canvas, rectangle: Ints, lookup: Lookup = NO_LOOKUP) -> None:
    """Takes the second image as far as the `lookup` blocks the light, or else where the stencil is not 0."""
    canvas.target.bind()
    if stencilled := lookup is NO_LOOKUP:
        configure(depth=GL.GL_GREATER, stencil=GL.GL_NOTEQUAL)  # the depth test spares the background
    else:
        configure(depth=GL.GL_GREATER, blend="over")
    source = defines(STENCILLED=stencilled) + lookup.text + glsl(__package__, "single_pass.glsl")
    uniforms = lookup.uniforms | {"shadowed": canvas.with_second_image.colors[1]}
    with scissored(rectangle):
        if lookup.mask:
            patches = lookup.mask.shadowed_patches(rectangle)
            cover_patches(canvas.device, patches / canvas.size, source, uniforms)
        else:
            cover_screen(canvas.device, source, uniforms)


def _fine(frame: Frame, rows: Bools) -> Bools:
    """The rows that are worth a second image."""
    triangles = frame.culling.seen_parts[1]
    if triangles[rows].sum() < FEW_TRIANGLES:
        return np.zeros_like(rows)
    return rows & (frame.culling.pixels < COARSE_PIXELS * triangles)


def _area(rectangle: Ints) -> int:
    (left, bottom), (right, top) = rectangle.tolist()
    return int((right - left) * (top - bottom))
