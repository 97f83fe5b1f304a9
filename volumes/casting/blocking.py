"""Is this point in shadow? Follow a ray from it to the light, and see if the ray meets a face.

On a grid, rays meet edges and corners exactly, so ties have rules:
- A face includes its edges. So no light gets through a seam, and the border of a shadow is in it.
- A face that the light lies in the plane of blocks nothing.
- A face does not block a point that lies on it, as `contact.tolerance` decides.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arguments import finite_array, floats
from volumes.arrays import Bools, Floats, FloatsLike, Ints
from volumes.casting.contact import tolerance
from volumes.casting.patterns import Transmittances, through
from volumes.casting.silhouettes.kernel import facing_sign, local_light
from volumes.compiling import in_threads, inlined, kernel, shares
from volumes.errors import InputError
from volumes.geometry.aabb import aabb_corners, aabb_of
from volumes.geometry.bvh import STACK, Bvh, bvh_of_faces, items_in_box, start_walk
from volumes.geometry.rays import barycentric, next_on_ray, ray_in_tree, ray_triangle
from volumes.geometry.transforms import transformed
from volumes.geometry.vectors import (
    Homogeneous,
    Matrix,
    Triangle,
    Vector,
    corners,
    cross,
    dot,
    highest,
    minus,
    plus,
    point,
    taxicab,
    times,
    towards,
)

FLOAT32, FLOAT64 = 2.0**-23, 2.0**-48  # the relative error of a coordinate
WELDING = 4e-12  # of a mesh's size: how far welding may move a vertex
_FLATTEST = 1e-4  # a transform that squashes more than this is not inverted
_RAYS_PER_THREAD = 2000


def checked_points(points: FloatsLike) -> tuple[Floats, tuple[int, ...], float]:
    """(..., 3) points as (n, 3) float64, the shape of the answer, and their relative rounding error."""
    if isinstance(points, list | tuple) and not points:
        points = np.empty((0, 3))
    numbers = floats(points)
    grid = getattr(numbers, "shape", ())[:-1]
    checked = finite_array(numbers, "points", (3,), (None, 3), *([(*grid, 3)] if len(grid) > 1 else []))
    if abs(checked).max(initial=0) > 1e100:
        raise InputError("points must lie within 1e100 of the origin")
    single = getattr(points, "dtype", None) == np.float32
    return np.ascontiguousarray(checked.reshape(-1, 3)), grid, FLOAT32 if single else FLOAT64


class _Target(NamedTuple):
    """The mesh that the rays may meet. They are traced in its own space."""

    vertices: Floats
    faces: Ints
    tree: Bvh
    linear: Matrix  # its transform's 3x3 part
    shift: Vector  # its transform's last column
    least_scale: float  # of the transform, in any direction
    size: float  # the longest side of its AABB in the world


class Holes(NamedTuple):
    """The pattern of one row of a caster set. The row blocks only where no light gets through it."""

    transmittances: Transmittances
    row: int


class Blocker:
    """The faces of a mesh in one pose, in a BVH."""

    def __init__(self, vertices: Floats, faces: Ints) -> None:
        self._vertices, self._faces = vertices, faces
        if len(faces):
            self._tree = bvh_of_faces(vertices, faces)
            low, high = self._tree.boxes[0]
            self._sides = (high.max(axis=1) - low.min(axis=1)) * np.float64(self._tree.size)

    def triangles_near(self, box: Floats, transform: Floats) -> Floats:
        """(n, 3, 3) corners in the world: those of every face that meets the AABB `box`, and of some more."""
        faces = self._faces
        if len(faces) and abs(np.linalg.det(transform)) > _FLATTEST * abs(transform[:3, :3]).max() ** 3:
            local = aabb_of(transformed(np.linalg.inv(transform), aabb_corners(box)))
            faces = faces.take(items_in_box(self._tree, local), axis=0)
        return transformed(transform, self._vertices.take(faces.ravel(), axis=0)).reshape(-1, 3, 3)

    def blocks(
        self, light: Floats, points: Floats, rounding: float, transform: Floats, holes: Holes | None = None
    ) -> Bools:
        """The homogeneous `light` and the `points` are in the world, where `transform` puts the mesh."""
        blocked = np.zeros(len(points), bool)
        if not len(self._faces):
            return blocked
        linear, shift = transform[:3, :3], transform[:3, 3]
        most, _, least = np.linalg.svd(linear, compute_uv=False)
        if least <= _FLATTEST * most:
            flat = Blocker(transformed(transform, self._vertices), self._faces)
            return flat.blocks(light, points, rounding, np.eye(4), holes)
        x, y, z, offset = map(tuple, [*linear.tolist(), shift.tolist()])
        size = (abs(linear) @ self._sides).max()
        target = _Target(self._vertices, self._faces, self._tree, (x, y, z), offset, least, size)
        local, starts = local_light(transform, light), (points - shift) @ np.linalg.inv(linear).T
        in_threads(
            lambda part: _trace(target, holes, local, starts[part], points[part], rounding, blocked[part]),
            shares(len(points), least=_RAYS_PER_THREAD),
        )
        return blocked


@kernel
def _trace(
    target: _Target,
    holes: Holes | None,
    light: Homogeneous,
    starts: Floats,
    points: Floats,
    rounding: float,
    blocked: Bools,
) -> None:
    """`light` and `starts` are in the mesh's space. `points` are the same starts in the world."""
    tree, stack = target.tree, np.empty(STACK, np.int64)
    for index in range(len(starts)):
        start, place = point(starts, index), point(points, index)
        step = towards(light, start)
        # Faces are widened by the errors of float64, so that the ray cannot slip between two of them.
        magnitude = max(_absolute(place)) + max(_absolute(target.shift))
        margin = FLOAT64 * (magnitude / target.least_scale + taxicab(start)) + WELDING * tree.size
        ray = ray_in_tree(tree, start, step, 1.0 if light[3] else np.inf)
        start_walk(stack)
        while not blocked[index]:
            face = next_on_ray(tree, ray, stack)
            if face < 0:
                break
            a, b, c = triangle = corners(target.vertices, target.faces, face)
            # The point and the light must be on opposite sides of the face's plane.
            normal = cross(minus(b, a), minus(c, a))
            depth = facing_sign(a, b, c, light) * dot(normal, minus(a, start))
            if (
                depth > margin * math.sqrt(dot(normal, normal))
                and ray_triangle(triangle, start, step, margin)[0]
            ):
                if holes is not None:
                    weights = barycentric(triangle, start, step)
                    if max(through(holes.transmittances, holes.row, face, weights)) > 0:
                        continue
                blocked[index] = not _lies_on(target, triangle, start, place, rounding * magnitude)


@inlined
def _lies_on(target: _Target, triangle: Triangle, start: Vector, place: Vector, own_error: float) -> bool:
    """Whether a point is in a face's plane. It is `start` in the mesh's space, and `place` in the world."""
    (a, b, c), (x, y, z) = triangle, target.linear
    ab, ac = times(target.linear, minus(b, a)), times(target.linear, minus(c, a))
    normal = cross(ab, ac)
    length = math.sqrt(dot(normal, normal))
    distance = abs(dot(normal, times(target.linear, minus(a, start)))) / length

    own = highest(highest(_absolute(a), _absolute(b)), _absolute(c))
    coordinates = plus(times((_absolute(x), _absolute(y), _absolute(z)), own), _absolute(target.shift))
    face_size = max(highest(highest(_absolute(ab), _absolute(ac)), _absolute(minus(ab, ac))))
    across = dot(_absolute(normal), coordinates) / length
    return distance <= own_error + tolerance(across, max(_absolute(place)), face_size, target.size)


@inlined
def _absolute(vector: Vector) -> Vector:
    return abs(vector[0]), abs(vector[1]), abs(vector[2])
