"""Things that are built: arches, roofs, pergolas and paving."""

from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from trimesh import Trimesh

from volumes.gallery.kit.modelling import box, copies, grid_faces, lathe, merged, moved, painted, slab
from volumes.gallery.kit.palette import CHALK, LINEN, STONE, TERRACOTTA, WOOD
from volumes.scene.objects import Object


def archway(width: float, height: float, x: float = 0, sill: float = -1) -> Any:
    """The outline of an opening with a round top."""
    radius = width / 2
    angles = np.linspace(0, np.pi, 11)
    arc = np.c_[x + radius * np.cos(angles), height - radius + radius * np.sin(angles)]
    return shapely.Polygon([(x + radius, sill), *arc, (x - radius, sill)])


def arcade(bays: int, color: Any, *, height: float = 4.2) -> Trimesh:
    """A wall along x, pierced by arches with round windows between them."""
    bay = 2.2
    half, opening, top = bays * bay / 2 + 0.2, 0.76 * bay, 0.8 * height
    middles = bay * (np.arange(bays) - (bays - 1) / 2)
    piers = bay * (np.arange(bays + 1) - bays / 2)
    holes = [archway(opening, top, x) for x in middles]
    holes += [shapely.Point(x, top + 0.1).buffer(0.1 * bay, quad_segs=3) for x in piers[1:-1]]
    band = box((bay - opening + 0.12, 0.14, 0.52), (0, 0, 0), CHALK)
    return merged(
        slab(shapely.box(-half, 0, half, height) - shapely.union_all(holes), 0.4, color),
        copies(band, moved(piers, top - opening / 2 - 0.07)),
        box((2 * half + 0.2, 0.18, 0.62), (0, height + 0.05, 0), CHALK),
    )


def column(height: float, radius: float = 0.16) -> Trimesh:
    shape = [(1.5, 0), (1.5, 0.04), (1.05, 0.06), (0.85, 0.92), (1.45, 0.96), (1.45, 1)]
    return lathe(np.multiply(shape, (radius, height)), CHALK, 12)


def pergola(length: float, width: float, height: float, slats: int) -> Trimesh:
    """Slats across two beams that run along x."""
    sides = np.array([[-width / 2], [width / 2]])
    beam = box((length + 0.9, 0.16, 0.12), (0, height + 0.07, 0), WOOD)
    slat = box((0.11, 0.09, width + 0.9), (0, height + 0.19, 0), WOOD)
    return merged(
        copies(
            column(height), moved(np.linspace(-length / 2, length / 2, round(length / 2.5) + 1), 0, sides)
        ),
        copies(beam, moved(z=sides)),
        copies(slat, moved(np.linspace(-length / 2 - 0.2, length / 2 + 0.2, slats))),
    )


def belfry(width: float, height: float, color: Any) -> Trimesh:
    """A square tower that is open at the top, under a pointed roof."""
    half = width / 2
    side = shapely.box(-half, 0, half - 0.25, 1.9) - archway(0.5 * width, 1.55, sill=0.3)
    sides = moved(0, height, 0, turn=[0, 90, 180, 270]) @ moved(z=half - 0.125)
    return merged(
        box((width, height, width), (0, height / 2, 0), color),
        box((width + 0.25, 0.16, width + 0.25), (0, height, 0), CHALK),
        copies(slab(side, 0.25, color), sides),
        lathe(
            [(0.9 * width, height + 1.88), (0.9 * width, height + 1.98), (0.02, height + 3.1)], TERRACOTTA, 4
        ),
    )


def paving(columns: int, rows: int, side: float, colors: Any) -> Trimesh:
    """Square tiles at y = 0 that take `colors` in turn, each a little lighter or darker than the next."""
    i, j = np.indices((columns, rows)).reshape(2, -1)
    corners = np.array([(0, 0, 0), (0, 0, 1), (1, 0, 1), (1, 0, 0)])
    shades = np.random.default_rng(1).uniform(0.975, 1.025, (len(i), 1))
    tile = painted(corners, [(0, 1, 2), (0, 2, 3)], 0)
    places = moved(scale=side) @ moved(i - columns / 2, 0, j - rows / 2)
    return copies(tile, places, np.array(colors)[(i + j) % len(colors)] * shades)


def terrace(radius: float, course: float = 1, *, casts: bool = False) -> Object:
    """A round platform with its top at y = 0, paved in rings about `course` wide."""
    sides, rings = 48, round(radius / course)
    angles = np.arange(sides + 1) % sides * 2 * np.pi / sides
    rim = np.c_[np.sin(angles), 0 * angles, np.cos(angles)]
    edges = [(r, 0.0) for r in np.linspace(0, 0.97 * radius, rings + 1)]
    edges += [(radius, 0), (radius, -0.03 * radius), (0.96 * radius, -0.07 * radius), (0, -0.07 * radius)]
    shades = [*np.resize([CHALK, LINEN], (rings, 3)), TERRACOTTA, TERRACOTTA, STONE, STONE]
    faces = grid_faces(np.arange(2 * len(rim)).reshape(2, -1)[::-1])
    bands = [
        painted(np.concatenate([r * rim + (0, y, 0) for r, y in pair]), faces, shade)
        for pair, shade in zip(pairwise(edges), shades, strict=True)
    ]
    return Object(merged(*bands), casts=casts)
