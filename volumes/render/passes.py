"""The one pass loop: depth and ambient light, then each light added where it arrives."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np

from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight, most_overlapping
from volumes.frame.stats import add_stats
from volumes.gl.api import GL
from volumes.gl.rasteriser import blends_srgb
from volumes.gl.state import scissored
from volumes.render.antialiasing import suits_multisampling, supersample
from volumes.render.background import draw_background, start_picture
from volumes.render.canvas import Canvas, copy_light
from volumes.render.catchers import paint_catchers
from volumes.render.depth_first import depth_first_pays, draw_depth
from volumes.render.glass import add_glass
from volumes.render.haze import add_haze
from volumes.render.shading import once_where, shade
from volumes.render.shadows import shadows_of, shining_lights, stencil_passes
from volumes.render.single_pass import ambient_with_light
from volumes.scene.camera import Camera
from volumes.scene.textures import CUBE_VIEWS, CubeMap, GeneratedCubeMap
from volumes.techniques.base import NoShadows, Technique
from volumes.techniques.stencil.counting import make_counts_one

SHADED = 255  # the stencil value of a pixel that has had its light
MOST_IN_BYTES = 6  # lights on one point. Each that is added to a picture of bytes may be off by half a level.


def draw_frame(
    frame: Frame,
    canvas: Canvas,
    technique: Technique,
    *,
    up_to: int | None = None,
    then: Callable[[Canvas], None] | None = None,
) -> list[str]:
    """Returns the names of the passes. To see a frame half done, draw it only `up_to` so many of them.

    `then` may draw over the picture, while the stencil is as the last pass left it.
    """

    def draw(frame: Frame, canvas: Canvas) -> list[str]:
        lights = shining_lights(frame, technique)
        has_glass = bool((frame.culling.shown & frame.table.translucent).any())
        if has_catchers := bool((frame.layer & frame.table.catchers).any()):
            paint_catchers(frame, _draw_unshadowed)
        # Bytes are faster. But they would round away faint lights, clip what is bright behind dark glass, and
        # leave a catcher a level off its background.
        many_lights = len(lights) > MOST_IN_BYTES and most_overlapping(lights) > MOST_IN_BYTES
        cannot_sum = canvas.srgb and not blends_srgb(frame.device)
        in_floats = has_glass or has_catchers or many_lights or cannot_sum
        sums = canvas.in_floats if in_floats else canvas
        drawn = list(islice(opaque_passes(frame, sums, technique, lights), up_to))
        if in_floats:
            copy_light(frame.device, sums.target.colors[0], canvas.target, encode=canvas.srgb)
        glass = []
        if has_glass and len(drawn) != up_to:
            glass = add_glass(frame, sums, canvas, technique)
            drawn.append("translucent surfaces")
        if frame.haze_density and len(drawn) != up_to:
            add_haze(frame, canvas, technique, glass)
            drawn.append("haze")
        if then:
            then(canvas)
        return drawn

    if not frame.hidden:
        generate_cube_maps(frame, technique)
    at_once = canvas.samples == 1 or suits_multisampling(frame, technique)
    canvas.has_depth = at_once
    return draw(frame, canvas) if at_once else supersample(frame, canvas, draw)


def _draw_unshadowed(frame: Frame, canvas: Canvas) -> None:
    list(opaque_passes(frame, canvas, NoShadows(), frame.lights(stand_ins=False)))


def opaque_passes(
    frame: Frame, canvas: Canvas, technique: Technique, lights: list[FrameLight]
) -> Iterator[str]:
    lights = [light for light in lights if light.lit.any()]
    merges = "single-pass" in frame.optimisations and canvas.samples == 1
    if depth_first_pays(frame, canvas, lights):
        lights = draw_depth(frame, canvas).narrowed(lights)
        start_picture(frame, canvas, canvas.target, keep_depth=True)
        if merges and lights:
            yield from add_light(frame, canvas, technique, lights.pop(0), base=True)
        once_where(GL.GL_NOTEQUAL, SHADED, GL.GL_REPLACE)
        shade(frame, canvas, frame.layer, base=True)
        draw_background(frame, canvas)
        yield "ambient light and depth"
    elif merges and lights:
        yield from ambient_with_light(frame, canvas, technique, lights.pop(0))
    else:
        yield from ambient_and_depth(frame, canvas)
    for light in lights:
        yield from add_light(frame, canvas, technique, light)


def ambient_and_depth(frame: Frame, canvas: Canvas) -> Iterator[str]:
    start_picture(frame, canvas, canvas.target)
    shade(frame, canvas, frame.layer, base=True)
    draw_background(frame, canvas)
    yield "ambient light and depth"


def add_light(
    frame: Frame, canvas: Canvas, technique: Technique, light: FrameLight, *, base: bool = False
) -> Iterator[str]:
    """One light pass: its shadow term, and then its shading.

    With `base` it is the first shading, and so includes ambient light wherever it marks a pixel as SHADED.
    """
    shadows = shadows_of(technique, frame, light)
    with scissored(shadows.lit_rectangle):
        canvas.without_color.clear(stencil=True)
    if shadows.stencil:
        yield from stencil_passes(frame, shadows.stencil, canvas.without_color, shadows.shadow_rectangle)

    canvas.target.bind()
    shows_in_shadow = bool(shadows.stencil) and light.shows_in_shadow
    draw = partial(shade, frame, canvas, base=base, light=light)
    with scissored(shadows.lit_rectangle):
        if shadows.stencil and (base or shows_in_shadow or shadows.plain.any()):
            make_counts_one(frame.device)  # so that a count of 255 is not mistaken for SHADED
        once_where(GL.GL_EQUAL, 0, GL.GL_INVERT, adding=not base)  # turns 0 into SHADED
        draw(shadows.shadowed, lookup=shadows.lookup)
        once_where(GL.GL_NOTEQUAL, SHADED, GL.GL_REPLACE, adding=not base)
        if shows_in_shadow:
            draw(shadows.shadowed, stencilled=True)
        draw(shadows.plain)
    yield f"light {light.index + 1}"


def generate_cube_maps(frame: Frame, technique: Technique) -> None:
    """Fills `frame.drawer.generated` with the scene around each instance that has such a map.

    A mirror is left out of the others' maps until it has its own. So all but the last are drawn twice.
    """
    table, generated = frame.table, frame.drawer.generated
    if not table.material_table.mirrors:
        return
    rows = np.flatnonzero(table.visible & np.isin(table.material_of, table.material_table.mirrors)).tolist()
    for turn, row in enumerate(rows + rows[:-1]):
        entry = table.entry_of[row]
        instance = table.objects[entry], row - int(table.entry_of.searchsorted(entry))
        for stage in table.material(row).textures:
            if isinstance(wanted := stage.texture, GeneratedCubeMap):
                generated[row][wanted] = frame.device.keep(
                    (instance, wanted, turn < len(rows)),
                    partial(
                        _around, frame, [row, *rows[turn + 1 :]], table.bounds[row], wanted.size, technique
                    ),
                    stamp=object() if wanted.live else (wanted.size, repr(frame.scene.haze)),
                )


def _around(frame: Frame, hidden: list[int], bounds: Floats, side: int, technique: Technique) -> CubeMap:
    device, scene, size = frame.device, frame.scene, (side, side)
    canvas = device.keep(("cube face", side, scene.srgb), lambda: Canvas(device, size, srgb=scene.srgb))
    near, middle = 1e-2 * float(np.ptp(bounds, axis=0).max()) or scene.camera.near, bounds.mean(axis=0)
    faces = []
    for forward, up in CUBE_VIEWS:
        camera = Camera(middle, middle + forward, up, fov=90, near=near)
        face = Frame(
            device,
            scene,
            size,
            camera=camera,
            optimisations=frame.optimisations,
            hidden=hidden,
            carrier=frame.carrier,
        )
        face.drawer.generated = frame.drawer.generated
        draw_frame(face, canvas, technique)
        add_stats(frame.stats, face.stats, counts=False)
        faces.append(canvas.pixels())
    return CubeMap(faces)
