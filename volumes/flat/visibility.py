"""What can be seen from a point among walls: its visibility polygon.

A ray through each end of each wall cuts the plane into sectors. No wall ends inside a sector, so a wall that
is the nearest on both of its rays is the nearest all the way across. Where the two rays disagree, two walls
cross. We add a ray through the crossing, and look again.
"""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import shapely
from shapely import GeometryType, MultiPolygon, Polygon

from volumes.arguments import finite_array, positive
from volumes.arrays import Bools, Floats, Ints, VectorLike
from volumes.compiling import kernel
from volumes.drawing.fill import valid
from volumes.errors import InputError
from volumes.flat import plane
from volumes.flat.block import Block
from volumes.flat.prisms import Prisms

_WIDEST_SNAP = 1e-5  # radians by which a corner may be moved onto another corner's ray
Wall: TypeAlias = shapely.Geometry | Block

_LINES = [GeometryType.LINESTRING, GeometryType.LINEARRING]
_NO_SHAPE = -1  # the owner of a wall that is only a line


def visible_from(
    point: VectorLike | shapely.Point, walls: Wall | Iterable[Wall], *, radius: float | None = None
) -> Polygon | MultiPolygon:
    """All that can be seen from `point`, an (x, y) or a shapely Point, as far as `radius`.

    `walls` are shapely lines, polygons or Blocks, one or many. They may cross, overlap and touch. A polygon's
    outline is its wall, so from inside it is a room. A Block is solid, and counts if it casts and stands on
    the ground. A point on an outline is just outside it, and a point on a line sees both sides of it.
    With no `radius`, sight ends at twice the distance of the farthest corner.
    """
    if isinstance(point, shapely.Point):
        point = shapely.get_coordinates(point).ravel()
    origin = finite_array(point, "point", (2,))
    things = list(walls) if isinstance(walls, Iterable) and not isinstance(walls, str) else [walls]
    prisms = Prisms.joining([thing._prepared() for thing in things if isinstance(thing, Block)])
    prisms = prisms.only(prisms.standing_at(0))
    segments, owners, blocks = prisms.walls, prisms.wall_blocks, len(prisms.spans)
    if shapes := [thing for thing in things if not isinstance(thing, Block)]:
        more, polygons = _segments(shapes)
        segments = np.concatenate([segments, more])
        owners = np.concatenate([owners, np.where(polygons == _NO_SHAPE, _NO_SHAPE, polygons + blocks)])

    if radius is None or (isinstance(radius, float) and radius == math.inf):
        radius = 2 * plane.lengths(segments - origin).max(initial=0)
        if not radius:
            raise InputError("visible_from needs a radius when there are no walls")
    tolerance = plane.touching_distance(segments.reshape(-1, 2))
    return seen_among(segments, owners, blocks, origin, positive(radius, "radius"), tolerance)


def seen_among(
    walls: Floats, owners: Ints, solids: int, origin: Floats, radius: float, tolerance: float
) -> Polygon | MultiPolygon:
    """`visible_from`, on arrays. A wall has its shape on its left. The first `solids` shapes are solid."""
    walls, shapes = walls - origin, owners != _NO_SHAPE
    distances, turns = plane.distances(walls), plane.cross(walls[:, 0], walls[:, 1])
    touching = distances <= 2 * tolerance

    def total(values: Bools | Ints) -> Ints | Floats:
        """For each wall, the sum of `values` over the walls of its shape."""
        return np.bincount(owners + 1, values * shapes)[owners + 1]

    # The winding number counts the walls that cross the +x axis, upwards less downwards.
    upwards = (walls[:, 1, 1] > 0).astype(np.int64) - (walls[:, 0, 1] > 0)
    touched = total(touching) > 0
    around = (total(upwards * (upwards * turns > 0)) != 0) & ~touched
    if (owners[around] < solids).any():
        return Polygon()
    # From outside a shape, its near side hides its far side.
    in_sight = (distances < radius) & ((turns < 0) | around | ~shapes)
    kept = (in_sight | touched) & ~touching
    return _visible_region(walls[kept], touched[kept], origin, radius, tolerance)


def _segments(shapes: list[object]) -> tuple[Floats, Ints]:
    """The (n, 2, 2) segments of shapely `shapes`, and the polygon that each belongs to."""
    for shape in shapes:
        if not isinstance(shape, shapely.Geometry):
            raise InputError(f"walls must be shapely lines, polygons or Blocks, not {shape!r:.40}")
    parts = np.array(shapes, dtype=object)
    while (shapely.get_type_id(parts) >= GeometryType.MULTIPOINT).any():
        parts = shapely.get_parts(parts)
    parts = parts[~shapely.is_empty(parts)]
    kinds = shapely.get_type_id(parts)
    if (kinds == GeometryType.POINT).any():
        raise InputError("a point cannot be a wall: buffer() gives it a width")
    polygons = parts[kinds == GeometryType.POLYGON]
    for invalid in polygons[~shapely.is_valid(polygons)]:
        raise InputError(f"a wall is not a valid polygon: {shapely.is_valid_reason(invalid)}")
    rings, owners = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    lines = parts[np.isin(kinds, _LINES)]
    corners, paths = shapely.get_coordinates(np.concatenate([rings, lines]), return_index=True)
    starts = np.flatnonzero(paths[:-1] == paths[1:])
    segments = finite_array(corners, "walls", (None, 2))[np.column_stack([starts, starts + 1])]
    return segments, np.append(owners, np.full(len(lines), _NO_SHAPE))[paths[starts]]


def _visible_region(
    walls: Floats, solid: Bools, origin: Floats, radius: float, tolerance: float
) -> Polygon | MultiPolygon:
    """What is seen from `origin` within `radius`. The (n, 2, 2) `walls` are relative to it, and miss it.

    The `solid` walls belong to shapes that touch the origin, and have the inside on the left.
    """
    walls = np.concatenate([walls, plane.sides(plane.circle(radius))])
    ends, walls = snapped(walls, tolerance)
    rays = np.unique(ends)
    # Walls that are seen edge on hide nothing. Turn the others to run anticlockwise.
    areas = plane.cross(walls[:, 0], walls[:, 1])
    kept = (ends[:, 0] != ends[:, 1]) & (areas != 0)
    exits = (np.sign(areas) * np.pad(solid, (0, plane.CIRCLE_SIDES)))[kept].astype(np.int64)
    ends = np.where(areas[:, None] > 0, ends, ends[:, ::-1])[kept]
    # Along a unit vector u, a wall's line is at the distance 1 / (normal . u).
    normals = (walls[:, 1] - walls[:, 0])[kept][:, ::-1] * (1, -1) / areas[kept, None]

    while True:
        directions = plane.units(np.append(rays, rays[0]))
        nearest, depths = _nearest_walls(directions, np.searchsorted(rays, ends), normals, exits)
        chosen, crossings = _settled(rays, directions, normals[nearest])
        if not len(crossings):
            break
        rays = np.sort(np.concatenate([rays, crossings]))
    # As in z-fail: a ray that leaves more shapes than it enters must have started inside one.
    seen = np.where(depths > 0, -1, nearest[np.arange(len(rays)), chosen])
    return _polygon(directions, seen, normals, origin, min(tolerance, 1e-4 * radius))


def snapped(walls: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The angle of each end of each wall, and the walls moved to those angles.

    Corners that are within `tolerance` of one ray all get its angle, so that no light passes between them.
    """
    corners = walls.reshape(-1, 2)
    angles, distances = plane.angles_of(corners), plane.lengths(corners)
    order = np.argsort(angles)
    # Start after the widest gap, so that no group of corners lies across the start.
    start = (np.diff(angles[order], append=angles[order[0]] + math.tau).argmax() + 1) % len(order)
    angles[order[:start]] += math.tau
    order = np.roll(order, -start)
    ordered = angles[order]
    slack = np.clip(tolerance / np.maximum(distances[order], 1e-200), 1e-13, _WIDEST_SNAP)
    reached = np.maximum.accumulate(ordered + slack)
    begun = np.minimum.accumulate((ordered - slack)[::-1])[::-1]
    firsts = np.append(True, reached[:-1] < begun[1:])
    groups = np.cumsum(firsts) - 1
    # The farthest corner of a group has the most accurate angle.
    farthest = distances[order] == np.maximum.reduceat(distances[order], np.flatnonzero(firsts))[groups]
    rays = np.empty(groups[-1] + 1)
    rays[groups[farthest]] = ordered[farthest]
    angles[order] = rays[groups]
    return angles.reshape(-1, 2), (plane.units(angles) * distances[:, None]).reshape(-1, 2, 2)


@kernel(small=10_000)
def _nearest_walls(directions: Floats, ends: Ints, normals: Floats, exits: Ints) -> tuple[Ints, Ints]:
    """For each sector, the nearest wall on each of its two rays, and the sum of its walls' `exits`."""
    count = len(directions) - 1
    nearest, depths = np.zeros((count, 2), dtype=np.int64), np.zeros(count, dtype=np.int64)
    closeness = np.zeros((count, 2))  # 1 / distance
    for wall in range(len(ends)):
        sector = ends[wall, 0]
        while sector != ends[wall, 1]:
            depths[sector] += exits[wall]
            for side in range(2):
                ray = sector + side
                close = normals[wall, 0] * directions[ray, 0] + normals[wall, 1] * directions[ray, 1]
                if close > closeness[sector, side]:
                    closeness[sector, side], nearest[sector, side] = close, wall
            sector = sector + 1 if sector + 1 < count else 0
    return nearest, depths


def _settled(rays: Floats, directions: Floats, rivals: Floats) -> tuple[Ints, Floats]:
    """Which of each sector's two `rivals`, given as normals, is in front; and the angles where they cross."""
    difference, rounding = rivals[:, 0] - rivals[:, 1], 1e-12 * plane.lengths(rivals).sum(axis=1)
    first_lead, second_lead = plane.dot(difference, directions[:-1]), -plane.dot(difference, directions[1:])
    split = np.flatnonzero(np.minimum(first_lead, second_lead) > rounding)
    start, end = directions[split], directions[split + 1]
    crossing = second_lead[split, None] * start + first_lead[split, None] * end
    angles = rays[split] + np.arctan2(plane.cross(start, crossing), plane.dot(start, crossing))
    inside = (rays[split] < angles) & (angles < np.append(rays, rays[0] + math.tau)[split + 1])
    return (second_lead > first_lead).astype(np.int64), angles[inside]


def _polygon(
    directions: Floats, seen: Ints, normals: Floats, origin: Floats, tolerance: float
) -> Polygon | MultiPolygon:
    """The outline through the wall that each sector has `seen`. A sector with -1 sees nothing."""
    if (seen < 0).all():
        return Polygon()
    starts = np.flatnonzero(seen != np.roll(seen, 1))
    starts = np.roll(starts, -int(seen[starts].argmin()))  # begin with a gap, if there is one
    walls = seen[starts]
    rays = directions[np.column_stack([starts, np.roll(starts, -1)])]
    closeness = np.where(walls[:, None] < 0, np.inf, plane.dot(normals[walls, None], rays))
    corners = rays / closeness[..., None]
    # Each gap goes back to the origin, and so begins a new part.
    rings = [ring.reshape(-1, 2) for ring in np.split(corners, np.flatnonzero(walls < 0)[1:])]
    rings = [ring[plane.lengths(ring - np.roll(ring, 1, axis=0)) > tolerance] for ring in rings]
    parts = [shapely.polygons(ring + origin) for ring in rings if len(ring) > 2]
    return valid(parts[0] if len(parts) == 1 else MultiPolygon(parts))
