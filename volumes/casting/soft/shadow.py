"""The soft shadow on a whole picture.

Each tile's points are split in two again and again, and each group keeps only the wedges that reach its box.
A group with none is all lit or all in umbra, and one ray says which. Only the rest count layers.

Indices are often made unsigned here, which spares Numba a test for negative ones.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from volumes import compiling
from volumes.arrays import Bools, Floats, Ints, unsigned
from volumes.casting.soft import counting
from volumes.casting.soft.definition import LIFT
from volumes.casting.soft.draft import blend
from volumes.casting.soft.emitter import (
    Emitter,
    extent,
    is_behind,
    is_within,
)
from volumes.casting.soft.occluders import Occluders
from volumes.casting.soft.queries import may_be_parted
from volumes.casting.soft.samples import Samples, spread_samples
from volumes.casting.soft.share import NO_HORIZON, share_at
from volumes.casting.soft.wedges import LANES, Wedges, find_wedges, may_matter, points_in
from volumes.compiling import THREADS, borrowing, in_threads, inlined
from volumes.geometry.bvh import STACK
from volumes.geometry.vectors import Vector, dot, minus, plus, point, scaled, towards

TILE = 64
_UNKNOWN = (-1.0, -1.0, -1.0)


class _Job(NamedTuple):
    occluders: Occluders
    emitter: Emitter
    wedges: Wedges
    samples: Samples
    points: Floats  # (pixels, 3)
    normals: Floats
    shares: Floats  # (pixels, 1 or 3): the answer


class _Scratch(NamedTuple):
    """One thread's working memory."""

    places: Floats  # (3, n): the tile's points, with each group's side by side
    tags: Ints  # for each: twice its pixel's number, plus 1 if its horizon cuts the light
    groups: Ints  # those that wait: first point, end, and the count of wedges
    listed: Ints  # wedges; a group's own come first
    holds: Ints  # for each listed wedge, a bit for each point of a small group that it holds
    own: Ints  # one point's wedges
    stack: Ints
    tally: counting.Tally
    weights: Ints
    weighed_for: Floats  # the `sine` that they suit


def soft_shadow(
    occluders: Occluders,
    emitter: Emitter,
    points: Floats,
    normals: Floats,
    samples: int,
    *,
    stride: int = 1,
    wanted: Bools | None = None,
) -> Floats:
    """The share of the light that arrives at (h, w, 3) `points`, whose flat unit `normals` are given.

    It is (h, w, 1) float32, or (h, w, 3) if some occluder lets light through. It is NaN where a pixel is not
    `wanted`; by default, where its point is NaN. A `stride` above 1 makes a draft: only pixels that far apart
    are worked out, and those between them that cannot be blended.
    """
    height, width = points.shape[:2]
    due = ~np.isnan(points[..., 0]) if wanted is None else wanted.copy()
    shares = np.full((height * width, 3 if len(occluders.absorbances) > 1 else 1), np.nan, np.float32)
    wedges, pattern = find_wedges(occluders, emitter), spread_samples(samples, emitter.radius > 0)
    points, normals = (np.ascontiguousarray(rows, np.float64).reshape(-1, 3) for rows in (points, normals))
    job = _Job(occluders, emitter, wedges, pattern, points, normals, shares)
    scratches = [_scratch(len(wedges.ends), samples) for _ in range(THREADS)]

    def shade(chosen: Bools) -> None:
        taken = np.zeros((-(-height // TILE), -(-width // TILE)), bool)
        in_threads(lambda scratch: _shade_tiles(job, scratch, chosen, taken), scratches[: taken.size])

    if stride > 1:
        corners = np.zeros_like(due)
        corners[::stride, ::stride], due[::stride, ::stride] = due[::stride, ::stride], False
        shade(corners)
        bands = [(band.start, band.stop) for band in compiling.shares(height)]
        in_threads(partial(blend, points, normals, shares, due.reshape(-1), width, stride), bands)
    shade(due)
    return shares.reshape(height, width, -1)


def _scratch(wedges: int, samples: int) -> _Scratch:
    tally = counting.Tally(
        np.empty((4, samples), np.float32), np.zeros((4, samples + 1)), np.empty(6 * wedges + 1, np.uint32)
    )
    return _Scratch(
        np.zeros((3, TILE * TILE + LANES)),
        np.empty(TILE * TILE, np.uint32),
        np.empty((TILE * TILE, 3), np.int64),
        np.empty(wedges, np.uint32),
        np.empty(wedges, np.uint64),
        np.empty(wedges + 1, np.uint32),
        np.empty(STACK, np.int64),
        tally,
        np.empty(samples, np.int32),
        np.empty(1),
    )


@borrowing
def _shade_tiles(job: Any, scratch: Any, due: Any, taken: Any) -> None:
    """Takes every tile that is still free. If two threads take the same one, both write the same answer."""
    for row, column in np.ndindex(taken.shape):
        if taken[row, column]:
            continue
        taken[row, column] = True
        count = _gather(job, scratch, due, column * TILE, row * TILE)
        groups, wedges, waiting = scratch.groups, job.wedges, int(count > 0)
        for wedge in range(len(scratch.listed)):
            scratch.listed[wedge] = wedge
        groups[0, 0], groups[0, 1], groups[0, 2], scratch.weighed_for[0] = 0, count, len(scratch.listed), -1
        while waiting:
            waiting -= 1
            first, end = groups[waiting, 0], groups[waiting, 1]
            low, high = _bounds(scratch, first, end)
            middle, half = scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5)
            kept = _keep_wedges(wedges, scratch.listed, groups[waiting, 2], middle, half)
            alike = kept + len(wedges.touching) == 0 and not may_be_parted(
                job.occluders, scratch.places, first, end, low, high, scratch.stack
            )
            split = first if alike or end - first <= LANES else _split(scratch, first, end, middle, half)
            if first < split < end:
                groups[waiting, 1], groups[waiting, 2] = split, kept
                groups[waiting + 1, 0], groups[waiting + 1, 1], groups[waiting + 1, 2] = split, end, kept
                waiting += 2
            else:
                _shade_group(job, scratch, first, end, kept, alike)


@inlined
def _shade_group(job: Any, scratch: Any, first: int, end: int, kept: int, alike: bool) -> None:
    """Points that are `alike` share one answer, but for those whose horizon cuts the light."""
    common = _UNKNOWN
    for at in range(first, end):
        lane, tag = np.uint64((at - first) % LANES), scratch.tags[np.uint64(at)]
        pixel, cut, share = unsigned(tag >> 1), tag & 1, common
        for index in range(0 if lane else kept):
            scratch.holds[index] = points_in(job.wedges, scratch.listed[index], scratch.places, at)
        if cut or common[0] < 0:
            own = np.uint64(0)
            for index in range(kept):
                scratch.own[own] = scratch.listed[index]
                own += scratch.holds[index] >> lane & np.uint64(1)
            horizon = point(job.normals, pixel) if cut else NO_HORIZON
            share = share_at(job, scratch, _place(scratch, np.uint64(at)), horizon, np.int64(own))
            if alike and not cut:
                common = share
        _store(job.shares, pixel, share)


@inlined
def _gather(job: Any, scratch: Any, due: Any, left: int, top: int) -> Any:
    """Lists the points of a tile that the light may reach, and answers for the others."""
    count, (height, width) = np.uint64(0), due.shape
    for y in range(top, min(top + TILE, height)):
        for x in range(np.uint64(left), np.uint64(min(left + TILE, width))):
            if not due[y, x]:
                continue
            pixel = unsigned(y * width + np.int64(x))
            normal = point(job.normals, pixel)
            place = plus(point(job.points, pixel), scaled(normal, LIFT * job.occluders.tree.size))
            elevation, within = dot(normal, towards(job.emitter.centre, place)), is_within(job.emitter, place)
            if elevation > -extent(job.emitter, normal) and not (within | is_behind(job.emitter, place)):
                scratch.places[0, count], scratch.places[1, count], scratch.places[2, count] = place
                scratch.tags[count] = 2 * np.int64(pixel) + (elevation < extent(job.emitter, normal))
                count += np.uint64(1)
            else:
                share = 1.0 * within
                _store(job.shares, pixel, (share, share, share))
    return np.int64(count)


@inlined
def _keep_wedges(wedges: Any, listed: Any, count: int, middle: Vector, half: Vector) -> Any:
    """Moves those that matter to a box to the front. The rest stay listed, for the group's other half."""
    kept = np.uint64(0)
    for at in range(count):
        wedge = listed[at]
        listed[at], listed[kept] = listed[kept], wedge
        kept += np.uint64(may_matter(wedges, wedge, middle, half))
    return np.int64(kept)


@inlined
def _bounds(scratch: Any, first: int, end: int) -> tuple[Vector, Vector]:
    low = high = _place(scratch, np.uint64(first))
    for at in range(np.uint64(first), np.uint64(end)):
        x, y, z = _place(scratch, at)
        low = min(low[0], x), min(low[1], y), min(low[2], z)
        high = max(high[0], x), max(high[1], y), max(high[2], z)
    return low, high


@inlined
def _split(scratch: Any, first: int, end: int, middle: Vector, half: Vector) -> Any:
    """Cuts a group across the middle of its longest side, and returns where the second half starts."""
    axis = 0 if half[0] >= max(half[1], half[2]) else 1 if half[1] >= half[2] else 2
    places, tags, split, cut = scratch.places, scratch.tags, np.uint64(first), middle[axis]
    for at in range(np.uint64(first), np.uint64(end)):
        before = places[axis, at] < cut
        for k in range(3):
            places[k, at], places[k, split] = places[k, split], places[k, at]
        tags[at], tags[split] = tags[split], tags[at]
        split += np.uint64(before)
    return np.int64(split)


@inlined
def _place(scratch: Any, at: Any) -> Vector:
    return scratch.places[0, at], scratch.places[1, at], scratch.places[2, at]


@inlined
def _store(shares: Any, pixel: Any, color: Vector) -> None:
    shares[pixel, 0] = color[0]
    if shares.shape[1] > 1:
        shares[pixel, 1], shares[pixel, 2] = color[1], color[2]
