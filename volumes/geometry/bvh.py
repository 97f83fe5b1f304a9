"""A tree of boxes in any number of dimensions, eight to a node.

Node g keeps the boxes of its eight children side by side, so that they are tested together. Its children are
numbered from `8 g + 1`. Numbers from `len(boxes)` on are not nodes but the items, in the order of `items`.
"""

from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import kernel

FAN = 8
STACK = 12 * FAN  # room for the nodes that wait during a depth-first walk
_ITEM_BITS = 28


class Bvh(NamedTuple):
    boxes: Floats  # (nodes, 2, dimensions, FAN) float32: least and greatest corners; inside out if unused
    items: Ints


def build_bvh(boxes: Floats) -> Bvh:
    """A tree over (n, 2, dimensions) float32 boxes, all between -1 and 1."""
    items = (np.sort(_sort_keys(boxes)) & (2**_ITEM_BITS - 1)).astype(np.uint32)
    nodes = np.empty((max(1, (len(items) + FAN - 3) // (FAN - 1)), *boxes.shape[1:], FAN), np.float32)
    _nest(boxes, items, nodes)
    return Bvh(nodes, items)


@kernel
def _sort_keys(boxes: Any) -> Ints:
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
def _nest(leaves: Any, items: Any, boxes: Any) -> None:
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
