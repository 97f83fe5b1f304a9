"""Penumbra wedges: for each edge that is a silhouette from some part of the light, where it can matter."""

from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.soft.emitter import Emitter, extent
from volumes.casting.soft.occluders import Occluders
from volumes.casting.soft.samples import INSIDE
from volumes.compiling import inlined, kernel
from volumes.geometry.vectors import (
    Homogeneous,
    Vector,
    corners,
    cross,
    dot,
    minus,
    plus,
    point,
    scaled,
    taxicab,
    towards,
)

LANES = 64
_SKEW = (0.5377, 0.3188, 0.7805)  # a direction that no edge is likely to have


class Wedges(NamedTuple):
    starts: Floats  # (n, 3): of the edges
    ends: Floats
    wings: Floats  # (n, 2, 4): the planes of the edge's faces; zeros for none, or one that touches the light
    sides: Floats  # (n, 4, 4): planes that are positive outside the wedge; zeros where it has no bound
    tints: Ints
    touching: Ints  # the faces that touch the light, which are tested sample by sample


def find_wedges(occluders: Occluders, emitter: Emitter) -> Wedges:
    return Wedges(*_find(occluders, emitter))


@kernel
def _find(occluders: Any, emitter: Any) -> tuple[Floats, Floats, Floats, Floats, Ints, Ints]:
    points, planes, edges, faces = occluders.points, occluders.planes, occluders.edges, occluders.wings
    facing, touches = np.zeros(len(planes), np.int8), np.zeros(len(planes), np.bool_)
    for face in range(len(planes) - 1):
        normal = point(planes, face)
        height = dot(normal, emitter.centre[:3]) + planes[face, 3] * emitter.centre[3]
        reach = extent(emitter, normal)
        margin = reach + 1e-6 * occluders.tree.size * emitter.centre[3]
        facing[face] = int(height > margin) - int(height < -margin)  # 0 if the light lies on both sides
        if abs(height) <= INSIDE * reach and emitter.centre[3]:
            touches[face] = _boxes_overlap(emitter, corners(points, occluders.faces, face))

    found, count = np.empty(len(edges) + 1, np.uint32), 0
    for edge in range(len(edges)):
        found[count] = edge
        count += facing[faces[edge, 0]] * facing[faces[edge, 1]] <= 0

    ends, wings, sides = np.empty((2, count, 3)), np.zeros((count, 2, 4)), np.empty((count, 4, 4))
    tints, kept = np.empty(count, np.uint32), 0
    for edge in found[:count]:
        left, right = faces[edge, 0], faces[edge, 1]
        differ = False
        for k in range(4):
            wings[kept, 0, k] = 0.0 if touches[left] else planes[left, k]
            wings[kept, 1, k] = 0.0 if touches[right] else planes[right, k]
            differ |= wings[kept, 0, k] != wings[kept, 1, k]
        if differ:  # faces in one plane cancel from everywhere
            a, b = point(points, edges[edge, 0]), point(points, edges[edge, 1])
            for k in range(3):
                ends[0, kept, k], ends[1, kept, k] = a[k], b[k]
            for side, plane in enumerate(_sides(emitter, a, b)):
                for k in range(4):
                    sides[kept, side, k] = plane[k]
            tints[kept] = occluders.tints[min(left, right)]
            kept += 1
    return ends[0, :kept], ends[1, :kept], wings[:kept], sides[:kept], tints[:kept], np.flatnonzero(touches)


@inlined
def _boxes_overlap(emitter: Emitter, triangle: tuple[Vector, Vector, Vector]) -> bool:
    a, b, c = triangle
    for k in range(3):
        half = abs(emitter.right[k]) + abs(emitter.up[k]) + emitter.radius
        if (
            min(a[k], b[k], c[k]) > emitter.centre[k] + half
            or max(a[k], b[k], c[k]) < emitter.centre[k] - half
        ):
            return False
    return True


@inlined
def _unit(a: Vector) -> Vector:
    return scaled(a, 1 / np.sqrt(dot(a, a)))


@inlined
def _sides(emitter: Emitter, a: Vector, b: Vector) -> tuple[Homogeneous, ...]:
    """Two planes along the edge, and one at each end."""
    to_a, to_b = scaled(towards(emitter.centre, a), -1.0), scaled(towards(emitter.centre, b), -1.0)
    along = _unit(minus(b, a))
    across = cross(along, to_a)
    across = _unit(across if taxicab(across) > 1e-6 * taxicab(to_a) else cross(_SKEW, to_a))
    away = _unit(cross(across, along))
    if dot(away, to_a) < 2 * extent(emitter, away):  # the edge points almost at the light
        away = _unit(plus(to_a, to_b))
    past_a, past_b = _unit(to_a), _unit(to_b)
    return (
        _side(emitter, a, b, across, away),
        _side(emitter, a, b, scaled(across, -1.0), away),
        _side(emitter, a, b, cross(across, past_a), past_a),
        _side(emitter, a, b, cross(past_b, across), past_b),
    )


@kernel
def _side(emitter: Any, a: Any, b: Any, outwards: Any, away: Any) -> Homogeneous:
    """A plane that faces `outwards`, tilted about the edge until no ray that passes the edge crosses it."""
    wide, deep = extent(emitter, outwards), extent(emitter, away)
    least, most = 0.0, np.inf  # the slopes that will do
    for end in (a, b):
        to_light = towards(emitter.centre, end)
        out, on = wide - dot(outwards, to_light), -deep - dot(away, to_light)
        if on > 0:
            least = max(least, out / on)
        elif out < 0:
            most = min(most, abs(out / on))
        else:
            most = -1.0
    if not least < most:
        return 0.0, 0.0, 0.0, 0.0
    normal = minus(outwards, scaled(away, least))
    return normal[0], normal[1], normal[2], -max(dot(normal, a), dot(normal, b))


@inlined
def height_above(planes: Any, wedge: Any, side: int, place: Vector) -> Any:
    x, y, z = planes[wedge, side, 0], planes[wedge, side, 1], planes[wedge, side, 2]
    return x * place[0] + y * place[1] + z * place[2] + planes[wedge, side, 3]


@inlined
def _span(planes: Any, wedge: Any, side: int, half: Vector) -> Any:
    x, y, z = planes[wedge, side, 0], planes[wedge, side, 1], planes[wedge, side, 2]
    return abs(x) * half[0] + abs(y) * half[1] + abs(z) * half[2]


@inlined
def may_matter(wedges: Wedges, wedge: Any, middle: Vector, half: Vector) -> Any:
    """Whether the wedge reaches a box, and its edge is a silhouette from somewhere in the box."""
    outside = False
    for side in range(4):
        outside |= height_above(wedges.sides, wedge, side, middle) > _span(wedges.sides, wedge, side, half)
    if outside:
        return False
    left, right = height_above(wedges.wings, wedge, 0, middle), height_above(wedges.wings, wedge, 1, middle)
    cut = (abs(left) <= _span(wedges.wings, wedge, 0, half)) | (
        abs(right) <= _span(wedges.wings, wedge, 1, half)
    )
    return cut | (left * right < 0)


@inlined
def points_in(wedges: Wedges, wedge: Any, places: Any, first: int) -> Any:
    """The same test on `LANES` points at once, from `first` on. It gives one bit for each."""
    bits = np.uint64(0)
    for lane in range(np.uint64(LANES)):
        at = np.uint64(first) + lane
        place = places[0, at], places[1, at], places[2, at]
        left, right = height_above(wedges.wings, wedge, 0, place), height_above(wedges.wings, wedge, 1, place)
        inside = left * right <= 0
        for side in range(4):
            inside &= height_above(wedges.sides, wedge, side, place) <= 0
        bits |= np.uint64(inside) << lane
    return bits
