"""Winding numbers of closed loops, given as (n, 2, 2) directed segments, each taken `counts` times."""

import numpy as np
import shapely

from volumes.arrays import Bools, Floats, Ints
from volumes.compiling import kernel

_BATCH = 1024  # segments at a time, which bounds the memory that their pairs take
# The four corners of a fence round a segment, as steps (along, across) from its start, end, end and start.
# The numbers are irregular, so that a corner is unlikely to lie exactly on another segment.
_FENCE = np.array([(-1.07, -0.73), (1.31, -0.89), (0.83, 1.19), (-0.97, 1.41)])


def winding_numbers(points: Floats, segments: Floats, counts: Ints) -> Ints:
    """How many times the loops go anticlockwise around each of (n, 2) `points`."""
    order = np.argsort(points[:, 0])
    x, y = points[order, 0], points[order, 1]
    numbers = np.empty(len(points), dtype=np.int64)
    numbers[order] = _count_segments_below(x, y, segments, counts)
    return numbers


@kernel
def _count_segments_below(x: Floats, y: Floats, segments: Floats, counts: Ints) -> Ints:
    """Rightward segments below each point, less leftward ones. `x` is sorted."""
    numbers = np.zeros(len(x), dtype=np.int64)
    for index in range(len(segments)):
        x0, y0 = segments[index, 0]
        x1, y1 = segments[index, 1]
        count = counts[index]
        if x0 > x1:
            x0, y0, x1, y1, count = x1, y1, x0, y0, -count
        for point in range(np.searchsorted(x, x0), np.searchsorted(x, x1)):
            if (y[point] - y0) * (x1 - x0) > (x[point] - x0) * (y1 - y0):
                numbers[point] += count
    return numbers


def buried(suspects: Floats, segments: Floats, counts: Ints, margin: float) -> Bools:
    """Which `suspects` are no part of the outline, because all the way round them the winding is above zero.

    The way round is a four-sided fence, about `margin` from the segment.
    """
    start, end = suspects[:, 0], suspects[:, 1]
    along = (end - start) * (margin / np.hypot(*(end - start).T))[:, None]
    across = along[:, ::-1] * (-1, 1)
    fences = suspects[:, [0, 1, 1, 0]] + _FENCE[:, :1] * along[:, None] + _FENCE[:, 1:] * across[:, None]
    windings = winding_numbers(fences[:, 0], segments, counts)

    tree = shapely.STRtree(shapely.linestrings(segments))
    answers = np.empty(len(suspects), dtype=bool)
    for first in range(0, len(suspects), _BATCH):
        batch = slice(first, first + _BATCH)
        fence, nearby = tree.query(shapely.linestrings(fences[batch]))
        starts = np.searchsorted(fence, np.arange(len(fences[batch]) + 1))
        answers[batch] = _stays_covered(fences[batch], windings[batch], starts, nearby, segments, counts)
    return answers


@kernel
def _stays_covered(
    fences: Floats, windings: Ints, starts: Ints, nearby: Ints, segments: Floats, counts: Ints
) -> Bools:
    """Walks round each fence, and keeps count at the `nearby` segments that it crosses."""
    covered = np.zeros(len(fences), dtype=np.bool_)
    places, changes = np.empty(4 * len(segments)), np.empty(4 * len(segments), dtype=np.int64)
    for fence in range(len(fences)):
        winding = least = windings[fence]
        found = 0
        for side in range(4):
            x, y = fences[fence, side]
            dx, dy = fences[fence, (side + 1) % 4, 0] - x, fences[fence, (side + 1) % 4, 1] - y
            for other in nearby[starts[fence] : starts[fence + 1]]:
                x0, y0 = segments[other, 0, 0] - x, segments[other, 0, 1] - y
                x1, y1 = segments[other, 1, 0] - x, segments[other, 1, 1] - y
                left0, left1 = dx * y0 - dy * x0, dx * y1 - dy * x1
                if (left0 > 0) != (left1 > 0):
                    place = (x1 * y0 - y1 * x0) / (left0 - left1)
                    if 0 <= place < 1:
                        places[found] = side + place
                        changes[found] = counts[other] if left0 > 0 else -counts[other]
                        found += 1
        for crossing in np.argsort(places[:found]):
            winding += changes[crossing]
            least = min(least, winding)
        # If rounding lost a crossing, the count does not come back to where it began.
        covered[fence] = least > 0 and winding == windings[fence]
    return covered
