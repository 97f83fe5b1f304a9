"""The soft shadow on a whole picture.

Each tile's points are split in two again and again, and each group keeps only the wedges that reach its box.
A group with none is all lit or all in umbra, and one ray says which. Only the rest count layers.
"""

from typing import NamedTuple

import numpy as np

from volumes import compiling
from volumes.arrays import (
    Bools,
    Float32s,
    Float64s,
    Floats,
    Int64s,
    UInt32s,
    UInt64s,
    double,
    signed,
    unsigned,
)
from volumes.casting.soft.definition import LIFT
from volumes.casting.soft.depth_complexity import NO_HORIZON, Lighting, Tally, empty_tally, share_at
from volumes.casting.soft.emitter import Emitter, extent, is_behind, is_within
from volumes.casting.soft.occluders import Occluders, may_be_parted
from volumes.casting.soft.samples import spread_samples
from volumes.casting.soft.wedges import LANES, find_wedges, may_matter, points_in
from volumes.compiling import THREADS, borrowing, in_threads, inlined
from volumes.geometry.vectors import Vector, dot, highest, lowest, minus, plus, point, scaled, towards

TILE = 64
_UNKNOWN = (-1.0, -1.0, -1.0)
_STEEPEST = 0.4  # where the share changes by more than this across a draft's cell, it is too sharp to blend


class _Pixels(NamedTuple):
    points: Float64s  # (pixels, 3)
    normals: Float64s
    shares: Float32s  # (pixels, 1 or 3): the answer


class _Tile(NamedTuple):
    """One thread's working memory."""

    places: Float64s  # (3, n): the tile's points, with each group's side by side
    tags: UInt32s  # for each: twice its pixel's number, plus 1 if its horizon cuts the light
    waiting: Int64s  # a stack of groups, each as its `first`, `end` and `wedges`
    listed: UInt32s  # wedges; a group's own come first
    holds: UInt64s  # for each listed wedge, a bit for each of `LANES` points that it holds
    around: UInt32s  # one point's wedges
    tally: Tally


class _Group(NamedTuple):
    first: int  # among the tile's places
    end: int
    wedges: int  # how many of those that are listed may matter to it
    alike: bool  # whether its points share one answer, but for those whose horizon cuts the light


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
    pattern = spread_samples(samples, emitter.radius > 0)
    lighting = Lighting(occluders, emitter, find_wedges(occluders, emitter), pattern)
    pixels = _Pixels(
        np.ascontiguousarray(points, np.float64).reshape(-1, 3),
        np.ascontiguousarray(normals, np.float64).reshape(-1, 3),
        np.full((height * width, 3 if len(occluders.absorbances) > 1 else 1), np.nan, np.float32),
    )
    tiles = [_empty_tile(lighting) for _ in range(THREADS)]

    def shade(chosen: Bools) -> None:
        taken = np.zeros((-(-height // TILE), -(-width // TILE)), bool)
        in_threads(lambda tile: _shade_tiles(lighting, pixels, tile, chosen, taken), tiles[: taken.size])

    if stride > 1:
        corners = np.zeros_like(due)
        corners[::stride, ::stride], due[::stride, ::stride] = due[::stride, ::stride], False
        shade(corners)
        in_threads(lambda rows: _blend(pixels, due, stride, rows.start, rows.stop), compiling.shares(height))
    shade(due)
    return pixels.shares.reshape(height, width, -1)


def _empty_tile(lighting: Lighting) -> _Tile:
    wedges = len(lighting.wedges.ends)
    return _Tile(
        np.zeros((3, TILE * TILE + LANES)),
        np.empty(TILE * TILE, np.uint32),
        np.empty((TILE * TILE, 3), np.int64),
        np.empty(wedges, np.uint32),
        np.empty(wedges, np.uint64),
        np.empty(wedges + 1, np.uint32),
        empty_tally(lighting),
    )


@borrowing
def _shade_tiles(lighting: Lighting, pixels: _Pixels, tile: _Tile, due: Bools, taken: Bools) -> None:
    """Takes every tile that is still free. If two threads take the same one, both write the same answer."""
    for row, column in np.ndindex(taken.shape):
        if taken[row, column]:
            continue
        taken[row, column] = True
        groups = _start_tile(lighting, pixels, tile, due, column * TILE, row * TILE)
        while groups:
            group, groups = _next_group(lighting, tile, groups)
            common = _UNKNOWN
            for index in range(group.first, group.end):
                lane, tag = unsigned((index - group.first) % LANES), tile.tags[unsigned(index)]
                pixel, cut, share = unsigned(tag >> 1), tag & 1, common
                # At every `LANES`th point, test that many against each of the group's wedges.
                for wedge in range(0 if lane else group.wedges):
                    tile.holds[wedge] = points_in(lighting.wedges, tile.listed[wedge], tile.places, index)
                if cut or common[0] < 0:
                    around = tile.around[: _list_around(tile, group.wedges, lane)]
                    horizon = point(pixels.normals, pixel) if cut else NO_HORIZON
                    share = share_at(lighting, tile.tally, _place(tile, unsigned(index)), horizon, around)
                    if group.alike and not cut:
                        common = share
                _store(pixels.shares, pixel, share)


@inlined
def _start_tile(lighting: Lighting, pixels: _Pixels, tile: _Tile, due: Bools, left: int, top: int) -> int:
    """Makes one group of the points that the light may reach, if any, and answers for the others."""
    emitter, count, (height, width) = lighting.emitter, unsigned(0), due.shape
    for y in range(top, min(top + TILE, height)):
        for x in range(unsigned(left), unsigned(min(left + TILE, width))):
            if not due[y, x]:
                continue
            pixel = unsigned(y * width + signed(x))
            normal = point(pixels.normals, pixel)
            place = plus(point(pixels.points, pixel), scaled(normal, LIFT * lighting.occluders.tree.size))
            elevation, within = dot(normal, towards(emitter.centre, place)), is_within(emitter, place)
            if elevation > -extent(emitter, normal) and not (within | is_behind(emitter, place)):
                tile.places[0, count], tile.places[1, count], tile.places[2, count] = place
                tile.tags[count] = 2 * signed(pixel) + (elevation < extent(emitter, normal))
                count += unsigned(1)
            else:
                share = 1.0 * within
                _store(pixels.shares, pixel, (share, share, share))
    # Nothing may be left from the thread's last tile, or the picture would depend on who took which.
    for wedge in range(len(tile.listed)):
        tile.listed[wedge] = wedge
    tile.tally.weighed_for[0] = -1
    tile.waiting[0, 0], tile.waiting[0, 1], tile.waiting[0, 2] = 0, count, len(tile.listed)
    return int(count > 0)


@inlined
def _next_group(lighting: Lighting, tile: _Tile, groups: int) -> tuple[_Group, int]:
    """Halves the last waiting group until it is small or alike. Also returns how many remain."""
    waiting, groups = tile.waiting, groups - 1
    first, end, wedges = waiting[groups, 0], waiting[groups, 1], waiting[groups, 2]
    while True:
        low = high = _place(tile, unsigned(first))
        for index in range(unsigned(first), unsigned(end)):
            low, high = lowest(low, _place(tile, index)), highest(high, _place(tile, index))
        middle, half = scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5)

        # Move the wedges that matter to this box to the front. The rest stay listed, for the other half.
        kept = unsigned(0)
        for index in range(wedges):
            wedge = tile.listed[index]
            tile.listed[index], tile.listed[kept] = tile.listed[kept], wedge
            kept += unsigned(may_matter(lighting.wedges, wedge, middle, half))
        wedges = signed(kept)

        alike = wedges + len(lighting.wedges.touching) == 0 and not may_be_parted(
            lighting.occluders, tile.places, first, end, low, high, tile.tally.stack
        )
        split = first if alike or end - first <= LANES else _split(tile, first, end, middle, half)
        if not first < split < end:
            return _Group(first, end, wedges, alike), groups
        waiting[groups, 0], waiting[groups, 1], waiting[groups, 2] = first, split, wedges
        first, groups = split, groups + 1


@inlined
def _split(tile: _Tile, first: int, end: int, middle: Vector, half: Vector) -> int:
    """Cuts a group across the middle of its longest side, and returns where the second half starts."""
    axis = 0 if half[0] >= max(half[1], half[2]) else 1 if half[1] >= half[2] else 2
    places, tags, split, cut = tile.places, tile.tags, unsigned(first), middle[axis]
    for index in range(unsigned(first), unsigned(end)):
        before = places[axis, index] < cut
        for k in range(3):
            places[k, index], places[k, split] = places[k, split], places[k, index]
        tags[index], tags[split] = tags[split], tags[index]
        split += unsigned(before)
    return signed(split)


@inlined
def _list_around(tile: _Tile, wedges: int, lane: int) -> int:
    """Lists the wedges that hold one point, and returns their number."""
    count = unsigned(0)
    for wedge in range(wedges):  # always write, and keep only on a hit: a branch would be hard to predict
        tile.around[count] = tile.listed[wedge]
        count += tile.holds[wedge] >> lane & unsigned(1)
    return signed(count)


@inlined
def _place(tile: _Tile, index: int) -> Vector:
    return tile.places[0, index], tile.places[1, index], tile.places[2, index]


@inlined
def _store(shares: Float32s, pixel: int, color: Vector) -> None:
    shares[pixel, 0] = color[0]
    if shares.shape[1] > 1:
        shares[pixel, 1], shares[pixel, 2] = color[1], color[2]


@borrowing
def _blend(pixels: _Pixels, due: Bools, stride: int, first_row: int, end_row: int) -> None:
    """For a draft: each `due` pixel gets a blend of its cell's four corners, unless they differ too much.

    Pixels that get an answer are no longer `due`.
    """
    shares, (height, width) = pixels.shares, due.shape
    for y in range(first_row, end_row):
        top, down = y - y % stride, y % stride / stride
        for left in range(0, width - stride if top + stride < height else 0, stride):
            a, c = unsigned(top * width + left), unsigned((top + stride) * width + left)
            b, d, spread = a + unsigned(stride), c + unsigned(stride), 0.0
            for k in range(shares.shape[1]):
                four = shares[a, k], shares[b, k], shares[c, k], shares[d, k]
                spread += double(max(four) - min(four)) / shares.shape[1] + 0 * sum(four)  # NaN if any is
            for x in range(stride if spread < _STEEPEST else 0):
                pixel, across = unsigned(y * width + left + x), double(x / stride)
                if due[y, left + x] and (spread == 0 or _one_surface(pixels, pixel, (a, b, c, d))):
                    due[y, left + x] = False
                    for k in range(shares.shape[1]):
                        above = shares[a, k] + across * (shares[b, k] - shares[a, k])
                        below = shares[c, k] + across * (shares[d, k] - shares[c, k])
                        shares[pixel, k] = above + down * (below - above)


@inlined
def _one_surface(pixels: _Pixels, pixel: int, corners: tuple[int, ...]) -> bool:
    """Whether the corners face the way that the pixel does, and lie near its plane."""
    normal, smooth = point(pixels.normals, pixel), True
    for corner in corners:
        offset = minus(point(pixels.points, corner), point(pixels.points, pixel))
        smooth &= dot(normal, point(pixels.normals, corner)) > 0.9
        smooth &= dot(normal, offset) ** 2 <= 0.1 * dot(offset, offset)
    return smooth
