"""The shadow that a mesh throws on a plane, as a polygon."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from shapely import MultiPolygon, Polygon

from volumes.arguments import finite_array
from volumes.arrays import Floats
from volumes.drawing.footprints import footprint, solids_touching
from volumes.drawing.outlines import checked_direction, placed_triangles
from volumes.drawing.projection import clip
from volumes.drawing.regions import covered_region, cropped
from volumes.drawing.ties import ROUNDING, face_rounding, in_plane_of
from volumes.errors import InputError
from volumes.geometry.transforms import looking_along
from volumes.scene.lights import Light

_SIDES = {"lit": 0, "front": 1, "back": -1}


def shadow_on_plane(
    mesh: Any,
    light: Light,
    *,
    origin: ArrayLike = (0, 0, 0),
    normal: ArrayLike = (0, 1, 0),
    up: ArrayLike = (0, 1, 0),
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
    vertices, faces = placed_triangles(mesh, "casts")
    axes = looking_along(-checked_direction(normal, "normal"), checked_direction(up, "up"))
    start, source = finite_array(origin, "origin", (3,)), light.homogeneous
    points, lamp = (vertices - start) @ axes.T, axes @ (source[:3] - source[3] * start)
    triangles = vertices[faces]
    margins = face_rounding(triangles, start)

    lit_side = np.sign(lamp[2]) if abs(lamp[2]) > _least_height(source, start, margins) else 0
    if side == "lit" and not lit_side:
        raise InputError("the light lies in the plane or shines along it, so it lights none of it")
    if side != "lit" and lit_side != _SIDES[side]:
        if within is None:
            raise InputError(f"no light reaches the plane's {side}, so it is all shadow: give within=polygon")
        return cropped(within, within)

    # Only faces that reach into the space between the plane and the light can cast.
    points[:, 2] *= lit_side
    lamp[2] *= lit_side
    points[faces[abs(points[faces, 2]) <= margins[:, None]], 2] = 0
    heights = points[faces, 2]
    casts = heights.max(axis=1) > 0
    if source[3]:
        casts &= (heights.min(axis=1) < lamp[2] - margins) & ~in_plane_of(triangles, source[:3])
        if within is None and (casts & (heights.max(axis=1) >= lamp[2] - margins)).any():
            raise InputError(
                "the mesh reaches as high as the lamp, so its shadow is endless: give within=polygon"
            )

    # Follow the ray from the light through each point down to the plane. Past the lamp, w is negative.
    shares = points[:, 2] / lamp[2]
    thrown = np.column_stack([points[:, :2] - shares[:, None] * lamp[:2], shares, 1 - source[3] * shares])
    thrown, casting = clip(thrown, faces[casts], shares)
    thrown = thrown[:, [0, 1, 3]]
    for solid in solids_touching(vertices, faces, source[:3]) if source[3] else []:
        corners = footprint(points[solid]).reshape(-1, 2)
        casting = np.concatenate([casting, len(thrown) + np.arange(len(corners)).reshape(-1, 3)])
        thrown = np.concatenate([thrown, np.column_stack([corners, np.ones(len(corners))])])
    return covered_region(thrown, casting, within)


def _least_height(source: Floats, origin: Floats, margins: Floats) -> float:
    """A light that is no further than this from the plane lies in it."""
    if not source[3]:
        return ROUNDING * math.hypot(*source[:3])
    most = np.median(margins) if len(margins) else math.inf
    return float(min(ROUNDING * max(abs(source[:3]).max(), abs(origin).max()), most))
