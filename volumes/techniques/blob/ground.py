"""Finding the ground that a blob lies on."""

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import aabb_diagonals
from volumes.geometry.rays import Boxes, Triangles

LARGER = 1.2  # ground is this many times the size of what it carries, unless it is a slab
SLAB = 0.2  # the most height of a slab, such as a tile, for its width


def widths(bounds: Floats, up: Floats) -> Floats:
    """The horizontal diagonal of (..., 2, 3) boxes."""
    level: Floats = np.linalg.norm((bounds[..., 1, :] - bounds[..., 0, :]) * np.sqrt(abs(1 - up**2)), axis=-1)
    return level


class Ground:
    """The rigid, solid receivers. Rays pass through characters, cut-out leaves and small things."""

    def __init__(self, table: SceneTable, receivers: Bools, up: Floats) -> None:
        self._table = table
        self._rows = np.flatnonzero(receivers & ~table.masked & (table.placement.pose_of < 0))
        if len(self._rows):
            self._bounds = bounds = table.bounds[self._rows]
            slabs = (bounds[:, 1] - bounds[:, 0]) @ abs(up) < SLAB * widths(bounds, up)
            sizes = aabb_diagonals(table.placement.corners[self._rows])
            self._carries = np.where(slabs, np.inf, sizes / LARGER)
            self._boxes = Boxes(bounds)

    def meet(
        self, starts: Floats, directions: Floats, boxes: Floats, sizes: Floats, *, least_cosine: float = 0
    ) -> tuple[Floats, Floats]:
        """Each unit ray's distance to the ground, infinite for a miss, and the normal that faces it there.

        `boxes` and `sizes` are the AABB and diagonal of the ray's own caster. Faces that the ray meets at
        less than `least_cosine` are passed through.
        """
        distances, normals = np.full(len(starts), np.inf), -directions
        if not len(self._rows):
            return distances, normals
        rays, instances = self._boxes.pierced(starts, directions)
        apart = (boxes[rays] != self._bounds[instances]).any(axis=(1, 2))
        suited = apart & (sizes[rays] < self._carries[instances])
        rays, rows = rays[suited], self._rows[instances[suited]]
        meshes = self._table.placement.table.mesh_of[rows]
        for mesh in np.unique(meshes):
            own = rays[meshes == mesh]
            pairs, along, facing = _hits(self._table, rows[meshes == mesh], starts[own], directions[own])
            hit = own[pairs]
            cosines = -np.vecdot(facing, directions[hit])
            along[abs(cosines) <= least_cosine] = np.inf
            np.minimum.at(distances, hit, along)
            first = (along == distances[hit]) & np.isfinite(along)
            normals[hit[first]] = (facing * np.sign(cosines)[:, None])[first]
        return distances, normals


def _hits(table: SceneTable, rows: Ints, starts: Floats, directions: Floats) -> tuple[Ints, Floats, Floats]:
    """Rays are taken into each instance's own frame, so one tree serves however the ground moves."""
    shape, transforms = table.shape(rows[0]), table.placement.transforms
    triangles = table.device.keep(("ground", shape), lambda: Triangles(shape.vertices[shape.faces]))
    used, which = np.unique(rows, return_inverse=True)
    inverses = np.linalg.pinv(transforms[used, :3, :3])[which]
    offsets = starts - transforms[rows, :3, 3]
    local = (np.einsum("nij,nj->ni", inverses, vectors) for vectors in (offsets, directions))
    rays, distances, normals = triangles.hits(*local)
    normals = np.einsum("nji,nj->ni", inverses[rays], normals)
    return rays, distances, normals / np.linalg.norm(normals, axis=1, keepdims=True)
