"""The lines where faces pass through each other, or where one stands on another."""

from typing import Any

import numpy as np

from volumes.arrays import Floats
from volumes.compiling import inlined, kernel
from volumes.drawing.search import NO_LINE, next_item, tree_around
from volumes.drawing.sections import between, section, snapped
from volumes.drawing.surface import Surface
from volumes.geometry.bvh import STACK
from volumes.geometry.vectors import Vector, corners, cross, dot, minus, point, taxicab

# Two faces that are nearly parallel may each cut the other's plane, but in different places. They meet only
# if the cuts are within this many rounding margins of each other.
_APART = 16


def intersections(surface: Surface) -> Floats:
    """(k, 2, 3) segments. Faces that lie in one plane, or meet only at their edges, have none."""
    proper = surface.widths > surface.face_slack
    if not proper.any():
        return np.empty((0, 2, 3))
    faces, slack = surface.faces[proper], surface.face_slack[proper]
    tree = tree_around(surface.points[faces], slack[:, None])
    return _crossings(surface.points, faces, surface.normals[proper], slack, tree)


@kernel
def _crossings(points: Any, faces: Any, normals: Any, slack: Any, tree: Any) -> Floats:
    stack, ends = np.empty(STACK, np.int64), [0.0][:0]
    for face in range(len(faces)):
        a, b, c = corners(points, faces, face)
        low = min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])
        high = max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])
        stack[0], waiting = 0, 1
        while True:
            other, waiting = next_item(tree, stack, waiting, low, high, NO_LINE)
            if other < 0:
                break
            if other <= face:
                continue
            d, e, f = corners(points, faces, other)
            mine, theirs, margin = point(normals, face), point(normals, other), max(slack[face], slack[other])
            p, q, my_contact = _cut(a, b, c, d, theirs, margin)
            r, s, their_contact = _cut(d, e, f, a, mine, margin)
            # Neighbours always touch, so with a common corner each must pass right through the other's plane.
            neighbours = a in (d, e, f) or b in (d, e, f) or c in (d, e, f)
            if my_contact + their_contact < (4 if neighbours else 3):
                continue
            # Both cuts lie on the line that the two planes share. The faces meet where the cuts overlap.
            along = cross(mine, theirs)
            t0, t1, u0, u1 = (
                dot(along, minus(p, a)),
                dot(along, minus(q, a)),
                dot(along, minus(r, a)),
                dot(along, minus(s, a)),
            )
            first, last = max(min(t0, t1), min(u0, u1)), min(max(t0, t1), max(u0, u1))
            if first < last:
                start, end = between(p, q, (first - t0) / (t1 - t0)), between(p, q, (last - t0) / (t1 - t0))
                apart = taxicab(minus(start, between(r, s, (first - u0) / (u1 - u0))))
                apart = max(apart, taxicab(minus(end, between(r, s, (last - u0) / (u1 - u0)))))
                if apart <= _APART * margin and taxicab(minus(end, start)) > margin:
                    ends.extend(start + end)
    return np.array(ends).reshape(-1, 2, 3)


@inlined
def _cut(
    a: Vector, b: Vector, c: Vector, origin: Vector, normal: Vector, margin: float
) -> tuple[Vector, Vector, int]:
    """Where a triangle meets a plane. Then 2 if it passes through, 1 if it stands on it, and otherwise 0."""
    u = snapped(dot(normal, minus(a, origin)), margin)
    v = snapped(dot(normal, minus(b, origin)), margin)
    w = snapped(dot(normal, minus(c, origin)), margin)
    found, start, end = section(a, b, c, u, v, w)
    return start, end, int(found) + int(min(u, v, w) < 0 < max(u, v, w))
