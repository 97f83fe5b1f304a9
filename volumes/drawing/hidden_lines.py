"""Which stretches of lines to draw: those that no face hides, and that no other line runs along.

A line and the eye span a plane. Whatever hides the line crosses that plane in front of it. So each nearby
triangle is cut by the plane, and the part of the cut that is in front is taken from the line. Near triangles
come first, and the search ends once nothing is left, so a hidden line costs little however much hides it.

What is left of a line is a list of spans, in order: (start, end) pairs, from 0 to 1 along the drawn line.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import inlined, kernel
from volumes.drawing.intersections import between, cut, distances, tree_around
from volumes.drawing.projection import Projection
from volumes.geometry.bvh import STACK, Box, Bvh, meets_box, start_walk, walk_with
from volumes.geometry.vectors import (
    Homogeneous,
    Vector,
    corners,
    cross,
    dot,
    minus,
    normalized,
    point,
    towards,
)


class _Lines(NamedTuple):
    ends: Floats  # (k, 2, 3) in view space
    drawn: Floats  # (k, 2, 2) on the paper
    w: Floats  # (k, 2)
    blur: Floats  # how far each drawn line may be misplaced


class _Occluders(NamedTuple):
    points: Floats  # in view space
    faces: Ints
    w: Floats  # of each point
    slack: Floats  # how far each point may be misplaced


class _Segment(NamedTuple):
    """From (x, y) to (x + dx, y + dy) on the paper. `nx * x + ny * y + offset` is the distance leftwards."""

    x: float
    y: float
    dx: float
    dy: float
    nx: float
    ny: float
    offset: float
    length: float
    blur: float


def visible_spans(
    view: Projection, lines: Floats, blur: Floats, points: Floats, faces: Ints, slack: Floats
) -> Floats:
    """A row of (line's number, start, end) for each stretch of (k, 2, 3) `lines` that no face hides.

    Everything is in view space, beyond the near plane. `blur` is how far each drawn line may be misplaced,
    and `slack` how far each of the `points` may.
    """
    if not len(faces):
        return np.column_stack([np.arange(len(lines)), np.zeros(len(lines)), np.ones(len(lines))])
    tree = tree_around(np.dstack([view.drawn(points[faces]), points[faces, 2]]))
    mesh = _Occluders(points, faces, view.w(points), slack)
    return _visible(_Lines(lines, view.drawn(lines), view.w(lines), blur), mesh, tree, view.viewer)


@kernel
def _visible(lines: _Lines, mesh: _Occluders, tree: Bvh, eye: Homogeneous) -> Floats:
    points, faces, w, slack = mesh
    spans, stack, rows = np.empty((len(faces) + 2, 2)), np.empty(STACK, np.int64), [0.0][:0]
    for line in range(len(lines.ends)):
        start, end = point(lines.ends[line], 0), point(lines.ends[line], 1)
        segment, w0, w1 = _segment(lines.drawn, line, lines.blur[line]), lines.w[line, 0], lines.w[line, 1]
        sideways = normalized(cross(minus(end, start), towards(eye, start)))
        forwards = normalized(cross(sideways, minus(end, start)))  # across the line, on the eye's side
        # The place along the drawn line, times w, is a linear function of a point's (x, y, w).
        nx, ny, length, blur = segment.nx, segment.ny, segment.length, segment.blur
        ruler = ny / length, -nx / length, (nx * segment.y - ny * segment.x) / length

        spans[0, 0], spans[0, 1], count = 0, 1, 1
        start_walk(stack)
        while count:
            strip = _strip(segment, spans[0, 0], spans[count - 1, 1], min(start[2], end[2]), math.inf)
            face = _next_in_strip(tree, strip, stack)
            if face < 0:
                break
            i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
            a, b, c = triangle = corners(points, faces, face)
            # Cut the face with the plane through the line and the eye. A corner is snapped to that plane in
            # the same way for all of its faces, so no gap opens between them.
            along_the_line = (
                (dot(ruler, (a[0], a[1], w[i])), w[i], dot(forwards, minus(a, start))),
                (dot(ruler, (b[0], b[1], w[j])), w[j], dot(forwards, minus(b, start))),
                (dot(ruler, (c[0], c[1], w[k])), w[k], dot(forwards, minus(c, start))),
            )
            margins = blur * w[i], blur * w[j], blur * w[k]
            crossing = cut(along_the_line, distances(triangle, start, sideways, margins))
            first, last = _in_front(crossing.start, crossing.end) if crossing.meets else (0.0, 0.0)
            if first < last:
                # A face that the line lies on, within rounding, does not hide it.
                normal = normalized(cross(minus(b, a), minus(c, a)))
                gap0, gap1 = dot(normal, minus(start, a)) / w0, dot(normal, minus(end, a)) / w1
                gap = max(_gap_at(first, gap0, gap1, w0, w1), _gap_at(last, gap0, gap1, w0, w1))
                if gap > max(slack[i], slack[j], slack[k], blur * min(w0, w1)):
                    count = _without(spans, count, first, last, blur / length)
        for span in range(count):
            rows.extend((float(line), spans[span, 0], spans[span, 1]))
    return np.array(rows).reshape(-1, 3)


@inlined
def _in_front(p: Vector, q: Vector) -> tuple[float, float]:
    """The stretch of the line that the cut from `p` to `q` hides.

    Each end is (place along the line times w, w, distance in front of the line).
    """
    # Keep the part that is after the line's start, before its end, and in front of it.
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

    `blur` is how far each may be misplaced. Lines that only cross are left whole: cutting them at each
    crossing would cost far more than the drawing.
    """
    # The slope is the tree's third axis, so that a search passes over the segments that only cross.
    dx, dy = abs(segments[:, 1] - segments[:, 0]).T
    slopes = np.arctan2(dy, dx)[:, None] + (2 * blur / lengths_of(segments))[:, None] * (-1, 1)
    tree = tree_around(np.dstack([segments, slopes]), blur[:, None] * (1, 1, 0))
    return stretches(segments, _uncovered(segments, slopes, blur, tree))


@kernel(small=20_000)
def _uncovered(segments: Floats, slopes: Floats, blur: Floats, tree: Bvh) -> Floats:
    spans, stack, rows = np.empty((len(segments) + 2, 2)), np.empty(STACK, np.int64), [0.0][:0]
    for index in range(len(segments)):
        segment = _segment(segments, index, blur[index])
        least = segment.blur / segment.length
        spans[0, 0], spans[0, 1], count = 0, 1, 1
        start_walk(stack)
        while count:
            strip = _strip(segment, spans[0, 0], spans[count - 1, 1], slopes[index, 0], slopes[index, 1])
            other = _next_in_strip(tree, strip, stack)
            if other < 0:
                break
            if other < index:
                start, end, apart = _shared(segment, segments[other])
                if end - start > least / 2 and apart <= max(segment.blur, blur[other]):
                    count = _without(spans, count, start, end, least)
        for span in range(count):
            rows.extend((float(index), spans[span, 0], spans[span, 1]))
    return np.array(rows).reshape(-1, 3)


@inlined
def _shared(segment: _Segment, other: Floats) -> tuple[float, float, float]:
    """The stretch of `segment` that `other` runs beside, and the most that they are apart there."""
    nx, ny, length = segment.nx, segment.ny, segment.length
    x0, y0 = other[0, 0] - segment.x, other[0, 1] - segment.y
    x1, y1 = other[1, 0] - segment.x, other[1, 1] - segment.y
    along0, along1 = (ny * x0 - nx * y0) / length, (ny * x1 - nx * y1) / length
    across0, across1 = nx * x0 + ny * y0, nx * x1 + ny * y1
    start, end = max(min(along0, along1), 0.0), min(max(along0, along1), 1.0)
    drift = (across1 - across0) / (along1 - along0)
    return start, end, max(abs(across0 + (start - along0) * drift), abs(across0 + (end - along0) * drift))


@inlined
def _segment(segments: Floats, index: int, blur: float) -> _Segment:
    x, y = segments[index, 0, 0], segments[index, 0, 1]
    dx, dy = segments[index, 1, 0] - x, segments[index, 1, 1] - y
    length = np.hypot(dx, dy)
    return _Segment(x, y, dx, dy, -dy / length, dx / length, (dy * x - dx * y) / length, length, blur)


class _Strip(NamedTuple):
    """What is in a box, and within the blur of a segment's line."""

    box: Box
    segment: _Segment


@inlined
def _strip(segment: _Segment, start: float, end: float, least_z: float, most_z: float) -> _Strip:
    """Around one stretch of a segment."""
    x, y, dx, dy, room = segment.x, segment.y, segment.dx, segment.dy, segment.blur
    x0, y0, x1, y1 = x + start * dx, y + start * dy, x + end * dx, y + end * dy
    low = min(x0, x1) - room, min(y0, y1) - room, least_z
    return _Strip(Box(low, (max(x0, x1) + room, max(y0, y1) + room, most_z)), segment)


@inlined
def _meets_strip(boxes: Floats, node: int, slot: int, strip: _Strip) -> bool:
    line = strip.segment
    x0, x1 = line.nx * boxes[node, 0, 0, slot], line.nx * boxes[node, 1, 0, slot]
    y0, y1 = line.ny * boxes[node, 0, 1, slot], line.ny * boxes[node, 1, 1, slot]
    # The box must reach the line from the left, and from the right.
    meets = meets_box(boxes, node, slot, strip.box) & (min(x0, x1) + min(y0, y1) + line.offset <= line.blur)
    return bool(meets & (max(x0, x1) + max(y0, y1) + line.offset >= -line.blur))


_next_in_strip = walk_with(_meets_strip)


@kernel
def _without(spans: Floats, count: int, start: float, end: float, least: float) -> int:
    """Removes `start` to `end` from the first `count` spans, and returns their new count.

    What is left of a span is removed too, if it is no longer than `least`.
    """
    # The spans from `first` up to `stop` are touched.
    first = 0
    while first < count and spans[first, 1] <= start:
        first += 1
    stop = first
    while stop < count and spans[stop, 0] < end:
        stop += 1
    if stop == first:
        return count
    # They make way for at most two pieces, one at each end. Move the later spans to fit.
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


def stretches(segments: Floats, rows: Floats) -> tuple[Floats, Ints]:
    """For `rows` of (segment's number, start, end): those parts of (n, 2, 2) `segments`, and the numbers."""
    numbers, shares = rows[:, 0].astype(np.int64), rows[:, 1:, None]
    return (1 - shares) * segments[numbers, :1] + shares * segments[numbers, 1:], numbers


def lengths_of(segments: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)
    return lengths
