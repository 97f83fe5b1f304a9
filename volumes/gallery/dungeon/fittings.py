"""What stands and hangs in the rooms. Each thing has few edges, since every edge may become a quad."""

from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from trimesh import Trimesh

from volumes.gallery.dungeon.rooms import UNTINTED
from volumes.gallery.kit.glazing import sheet
from volumes.gallery.kit.modelling import (
    X,
    Y,
    Z,
    ball,
    box,
    copies,
    lathe,
    merged,
    moved,
    painted,
    slab,
    tube,
    turned,
)
from volumes.gallery.kit.palette import mixed

BLACK_IRON = (84, 82, 84)
COPPER = (168, 104, 66)
GREEN = (96, 124, 92)
BRASS = (176, 146, 84)


def pillar(height: float, radius: float) -> Trimesh:
    widths = radius * np.array([1.45, 1.45, 1, 1, 1.5, 1.5])
    return lathe(np.c_[widths, (0, 0.3, 0.5, height - 0.45, height - 0.15, height)], UNTINTED, 8)


def rib(width: float, spring: float, top: float, depth: float, inset: float) -> list[Trimesh]:
    """An arch along x under a flat ceiling at `top`, and its two legs, which jut `inset` from the walls.

    As one mesh, its box would often hold the camera, and its volume would then need caps.
    """
    half, angles = width / 2 - inset, np.linspace(0, np.pi, 9)
    opening = shapely.Polygon(np.c_[half * np.cos(angles), spring + (top - inset - spring) * np.sin(angles)])
    arch = shapely.box(-width / 2, spring + 0.01, width / 2, top) - opening
    legs = [
        box((2.3 * inset, spring + 0.05, 1.25 * depth), (x, spring / 2, 0), UNTINTED)
        for x in (-width / 2, width / 2)
    ]
    return [slab(arch, depth, UNTINTED), *legs]


def surround(outline: Any, width: float) -> Trimesh:
    """A frame of stone round an opening. It juts a little into it, so that they share no face."""
    frame = outline.buffer(width, join_style="mitre") - outline.buffer(-0.03, join_style="mitre")
    return slab(frame & shapely.box(-99, outline.bounds[1] + 0.01, 99, 99), 0.16, UNTINTED)


def stairs(height: float, steps: int, width: float, landing: float) -> Trimesh:
    """They climb along +x, to a `landing` that starts at x = 0."""
    treads = [shapely.box(-0.34 * k, 0, landing, height * (1 - k / steps)) for k in range(steps)]
    return slab(shapely.union_all(treads).simplify(0), width, UNTINTED)


def grate(outline: Any, spacing: float, rails: Any) -> Trimesh:
    """Flat bars across an `outline`: upright ones `spacing` apart, and one at each height in `rails`."""
    left, bottom, right, top = outline.bounds
    bars = [shapely.box(x - 0.03, bottom, x + 0.03, top) for x in np.arange(left, right, spacing)[1:]]
    bars += [shapely.box(left, y - 0.04, right, y + 0.04) for y in rails]
    return sheet((shapely.union_all(bars) & outline).simplify(1e-6), BLACK_IRON)


def fan(radius: float, blades: int) -> Trimesh:
    """It turns about z."""
    outline = radius * np.array([(0.06, 0.1), (0.3, 0.82), (0.14, 0.97), (-0.26, 0.9), (-0.06, 0.1)])
    blade = copies(sheet(shapely.Polygon(outline), BLACK_IRON), turned(Y, 25))
    hub = lathe(radius * np.array([(0.2, -0.08), (0.2, 0.08), (0.08, 0.16)]), BLACK_IRON, 8)
    return merged(copies(blade, turned(Z, np.arange(blades) * 360 / blades)), copies(hub, turned(X, 90)))


def lantern(drop: float) -> Trimesh:
    """A shade and a cage, for a bulb that hangs `drop` below the origin."""
    shade = lathe([(0.36, 0.08), (0.1, 0.26), (0.05, 0.4)], BLACK_IRON, 8)
    wire = tube([(0.24, 0.1, 0), (0.22, -0.2, 0), (0, -0.36, 0)], 0.007, BLACK_IRON, 3)
    lamp = merged(shade, copies(wire, moved(turn=np.arange(0, 360, 90) + 20)))
    return merged(copies(lamp, moved(y=-drop)), tube([(0, 0, 0), (0, 0.3 - drop, 0)], 0.015, BLACK_IRON, 3))


def crate(side: float) -> Trimesh:
    return box(side, (0, side / 2, 0), (255, 240, 205))


def drum(color: Any) -> Trimesh:
    return lathe([(0.29, 0), (0.35, 0.3), (0.35, 0.62), (0.29, 0.92)], color, 10)


def railing(length: float) -> Trimesh:
    """Along +x from the origin."""
    posts = moved(np.linspace(0, length, round(length / 0.8) + 1))
    post = lathe([(0.025, 0), (0.025, 0.9)], BLACK_IRON, 4)
    return merged(copies(post, posts), tube([(-0.05, 0.9, 0), (length + 0.05, 0.9, 0)], 0.035, BRASS, 5))


def boiler() -> Trimesh:
    """Its flue rises to the ceiling."""
    return lathe([(1.1, 0), (1.1, 2), (0.85, 2.45), (0.3, 2.7), (0.3, 3.6)], (255, 220, 190), 10)


def tomb() -> Trimesh:
    """It lies along z."""
    half = np.array([(0.5, 0), (0.42, 0.15), (0.42, 0.7), (0.52, 0.74), (0.5, 0.86), (0.15, 1)])
    return slab(shapely.Polygon([*half, *(half[::-1] * (-1, 1))]), 2, UNTINTED)


def embers() -> Trimesh:
    """The slots of a fire door, which faces +z."""
    slots = [shapely.box(x - 0.035, 0.45, x + 0.035, 1.05 - abs(x) / 2) for x in np.linspace(-0.24, 0.24, 5)]
    glow = sheet(slots, 0)
    return painted(
        glow.vertices, glow.faces, mixed((255, 220, 110), (230, 60, 10), (glow.vertices[:, Y] - 0.45) / 0.6)
    )


def pipe(path: Any, radius: float, color: Any = COPPER) -> Trimesh:
    """Straight from point to point, with a collar round each."""
    runs = [tube(run, radius, color) for run in pairwise(path)]
    return merged(*runs, *(ball(1.5 * radius, point, BLACK_IRON, 0) for point in path[1:-1]))
