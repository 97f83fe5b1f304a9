"""Finding the boxes near a line or a box, one at a time, so that a search can narrow or stop early."""

from typing import Any

import numpy as np

from volumes.arrays import Floats
from volumes.compiling import inlined
from volumes.geometry.bvh import FAN, Bvh, build_bvh

NO_LINE = (0.0, 0.0, 0.0, 0.0)


def tree_around(groups: Floats, room: Floats | float = 0.0) -> Bvh:
    """A BVH, in the caller's units, of the boxes around (n, k, 3) `groups` of points, grown by `room`."""
    boxes = np.stack([groups.min(axis=1) - room, groups.max(axis=1) + room], axis=1)
    # Fitted to most of the boxes, so that a few far ones do not crowd the rest into one cell.
    least, most = np.percentile(boxes[:: len(boxes) // 1000 + 1], (2, 98), axis=(0, 1))
    centre, scale = (least + most) / 2, np.where(most > least, 0.6 * (most - least), 1)
    scaled = np.clip((boxes - centre) / scale, -1e25, 1e25)
    scaled += 2e-7 * (1 + abs(scaled)) * [[-1], [1]]  # so that 32-bit floats cannot shrink a box
    tree = build_bvh(scaled.astype(np.float32, order="C"))
    return Bvh(tree.boxes * scale[:, None] + centre[:, None], tree.items)


@inlined
def next_item(tree: Any, stack: Any, waiting: int, low: Any, high: Any, line: Any) -> tuple[int, int]:
    """The next item whose box meets the box from `low` to `high`, or -1, and how many nodes still wait.

    `line` is (a, b, c, reach): the box must also come within `reach` of the line a x + b y + c = 0.
    Start with a 0 on the `stack`. Items with a greater z tend to come first.
    """
    boxes, (a, b, c, reach) = tree.boxes, line
    while waiting:
        waiting -= 1
        node = stack[waiting]
        if node >= len(boxes):
            return np.int64(tree.items[node - len(boxes)]), waiting  # type: ignore[return-value]
        for slot in range(FAN):
            x0, y0, z0 = boxes[node, 0, 0, slot], boxes[node, 0, 1, slot], boxes[node, 0, 2, slot]
            x1, y1, z1 = boxes[node, 1, 0, slot], boxes[node, 1, 1, slot], boxes[node, 1, 2, slot]
            meets = (x0 <= high[0]) & (y0 <= high[1]) & (z0 <= high[2]) & (x0 <= x1)
            meets &= (x1 >= low[0]) & (y1 >= low[1]) & (z1 >= low[2])
            meets &= min(a * x0, a * x1) + min(b * y0, b * y1) + c <= reach
            meets &= max(a * x0, a * x1) + max(b * y0, b * y1) + c >= -reach
            if meets:
                stack[waiting] = FAN * node + 1 + slot
                waiting += 1
    return -1, 0
