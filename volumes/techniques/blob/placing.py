"""Finding the ground that each blob lies on, where on it the blob goes, and how dark it is."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import aabb_diagonals
from volumes.geometry.rays import BoxTree, TriangleTree
from volumes.geometry.transforms import unit_rows
from volumes.techniques.blob.bodies import Bodies, widths

LARGER = 1.2  # ground is this many times the size of what it carries, unless it is a slab
SLAB = 0.2  # the most height of a slab, such as a tile, for its width
LIFT = 0.005  # of the caster's size, for a sprite to win the depth test against level ground
STEEPEST = 0.4  # the cosine of the steepest face that is ground, and not a wall or a blade of grass
LYING = 0.1, 0.2  # height / radius, over which the blob fades in: a flat caster, such as a rug, has none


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
            self._boxes = BoxTree(bounds)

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
    triangles = table.device.keep(("ground", shape), lambda: TriangleTree(shape.vertices[shape.faces]))
    used, which = np.unique(rows, return_inverse=True)
    inverses = np.linalg.pinv(transforms[used, :3, :3])[which]
    offsets = starts - transforms[rows, :3, 3]
    local = (np.einsum("nij,nj->ni", inverses, vectors) for vectors in (offsets, directions))
    rays, distances, normals = triangles.hits(*local)
    normals = np.einsum("nji,nj->ni", inverses[rays], normals)
    return rays, distances, unit_rows(normals)


class Spots(NamedTuple):
    """Where the ray through each body's centre meets the ground."""

    bodies: Bodies
    directions: Floats
    distances: Floats
    normals: Floats
    strengths: Floats


def find_spots(bodies: Bodies, ground: Ground, source: Floats, up: Floats, fade: float) -> Spots:
    """Casts each body away from the homogeneous `source`. Those that meet no ground are left out."""
    away = source[3] * bodies.centres - source[:3]
    if source[3]:  # a body that holds the lamp, such as a lantern, casts no blob
        clear = np.linalg.norm(bodies.ellipsoids.squeezed(away), axis=1) > 1.05
        bodies, away = bodies.only(clear), away[clear]
    directions = unit_rows(away)
    steepest = STEEPEST if np.array_equal(source, (*up, 0)) else 0
    distances, normals = _meet(bodies, ground, directions, steepest)

    # Where the ray runs off the edge of the ground, part of the shadow may not: so extend the ground beneath.
    if not steepest and (missed := np.isinf(distances)).any():
        down = np.tile(-up, (missed.sum(), 1))
        drops, normals[missed] = _meet(bodies.only(missed), ground, down, STEEPEST)
        slants = -np.vecdot(normals[missed], directions[missed])
        heights = drops * (normals[missed] @ up)
        distances[missed] = np.divide(heights, slants, out=np.full(len(drops), np.inf), where=slants > 0)

    met = np.isfinite(distances)
    heights = np.where(met, distances, 0) * -np.vecdot(normals, directions)
    thickness = bodies.ellipsoids.reach(normals)
    strengths = np.clip(1 - (heights - thickness) / (fade * bodies.sizes), 0, 1)
    strengths *= met * np.interp((heights + thickness) / bodies.ellipsoids.radii, LYING, (0, 1))
    seen = strengths > 0
    if source[3]:  # the lamp must be above the sprite
        seen &= heights - np.vecdot(normals, away) > LIFT * bodies.sizes * 2
    return Spots(bodies.only(seen), directions[seen], distances[seen], normals[seen], strengths[seen])


def _meet(bodies: Bodies, ground: Ground, directions: Floats, least_cosine: float) -> tuple[Floats, Floats]:
    """Distances are from the centre. The ray starts before it, since a caster may be half buried."""
    back = 0.7 * bodies.ellipsoids.reach(directions)
    starts = bodies.centres - back[:, None] * directions
    distances, normals = ground.meet(
        starts, directions, bodies.bounds, bodies.diagonals, least_cosine=least_cosine
    )
    return distances - back, normals
