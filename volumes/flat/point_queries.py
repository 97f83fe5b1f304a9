"""Whether blocks hide points from a light, by stencil counting in 2D.

Seen from above, the ray between a point and a light is a line. Along one stretch of that line the ray is
between a block's base and its top. The block stops the ray if that stretch meets its footprint.

Shade includes its edge: a ray that passes within `tolerance` of a wall is stopped. So no light comes through
the gaps that rounding leaves between blocks which should touch.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats
from volumes.compiling import inlined, kernel
from volumes.flat import plane
from volumes.flat.lamps import Lamp
from volumes.flat.prisms import Prisms


class _Walls(NamedTuple):
    ends: Floats  # (n, 2, 2)
    spans: Floats  # (n, 2) the base and the top
    tolerance: float


class _Rays(NamedTuple):
    """From a lamp at the origin to some points, sorted by angle."""

    angles: Floats
    directions: Floats  # (n, 2) the cosine and the sine
    lengths: Floats  # along the ground
    heights: Floats  # at the lamp
    levels: Floats  # at the point


@inlined
def _meeting(
    x0: float, y0: float, x1: float, y1: float, near: float, far: float, tolerance: float
) -> tuple[int, bool]:
    """How a wall from (x0, y0) to (x1, y1) meets the stretch of the x axis from `near` to `far`.

    Returns its share of the count, and whether it touches the stretch. As in z-fail, the count is the exits
    from the footprint after `near`, less the entries after `far`. That is how many times the two overlap.
    """
    if min(y0, y1) > tolerance or max(y0, y1) < -tolerance:
        return 0, False
    count = 0
    if (y0 > 0) != (y1 > 0):
        crossing = x0 + (x1 - x0) * y0 / (y0 - y1)
        count = int(crossing > near) if y1 > 0 else -int(crossing > far)
    start, end = x0, x1
    if y0 != y1:  # cut the wall to the band of width `tolerance` on each side of the axis
        start += (x1 - x0) * (y0 - min(max(y0, -tolerance), tolerance)) / (y0 - y1)
        end += (x1 - x0) * (y1 - min(max(y1, -tolerance), tolerance)) / (y0 - y1)
    return count, min(start, end) <= far + tolerance and max(start, end) >= near - tolerance


def hidden_from_sun(prisms: Prisms, direction: Floats, points: Floats, levels: Floats) -> Bools:
    """Which of (n, 2) `points`, at heights `levels`, are in the sun's shadow."""
    length = float(np.hypot(*direction))
    x, y = direction / length if length else (0.0, 1.0)
    # Turn the world so that the sun is towards +x. A wall then matters only to the points in its range of y.
    points = plane.turned(points, -x, y)
    walls = _Walls(plane.turned(prisms.walls, -x, y), prisms.spans[prisms.wall_blocks], prisms.tolerance)
    order = np.argsort(points[:, 1])
    hidden = np.empty(len(points), dtype=bool)
    hidden[order] = _count_towards_sun(points[order], levels[order], walls, length)
    return hidden


@kernel
def _count_towards_sun(points: Floats, levels: Floats, walls: _Walls, length: float) -> Bools:
    """`points` are sorted by y. Their rays run along +x, and rise by 1 in each `length`."""
    ends, spans, tolerance = walls
    counts, touched = np.zeros(len(points), dtype=np.int64), np.zeros(len(points), dtype=np.bool_)
    ys = points[:, 1].copy()
    for wall in range(len(ends)):
        x0, y0, x1, y1 = ends[wall, 0, 0], ends[wall, 0, 1], ends[wall, 1, 0], ends[wall, 1, 1]
        base, top = spans[wall, 0], spans[wall, 1]
        for point in range(np.searchsorted(ys, min(y0, y1) - tolerance), len(points)):
            x, y, level = points[point, 0], ys[point], levels[point]
            if y > max(y0, y1) + tolerance:
                break
            if top > level:
                # The stretch of the ray that is between the wall's base and its top.
                near, far = length * max(base - level, 0.0), length * (top - level)
                count, touches = _meeting(x0 - x, y0 - y, x1 - x, y1 - y, near, far, tolerance)
                counts[point] += count
                touched[point] |= touches
    hidden: Bools = touched | (counts > 0)
    return hidden


def hidden_from_lamp(prisms: Prisms, lamp: Lamp, points: Floats, levels: Floats) -> Bools:
    """Which of (n, 2) `points`, at heights `levels`, are in the lamp's shadows or beyond its radius."""
    prisms = prisms.only(prisms.meeting(lamp.position - lamp.radius, lamp.position + lamp.radius))
    walls = _Walls(prisms.walls - lamp.position, prisms.spans[prisms.wall_blocks], prisms.tolerance)
    points = points - lamp.position
    angles, reaches = plane.angles_of(points), plane.lengths(points)
    hidden = reaches >= lamp.radius
    order = np.flatnonzero(~hidden)[np.argsort(angles[~hidden])]
    angles, levels = angles[order], levels[order]
    heights = levels if lamp.height is None else np.full(len(levels), float(lamp.height))
    rays = _Rays(angles, plane.units(angles), reaches[order], heights, levels)
    hidden[order] = _count_from_lamp(rays, walls, plane.distances(walls.ends))
    return hidden


@kernel
def _count_from_lamp(rays: _Rays, walls: _Walls, distances: Floats) -> Bools:
    """`distances` are from the lamp to each wall."""
    (ends, spans, tolerance), total = walls, len(rays.angles)
    counts, touched = np.zeros(total, dtype=np.int64), np.zeros(total, dtype=np.bool_)
    angles = np.concatenate((rays.angles, rays.angles + math.tau))  # twice round, so that no range wraps
    for wall in range(len(ends)):
        x0, y0, x1, y1 = ends[wall, 0, 0], ends[wall, 0, 1], ends[wall, 1, 0], ends[wall, 1, 1]
        base, top = spans[wall, 0], spans[wall, 1]
        # A wall matters only to the rays in its range of angles.
        at_lamp = distances[wall] <= 2 * tolerance
        first, last = 0, total
        if not at_lamp:
            turn = math.atan2(x0 * y1 - y0 * x1, x0 * x1 + y0 * y1)
            margin = 2 * tolerance / distances[wall] + 1e-12
            start = (math.atan2(y0, x0) + min(turn, 0.0) - margin + math.pi) % math.tau - math.pi
            first = np.searchsorted(angles, start)
            last = np.searchsorted(angles, start + abs(turn) + 2 * margin)
        for index in range(first, last):
            ray = index if index < total else index - total
            cos, sin, length = rays.directions[ray, 0], rays.directions[ray, 1], rays.lengths[ray]
            height, level = rays.heights[ray], rays.levels[ray]
            # The stretch of the ray that is between the wall's base and its top.
            if height == level and base <= level < top:
                near, far = 0.0, length
            elif height != level and top > min(height, level) and base < max(height, level):
                t0, t1 = (base - height) / (level - height), (top - height) / (level - height)
                near, far = length * max(min(t0, t1), 0.0), length * min(max(t0, t1), 1.0)
            else:
                continue
            # A lamp on a wall is just outside it. That wall stops only the rays that run along it.
            if at_lamp:
                if far < 4 * tolerance <= length:  # the ray leaves the block's heights at once
                    continue
                near = far
            # Turn the wall so that the ray is the x axis.
            along0, across0 = x0 * cos + y0 * sin, y0 * cos - x0 * sin
            along1, across1 = x1 * cos + y1 * sin, y1 * cos - x1 * sin
            count, touches = _meeting(along0, across0, along1, across1, near, far, tolerance)
            counts[ray] += 0 if at_lamp else count
            touched[ray] |= touches
    hidden: Bools = touched | (counts > 0)
    return hidden
