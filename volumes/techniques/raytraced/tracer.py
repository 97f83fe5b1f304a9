"""Rays among some rows of the scene's table. Embree finds the opaque faces (Wald et al. 2014).

It finds only a ray's first face, and cannot then tell that from another which touches it. So the faces that
light gets through are in a tree of our own, which gives every face on a ray.
"""

from collections.abc import Callable

import numpy as np

from volumes.arrays import Bools, Floats, Int64s, Ints
from volumes.casting.patterns import Soup, through
from volumes.casting.silhouettes.definition import EDGE_ON, EDGE_ON_LAMP
from volumes.casting.silhouettes.kernel import facing_sign
from volumes.compiling import borrowing, in_threads, shares
from volumes.errors import GraphicsError
from volumes.geometry.aabb import aabb_of
from volumes.geometry.bvh import STACK, Bvh, bvh_of_boxes, start_walk
from volumes.geometry.rays import barycentric, next_on_ray, ray_in_tree, ray_triangle, rays_triangles
from volumes.geometry.transforms import face_normals, unit_rows
from volumes.geometry.vectors import plus, point, scaled, triangle_of

CLOSE = 1e-4  # of the casters' size: from a lamp nearer than this, float32 blurs a face's edges
MOST_CLOSE = 16
RAYS_PER_THREAD = 2000


class Embree:
    """(n, 3, 3) triangles. It works in float32 from `centre`, but finds each hit on its plane in float64."""

    def __init__(self, triangles: Floats) -> None:
        try:
            from embreex import mesh_construction, rtcore_scene
        except ImportError:
            raise GraphicsError(
                'ray tracing needs embreex: pip install "shadow-volumes[raytrace]" '
                "(where it has no wheel, install Embree first)"
            ) from None

        triangles = triangles if len(triangles) else np.zeros((1, 3, 3))
        least, most = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
        self.centre, self.size = (least + most) / 2, float(np.linalg.norm(most - least)) or 1.0
        self._triangles = (triangles - self.centre) / self.size
        self._normals = unit_rows(face_normals(self._triangles))
        self._offsets = np.einsum("ij,ij->i", self._normals, self._triangles[:, 0])
        self._scene = rtcore_scene.EmbreeScene(robust=True)
        mesh_construction.TriangleMesh(self._scene, self._triangles.astype(np.float32))

    def stops(self, starts: Floats, directions: Floats, w: float, skipped: Ints | None = None) -> Bools:
        """Whether a face stops each ray. The rays end after one step if `w` is 1."""
        end = 1 if w else np.inf

        def passes(rays: Ints, faces: Ints, along: Floats) -> Bools:
            ignored = self._edge_on(faces, directions[rays] * (1 - w * along)[:, None], w)
            if skipped is not None:
                ignored |= np.isin(faces, skipped)
            return np.asarray(ignored & (along < end))

        return np.asarray(self.first_hits(starts, directions, passes)[0] < end)

    def stops_from_lamp(self, starts: Floats, lamp: Floats) -> Bools:
        """The same for rays to one point. Faces that are too close to it for Embree are tested in float64."""
        centre = (lamp - self.centre) / self.size
        heights = self._normals @ centre - self._offsets
        close = np.flatnonzero((abs(heights) < CLOSE) & self._normals.any(axis=1))
        corners = self._triangles[close] - centre
        gaps = np.maximum(
            np.maximum(corners.min(axis=1), -corners.max(axis=1)).max(axis=1), abs(heights[close])
        )
        close = close[np.argsort(gaps)[: min(np.count_nonzero(gaps < CLOSE), MOST_CLOSE)]]

        stopped, rays = self.stops(starts, lamp - starts, 1, close), (starts - lamp) / self.size
        edge_on = self._edge_on(close, lamp - self.centre - self.size * self._triangles[close, 0], 1)
        for face in close[~edge_on]:
            inside, distances = rays_triangles(self._triangles[face], centre, rays, 1e-15)
            stopped |= inside & (distances > 0) & (distances < 1)
        return stopped

    def stops_quickly(self, starts: Floats, directions: Floats, w: float) -> Bools:
        """The same, for rays that start clear of every surface even in float32. Embree alone decides."""
        origins = ((starts - self.centre) / self.size).astype(np.float32, order="C")
        steps = (directions / self.size if w else directions).astype(np.float32, order="C")
        # A ray stops just short, so that a surface which the light lies in does not block it.
        ends = 1 - 2e-6 / np.sqrt(np.einsum("ij,ij->i", steps, steps)) if w else np.full(len(steps), 1e37)
        return np.asarray(self._scene.run(origins, steps, ends.astype(np.float32), query="OCCLUDED") >= 0)

    def first_hits(
        self, starts: Floats, directions: Floats, passes: Callable[[Ints, Ints, Floats], Bools] | None = None
    ) -> tuple[Floats, Floats]:
        """Each ray's steps to its first face, or infinity, and the normal that faces the ray.

        It goes on where `passes(rays, faces, distances)` says so.
        """
        starts, directions = (starts - self.centre) / self.size, directions / self.size
        distances, normals = np.full(len(starts), np.inf), np.zeros((len(starts), 3))
        lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", directions, directions)), 1e-300)
        # A ray from far away starts just outside the triangles instead, where float32 is finer.
        passed = np.maximum(-np.einsum("ij,ij->i", starts, directions) / lengths - 1, 0) / lengths
        rays, stride = np.arange(len(starts)), 1e-6
        while len(rays):
            # `take` gathers rows several times faster than an index does.
            start, ahead = starts.take(rays, axis=0), directions.take(rays, axis=0)
            origins = start + passed[:, None] * ahead
            faces = self._scene.run(
                origins.astype(np.float32), (ahead / lengths[rays, None]).astype(np.float32)
            )
            hit = np.flatnonzero(faces >= 0)
            rays, faces, passed = rays[hit], faces[hit], passed[hit]
            start, ahead = start.take(hit, axis=0), ahead.take(hit, axis=0)
            normal = self._normals.take(faces, axis=0)
            approach = np.einsum("ij,ij->i", normal, ahead)
            height = self._offsets[faces] - np.einsum("ij,ij->i", normal, start)
            along = np.divide(height, approach, out=passed.copy(), where=approach != 0)
            distances[rays], normals[rays] = along, normal * -np.sign(approach)[:, None]
            # In float32 a ray may hit the surface that it is leaving. In float64 that hit lies behind it.
            onward = (along <= 0) | (passes(rays, faces, along) if passes else False)
            rays = rays[onward]
            distances[rays], passed = np.inf, np.maximum(along, passed)[onward] + stride / lengths[rays]
            stride *= 2  # a ray that runs along a face may hit it again and again
        return distances, normals

    def _edge_on(self, faces: Ints, to_light: Floats, w: float) -> Bools:
        """Which faces have the light in their plane, and so block nothing."""
        a, b, c = self._triangles.take(faces, axis=0).swapaxes(0, 1)
        extents = np.maximum(np.maximum(a, b), c) - np.minimum(np.minimum(a, b), c)
        reach = np.einsum("ij->i", abs(to_light) + w * self.size * extents)
        return np.asarray(
            abs(np.vecdot(self._normals[faces], to_light)) <= (EDGE_ON_LAMP if w else EDGE_ON) * reach
        )


class Tracer:
    """A light's casters: the `opaque` ones, and those that are `see_through`, at least in parts."""

    def __init__(self, opaque: Embree, see_through: Soup, size: float) -> None:
        self._opaque, self._soup, self.size = opaque, see_through, size
        self._tree = bvh_of_boxes(aabb_of(see_through.corners)) if len(see_through.rows) else None

    def from_light(self, starts: Floats, light: Floats) -> Floats:
        """(n, 3): the share of a homogeneous light that arrives at each start."""
        directions, w = light[:3] - light[3] * starts, light[3]
        stopped = (
            self._opaque.stops_from_lamp(starts, light[:3])
            if w
            else self._opaque.stops(starts, directions, w)
        )
        return self._dimmed(stopped, starts, directions, w)

    def along(self, starts: Floats, directions: Floats, w: float) -> Floats:
        """The same along any rays, which must start clear of every surface even in float32."""
        return self._dimmed(self._opaque.stops_quickly(starts, directions, w), starts, directions, w)

    def _dimmed(self, stopped: Bools, starts: Floats, directions: Floats, w: float) -> Floats:
        arriving: Floats = np.repeat(1.0 * ~stopped[:, None], 3, axis=1)
        if (tree := self._tree) is not None:
            starts, directions = np.ascontiguousarray(starts), np.ascontiguousarray(directions)
            in_threads(
                lambda part: _dim(
                    self._soup,
                    tree,
                    starts[part],
                    directions[part],
                    float(w),
                    arriving[part],
                    np.empty(STACK, np.int64),
                ),
                shares(len(starts), least=RAYS_PER_THREAD),
            )
        return arriving


@borrowing
def _dim(
    soup: Soup, tree: Bvh, starts: Floats, steps: Floats, w: float, arriving: Floats, stack: Int64s
) -> None:
    """Multiplies each ray's light by what every face that it crosses lets through."""
    end = 1.0 if w else np.inf
    for i in range(len(starts)):
        start, step = point(starts, i), point(steps, i)
        ray, (x, y, z) = ray_in_tree(tree, start, step, end), plus(scaled(start, w), step)
        start_walk(stack)
        while max(point(arriving, i)) > 0:
            face = next_on_ray(tree, ray, stack)
            if face < 0:
                break
            a, b, c = triangle = triangle_of(soup.corners, face)
            inside, distance = ray_triangle(triangle, start, step, 0.0)
            if inside and 0 < distance < end and facing_sign(a, b, c, (x, y, z, w)):
                weights = barycentric(triangle, start, step)
                share = through(soup.transmittances, soup.rows[face], soup.faces[face], weights)
                for k in range(3):
                    arriving[i, k] *= share[k]
