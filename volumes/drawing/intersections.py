"""Where faces meet a plane, and the lines where they pass through or stand on each other."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import inlined, kernel
from volumes.drawing.surface import Surface
from volumes.geometry.bvh import STACK, Box, Bvh, build_bvh, next_in_box, start_walk
from volumes.geometry.vectors import (
    Triangle,
    Vector,
    corners,
    cross,
    dot,
    highest,
    lowest,
    minus,
    plus,
    point,
    scaled,
    taxicab,
)

# Two faces that are nearly parallel may each cut the other's plane, but in different places. They meet only
# if the cuts are within this many rounding margins of each other.
_APART = 16


class _Faces(NamedTuple):
    points: Floats
    faces: Ints
    normals: Floats
    slack: Floats  # how far rounding may have moved each face


class Cut(NamedTuple):
    """Where a triangle meets a plane."""

    meets: bool  # in a segment, and not only at a corner or all over
    through: bool  # whether it has corners on both sides
    start: Vector
    end: Vector


def intersections(surface: Surface) -> Floats:
    """(k, 2, 3) segments. Faces that lie in one plane, or meet only at their edges, have none."""
    proper = surface.widths > surface.face_slack
    if not proper.any():
        return np.empty((0, 2, 3))
    mesh = _Faces(surface.points, surface.faces[proper], surface.normals[proper], surface.face_slack[proper])
    return _crossings(mesh, tree_around(mesh.points[mesh.faces], mesh.slack[:, None]))


def tree_around(groups: Floats, margin: Floats | float = 0.0) -> Bvh:
    """A BVH of the boxes around (n, k, 3) `groups` of points, grown by `margin`.

    Its boxes are float64 and in the caller's units, which may differ from one axis to the next.
    """
    points = np.ascontiguousarray(groups.swapaxes(0, 1))  # NumPy is fastest along the first axis
    boxes = np.stack([points.min(axis=0) - margin, points.max(axis=0) + margin], axis=1)
    # Fitted to most of the boxes, so that a few far ones do not crowd the rest into one cell.
    least, most = np.percentile(boxes[:: len(boxes) // 1000 + 1], (2, 98), axis=(0, 1))
    centre, scale = (least + most) / 2, np.where(most > least, 0.6 * (most - least), 1)
    fitted = np.clip((boxes - centre) / scale, -1e25, 1e25)
    fitted += 2e-7 * (1 + abs(fitted)) * [[-1], [1]]  # so that 32-bit floats cannot shrink a box
    tree = build_bvh(fitted.astype(np.float32, order="C"))
    return Bvh(tree.boxes * scale[:, None] + centre[:, None], tree.items)


@kernel(small=20_000)
def _crossings(mesh: _Faces, tree: Bvh) -> Floats:
    points, faces, normals, slack = mesh
    stack, ends = np.empty(STACK, np.int64), [0.0][:0]  # an empty list that Numba knows to hold floats
    for face in range(len(faces)):
        a, b, c = mine = corners(points, faces, face)
        box = Box(lowest(lowest(a, b), c), highest(highest(a, b), c))
        start_walk(stack)
        while True:
            other = next_in_box(tree, box, stack)
            if other < 0:
                break
            if other <= face:  # each pair once
                continue
            # Cut each face with the plane of the other.
            theirs, margin = corners(points, faces, other), max(slack[face], slack[other])
            my_normal, their_normal = point(normals, face), point(normals, other)
            my_cut = cut(mine, distances(mine, theirs[0], their_normal, (margin, margin, margin)))
            their_cut = cut(theirs, distances(theirs, a, my_normal, (margin, margin, margin)))
            # One must pass right through. Neighbours always touch, so with a common corner both must.
            needed = 2 if a in theirs or b in theirs or c in theirs else 1
            if my_cut.meets and their_cut.meets and int(my_cut.through) + int(their_cut.through) >= needed:
                overlaps, start, end = _overlap(my_cut, their_cut, cross(my_normal, their_normal), a, margin)
                if overlaps:
                    ends.extend(start + end)
    return np.array(ends).reshape(-1, 2, 3)


@inlined
def _overlap(
    one: Cut, other: Cut, along: Vector, origin: Vector, margin: float
) -> tuple[bool, Vector, Vector]:
    """Whether two cuts on the line that two planes share have a part in common, and its ends."""
    p, q, r, s = one.start, one.end, other.start, other.end
    t0, t1 = dot(along, minus(p, origin)), dot(along, minus(q, origin))
    u0, u1 = dot(along, minus(r, origin)), dot(along, minus(s, origin))
    first, last = max(min(t0, t1), min(u0, u1)), min(max(t0, t1), max(u0, u1))
    if first >= last:
        return False, p, q
    start, end = between(p, q, (first - t0) / (t1 - t0)), between(p, q, (last - t0) / (t1 - t0))
    apart = taxicab(minus(start, between(r, s, (first - u0) / (u1 - u0))))
    apart = max(apart, taxicab(minus(end, between(r, s, (last - u0) / (u1 - u0)))))
    return apart <= _APART * margin and taxicab(minus(end, start)) > margin, start, end


@inlined
def distances(triangle: Triangle, origin: Vector, normal: Vector, margins: Vector) -> Vector:
    """From a plane to each corner. A distance within that corner's margin counts as 0."""
    a, b, c = triangle
    u, v, w = dot(normal, minus(a, origin)), dot(normal, minus(b, origin)), dot(normal, minus(c, origin))
    return u * (abs(u) > margins[0]), v * (abs(v) > margins[1]), w * (abs(w) > margins[2])


@inlined
def cut(triangle: Triangle, heights: Vector) -> Cut:
    """Where a triangle meets the plane that its corners are these `heights` above."""
    (a, b, c), (u, v, w) = triangle, heights
    count, first, second = 0, a, a
    for tail, head, at_tail, at_head in (a, b, u, v), (b, c, v, w), (c, a, w, u):
        if at_tail == 0 or at_tail * at_head < 0:
            count, first = count + 1, second
            second = between(tail, head, at_tail / (at_tail - at_head)) if at_tail else tail
    return Cut(count == 2, min(u, v, w) < 0 < max(u, v, w), first, second)


@inlined
def between(a: Vector, b: Vector, share: float) -> Vector:
    return plus(a, scaled(minus(b, a), share))
