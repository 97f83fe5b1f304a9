"""Which rays pass through a convex shape: a rasteriser for lists of rays.

Corners stay homogeneous, so those behind the eye or at infinity need no clipping. The cross product of two
corners is the line through them. Two shapes that share an edge get the very same numbers for it, so each ray
passes on just one side.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float64s, Int32s, Int64s, unsigned
from volumes.casting.haze.rays import Lens, Rays
from volumes.compiling import inlined, kernel
from volumes.geometry.vectors import Homogeneous, Vector, dot

SLOPE, INTERCEPT, SIDE = range(3)  # of an edge: it lies at column = slope * line + intercept
LEFT, RIGHT = 1.0, -1.0  # the side of the shape that an edge bounds. It is 0 for no edge.


class Polygons(NamedTuple):
    """Convex shapes on the screen."""

    edges: Float64s  # (n, k, 3)
    lines: Int32s  # (n, 2): the first that it may cover, and the one after the last


class Runs(NamedTuple):
    """The rays that some polygons cover. Each run is of one polygon on one line."""

    runs: Int32s  # (n, 3): the polygon, its first ray, and the ray after its last
    slots: Int64s  # (rays + 1,): where each ray's entries start, in a list with one for each polygon over it


@inlined
def on_screen(lens: Lens, corner: Homogeneous) -> Vector:
    x, y, w = lens.to_pixels
    place, weight = corner[:3], corner[3]
    return (
        dot(x[:3], place) + x[3] * weight,
        dot(y[:3], place) + y[3] * weight,
        dot(w[:3], place) + w[3] * weight,
    )


@inlined
def put_edge(edges: Float64s, polygon: int, edge: int, inside: Vector) -> None:
    """(column, line, 1) . `inside` is positive inside the polygon."""
    per_column, per_line, constant = inside
    if per_column == 0:  # tilt a level edge by a hair, the same way for the polygons on both sides
        per_column = 1e-30 * (per_line if per_line else constant)
    edges[polygon, edge, SLOPE], edges[polygon, edge, INTERCEPT] = (
        -per_line / per_column,
        -constant / per_column,
    )
    edges[polygon, edge, SIDE] = LEFT if per_column > 0 else RIGHT


@inlined
def pixels_covered(corners: tuple[Vector, ...], axis: int, first: int, end: int) -> tuple[int, int]:
    """Narrows a range of columns (`axis` 0) or lines (1) to those that the hull of some corners may cover."""
    least, most = math.inf, -math.inf
    for a in corners:
        if a[2] > 0:
            least, most = min(least, a[axis] / a[2]), max(most, a[axis] / a[2])
            for b in corners:
                if b[2] <= 0:  # on its way behind the eye, the edge leaves the screen at one end
                    way = b[axis] * a[2] - a[axis] * b[2]
                    least, most = least if way >= 0 else -math.inf, most if way <= 0 else math.inf
    return math.ceil(min(max(least, first), end)), math.ceil(min(max(most, first), end))


@kernel(small=0)
def runs_of(polygons: Polygons, rays: Rays) -> Runs:
    """There must be at least one ray."""
    bottom, top, width = rays.lines[0], rays.lines[-1] + 1, rays.columns.max() + 1
    # For each pixel, the number of its first ray, or else of the next one.
    firsts = np.zeros((top - bottom) * width + 1, np.int32)
    for ray in range(len(rays.lines)):
        firsts[(rays.lines[ray] - bottom) * width + rays.columns[ray] + 1] += 1
    for pixel in range(1, len(firsts)):
        firsts[pixel] += firsts[pixel - 1]

    edges, lines, most = polygons.edges, polygons.lines, 0
    for polygon in range(len(lines)):
        most += max(min(lines[polygon, 1], top) - max(lines[polygon, 0], bottom), 0)
    runs, count, slots = np.empty((most + 1, 3), np.int32), 0, np.zeros(len(rays.lines) + 2, np.int64)
    for polygon in range(len(lines)):
        for line in range(max(lines[polygon, 0], bottom), min(lines[polygon, 1], top)):
            left, right = 0.0, float(width)
            for edge in range(edges.shape[1]):
                column = edges[polygon, edge, SLOPE] * line + edges[polygon, edge, INTERCEPT]
                left = max(left, column if edges[polygon, edge, SIDE] == LEFT else 0.0)
                right = min(right, column if edges[polygon, edge, SIDE] == RIGHT else math.inf)
            if left < right:
                first = firsts[unsigned((line - bottom) * width + math.ceil(left))]
                end = firsts[unsigned((line - bottom) * width + math.ceil(right))]
                runs[count, 0], runs[count, 1], runs[count, 2] = polygon, first, end
                count += first < end
                slots[unsigned(first + 1)] += 1
                slots[unsigned(end + 1)] -= 1
    # One running sum gives the polygons over each ray, and a second one the slots.
    return Runs(runs[:count], slots.cumsum().cumsum()[:-1])
