"""The one pass loop: depth and ambient light, then each light added where it arrives."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from volumes.arrays import Floats
from volumes.frame.frame import DEPTH_ONLY, Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around
from volumes.gl.api import GL
from volumes.gl.state import Blend, configure, scissored, switch
from volumes.render.background import clear_color, draw_background
from volumes.render.canvas import Canvas
from volumes.render.shading import shade
from volumes.render.shadows import shadows_of, stencil_passes
from volumes.render.single_pass import ambient_with_light
from volumes.scene.camera import Camera
from volumes.scene.objects import Object
from volumes.scene.textures import CUBE_VIEWS, CubeMap, GeneratedCubeMap
from volumes.techniques.base import Technique
from volumes.techniques.stencil.counting import make_counts_one

SHADED = 255  # the stencil value of a pixel that has had its light
MOST_INSTANCES = 32  # of one object that are sorted one by one; more are drawn together


def draw_frame(frame: Frame, canvas: Canvas, technique: Technique) -> None:
    for _ in passes(frame, canvas, technique):
        pass


def passes(frame: Frame, canvas: Canvas, technique: Technique) -> Iterator[str]:
    """Draws the frame, and yields the name of each pass once it is drawn. Stop early to see it half done."""
    if frame.hidden is None:
        generate_cube_maps(frame, technique)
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


def translucent_layers(frame: Frame) -> list[Frame]:
    """From far to near. Objects that do not overlap on screen share one."""
    table, view = frame.table, frame.view
    rows = np.flatnonzero(frame.culling.shown & table.translucent)
    if not len(rows):
        return []
    entries = table.entry_of[rows]
    apart = table.placement.table.counts[entries] <= MOST_INSTANCES
    part_of = np.unique(np.where(apart, rows, -1 - entries), return_inverse=True)[1]
    bounds = np.array([aabb_around(table.bounds[rows[part_of == part]]) for part in range(part_of.max() + 1)])

    # A glass case is in front of whatever it holds, wherever their centres are.
    depths, sizes = view.depths(bounds.mean(axis=1)), (bounds[:, 1] - bounds[:, 0]).sum(axis=1)
    nearest = [
        depths[((least <= bounds[:, 0]) & (bounds[:, 1] <= most)).all(axis=1)].min() for least, most in bounds
    ]
    order = np.lexsort([sizes, np.negative(nearest)])

    rectangles = np.array([view.scissor_rectangle(box) for box in bounds])
    numbers = np.zeros(len(bounds), np.int64)
    for part in order:
        least, most = rectangles[part]
        overlapping = ((rectangles[:, 0] < most) & (least < rectangles[:, 1])).all(axis=1)
        numbers[part] = 1 + numbers[overlapping].max(initial=0)
    layer_of = np.zeros(len(table), np.int64)
    layer_of[rows] = numbers[part_of]
    return [frame.with_layer(layer_of == number, number) for number in range(1, numbers.max() + 1)]


def generate_cube_maps(frame: Frame, technique: Technique) -> None:
    """Fills `frame.drawer.generated` with the scene around each object that wears such a map.

    In these pictures, other generated cube maps are plain grey.
    """
    table = frame.table
    if not table.material_table.mirrors:
        return
    mirrors = table.visible & np.isin(table.material_of, table.material_table.mirrors)
    for entry in np.unique(table.entry_of[mirrors]):
        mirror, bounds = table.objects[entry], table.bounds[table.entry_of == entry]
        for stage in table.materials[table.entry_materials[entry]].textures:
            if isinstance(wanted := stage.texture, GeneratedCubeMap):
                frame.drawer.generated[mirror][wanted] = frame.device.keep(
                    (mirror, wanted),
                    partial(_around, frame, mirror, bounds, wanted.size, technique),
                    stamp=object() if wanted.live else wanted.size,
                )


def _around(frame: Frame, mirror: Object, bounds: Floats, side: int, technique: Technique) -> CubeMap:
    device, scene, size = frame.device, frame.scene, (side, side)
    canvas = device.keep(("cube face", side, scene.srgb), lambda: Canvas(device, size, srgb=scene.srgb))
    near, middle = 1e-2 * float(np.ptp(bounds, axis=1).max()) or scene.camera.near, bounds.mean(axis=(0, 1))
    faces = []
    for forward, up in CUBE_VIEWS:
        camera = Camera(middle, middle + forward, up, fov=90, near=near)
        face = Frame(device, scene, size, camera=camera, optimisations=frame.optimisations, hidden=mirror)
        draw_frame(face, canvas, technique)
        faces.append(canvas.pixels())
    return CubeMap(faces)
