"""Penumbra wedges (Assarsson and Akenine-Möller 2003).

Count the hard shadow from the light's centre. Then draw a wedge around each silhouette edge's penumbra. At
each pixel that it covers, project the edge onto the light, and add or subtract the area behind the edge.
"""

from typing import Any, ClassVar

import numpy as np
from attrs import define

from volumes.arrays import Floats, Ints
from volumes.casting.extrusion.outlines import FAR, NEAR, SIDES
from volumes.casting.extrusion.triangles import Extrusion, extrude_all
from volumes.casting.frustum import FLOAT32_REACH
from volumes.casting.plan import Options, plan_volumes, unknown_surfaces
from volumes.casting.soft.emitter import Emitter, emitter_of, extent
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around, aabb_corners
from volumes.geometry.transforms import homogeneous, unit_rows
from volumes.geometry.vectors import xyz
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.programs import defines, glsl, program
from volumes.gl.rasteriser import BEHIND
from volumes.gl.state import configure
from volumes.gl.targets import kept_target
from volumes.scene.lights import has_size
from volumes.techniques.base import ShadowTerm, Technique, Workings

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
# A wedge's corners 0 and 1 are its ridge, and 2 to 5 its base. Faces are counter-clockwise from outside.
WEDGE_FACES = np.array(
    [(0, 1, 3), (0, 3, 2), (1, 0, 5), (1, 5, 4), (0, 2, 5), (1, 4, 3), (2, 3, 4), (2, 4, 5)]
)
WEDGE_EDGES = np.array([(0, 1), (0, 2), (0, 5), (1, 3), (1, 4), (2, 3), (3, 4), (4, 5), (5, 2)])
STEEPEST = 100  # slope of a wedge's sides. An edge that would need more is almost inside the light.
_ENDS = [0, 1, 1, 0]  # the end of the ridge that each corner of the base comes from
_SIGNS = np.array([(1, -1), (1, 1), (-1, 1), (-1, -1)])  # and its side, across the edge and along it


@define
class PenumbraWedges(Technique):
    """The classic soft shadow volumes: a hard shadow, corrected by a wedge around each silhouette edge.

    They are exact for one flat caster. They use only the silhouette that is seen from the light's centre,
    and where two casters hide the same part of the light, they count it twice.
    """

    can_show: ClassVar[Workings] = Workings.PENUMBRAE

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        hard = _hard_volumes(frame, light)
        edges = _edges_of(hard)
        frame.stats.silhouette_edges += len(edges)
        blocked = kept_target(frame.device, "blocked share", frame.size, GL.GL_R32F, frame.g_buffer.depth)
        blocked.clear((0, 0, 0, 0))
        clamp = frame.view.orthographic  # its far plane must cut nothing

        # The hard shadow, by z-fail. The near caps lie on the casters, and must count as behind them.
        configure(depth=GL.GL_GEQUAL, blend="add", depth_clamp=clamp, offset=BEHIND)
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
            _draw(frame, light, "WEDGES", homogeneous(corners - frame.eye)[:, WEDGE_FACES], edges)
        return ShadowTerm(glsl=UNBLOCKED, uniforms={"blocked": blocked.colors[0]})


def wedges_of(frame: Frame, light: FrameLight) -> Floats:
    """(n, 6, 3): the corners of the light's wedges, in the world. WEDGE_FACES and WEDGE_EDGES join them."""
    if not (has_size(light.source) and light.has_shadows):
        return np.empty((0, 6, 3))
    return _wedges(frame, light, _edges_of(_hard_volumes(frame, light)))[1]


def _hard_volumes(frame: Frame, light: FrameLight) -> Extrusion:
    """Measured from the eye. A solid casts from its lit faces only, so that it counts once."""
    table, rows = frame.table, np.flatnonzero(light.casters)
    plan = plan_volumes(table, rows, light.position, Options(), unknown_surfaces(table))
    plan.outside[:], plan.every_face[:], plan.in_float64[:] = False, False, True
    return extrude_all(table.placement, plan, light.position, frame.eye)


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
    near = homogeneous(edges[:, :2])
    quads: Floats = np.concatenate([near, light[3] * near - light], axis=1)[:, [(0, 1, 3), (0, 3, 2)]]
    return quads


def _wedges(frame: Frame, light: FrameLight, edges: Floats) -> tuple[Floats, Floats]:
    """The edges that have a penumbra, and their wedges in the world."""
    edges = edges[edges[:, 2].any(axis=1)]
    # Wedges end a little past the receivers, where the depth test can tell them apart.
    receivers = aabb_around(frame.table.bounds[light.receivers]) + np.c_[[-1e-3, 1e-3]] * frame.reach
    emitter = emitter_of(light.source, light.position)
    return edges, wedge_corners(edges[:, :2] + frame.eye, emitter, receivers)


def _draw(frame: Frame, light: FrameLight, part: str, faces: Floats, edges: Floats | None = None) -> None:
    """Draws (n, k, 3, 4) `faces`: k triangles for each of the `edges`."""
    view, triangles = frame.view, faces.reshape(-1, 3, 4)
    uniforms = {"to_clip": view.to_clip, "surfaces": frame.g_buffer.colors[0], **_shape_of(frame, light)}
    shift, world_shift = 2 * SHIFT / frame.size, np.eye(4)
    world_shift[:3] += np.outer(shift * view.image_plane.half @ view.axes[:2], view.to_clip[3])
    uniforms |= {"screen_shift": shift, "world_shift": world_shift}
    sources: Ints = np.arange(len(triangles))
    if view.orthographic or not view.clips_first or frame.reach > FLOAT32_REACH * view.scale:
        triangles, sources = view.cut(triangles, light.seen_from(frame.eye), frame.reach)
        uniforms["to_clip"] = view.projection
    vertices = np.zeros((len(triangles), 3, 13), np.float32)
    vertices[..., :4] = triangles
    if edges is not None:
        vertices[..., 4:] = edges.reshape(-1, 1, 9)[sources // faces.shape[1]]
    array = frame.device.keep("wedge vertices", lambda: VertexArray(frame.device))
    array.attach(Buffer(frame.device, vertices), {0: 4, 1: 3, 2: 3, 3: 3})
    switches = defines(**{part: True}, PANEL="right" in uniforms)
    program(frame.device, switches, glsl(__package__, "penumbra_wedges.glsl")).use(uniforms)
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


def wedge_corners(edges: Floats, emitter: Emitter, receivers: Floats) -> Floats:
    """(n, 6, 3): a wedge for each of (n, 2, 3) edges, long enough to pass the AABB `receivers`.

    A wedge is a convex solid that holds all the penumbra of its edge. It is like a roof: the edge is its
    ridge, and its base lies just past the receivers. No edge may point straight at the centre of the light.
    """
    centre, is_lamp = np.array(emitter.centre[:3]), emitter.centre[3]
    rays = is_lamp * edges - centre
    # A wedge's own axes: z runs away from the light, y along the edge, and x across it.
    z = unit_rows(unit_rows(rays).sum(axis=1))
    x = unit_rows(np.cross(edges[:, 1] - edges[:, 0], z))
    y = np.cross(z, x)

    # Move the farther end towards the light until both are equally far. That only makes the penumbra larger,
    # and it makes the wedge's faces flat.
    depths = np.vecdot(rays if is_lamp else edges, z[:, None])
    nearest = depths.min(axis=1, keepdims=True)
    ridge = edges - rays * ((depths - nearest) / np.vecdot(rays, z[:, None]).clip(1e-300))[..., None]

    # The faces are planes that touch the ridge and the far side of the light.
    if is_lamp:
        across, along, ahead = (np.asarray(extent(emitter, xyz(axis))) for axis in (x, y, z))
        half_length = np.vecdot(ridge[:, 1] - ridge[:, 0], y) / 2
        slopes = np.c_[across, along + half_length] / (nearest - ahead[:, None]).clip(1e-30)
    else:
        slopes = np.full((len(edges), 2), emitter.radius / np.sqrt(1 - emitter.radius**2))
    slopes = slopes.clip(max=STEEPEST)[:, None] * _SIGNS
    steps = z[:, None] + slopes[..., :1] * x[:, None] + slopes[..., 1:] * y[:, None]
    starts = ridge[:, _ENDS]
    return np.concatenate([ridge, starts + _lengths(starts, steps, z, receivers)[..., None] * steps], axis=1)


def _lengths(starts: Floats, steps: Floats, z: Floats, receivers: Floats) -> Floats:
    """(n, 4) counts of steps that end on a plane behind the receivers. A short wedge fills fewer pixels.

    The plane is one of the six sides of their box, or else it is perpendicular to the wedge's axis `z`.
    """
    sides = np.broadcast_to(np.vstack([np.eye(3), -np.eye(3)]), (len(z), 6, 3))
    normals = np.concatenate([sides, z[:, None]], axis=1)
    heights, rises = normals @ starts.mT, normals @ steps.mT
    ends = np.maximum((normals @ aabb_corners(receivers).T).max(axis=2), heights.max(axis=2))
    lengths = np.where(rises > 1e-6, (ends[..., None] - heights) / rises.clip(1e-6), np.inf)
    shortest: Floats = lengths[np.arange(len(z)), lengths.max(axis=2).argmin(axis=1)]
    return shortest
