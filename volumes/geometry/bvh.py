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

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from volumes.arrays import Float32s, Floats, Int64s, Ints, UInt32s, double, signed, single, unsigned
from volumes.compiling import each, inlined, kernel
from volumes.geometry.vectors import Vector, minus, point, scaled, singles

FAN = 8
STACK = 12 * FAN  # the length of a walk's stack, which is an array of int64
_FAR = single(1e30)  # an unused box runs from here to minus this
_ROOM = 1e-6  # around each box, so that float32 cannot make a query miss it
_ITEM_BITS = 28  # of a sort key
SLOT_BITS = (1 << np.arange(FAN)).astype(np.uint32)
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
            if node >= len(boxes):
                if node >= len(boxes) + len(tree.items):  # an unused slot
                    continue
                stack[0] = waiting
                return signed(tree.items[unsigned(node - len(boxes))])
            # Test all the children at once, for one bit each. The loop's end is `FAN`, but written so
            # that the compiler makes one vector step of it. Told the plain number, it would unroll it.
            met = np.uint32(0)
            for slot in range(unsigned(boxes.shape[3] & FAN)):
                met = np.uint32(met | SLOT_BITS[slot] * meets(boxes, unsigned(node), slot, query))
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
    return Box(singles(in_tree(tree, low)), singles(in_tree(tree, high)))


@inlined
def meets_box(boxes: Floats, node: int, slot: int, box: Box) -> bool:
    (x0, y0, z0), (x1, y1, z1) = box.low, box.high
    meets = (boxes[node, 0, 0, slot] <= x1) & (boxes[node, 1, 0, slot] >= x0)
    meets &= (boxes[node, 0, 1, slot] <= y1) & (boxes[node, 1, 1, slot] >= y0)
    meets &= (boxes[node, 0, 2, slot] <= z1) & (boxes[node, 1, 2, slot] >= z0)
    return bool(meets)


next_in_box = walk_with(meets_box)


def overlapping(tree: Bvh, boxes: Floats) -> tuple[Ints, Ints]:
    """`next_in_box` in NumPy, one level at a time: the pairs of an (n, 2, 3) box and an item that meet."""
    low, high = ((boxes - tree.centre) * (1 / tree.size)).astype(np.float32).swapaxes(0, 1)[..., None]
    queries, nodes, pairs = np.arange(len(boxes)), np.zeros(len(boxes), np.intp), []
    while len(nodes):
        children = tree.boxes[nodes]
        rows, slots = ((children[:, 0] <= high[queries]) & (children[:, 1] >= low[queries])).all(1).nonzero()
        queries, nodes = queries[rows], FAN * nodes[rows] + 1 + slots
        leaf = nodes >= len(tree.boxes)
        pairs.append((queries[leaf], tree.items[nodes[leaf] - len(tree.boxes)]))
        queries, nodes = queries[~leaf], nodes[~leaf]
    queries, items = np.hstack(pairs)
    return queries, items


@kernel(definition=lambda tree, box: overlapping(tree, box[None])[1].astype(np.int64))
def items_in_box(tree: Bvh, box: Floats) -> Int64s:
    """Those whose boxes meet one (2, 3) box, in any order."""
    query = box_in_tree(tree, point(box, 0), point(box, 1))
    stack, items, count = np.empty(STACK, np.int64), np.empty(len(tree.items), np.int64), 0
    start_walk(stack)
    while True:
        item = next_in_box(tree, query, stack)
        if item < 0:
            return items[:count]
        items[count] = item
        count += 1


def bvh_of_faces(points: Floats, faces: Ints, ranks: Ints | None = None) -> Bvh:
    """A tree whose items are the rows of `faces`, each of two or three `points`."""
    columns, unused = np.array(points.T, np.float64, order="C"), np.ones(len(points), bool)
    unused[faces.astype(np.intp)] = False
    if not len(faces):
        columns = np.zeros((3, 1))
    elif unused.any():  # a stray point far away would crowd all the faces into one spot
        columns[:, unused] = columns[:, faces[0, :1]]
    least, most = columns.min(axis=1), columns.max(axis=1)
    centre, size = (least + most) / 2, float((most - least).max()) or 1.0
    units = Bvh(np.empty(0), np.empty(0, np.uint32), tuple(centre.tolist()), size)
    return bvh_beside(units, points_in_tree(units, columns.T), faces, ranks)


def points_in_tree(tree: Bvh, points: Floats) -> Float32s:
    """`in_tree` for (n, 3) points."""
    return np.asarray((points - tree.centre) * (1 / tree.size), np.float32, order="C")


def bvh_beside(other: Bvh, points: Float32s, faces: Ints, ranks: Ints | None = None) -> Bvh:
    """`bvh_of_faces` in the units of an `other` tree. The `points` are in those units, and within its box."""
    tree = build_bvh(boxes_around(points, np.ascontiguousarray(faces, np.uint32), _ROOM), ranks)
    return Bvh(tree.boxes, tree.items, other.centre, other.size)


def bvh_of_boxes(boxes: Floats) -> Bvh:
    """A tree over (n, 2, 3) least and greatest corners, of any size and in any place."""
    return bvh_of_faces(boxes.reshape(-1, 3), np.arange(2 * len(boxes)).reshape(-1, 2))


def build_bvh(boxes: Float32s, ranks: Ints | None = None) -> Bvh:
    """A tree over (n, 2, dimensions) boxes, all between -1 and 1. A walk meets the higher `ranks` first."""
    items = (np.sort(_sort_keys(boxes, _spread_bits(boxes.shape[2]))) & (2**_ITEM_BITS - 1)).astype(np.uint32)
    # NumPy makes the array, since it asks for huge pages and Numba does not.
    nodes = np.empty((max(1, (len(items) + FAN - 3) // (FAN - 1)), *boxes.shape[1:], FAN), np.float32)
    if ranks is not None:
        deepest = 0  # the first number on the lowest level
        while deepest < len(nodes):
            deepest = FAN * deepest + 1
        # The items with lower numbers than that hang one level higher, in the last slots.
        items = np.roll(items[np.argsort(ranks[items], kind="stable")], deepest - len(nodes))
    _nest(boxes, items, nodes)
    return Bvh(nodes, items)


@kernel(small=math.inf)
def boxes_around(points: Float32s, groups: UInt32s, room: float) -> Float32s:
    """A box around each group of two or three `points`, grown by `room`."""
    boxes = np.empty((len(groups), 2, points.shape[1]), np.float32)
    for group in each(len(groups)):
        first, middle, last = groups[group, 0], groups[group, 1], groups[group, groups.shape[1] - 1]
        for k in range(points.shape[1]):
            a, b, c = points[first, k], points[middle, k], points[last, k]
            boxes[group, 0, k] = np.minimum(np.minimum(a, b), c) - single(room)
            boxes[group, 1, k] = np.maximum(np.maximum(a, b), c) + single(room)
    return boxes


@cache
def _spread_bits(dimensions: int) -> Int64s:
    """For each cell along one axis, its bits with gaps between them for those of the other axes."""
    bits = np.arange((61 - _ITEM_BITS) // dimensions)
    spread: Int64s = (np.arange(2 ** len(bits))[:, None] >> bits & 1) @ 2 ** (dimensions * bits)
    return spread


@kernel(small=math.inf)
def _sort_keys(boxes: Float32s, spread: Int64s) -> Int64s:
    """From the top bit down: a box's class of size, its place on a Morton curve, and its number."""
    keys = np.empty(len(boxes), np.int64)
    for item in each(len(boxes)):
        code, size = signed(0), single(0)
        for k in range(boxes.shape[2]):
            low, high = boxes[item, 0, k], boxes[item, 1, k]
            cell = signed(np.fmin(np.fmax(double(low + high) + 2, 0.0), 3.9999) / 4 * len(spread))
            code, size = code | spread[cell] << k, np.maximum(size, high - low)
        keys[item] = (signed(size > 0.25) + signed(size > 0.75)) << 61 | code << _ITEM_BITS | item
    return keys


def _nest_in_numpy(leaves: Float32s, items: UInt32s, out: Float32s) -> None:
    nodes = len(out)
    boxes = np.full((1 + FAN * nodes, *leaves.shape[1:]), [[_FAR], [-_FAR]], np.float32)
    boxes[nodes : nodes + len(items)] = leaves[items]
    children, end = np.moveaxis(boxes[1:].reshape(nodes, FAN, *leaves.shape[1:]), 1, -1), nodes
    while end > 1:
        ready = slice((end + FAN - 2) // FAN, end)  # the nodes whose children all have their boxes
        boxes[ready, 0], boxes[ready, 1] = children[ready, 0].min(axis=-1), children[ready, 1].max(axis=-1)
        end = ready.start
    out[:] = children


@kernel(definition=_nest_in_numpy)
def _nest(leaves: Float32s, items: UInt32s, boxes: Float32s) -> None:
    """From the last child up to the root, each node gets a box around those of its children."""
    nodes = len(boxes)
    for child in range(nodes * FAN, 0, -1):
        parent, slot = divmod(child - 1, FAN)
        for k in range(leaves.shape[2]):
            low, high = _FAR, -_FAR
            if child < nodes:
                for inner in range(FAN):
                    low, high = min(low, boxes[child, 0, k, inner]), max(high, boxes[child, 1, k, inner])
            elif child - nodes < len(items):
                low, high = leaves[items[child - nodes], 0, k], leaves[items[child - nodes], 1, k]
            boxes[parent, 0, k, slot], boxes[parent, 1, k, slot] = low, high
