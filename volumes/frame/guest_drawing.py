"""Drawing with a technique's own shaders: into an image, from the light, and through a geometry shader."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from attrs import define

from volumes.arguments import checked_size, finite_array
from volumes.arrays import Bools, Floats, Ints
from volumes.errors import InputError
from volumes.frame.camera_view import CameraView
from volumes.frame.surfaces.drawer import Drawer
from volumes.frame.table import SceneTable
from volumes.geometry.mesh.adjacency import with_adjacency
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.device import Device
from volumes.gl.guest_code import NO_VERTICES, as_guest
from volumes.gl.programs import cover_screen, glsl, program
from volumes.gl.state import start_afresh, switch
from volumes.gl.targets import Target
from volumes.gl.textures import Image

MAIN = "void main()"
RAY_LENGTH = 256  # in sizes of the scene, where a view has no place for infinity
_WITH_POSITION = """#ifdef VERTEX
out vec3 position;
void main() { position = vec3(gl_VertexID); gl_Position = vec4(0.0); }
#else
in vec3 position;
#endif"""


@define(eq=False)
class Drawn:
    """One of a technique's own images."""

    name: str
    target: Target
    from_light: bool = False  # whether the casters were drawn into it
    depth_of: object = None  # the layout of the `LightViews` whose depth it holds, if it does


class GuestImages:
    """The images that a technique draws. Those of one name and `slot` are the same image."""

    def __init__(self, device: Device) -> None:
        self._device, self.slot = device, 0
        self._latest: Drawn | None = None
        self._drawn: list[Drawn] | None = None

    @contextmanager
    def watching(self) -> Iterator[list[Drawn]]:
        """The list fills as the block runs, and keeps each image as it was before it was overwritten."""
        self._drawn = []
        try:
            yield self._drawn
        finally:
            self._drawn = None

    def begin(self, image: Drawn, stamp: object) -> bool:
        """Returns whether it must be drawn: not if it was last drawn from an equal `stamp`."""
        for earlier in self._drawn or ():
            if earlier.target is image.target:
                copy = Image(self._device, image.target.size, image.target.colors[0].internal)
                earlier.target = Target(self._device, [copy], None)
                image.target.copy_to(earlier.target.name)
        if self._drawn is not None:
            self._drawn.append(image)
        self._latest, colors = image, image.target.colors[0]
        if is_new := stamp is None or stamp != colors.stamp:
            colors.stamp, colors.version = stamp, object()
        return is_new

    def drawing_over(self, *, from_light: bool = False) -> None:
        """Notes that more is drawn into the latest image."""
        if self._latest:
            self._latest.from_light |= from_light
            self._latest.target.colors[0].stamp = None


def draw_into(
    device: Device, images: GuestImages, name: str, size: Any, fragment: str, uniforms: Mapping[str, Any]
) -> Image:
    size = checked_size(size)

    def make() -> Target:
        image = Image(device, size, GL.GL_RGBA32F)
        image.smooth(mipmaps=False)
        return Target(device, [image], Image(device, size, GL.GL_DEPTH24_STENCIL8))

    target = device.keep(("guest image", name, size, images.slot), make)
    if any(value is target.colors[0] for value in uniforms.values()):
        raise InputError(
            f"the image {name!r:.40} cannot be read while it is drawn: give the new one another name"
        )
    text, values = _checked_fragment(device, fragment, uniforms) if fragment else ("", {})
    start_afresh()
    is_new = images.begin(Drawn(str(name), target), _stamp_of(text, values))
    target.clear((0, 0, 0, 0) if is_new else None, depth=True, stencil=True)
    if is_new and fragment:
        cover_screen(device, text, values)
    return target.colors[0]


def _checked_fragment(
    device: Device, fragment: str, uniforms: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    # Drivers accept both of these mistakes, and draw anything.
    if not re.search(r"\b(out|gl_FragColor|gl_FragData|gl_FragDepth)\b", fragment):
        raise InputError(
            "the GLSL must write the image's texel: declare `out vec4 color;` and set it in main"
        )
    if given := re.search(r"(^|;)\s*in\s+\w+\s+(\w+)\s*;", fragment, re.MULTILINE):
        raise InputError(f"the GLSL is given no input {given[2]!r}: its texel's centre is gl_FragCoord.xy")
    return as_guest(device, fragment, uniforms, host=(NO_VERTICES, ""), contract=MAIN)


def _stamp_of(text: str, uniforms: Mapping[str, Any]) -> object:
    """For a pass that filters images whose contents are known, such as a light's depth. Otherwise None."""
    images = [value for value in uniforms.values() if isinstance(value, Image)]
    if not images or any(image.stamp is None for image in images):
        return None
    numbers = [value.tobytes() for value in uniforms.values() if isinstance(value, np.ndarray)]
    # Not the images' own stamps: if each frame reads the last one's image, those would nest without end.
    return text, [image.version for image in images], numbers


def draw_casters(
    device: Device, drawer: Drawer, rows: Bools, to_clip: Any, fragment: str, uniforms: Mapping[str, Any]
) -> int:
    to_clip = finite_array(to_clip, "to_clip", (4, 4))
    text, values = as_guest(device, fragment, uniforms, host=(_WITH_POSITION, ""), contract=MAIN)
    # The hole is looked up first. After a discard of the technique's, the mipmap level would be undefined.
    main = "void main() { bool hole = is_hole(); guest_main(); if (hole) discard; }"
    source = f"#define main guest_main\n{text}\n#undef main\n{main}"
    return drawer.draw(rows, source, values, {"to_clip": to_clip})


def draw_adjacency(
    table: SceneTable, view: CameraView, rows: Bools, reach: float, geometry: str, uniforms: Mapping[str, Any]
) -> int:
    """Returns the count of triangles that went into the shader."""
    device, host = table.device, glsl(__package__, "adjacency.glsl")
    text, values = as_guest(device, geometry, uniforms, host=(host, ""), contract=MAIN, stage="GEOMETRY")
    # The indices last as long as the meshes, and the points until a caster moves. The light plays no part.
    key, chosen = rows.tobytes(), np.flatnonzero(rows)
    points = device.keep(
        ("world points", key),
        lambda: _points(table, chosen, view.anchor),
        stamp=(table.placement.stamp(chosen), view.anchor.tobytes()),
    )
    array, count = device.keep(
        ("adjacency", key), lambda: _indexed(table, chosen), stamp=table.placement.table
    )
    array.attach(points, {0: 3})
    placing = {
        "to_clip": view.to_clip,
        "anchor": view.anchor - view.eye,
        "ray_length": RAY_LENGTH * reach * view.orthographic,
    }
    program(device, host, "#ifdef GEOMETRY", text, "#endif").use(placing, values)
    switch(GL.GL_DEPTH_CLAMP, view.orthographic)  # its far plane must cut nothing
    GL.glDrawElements(GL.GL_TRIANGLES_ADJACENCY, 6 * count, GL.GL_UNSIGNED_INT, None)
    GL.glDisable(GL.GL_DEPTH_CLAMP)
    return count


def _points(table: SceneTable, rows: Ints, origin: Floats) -> Buffer:
    return Buffer(table.device, (table.placement.world_points(rows).values - origin).astype(np.float32))


def _indexed(table: SceneTable, rows: Ints) -> tuple[VertexArray, int]:
    entries, starts = table.entry_of[rows].tolist(), table.placement.world_points(rows).starts
    sixes = {entry: with_adjacency(table.shapes[entry].welded_faces) for entry in set(entries)}
    indices = np.concatenate([sixes[entry] + start for entry, start in zip(entries, starts, strict=False)])
    array = VertexArray(table.device)
    array.attach_indices(Buffer(table.device, indices.astype(np.uint32)))
    return array, len(indices)
