"""Which stretches of 3D lines can be seen, found with no sampling.

A line and the eye span a plane. Whatever hides the line crosses that plane in front of it. So each nearby
triangle is cut by the plane, and the part of the cut that is in front is taken from the line. Near triangles
come first, and the search ends once nothing is left, so a hidden line costs little however much hides it.
"""

import math
from typing import Any

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import inlined, kernel
from volumes.drawing.projection import Projection
from volumes.drawing.search import next_item, tree_around
from volumes.drawing.sections import between, section, snapped, unit
from volumes.geometry.bvh import STACK
from volumes.geometry.vectors import Vector, corners, cross, dot, minus, point, towards


def visible_spans(
    view: Projection, lines: Floats, blur: Floats, points: Floats, faces: Ints, slack: Floats
) -> Floats:
    """A row of (line's number, start, end) for each stretch of (k, 2, 3) `lines` that no face hides.

    Everything is in view space, beyond the near plane. Start and end run from 0 to 1 along the drawn line.
    `blur` is how far each drawn line may be misplaced, and `slack` how far each of the `points` may.
    """
    if not len(faces):
        return np.column_stack([np.arange(len(lines)), np.zeros(len(lines)), np.ones(len(lines))])
    tree = tree_around(np.dstack([view.drawn(points[faces]), points[faces, 2]]))
    mesh, drawn = (points, faces, view.w(points), slack), view.drawn(lines)
    return _visible(lines, drawn, view.w(lines), blur, mesh, tree, tuple(view.viewer))


@kernel
def _visible(lines: Any, drawn: Any, ends_w: Any, blur: Any, mesh: Any, tree: Any, eye: Any) -> Floats:
    points, faces, w, slack = mesh
    spans, stack, rows = np.empty((len(faces) + 2, 2)), np.empty(STACK, np.int64), [0.0][:0]
    for line in range(len(lines)):
        start, end = point(lines[line], 0), point(lines[line], 1)
        sideways = unit(cross(minus(end, start), towards(eye, start)))
        forwards = unit(cross(sideways, minus(end, start)))  # at right angles to the line, on the eye's side
        segment, room, depth = drawn[line], blur[line], min(start[2], end[2])
        nx, ny, offset, length = line_through(segment)
        # The place along the drawn line, times w, is a linear function of a point's (x, y, w).
        ruler = ny / length, -nx / length, (nx * segment[0, 1] - ny * segment[0, 0]) / length

        spans[0, 0], spans[0, 1], count, stack[0], waiting = 0, 1, 1, 0, 1
        while count:
            x0, y0, x1, y1 = bounds_of(segment, spans[0, 0], spans[count - 1, 1], room)
            low, high = (x0, y0, depth), (x1, y1, math.inf)
            face, waiting = next_item(tree, stack, waiting, low, high, (nx, ny, offset, room))
            if face < 0:
                break
            i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
            a, b, c = corners(points, faces, face)
            # Cut the face with the plane through the line and the eye. A corner is snapped to that plane in
            # the same way for all of its faces, so no gap opens between them.
            found, p, q = section(
                (dot(ruler, (a[0], a[1], w[i])), w[i], dot(forwards, minus(a, start))),
                (dot(ruler, (b[0], b[1], w[j])), w[j], dot(forwards, minus(b, start))),
                (dot(ruler, (c[0], c[1], w[k])), w[k], dot(forwards, minus(c, start))),
                snapped(dot(sideways, minus(a, start)), room * w[i]),
                snapped(dot(sideways, minus(b, start)), room * w[j]),
                snapped(dot(sideways, minus(c, start)), room * w[k]),
            )
            first, last = _in_front(p, q) if found else (0.0, 0.0)
            if first < last:
                # A face that the line lies on, within rounding, does not hide it.
                normal, (w0, w1) = unit(cross(minus(b, a), minus(c, a))), ends_w[line]
                gap0, gap1 = dot(normal, minus(start, a)) / w0, dot(normal, minus(end, a)) / w1
                gap = max(_gap_at(first, gap0, gap1, w0, w1), _gap_at(last, gap0, gap1, w0, w1))
                if gap > max(slack[i], slack[j], slack[k], room * min(w0, w1)):
                    count = without(spans, count, first, last, room / length)
        for span in range(count):
            rows.extend((float(line), spans[span, 0], spans[span, 1]))
    return np.array(rows).reshape(-1, 3)


@inlined
def _in_front(p: Vector, q: Vector) -> tuple[float, float]:
    """The stretch of the line that the cut from `p` to `q` hides.

    Each end is (place along the line times w, w, distance in front of the line).
    """
    enters, leaves = 0.0, 1.0
    for at_p, at_q in (p[0], q[0]), (p[1] - p[0], q[1] - q[0]), (p[2], q[2]):
        if at_p < 0 and at_q < 0:
            return 0.0, 0.0
        if at_p < 0:
            enters = max(enters, at_p / (at_p - at_q))
        elif at_q < 0:
            leaves = min(leaves, at_p / (at_p - at_q))
    if enters >= leaves:
        return 0.0, 0.0
    p, q = between(p, q, enters), between(p, q, leaves)
    return min(p[0] / p[1], q[0] / q[1]), max(p[0] / p[1], q[0] / q[1])


@inlined
def _gap_at(place: float, gap0: float, gap1: float, w0: float, w1: float) -> float:
    """The distance at one `place` along the drawn line. The two gaps are divided by w, to be linear."""
    return abs(gap0 + place * (gap1 - gap0)) / ((1 - place) / w0 + place / w1)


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
