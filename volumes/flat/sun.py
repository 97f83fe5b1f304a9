"""A block's shadow is its footprint swept along the sun's direction, from its base's offset to its top's.

The walls that face away from the sun lead the sweep and land at the top's offset. The others trail and land
at the base's. Where one kind meets the other is the silhouette, and there a side joins the two. For a box,
that leaves six of the eight corners: the hidden "key" corner of each end drops out.
"""

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from volumes.arrays import Bools, Floats, Ints
from volumes.drawing.fill import fill
from volumes.flat import plane
from volumes.flat.prisms import Prisms


def offsets(prisms: Prisms, direction: Floats, level: float) -> tuple[Floats, Floats, Bools]:
    """How far each block's base and top are thrown on the plane at `level`, and which blocks shade it."""
    base, top = np.maximum(prisms.spans - level, 0).T
    return base[:, None] * direction, top[:, None] * direction, top > 0


def _leading(walls: Floats, direction: Floats) -> Bools:
    return plane.cross(direction, walls[:, 1] - walls[:, 0]) > 0


def triangles(prisms: Prisms, direction: Floats, level: float) -> tuple[Floats, Ints]:
    """Anticlockwise triangles that cover the shadows, and the block of each: footprints, then swept walls."""
    near, far, shades = offsets(prisms, direction, level)
    roofs = np.flatnonzero(shades[prisms.roof_blocks])
    walls = np.flatnonzero(shades[prisms.wall_blocks] & _leading(prisms.walls, direction))
    roof_blocks, wall_blocks = prisms.roof_blocks[roofs], prisms.wall_blocks[walls]

    footprints = prisms.roofs[roofs] + near[roof_blocks, None]
    ends = prisms.walls[walls]
    quads = np.concatenate([ends + near[wall_blocks, None], ends + far[wall_blocks, None]], axis=1)
    halves = quads.take([0, 2, 3, 0, 3, 1], axis=1).reshape(-1, 3, 2)
    return np.concatenate([footprints, halves]), np.concatenate([roof_blocks, wall_blocks.repeat(2)])


def region(prisms: Prisms, direction: Floats, level: float) -> Polygon | MultiPolygon:
    """The union of the shadows."""
    near, far, shades = offsets(prisms, direction, level)
    blocks = prisms.wall_blocks
    thrown = np.where(_leading(prisms.walls, direction)[:, None], far[blocks], near[blocks])
    landed = prisms.walls + thrown[:, None]
    sides = np.stack([landed[:, 1], landed[np.arange(len(landed)) + prisms.steps, 0]], axis=1)
    segments = np.concatenate([landed[shades[blocks]], sides[shades[blocks]]])
    return fill(segments, gap=2 * prisms.tolerance)


def reaching(prisms: Prisms, shapes: np.ndarray, direction: Floats, level: float) -> Prisms:
    """Only the blocks whose shadows come near the shapely `shapes`."""
    near, far, _ = offsets(prisms, direction, level)
    least, most = prisms.bounds()
    least, most = least - 2 * prisms.tolerance, most + 2 * prisms.tolerance
    boxes = shapely.box(*(least + np.minimum(near, far)).T, *(most + np.maximum(near, far)).T)
    return prisms.only(np.isin(np.arange(len(boxes)), shapely.STRtree(shapes).query(boxes)[0]))
