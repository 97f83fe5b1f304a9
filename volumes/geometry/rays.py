"""Rays against triangles and boxes, with no ray tracing library."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Int64s, Ints, single, unsigned
from volumes.compiling import inlined, kernel
from volumes.geometry.aabb import aabb_of
from volumes.geometry.bvh import STACK, Bvh, bvh_of_boxes, in_tree, start_walk, walk_with
from volumes.geometry.transforms import face_normals
from volumes.geometry.vectors import (
    Triangle,
    Vector,
    cross,
    dot,
    highest,
    lowest,
    minus,
    point,
    singles,
    taxicab,
    xyz,
    xyz_corners,
)


@inlined
def ray_triangle(triangle: Triangle, start: Vector, step: Vector, margin: float) -> tuple[bool, float]:
    """Whether the line `start + t * step` passes through a triangle, and the `t` at which it meets its plane.

    The triangle includes its edges, and lines that pass within about `margin` of them. A line that is
    parallel to it misses. There are no branches on the coordinates, so they may be arrays.
    """
    a, b, c = triangle
    normal = cross(minus(b, a), minus(c, a))
    approach = dot(normal, step)
    # The line must pass all three edges on the same side. Which side depends on whether it meets the front.
    side = 2.0 * (approach > 0) - 1
    inside = (approach != 0) & _inside_edge(a, b, start, step, side, margin)
    inside = inside & _inside_edge(b, c, start, step, side, margin)
    inside = inside & _inside_edge(c, a, start, step, side, margin)
    return inside, dot(normal, minus(a, start)) / (approach + (approach == 0))


@inlined
def _inside_edge(tail: Vector, head: Vector, start: Vector, step: Vector, side: float, margin: float) -> bool:
    edge = minus(head, tail)
    # This triple product is the signed distance between the two lines, times the length of step x edge.
    volume = dot(step, cross(minus(tail, start), edge))
    return side * volume >= (-margin * taxicab(cross(step, edge)) if margin else 0.0)


@inlined
def barycentric(triangle: Triangle, start: Vector, step: Vector) -> Vector:
    """The weights of a triangle's corners, at the point where the line meets its plane."""
    ab, ac, from_a = (
        minus(triangle[1], triangle[0]),
        minus(triangle[2], triangle[0]),
        minus(start, triangle[0]),
    )
    whole = dot(step, cross(ab, ac))
    b, c = dot(step, cross(from_a, ac)) / whole, dot(step, cross(ab, from_a)) / whole
    return 1 - b - c, b, c


def rays_triangles(
    triangles: Floats, starts: Floats, steps: Floats, margin: float = 0
) -> tuple[Bools, Floats]:
    """`ray_triangle` for (..., 3, 3) triangles and (..., 3) rays, which are broadcast together."""
    inside, distances = ray_triangle(xyz_corners(triangles), xyz(starts), xyz(steps), margin)
    return np.asarray(inside), np.asarray(distances)


def hit_distances(triangles: Floats, starts: Floats, steps: Floats) -> Floats:
    """(..., n): how many steps each of (..., 3) rays takes to each of a few triangles, or else infinity."""
    margin = 1e-12 * float(abs(triangles).max(initial=0))  # so that no ray slips between two triangles
    inside, distances = rays_triangles(triangles, starts[..., None, :], steps[..., None, :], margin)
    return np.where(inside & (distances >= 0), distances, np.inf)


class Ray(NamedTuple):
    """A ray in a tree's own units, ready to be tested against many boxes."""

    start: Vector
    per_unit: Vector  # the steps that it takes to advance by 1 along each axis
    entry: tuple[int, int, int]  # along each axis, the side of a box that it enters by: 0 or 1
    length: float  # in steps


@inlined
def ray_in_tree(tree: Bvh, start: Vector, step: Vector, length: float) -> Ray:
    x, y, z = _steps_across(tree, step[0]), _steps_across(tree, step[1]), _steps_across(tree, step[2])
    return Ray(in_tree(tree, start), (x, y, z), (unsigned(x < 0), unsigned(y < 0), unsigned(z < 0)), length)


@inlined
def _steps_across(tree: Bvh, step: float) -> float:
    return tree.size / step if step else 1e200


@inlined
def in_float32(ray: Ray) -> Ray:
    """Faster to test, and exact enough for a ray that starts within a few of the tree's sizes."""
    per_unit = lowest(highest(ray.per_unit, (-1e30, -1e30, -1e30)), (1e30, 1e30, 1e30))
    return Ray(singles(ray.start), singles(per_unit), ray.entry, single(ray.length))


@inlined
def _meets_ray(boxes: Floats, node: int, slot: int, ray: Ray) -> bool:
    """The slab test: a ray is in a box from its last entry into a slab to its first exit from one."""
    (x, y, z), (per_x, per_y, per_z), (i, j, k), one = ray.start, ray.per_unit, ray.entry, unsigned(1)
    enters = max((boxes[node, i, 0, slot] - x) * per_x, (boxes[node, j, 1, slot] - y) * per_y)
    enters = max(enters, (boxes[node, k, 2, slot] - z) * per_z, single(0))
    leaves = min((boxes[node, i ^ one, 0, slot] - x) * per_x, (boxes[node, j ^ one, 1, slot] - y) * per_y)
    leaves = min(leaves, (boxes[node, k ^ one, 2, slot] - z) * per_z, ray.length)
    return bool(enters <= leaves)


next_on_ray = walk_with(_meets_ray)


class BoxTree:
    """(n, 2, 3) least and greatest corners, in a tree."""

    def __init__(self, bounds: Floats) -> None:
        self._tree = bvh_of_boxes(bounds)

    def pierced(self, starts: Floats, directions: Floats) -> tuple[Ints, Ints]:
        """The pairs of a ray and a box that it meets."""
        pairs = _pierced(self._tree, np.ascontiguousarray(starts), np.ascontiguousarray(directions))
        return pairs[::2], pairs[1::2]


class TriangleTree:
    """(n, 3, 3) corners, in a tree."""

    def __init__(self, triangles: Floats) -> None:
        self._triangles, self._margin = triangles, 1e-12 * float(abs(triangles).max())  # for rounding
        self._boxes = BoxTree(aabb_of(triangles))

    def hits(self, starts: Floats, directions: Floats) -> tuple[Ints, Floats, Floats]:
        """For every hit: its ray, its distance in steps of the direction, and a normal of any length."""
        rays, faces = self._boxes.pierced(starts, directions)
        triangles = self._triangles[faces]
        inside, distances = rays_triangles(triangles, starts[rays], directions[rays], self._margin)
        hit = inside & (distances >= 0)
        return rays[hit], distances[hit], face_normals(triangles[hit])


@kernel
def _pierced(tree: Bvh, starts: Floats, directions: Floats) -> Int64s:
    stack, pairs = np.empty(STACK, np.int64), [0][:0]
    for index in range(len(starts)):
        ray = ray_in_tree(tree, point(starts, index), point(directions, index), np.inf)
        start_walk(stack)
        while True:
            box = next_on_ray(tree, ray, stack)
            if box < 0:
                break
            pairs.append(index)
            pairs.append(box)
    return np.array(pairs, np.int64)
