"""When things touch. People type a lamp onto a wall, and rounding must not decide which side it is on.

`tolerance` says how near to a face counts as on it, for lamps, points and planes alike. A light with a
direction leaves a surface the way that it shines. A bare lamp on a solid is moved just outside it, unless the
solid is a room: one that is wound inwards, or that holds the camera. On an open sheet it is moved into the
sheet's plane, where the sheet blocks nothing.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.silhouettes.definition import EDGE_ON_LAMP
from volumes.casting.solids import solid_angles
from volumes.compiling import inlined
from volumes.geometry.aabb import faces_overlap, largest
from volumes.geometry.mesh.adjacency import half_edges, linked_groups, parity
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.mesh.welding import distinct_rows
from volumes.geometry.transforms import face_normals, unit_rows

ROUNDING = 5e-7  # of a coordinate: some float32 steps, or the last digit of a text file
MOST_ROUNDING = 1e-4  # of the mesh's size, however far it is from the origin
MOST_OF_FACE = 1e-3  # and of the face's size
GRAZING = 1e-5  # of a face's size: from nearer than this, float32 cannot tell which side of it is seen
ALONG = 1e-3  # radians: a light that shines closer than this to a face's plane shines along it
STEP = 4  # a lamp is moved off a solid by this many times its rounding error

Lengths = TypeVar("Lengths", float, Floats)


@inlined
def tolerance(across: Lengths, biggest: Lengths, face_size: Lengths, mesh_size: Lengths | float) -> Lengths:
    """How far from a face a point may be, and still be on it. A size is the longest side of an AABB.

    `across` is the size of the face's coordinates, weighted by its normal. `biggest` is the point's largest
    coordinate. It counts too, since a level floor that was turned in float32 is not quite level.
    The two limits let a float64 model far from the origin, such as a surveyed site, keep its details.
    """
    coordinates = np.maximum(across, np.minimum(biggest, mesh_size))
    limit = np.minimum(MOST_OF_FACE * face_size, MOST_ROUNDING * mesh_size)
    distance: Lengths = np.minimum(ROUNDING * coordinates, limit)
    return distance


class PlacedMesh(NamedTuple):
    points: Floats  # welded, in the mesh's own space
    topology: Topology
    transform: Floats
    size: float  # the longest side of its AABB in the world


def may_touch(bounds: Floats, light: Floats) -> Bools:
    """Whether the homogeneous light is a lamp in or close to each of (n, 2, 3) AABBs."""
    low, high = bounds[:, 0] - light[:3], bounds[:, 1] - light[:3]
    return (largest(np.maximum(low, -high)) <= MOST_ROUNDING * largest(high - low)) & bool(light[3])


def grazes(light: Floats, mesh: PlacedMesh) -> bool:
    """Whether the light is a lamp that all but touches the mesh."""
    return bool(light[3]) and _contacts(mesh, light[:3], GRAZING) is not None


def off_surfaces(
    light: Floats,
    meshes: Iterable[PlacedMesh],
    rounding: float | None = None,
    *,
    heading: Floats | None = None,
    camera: Floats | None = None,
) -> Floats:
    """The homogeneous light, moved off any of these meshes that it touches.

    It is moved further than the caller's own `rounding` error, or by default than that of its position.
    `heading` is the unit direction that it shines in, if it has one. `camera` is where the viewer stands.
    """
    lamp = light[:3]
    touched = [
        (*contacts, *_solid_sides(mesh, contacts.faces, camera))
        for mesh in meshes
        if light[3] and (contacts := _contacts(mesh, lamp, 2 * EDGE_ON_LAMP))
    ]
    if not touched:
        return light
    _, triangles, tolerances, solid, outward = map(np.concatenate, zip(*touched, strict=True))
    triangles[outward < 0] = triangles[outward < 0, ::-1]

    # Move into the planes of all the faces, as nearly as can be.
    normals = _normals(triangles)
    heights = np.vecdot(normals, triangles[:, 0])
    shift = np.linalg.lstsq(normals, heights, rcond=1e-2)[0]
    misses, extents = abs(heights - normals @ shift), _extents(triangles)

    # Then step off the solids. Rounding may have parted two sheets that were one, so step off those too.
    leaves = np.zeros(len(normals)) if heading is None else normals @ heading
    leaves = np.sign(leaves) * (abs(leaves) > ALONG)  # +1 by a face's front, -1 by its back, 0 by either
    avoided = solid | (leaves != 0) | (misses > EDGE_ON_LAMP * extents / 20)
    if avoided.any():
        least = misses.max() + 2 * EDGE_ON_LAMP * extents.max()
        own = min(tolerances[avoided].max(), ROUNDING * abs(lamp).max())
        step = STEP * float(least + (rounding or own))
        solids, sides = triangles[outward != 0] - shift, (leaves[:, None] * normals)[leaves != 0]
        shift += step * _way_out(solids, normals[avoided], normals[~avoided], sides, step)
    return np.append(lamp + shift, 1.0)


def _way_out(solids: Floats, normals: Floats, sheets: Floats, sides: Floats, step: float) -> Floats:
    """The direction that goes to the most of the `sides` that the light shines to.

    Among those it leaves the most solids, then stays in the most sheets, then clears the `normals`.
    """
    # Try sums and differences of the normals, and the same slid into the sheets.
    axes = np.vstack([normals, sheets])
    axes = axes[~np.tril(abs(axes @ axes.T) > 0.999, -1).any(axis=1)][:4]  # each plane once
    ways = np.array(list(product((1, 0, -1), repeat=len(axes)))) @ axes
    ways = np.vstack([ways, normals.mean(axis=0) * (len(axes) > 3)])  # for the tip of a cone
    ways = np.vstack([ways, ways - ways @ np.linalg.pinv(sheets, 1e-2) @ sheets])
    ways = unit_rows(ways[np.linalg.norm(ways, axis=1) > 1e-3])

    # The solid angle of the faces says how many solids a place is in. Those that do not touch the lamp look
    # the same from all these places, so they can be left out.
    slopes = ways @ normals.T
    in_plane = abs(ways @ _normals(solids).T) < 1e-3
    angles = solid_angles(solids - step * ways[:, None, None]) * ~in_plane
    depths = angles.sum(axis=1) / (4 * np.pi)
    wrong_sides = (ways @ sides.T < 1e-3).sum(axis=1)
    depths[wrong_sides > wrong_sides.min()] = np.inf
    left_sheets = (abs(ways @ sheets.T) > 1e-3).sum(axis=1)
    clearances = abs(slopes).min(axis=1).round(1)
    order = np.lexsort([-slopes.sum(axis=1), -clearances, left_sheets, depths > depths.min() + 0.05])
    return ways[int(order[0]), :]


class _Contacts(NamedTuple):
    faces: Ints
    triangles: Floats  # in the world, measured from the lamp
    tolerances: Floats


def _contacts(mesh: PlacedMesh, lamp: Floats, closeness: float) -> _Contacts | None:
    """The faces that the lamp lies on: within `tolerance`, or within this share of their size."""
    points, topology, transform, size = mesh
    linear, offset = transform[:3, :3], lamp - transform[:3, 3]
    if np.linalg.det(linear):
        inverse = np.linalg.inv(linear)
        margin = MOST_ROUNDING * size * abs(inverse).sum(axis=1)
        box = inverse @ offset + np.array([-margin, margin])
        near = np.flatnonzero(faces_overlap(points, topology.faces, box))
    else:
        near = np.arange(len(topology.faces))
    if not len(near):
        return None

    own = points[topology.faces[near]]
    triangles = own @ linear.T - offset
    sides = np.roll(triangles, -1, axis=1) - triangles
    normals = _normals(triangles)[:, None]
    # The lamp must be in the face's plane, and on the inner side of its three edges.
    directions = np.hstack([normals, unit_rows(np.cross(normals, sides))])
    distances = np.vecdot(directions, triangles[:, [0, 0, 1, 2]])
    distances[:, 0] = abs(distances[:, 0])

    # Each coordinate is rounded in proportion to the numbers that it was made from.
    coordinates = (abs(own) @ abs(linear).T).max(axis=1, keepdims=True) + abs(transform[:3, 3])
    face_sizes = abs(sides).max(axis=(1, 2))[:, None]
    allowed = tolerance(np.vecdot(abs(directions), coordinates), abs(lamp).max(), face_sizes, size)
    allowed = np.maximum(allowed, closeness * _extents(triangles)[:, None])
    on = normals.any(axis=(1, 2)) & (distances <= allowed).all(axis=1)
    return _Contacts(near[on], triangles[on], allowed[on, 0]) if on.any() else None


class _Shells(NamedTuple):
    """The closed surfaces in a mesh. The first three fields have an entry for each face."""

    shell_of: Ints
    solid: Bools  # whether it is part of a shell that has a volume
    outward: Ints  # +1 if its front is outside, -1 if its back is; 0 on a sheet or between solids
    wound_inwards: Bools  # for each shell, as it was given


_SHELLS: "WeakKeyDictionary[Topology, _Shells]" = WeakKeyDictionary()


def _solid_sides(mesh: PlacedMesh, faces: Ints, camera: Floats | None) -> tuple[Bools, Ints]:
    """`solid` and `outward` for these faces, in the world. A room's walls have their outside in the room."""
    points, topology, transform, _ = mesh
    if topology not in _SHELLS:
        _SHELLS[topology] = _find_shells(topology)
    shells = _SHELLS[topology]
    handedness = int(np.sign(np.linalg.det(transform[:3, :3])))  # 0 if it is squashed into a sheet
    rooms = shells.wound_inwards
    if camera is not None and handedness:
        local = np.linalg.solve(transform[:3, :3], camera - transform[:3, 3])
        angles = solid_angles(points[topology.faces] - local) * shells.outward
        if underfoot := _contacts(mesh, camera, 2 * EDGE_ON_LAMP):
            angles[underfoot.faces] = 0  # a camera on a wall is not inside, however it is rounded
        rooms = rooms | (np.bincount(shells.shell_of, angles, len(rooms)) > 0.99 * 4 * np.pi)
    outward = handedness * shells.outward[faces] * np.where(rooms[shells.shell_of[faces]], -1, 1)
    return shells.solid[faces] & bool(handedness), outward


def _find_shells(topology: Topology) -> _Shells:
    # A closed component is a shell, however its faces were wound.
    shell_of = topology.component_of.astype(np.int64)
    solid = topology.closed_components[shell_of]
    outward, turned_over = solid.astype(np.int64), np.bincount(shell_of, ~topology.flipped) == 0

    # Solids that share an edge, as voxels do, are not closed components. But as given, their edges cancel.
    if not solid.all():
        faces = topology.welded_index[topology.given_faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        copy_of = distinct_rows(np.sort(faces, axis=1))[1]  # `topology.faces` has each face only once
        groups = _closed_groups(faces)
        shared = (groups >= 0) & ~solid[copy_of]
        faces, copy_of, groups = faces[shared], copy_of[shared], groups[shared]
        shell_of[copy_of], solid[copy_of] = len(turned_over) + groups, True
        np.add.at(outward, copy_of, parity(faces) * parity(topology.faces[copy_of]))

    # The sign of a shell's volume says which way it is wound. With no volume, it is a sheet with two sides.
    a, b, c = topology.rest_points[topology.faces.T]
    normals = np.cross(b - a, c - a)
    middles = np.empty((shell_of.max() + 1, 3))
    middles[shell_of] = a  # any corner of each shell, to keep the numbers small
    volumes = np.bincount(shell_of, outward * np.vecdot(normals, a - middles[shell_of]))
    areas = np.bincount(shell_of, np.linalg.norm(normals, axis=1))
    signs = np.sign(volumes).astype(np.int64) * (abs(volumes) > EDGE_ON_LAMP * areas**1.5)
    wound_inwards = np.append(turned_over, signs[len(turned_over) :] < 0)
    return _Shells(shell_of, solid & (signs != 0)[shell_of], outward * signs[shell_of], wound_inwards)


def _closed_groups(faces: Ints) -> Ints:
    """For each face, the number of the closed surface that it is part of, or -1."""
    _, edge_of, rises = half_edges(faces)
    face_of, uses = np.arange(len(edge_of)) // 3, np.bincount(edge_of)[edge_of]

    def joined_by(sides: Bools) -> Ints:
        links = np.column_stack([face_of[sides], len(faces) + edge_of[sides]])
        return linked_groups(links, len(faces) + len(edge_of))[: len(faces)]

    def is_open(groups: Ints) -> Bools:
        """A group is closed if it runs along each edge as often one way as the other."""
        pairs = distinct_rows(np.column_stack([groups[face_of], edge_of]))[1]
        return np.isin(groups, groups[face_of[np.bincount(pairs, 2.0 * rises - 1)[pairs] != 0]])

    # Cut the mesh at each edge that has more than two faces. A piece that is closed stays by itself. So does
    # one that has a border, such as an awning on a wall. The others are joined again.
    pieces = joined_by(uses == 2)
    rejoined = is_open(pieces) & ~np.isin(pieces, pieces[face_of[uses == 1]])
    groups = joined_by((uses == 2) | rejoined[face_of])
    return np.where(is_open(groups), -1, groups)


def _normals(triangles: Floats) -> Floats:
    return unit_rows(face_normals(triangles))


def _extents(triangles: Floats) -> Floats:
    """An upper bound on each triangle's size, as `facing` measures it."""
    extents: Floats = 3 * abs(triangles).sum(axis=2).max(axis=1)
    return extents
