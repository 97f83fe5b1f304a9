"""The shadow that a mesh throws on a plane, as a polygon."""

import math
from typing import Literal

import numpy as np
from shapely import MultiPolygon, Polygon

from volumes.arguments import finite_array, list_of
from volumes.arrays import Floats, Ints, VectorLike
from volumes.cache import Cache
from volumes.casting.caster_set import caster_set_of, heading_of
from volumes.casting.contact import ROUNDING, may_touch, tolerance
from volumes.casting.opacity import color_extremes, opacity_of
from volumes.casting.silhouettes.definition import facing
from volumes.drawing.outlines import checked_direction, parts_of, placed_triangles
from volumes.drawing.regions import covered_region, cropped
from volumes.errors import InputError
from volumes.geometry.clipping import clip
from volumes.geometry.mesh.intake import Meshes, triangles_of
from volumes.geometry.transforms import looking_along, measured_from
from volumes.scene.camera import standpoint
from volumes.scene.lights import Light
from volumes.scene.materials import material_of
from volumes.scene.objects import Object, chosen_material
from volumes.scene.projectors import ParallelProjector
from volumes.scene.scene import Scene

_SIDES = {"lit": 0, "front": 1, "back": -1}


def shadow_on_plane(
    mesh: Meshes | Scene,
    light: Light,
    *,
    origin: VectorLike = (0, 0, 0),
    normal: VectorLike = (0, 1, 0),
    up: VectorLike = (0, 1, 0),
    within: Polygon | MultiPolygon | None = None,
    side: Literal["lit", "front", "back"] = "lit",
) -> Polygon | MultiPolygon:
    """Where `mesh` keeps `light` from the plane through `origin`, at true scale.

    The coordinates are those of `outline` looking along -`normal`, measured from `origin`: on the default
    floor, x and -z. Faces that lie in the plane cast nothing.

    `side` receives the shadow: the "front", which `normal` points out of, the "back", or whichever is "lit".
    A side that faces away from the light is all in shadow. That shadow is endless, as is that of a mesh as
    high as the lamp, so both need `within`, the part of the plane to measure.
    """
    if not isinstance(light, Light):
        raise InputError(f"light must be a DirectionalLight, PointLight or SpotLight, not {light!r:.40}")
    if within is not None and not (isinstance(within, Polygon | MultiPolygon) and within.is_valid and within):
        raise InputError("within must be a valid shapely polygon that is not empty")
    if not isinstance(side, str) or side not in _SIDES:
        raise InputError(f"side must be lit, front or back, not {side!r:.40}")
    camera = None
    if isinstance(mesh, Scene):
        camera = standpoint(mesh.camera)
        if light.follows_camera:
            light = caster_set_of(Cache(), mesh.objects).carried(light, mesh.camera.eye, mesh.camera.axes())
    given = parts_of(mesh, "casts")
    if light.objects is not None:
        reached = set(list_of(light.objects, Object, f"{type(light).__name__} objects"))
        given = [part for part in given if not isinstance(part, Object) or part in reached]
    parts = [part if isinstance(part, Object) else Object(triangles_of(part)) for part in given]
    parts = [part for part in parts if light.shadows and _stops_light(part)]
    vertices, faces, face_counts = placed_triangles(parts)
    axes = looking_along(-checked_direction(normal, "normal"), checked_direction(up, "up"))
    start = finite_array(origin, "origin", (3,))
    corners = vertices[faces.T]
    low, high = corners.min(axis=0), corners.max(axis=0)
    source, mesh_sizes = _settled(light, camera, parts, face_counts, low, high)

    # From here on, z is the height over the plane. A corner that is on the plane is put exactly in it.
    points, lamp = (vertices - start) @ axes.T, axes @ measured_from(start, source)[:3]
    coordinates = np.maximum(np.maximum(-low, high), abs(start))
    face_sizes = (high - low).max(axis=1)
    margins = tolerance(coordinates @ abs(axes[2]), coordinates.max(axis=1), face_sizes, mesh_sizes)
    points[faces[abs(points[faces, 2]) <= margins[:, None]], 2] = 0

    height = axes[2] @ measured_from(start, light.homogeneous)[:3]  # before `_settled` moved the lamp
    lit_side = np.sign(height) if abs(height) > _least_height(source, start, margins) else 0
    lit_side *= lit_side * lamp[2] > 0
    if side == "lit" and not lit_side:
        raise InputError("the light lies in the plane or shines along it, so it lights none of it")
    if side != "lit" and lit_side != _SIDES[side]:
        if within is None:
            raise InputError(f"no light reaches the plane's {side}, so it is all shadow: give within=polygon")
        return cropped(within, within)

    # Only faces that reach into the space between the plane and the light can cast.
    points[:, 2] *= lit_side
    lamp[2] *= lit_side
    heights = points[faces.T, 2]
    lowest, highest = heights.min(axis=0), heights.max(axis=0)
    casts = highest > 0
    if source[3]:
        casts &= (lowest < lamp[2]) & (facing(vertices, faces, source) != 0)
    if source[3] and within is None:
        level = min(abs(height), lamp[2]) - margins  # from here up counts as the lamp's height
        casts &= lowest < level
        if (casts & (highest >= level)).any():
            raise InputError(
                "the mesh reaches as high as the lamp, so its shadow is endless: give within=polygon"
            )

    # Follow the ray from the light through each point down to the plane. Past the lamp, w is negative.
    shares = points[:, 2] / lamp[2]
    thrown = np.column_stack([points[:, :2] - shares[:, None] * lamp[:2], 1 - source[3] * shares, shares])
    faces = faces[casts]
    if isinstance(light, ParallelProjector):  # nothing behind its window blocks it
        thrown, faces = clip(thrown, faces, (vertices - light.position) @ light.direction)
    return covered_region(*clip(thrown[:, :3], faces, thrown[:, 3]), within)


def _stops_light(thing: Object) -> bool:
    material = chosen_material(thing) or material_of(thing.mesh)
    return opacity_of(material, color_extremes(thing.mesh)).stops_light


def _settled(
    light: Light, camera: Floats | None, parts: list[Object], face_counts: Ints, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """The homogeneous light, moved off what it touches as for `blocks`; and the size of each face's mesh.

    `low` and `high` bound each face. Each instance of a part counts as a mesh.
    """
    counts = np.array([len(part.mesh.faces) for part in parts], np.int64)
    part_of = np.arange(len(parts)).repeat(face_counts // counts)
    counts = counts[part_of]
    firsts = counts.cumsum() - counts
    bounds = np.stack([np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)], axis=1)
    sizes = np.ptp(bounds, axis=1).max(axis=1)
    # Preparing casters is slow, so do it only for the parts that are close to the lamp.
    close = np.unique(part_of[may_touch(bounds, light.homogeneous)])
    casters = caster_set_of(Cache(), [parts[k] for k in close])
    source = casters.off_surfaces(light.homogeneous, casters.casts, heading=heading_of(light), camera=camera)
    return source, sizes.repeat(counts)


def _least_height(source: Floats, origin: Floats, margins: Floats) -> float:
    """A light that is no further than this from the plane lies in it."""
    if not source[3]:
        return ROUNDING * math.hypot(*source[:3])
    most = np.median(margins) if len(margins) else math.inf
    return float(min(ROUNDING * max(abs(source[:3]).max(), abs(origin).max()), most))
