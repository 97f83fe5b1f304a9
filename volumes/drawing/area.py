"""The area that closed loops wind around, without building its polygon.

A vertical line sweeps from left to right, and keeps the segments that it meets in order from the bottom up.
Between one end or crossing and the next, the covered length changes linearly, so its area is exact.
"""

import math

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import kernel

_STEPS = 2000  # for each segment; for loops that need more, filling is faster than sweeping


def swept_area(segments: Floats, counts: Ints) -> float:
    """The area of `fill(segments, counts)`, or NaN if the loops cross too often for a sweep to be quick."""
    rightward = segments[:, 0, 0] < segments[:, 1, 0]
    rows = np.where(rightward[:, None, None], segments, segments[:, ::-1]) - segments[:1, :1]
    order = np.argsort(rows[:, 0, 0])
    weights = np.where(rightward, counts, -counts)[order].astype(np.int64)
    return _sweep(rows[order].reshape(-1, 4), weights, np.unique(rows[..., 0]), _STEPS * len(rows))


@kernel(small=4000)  # its time can grow with the square of its size, or faster
def _sweep(rows: Floats, weights: Ints, stops: Floats, steps: int) -> float:
    """`rows` are (x0, y0, x1, y1), sorted by x0. `stops` are all their x, sorted."""
    # The segments in the strip between two stops, from the bottom up, and their y at its two sides.
    met, left, right = np.empty(len(rows), np.int64), np.empty(len(rows)), np.empty(len(rows))
    count, upcoming, area = 0, 0, 0.0
    for stop in range(len(stops) - 1):
        # Drop the segments that have ended.
        x, width, kept = stops[stop], stops[stop + 1] - stops[stop], 0
        for place in range(count):
            if rows[met[place], 2] > x:
                met[kept], left[kept], kept = met[place], right[place], kept + 1
        count = kept
        # Insert those that start here, in order.
        while upcoming < len(rows) and rows[upcoming, 0] <= x:
            if rows[upcoming, 2] > x:
                place = count
                while place and left[place - 1] > rows[upcoming, 1]:
                    met[place], left[place], place = met[place - 1], left[place - 1], place - 1
                met[place], left[place], count = upcoming, rows[upcoming, 1], count + 1
            upcoming += 1
        # Follow each to the right side of the strip.
        for place in range(count):
            row = met[place]
            share = (stops[stop + 1] - rows[row, 0]) / (rows[row, 2] - rows[row, 0])
            right[place] = rows[row, 1] + share * (rows[row, 3] - rows[row, 1])

        # Cross the strip from 0 to 1. Neighbours that are out of order at its right side cross within it.
        done, swap = 0.0, 1
        while swap:
            # Add up the covered gaps, and find the next crossing.
            until, swap, winding, at_left, at_right = 1.0, 0, 0, 0.0, 0.0
            for place in range(1, count):
                winding += weights[met[place - 1]]
                gap_left, gap_right = left[place] - left[place - 1], right[place] - right[place - 1]
                if winding:
                    at_left, at_right = at_left + gap_left, at_right + gap_right
                if gap_right < 0:
                    crossing = max(done, gap_left / (gap_left - gap_right) if gap_left > 0 else 0.0)
                    if crossing <= until:
                        until, swap = crossing, place
            area += width * (until - done) * (at_left + (at_right - at_left) * (done + until) / 2)
            done, steps = until, steps - count
            if steps < 0:
                return math.nan
            if swap:
                met[swap - 1], met[swap] = met[swap], met[swap - 1]
                left[swap - 1], left[swap] = left[swap], left[swap - 1]
                right[swap - 1], right[swap] = right[swap], right[swap - 1]
    return area
