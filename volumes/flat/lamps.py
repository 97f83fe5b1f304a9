"""Lamps. Under one, a block's shadow is its footprint enlarged about the lamp, through a range of scales.

Follow a ray from the lamp (t = 0) to a point (t = 1). It is between the block's base and top from t0 to t1.
So the point is hidden if it lies in the footprint enlarged by some scale from 1 / t1 to 1 / t0.
"""

import numpy as np
import shapely
from attrs import define, field
from attrs.validators import optional
from shapely import MultiPolygon, Polygon

from volumes import arguments
from volumes.arguments import FRACTIONS, NOT_NEGATIVE, POSITIVE, TripleField, VectorField, triple, vector
from volumes.arrays import Floats, Ints
from volumes.drawing.fill import fill, valid
from volumes.flat import plane
from volumes.flat.prisms import Prisms
from volumes.flat.visibility import seen_among, snapped

# Endless shadows are cut off this many radii from the lamp. The cut is straight and spans at most 90 degrees,
# so it stays outside the lamp's circle.
_PAST_RADIUS = 1.5


@define(eq=False)
class Lamp:
    """A light at `position` (x, y) that reaches as far as `radius`, measured along the ground.

    With a `height` it shines over lower blocks and under canopies. With none it is a torch in a flat world:
    each block that stands on the ground hides all that is behind it. `color` is the sRGB colour of its light.
    Change any of these between frames.
    """

    position: VectorField = field(converter=vector, validator=arguments.array((2,)))
    radius: float = field(validator=POSITIVE)
    height: float | None = field(default=None, kw_only=True, validator=optional(NOT_NEGATIVE))
    color: TripleField = field(default=(1.0, 0.85, 0.55), kw_only=True, converter=triple, validator=FRACTIONS)


def shadow_triangles(prisms: Prisms, lamp: Lamp, level: float) -> Floats:
    """Anticlockwise triangles that cover the lamp's shadows within its radius. They may reach past it."""
    casters, t0, t1 = _casters(prisms, lamp, level)
    scales, quads = _swept(casters, t0, t1, lamp.radius)
    footprints = casters.roofs * scales[casters.roof_blocks, None, None]
    halves = quads.take([0, 1, 2, 0, 2, 3], axis=1).reshape(-1, 3, 2)
    return np.concatenate([footprints, halves]) + lamp.position


def lit_region(prisms: Prisms, lamp: Lamp, level: float) -> Polygon | MultiPolygon:
    """What the lamp lights on the plane at `level`."""
    tolerance = prisms.tolerance
    if lamp.height in (None, level):
        standing = prisms.only(prisms.standing_at(level))
        walls, blocks = standing.walls, standing.wall_blocks
        return seen_among(walls, blocks, len(prisms.spans), lamp.position, lamp.radius, tolerance)
    casters, t0, t1 = _casters(prisms, lamp, level)
    lit = shapely.polygons(plane.circle(lamp.radius))
    if len(casters.walls):
        # A gap between two blocks widens with distance from the lamp, so close it before it is enlarged.
        casters = casters._replace(walls=snapped(casters.walls, tolerance)[1])
        scales, quads = _swept(casters, t0, t1, lamp.radius)
        footprints = casters.walls * scales[casters.wall_blocks, None, None]
        lit = lit.difference(fill(np.concatenate([footprints, plane.sides(quads)]), gap=2 * tolerance))
    return valid(shapely.transform(lit, lambda corners: corners + lamp.position))


def _casters(prisms: Prisms, lamp: Lamp, level: float) -> tuple[Prisms, Floats, Floats]:
    """The blocks that stop some of the lamp's rays, relative to the lamp; and their t0 and t1."""
    base, top = prisms.spans.T
    height = level if lamp.height is None else lamp.height
    if height == level:
        t0, t1, stops = np.zeros(len(base)), np.ones(len(base)), prisms.standing_at(level)
    else:
        t0, t1 = np.clip(np.sort((prisms.spans - height) / (level - height), axis=1), 0, 1).T
        stops = (top > min(height, level)) & (base < max(height, level))
    stops &= prisms.meeting(lamp.position - lamp.radius, lamp.position + lamp.radius)
    kept = prisms.only(stops)
    kept = kept._replace(walls=kept.walls - lamp.position, roofs=kept.roofs - lamp.position)
    return kept, t0[stops], t1[stops]


def _swept(casters: Prisms, t0: Floats, t1: Floats, radius: float) -> tuple[Floats, Floats]:
    """The least scale of each block, and the (n, 4, 2) quads that its far walls sweep from there."""
    walls, blocks, limit = casters.walls, casters.wall_blocks, _PAST_RADIUS * radius
    distances = plane.distances(walls)
    apart = distances > 2 * casters.tolerance  # a wall that touches the lamp is edge on to it

    # Once a block's nearest wall is past the limit, a larger scale would change nothing within the radius.
    nearest = np.full(len(t1), limit)
    np.minimum.at(nearest, blocks[apart], distances[apart])
    scales = 1 / np.maximum(t1, nearest / limit)

    swept = apart & (plane.cross(walls[:, 0], walls[:, 1]) > 0) & (distances * scales[blocks] < radius)
    walls, blocks, distances = walls[swept], blocks[swept], distances[swept]
    walls, rows = _within_right_angles(walls)
    near, t0 = scales[blocks[rows], None], t0[blocks[rows], None]
    endless = distances[rows, None] >= t0 * radius
    far = np.where(endless, np.maximum(near, limit / plane.lengths(walls)), 1 / np.where(endless, 1, t0))
    inner, outer = walls * near[..., None], walls * far[..., None]
    return scales, np.stack([inner[:, 0], outer[:, 0], outer[:, 1], inner[:, 1]], axis=1)


def _within_right_angles(walls: Floats) -> tuple[Floats, Ints]:
    """`walls`, with those wider than 90 degrees cut in two; and the row that each came from."""
    wide = plane.dot(walls[:, 0], walls[:, 1]) < 0
    start, end = walls[wide, 0], walls[wide, 1]
    share = plane.lengths(start) / (plane.lengths(start) + plane.lengths(end))
    middle = start + share[:, None] * (end - start)  # on the line that halves the angle
    pieces = np.concatenate([walls[~wide], np.stack([start, middle], 1), np.stack([middle, end], 1)])
    return pieces, np.concatenate([np.flatnonzero(part) for part in (~wide, wide, wide)])
