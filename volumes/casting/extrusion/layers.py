"""Upper bounds on how many layers of shadow can cover a point. An 8-bit stencil reads 256 of them as none."""

import numpy as np

from volumes.arrays import Floats, Ints, double
from volumes.compiling import inlined, kernel
from volumes.geometry.vectors import Homogeneous, corners, point, towards

_GRID = 64


@kernel
def count_layers(
    points: Floats, faces: Ints, edges: Ints, counts: Ints, light: Homogeneous, bounds: Floats, flow: Ints
) -> int:
    """A bound for one mesh, from its silhouette `edges` and their `counts`. `flow` is zeros, one per vertex.

    Slide a ray from the light across the mesh, along a meridian about one coordinate axis. Its count rises
    only where it crosses an edge that runs one way. So add up those edges, for the meridian that has most.
    """
    # Choose the axis along which the light is farthest from the mesh.
    beside, gap = 0, -np.inf
    for k in range(3):
        distance = max(bounds[0, k] * light[3] - light[k], light[k] - bounds[1, k] * light[3])
        if distance > gap:
            beside, gap = k, distance
    across = (beside + 1) % 3  # meridians run along the third axis; short ones cross fewest edges
    third = 3 - beside - across
    if bounds[1, across] - bounds[0, across] < bounds[1, third] - bounds[0, third]:
        across = third
    start = 0 if gap > 0 else _faces_at_poles(points, faces, light, beside, across)
    if len(edges) == 0:
        return start

    # Each edge adds its count to the meridians between its two ends.
    turns = np.empty((len(edges), 2))
    least, most = np.inf, -np.inf
    for row in range(len(edges)):
        tail = turns[row, 0] = _longitude(points, edges[row, 0], light, beside, across, bounds)
        head = turns[row, 1] = _longitude(points, edges[row, 1], light, beside, across, bounds)
        least, most = min(least, tail), max(most, tail)  # every head is also a tail
        wraps = light[3] != 0 and abs(head - tail) > 2
        count = int(counts[row]) * int((head > tail) != wraps)
        flow[edges[row, 0]] += count
        flow[edges[row, 1]] -= count
        start += count * int(wraps)

    # Counting chains of edges where they begin and end keeps many short edges in one bin from adding up.
    bins = np.zeros(len(edges) + 2, np.int64)
    scale = len(edges) / (most - least) if most > least else 0.0
    for row in range(len(edges)):
        change, flow[edges[row, 0]] = flow[edges[row, 0]], 0
        if change:
            bins[max(0, min(int((turns[row, 0] - least) * scale), len(edges))) + int(change < 0)] += change
    layers = start
    for cell in range(len(bins)):
        start += int(bins[cell])
        layers = max(layers, start)
    return layers


@inlined
def _longitude(
    points: Floats, vertex: int, light: Homogeneous, beside: int, across: int, bounds: Floats
) -> float:
    """Rises with the angle about the polar axis, by 4 in a turn; or, in parallel light, with distance."""
    u, v = double(points[vertex, beside]), double(points[vertex, across])
    if light[3] == 0:
        return double((v - bounds[0, across]) * light[beside] - (u - bounds[0, beside]) * light[across])
    u, v = u - light[beside], v - light[across]
    if light[beside] > bounds[1, beside]:
        u, v = -u, -v  # keep the seam, where the angle wraps, away from the mesh
    rise = v / (abs(u) + abs(v)) if v else 0.0
    return rise if u >= 0 else (2 if v >= 0 else -2) - rise


def _at_poles_by_definition(points: Floats, faces: Ints, lamp: Homogeneous, i: int, j: int) -> int:
    gaps = points[:, [i, j]][faces] - (lamp[i], lamp[j])
    return int(((gaps.min(axis=1) <= 0) & (gaps.max(axis=1) >= 0)).all(axis=1).sum())


@kernel(definition=_at_poles_by_definition)
def _faces_at_poles(points: Floats, faces: Ints, lamp: Homogeneous, i: int, j: int) -> int:
    """How many faces may meet the line through the lamp that is perpendicular to axes `i` and `j`."""
    count = 0
    for face in range(len(faces)):
        a, b, c = corners(points, faces, face)
        if min(a[i], b[i], c[i]) <= lamp[i] <= max(a[i], b[i], c[i]):
            count += min(a[j], b[j], c[j]) <= lamp[j] <= max(a[j], b[j], c[j])
    return count


def most_layers(bounds: Floats, layers: Ints, light: Floats) -> int:
    """A bound for many casters, given each one's box (n, 2, 3) and `layers`.

    Only casters that overlap in the light's view add up.
    """
    boxes, light = np.ascontiguousarray(bounds, np.float64), np.ascontiguousarray(light, np.float64)
    return _most_layers(boxes, np.ascontiguousarray(layers, np.int64), light)


@kernel
def _most_layers(bounds: Floats, layers: Ints, light: Floats) -> int:
    most, spans = 0, np.empty((len(bounds), 2, 2))
    for view in range(6):  # the faces of a cube around the light; parallel light needs only one
        axis, sign = view // 2, 1 - 2 * (view % 2)
        if light[3] == 0 and -sign * light[axis] < max(abs(light[0]), abs(light[1]), abs(light[2])):
            continue
        for box in range(len(bounds)):
            for k in range(2):
                spans[box, k, 0], spans[box, k, 1] = _span(bounds[box], light, axis, sign, (axis + 1 + k) % 3)
        most = max(most, _deepest(spans, layers))
    return most


@inlined
def _span(box: Floats, light: Floats, axis: int, sign: int, across: int) -> tuple[float, float]:
    """What a box covers `across` the view along `axis`: nothing, if the two ends are out of order."""
    lamp = (light[0], light[1], light[2], light[3])
    low, high = towards(lamp, point(box, 0)), towards(lamp, point(box, 1))
    if light[3] == 0:
        slope = light[across] / light[axis]
        first, second = slope * box[0, axis], slope * box[1, axis]
        return box[0, across] - max(first, second), box[1, across] - min(first, second)
    first, second = -sign * low[axis], -sign * high[axis]
    near, far = max(min(first, second), 1e-300), max(first, second)
    if far <= 0:
        return 1.0, -1.0
    left, right = -low[across], -high[across]
    return max(min(left / near, left / far), -1.0), min(max(right / near, right / far), 1.0)


@kernel
def _deepest(spans: Floats, layers: Ints) -> int:
    """The greatest sum of `layers` over any cell of a grid laid on these rectangles."""
    seen = [
        box
        for box in range(len(spans))
        if spans[box, 0, 0] <= spans[box, 0, 1] and spans[box, 1, 0] <= spans[box, 1, 1]
    ]
    if not seen:
        return 0
    # The first and last cell of each rectangle.
    cells = np.empty((len(spans), 2, 2), np.int64)
    for k in range(2):
        low, high = np.inf, -np.inf
        for box in seen:
            low, high = min(low, spans[box, k, 0]), max(high, spans[box, k, 1])
        scale = (_GRID - 1) / (high - low) if high > low else 0.0
        for box in seen:
            for end in range(2):
                cells[box, k, end] = max(0, min(int((spans[box, k, end] - low) * scale), _GRID - 1)) + end
    # Mark the four corners of each. Running sums along both axes then fill them in.
    changes = np.zeros((_GRID + 1, _GRID + 1), np.int64)
    for box in seen:
        for i in range(2):
            for j in range(2):
                changes[cells[box, 0, i], cells[box, 1, j]] += layers[box] if i == j else -layers[box]
    deepest, column = 0, np.zeros(_GRID, np.int64)
    for i in range(_GRID):
        running = 0
        for j in range(_GRID):
            running += changes[i, j]
            column[j] += running
            deepest = max(deepest, column[j])
    return deepest
