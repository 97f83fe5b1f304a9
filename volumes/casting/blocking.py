"""Is this point in shadow? Follow a ray from it to the light, and see if the ray meets a face.

On a grid, rays meet edges and corners exactly, so ties have rules:
- A face includes its edges. So no light gets through a seam, and the border of a shadow is in it.
- A face that the light lies in the plane of blocks nothing.
- A face does not block a point that lies on it.
"""

import math
from typing import Any

import numpy as np

from volumes.arguments import finite_array, floats
from volumes.arrays import Bools, Floats, Ints
from volumes.casting.silhouettes.kernel import facing_sign as facing
from volumes.casting.silhouettes.outlines import local_light
from volumes.compiling import in_threads, inlined, kernel, shares
from volumes.errors import InputError
from volumes.geometry.bvh import FAN, STACK, build_bvh
from volumes.geometry.transforms import transformed
from volumes.geometry.vectors import (
    Homogeneous,
    Vector,
    corners,
    cross,
    dot,
    minus,
    point,
    taxicab,
    towards,
)

FLOAT32, FLOAT64 = 2.0**-23, 2.0**-48  # the relative error of a coordinate
WELDING = 4e-12  # of a mesh's size: how far welding may move a vertex
ON_FACE = 1e-6  # of a mesh's size: the most that is allowed for vertices that were stored as float32
_FLATTEST = 1e-4  # a transform that squashes more than this is not inverted
_RAYS_PER_THREAD = 2000


def checked_points(points: Any) -> tuple[Floats, tuple[int, ...], float]:
    """(..., 3) points as (n, 3) float64, the shape of the answer, and their relative rounding error."""
    if isinstance(points, list | tuple) and not points:
        points = np.empty((0, 3))
    given = floats(points)
    grid = getattr(given, "shape", ())[:-1]
    checked = finite_array(given, "points", (3,), (None, 3), *([(*grid, 3)] if len(grid) > 1 else []))
    if abs(checked).max(initial=0) > 1e100:
        raise InputError("points must lie within 1e100 of the origin")
    single = getattr(points, "dtype", None) == np.float32
    return np.ascontiguousarray(checked.reshape(-1, 3)), grid, FLOAT32 if single else FLOAT64


class Blocker:
    """The faces of a mesh in one pose, in a BVH."""

    def __init__(self, vertices: Floats, faces: Ints) -> None:
        self._vertices, self._faces = vertices, faces
        if len(faces):
            boxes = _face_boxes(vertices, faces)
            least, most = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
            self._centre, self._size = (least + most) / 2, float((most - least).max()) or 1.0
            room = np.array([[-1e-6], [1e-6]])  # so that rounding cannot make a ray miss a face's box
            self._tree = build_bvh(((boxes - self._centre) / self._size + room).astype(np.float32))

    def blocks(self, light: Floats, points: Floats, rounding: float, transform: Floats) -> Bools:
        """The homogeneous `light` and the `points` are in the world, where `transform` puts the mesh."""
        blocked = np.zeros(len(points), bool)
        if not len(self._faces):
            return blocked
        linear, shift = transform[:3, :3], transform[:3, 3]
        most, _, least = np.linalg.svd(linear, compute_uv=False)
        if least <= _FLATTEST * most:
            flat = Blocker(transformed(transform, self._vertices), self._faces)
            return flat.blocks(light, points, rounding, np.eye(4))
        starts = (points - shift) @ np.linalg.inv(linear).T
        magnitudes = (abs(points).max(axis=1) + abs(shift).max()) / least
        mesh = self._vertices, self._faces, self._tree, self._centre, self._size
        local = local_light(transform, light)
        in_threads(
            lambda part: _trace(mesh, local, starts[part], magnitudes[part], rounding, blocked[part]),
            shares(len(points), least=_RAYS_PER_THREAD),
        )
        return blocked


@inlined
def _stops(face: Any, light: Homogeneous, start: Vector, size: float, wider: float, thicker: float) -> bool:
    """Whether a face lies between `start` and the light. Rounding makes it a little `wider` and `thicker`."""
    a, b, c = face
    normal, side = cross(minus(b, a), minus(c, a)), facing(a, b, c, light)
    if side == 0:
        return False

    stored = 0.0  # how far float32 vertices may have moved the face along its normal
    for k in range(3):
        stored += FLOAT32 * abs(normal[k]) * max(abs(a[k]), abs(b[k]), abs(c[k]))
    area = math.sqrt(dot(normal, normal))
    if side * dot(normal, minus(a, start)) <= min(stored, ON_FACE * size * area) + thicker * area:
        return False  # the point is on the face's plane, or on the same side as the light

    ray = towards(light, start)
    for tail, head in (a, b), (b, c), (c, a):
        inwards = cross(ray, minus(head, tail))
        if side * dot(inwards, minus(tail, start)) > wider * taxicab(inwards):
            return False
    return True


@kernel
def _trace(
    mesh: Any, light: Homogeneous, starts: Any, magnitudes: Any, rounding: float, blocked: Any
) -> None:
    vertices, faces, tree, centre, size = mesh
    boxes, stack = tree.boxes, np.empty(STACK, np.int64)
    origin, per_unit = np.empty(3), np.empty(3)
    for i in range(len(starts)):
        start = point(starts, i)
        ray = towards(light, start)
        for k in range(3):
            origin[k], per_unit[k] = (start[k] - centre[k]) / size, size / (ray[k] or 1e-150)
        wider = FLOAT64 * (magnitudes[i] + taxicab(start)) + WELDING * size
        thicker = wider + rounding * magnitudes[i]
        stack[0], waiting = 0, 1
        while waiting and not blocked[i]:
            waiting -= 1
            node = stack[waiting]
            for slot in range(FAN):
                enters, leaves = 0.0, 1.0 if light[3] else np.inf
                for k in range(3):
                    nearer = int(per_unit[k] < 0)
                    enters = max(enters, (boxes[node, nearer, k, slot] - origin[k]) * per_unit[k])
                    leaves = min(leaves, (boxes[node, 1 - nearer, k, slot] - origin[k]) * per_unit[k])
                child = FAN * node + 1 + slot
                if enters <= leaves and child < len(boxes):
                    stack[waiting] = child
                    waiting += 1
                elif enters <= leaves:
                    face = corners(vertices, faces, tree.items[child - len(boxes)])
                    blocked[i] |= _stops(face, light, start, size, wider, thicker)


@kernel
def _face_boxes(vertices: Any, faces: Any) -> Floats:
    boxes = np.empty((len(faces), 2, 3))
    for face in range(len(faces)):
        a, b, c = corners(vertices, faces, face)
        for k in range(3):
            boxes[face, 0, k], boxes[face, 1, k] = min(a[k], b[k], c[k]), max(a[k], b[k], c[k])
    return boxes
