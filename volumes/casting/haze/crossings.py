"""Where a ray is in shadow, from all its crossings of shadow volumes in order.

The stencil buffer only adds the crossings up, which tells about one point: the surface. Here each ray keeps
them, sorts them by depth, and walks along. It is lit wherever the count is 0, so overlapping shadows count
once. As in z-fail, the count comes from the far end of the ray, and so the eye may be in shadow.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float64s, Floats, Int32s, Int64s, Ints, unsigned
from volumes.casting.haze.rays import SPAN_WIDTH, Lens, Rays, Spans, put_span
from volumes.casting.haze.scanlines import Polygons, Runs, on_screen, pixels_covered, put_edge, runs_of
from volumes.compiling import inlined, kernel
from volumes.geometry.pool import Ragged
from volumes.geometry.vectors import Homogeneous, Vector, cross, dot, minus, plus, point, scaled, taxicab

OPAQUE, FIRST_TINT = (
    1,
    2,
)  # the kinds of volume. A face has the kind of its own, with a minus if rays leave there.


class Faces(NamedTuple):
    """Those of some closed volumes that the rays may cross."""

    polygons: Polygons
    depths: Float64s  # (n, 2, 3): each row times (column, line, 1). The depth is the first over the second.
    kinds: Int32s
    logarithms: Float64s  # of what each tint lets through


class _Crossings(NamedTuple):
    """Those of ray i lie in the first two arrays, from `firsts[i]` to `ends[i]`."""

    depths: Float64s
    kinds: Int32s
    firsts: Int64s
    ends: Int64s
    counts: Int32s  # of the opaque volumes that hold the start of each ray
    logarithms: Float64s  # of what the tinted ones let through to there


def faces_of(triangles: Floats, volume_kinds: Ints, logarithms: Floats, light: Floats, rays: Rays) -> Faces:
    """From (n, 3, 4) homogeneous triangles, each with the kind of its volume."""
    x, y, z, w = light.tolist()
    polygons, depths, kinds, ranks = _project(triangles, volume_kinds, (x, y, z, w), rays)
    order = np.argsort(ranks)
    in_order = Polygons(polygons.edges.take(order, axis=0), polygons.lines.take(order, axis=0))
    return Faces(in_order, depths.take(order, axis=0), kinds.take(order), np.asarray(logarithms, float))


def lit_spans(faces: Faces, rays: Rays, *, count_once: bool = True) -> Spans:
    """Unless overlapping shadows `count_once`, the result is that of a plain signed sum."""
    return walk_in_order(faces, _collect(faces, runs_of(faces.polygons, rays), rays), rays, count_once)


@kernel(small=0)
def _project(
    triangles: Floats, volume_kinds: Ints, light: Homogeneous, rays: Rays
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
        lines[count, 0], lines[count, 1], kinds[count] = (
            bottom,
            top,
            volume_kinds[i] if area > 0 else -volume_kinds[i],
        )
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
def _collect(faces: Faces, covering: Runs, rays: Rays) -> _Crossings:
    """z-fail for the start of each ray: a volume that it leaves after that, and has not entered, holds it."""
    runs, slots = covering
    depths, kinds, ends = np.empty(slots[-1]), np.empty(slots[-1], np.int32), slots[:-1].copy()
    counts, logarithms = np.zeros(len(ends), np.int32), np.zeros((len(ends), 3))
    for run in range(len(runs)):
        face, line = runs[run, 0], float(rays.lines[runs[run, 1]])
        numerator, denominator = point(faces.depths[face], 0), point(faces.depths[face], 1)
        kind = faces.kinds[face]
        change, tint = _effect(faces, kind)
        for ray in range(unsigned(runs[run, 1]), unsigned(runs[run, 2])):
            pixel = float(rays.columns[ray]), line, 1.0
            depth = dot(numerator, pixel) / abs(dot(denominator, pixel))
            if depth > rays.starts[ray]:
                counts[ray] -= change
                if not change:
                    for k in range(3):
                        logarithms[ray, k] -= tint[k]
                if depth < rays.ends[ray]:
                    slot = unsigned(ends[ray])
                    depths[slot], kinds[slot] = depth, kind
                    ends[ray] += 1
    return _Crossings(depths, kinds, slots, ends, counts, logarithms)


@kernel(small=0)
def walk_in_order(faces: Faces, crossings: _Crossings, rays: Rays, count_once: bool) -> Spans:
    """Goes along each ray from crossing to crossing, and keeps the spans that no opaque volume holds."""
    depths, kinds, firsts, ends, counts, logarithms = crossings
    spans = np.empty(((ends - firsts[:-1]).sum() + len(ends), SPAN_WIDTH))
    first_spans, total = np.zeros(len(firsts), np.int64), 0
    for ray in range(len(ends)):
        _sort(depths, kinds, firsts[ray], ends[ray])
        start, count, logarithm = rays.starts[ray], counts[ray], point(logarithms, ray)
        for slot in range(firsts[ray], ends[ray] + 1):
            is_last = slot == ends[ray]
            end = rays.ends[ray] if is_last else depths[slot]
            # A plain signed sum takes the light away once for each volume.
            lit = 1 - (min(count, 1) if count_once else count)
            if lit and start < end:
                put_span(spans, total, start, end, scaled(_let_through(logarithm), lit))
                total += 1
            if not is_last:
                change, tint = _effect(faces, kinds[slot])
                start, count, logarithm = end, count + change, plus(logarithm, tint)
        first_spans[ray + 1] = total
    return Ragged(spans, first_spans)


@inlined
def _effect(faces: Faces, kind: int) -> tuple[int, Vector]:
    """What crossing a face adds to the count and to the logarithm."""
    if abs(kind) == OPAQUE:
        return kind, (0.0, 0.0, 0.0)
    return 0, scaled(point(faces.logarithms, abs(kind) - FIRST_TINT), 1.0 if kind > 0 else -1.0)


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
