"""A few rays against many boxes or triangles, with no ray tracing library."""

from typing import Any

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import kernel
from volumes.geometry.aabb import aabb_around
from volumes.geometry.bvh import FAN, STACK, build_bvh

_ROOM = 1e-6  # around each box, for float32 and for rays that run along a face


class Boxes:
    """(n, 2, 3) least and greatest corners, in a tree."""

    def __init__(self, bounds: Floats) -> None:
        least, most = aabb_around(bounds)
        self._centre, self._size = (least + most) / 2, (most - least).max() or 1.0
        scaled = (bounds - self._centre) / self._size + [[-_ROOM], [_ROOM]]
        self._tree = build_bvh(scaled.astype(np.float32, order="C"))

    def pierced(self, starts: Floats, directions: Floats) -> tuple[Ints, Ints]:
        """The pairs of a ray and a box that it meets."""
        scaled = np.ascontiguousarray((starts - self._centre) / self._size)
        pairs = _pierced(self._tree, scaled, np.ascontiguousarray(directions))
        return pairs[::2], pairs[1::2]


class Triangles:
    """(n, 3, 3) corners, in a tree."""

    def __init__(self, triangles: Floats) -> None:
        self._triangles = triangles
        self._boxes = Boxes(np.stack([triangles.min(axis=1), triangles.max(axis=1)], axis=1))

    def hits(self, starts: Floats, directions: Floats) -> tuple[Ints, Floats, Floats]:
        """For every hit: its ray, its distance in steps of the direction, and a normal of any length."""
        rays, faces = self._boxes.pierced(starts, directions)
        a, b, c = (self._triangles[faces] - starts[rays, None]).swapaxes(0, 1)
        ahead, normals = directions[rays], np.cross(b - a, c - a)
        approach = np.vecdot(ahead, normals)
        with np.errstate(divide="ignore", invalid="ignore"):
            u, v = (np.vecdot(ahead, np.cross(p, q)) / approach for p, q in ((a, b), (b, c)))
            distances = np.vecdot(a, normals) / approach
            hit = (np.minimum(np.minimum(u, v), 1 - u - v) >= -1e-9) & (distances >= 0)
        return rays[hit], distances[hit], normals[hit]


@kernel
def _pierced(tree: Any, starts: Any, directions: Any) -> Ints:
    boxes, stack = tree.boxes, np.empty(STACK, np.int64)
    pairs = [0][:0]
    for ray in range(len(starts)):
        stack[0], waiting = 0, 1
        while waiting:
            waiting -= 1
            node = stack[waiting]
            for slot in range(FAN):
                enters, leaves = 0.0, np.inf
                for k in range(3):
                    step = directions[ray, k] or 1e-200
                    nearer = int(step < 0)
                    enters = max(enters, (boxes[node, nearer, k, slot] - starts[ray, k]) / step)
                    leaves = min(leaves, (boxes[node, 1 - nearer, k, slot] - starts[ray, k]) / step)
                child = FAN * node + 1 + slot
                if enters <= leaves and child < len(boxes):
                    stack[waiting] = child
                    waiting += 1
                elif enters <= leaves:
                    pairs.append(ray)
                    pairs.append(tree.items[child - len(boxes)])
    return np.array(pairs)
