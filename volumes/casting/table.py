"""Every instance of every mesh in a scene as one table, so that a light costs one kernel call.

A `CasterTable` says which mesh each row has. A `RowPlacement` of it says where the rows are at one moment.
"""

import math
import operator
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from volumes.arguments import finite_array
from volumes.arrays import Bools, Floats, Ints
from volumes.casting.blocking import Blocker
from volumes.casting.contact import PlacedMesh
from volumes.casting.mesh import CasterMesh
from volumes.casting.silhouettes.plane_tree import PlaneTree
from volumes.casting.solids import Solids
from volumes.compiling import each, inlined, kernel
from volumes.errors import InputError
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.mesh.skinning import NOT_POSED, Motion, Posed, Rigs, pose_all
from volumes.geometry.mesh.topology import Mesh
from volumes.geometry.pool import Pool, Ragged, part, ragged
from volumes.geometry.rays import BoxTree
from volumes.geometry.transforms import transformed
from volumes.geometry.vectors import cross, dot, point, taxicab


class PooledMeshes(NamedTuple):
    """The `arrays` of every mesh. `row_of` takes one mesh out again."""

    points: Ragged
    used: Ragged
    faces: Ragged
    component_of: Ragged
    edges: Ragged
    edge_starts: Ragged
    edge_faces: Ragged
    edge_directions: Ragged
    plain_edges: Ragged
    closed: Ragged
    solids: Ragged
    solid_bounds: Ragged
    tree_boxes: Ragged
    tree_edges: Ragged
    tree_planes: Ragged
    tree_sphere: Ragged


class Rows(NamedTuple):
    """All rows of a placement, as kernels take them."""

    meshes: PooledMeshes
    mesh_of: Ints
    poses: Ragged
    pose_of: Ints  # -1 for a row with no skinner
    transforms: Floats
    local_bounds: Floats
    mirrored: Bools


class Row(NamedTuple):
    """One row, inside a kernel."""

    points: Floats  # welded and posed, in its own space
    used: Ints  # the points that some face uses
    mesh: Mesh
    tree: PlaneTree
    closed: Bools  # for each connected component
    solids: Solids


class CasterTable:
    """`counts[i]` rows for each of `meshes`, in order. It shares the arrays of an `earlier` table."""

    def __init__(
        self, meshes: Sequence[CasterMesh], counts: Sequence[int], earlier: "CasterTable | None" = None
    ) -> None:
        self.meshes, self.counts = meshes, np.array(counts, np.int64)
        self.entry_of = np.arange(len(meshes)).repeat(self.counts)  # the row's place in `meshes`
        self.pool: Pool[PooledMeshes] = (earlier.pool if earlier else Pool(PooledMeshes)).holding(meshes)
        self.mesh_of = self.pool.numbers(meshes)[self.entry_of]  # its mesh's number in the pool
        self.face_counts = np.array([len(mesh.topology.faces) for mesh in meshes], int)[self.entry_of]
        self.rest_bounds = np.reshape([mesh.bounds for mesh in meshes], (-1, 2, 3))[self.entry_of]
        self.deforms = np.array([mesh.deforms for mesh in meshes], bool)[self.entry_of]
        self.skinners = {entry: mesh.skinner for entry, mesh in enumerate(meshes) if mesh.skinner}
        self._rigs: Pool[Rigs] = (earlier._rigs if earlier else Pool(Rigs)).holding([*self.skinners.values()])
        self._rig_numbers = self._rigs.numbers([*self.skinners.values()])

    def __len__(self) -> int:
        return len(self.entry_of)

    def pose(self, motions: Sequence[Motion]) -> tuple[Posed, Ints]:
        """Takes a motion for each of `skinners`. Returns the poses, and each row's pose number or -1."""
        if not motions:
            return NOT_POSED, np.full(len(self), -1)
        poses = np.zeros(len(self.meshes), np.int64)
        poses[list(self.skinners)] = [len(motion.blend) for motion in motions]
        for entry in self.skinners:
            if poses[entry] not in (1, self.counts[entry]):
                raise InputError(
                    f"joint_matrices and morph_weights must hold one pose, or one for each instance, "
                    f"not {poses[entry]} poses for {self.counts[entry]} instances"
                )
        # The instances of an object have a pose each, or share one.
        instance = np.arange(len(self)) - (self.counts.cumsum() - self.counts)[self.entry_of]
        pose_of = (poses.cumsum() - poses)[self.entry_of] + instance * (poses > 1)[self.entry_of]
        pose_of[poses[self.entry_of] == 0] = -1
        return pose_all(self._rigs, self._rig_numbers, motions), pose_of


class RowPlacement:
    """The rows of a `table` under (n, 4, 4) `transforms`, with a motion for each deforming mesh.

    Each row has an oriented box, with its middle in `centres` and three half sides in `axes`, and an AABB in
    `bounds`. `moved_at` is a counter that rises when the row differs from the `earlier` placement's.
    """

    def __init__(
        self,
        table: CasterTable,
        transforms: Floats,
        motions: Sequence[Motion] = (),
        earlier: "RowPlacement | None" = None,
    ) -> None:
        self.table, self.transforms = table, finite_array(transforms, "Object transform", (len(table), 4, 4))
        self._motions = [motion.stamp for motion in motions]
        self.posed: Posed
        self.pose_of: Ints
        self.moved_at: Ints = np.zeros(len(table), np.int64)
        if earlier is None or earlier.table is not table:
            self.posed, self.pose_of = table.pose(motions)
        else:
            same = earlier._motions == self._motions
            self.posed, self.pose_of = (earlier.posed, earlier.pose_of) if same else table.pose(motions)
            reposed = np.zeros(len(table.meshes), bool)
            reposed[list(table.skinners)] = list(map(operator.ne, earlier._motions, self._motions))
            moved = (transforms != earlier.transforms).reshape(-1, 16).any(axis=1) | reposed[table.entry_of]
            self.moved_at = np.where(moved, earlier.moved_at.max(initial=0) + 1, earlier.moved_at)

        self.local_bounds = table.rest_bounds
        if motions:
            self.local_bounds = table.rest_bounds.copy()
            self.local_bounds[self.pose_of >= 0] = self.posed.bounds[self.pose_of[self.pose_of >= 0]]
        boxes = boxes_of(self.transforms, self.local_bounds)
        self.centres, self.axes, self.bounds, self.mirrored, self.has_area = boxes
        self._posed_blockers: dict[int, Blocker] = {}

    def __len__(self) -> int:
        return len(self.transforms)

    @cached_property
    def packed(self) -> Rows:
        table, placing = self.table, (self.transforms, self.local_bounds, self.mirrored)
        return Rows(table.pool.arrays, table.mesh_of, self.posed.points, self.pose_of, *placing)

    @cached_property
    def box_tree(self) -> BoxTree:
        return BoxTree(self.bounds)

    @cached_property
    def corners(self) -> Floats:
        """(n, 8, 3): the corners of each oriented box."""
        return transformed(self.transforms, aabb_corners(self.local_bounds))

    def mesh(self, row: int) -> CasterMesh:
        mesh: CasterMesh = self.table.meshes[self.table.entry_of[row]]
        return mesh

    def points(self, row: int) -> Floats:
        """A row's welded vertices as posed, in its own space."""
        return points_of(self.packed, row)

    def world_points(self, rows: Ints) -> Ragged:
        """The welded vertices of each of these rows, in the world."""
        if not len(rows):
            return NOT_POSED.points
        sizes = self.packed.meshes.points.sizes(self.table.mesh_of[rows])
        world = ragged(np.empty((sizes.sum(), 3)), sizes)
        _place_points(self.packed, rows, world)
        return world

    def placed(self, row: int) -> PlacedMesh:
        size = float(np.ptp(self.bounds[row], axis=0).max())
        return PlacedMesh(self.points(row), self.mesh(row).topology, self.transforms[row], size)

    def blocker(self, row: int) -> Blocker:
        if (pose := self.pose_of[row]) < 0:
            return self.mesh(row).blocker
        if pose not in self._posed_blockers:
            self._posed_blockers[pose] = Blocker(self.points(row), self.mesh(row).topology.faces)
        return self._posed_blockers[pose]

    def stamp(self, rows: Ints) -> object:
        """Equal for as long as these rows stay as they are."""
        return self.table, rows.tobytes(), self.moved_at[rows].max(initial=0)


@inlined
def points_of(rows: Rows, row: int) -> Floats:
    if rows.pose_of[row] < 0:
        return part(rows.meshes.points, rows.mesh_of[row])
    return part(rows.poses, rows.pose_of[row])


@inlined
def row_of(rows: Rows, row: int) -> Row:
    pool, i = rows.meshes, rows.mesh_of[row]
    mesh = Mesh(
        part(pool.faces, i),
        part(pool.component_of, i),
        part(pool.edges, i),
        part(pool.edge_starts, i),
        part(pool.edge_faces, i),
        part(pool.edge_directions, i),
        pool.plain_edges.values[i],
    )
    x, y, z, radius = part(pool.tree_sphere, i)
    boxes, edges, planes = part(pool.tree_boxes, i), part(pool.tree_edges, i), part(pool.tree_planes, i)
    tree = PlaneTree(boxes, edges, planes, (x, y, z, radius))
    solids = Solids(part(pool.solids, i), part(pool.solid_bounds, i))
    return Row(points_of(rows, row), part(pool.used, i), mesh, tree, part(pool.closed, i), solids)


@kernel(small=math.inf)
def _place_points(rows: Rows, chosen: Ints, world: Ragged) -> None:
    for i in range(len(chosen)):
        points, matrix, placed = points_of(rows, chosen[i]), rows.transforms[chosen[i]], part(world, i)
        for vertex in each(len(points)):
            for k in range(3):
                placed[vertex, k] = dot(point(matrix, k), point(points, vertex)) + matrix[k, 3]


@kernel
def boxes_of(transforms: Floats, local: Floats) -> tuple[Floats, Floats, Floats, Bools, Bools]:
    """What `RowPlacement` holds of each row's box, from its `local` bounds."""
    count = len(transforms)
    centres, axes, bounds = np.empty((count, 3)), np.empty((count, 3, 3)), np.empty((count, 2, 3))
    mirrored, has_area = np.empty(count, np.bool_), np.empty(count, np.bool_)
    for row in range(count):
        m, box = transforms[row], local[row]
        # Along each axis of the world, each side of the box adds its lesser and its greater end.
        for k in range(3):
            low = high = m[k, 3]
            for side in range(3):
                first, second = m[k, side] * box[0, side], m[k, side] * box[1, side]
                low, high = low + min(first, second), high + max(first, second)
                axes[row, side, k] = (second - first) / 2
            bounds[row, 0, k], bounds[row, 1, k], centres[row, k] = low, high, (low + high) / 2
        # A box that is squashed to a line has no area, and a negative determinant mirrors.
        x, y, z = point(axes[row], 0), point(axes[row], 1), point(axes[row], 2)
        has_area[row] = taxicab(cross(x, y)) + taxicab(cross(y, z)) + taxicab(cross(z, x)) > 0
        mirrored[row] = dot(point(m, 0), cross(point(m, 1), point(m, 2))) < 0
    return centres, axes, bounds, mirrored, has_area
