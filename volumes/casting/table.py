"""Every instance of every mesh in a scene as one table, so that a light costs one kernel call.

A `CasterTable` says which mesh each row has. A `Placement` of it says where the rows are at one moment.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from volumes.arguments import finite_array
from volumes.arrays import Bools, Floats, Ints
from volumes.casting.contact import PlacedMesh, may_touch, off_surfaces
from volumes.casting.rigid import Rigid
from volumes.casting.silhouettes.plane_tree import NO_TREE, PlaneTree
from volumes.casting.solids import Solids
from volumes.compiling import inlined, kernel
from volumes.errors import InputError
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.mesh.skinning import NOT_POSED, Motion, Posed, Skinner, pose_all
from volumes.geometry.mesh.topology import Mesh
from volumes.geometry.pool import Pool, part
from volumes.geometry.transforms import transformed
from volumes.geometry.vectors import cross, dot, point, taxicab


class Prepared:
    """A rigid or deforming mesh, with the arrays that the kernels need of it."""

    def __init__(self, source: Rigid | Skinner) -> None:
        self.source, self.topology = source, source.topology
        closed = self.topology.closed_components
        if isinstance(source, Rigid):
            self.bounds, solids, tree = source.bounds, source.solids, source.tree
        else:  # any pose may pass through itself, so none is taken for a solid
            self.bounds = np.array([source.points.min(axis=0), source.points.max(axis=0)])
            solids, tree = Solids(np.zeros_like(closed), np.zeros((len(closed), 2, 3))), NO_TREE
        *adjacency, plain_edges = self.topology.mesh
        numbers = np.array([plain_edges, *tree.sphere], float)
        self.record = source.points, *adjacency, *tree[:3], numbers, closed, *solids, self.topology.used


class CasterTable:
    """`counts[i]` rows for each of `meshes`, in order. It shares the arrays of an `earlier` table."""

    def __init__(
        self, meshes: Sequence[Prepared], counts: Sequence[int], earlier: "CasterTable | None" = None
    ) -> None:
        self.meshes, self.counts = meshes, np.array(counts, np.int64)
        self.entry_of = np.arange(len(meshes)).repeat(self.counts)  # the row's place in `meshes`
        self.pool: Pool = (earlier.pool if earlier else Pool()).holding(meshes)
        self.mesh_of = self.pool.numbers(meshes)[self.entry_of]  # and in the pool
        self.face_counts = np.array([len(mesh.topology.faces) for mesh in meshes], int)[self.entry_of]
        self.rest_bounds = np.reshape([mesh.bounds for mesh in meshes], (-1, 2, 3))[self.entry_of]
        self.skinners = {i: mesh.source for i, mesh in enumerate(meshes) if isinstance(mesh.source, Skinner)}
        self._rigs: Pool = (earlier._rigs if earlier else Pool()).holding(list(self.skinners.values()))
        self._rig_numbers = self._rigs.numbers(list(self.skinners.values()))

    def __len__(self) -> int:
        return len(self.entry_of)

    def pose(self, motions: Sequence[Motion]) -> tuple[Posed, Ints]:
        """From a motion for each of `skinners`: all the poses, and each row's, or -1 if it is rigid."""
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


Packed: TypeAlias = tuple[Any, ...]


class Placement:
    """The rows of a `table` under (n, 4, 4) `transforms`, with a motion for each deforming mesh.

    Each row has an oriented box, with its middle in `centres` and three half sides in `axes`, and an AABB in
    `bounds`. `moved_at` is a counter that rises when the row differs from the `earlier` placement's.
    """

    def __init__(
        self,
        table: CasterTable,
        transforms: Floats,
        motions: Sequence[Motion] = (),
        earlier: "Placement | None" = None,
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
            reposed[list(table.skinners)] = [
                a != b for a, b in zip(earlier._motions, self._motions, strict=True)
            ]
            moved = (transforms != earlier.transforms).reshape(-1, 16).any(axis=1) | reposed[table.entry_of]
            self.moved_at = np.where(moved, earlier.moved_at.max(initial=0) + 1, earlier.moved_at)

        self.local_bounds = table.rest_bounds
        if motions:
            self.local_bounds = table.rest_bounds.copy()
            self.local_bounds[self.pose_of >= 0] = self.posed.bounds[self.pose_of[self.pose_of >= 0]]
        boxes = _boxes(self.transforms, self.local_bounds)
        self.centres, self.axes, self.bounds, self.mirrored, self.has_area = boxes

    def __len__(self) -> int:
        return len(self.transforms)

    @cached_property
    def packed(self) -> Packed:
        """What `caster_at` and `points_at` take, inside a kernel."""
        pool, posed = self.table.pool, self.posed
        return pool.arrays, pool.starts, self.table.mesh_of, posed.points, posed.starts, self.pose_of

    @cached_property
    def corners(self) -> Floats:
        """(n, 8, 3): those of each oriented box."""
        return transformed(self.transforms, aabb_corners(self.local_bounds))

    def mesh(self, row: int) -> Prepared:
        mesh: Prepared = self.table.meshes[self.table.entry_of[row]]
        return mesh

    def points(self, row: int) -> Floats:
        """A row's welded vertices as posed, in its own space."""
        pose, starts = self.pose_of[row], self.posed.starts
        return (
            self.mesh(row).source.points if pose < 0 else self.posed.points[starts[pose] : starts[pose + 1]]
        )

    def world_points(self, rows: Ints) -> tuple[Floats, Ints]:
        """The welded vertices of these rows in the world, end to end, and where each row's start."""
        meshes, pooled = self.table.mesh_of[rows], self.table.pool.starts
        if not len(rows):
            return np.empty((0, 3)), np.zeros(1, np.int64)
        starts = np.append(0, (pooled[meshes + 1, 0] - pooled[meshes, 0]).cumsum())
        return _world_points(self.packed, self.transforms, rows, starts), starts

    def placed(self, row: int) -> PlacedMesh:
        size = float(np.ptp(self.bounds[row], axis=0).max())
        return PlacedMesh(self.points(row), self.mesh(row).topology, self.transforms[row], size)

    def off_surfaces(self, light: Floats, rows: Bools, rounding: float | None = None) -> Floats:
        """The homogeneous light, moved off any of these rows that it touches."""
        near = np.flatnonzero(rows & may_touch(self.bounds, light))
        return off_surfaces(light, map(self.placed, near.tolist()), rounding)

    def stamp(self, rows: Ints) -> object:
        """Equal for as long as these rows stay as they are."""
        return self.table, rows.tobytes(), self.moved_at[rows].max(initial=0)


class Row(NamedTuple):
    """One row of a table, inside a kernel."""

    mesh: Mesh
    tree: PlaneTree
    closed: Bools  # for each connected component
    solids: Solids
    used: Ints


@inlined
def points_at(packed: Packed, row: int) -> Any:
    arrays, starts, mesh_of, posed, pose_starts, pose_of = packed
    if pose_of[row] < 0:
        return part(arrays[0], starts, mesh_of[row], 0)
    return posed[pose_starts[pose_of[row]] : pose_starts[pose_of[row] + 1]]


@inlined
def caster_at(packed: Packed, row: int) -> Row:
    """Unpacks `Prepared.record`."""
    a, s, i = packed[0], packed[1], packed[2][row]
    numbers = part(a[10], s, i, 10)
    faces, edges = (part(a[1], s, i, 1), part(a[2], s, i, 2)), (part(a[3], s, i, 3), part(a[4], s, i, 4))
    mesh = Mesh(*faces, *edges, part(a[5], s, i, 5), part(a[6], s, i, 6), int(numbers[0]))
    sphere = numbers[1], numbers[2], numbers[3], numbers[4]
    tree = PlaneTree(part(a[7], s, i, 7), part(a[8], s, i, 8), part(a[9], s, i, 9), sphere)
    solids = Solids(part(a[12], s, i, 12), part(a[13], s, i, 13))
    return Row(mesh, tree, part(a[11], s, i, 11), solids, part(a[14], s, i, 14))


@kernel
def _world_points(packed: Packed, transforms: Any, rows: Any, starts: Any) -> Floats:
    world = np.empty((starts[-1], 3))
    for i in range(len(rows)):
        points, m = points_at(packed, rows[i]), transforms[rows[i]]
        for v in range(len(points)):
            for k in range(3):
                world[starts[i] + v, k] = dot(point(m, k), point(points, v)) + m[k, 3]
    return world


@kernel
def _boxes(transforms: Any, local: Any) -> tuple[Floats, Floats, Floats, Bools, Bools]:
    count = len(transforms)
    centres, axes, bounds = np.empty((count, 3)), np.empty((count, 3, 3)), np.empty((count, 2, 3))
    mirrored, has_area = np.empty(count, np.bool_), np.empty(count, np.bool_)
    for row in range(count):
        m, box = transforms[row], local[row]
        for k in range(3):
            low = high = m[k, 3]
            for side in range(3):
                first, second = m[k, side] * box[0, side], m[k, side] * box[1, side]
                low, high = low + min(first, second), high + max(first, second)
                axes[row, side, k] = (second - first) / 2
            bounds[row, 0, k], bounds[row, 1, k], centres[row, k] = low, high, (low + high) / 2
        x, y, z = point(axes[row], 0), point(axes[row], 1), point(axes[row], 2)
        has_area[row] = taxicab(cross(x, y)) + taxicab(cross(y, z)) + taxicab(cross(z, x)) > 0
        mirrored[row] = dot(point(m, 0), cross(point(m, 1), point(m, 2))) < 0
    return centres, axes, bounds, mirrored, has_area
