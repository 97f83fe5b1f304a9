"""Blocks as flat arrays, so that a thousand cost little more than one."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import mapbox_earcut
import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from volumes.arrays import Bools, Floats, Ints
from volumes.flat.plane import touching_distance


class Prisms(NamedTuple):
    """The walls and roofs of some blocks. A ring's walls follow each other, with the inside on the left."""

    walls: Floats  # (n, 2, 2) start and end
    steps: Ints  # (n,) rows from each wall to the next of its ring
    wall_blocks: Ints  # (n,) rows of `spans`
    roofs: Floats  # (m, 3, 2) anticlockwise triangles
    roof_blocks: Ints  # (m,) rows of `spans`
    spans: Floats  # (blocks, 2) the heights between which each block stops light
    tolerance: float = 0.0  # within this distance, things count as touching; `joining` finds it

    @classmethod
    def extruding(cls, shape: Polygon | MultiPolygon, base: float, top: float) -> Self:
        walls, steps, roofs = [], [], []
        oriented = shapely.orient_polygons(shape)
        for polygon in [oriented] if isinstance(oriented, Polygon) else oriented.geoms:
            if polygon.is_empty:
                continue
            rings = [shapely.get_coordinates(ring) for ring in (polygon.exterior, *polygon.interiors)]
            for ring in rings:
                walls.append(np.stack([ring[:-1], ring[1:]], axis=1))
                steps += [1] * (len(ring) - 2) + [2 - len(ring)]
            corners = np.concatenate([ring[:-1] for ring in rings])
            ends = np.cumsum([len(ring) - 1 for ring in rings], dtype=np.uint32)
            roofs.append(corners[mapbox_earcut.triangulate_float64(corners, ends).reshape(-1, 3)])
        triangles = np.concatenate(roofs)
        return cls(
            np.concatenate(walls),
            np.array(steps),
            np.zeros(len(steps), dtype=np.int64),
            triangles,
            np.zeros(len(triangles), dtype=np.int64),
            np.array([(base, top)], dtype=np.float64),
        )

    @classmethod
    def joining(cls, singles: Sequence["Prisms"]) -> Self:
        """One table from those of single blocks."""
        if not singles:
            none = np.empty(0, dtype=np.int64)
            return cls(np.empty((0, 2, 2)), none, none, np.empty((0, 3, 2)), none, np.empty((0, 2)))
        walls, steps, _, roofs, _, spans, _ = zip(*singles, strict=True)
        blocks = np.arange(len(singles))
        joined = cls(
            np.concatenate(walls),
            np.concatenate(steps),
            blocks.repeat(list(map(len, walls))),
            np.concatenate(roofs),
            blocks.repeat(list(map(len, roofs))),
            np.concatenate(spans),
        )
        casting = (joined.spans[:, 1] > 0)[joined.wall_blocks]
        return joined._replace(tolerance=touching_distance(joined.walls[casting, 0]))

    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the greatest (x, y) of each block."""
        firsts, corners = np.searchsorted(self.wall_blocks, np.arange(len(self.spans))), self.walls[:, 0]
        return np.minimum.reduceat(corners, firsts), np.maximum.reduceat(corners, firsts)

    def meeting(self, low: Floats, high: Floats) -> Bools:
        """Which blocks have bounds that meet the rectangle from `low` to `high`."""
        least, most = self.bounds()
        return np.asarray(((least <= high) & (most >= low)).all(axis=1))

    def standing_at(self, level: float) -> Bools:
        """Which blocks stop a level ray at this height."""
        return (self.spans[:, 0] <= level) & (level < self.spans[:, 1])

    def only(self, kept: Bools) -> "Prisms":
        """The table of the blocks that are `kept`, numbered again from 0."""
        if kept.all():
            return self
        walls, roofs, numbers = kept[self.wall_blocks], kept[self.roof_blocks], np.cumsum(kept) - 1
        return Prisms(
            self.walls[walls],
            self.steps[walls],
            numbers[self.wall_blocks[walls]],
            self.roofs[roofs],
            numbers[self.roof_blocks[roofs]],
            self.spans[kept],
            self.tolerance,
        )
