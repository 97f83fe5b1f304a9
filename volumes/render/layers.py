"""Translucent objects, in layers from far to near. Those that do not overlap on screen share one."""

import numpy as np

from volumes.frame.frame import Frame
from volumes.geometry.aabb import aabb_around

MOST_INSTANCES = 32  # of one object that are sorted one by one; more are drawn together


def translucent_layers(frame: Frame) -> list[Frame]:
    table, view = frame.table, frame.view
    rows = np.flatnonzero(frame.culling.shown & table.translucent)
    if not len(rows):
        return []
    entries = table.entry_of[rows]
    apart = table.placement.table.counts[entries] <= MOST_INSTANCES
    part_of = np.unique(np.where(apart, rows, -1 - entries), return_inverse=True)[1]
    bounds = np.array([aabb_around(table.bounds[rows[part_of == part]]) for part in range(part_of.max() + 1)])

    # A glass case is in front of whatever it holds, wherever their centres are.
    depths, sizes = view.depths(bounds.mean(axis=1)), (bounds[:, 1] - bounds[:, 0]).sum(axis=1)
    nearest = [
        depths[((least <= bounds[:, 0]) & (bounds[:, 1] <= most)).all(axis=1)].min() for least, most in bounds
    ]
    order = np.lexsort([sizes, np.negative(nearest)])

    rectangles = np.array([view.scissor_rectangle(box) for box in bounds])
    numbers = np.zeros(len(bounds), np.int64)
    for part in order:
        least, most = rectangles[part]
        numbers[part] = 1 + numbers[((rectangles[:, 0] < most) & (least < rectangles[:, 1])).all(axis=1)].max(
            initial=0
        )
    layer_of = np.zeros(len(table), np.int64)
    layer_of[rows] = numbers[part_of]
    return [frame.with_layer(layer_of == number, number) for number in range(1, numbers.max() + 1)]
