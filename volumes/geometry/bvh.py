"""A bounding volume hierarchy with eight children to a node, and the walk that searches it.

Node g keeps the boxes of its eight children side by side, so that they are tested together. Its children are
numbered from `8 g + 1`. Numbers from `len(boxes)` on are not nodes but the items, in the order of `items`.

A kernel takes the items one at a time, so it can stop early, or narrow its query as it goes:

    start_walk(stack)
    while True:
        item = next_in_box(tree, box, stack)
        if item < 0:
            break
        ...
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from volumes.arrays import Float32s, Floats, Int64s, Ints, UInt32s, signed, single, unsigned
from volumes.compiling import inlined, kernel
from volumes.geometry.vectors import Vector, corners, highest, lowest, minus, scaled

FAN = 8
STACK = 12 * FAN  # the length of a walk's stack, which is an array of int64
_ROOM = 1e-6  # around each box, so that float32 cannot make a query miss it
_ITEM_BITS = 28
_BITS = (1 << np.arange(FAN)).astype(np.uint32)
_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(1 << FAN)], np.int8)

Query = TypeVar("Query")


class Bvh(NamedTuple):
    boxes: Floats  # (nodes, 2, dimensions, FAN): least and greatest corners; inside out if unused
    items: UInt32s
    centre: Vector = (0.0, 0.0, 0.0)  # the boxes are measured from here,
    size: float = 1.0  # in units of this length


class Box(NamedTuple):
    """In a tree's own units."""

    low: Vector
    high: Vector


def walk_with(
    meets: Callable[[Floats, int, int, Query], bool],
) -> Callable[[Bvh, Query, Int64s], int]:
    """A depth-first walk for kernels. `meets(boxes, node, slot, query)` says whether to enter one box.

    `meets` must be inlined, and is fastest with no branches.
    """

    def next_item(tree: Bvh, query: Query, stack: Int64s) -> int:
        """The next item whose box meets the query, or -1. Later slots, which have a greater z, come first."""
        boxes, waiting = tree.boxes, stack[0]
        while waiting:
            node = stack[unsigned(waiting)]
            waiting -= 1
            if node >= len(boxes) + len(tree.items):  # an unused slot
                continue
            if node >= len(boxes):
                stack[0] = waiting
                return signed(tree.items[unsigned(node - len(boxes))])
            # Test all the children at once, for one bit each. With `FAN` as its end, this loop would be
            # unrolled and not vectorised.
            met = np.uint32(0)
            for slot in range(boxes.shape[3]):
                met = np.uint32(met | (_BITS[slot] if meets(boxes, unsigned(node), slot, query) else 0))
            while met:
                waiting += 1
                stack[unsigned(waiting)] = FAN * node + 1 + _LOWEST_BIT[met]
                met = np.uint32(met & (met - 1))
        stack[0] = 0
        return -1

    next_item.__qualname__ += f".{meets.__name__}"  # machine code is linked by name
    return inlined(next_item)


@inlined
def start_walk(stack: Int64s) -> None:
    """`stack[0]` counts the nodes that wait after it. At first only the root does."""
    stack[0], stack[1] = 1, 0


@inlined
def in_tree(tree: Bvh, place: Vector) -> Vector:
    """A place in the tree's own units."""
    return scaled(minus(place, tree.centre), 1 / tree.size)


@inlined
def box_in_tree(tree: Bvh, low: Vector, high: Vector) -> Box:
    (x0, y0, z0), (x1, y1, z1) = in_tree(tree, low), in_tree(tree, high)
    return Box((single(x0), single(y0), single(z0)), (single(x1), single(y1), single(z1)))


@inlined
def meets_box(boxes: Floats, node: int, slot: int, box: Box) -> bool:
    (x0, y0, z0), (x1, y1, z1) = box.low, box.high
    meets = (boxes[node, 0, 0, slot] <= x1) & (boxes[node, 1, 0, slot] >= x0)
    meets &= (boxes[node, 0, 1, slot] <= y1) & (boxes[node, 1, 1, slot] >= y0)
    meets &= (boxes[node, 0, 2, slot] <= z1) & (boxes[node, 1, 2, slot] >= z0)
    return bool(meets)


next_in_box = walk_with(meets_box)


def bvh_of_boxes(boxes: Floats) -> Bvh:
    """A tree over (n, 2, 3) least and greatest corners, of any size and in any place."""
    centre, size = _frame(boxes.reshape(-1, 3))
    tree = build_bvh(((boxes - centre) / size + [[-_ROOM], [_ROOM]]).astype(np.float32, order="C"))
    return tree._replace(centre=centre, size=size)


def bvh_of_faces(points: Floats, faces: Ints) -> Bvh:
    """A tree whose items are the numbers of `faces`."""
    centre, size = _frame(points)
    return build_bvh(_face_boxes(points, faces, centre, size))._replace(centre=centre, size=size)


def build_bvh(boxes: Float32s) -> Bvh:
    """A tree over (n, 2, dimensions) boxes, all between -1 and 1."""
    items = (np.sort(_sort_keys(boxes)) & (2**_ITEM_BITS - 1)).astype(np.uint32)
    nodes = np.empty((max(1, (len(items) + FAN - 3) // (FAN - 1)), *boxes.shape[1:], FAN), np.float32)
    _nest(boxes, items, nodes)
    return Bvh(nodes, items)


def _frame(points: Floats) -> tuple[Vector, float]:
    """The centre and the longest side of the box around (n, 3) points."""
    columns = np.ascontiguousarray(points.T, np.float64) if len(points) else np.zeros((3, 1))
    least, most = columns.min(axis=1), columns.max(axis=1)
    x, y, z = ((least + most) / 2).tolist()
    return (x, y, z), float((most - least).max()) or 1.0


@kernel
def _face_boxes(points: Floats, faces: Ints, centre: Vector, size: float) -> Float32s:
    boxes = np.empty((len(faces), 2, 3), np.float32)
    for face in range(len(faces)):
        a, b, c = corners(points, faces, face)
        low, high = minus(lowest(lowest(a, b), c), centre), minus(highest(highest(a, b), c), centre)
        for k in range(3):
            boxes[face, 0, k], boxes[face, 1, k] = low[k] / size - _ROOM, high[k] / size + _ROOM
    return boxes


@kernel
def _sort_keys(boxes: Float32s) -> Int64s:
    """Boxes go together if they are of a size, and near each other on a Morton curve."""
    count, _, dimensions = boxes.shape
    bits = (61 - _ITEM_BITS) // dimensions
    spread = np.zeros(1 << bits, np.int64)
    for cell in range(1, 1 << bits):
        spread[cell] = spread[cell >> 1] << dimensions | cell & 1
    keys = np.empty(count, np.int64)
    for item in range(count):
        code, size = 0, 0.0
        for k in range(dimensions):
            low, high = boxes[item, 0, k], boxes[item, 1, k]
            code |= spread[max(0, min(int((low + high + 2) / 4 * len(spread)), len(spread) - 1))] << k
            size = max(size, high - low)
        keys[item] = (int(size > 0.25) + int(size > 0.75)) << 61 | code << _ITEM_BITS | item
    return keys


@kernel
def _nest(leaves: Float32s, items: UInt32s, boxes: Float32s) -> None:
    nodes, dimensions = len(boxes), leaves.shape[2]
    for child in range(nodes * FAN, 0, -1):
        parent, slot = divmod(child - 1, FAN)
        for k in range(dimensions):
            low, high = np.float32(1e30), np.float32(-1e30)
            if child < nodes:
                for inner in range(FAN):
                    low, high = min(low, boxes[child, 0, k, inner]), max(high, boxes[child, 1, k, inner])
            elif child - nodes < len(items):
                low, high = leaves[items[child - nodes], 0, k], leaves[items[child - nodes], 1, k]
            boxes[parent, 0, k, slot], boxes[parent, 1, k, slot] = low, high
