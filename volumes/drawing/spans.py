"""What is left of a 2D segment as stretches are taken from it.

A span is a (start, end) pair, from 0 to 1 along the segment. Spans are kept in order, as rows of an array.
"""

import math
from typing import Any

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import inlined, kernel


@kernel
def without(spans: Any, count: int, start: float, end: float, least: float) -> int:
    """Removes `start` to `end` from the first `count` spans, and returns their new count.

    What is left of a span is removed too, if it is no longer than `least`.
    """
    first = 0
    while first < count and spans[first, 1] <= start:
        first += 1
    stop = first
    while stop < count and spans[stop, 0] < end:
        stop += 1
    if stop == first:
        return count
    before, after = spans[first, 0], spans[stop - 1, 1]
    kept = int(start - before > least) + int(after - end > least)
    shift = kept - (stop - first)
    for step in range(count - stop if shift else 0):
        row = count - 1 - step if shift > 0 else stop + step
        spans[row + shift, 0], spans[row + shift, 1] = spans[row, 0], spans[row, 1]
    if start - before > least:
        spans[first, 0], spans[first, 1] = before, start
    if after - end > least:
        spans[first + kept - 1, 0], spans[first + kept - 1, 1] = end, after
    return count + shift


@inlined
def bounds_of(segment: Any, start: float, end: float, room: float) -> tuple[float, float, float, float]:
    """Least x and y, and greatest x and y, of one stretch of a (2, 2) `segment`, with `room` around it."""
    x, y, dx, dy = segment[0, 0], segment[0, 1], segment[1, 0] - segment[0, 0], segment[1, 1] - segment[0, 1]
    x0, y0, x1, y1 = x + start * dx, y + start * dy, x + end * dx, y + end * dy
    return min(x0, x1) - room, min(y0, y1) - room, max(x0, x1) + room, max(y0, y1) + room


@inlined
def line_through(segment: Any) -> tuple[float, float, float, float]:
    """(a, b, c, length) of a (2, 2) `segment`, where a x + b y + c is the distance to its left."""
    x, y, dx, dy = segment[0, 0], segment[0, 1], segment[1, 0] - segment[0, 0], segment[1, 1] - segment[0, 1]
    length = math.hypot(dx, dy)
    return -dy / length, dx / length, (dy * x - dx * y) / length, length


def stretches(segments: Floats, rows: Floats) -> tuple[Floats, Ints]:
    """For `rows` of (segment's number, start, end): those parts of (n, 2, 2) `segments`, and the numbers."""
    numbers, shares = rows[:, 0].astype(np.int64), rows[:, 1:, None]
    return (1 - shares) * segments[numbers, :1] + shares * segments[numbers, 1:], numbers


def lengths_of(segments: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)
    return lengths
