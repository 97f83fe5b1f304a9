"""Connected components: sets of triangles joined by edges that exactly two of them share.

Half-edge `3 * f + k` runs from corner k of face f to the next corner.
"""

from typing import Any

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.compiling import kernel
from volumes.geometry.mesh.welding import distinct_rows


def half_edges(faces: Ints) -> tuple[Ints, Ints, Bools]:
    """For each half-edge: its two ends in rising order, the number of its edge, and whether it rises."""
    ends, rises = _sorted_ends(faces)
    return ends, distinct_rows(ends)[1], rises


def linked_groups(links: Ints, count: int) -> Ints:
    """A group for each of `count` items, such that the two items of each of (n, 2) `links` share one."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and most programs never need it

    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    groups: Ints = csgraph.connected_components(graph, directed=False)[1].astype(np.int64)
    return groups


@kernel
def _sorted_ends(faces: Any) -> tuple[Ints, Bools]:
    ends, rises = np.empty((faces.size, 2), faces.dtype), np.empty(faces.size, np.bool_)
    for half in range(faces.size):
        tail, head = faces[half // 3, half % 3], faces[half // 3, (half + 1) % 3]
        ends[half, 0], ends[half, 1], rises[half] = min(tail, head), max(tail, head), tail < head
    return ends, rises


@kernel
def find_mates(edge_of: Ints) -> Ints:
    """For each half-edge the other one along its edge, or -1 unless there is exactly one other."""
    mates, uses = np.empty(len(edge_of), np.int32), np.zeros(len(edge_of), np.int32)
    sums = np.zeros(len(edge_of), np.int64)
    for half in range(len(edge_of)):
        uses[edge_of[half]] += 1
        sums[edge_of[half]] += half
    for half in range(len(edge_of)):
        mates[half] = sums[edge_of[half]] - half if uses[edge_of[half]] == 2 else -1
    return mates


@kernel
def flood_components(mates: Ints, rises: Bools) -> tuple[Ints, Bools, Bools]:
    """Each face's component, the faces to flip to wind neighbours alike, and which components are closed."""
    count = len(mates) // 3
    component_of, queue = np.zeros(count, np.uint32), np.empty(count, np.int64)
    seen, flipped, closed = np.zeros(count, np.bool_), np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    components = 0
    for seed in range(count):
        if seen[seed]:
            continue
        seen[seed] = closed[components] = True
        queue[0], waiting = seed, 1
        while waiting:
            waiting -= 1
            face = queue[waiting]
            component_of[face] = components
            for half in range(3 * face, 3 * face + 3):
                mate = mates[half]
                if mate < 0:
                    closed[components] = False
                    continue
                neighbour, flip = mate // 3, flipped[face] != (rises[half] == rises[mate])
                if not seen[neighbour]:
                    seen[neighbour], flipped[neighbour], queue[waiting] = True, flip, neighbour
                    waiting += 1
                elif flipped[neighbour] != flip:  # one-sided, like a Moebius strip
                    closed[components] = False
        components += 1
    return component_of, flipped, closed[:components]


@kernel
def triple_products(points: Any, faces: Any) -> Floats:
    """Six times the signed volume between each face and the first point."""
    products = np.empty(len(faces))
    x, y, z = points[0, 0], points[0, 1], points[0, 2]
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, az = points[a, 0] - x, points[a, 1] - y, points[a, 2] - z
        bx, by, bz = points[b, 0] - x, points[b, 1] - y, points[b, 2] - z
        cx, cy, cz = points[c, 0] - x, points[c, 1] - y, points[c, 2] - z
        products[face] = ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx)
    return products
