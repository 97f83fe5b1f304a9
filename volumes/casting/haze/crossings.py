"""Where a ray is in shadow, from all its crossings of shadow volumes in order.

The stencil buffer only adds the crossings up, which tells about one point: the surface. Here each ray keeps
them, sorts them by depth, and walks along. It is lit wherever the count is 0, so overlapping shadows count
once. As in z-fail, the count comes from the far end of the ray, and so the eye may be in shadow.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float64s, Floats, Int32s, Ints, unsigned
from volumes.casting.haze.rays import Lens, Rays, Spans, put_span
from volumes.casting.haze.scanlines import Polygons, Runs, on_screen, pixels_covered, put_edge, runs_of
from volumes.compiling import inlined, kernel
from volumes.geometry.pool import Ragged
from volumes.geometry.vectors import Homogeneous, Vector, cross, dot, minus, plus, point, scaled, taxicab

OPAQUE = 1  # the number of the first tint. A `kind` is such a number, with a minus where rays leave.


class Faces(NamedTuple):
    """Those of some closed volumes that the rays may cross."""

    polygons: Polygons
    depths: Float64s  # (n, 2, 3): each row times (column, line, 1). The depth is the first over the second.
    kinds: Int32s
    logarithms: Float64s  # of what each tint lets through


def faces_of(triangles: Floats, tints: Ints, logarithms: Floats, light: Floats, rays: Rays) -> Faces:
    """From (n, 3, 4) homogeneous triangles, each with the number of its volume's tint."""
    x, y, z, w = light.tolist()
    polygons, depths, kinds, ranks = _project(triangles, tints, (x, y, z, w), rays)
    order = np.argsort(ranks)
    in_order = Polygons(polygons.edges.take(order, axis=0), polygons.lines.take(order, axis=0))
    return Faces(in_order, depths.take(order, axis=0), kinds.take(order), np.asarray(logarithms, float))


def lit_spans(faces: Faces, rays: Rays, *, in_order: bool = True) -> Spans:
    """If not `in_order`, each volume takes its light away by itself, as in a plain signed sum."""
    return _walk(faces, runs_of(faces.polygons, rays), rays, in_order)


@kernel(small=0)
def _project(
    triangles: Floats, tints: Ints, light: Homogeneous, rays: Rays
) -> tuple[Polygons, Float64s, Int32s, Float64s]:
    """The last array ranks the faces: rays cross them in nearly that order, which makes sorting quick."""
    most, lens, count = len(triangles), rays.lens, 0
    edges, lines = np.empty((most, 3, 3)), np.empty((most, 2), np.int32)
    depths, kinds, ranks = np.empty((most, 2, 3)), np.empty(most, np.int32), np.empty(most)
    left, right = rays.columns.min(), rays.columns.max() + 1
    viewer = _viewer(lens)
    for i in range(most):
        corners = _corner(triangles, i, 0), _corner(triangles, i, 1), _corner(triangles, i, 2)
        a, b, c = on_screen(lens, corners[0]), on_screen(lens, corners[1]), on_screen(lens, corners[2])
        first, end = pixels_covered((a, b, c), 0, left, right)
        bottom, top = pixels_covered((a, b, c), 1, rays.lines[0], rays.lines[-1] + 1)
        sides = cross(b, c), cross(c, a), cross(a, b)
        area = dot(a, sides[0])  # positive if it faces the eye
        if first >= end or bottom >= top or area == 0 or taxicab(sides[1]) == 0 or taxicab(sides[2]) == 0:
            continue
        # How far a ray is inside each side is also the weight of the opposite corner.
        depth = weight = 0.0, 0.0, 0.0
        for k in range(3):
            inside = scaled(sides[k], 1.0 if area > 0 else -1.0)
            put_edge(edges, count, k, inside)
            depth = plus(depth, scaled(inside, dot(lens.forward, corners[k][:3])))
            weight = plus(weight, scaled(inside, corners[k][3]))
        for k in range(3):
            depths[count, 0, k], depths[count, 1, k] = depth[k], weight[k]
        lines[count, 0], lines[count, 1], kinds[count] = bottom, top, tints[i] if area > 0 else -tints[i]
        ranks[count] = _rank(corners[0], light, viewer)
        count += 1
    return Polygons(edges, lines), depths, kinds, ranks[:count]


@inlined
def _corner(triangles: Floats, i: int, k: int) -> Homogeneous:
    return triangles[i, k, 0], triangles[i, k, 1], triangles[i, k, 2], triangles[i, k, 3]


@inlined
def _viewer(lens: Lens) -> Vector:
    """The point that all rays come from."""
    w = lens.to_pixels[2]
    return scaled(lens.forward, -w[3] / dot(w[:3], lens.forward))


@inlined
def _rank(corner: Homogeneous, light: Homogeneous, viewer: Vector) -> float:
    """As the light sees it, every ray moves straight away from the viewer. This grows with that distance."""
    if light[3] == 0:
        across = cross(minus(corner[:3], viewer), light[:3])
        return dot(across, across)
    away = minus(corner[:3], scaled(light[:3], corner[3]))
    return dot(away, minus(light[:3], viewer)) / math.sqrt(dot(away, away))


@kernel(small=0)
def _walk(faces: Faces, covering: Runs, rays: Rays, in_order: bool) -> Spans:
    runs, slots = covering
    depths, kinds, filled = np.empty(slots[-1]), np.empty(slots[-1], np.int32), slots[:-1].copy()
    # At each ray's start: the count of opaque volumes, and the logarithm of what the tinted ones let through.
    counts, logarithms = np.zeros(len(filled), np.int32), np.zeros((len(filled), 3))
    for run in range(len(runs)):
        face, line = runs[run, 0], float(rays.lines[runs[run, 1]])
        above, below, kind = point(faces.depths[face], 0), point(faces.depths[face], 1), faces.kinds[face]
        change, tint = _effect(faces, kind)
        for ray in range(unsigned(runs[run, 1]), unsigned(runs[run, 2])):
            pixel = float(rays.columns[ray]), line, 1.0
            depth = dot(above, pixel) / abs(dot(below, pixel))
            if depth > rays.starts[ray]:
                counts[ray] -= change
                for k in range(0 if change else 3):
                    logarithms[ray, k] -= tint[k]
                if depth < rays.ends[ray]:
                    slot = unsigned(filled[ray])
                    depths[slot], kinds[slot] = depth, kind
                    filled[ray] += 1

    spans = np.empty(((filled - slots[:-1]).sum() + len(filled), 5))
    firsts, total = np.zeros(len(slots), np.int64), 0
    for ray in range(len(filled)):
        _sort(depths, kinds, slots[ray], filled[ray])
        start, count, logarithm = rays.starts[ray], counts[ray], point(logarithms, ray)
        for slot in range(slots[ray], filled[ray] + 1):
            end = depths[slot] if slot < filled[ray] else rays.ends[ray]
            lit = 1.0 * (count <= 0) if in_order else 1.0 - count
            if lit and start < end:
                put_span(spans, total, start, end, scaled(_let_through(logarithm), lit))
                total += 1
            if slot < filled[ray]:
                change, tint = _effect(faces, kinds[slot])
                start, count, logarithm = end, count + change, plus(logarithm, tint)
        firsts[ray + 1] = total
    return Ragged(spans, firsts)


@inlined
def _effect(faces: Faces, kind: int) -> tuple[int, Vector]:
    """What crossing a face adds to the count and to the logarithm."""
    if abs(kind) == OPAQUE:
        return kind, (0.0, 0.0, 0.0)
    return 0, scaled(point(faces.logarithms, abs(kind) - OPAQUE - 1), 1.0 if kind > 0 else -1.0)


@inlined
def _let_through(logarithm: Vector) -> Vector:
    if taxicab(logarithm) < 1e-9:
        return 1.0, 1.0, 1.0
    return math.exp(logarithm[0]), math.exp(logarithm[1]), math.exp(logarithm[2])


@inlined
def _sort(depths: Float64s, kinds: Int32s, first: int, end: int) -> None:
    """By insertion, since they are nearly in order."""
    for i in range(first + 1, end):
        depth, kind, place = depths[unsigned(i)], kinds[unsigned(i)], i
        while place > first and depths[unsigned(place - 1)] > depth:
            depths[unsigned(place)], kinds[unsigned(place)] = (
                depths[unsigned(place - 1)],
                kinds[unsigned(place - 1)],
            )
            place -= 1
        depths[unsigned(place)], kinds[unsigned(place)] = depth, kind
