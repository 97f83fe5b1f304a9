"""Beams through leaves and stained glass.

A count cannot tell which texel the light crosses, so each patterned triangle has a volume of its own, as in
`per_triangle`. The light that reaches a ray inside that volume has come through a straight line on the
triangle. So the ray follows that line from texel to texel, and jumps over the parts where they are all alike.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float64s, Floats, Int32s, Pixels, unsigned
from volumes.casting.haze.rays import (
    END,
    SPAN_WIDTH,
    START,
    Rays,
    Spans,
    put_span,
    ray_of,
    share_of,
    where_positive,
)
from volumes.casting.haze.scanlines import Polygons, Runs, on_screen, pixels_covered, put_edge, runs_of
from volumes.casting.patterns import PLAIN, Patterns, Soup, coordinates_at, through
from volumes.casting.silhouettes.kernel import facing_sign
from volumes.casting.texturing import FIRST, HEIGHT, SMOOTH, WIDTH, texel_place
from volumes.compiling import borrowing, inlined, kernel
from volumes.geometry.pool import Ragged
from volumes.geometry.vectors import (
    Homogeneous,
    Vector,
    cross,
    dot,
    minus,
    normalized,
    plus,
    point,
    scaled,
    taxicab,
    towards,
    triangle_of,
)

# Of a track. Filtering makes the light change within a texel, so a large one is divided.
LONGEST_STEP = 1 / 64
SHORTEST_STEP = 1 / 4096  # so that a texture which repeats without end takes a limited time
DRAFT_STEP = 1 / 12  # a draft takes even steps
DARK = 1e-4  # of the light. A span that gets less is dropped, which ends the work behind many blended leaves.
NEAR_CAP, FAR_CAP = 3, 4  # the planes of a volume that follow its three sides
# The two ends of each line through two of four corners, and then the other two corners.
_PAIRS = (0, 1, 2, 3), (1, 2, 0, 3), (2, 0, 1, 3), (0, 3, 1, 2), (1, 3, 0, 2), (2, 3, 0, 1)


class TriangleVolumes(NamedTuple):
    """Those of the `soup` that the rays may pass through."""

    polygons: Polygons
    planes: (
        Float64s  # (n, 5, 4), positive inside. The first three give the weights of the triangle's corners.
    )
    triangles: Int32s  # in the soup
    soup: Soup
    alike: Pixels  # from `alike_around`
    draft: bool


class _Track(NamedTuple):
    """The line on a triangle through which light comes to a ray."""

    row: int
    face: int
    a: Vector  # the weights of the corners, at its two ends
    b: Vector


def alike_around(patterns: Patterns) -> Pixels:
    """For each texel: up to this many texels away, all let the same light through as it does."""
    from scipy.ndimage import distance_transform_cdt  # slow to import

    layouts, texels, _ = patterns.textures
    by_color = np.isnan(patterns.plain_alphas).repeat(np.diff(patterns.first_stages))
    alike = np.zeros(len(texels), np.uint8)
    for texture, (first, width, height) in enumerate(layouts[:, [FIRST, WIDTH, HEIGHT]].tolist()):
        own = texels[first : first + width * height]
        values = own.view(np.uint32) if by_color[patterns.texture_of == texture].any() else own[:, 3]
        image, same = values.reshape(height, width), np.zeros((height, width), bool)
        same[1:-1, 1:-1] = True  # what lies past the border depends on the wrapping
        for down, across in np.ndindex(3, 3) if min(width, height) > 2 else ():
            same[1:-1, 1:-1] &= image[1:-1, 1:-1] == image[down:, across:][: height - 2, : width - 2]
        alike[first : first + width * height] = (
            distance_transform_cdt(same, "chessboard").clip(0, 255).ravel()
        )
    return alike


def triangle_volumes(
    soup: Soup, alike: Pixels, lengths: Floats, light: Floats, rays: Rays, *, draft: bool
) -> TriangleVolumes:
    """The `soup` and the `light` are measured from the eye. Each triangle's volume has one of `lengths`."""
    x, y, z, w = light.tolist()
    return TriangleVolumes(
        *_project(soup.corners, lengths, (x, y, z, w), rays),
        soup,
        alike,
        draft,
    )


def behind_patterns(volumes: TriangleVolumes, rays: Rays, spans: Spans) -> Spans:
    """The spans, each times what the triangles let through."""
    runs, firsts = runs_of(volumes.polygons, rays), np.zeros(len(spans.starts), np.int64)
    triangles, room, done = _by_ray(runs), len(spans.values) + 2**16, 0
    values = np.empty((0, SPAN_WIDTH))
    while done < len(rays.ends):  # a kernel that makes no arrays is much faster, so more room is made here
        values, room = np.concatenate([values[: firsts[done]], np.empty((room, SPAN_WIDTH))]), 2 * room
        done = _cut_all(volumes, triangles, rays, spans, done, Ragged(values, firsts))
    return Ragged(values, firsts)


@kernel(small=0)
def _project(
    corners: Float64s, lengths: Floats, light: Homogeneous, rays: Rays
) -> tuple[Polygons, Float64s, Int32s]:
    most, lens, count = len(corners), rays.lens, 0
    edges, lines = np.zeros((most, 4, 3)), np.empty((most, 2), np.int32)
    planes, triangles = np.zeros((most, FAR_CAP + 1, 4)), np.empty(most, np.int32)
    left, right = rays.columns.min(), rays.columns.max() + 1
    vanishing = scaled(on_screen(lens, light), -1.0)
    for i in range(most):
        a, b, c = triangle = triangle_of(corners, i)
        # On screen, a volume lies between its triangle and the point that the light's rays run to.
        hull = on_screen(lens, (*a, 1.0)), on_screen(lens, (*b, 1.0)), on_screen(lens, (*c, 1.0)), vanishing
        first, end = pixels_covered(hull, 0, left, right)
        bottom, top = pixels_covered(hull, 1, rays.lines[0], rays.lines[-1] + 1)
        sign = float(facing_sign(a, b, c, light))
        if first >= end or bottom >= top or not sign:
            continue
        edge = 0
        for tail, head, one, other in _PAIRS:
            side = _side_of(hull[tail], hull[head], hull[one]) + _side_of(hull[tail], hull[head], hull[other])
            if side and edge < 4:
                put_edge(edges, count, edge, scaled(cross(hull[tail], hull[head]), side))
                edge += 1

        for k in range(3):
            start, stop = triangle[(k + 1) % 3], triangle[(k + 2) % 3]
            _put_plane(
                planes, count, k, scaled(cross(towards(light, start), minus(stop, start)), sign), start
            )
        normal = scaled(cross(minus(b, a), minus(c, a)), sign)  # towards the light
        _put_plane(planes, count, NEAR_CAP, scaled(normal, -1.0), a)
        if lengths[i] < math.inf:
            middle = scaled(plus(a, plus(b, c)), 1 / 3)
            far = minus(middle, scaled(normalized(towards(light, middle)), lengths[i]))
            _put_plane(planes, count, FAR_CAP, normal, far)
        else:
            planes[count, FAR_CAP, 3] = 1
        lines[count, 0], lines[count, 1], triangles[count] = bottom, top, i
        count += 1
    return Polygons(edges[:count], lines[:count]), planes[:count], triangles[:count]


@inlined
def _side_of(tail: Vector, head: Vector, corner: Vector) -> float:
    """1 or -1, or 0 for a corner that is on the line."""
    height = dot(cross(tail, head), corner)
    sure = abs(height) > 1e-15 * taxicab(tail) * taxicab(head) * taxicab(corner)
    return math.copysign(1.0 * sure, height)


@inlined
def _put_plane(planes: Float64s, volume: int, plane: int, normal: Vector, on_it: Vector) -> None:
    planes[volume, plane, 0], planes[volume, plane, 1], planes[volume, plane, 2] = normal
    planes[volume, plane, 3] = -dot(normal, on_it)


@kernel(small=0)
def _by_ray(covering: Runs) -> Ragged:
    """The polygons over each ray."""
    runs, slots = covering
    polygons, filled = np.empty(slots[-1], np.int32), slots[:-1].copy()
    for run in range(len(runs)):
        for ray in range(unsigned(runs[run, 1]), unsigned(runs[run, 2])):
            polygons[unsigned(filled[ray])] = runs[run, 0]
            filled[ray] += 1
    return Ragged(polygons, slots)


@borrowing
def _cut_all(
    volumes: TriangleVolumes, over: Ragged, rays: Rays, spans: Spans, first_ray: int, out: Spans
) -> int:
    """Returns how many rays are done. That is less than all if `out` is full."""
    values = out.values
    for ray in range(first_ray, len(rays.ends)):
        first = out.starts[ray]
        end = first + spans.starts[ray + 1] - spans.starts[ray]
        if end > len(values):
            return ray
        _move(spans.values, spans.starts[ray], values, first, end - first)
        origin, step = ray_of(rays, ray)
        for slot in range(over.starts[ray], over.starts[ray + 1]):
            if first == end:  # it is all dark
                break
            end = _cut(volumes, over.values[slot], origin, step, values, first, end)
            if end < 0:
                return ray
        out.starts[ray + 1] = end
    return len(rays.ends)


@inlined
def _cut(
    volumes: TriangleVolumes, volume: int, origin: Vector, step: Vector, spans: Float64s, first: int, end: int
) -> int:
    """Passes a ray's spans, which are rows `first` to `end`, through one volume. Returns their new end.

    The rows after them are working memory. If they are too few, it returns -1.
    """
    planes, enters, leaves = volumes.planes[volume], spans[first, START], spans[end - 1, END]
    for plane in range(FAR_CAP + 1):
        normal = point(planes, plane)
        enters, leaves = where_positive(
            dot(normal, origin) + planes[plane, 3], dot(normal, step), enters, leaves
        )
    if not enters < leaves:
        return end
    while spans[first, END] <= enters:
        first += 1
    if spans[first, START] >= leaves:
        return end

    a, a_scale = _weights(planes, plus(origin, scaled(step, enters)))
    b, b_scale = _weights(planes, plus(origin, scaled(step, leaves)))
    soup, triangle = volumes.soup, volumes.triangles[volume]
    track, written = _Track(soup.rows[triangle], soup.faces[triangle], a, b), end
    span = first
    while span < end and spans[span, START] < leaves:
        if written + 3 + 1 / SHORTEST_STEP >= len(spans):
            return -1
        start, stop, share = spans[span, START], spans[span, END], share_of(spans, span)
        written = _append(spans, end, written, start, min(stop, enters), share)
        near, far = max(start, enters), min(stop, leaves)
        if near < far:
            along = _in_perspective((near - enters) / (leaves - enters), b_scale, a_scale)
            last = _in_perspective((far - enters) / (leaves - enters), b_scale, a_scale)
            while near < far:
                reached = min(along + _step_length(volumes, track, along), last)
                weights = plus(a, scaled(minus(b, a), (along + reached) / 2))
                red, green, blue = through(soup.transmittances, track.row, track.face, weights)
                depth = enters + (leaves - enters) * _in_perspective(reached, a_scale, b_scale)
                depth = min(max(depth, near), far) if reached < last else far
                written = _append(
                    spans, end, written, near, depth, (share[0] * red, share[1] * green, share[2] * blue)
                )
                along, near = reached, depth
        written = _append(spans, end, written, max(start, leaves), stop, share)
        span += 1
    if written + end - span > len(spans):
        return -1
    _move(spans, span, spans, written, end - span)  # those past the volume
    written += end - span
    _move(spans, end, spans, first, written - end)
    return first + written - end


@inlined
def _in_perspective(part: float, scale: float, other_scale: float) -> float:
    """From a fraction of the ray to one of its track, or back. For a sun they are the same."""
    return part * scale / (part * scale + (1 - part) * other_scale)


@inlined
def _weights(planes: Float64s, place: Vector) -> tuple[Vector, float]:
    """Of the corners, where the light for a place crosses the triangle. Then their sum before scaling."""
    a = max(dot(point(planes, 0), place) + planes[0, 3], 1e-300)
    b = max(dot(point(planes, 1), place) + planes[1, 3], 1e-300)
    c = max(dot(point(planes, 2), place) + planes[2, 3], 1e-300)
    return scaled((a, b, c), 1 / (a + b + c)), a + b + c


@inlined
def _step_length(volumes: TriangleVolumes, track: _Track, along: float) -> float:
    """How far one answer holds, from the fraction `along` of the track on."""
    row, face, a, b = track
    pattern, patterns = volumes.soup.transmittances.pattern_of[row], volumes.soup.transmittances.patterns
    if pattern == PLAIN:
        return 1.0
    if volumes.draft:
        return DRAFT_STEP
    colors, own = patterns.colors.values, patterns.colors.starts[pattern] + face
    length, layouts = 1.0, patterns.textures.layouts
    for k in range(4):
        if colors[own, 0, k] != colors[own, 1, k] or colors[own, 0, k] != colors[own, 2, k]:
            length = LONGEST_STEP
    for stage in range(patterns.first_stages[pattern], patterns.first_stages[pattern + 1]):
        texture = patterns.texture_of[stage]
        width, height, smooth = layouts[texture, WIDTH], layouts[texture, HEIGHT], layouts[texture, SMOOTH]
        (u, v), (last_u, last_v) = (
            coordinates_at(patterns, stage, face, a),
            coordinates_at(patterns, stage, face, b),
        )
        across, up = (last_u - u) * width, (last_v - v) * height
        x, y = u * width + along * across, v * height + along * up
        column, line = texel_place(patterns.textures, texture, math.floor(x), math.floor(y))
        even = volumes.alike[layouts[texture, FIRST] + line * width + column] - 1.0  # a filter reads one more
        if even > 0:
            length = min(length, even / max(abs(across), abs(up)))
        elif smooth:
            length = min(length, 1 / max(abs(across), abs(up)), LONGEST_STEP)
        else:
            length = min(length, _to_next_texel(x, across), _to_next_texel(y, up))
    return max(length, SHORTEST_STEP)


@inlined
def _to_next_texel(place: float, speed: float) -> float:
    ahead = math.copysign(1.0, speed) * place
    return (math.floor(ahead + 1e-6) + 1 - ahead) / abs(speed)


@inlined
def _append(spans: Float64s, first: int, end: int, start: float, stop: float, share: Vector) -> int:
    """Adds a span to rows `first` to `end`, or makes the last one longer. Returns their new end."""
    if not start < stop or max(share) < DARK:
        return end
    if end > first and spans[end - 1, END] == start and share_of(spans, end - 1) == share:
        spans[end - 1, END] = stop
        return end
    put_span(spans, end, start, stop, share)
    return end + 1


@inlined
def _move(source: Float64s, first: int, target: Float64s, place: int, count: int) -> None:
    for i in range(count):
        for k in range(SPAN_WIDTH):
            target[unsigned(place + i), k] = source[unsigned(first + i), k]
