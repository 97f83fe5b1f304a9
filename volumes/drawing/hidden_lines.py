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
from volumes.drawing.search import next_item, tree_around
from volumes.drawing.sections import between, section, snapped, unit
from volumes.drawing.spans import bounds_of, line_through, without
from volumes.drawing.view import View
from volumes.geometry.bvh import STACK
from volumes.geometry.vectors import Vector, corners, cross, dot, minus, point, towards


def visible_spans(
    view: View, lines: Floats, blur: Floats, points: Floats, faces: Ints, slack: Floats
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
