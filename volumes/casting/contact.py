"""Lamps that touch a surface. People type a lamp onto a wall, and rounding would decide which side it is on.

A lamp within rounding of a solid is moved just outside it. One within rounding of an open sheet is moved into
the sheet's plane, where the sheet blocks nothing.
"""

from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.silhouettes.definition import EDGE_ON_LAMP
from volumes.casting.solids import solid_angles, winding_numbers
from volumes.compiling import kernel
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.transforms import unit_rows
from volumes.geometry.vectors import corners

ROUNDING = 5e-7  # of a coordinate: some float32 steps, or the last digit of a text file
MOST_ROUNDING = 1e-4  # of the mesh's size, however far it is from the origin
GRAZING = 1e-5  # of a face's size: from nearer than this, float32 cannot tell which side of it is seen
STEP = 4  # how many times its rounding a lamp is moved outside


class PlacedMesh(NamedTuple):
    points: Floats  # welded, in the mesh's own space
    topology: Topology
    transform: Floats
    size: float  # the longest side of its AABB in the world


class _Contacts(NamedTuple):
    triangles: Floats  # measured from the lamp; those of solids are wound outwards
    closed: Bools  # whether each belongs to a solid
    rounding: Floats  # how far each may be misplaced


def may_touch(bounds: Floats, light: Floats) -> Bools:
    """Whether the homogeneous light is a lamp in or close to each of (n, 2, 3) AABBs."""
    room = MOST_ROUNDING * (bounds[:, 1] - bounds[:, 0]).max(axis=1, keepdims=True)
    near = (bounds[:, 0] - room <= light[:3]) & (light[:3] <= bounds[:, 1] + room)
    return np.asarray(near.all(axis=1) & bool(light[3]))


def off_surfaces(light: Floats, meshes: Iterable[PlacedMesh], rounding: float | None = None) -> Floats:
    """The homogeneous light, moved off any of these meshes that it touches.

    It is moved further than the caller's own `rounding` error, or by default than that of its position.
    """
    found = [
        contacts for mesh in meshes if light[3] and (contacts := _contacts(mesh, light[:3], 2 * EDGE_ON_LAMP))
    ]
    if not found:
        return light
    triangles, closed, roundings = map(np.concatenate, zip(*found, strict=True))
    normals = _normals(triangles)
    heights = np.vecdot(normals, triangles[:, 0])
    shift = np.linalg.lstsq(normals, heights, rcond=1e-2)[0]  # into all the planes, as nearly as can be
    misses, extents = abs(heights - normals @ shift), _extents(triangles)
    # Rounding may have parted two sheets that were one. The lamp must not stay between them.
    avoided = closed | (misses > EDGE_ON_LAMP * extents / 20)
    if avoided.any():
        least = misses.max() + 2 * EDGE_ON_LAMP * extents.max()
        own = min(roundings[avoided].max(), ROUNDING * abs(light[:3]).max())
        step = STEP * float(least + (rounding or own))
        shift += step * _way_out(triangles[closed] - shift, normals[avoided], normals[~avoided], step)
    return np.append(light[:3] + shift, 1.0)


def grazes(light: Floats, mesh: PlacedMesh) -> bool:
    """Whether the light is a lamp that all but touches the mesh."""
    return bool(light[3]) and _contacts(mesh, light[:3], GRAZING) is not None


def _way_out(solids: Floats, normals: Floats, sheets: Floats, step: float) -> Floats:
    """The direction that leaves the most solids, then stays in the most sheets, then clears the `normals`."""
    axes = np.vstack([normals, sheets])
    axes = axes[~np.tril(abs(axes @ axes.T) > 0.999, -1).any(axis=1)][:4]  # each plane once
    ways = np.array(list(product((1, 0, -1), repeat=len(axes)))) @ axes
    ways = np.vstack([ways, normals.mean(axis=0) * (len(axes) > 3)])  # for the tip of a cone
    ways = np.vstack([ways, ways - ways @ np.linalg.pinv(sheets, 1e-2) @ sheets])
    ways = unit_rows(ways[np.linalg.norm(ways, axis=1) > 1e-3])

    # The faces that do not touch the lamp look the same from all these places, so they can be left out.
    slopes = ways @ normals.T
    in_plane = abs(ways @ _normals(solids).T) < 1e-3
    angles = solid_angles(solids - step * ways[:, None, None]) * ~in_plane
    depths = angles.sum(axis=1) / (4 * np.pi)
    left_sheets = (abs(ways @ sheets.T) > 1e-3).sum(axis=1)
    clearances = abs(slopes).min(axis=1).round(1)
    best: Floats = ways[
        np.lexsort([-slopes.sum(axis=1), -clearances, left_sheets, depths > depths.min() + 0.05])[0]
    ]
    return best


def _contacts(mesh: PlacedMesh, lamp: Floats, closeness: float) -> _Contacts | None:
    """The faces that the lamp lies on: within rounding, or within this share of their size."""
    points, topology, transform, size = mesh
    linear, offset = transform[:3, :3], lamp - transform[:3, 3]
    solids = topology.welded_solids
    faces = topology.faces if solids is None else solids
    near: Ints = np.arange(len(faces))
    local, determinant = None, np.linalg.det(linear)
    if determinant:
        inverse = np.linalg.inv(linear)
        local = inverse @ offset
        near = _faces_around(points, faces, local, MOST_ROUNDING * size * abs(inverse).sum(axis=1))
    if not len(near):
        return None

    own = points[faces[near]]
    triangles = own @ linear.T - offset
    sides = np.roll(triangles, -1, axis=1) - triangles
    normals = unit_rows(np.cross(sides[:, 0], sides[:, 1]))
    inwards = unit_rows(np.cross(normals[:, None], sides))
    # Each coordinate is rounded in proportion to the numbers that it was made from.
    sizes = (abs(own) @ abs(linear).T).max(axis=1) + abs(transform[:3, 3])
    least = closeness * _extents(triangles)

    def rounding(directions: Floats) -> Floats:
        along = ROUNDING * np.vecdot(abs(directions), sizes[:, None])
        return np.asarray(np.maximum(along.clip(max=MOST_ROUNDING * size), least[:, None]))

    across = rounding(normals[:, None])[:, 0]
    on = normals.any(axis=1) & (abs(np.vecdot(normals, triangles[:, 0])) <= across)
    on &= (np.vecdot(inwards, triangles) <= rounding(inwards)).all(axis=1)
    if not on.any():
        return None
    closed, inside_out = np.ones(on.sum(), bool), np.full(on.sum(), determinant < 0)
    if solids is None:
        closed = topology.closed_components[topology.component_of[near[on]]]
        inside_out ^= _cavities(mesh, near[on], local)
    wound = np.where(inside_out[:, None, None], triangles[on, ::-1], triangles[on])
    return _Contacts(wound, closed & bool(determinant), across[on])


def _cavities(mesh: PlacedMesh, faces: Ints, lamp: Floats | None) -> Bools:
    """Which faces line a hollow: they were given wound inwards, inside a shell that was wound outwards."""
    topology = mesh.topology
    inward = np.bincount(topology.component_of, ~topology.flipped) == 0
    cavities: Bools = inward[topology.component_of[faces]]
    if lamp is None or not cavities.any():
        return cavities & False
    inside = winding_numbers(mesh.points, topology, np.append(lamp, 1)) > 0.99
    return cavities & bool((inside & ~inward & topology.closed_components).any())


def _normals(triangles: Floats) -> Floats:
    return unit_rows(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def _extents(triangles: Floats) -> Floats:
    """An upper bound on each triangle's size, as `facing` measures it."""
    extents: Floats = 3 * abs(triangles).sum(axis=2).max(axis=1)
    return extents


@kernel
def _faces_around(points: Any, faces: Any, lamp: Any, room: Any) -> Ints:
    """Those whose AABB, grown by `room`, holds the lamp."""
    found, count = np.empty(len(faces), np.int64), 0
    for face in range(len(faces)):
        a, b, c = corners(points, faces, face)
        holds = True
        for k in range(3):
            holds &= min(a[k], b[k], c[k]) - room[k] <= lamp[k] <= max(a[k], b[k], c[k]) + room[k]
        found[count] = face
        count += holds
    return found[:count]
