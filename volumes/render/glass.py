"""Translucent surfaces, blended in each pixel's own order.

Each peeled layer is lit and shadowed as the opaque surfaces are. Per-triangle volumes answer for a list of
points in any order, so they are asked for the fragments of many layers at once.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import evolve

from volumes.arrays import Float32s, Ints, single, unsigned
from volumes.casting.fragments import Fragments, joined
from volumes.casting.per_triangle.kernel import per_triangle_shadow
from volumes.compiling import each, in_threads, kernel, shares
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.peeling import Peel, Peeler
from volumes.frame.shown import PixelList
from volumes.frame.stats import timing
from volumes.frame.unpeeled import Unpeeled
from volumes.geometry.aabb import intersection, largest
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure, scissored
from volumes.render.blending import PIXELS_PER_THREAD, Blended, Blender, Layer
from volumes.render.canvas import Canvas, encoding
from volumes.render.haze import GlassLayer
from volumes.render.shading import shade, shade_both_ways
from volumes.render.shadows import shadows_of, shining_lights, stencil_passes
from volumes.techniques.base import Technique
from volumes.techniques.per_triangle import receivers_among

HIDDEN = 1.5e-4  # of the light. If no more gets through, deeper layers cannot change a pixel by half a level.
# Fragments are shadowed together in batches. These limits bound the memory of a batch.
BATCH_FRAGMENTS, BATCH_LIGHTS = 500_000, 8
LIGHT, SHADOWED, LOGARITHMS = range(3)  # among the images of `LayerTargets.everything`
G_BUFFER = 3, 4


class _Sums:
    """The layers are added into the same images, which is faster than clearing those each time.

    `totals` holds each image's values at the pixels of the first layer.
    """

    def __init__(self, first: Peel) -> None:
        with scissored(first.rectangle):
            first.targets.everything.clear((0, 0, 0, 0))
        self.totals = np.zeros((3, len(first.depths), 4), np.float32)

    def added(self, peel: Peel, image: int) -> Float32s:
        """What has been added to one at the layer's pixels, since this was last asked."""
        texels = peel.read(peel.targets.everything, image).reshape(-1, 4)
        numbers, added = peel.pixels.numbers_in(peel.rectangle), np.empty((len(peel.slots), 4), np.float32)
        in_threads(
            lambda part: _subtract(texels, numbers[part], self.totals[image], peel.slots[part], added[part]),
            shares(len(numbers), least=PIXELS_PER_THREAD),
        )
        return added


@kernel(small=math.inf)
def _subtract(texels: Float32s, numbers: Ints, totals: Float32s, slots: Ints, added: Float32s) -> None:
    for i in each(len(numbers)):
        for k in range(4):
            total = texels[unsigned(numbers[i]), k]
            added[i, k], totals[unsigned(slots[i]), k] = total - totals[unsigned(slots[i]), k], total


class _Shaded(NamedTuple):
    """A layer whose shadows may still be to come."""

    layer: Layer
    pixels: PixelList
    fragments: Fragments | None
    direct: dict[FrameLight, Float32s]  # the part of each light that a full shadow takes away


def add_glass(frame: Frame, opaque: Canvas, canvas: Canvas, technique: Technique) -> list[GlassLayer]:
    """Both canvases hold the opaque surfaces, at one sample a pixel: `opaque` in floats, `canvas` to show.

    If there is haze, it returns the layers.
    """
    GL.glFlush()  # the driver finishes the opaque surfaces while the glass is sorted
    glass, view = frame.with_glass(), frame.view
    unpeeled = Unpeeled(frame.table, frame.draw_list, view, glass.layer)
    peeler = Peeler(frame.device, view, frame.drawer, unpeeled, opaque.target)
    if not (first := peeler.peel()):
        return []
    blender, batch, layers = Blender(len(first.depths), view.depth_rounding), [], []
    for shaded in _shaded_layers(glass, peeler, first, opaque, technique):
        batch.append(shaded)
        if not shaded.fragments or sum(len(one.layer.slots) for one in batch) > BATCH_FRAGMENTS:
            layers += _finish(glass, technique, batch, blender)
            batch = []
    layers += _finish(glass, technique, batch, blender)
    frame.stats.triangles += peeler.triangles
    _lay_over(opaque, canvas, blender.blended, first)
    return layers


def _shaded_layers(
    glass: Frame, peeler: Peeler, peel: Peel, canvas: Canvas, technique: Technique
) -> Iterator[_Shaded]:
    """From the first `peel` on, for as long as anything shows through."""
    lights, sums = shining_lights(glass, technique), _Sums(peel)
    shadows_last = _can_shadow_last(glass, technique, lights)
    while True:
        layer = glass.peeled(peel)
        if shadows_last:
            further, direct = _shade_unshadowed(layer, peel, canvas, lights, sums)
        else:
            _shade_layer(layer, peel, canvas, technique, lights)
        logarithms = sums.added(peel, LOGARITHMS)
        log_passed = sums.totals[LOGARITHMS].take(peel.slots, axis=0)[:, :3]
        peeler.go_on_at(peel, np.flatnonzero(largest(log_passed) > math.log(HIDDEN)))

        shaded = Layer(sums.added(peel, LIGHT), logarithms, peel.depths, peel.slots)
        if shadows_last:
            direct |= _direct(lights[0], shaded.light, peel, sums)
            shaded = shaded._replace(light=sum(further, shaded.light))
            yield _Shaded(shaded, peel.pixels, layer.fragments, direct)
        else:
            yield _Shaded(shaded, peel.pixels, None, {})
        if not (deeper := peeler.peel()):
            return
        peel = deeper


def _finish(glass: Frame, technique: Technique, batch: list[_Shaded], blender: Blender) -> list[GlassLayer]:
    """Takes away the shadows that are still to come, and blends the layers."""
    for light in {light: None for shaded in batch for light in shaded.direct}:
        lit = [shaded for shaded in batch if light in shaded.direct]
        fragments = joined([shaded.fragments for shaded in lit if shaded.fragments])
        with timing(glass.stats, "cpu_seconds"):
            # Where two panes meet, the G-buffer holds either. One that takes no shadow has no `direct` light.
            receivers = receivers_among(fragments, glass, evolve(light, receivers=glass.layer))
            rows = np.flatnonzero(light.casters)
            lengths = technique.tested_lengths(glass, light, rows)
            arriving = per_triangle_shadow(glass.table, rows, light.position, receivers, lengths)
        for layer, *_, direct in lit:
            own, arriving = np.split(arriving, [len(layer.slots)])
            _darken(layer.light, direct[light], own)
    layers = []
    for layer, pixels, *_ in batch:
        blender.lay_under(layer)
        if glass.haze_density:
            layers.append(GlassLayer(pixels, layer.depths, blender.blended.passed[layer.slots, :3]))
    return layers


@kernel(small=math.inf)
def _darken(light: Float32s, direct: Float32s, arriving: Float32s) -> None:
    """`arriving` has one column or three."""
    for i in each(len(light)):
        for k in range(3):
            light[i, k] -= direct[i, k] * (single(1) - arriving[i, min(k, arriving.shape[1] - 1)])


def _can_shadow_last(glass: Frame, technique: Technique, lights: list[FrameLight]) -> bool:
    """Whether all the technique's shadows on glass are per-triangle volumes."""
    shadowing = [light for light in lights if light.has_shadows]
    return (
        technique.can_follow_shading
        and {"single-pass", "tuned"} <= glass.optimisations
        and 0 < len(shadowing) <= BATCH_LIGHTS
        and all(
            np.array_equal(technique.tested_triangles(glass, light), light.casters) for light in shadowing
        )
    )


def _shade_unshadowed(
    layer: Frame, peel: Peel, canvas: Canvas, lights: list[FrameLight], sums: _Sums
) -> tuple[list[Float32s], dict[FrameLight, Float32s]]:
    """Draws each light with no shadows. The first comes last, with the G-buffer, and is not read yet.

    Returns what each further light adds, and their `_Shaded.direct`.
    """

    def draw(light: FrameLight, *, base: bool) -> None:
        (peel.targets.everything if base else peel.targets.both_ways).bind()
        with scissored(peel.rectangle):
            configure(depth=GL.GL_GEQUAL if peel.is_last else GL.GL_EQUAL, blend="add")
            for image in G_BUFFER:  # it is written, not added to
                GL.glDisablei(GL.GL_BLEND, image)
            shade_both_ways(layer, canvas, light, base=base, g_buffer=base)

    further: list[Float32s] = []
    direct: dict[FrameLight, Float32s] = {}
    for light in lights[1:]:
        if (light.lit & peel.selection.rows).any():
            draw(light, base=False)
            further.append(sums.added(peel, LIGHT))
            direct |= _direct(light, further[-1], peel, sums)
    draw(lights[0], base=True)
    if not peel.is_last:  # the last layer's G-buffer also holds the fragments behind it
        layer.adopt(peel.targets.g_buffer, is_g_buffer=True)
    return further, direct


def _direct(light: FrameLight, lit: Float32s, peel: Peel, sums: _Sums) -> dict[FrameLight, Float32s]:
    """The entry in `_Shaded.direct` of the light that was drawn last, if it has shadows."""
    shadowed = sums.added(peel, SHADOWED)  # in any case, since the next light adds to the same image
    return {light: lit - shadowed} if light.has_shadows else {}


def _shade_layer(
    layer: Frame, peel: Peel, canvas: Canvas, technique: Technique, lights: list[FrameLight]
) -> None:
    """Adds each light with its shadows. The last layer also takes all the fragments behind it."""
    targets, without_base, draw = peel.targets, peel.selection.rows, partial(shade, layer, canvas)
    adding = partial(configure, depth=GL.GL_GEQUAL if peel.is_last else GL.GL_EQUAL, blend="add")
    for light in lights:
        if not (light.lit & peel.selection.rows).any():
            continue
        shadows = shadows_of(technique, layer, light)
        rectangle = intersection(shadows.lit_rectangle, peel.rectangle)
        if shadows.stencil:
            with scissored(rectangle):
                targets.stencil.clear(stencil=True)
            counted = intersection(shadows.shadow_rectangle, rectangle)
            list(stencil_passes(layer, shadows.stencil, targets.stencil, counted))
        # One light is shaded together with the ambient light, if it can be.
        base = (
            without_base is peel.selection.rows
            and not shadows.stencil
            and "single-pass" in layer.optimisations
        )
        without_base = without_base & ~light.lit if base else without_base
        (targets.base if base else targets.light).bind()
        with scissored(peel.rectangle if base else rectangle):
            adding(stencil=GL.GL_EQUAL if shadows.stencil else None)
            draw(shadows.shadowed, base=base, light=light, lookup=shadows.lookup)
            if shadows.stencil and light.shows_in_shadow:
                adding(stencil=GL.GL_NOTEQUAL)
                draw(shadows.shadowed, light=light, stencilled=True)
            if shadows.stencil:
                adding()
            draw(shadows.plain, base=base, light=light)
    if without_base.any():
        targets.base.bind()
        with scissored(peel.rectangle):
            adding()
            draw(without_base, base=True)


def _lay_over(opaque: Canvas, canvas: Canvas, glass: Blended, first: Peel) -> None:
    """The result is uploaded into two of the layers' images. The second has an alpha of 0 outside glass."""
    images = first.targets.base.colors
    for image, texels in zip(images, glass, strict=True):
        image.write(first.pixels.image_of(texels, first.rectangle, 0), rectangle=first.rectangle)
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
    canvas.target.bind()
    configure()
    source = encoding(canvas.srgb) + glsl(__package__, "over.glsl")
    with scissored(first.rectangle):
        uniforms = {"glass_light": images[0], "glass_passed": images[1], "opaque": opaque.target.colors[0]}
        cover_screen(canvas.device, source, uniforms)
