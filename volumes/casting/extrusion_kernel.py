"""The second of two kernels for a light: the triangles of `geometry.extrusion`, ready to upload.

A vertex is always computed by the same arithmetic, so triangles that share it get the same bits.
"""

import math
from typing import Any

import numpy as np

from volumes.casting.table import points_at
from volumes.compiling import inlined, kernel
from volumes.geometry.vectors import Homogeneous, Vector, dot, minus, point, towards

# The parts of a volume.
SIDES, NEAR, FAR, EDGES = range(4)
# What a cap is made of: nothing, the caster's faces, or a triangle fan with the same outline.
NONE, FACES, FAN = range(3)


@inlined
def _placed(p: Vector, matrix: Any, light: Homogeneous, offset: float) -> Homogeneous:
    """`p` in the world, and then moved `offset` away from the light."""
    x, y, z = (
        dot(matrix[0], p) + matrix[3][0],
        dot(matrix[1], p) + matrix[3][1],
        dot(matrix[2], p) + matrix[3][2],
    )
    if offset:
        to_light = towards(light, (x, y, z))
        step = offset / (math.sqrt(dot(to_light, to_light)) or 1.0)
        return x - step * to_light[0], y - step * to_light[1], z - step * to_light[2], 1.0
    return x, y, z, 1.0


@inlined
def _swept(start: Homogeneous, light: Homogeneous, length: float, plane: Homogeneous) -> Homogeneous:
    """`start` moved along the light: to the `plane` if there is one, else by `length`."""
    p, normal = start[:3], plane[:3]
    away = minus((0.0, 0.0, 0.0), towards(light, p))
    if dot(normal, normal):
        step = max((dot(p, normal) + plane[3]) / -dot(away, normal), 0.0)
    elif length == np.inf:
        return away[0], away[1], away[2], 0.0
    else:
        step = length / (math.sqrt(dot(away, away)) or 1.0)
    return p[0] + step * away[0], p[1] + step * away[1], p[2] + step * away[2], 1.0


@inlined
def _put(out: Any, row: int, a: Any, b: Any, c: Any, flip: bool) -> None:
    at = np.uint64(row)
    for k in range(4):
        out[at, 0, k], out[at, 1, k], out[at, 2, k] = (c[k], b[k], a[k]) if flip else (a[k], b[k], c[k])


@kernel
def write_triangles(
    packed: Any,
    placed: Any,
    world_light: Any,
    origin: Any,
    plan: Any,
    caps: Any,
    starts: Any,
    found: Any,
    first: int,
    stop: int,
    out: Any,
    segments: Any,
) -> None:
    """Fills `out` and `segments` for casters `first` to `stop`, from what `find_outlines` has `found`."""
    transforms, bounds, mirrored = placed
    zero, at = (origin[0], origin[1], origin[2]), 0
    x, y, z = towards((world_light[0], world_light[1], world_light[2], world_light[3]), zero)
    light = x, y, z, world_light[3]
    for i in range(first, stop):
        row, length, offset = plan.rows[i], plan.lengths[i], plan.offsets[i]
        points, m, box, flip = points_at(packed, row), transforms[row], bounds[row], mirrored[row]
        matrix = point(m, 0), point(m, 1), point(m, 2), minus((m[0, 3], m[1, 3], m[2, 3]), zero)
        normal = point(plan.planes, i)
        plane = normal[0], normal[1], normal[2], plan.planes[i, 3] + dot(normal, zero)
        pointed = light[3] == 0 and length == np.inf and not dot(normal, normal)

        middle = (box[0, 0] + box[1, 0]) / 2, (box[0, 1] + box[1, 1]) / 2, (box[0, 2] + box[1, 2]) / 2
        centre = _placed(middle, matrix, light, offset)
        apex = _swept(centre, light, length, plane)
        if length < np.inf and dot(normal, normal):  # a spike
            x, y, z = minus(point(plan.tips, i), zero)
            apex = x, y, z, 1.0

        side, near, far = starts[SIDES, i], starts[NEAR, i], starts[FAR, i]
        for edge in range(starts[EDGES, i], starts[EDGES, i + 1]):
            a = _placed(point(points, found[at, 0]), matrix, light, offset)
            b = _placed(point(points, found[at, 1]), matrix, light, offset)
            for k in range(3):
                segments[edge, 0, k], segments[edge, 1, k] = a[k], b[k]
            far_a, far_b = _swept(a, light, length, plane), _swept(b, light, length, plane)
            for _ in range(found[at, 2]):
                _put(out, side, b, a, far_a, flip)
                side += 1
                if not pointed:
                    _put(out, side, b, far_a, far_b, flip)
                    side += 1
                if caps[NEAR, i] == FAN:
                    _put(out, near, a, b, centre, flip)
                    near += 1
                if caps[FAR, i] == FAN:
                    _put(out, far, far_b, far_a, apex, flip)
                    far += 1
            at += 1

        for cap in NEAR, FAR:
            for face in range(starts[cap, i], starts[cap, i + 1] if caps[cap, i] == FACES else 0):
                a = _placed(point(points, found[at, 0]), matrix, light, offset)
                b = _placed(point(points, found[at, 1]), matrix, light, offset)
                c = _placed(point(points, found[at, 2]), matrix, light, offset)
                if cap == FAR:
                    a, b = _swept(a, light, length, plane), _swept(b, light, length, plane)
                    c = _swept(c, light, length, plane)
                _put(out, face, a, b, c, flip)
                at += 1
