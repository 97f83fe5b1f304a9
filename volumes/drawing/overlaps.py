"""Drawing once what lies in line more than once, as the near and far edges of a box do.

Lines that only cross are left whole. Cutting them at each crossing would cost far more than the drawing.
"""

from typing import Any

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import inlined, kernel
from volumes.drawing.search import next_item, tree_around
from volumes.drawing.spans import bounds_of, lengths_of, line_through, stretches, without
from volumes.geometry.bvh import STACK


def drawn_once(segments: Floats, blur: Floats) -> tuple[Floats, Ints]:
    """The parts of (n, 2, 2) `segments` that no earlier one runs along, and the segment that each is from.

    `blur` is how far each segment may be misplaced.
    """
    # The slope is the tree's third axis, so that a search passes over the segments that only cross.
    dx, dy = abs(segments[:, 1] - segments[:, 0]).T
    slopes = np.arctan2(dy, dx)[:, None] + (2 * blur / lengths_of(segments))[:, None] * (-1, 1)
    tree = tree_around(np.dstack([segments, slopes]), blur[:, None] * (1, 1, 0))
    return stretches(segments, _uncovered(segments, slopes, blur, tree))


@kernel
def _uncovered(segments: Any, slopes: Any, blur: Any, tree: Any) -> Floats:
    spans, stack, rows = np.empty((len(segments) + 2, 2)), np.empty(STACK, np.int64), [0.0][:0]
    for index in range(len(segments)):
        segment, room = segments[index], blur[index]
        nx, ny, offset, length = line_through(segment)
        spans[0, 0], spans[0, 1], count, stack[0], waiting = 0, 1, 1, 0, 1
        while count:
            x0, y0, x1, y1 = bounds_of(segment, spans[0, 0], spans[count - 1, 1], room)
            low, high = (x0, y0, slopes[index, 0]), (x1, y1, slopes[index, 1])
            other, waiting = next_item(tree, stack, waiting, low, high, (nx, ny, offset, room))
            if other < 0:
                break
            if other < index:
                start, end, apart = _shared(segment, segments[other], nx, ny, length)
                if end - start > room / length / 2 and apart <= max(room, blur[other]):
                    count = without(spans, count, start, end, room / length)
        for span in range(count):
            rows.extend((float(index), spans[span, 0], spans[span, 1]))
    return np.array(rows).reshape(-1, 3)


@inlined
def _shared(segment: Any, other: Any, nx: float, ny: float, length: float) -> tuple[float, float, float]:
    """The stretch of `segment` that `other` runs beside, and the most that they are apart there."""
    x0, y0 = other[0, 0] - segment[0, 0], other[0, 1] - segment[0, 1]
    x1, y1 = other[1, 0] - segment[0, 0], other[1, 1] - segment[0, 1]
    along0, along1 = (ny * x0 - nx * y0) / length, (ny * x1 - nx * y1) / length
    across0, across1 = nx * x0 + ny * y0, nx * x1 + ny * y1
    start, end = max(min(along0, along1), 0.0), min(max(along0, along1), 1.0)
    drift = (across1 - across0) / (along1 - along0)
    return start, end, max(abs(across0 + (start - along0) * drift), abs(across0 + (end - along0) * drift))
