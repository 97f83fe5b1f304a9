"""Cube maps that show the scene around the object that wears them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.render.canvas import Canvas
from volumes.scene.camera import Camera
from volumes.scene.objects import Object
from volumes.scene.textures import CUBE_VIEWS, CubeMap, GeneratedCubeMap


def generate_cube_maps(frame: Frame, draw: Callable[[Frame, Canvas], None]) -> None:
    """Fills `frame.drawer.generated`. In these pictures, other generated cube maps are plain grey."""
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
                    partial(_around, frame, mirror, bounds, wanted.size, draw),
                    stamp=object() if wanted.live else wanted.size,
                )


def _around(
    frame: Frame, mirror: Object, bounds: Floats, side: int, draw: Callable[[Frame, Canvas], None]
) -> CubeMap:
    device, scene, size = frame.device, frame.scene, (side, side)
    canvas = device.keep(("cube face", side, scene.srgb), lambda: Canvas(device, size, srgb=scene.srgb))
    near, middle = 1e-2 * float(np.ptp(bounds, axis=1).max()) or scene.camera.near, bounds.mean(axis=(0, 1))
    faces = []
    for forward, up in CUBE_VIEWS:
        camera = Camera(middle, middle + forward, up, fov=90, near=near)
        draw(
            Frame(device, scene, size, camera=camera, optimisations=frame.optimisations, hidden=mirror),
            canvas,
        )
        faces.append(canvas.pixels())
    return CubeMap(faces)
