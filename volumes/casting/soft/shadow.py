"""The soft shadow on a whole picture.

Each tile's points are split in two again and again. A group with no edge in its shaft is all lit or all in
umbra, and one ray says which. Where there are many edges, a few large faces may prove that a point is in
umbra. Only the other points count layers.
"""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Float32s, Floats, Int64s, signed, unsigned
from volumes.casting.soft.blockers import NO_BLOCKER, REACHED, UMBRA, Blockers, empty_blockers, try_blockers
from volumes.casting.soft.depth_complexity import NO_HORIZON, Tally, empty_tally, of_part_above, share_at
from volumes.casting.soft.emitter import extent, is_behind, is_within
from volumes.casting.soft.groups import Group, Points, group_of, place_of, put, split
from volumes.casting.soft.lighting import Lighting
from volumes.casting.soft.nearby import TOO_MANY, ListLengths, Nearby, empty_nearby, list_for_group
from volumes.casting.soft.occluders import may_be_parted
from volumes.casting.soft.samples import closer, is_too_close
from volumes.casting.view_samples import ViewSamples
from volumes.compiling import THREADS, borrowing, in_threads, inlined
from volumes.geometry.vectors import Vector, dot, minus, plus, point, scaled, towards

TILE = 1024  # view samples. Those that are near one another in their list should be so in space too.
_SMALL = 32  # points in a group that is split no further
_GLANCE = 16  # edges, after which the search stops if the group can still be split
_LOOK = 256  # the same for a small group, until its points in umbra have been dropped
_MANY = 48  # edges. With fewer, it is quicker to count layers than to prove umbra.
_EDGES_PER_RAY = 8  # and for so many edges, that proof may use one more ray

# A point's tag is 4 times its number among the view samples, plus these:
_CUT = 1  # its horizon cuts the light
_REACHES = 2  # some ray from it has reached the light
_UNKNOWN = (-1.0, -1.0, -1.0)


class _Tile(NamedTuple):
    """One thread's working memory."""

    points: Points
    ends: Int64s  # a stack of the groups that wait. Each begins where the one above it ends.
    nearby: Nearby
    blockers: Blockers
    tally: Tally


def soft_shadow(lighting: Lighting, receivers: ViewSamples, *, horizon_blocks: bool = True) -> Floats:
    """The share of the light that arrives at each view sample: (n, 1), or (n, 3) if it may be tinted.

    Without `horizon_blocks`, it is a share of only that part of the light which is above the horizon.
    """
    shares = np.empty((len(receivers.points), 3 if lighting.occluders.tinted else 1), np.float32)
    taken = np.zeros(-(-len(shares) // TILE), bool)
    tiles = [_empty_tile(lighting) for _ in range(min(THREADS, len(taken)))]
    in_threads(lambda tile: _shade_tiles(lighting, receivers, tile, taken, shares, horizon_blocks), tiles)
    if shares.min(initial=0) < 0:  # some points were too close to a ball for these samples
        close, lighting = shares[:, 0] < 0, lighting._replace(samples=closer(lighting.samples))
        receivers = ViewSamples._make(field[close] for field in receivers)
        shares[close] = soft_shadow(lighting, receivers, horizon_blocks=horizon_blocks)
    return shares


def _empty_tile(lighting: Lighting) -> _Tile:
    return _Tile(
        Points(np.empty((3, TILE)), np.empty(TILE, np.uint32)),
        np.empty(TILE, np.int64),
        empty_nearby(lighting),
        empty_blockers(len(lighting.samples.u)),
        empty_tally(lighting),
    )


@borrowing
def _shade_tiles(
    lighting: Lighting,
    receivers: ViewSamples,
    tile: _Tile,
    taken: Bools,
    shares: Float32s,
    horizon_blocks: bool,
) -> None:
    """Takes every tile that is still free. If two threads take the same one, both write the same answer."""
    points, nearby, stack = tile.points, tile.nearby, tile.tally.stack
    for number in range(len(taken)):
        if taken[number]:
            continue
        taken[number] = True
        tile.ends[0] = _start_tile(lighting, receivers, tile, number * TILE, shares)
        first, waiting = signed(0), int(tile.ends[0] > 0)
        while waiting:
            end = tile.ends[waiting - 1]
            group, small = group_of(lighting.emitter, points, first, end), end - first <= _SMALL
            listed = list_for_group(lighting, nearby, group, _LOOK if small else _GLANCE, stack)
            alike = _is_alike(lighting, tile, group, listed)
            if not (small or alike):
                tile.ends[waiting], waiting = split(points, group), waiting + 1
                continue

            if listed.edges >= _MANY:
                end = _drop_umbra(lighting, tile, group, min(listed.edges, _LOOK) // _EDGES_PER_RAY, shares)
            if end > first and TOO_MANY in listed:
                group = group_of(lighting.emitter, points, first, end)
                listed = list_for_group(lighting, nearby, group, signed(TOO_MANY), stack)

            common = _UNKNOWN  # the answer for all in a group that is alike, but for those that are cut
            for index in range(unsigned(first), unsigned(end)):
                tag, place, share = points.tags[index], place_of(points, index), common
                receiver, cut = unsigned(tag >> 2), tag & _CUT
                if cut or common[0] < 0:
                    horizon = point(receivers.normals, receiver) if cut else NO_HORIZON
                    reaches = tag & (_CUT | _REACHES) == _REACHES  # a ray under the horizon proves nothing
                    share = share_at(lighting, tile.tally, nearby, listed, place, horizon, reaches)
                    if cut and not horizon_blocks:
                        share = of_part_above(lighting, tile.tally, place, horizon, share)
                    if alike and not cut:
                        common = share
                _store(shares, receiver, share)
            first, waiting = tile.ends[waiting - 1], waiting - 1


@inlined
def _start_tile(lighting: Lighting, receivers: ViewSamples, tile: _Tile, first: int, shares: Float32s) -> int:
    """Takes the points that the light may reach, and returns their number. It answers for the others."""
    emitter, count = lighting.emitter, unsigned(0)
    for receiver in range(unsigned(first), unsigned(min(first + TILE, len(shares)))):
        normal = point(receivers.normals, receiver)
        place = plus(point(receivers.points, receiver), scaled(normal, receivers.lifts[receiver]))
        elevation, within = dot(normal, towards(emitter.centre, place)), is_within(emitter, place)
        if within or is_behind(emitter, place) or not elevation > -extent(emitter, normal):
            share = 1.0 * within
            _store(shares, receiver, (share, share, share))
        elif is_too_close(lighting.samples, emitter, place):
            _store(shares, receiver, _UNKNOWN)
        else:
            cut = elevation < extent(emitter, normal)
            put(tile.points, count, place, 4 * signed(receiver) + _CUT * cut)
            count += unsigned(1)
    # Nothing may be left from the thread's last tile, or the picture would depend on who took which.
    tile.blockers.faces[:] = NO_BLOCKER
    tile.tally.weighed_for[0] = -1
    return signed(count)


@inlined
def _is_alike(lighting: Lighting, tile: _Tile, group: Group, listed: ListLengths) -> bool:
    """Whether the same faces lie between the light and each of a group's points."""
    if listed.edges or listed.patterned or len(lighting.touching):
        return False
    low, high = minus(group.middle, group.half), plus(group.middle, group.half)
    return not may_be_parted(
        lighting.occluders, tile.points.places, group.first, group.end, low, high, tile.tally.stack
    )


@inlined
def _drop_umbra(lighting: Lighting, tile: _Tile, group: Group, rays: int, shares: Float32s) -> int:
    """Answers for the points that are proved to be in umbra. Returns the end of the group without them."""
    end = group.first
    for index in range(group.first, group.end):
        place, tag = place_of(tile.points, index), tile.points.tags[index]
        verdict = try_blockers(lighting, tile.blockers, place, rays, tile.tally.stack)
        if verdict == UMBRA:
            _store(shares, unsigned(tag >> 2), (0.0, 0.0, 0.0))
        else:
            put(tile.points, unsigned(end), place, signed(tag) + _REACHES * (verdict == REACHED))
            end += 1
    return end


@inlined
def _store(shares: Float32s, receiver: int, color: Vector) -> None:
    shares[receiver, 0] = color[0]
    if shares.shape[1] > 1:
        shares[receiver, 1], shares[receiver, 2] = color[1], color[2]
