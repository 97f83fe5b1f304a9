"""A frame as data. The surfaces are drawn once, into the G-buffer. Each light's term is applied to that."""

import math

import numpy as np
from attrs import frozen

from volumes.arrays import Bools, Float32s, Int32s, Ints, unsigned
from volumes.casting.fragments import NORMAL_SCALE, Fragments, drawn_point, instance_of, normal_of
from volumes.compiling import each, in_threads, kernel, shares
from volumes.frame.emission import WITHOUT_SURFACE, emission
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.surfaces.pictures import CUBE_LOOKUP
from volumes.geometry.vectors import Vector, dot
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, defines, glsl
from volumes.gl.state import configure, scissored
from volumes.gl.targets import Target, kept_target
from volumes.gl.textures import BufferTexture
from volumes.render.blockers import blockers_in
from volumes.render.shadows import NO_LOOKUP, Lookup, Shadows, shadows_of, shining_lights, stencil_passes
from volumes.techniques.base import Technique

ALL_BLOCKED = Lookup("vec3 shadow_term(vec3 position, vec3 normal) { return vec3(0.0); }\n")


@frozen(eq=False, kw_only=True)
class Buffers:
    """What the centre of each pixel shows, top row first. Objects are indices into `scene.objects`."""

    depth: Float32s  # (height, width): the distance along the view axis, or NaN where nothing is seen
    normal: Float32s  # (height, width, 3): the flat normal of the side that is seen, in the world, or NaN
    object: Int32s  # (height, width), or -1
    shadow: Float32s  # (lights, height, width): the share of each light that casters take away
    caster: Int32s  # (lights, height, width): the blocking object that is nearest to the surface, or -1


def buffers(frame: Frame, technique: Technique) -> Buffers:
    frame, shape = frame.with_opaque_parts(), frame.size[::-1]
    frame.adopt(frame.g_buffer, is_g_buffer=True)
    result = Buffers(
        depth=np.empty(shape, np.float32),
        normal=np.empty((*shape, 3), np.float32),
        object=np.empty(shape, np.int32),
        shadow=np.zeros((len(frame.scene.lights), *shape), np.float32),
        caster=np.full((len(frame.scene.lights), *shape), -1, np.int32),
    )
    _fill_surfaces(frame, result)
    for light in shining_lights(frame, technique):
        if light.has_shadows and light.source.intensity:
            shadow = _cast_shadow(frame, light, shadows_of(technique, frame, light))
            casters = np.append(frame.object_of, np.int32(-1)).take(blockers_in(frame, light, shadow))
            # A light may have several passes, each for its own objects.
            result.shadow[light.index, ::-1] += shadow
            result.caster[light.index, ::-1][shadow > 0] = casters
    return result


def shone_on(frame: Frame) -> Bools:
    """(lights, height, width): where a shadow of each light would show.

    Elsewhere, as outside a spot's cone or a lamp's radius, it does not matter what a technique answers.
    """
    frame, screen = frame.with_opaque_parts().afresh(), frame.view.screen
    shone = np.zeros((len(frame.scene.lights), *frame.size[::-1]), bool)
    for light in frame.lights(stand_ins=False):
        if light.source.intensity:
            everywhere = Shadows(
                lookup=ALL_BLOCKED,
                stencil=None,
                shadowed=light.lit,
                plain=np.zeros_like(light.lit),
                lit_rectangle=screen,
                shadow_rectangle=screen,
            )
            shone[light.index, ::-1] |= _cast_shadow(frame, light, everywhere) > 0
    return shone


def _cast_shadow(frame: Frame, light: FrameLight, shadows: Shadows) -> Float32s:
    """(height, width), bottom row first."""
    device, table, g_buffer, rectangle = frame.device, frame.table, frame.g_buffer, shadows.shadow_rectangle
    if shadows.stencil:
        counts = device.keep(("counts", g_buffer), lambda: Target(device, [], g_buffer.depth))
        with scissored(rectangle):
            counts.clear(stencil=True)
        list(stencil_passes(frame, shadows.stencil, counts, rectangle))

    unlit = np.array([material.unlit for material in table.materials], bool)[table.material_of]
    receivers = np.append(False, (shadows.shadowed & ~unlit)[frame.draw_list.order])
    surfaces = dict(zip(("places", "normals"), g_buffer.colors, strict=True))
    text, uniforms = emission(frame, light)
    text = defines(NORMAL_SCALE=NORMAL_SCALE) + WITHOUT_SURFACE + CUBE_LOOKUP + text
    uniforms |= surfaces | {"receivers": BufferTexture(device, receivers.repeat(4))}

    def apply(lookup: Lookup, stencil: int | None) -> None:
        configure(depth=GL.GL_GREATER, stencil=stencil)  # the depth test spares the background
        cover_screen(
            device, text + lookup.text + glsl(__package__, "buffers.glsl"), uniforms, lookup.uniforms
        )

    target = kept_target(device, "cast shadow", frame.size, GL.GL_R32F, g_buffer.depth)
    target.clear((0, 0, 0, 0))
    with scissored(rectangle):
        if shadows.lookup is not NO_LOOKUP:
            apply(shadows.lookup, GL.GL_EQUAL if shadows.stencil else None)
        if shadows.stencil:
            apply(ALL_BLOCKED, GL.GL_NOTEQUAL)
    return np.asarray(target.read()[::-1, :, 0])


def _fill_surfaces(frame: Frame, result: Buffers) -> None:
    fragments, objects = frame.fragments, np.append(-1, frame.object_of[frame.draw_list.order])
    x, y, z = (-frame.view.axes[2]).tolist()
    images = result.depth.ravel(), result.normal.ravel(), result.object.ravel()
    in_threads(
        lambda part: _convert(fragments, (x, y, z), objects, part.start, part.stop, *images),
        shares(frame.size[1], least=64),
    )


@kernel(small=math.inf)
def _convert(
    fragments: Fragments,
    forward: Vector,
    objects: Ints,
    first: int,
    end: int,
    depth: Float32s,
    normal: Float32s,
    seen: Int32s,
) -> None:
    """For the rows from `first` to `end`. `objects` has one for each instance."""
    width, height = fragments.size
    for row in range(first, end):
        for column in each(width):
            pixel, fragment = unsigned(row * width + column), (height - 1 - row) * width + column
            instance = instance_of(fragments, fragment)
            one = instance / instance  # where nothing is seen, this is 0 / 0, which makes all below NaN
            depth[pixel] = one * dot(drawn_point(fragments, fragment), forward)
            x, y, z = normal_of(fragments, fragment)
            start = 3 * (row * width + column)
            normal[unsigned(start)] = one * x
            normal[unsigned(start + 1)] = one * y
            normal[unsigned(start + 2)] = one * z
            seen[pixel] = objects[unsigned(instance)]
