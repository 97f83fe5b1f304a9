"""One posed scene, seen by one camera."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from volumes.arguments import finite_array
from volumes.arrays import Bools, Floats, Ints
from volumes.cache import Value
from volumes.casting.caster_set import heading_of, position_of
from volumes.casting.contact import ROUNDING
from volumes.casting.fragments import NORMAL_SCALE, Fragments
from volumes.casting.slicing import Slices
from volumes.frame import guest_drawing
from volumes.frame.camera_view import CameraView
from volumes.frame.culling import Culling
from volumes.frame.light import FrameLight, light_of
from volumes.frame.optimisations import ALL
from volumes.frame.peeling import Peel
from volumes.frame.shown import Shown, filled_pixels, fragments_in, shown_in
from volumes.frame.stand_in_passes import passes_with_stand_ins
from volumes.frame.stats import FrameStats
from volumes.frame.surfaces import offscreen
from volumes.frame.surfaces.draw_list import draw_list_of
from volumes.frame.surfaces.drawer import Drawer
from volumes.frame.table import SceneTable
from volumes.frame.triangles import NO_COLOR, draw_triangles
from volumes.geometry.transforms import unit_rows
from volumes.gl.api import GL
from volumes.gl.callers_state import pass_preserved
from volumes.gl.device import Device
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.scene.camera import Camera, standpoint
from volumes.scene.projectors import ParallelProjector
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Background

# Makes a fragment shader treat blended surfaces as cut-outs. Both functions are in base_color.glsl.
AS_CUT_OUTS = "#define discard_holes discard_faint_parts\n"
DENSITIES = 1e-30, 1e30  # of haze, so that float32 holds its distances


class Sample(NamedTuple):
    """Which of a pixel's antialiasing samples a frame shows."""

    number: int = 0
    total: int = 1
    shift: tuple[float, float] = (0.0, 0.0)  # from the pixel's centre


class HazeEffort(NamedTuple):
    """How a window saves time on haze."""

    stride: int = 1  # a draft has it for pixels this far apart
    jobs: dict[Hashable, Any] | None = None  # if given, the work that is not done in time is left here
    deadline: float = 0.0


class Frame:
    """What a technique is given. `size`, `eye` and the methods under "For techniques" are public.

    `layer` holds the rows that are being lit: the opaque ones in view, or later the translucent ones.
    Of those, the frame shows one `peel` at a time. The `hidden` rows cast, but are not seen.
    Lights that follow a camera follow the `carrier`, which by default is the frame's own.
    """

    def __init__(
        self,
        device: Device,
        scene: Scene,
        size: tuple[int, int],
        *,
        camera: Camera | None = None,
        optimisations: frozenset[str] = ALL,
        hidden: Sequence[int] = (),
        carrier: Camera | None = None,
    ) -> None:
        self.device, self.scene, self.size, self.hidden = device, scene, size, hidden
        self.optimisations, self.stats = optimisations, FrameStats()
        table = SceneTable(device, scene.objects, srgb=scene.srgb)
        self.carrier = carrier or camera or scene.camera
        eye, axes = self.carrier.eye, self.carrier.axes()
        self._sources = [
            table.carried(light, eye, axes, table.stand_ins) if light.on else light for light in scene.lights
        ]
        projectors = [light for light in self._sources if isinstance(light, ParallelProjector) and light.on]
        self._slices = {projector: Slices(table, projector) for projector in projectors}
        self._own_rows = len(table)
        if pieces := [piece for slices in self._slices.values() for piece in slices.pieces]:
            table = SceneTable(device, [*scene.objects, *pieces], "with pieces", srgb=scene.srgb)
        self.table = table
        self.draw_list = draw_list_of(table, merging="instancing" in optimisations)

        self.culling = self._culling_of(camera or scene.camera)
        self.view, self.eye = self.culling.view, self.culling.view.eye
        self._standpoint = standpoint(self.carrier if hidden else camera or scene.camera)
        self.drawer = Drawer(
            table, self.draw_list, self.culling, srgb=scene.srgb, constants="constants" in optimisations
        )
        self.layer: Bools = self.culling.shown & ~table.translucent
        self.is_glass = False
        self._cuts_out = False
        self.peel: Peel | None = None
        self.sample = Sample()
        self.first_answers: dict[Hashable, Any] = {}  # what later samples may take from the first
        self.trimmed: dict[Hashable, Any] = {}  # the volumes that were counted in rounds, for the fill view
        self.stepping = False  # whether someone looks at the picture after each pass
        self.haze_density = (
            float(np.clip(scene.haze.density, *DENSITIES)) if scene.haze and scene.haze.density else 0.0
        )
        self.haze_effort = HazeEffort()
        self.background = scene.background
        self.catcher_paint: tuple[str, dict[str, Any]] = "", {}  # shader text and uniforms
        self.stencil_target: Target | None = None  # where stencil passes are drawing
        self.guest_images = guest_drawing.GuestImages(device)
        self._made: dict[Hashable, Any] = {}  # by `_once`

    # For techniques.

    def meshes(self, light: FrameLight) -> list[tuple[Floats, Ints]]:
        """The light's casters as (vertices, faces), posed and in the world. Equal vertices are welded."""
        rows = np.flatnonzero(light.casters)
        points, starts = self.table.placement.world_points(rows)
        return [
            (points[start:stop], self.table.shape(row).welded_faces.astype(np.int64))
            for row, start, stop in zip(rows, starts, starts[1:], strict=False)
        ]

    def surfaces(self) -> tuple[Floats, Floats]:
        """What each pixel shows: its point in the world, and the flat normal of the side that is seen.

        Both are (height, width, 3), top row first, and NaN where there is no surface.
        """
        with pass_preserved(self.device):  # the technique may be in the middle of a pass of its own
            images = [self.read_g_buffer(0), self.read_g_buffer(1)]
        if self.peel:
            images = [self.peel.pixels.image_of(image[0], self.view.screen, 0) for image in images]
        places, normals = (image[::-1] for image in images)
        seen = np.where(places[..., 3:] > 0, 1, np.nan)
        return (places[..., :3] + self.eye) * seen, unit_rows(normals[..., :3] - NORMAL_SCALE) * seen

    def draw_triangles(
        self, triangles: Floats, light: FrameLight, fragment: str = NO_COLOR, **uniforms: Any
    ) -> None:
        """Draws (n, 3, 4) homogeneous triangles of the world, with whatever OpenGL state is set.

        A corner with w = 0 lies at infinity, on a ray from the `light`.
        """
        triangles = finite_array(triangles, "triangles", (None, 3, 4))
        self.guest_images.drawing_over()
        from_eye = triangles - triangles[..., 3:] * (*self.eye, 0)
        draw_triangles(
            self.device, self.view, from_eye, light.seen_from(self.eye), self.reach, fragment, uniforms
        )
        self.stats.shadow_triangles += len(triangles)

    def draw_into(self, name: str, size: tuple[int, int], fragment: str = "", /, **uniforms: Any) -> Image:
        """Starts an RGBA image of floats, for a `sampler2D`. The draws that follow go into it.

        It holds zeros, or what the `fragment` shader writes. An earlier image of this `name` is overwritten.
        """
        return guest_drawing.draw_into(self.device, self.guest_images, name, size, fragment, uniforms)

    def draw_casters(self, light: FrameLight, to_clip: Floats, fragment: str, /, **uniforms: Any) -> None:
        """Draws the light's casters through the 4x4 matrix `to_clip`, with whatever OpenGL state is set.

        The matrix takes `position`, which is measured from the eye, and which `fragment` may read.
        """
        self.guest_images.drawing_over(from_light=True)
        self.stats.shadow_triangles += guest_drawing.draw_casters(
            self.device, self.drawer, light.casters, to_clip, fragment, uniforms
        )

    def draw_adjacency(self, light: FrameLight, geometry: str, /, **uniforms: Any) -> None:
        """Sends each triangle of the light's casters, with its neighbours, through a `geometry` shader.

        adjacency.glsl defines what the shader may use. It writes no colour.
        """
        self.stats.shadow_triangles += guest_drawing.draw_adjacency(
            self.table, self.view, light.casters, self.reach, geometry, uniforms
        )

    # The rest is internal.

    def lights(self, *, stand_ins: bool = True, only: int | None = None) -> list[FrameLight]:
        """The lights that are on, for this layer. One that is asked for by number has no radius or cone."""
        numbers = range(len(self.scene.lights)) if only is None else [only]
        cull = "cull" in self.optimisations and only is None
        passes = (self._light_passes(index, stand_ins=stand_ins, cull=cull) for index in numbers)
        return list(self._once(("lights", stand_ins, only), lambda: list(chain.from_iterable(passes))))

    def draw(self, rows: Bools, fragment: str, *uniforms: Mapping[str, Any]) -> None:
        """Draws surfaces, as `Drawer.draw` does."""
        draw = partial(self.peel.draw, self.drawer) if self.peel else self.drawer.draw
        self.stats.triangles += draw(rows, AS_CUT_OUTS + fragment if self._cuts_out else fragment, *uniforms)

    def at_sample(self, sample: Sample) -> Self:
        frame = self.afresh()
        frame.sample, frame.view, frame.stats = sample, self.view.shifted(sample.shift), FrameStats()
        frame.drawer = self.drawer.through(frame.view, sample.total)
        return frame

    def over(self, background: Background) -> Self:
        """A copy with another background. Mirrors still show the scene's own."""
        frame = self.afresh()
        frame.background = background
        return frame

    def with_glass(self) -> Self:
        frame = self.afresh()
        frame.layer, frame.is_glass = self.culling.shown & self.table.translucent, True
        return frame

    def with_opaque_parts(self) -> Self:
        """For measuring. Blended surfaces that are opaque in parts, such as leaves, join it as cut-outs."""
        layer = self.culling.shown & (~self.table.translucent | self.table.has_opaque_parts)
        if np.array_equal(layer, self.layer):
            return self
        frame = self.afresh()
        frame.layer, frame._cuts_out = layer, True
        return frame

    def peeled(self, peel: Peel) -> Self:
        frame = self.afresh()
        frame.peel, frame._made = peel, {"depth": peel.targets.depth}
        return frame

    def afresh(self) -> Self:
        """A copy that has made none of its images and lights yet."""
        frame = copy(self)
        frame._made = {}
        return frame

    @cached_property
    def reach(self) -> float:
        """How far from the eye any row goes, along any axis."""
        return float(abs(self.table.bounds - self.eye).max(initial=0))

    @cached_property
    def object_of(self) -> Ints:
        """Each row's index in `scene.objects`. A stand-in has its owner's, and so has a slice."""
        indices = {thing: index for index, thing in reversed(list(enumerate(self.scene.objects)))}
        table = self.table
        for slices in self._slices.values():
            indices |= {
                piece: indices[table.objects[table.entry_of[row]]] for piece, row in slices.pieces.items()
            }
        return np.array([indices[thing] for thing in table.objects], np.int32)[table.entry_of]

    @property
    def surfaces_stamp(self) -> object:
        """Equal for as long as each pixel shows the same opaque point."""
        table, view = self.table, self.view
        return table.stamp(self.layer), [a.tobytes() for a in (table.double_sided, view.eye, view.to_clip)]

    @property
    def layer_number(self) -> int:
        return self.peel.number if self.peel else 0

    @property
    def rectangle(self) -> Ints:
        """On screen: all that the layer may cover."""
        return self.peel.rectangle if self.peel else self.view.screen

    @property
    def depth(self) -> Image:
        """Of the layer, without antialiasing. The first use draws it."""
        return self._once("depth", lambda: offscreen.depth_image(self.device, self.size, self._draw_layer))

    @property
    def g_buffer(self) -> Target:
        """Of the layer: each pixel's position with its `DrawList.places` + 1, and its normal."""
        make = self.peel.g_buffer if self.peel else partial(offscreen.g_buffer, self.device, self.size)
        return self._once("g-buffer", lambda: make(self._draw_layer))

    def read_depths(self, target: Target) -> NDArray[np.uint32]:
        """`read_depth_and_stencil` of a `target` that holds the layer's depth.

        It is read only once, since reading waits for all the passes before it.
        """
        stored = self._once("stored depths", target.read_depth_and_stencil)
        GL.glFlush()  # the driver draws those passes while the caller works
        return stored

    def read_g_buffer(self, index: int) -> NDArray[Any]:
        """One of its images, bottom row first. For a layer of glass, it is one row of its `pixels`."""

        def read() -> NDArray[Any]:
            if peel := self.peel:
                return peel.pixels.taken_from(peel.read(self.g_buffer, index), peel.rectangle)[None]
            return self.g_buffer.read(index)[::-1]

        return self._once(("g-buffer", index), read)

    @property
    def keeps_shown(self) -> bool:
        """Without antialiasing, the opaque surfaces' view samples are kept while only lights move."""
        return not self.peel and self.sample.total == 1

    @property
    def fragments(self) -> Fragments:
        """The layer's G-buffer, read back."""
        images = self.read_g_buffer
        return self._read_once(
            "fragments", lambda: fragments_in(images(0), images(1), self.view, self.table, self.draw_list)
        )

    @property
    def has_fragments(self) -> bool:
        """Whether those of an earlier frame still hold."""
        return self.keeps_shown and self.device.holds(("fragments", self.size), self._shown_stamp)

    @property
    def shown(self) -> Shown:
        """The layer's view samples."""

        def convert() -> Shown:
            if peel := self.peel:
                return shown_in(self.fragments, np.arange(len(peel.depths)), peel.pixels, self.draw_list)
            screen, places = self.view.screen, self.fragments.places.reshape(*self.size[::-1], 4)
            pixels = filled_pixels(places[..., 3])
            return shown_in(self.fragments, pixels.numbers_in(screen), pixels, self.draw_list)

        return self._read_once("shown", convert)

    def adopt(self, target: Target, *, is_g_buffer: bool) -> None:
        """Takes the layer's depth, or its whole G-buffer, from a pass that has drawn it anyway."""
        self._made |= {"depth": target.depth} | ({"g-buffer": target} if is_g_buffer else {})

    def shown_at(self, pixel: tuple[int, int]) -> Shown:
        """The view sample at (x, y) from the top left, or none if that pixel shows no surface."""
        shown = self.shown
        return shown.only((shown.columns == pixel[0]) & (shown.lines == self.size[1] - 1 - pixel[1]))

    @property
    def _shown_stamp(self) -> object:
        return self.surfaces_stamp, self.draw_list

    def _once(self, name: Hashable, make: Callable[[], Value]) -> Value:
        if name not in self._made:
            self._made[name] = make()
        value: Value = self._made[name]
        return value

    def _read_once(self, name: str, read: Callable[[], Value]) -> Value:
        """The same for view samples, which later frames may have too."""
        if not self.keeps_shown:
            return self._once(name, read)
        return self._once(name, lambda: self.device.keep((name, self.size), read, stamp=self._shown_stamp))

    def _draw_layer(self, fragment: str) -> None:
        self.draw(self.layer, fragment)

    def _culling_of(self, camera: Camera) -> Culling:
        table = self.table
        shown = table.visible & ~np.isin(np.arange(len(table)), self.hidden) if self.hidden else table.visible
        flags = np.array([shown, table.masked, table.translucent, table.double_sided]).tobytes()
        middle, half, orthographic = camera.image_plane(self.size)
        pose = np.concatenate([camera.eye, camera.target, camera.up, middle, half]).tobytes()
        lens = camera.near, orthographic
        return self.device.keep(
            ("culling", self.size),
            lambda: Culling(
                CameraView(camera, self.size, table), table, self.draw_list, shown, self.optimisations
            ),
            stamp=(camera, pose, lens, table.placement, self.draw_list, flags, self.optimisations),
        )

    def _light_passes(self, index: int, *, stand_ins: bool, cull: bool) -> Iterator[FrameLight]:
        source, table = self._sources[index], self.table
        if not source.on:
            return
        position = position_of(source)
        reached = table.reached_by(source)
        if not self.is_glass:
            self.stats.receivers += int(np.count_nonzero(reached & table.visible & table.receives))
        if source.shadows:
            # Shaders measure it from the anchor, in float32.
            rounding = ROUNDING * float(abs(position[:3] - self.view.anchor).max() + self.view.anchor_reach)
            casters, heading = reached & table.casts & ~table.stand_ins, heading_of(source)
            position = table.off_surfaces(
                position, casters, rounding, heading=heading, camera=self._standpoint
            )
        light = light_of(source, index, position, table, reached, self.layer, cull=cull)
        light.casters[self._own_rows :] = False
        if self.is_glass:
            light = evolve(light, key=(index, "glass"))
        passes = [light]
        if stand_ins and table.stand_ins.any():
            passes = list(passes_with_stand_ins(light, table))
        else:
            light.casters[table.stand_ins] = False
        slices = self._slices[source] if isinstance(source, ParallelProjector) else None
        for one in passes:
            yield evolve(one, casters=slices.in_front(one.casters, table)) if slices else one
