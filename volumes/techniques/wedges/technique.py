"""Penumbra wedges (Assarsson and Akenine-Möller 2003).

Count the hard shadow from the light's centre. Then draw a wedge around each silhouette edge's penumbra. At
each pixel that it covers, project the edge onto the light, and add or subtract the area behind the edge.
"""

from typing import Any, ClassVar

import numpy as np
from attrs import define

from volumes.arrays import Floats, Ints
from volumes.casting.extrusion_kernel import FAR, NEAR, SIDES
from volumes.casting.plan import Extrusion, closed_plan, extrude_compiled
from volumes.casting.soft.emitter import emitter_of
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.oversized import cut_to_view
from volumes.frame.stats import timing
from volumes.frame.view import FLOAT32_REACH
from volumes.geometry.aabb import aabb_around
from volumes.geometry.transforms import unit_rows
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.programs import defines, glsl, program
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.scene.lights import has_size
from volumes.techniques.base import ShadowTerm, Technique, Workings
from volumes.techniques.wedges.geometry import WEDGE_FACES, wedge_corners

THINNEST = 1e-3  # side of a panel, as a share of its other side: float32 cannot project onto less
# Pixels are sampled this far from their centres. In a symmetric view, a side of a volume may run through the
# centres of a whole column, where the rasteriser and the shader could break the tie differently.
SHIFT = np.array([0.03, 0.017])
UNBLOCKED = """
uniform sampler2D blocked;
vec3 transmittance(vec3 position, vec3 normal) {
    return vec3(clamp(1.0 - texelFetch(blocked, ivec2(gl_FragCoord.xy), 0).r, 0.0, 1.0));
}
"""


@define
class PenumbraWedges(Technique):
    """The classic soft shadow volumes: a hard shadow, corrected by a wedge around each silhouette edge.

    They are exact for one flat caster. They use only the silhouette that is seen from the light's centre,
    and where two casters hide the same part of the light, they count it twice.
    """

    can_show: ClassVar[Workings] = Workings.PENUMBRAE

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        with timing(frame.stats, "cpu_seconds"):
            hard = _hard_volumes(frame, light)
            edges = _edges_of(hard)
        frame.stats.silhouette_edges += len(edges)
        surfaces, device = frame.g_buffer, frame.device
        blocked = device.keep(
            ("blocked share", surfaces),
            lambda: Target(device, [Image(device, frame.size, GL.GL_R32F)], surfaces.depth),
        )
        blocked.clear((0, 0, 0, 0))
        clamp = frame.view.orthographic  # its far plane must cut nothing

        # The hard shadow, by z-fail. The near caps lie on the casters, and must count as behind them.
        configure(depth=GL.GL_GEQUAL, blend="add", depth_clamp=clamp, offset=(1 / 16, 8))
        _draw(frame, light, "CAPS", hard.part(NEAR)[:, None])
        configure(depth=GL.GL_GEQUAL, blend="add", depth_clamp=clamp)
        _draw(frame, light, "CAPS", hard.part(FAR)[:, None])
        configure(blend="add", depth_clamp=clamp)
        _draw(frame, light, "SIDES", _sides(edges, light.seen_from(frame.eye)), edges)

        if has_size(light.source):
            # A surface that is inside a wedge has just one of the wedge's back faces behind it.
            configure(depth=GL.GL_GREATER, blend="add", depth_clamp=clamp)
            GL.glEnable(GL.GL_CULL_FACE)
            GL.glCullFace(GL.GL_FRONT)
            edges, corners = _wedges(frame, light, edges)
            _draw(frame, light, "WEDGES", _homogeneous(corners - frame.eye)[:, WEDGE_FACES], edges)
        return ShadowTerm(glsl=UNBLOCKED, uniforms={"blocked": blocked.colors[0]})


def wedges_of(frame: Frame, light: FrameLight) -> Floats:
    """(n, 6, 3): the corners of the light's wedges, in the world. WEDGE_FACES and WEDGE_EDGES join them."""
    if not (has_size(light.source) and light.casters.any() and light.receivers.any()):
        return np.empty((0, 6, 3))
    return _wedges(frame, light, _edges_of(_hard_volumes(frame, light)))[1]


def _hard_volumes(frame: Frame, light: FrameLight) -> Extrusion:
    """Measured from the eye. A solid casts from its lit faces only, so that it counts once."""
    plan = closed_plan(np.flatnonzero(light.casters))
    return extrude_compiled(frame.table.placement, plan, light.position, frame.eye, np.float64)


def _edges_of(volumes: Extrusion) -> Floats:
    """(n, 3, 3): each silhouette edge's start and end, and the outward normal of its side of the volume."""
    sides = volumes.part(SIDES)
    sides = sides[sides[..., 3].sum(axis=1) == 2]  # those with an edge on the caster
    order = (sides[..., 3].argmin(axis=1)[:, None] + (1, 2, 3)) % 3
    start, end, away = np.take_along_axis(sides[..., :3], order[..., None], axis=1).swapaxes(0, 1)
    outward = unit_rows(np.cross(end - start, away))
    return np.stack([start, end, outward], axis=1)


def _sides(edges: Floats, light: Floats) -> Floats:
    """(n, 2, 3, 4): a quad from each edge to infinity."""
    near = _homogeneous(edges[:, :2])
    quads: Floats = np.concatenate([near, light[3] * near - light], axis=1)[:, [(0, 1, 3), (0, 3, 2)]]
    return quads


def _wedges(frame: Frame, light: FrameLight, edges: Floats) -> tuple[Floats, Floats]:
    """The edges that have a penumbra, and their wedges in the world."""
    with timing(frame.stats, "cpu_seconds"):
        edges = edges[edges[:, 2].any(axis=1)]
        # Wedges end a little past the receivers, where the depth test can tell them apart.
        receivers = aabb_around(frame.table.bounds[light.receivers]) + np.c_[[-1e-3, 1e-3]] * frame.reach
        emitter = emitter_of(light.source, light.position)
        return edges, wedge_corners(edges[:, :2] + frame.eye, emitter, receivers)


def _homogeneous(points: Floats) -> Floats:
    return np.concatenate([points, np.ones_like(points[..., :1])], axis=-1)


def _draw(frame: Frame, light: FrameLight, part: str, faces: Floats, edges: Floats | None = None) -> None:
    """Draws (n, k, 3, 4) `faces`: k triangles for each of the `edges`."""
    view, triangles = frame.view, faces.reshape(-1, 3, 4)
    uniforms = {"to_clip": view.to_clip, "surfaces": frame.g_buffer.colors[0], **_shape_of(frame, light)}
    shift, world_shift = 2 * SHIFT / frame.size, np.eye(4)
    world_shift[:3] += np.outer(shift * view.half @ view.axes[:2], view.to_clip[3])
    uniforms |= {"screen_shift": shift, "world_shift": world_shift}
    sources: Ints = np.arange(len(triangles))
    if view.orthographic or frame.reach > FLOAT32_REACH * view.scale:
        triangles, sources = cut_to_view(triangles, view, light.seen_from(frame.eye), frame.reach)
        uniforms["to_clip"] = view.projection
    vertices = np.zeros((len(triangles), 3, 13), np.float32)
    vertices[..., :4] = triangles
    if edges is not None:
        vertices[..., 4:] = edges.reshape(-1, 1, 9)[sources // faces.shape[1]]
    array = frame.device.keep("wedge vertices", lambda: VertexArray(frame.device))
    array.attach(Buffer(frame.device, vertices), {0: 4, 1: 3, 2: 3, 3: 3})
    switches = defines(**{part: True}, PANEL="right" in uniforms)
    program(frame.device, switches, glsl(__package__, "wedges.glsl")).use(uniforms)
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * len(triangles))
    frame.stats.shadow_triangles += len(triangles)


def _shape_of(frame: Frame, light: FrameLight) -> dict[str, Any]:
    """The uniforms that describe the light."""
    if not has_size(light.source):
        return {}
    emitter, centre = emitter_of(light.source, light.position), light.seen_from(frame.eye)
    if emitter.radius:
        return {"centre": centre, "radius": emitter.radius}
    sides = np.array([emitter.right, emitter.up])
    lengths = np.linalg.norm(sides, axis=1, keepdims=True)
    right, up = sides * np.maximum(1, THINNEST * lengths.max() / lengths)
    return {"centre": centre, "right": right, "up": up}
