"""Our shadows in someone else's renderer: their framebuffer, their depth, their matrices."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from volumes.arrays import Floats, Ints, MatrixLike
from volumes.casting.batch import CasterBatch, casters_of
from volumes.casting.extrusion.components import components_of, split, with_own_layers
from volumes.casting.extrusion.layers import most_layers
from volumes.casting.extrusion.outlines import FAR, NEAR, SIDES
from volumes.casting.extrusion.triangles import Extrusion, extrude_all, extrude_outlines
from volumes.casting.plan import Options, VolumePlan, plan_volumes, unknown_surfaces
from volumes.casting.table import RowPlacement
from volumes.errors import GraphicsError, InputError
from volumes.geometry.aabb import intersection
from volumes.geometry.clipping import clip_triangles
from volumes.gl import state
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.callers_state import preserved
from volumes.gl.contexts.current import claim_driver
from volumes.gl.contexts.opening import CallersContext
from volumes.gl.device import Device
from volumes.gl.failures import guarded
from volumes.gl.programs import glsl, program
from volumes.gl.rasteriser import BEHIND, clips_first
from volumes.gl.targets import require_bits
from volumes.render.callers_view import CallersView
from volumes.scene.lights import Light
from volumes.techniques.stencil.counting import make_counts_one

MOST_LAYERS = 254  # 8 bits hold 255, and earlier groups of volumes may have left a count of 1


class StencilMarker:
    """Marks shadows in the stencil buffer of your own framebuffer. Make it while your context is current."""

    def __init__(self) -> None:
        claim_driver()
        self._context = CallersContext()
        self._device: Device | None = Device()
        with guarded(self._context.current(), preserved(self._device)):
            self._clips_first = clips_first(self._device)

    def mark(self, casters: CasterBatch, light: Light, view: MatrixLike, projection: MatrixLike) -> None:
        """Makes the stencil 0 where the light reaches the surface in the depth buffer, and not 0 elsewhere.

        `view` and `projection` are the (4, 4) matrices that the depth was drawn with. They multiply column
        vectors, as `projection @ view @ point`. It works in the bound framebuffer, inside the viewport and
        any scissor rectangle. Colour, depth and OpenGL state stay as they were.
        """
        if self._device is None:
            raise GraphicsError("this marker has been closed")
        if not isinstance(casters, CasterBatch):
            raise InputError(f"casters must be a CasterBatch, not {casters!r:.40}")
        current = self._context.current()
        require_bits("depth", 1)
        require_bits("stencil", 8)
        greater_wins = state.integer(GL.GL_DEPTH_FUNC) in (GL.GL_GREATER, GL.GL_GEQUAL)
        camera = CallersView(view, projection, greater_wins=greater_wins)
        camera.clips_first = self._clips_first
        caster_set, position, rows = casters_of(
            casters, light, (camera.eye, np.linalg.inv(camera.axes).T), camera.eye, for_shaders=True
        )
        surfaces = unknown_surfaces(caster_set)
        plan = plan_volumes(
            caster_set, np.flatnonzero(rows & caster_set.stops_light), position, Options(), surfaces, camera
        )

        rectangle, depth_range = _drawn_rectangle(), state.floats(GL.GL_DEPTH_RANGE, 2)
        multisample = GL.glIsEnabled(GL.GL_MULTISAMPLE)
        with guarded(current, preserved(self._device)), self._device.frame(), state.scissored(rectangle):
            GL.glDepthRange(*depth_range)
            state.switch(GL.GL_MULTISAMPLE, multisample)
            GL.glClearBufferiv(GL.GL_STENCIL, 0, np.zeros(1, np.int32))
            _count(self._device, camera, list(_volumes(caster_set.placement, plan, position, camera)))

    def close(self) -> None:
        """Frees all that the marker holds."""
        device, self._device = self._device, None
        if device is not None and self._context.is_reachable():
            device.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _drawn_rectangle() -> Ints:
    """The viewport, or the part of it that the scissor test lets through."""
    names = GL.GL_VIEWPORT, GL.GL_SCISSOR_BOX if GL.glIsEnabled(GL.GL_SCISSOR_TEST) else GL.GL_VIEWPORT
    rectangle: Ints = intersection(*(np.reshape(state.integers(name, 4), (2, 2)).cumsum(0) for name in names))
    return rectangle


class _Volumes(NamedTuple):
    """Some closed volumes, which cover no point more than `layers` times."""

    near_caps: Floats
    others: Floats
    to_clip: Floats
    layers: int


def _volumes(
    placement: RowPlacement, plan: VolumePlan, light: Floats, camera: CallersView
) -> Iterator[_Volumes]:
    bounds = placement.bounds[plan.rows] - camera.eye
    for cut in set(plan.in_float64.tolist()):
        some = plan.only(plan.in_float64 == cut)
        made, boxes = extrude_all(placement, some, light, camera.anchor), placement.bounds[some.rows]
        if made.outlines and made.layers.max() > MOST_LAYERS:  # such as a forest in one mesh
            parts = split(some, made.outlines, components_of(placement, some.rows))
            some, outlines, boxes = with_own_layers(placement, parts, light)
            made = extrude_outlines(placement, some, outlines, light, camera.anchor)
        if cut:
            made = made.cut_to(camera, light, abs(bounds).max())
        for first, stop, layers in _countable(made, boxes, light):
            near, *rest = (made.part(part, first, stop) for part in (NEAR, SIDES, FAR))
            to_clip = np.eye(4) if cut else camera.to_clip
            yield _Volumes(_split(near, camera.far_plane @ to_clip), np.concatenate(rest), to_clip, layers)


def _split(triangles: Floats, plane: Floats) -> Floats:
    """Cuts in two those that cross the plane. Some drivers' offset bends one that crosses the far plane."""
    inside = triangles @ plane.astype(np.float32) > 0
    crossing = inside.any(axis=1) & ~inside.all(axis=1)
    if not crossing.any():
        return triangles
    halves = [clip_triangles(triangles[crossing], side * plane[None])[0] for side in (1, -1)]
    return np.concatenate([triangles[~crossing], *halves], dtype=np.float32)


def _countable(made: Extrusion, bounds: Floats, light: Floats) -> Iterator[tuple[int, int, int]]:
    """Runs of volumes that 8 bits can count, as (first, stop, layers). Usually one run holds them all."""
    runs = [(0, len(bounds))]
    while runs:
        first, stop = runs.pop()
        layers = int(made.layers[first:stop].sum())
        if layers > MOST_LAYERS:
            layers = most_layers(bounds[first:stop], made.layers[first:stop], light)
        if layers <= MOST_LAYERS or stop - first == 1:
            yield first, stop, layers
        else:
            runs += [(first, (first + stop) // 2), ((first + stop) // 2, stop)]


def _count(device: Device, camera: CallersView, sets: list[_Volumes]) -> None:
    """By z-fail, which holds wherever the eye is. With depth clamp, the far plane cuts nothing."""
    array, buffer = device.keep("vertices", lambda: (VertexArray(device), Buffer(device, np.empty(0))))
    array.attach(buffer, {0: 4})
    nearer, away = (GL.GL_GREATER, -1) if camera.reversed else (GL.GL_LESS, 1)
    GL.glFrontFace(GL.GL_CW if camera.mirrored else GL.GL_CCW)
    layers = 0
    for volumes in sets:
        if layers and layers + volumes.layers > MOST_LAYERS:
            make_counts_one(device)  # so that more volumes cannot wrap the sum round to 0
            layers = 1
        layers += volumes.layers
        state.configure(depth=nearer, write_color=False, stencil=GL.GL_ALWAYS, depth_clamp=True)
        GL.glStencilOpSeparate(GL.GL_FRONT, GL.GL_KEEP, GL.GL_DECR_WRAP, GL.GL_KEEP)
        GL.glStencilOpSeparate(GL.GL_BACK, GL.GL_KEEP, GL.GL_INCR_WRAP, GL.GL_KEEP)
        # A near cap lies on its caster, and must count as behind it. The caller drew the caster with their
        # own arithmetic, so the plan moves the whole volume along the light, and the cap gets a depth offset.
        GL.glPolygonOffset(*(away * amount for amount in BEHIND))
        shader = program(device, glsl(__package__, "stencil_marker.glsl"))
        shader.use({"to_clip": volumes.to_clip, "near_plane": camera.near_plane})
        array.bind()
        GL.glEnable(GL.GL_CLIP_DISTANCE0)
        buffer.write(volumes.others)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * len(volumes.others))
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        buffer.write(volumes.near_caps)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * len(volumes.near_caps))
        GL.glDisable(GL.GL_CLIP_DISTANCE0)
