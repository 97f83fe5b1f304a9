"""Rays among some rows of the scene's table, through Embree (Wald et al. 2014)."""

from collections.abc import Callable

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.opacity import crossings
from volumes.casting.silhouettes.definition import EDGE_ON, EDGE_ON_LAMP
from volumes.errors import GraphicsError
from volumes.frame.table import SceneTable
from volumes.geometry.rays import rays_triangles
from volumes.geometry.transforms import face_normals, unit_rows

MOST_CROSSINGS = 64  # holes and panes that one ray passes through
CLOSE = 1e-4  # of the casters' size: from a lamp nearer than this, float32 blurs a face's edges
MOST_CLOSE = 16


class Tracer:
    """Works in float32 from `centre`, but finds each hit on its triangle's plane in float64."""

    def __init__(self, table: SceneTable, rows: Ints) -> None:
        try:
            from embreex import mesh_construction, rtcore_scene
        except ImportError:
            raise GraphicsError(
                'ray tracing needs embreex: pip install "shadow-volumes[raytrace]" '
                "(where it has no wheel, install Embree first)"
            ) from None

        self._table, self._rows = table, rows
        triangles, self._starts = table.triangles(rows)
        self._row_of = rows.repeat(np.diff(self._starts))
        least, most = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
        self.centre, self.size = (least + most) / 2, float(np.linalg.norm(most - least)) or 1.0
        self._triangles = (triangles - self.centre) / self.size
        self._normals = unit_rows(face_normals(self._triangles))
        self._offsets = np.einsum("ij,ij->i", self._normals, self._triangles[:, 0])
        self._scene = rtcore_scene.EmbreeScene(robust=True)
        mesh_construction.TriangleMesh(self._scene, self._triangles.astype(np.float32))

    def first_seen(self, starts: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """Each ray's steps to a surface that a camera shows, or infinity, and the normal facing it."""
        table = self._table

        def passes(rays: Ints, faces: Ints, points: Floats, along: Floats) -> Bools:
            rows = self._row_of[faces]
            backwards = np.vecdot(self._normals[faces], directions[rays]) > 0
            from_behind = backwards != table.placement.mirrored[rows]
            return np.asarray((from_behind & ~table.double_sided[rows]) | self._crossings(faces, points)[0])

        return self._trace(starts, directions, passes)

    def transmittance(
        self, starts: Floats, directions: Floats, w: float, skipped: Ints | None = None
    ) -> Floats:
        """(n, 3): the share of light that gets along each ray, which ends after one step if `w` is 1."""
        shares, end = np.ones((len(starts), 3)), 1 if w else np.inf

        def passes(rays: Ints, faces: Ints, points: Floats, along: Floats) -> Bools:
            before = along < end
            crossed = before & ~self._edge_on(faces, directions[rays] * (1 - w * along)[:, None], w)
            if skipped is not None:
                crossed &= ~np.isin(faces, skipped)
            shares[rays[crossed]] *= self._crossings(faces[crossed], points[crossed])[1]
            return np.asarray(before & shares[rays].any(axis=1))

        self._trace(starts, directions, passes)
        return shares

    def from_lamp(self, starts: Floats, lamp: Floats) -> Floats:
        """The same for rays to one point. Faces that are too close to it for Embree are tested in float64."""
        centre = (lamp - self.centre) / self.size
        heights = self._normals @ centre - self._offsets
        close = np.flatnonzero((abs(heights) < CLOSE) & self._normals.any(axis=1))
        corners = self._triangles[close] - centre
        gaps = np.maximum(
            np.maximum(corners.min(axis=1), -corners.max(axis=1)).max(axis=1), abs(heights[close])
        )
        close = close[np.argsort(gaps)[: min(np.count_nonzero(gaps < CLOSE), MOST_CLOSE)]]

        shares, rays = self.transmittance(starts, lamp - starts, 1, close), (starts - lamp) / self.size
        edge_on = self._edge_on(close, lamp - self.centre - self.size * self._triangles[close, 0], 1)
        for face in close[~edge_on]:
            inside, distances = rays_triangles(self._triangles[face], centre, rays, 1e-15)
            crossed = np.flatnonzero(inside & (distances > 0) & (distances < 1))
            points = centre + rays[crossed] * distances[crossed, None]
            shares[crossed] *= self._crossings(np.full(len(crossed), face), points)[1]
        return shares

    def quick_transmittance(self, starts: Floats, directions: Floats, w: float) -> Floats:
        """The same, for rays that start clear of every surface even in float32. Embree alone decides most."""
        origins = ((starts - self.centre) / self.size).astype(np.float32, order="C")
        steps = (directions / self.size if w else directions).astype(np.float32, order="C")
        # A ray stops just short, so that a surface which the light lies in does not block it.
        ends = 1 - 2e-6 / np.sqrt(np.einsum("ij,ij->i", steps, steps)) if w else np.full(len(steps), 1e37)
        lets_through = self._table.masked | self._table.translucent
        if not lets_through[self._rows].any():
            stopped = self._scene.run(origins, steps, ends.astype(np.float32), query="OCCLUDED") >= 0
            return np.broadcast_to(~stopped[:, None], (len(starts), 3)).astype(float)
        faces = self._scene.run(origins, steps, ends.astype(np.float32))
        shares = np.broadcast_to(faces[:, None] < 0, (len(starts), 3)).astype(float)
        onward = (faces >= 0) & lets_through[self._row_of[faces]]
        if onward.any():
            shares[onward] = self.transmittance(starts[onward], directions[onward], w)
        return shares

    def _trace(
        self, starts: Floats, directions: Floats, passes: Callable[[Ints, Ints, Floats, Floats], Bools]
    ) -> tuple[Floats, Floats]:
        """Follows each ray until `passes(rays, faces, points, distances)` says that it stops."""
        starts, directions = (starts - self.centre) / self.size, directions / self.size
        distances, normals = np.full(len(starts), np.inf), np.zeros((len(starts), 3))
        lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", directions, directions)), 1e-300)
        # A ray from far away starts just outside the triangles instead, where float32 is finer.
        passed = np.maximum(-np.einsum("ij,ij->i", starts, directions) / lengths - 1, 0) / lengths
        rays = np.arange(len(starts))
        for attempt in range(MOST_CROSSINGS):
            ahead = directions[rays]
            origins = starts[rays] + passed[:, None] * ahead
            faces = self._scene.run(
                origins.astype(np.float32), (ahead / lengths[rays, None]).astype(np.float32)
            )
            hit = faces >= 0
            rays, faces, ahead, passed = rays[hit], faces[hit], ahead[hit], passed[hit]
            normal, start = self._normals[faces], starts[rays]
            approach = np.einsum("ij,ij->i", normal, ahead)
            height = self._offsets[faces] - np.einsum("ij,ij->i", normal, start)
            along = np.divide(height, approach, out=passed.copy(), where=approach != 0)
            distances[rays], normals[rays] = along, normal * -np.sign(approach)[:, None]
            # In float32 a ray may hit the surface that it is leaving. In float64 that hit lies behind it.
            behind = along <= 0
            onward, met = behind.copy(), ~behind
            onward[met] = passes(rays[met], faces[met], (start + along[:, None] * ahead)[met], along[met])
            if not onward.any():
                break
            rays = rays[onward]
            steps = 1e-6 * np.where(behind[onward], 2.0**attempt, 1) / lengths[rays]
            distances[rays], passed = np.inf, np.maximum(along, passed)[onward] + steps
        return distances, normals

    def _edge_on(self, faces: Ints, to_light: Floats, w: float) -> Bools:
        """Which faces have the light in their plane, and so block nothing."""
        reach = abs(to_light).sum(axis=1) + w * self.size * np.ptp(self._triangles[faces], axis=1).sum(axis=1)
        return np.asarray(
            abs(np.vecdot(self._normals[faces], to_light)) <= (EDGE_ON_LAMP if w else EDGE_ON) * reach
        )

    def _crossings(self, faces: Ints, points: Floats) -> tuple[Bools, Floats]:
        """Whether each point lies in a hole, and the share of light that gets through there."""
        table, rows = self._table, self._row_of[faces]
        holes, shares = np.zeros(len(faces), bool), np.zeros((len(faces), 3))
        entries = np.where((table.masked | table.translucent)[rows], table.entry_of[rows], -1)
        for entry in np.unique(entries[entries >= 0]):
            own, material = entries == entry, table.materials[table.entry_materials[entry]]
            local = faces[own] - self._starts[np.searchsorted(self._rows, rows[own])]
            weights = _barycentric(self._triangles[faces[own]], points[own])
            holes[own], shares[own] = crossings(table.meshes[entry].mesh, material, local, weights)
        return holes, shares


def _barycentric(triangles: Floats, points: Floats) -> Floats:
    spokes = triangles - points[:, None]
    areas = np.linalg.norm(np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]), axis=2)
    weights: Floats = areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-300)
    return weights
