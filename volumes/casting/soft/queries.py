"""Questions that the faces answer, through their BVH. `stack` is room for the nodes that wait."""

from typing import Any

import numpy as np

from volumes.compiling import inlined
from volumes.geometry.bvh import FAN
from volumes.geometry.vectors import Vector, corners, cross, dot, minus, point, scaled

_BITS = (1 << np.arange(FAN)).astype(np.uint32)
_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(1 << FAN)], np.int8)
_MOST_FACES = 12  # near a group of points; with more, a ray for each point is cheaper than testing them


@inlined
def _single(a: Vector) -> Vector:
    return np.float32(a[0]), np.float32(a[1]), np.float32(a[2])


@inlined
def _in_tree(occluders: Any, place: Vector) -> Vector:
    return _single(scaled(minus(place, occluders.centre), 1 / occluders.size))


@inlined
def _meets(occluders: Any, face: Any, start: Vector, ray: Vector, length: float) -> Any:
    a, b, c = corners(occluders.points, occluders.faces, face)
    a, b, c = minus(a, start), minus(b, start), minus(c, start)
    side = cross(a, b)
    volume = dot(side, c)
    ab, bc, ca = dot(side, ray) * volume, dot(cross(b, c), ray) * volume, dot(cross(c, a), ray) * volume
    return (min(ab, bc, ca) > 0) & (volume * volume < length * (ab + bc + ca))


@inlined
def trace(occluders: Any, start: Any, ray: Any, length: float, stack: Any) -> tuple[bool, Vector]:
    """Whether a ray meets no opaque face, and the RGB absorbance of the others that it meets."""
    boxes, (x, y, z) = occluders.boxes, _in_tree(occluders, start)
    step = scaled(ray, 1 / occluders.size)
    per_x, per_y, per_z = _single((1 / (step[0] or 1e-30), 1 / (step[1] or 1e-30), 1 / (step[2] or 1e-30)))
    i, j, k = (
        np.uint64(per_x < 0),
        np.uint64(per_y < 0),
        np.uint64(per_z < 0),
    )  # the sides of a box that the ray enters by
    red = green = blue = 0.0
    stack[0], waiting = 0, 1
    while waiting:
        waiting -= 1
        node, met = stack[np.uint64(waiting)], np.uint32(0)
        for slot in range(boxes.shape[3]):
            enters = max((boxes[node, i, 0, slot] - x) * per_x, (boxes[node, j, 1, slot] - y) * per_y)
            enters = max(enters, (boxes[node, k, 2, slot] - z) * per_z, np.float32(0))
            leaves = min(
                (boxes[node, i ^ np.uint64(1), 0, slot] - x) * per_x,
                (boxes[node, j ^ np.uint64(1), 1, slot] - y) * per_y,
            )
            leaves = min(leaves, (boxes[node, k ^ np.uint64(1), 2, slot] - z) * per_z, np.float32(length))
            met = np.uint32(met | (_BITS[slot] if enters <= leaves else np.uint32(0)))
        while met:
            child = FAN * node + 1 + _LOWEST_BIT[met]
            met = np.uint32(met & (met - 1))
            if child < len(boxes):
                stack[np.uint64(waiting)] = child
                waiting += 1
                continue
            face = occluders.leaves[np.uint64(child - len(boxes))]
            if _meets(occluders, face, start, ray, length):
                if occluders.tints[face] == 0:
                    return False, (0.0, 0.0, 0.0)
                more = point(occluders.absorbances, occluders.tints[face])
                red, green, blue = red + more[0], green + more[1], blue + more[2]
    return True, (red, green, blue)


@inlined
def may_be_parted(occluders: Any, places: Any, first: int, end: int, low: Any, high: Any, stack: Any) -> bool:
    """Whether a face may pass between the points `places[:, first:end]`, whose box is given."""
    boxes, low, high = occluders.boxes, _in_tree(occluders, low), _in_tree(occluders, high)
    stack[0], waiting, tested = 0, 1, 0
    while waiting:
        waiting -= 1
        node = stack[waiting]
        if node >= len(boxes):
            face = occluders.leaves[node - len(boxes)]
            normal, offset, above = point(occluders.planes, face), occluders.planes[face, 3], 0
            for at in range(np.uint64(first), np.uint64(end)):
                above += dot(normal, (places[0, at], places[1, at], places[2, at])) + offset > 0
            tested += 1
            if 0 < above < end - first or tested > _MOST_FACES:
                return True
            continue
        for slot in range(FAN):
            overlaps = True
            for k in range(3):
                overlaps &= (boxes[node, 0, k, slot] <= high[k]) & (boxes[node, 1, k, slot] >= low[k])
            stack[waiting] = FAN * node + 1 + slot
            waiting += overlaps
    return False
