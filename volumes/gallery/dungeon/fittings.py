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
    land,
    lathe,
    merged,
    moved,
    painted,
    slab,
    tube,
    turned,
)
from volumes.gallery.kit.palette import mixed

# These tint the picture of steel.
DARK, IRON = (110, 106, 104), (190, 180, 175)
COPPER, BRASS, GREEN = (255, 170, 120), (255, 225, 150), (170, 235, 160)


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
    """Stairs that climb along +x, to a `landing` that starts at x = 0."""
    treads = [shapely.box(-0.34 * k, 0, landing, height * (1 - k / steps)) for k in range(steps)]
    return slab(shapely.union_all(treads).simplify(0), width, UNTINTED)


def grate(outline: Any, spacing: float, rails: Any) -> Trimesh:
    """Flat bars across an `outline`: upright ones `spacing` apart, and one at each height in `rails`."""
    left, bottom, right, top = outline.bounds
    bars = [shapely.box(x - 0.03, bottom, x + 0.03, top) for x in np.arange(left, right, spacing)[1:]]
    bars += [shapely.box(left, y - 0.04, right, y + 0.04) for y in rails]
    return sheet((shapely.union_all(bars) & outline).simplify(1e-6), DARK)


def fan(radius: float, blades: int) -> Trimesh:
    """A fan that turns about z."""
    outline = radius * np.array(
        [(0.1, 0.1), (0.44, 0.88), (0.18, 0.97), (-0.18, 0.97), (-0.44, 0.88), (-0.1, 0.1)]
    )
    blade = copies(sheet(shapely.Polygon(outline), IRON), turned(Y, 4))
    hub = lathe(radius * np.array([(0.17, -0.03), (0.17, 0.04), (0.07, 0.1)]), IRON, 8)
    return merged(copies(blade, turned(Z, np.arange(blades) * 360 / blades)), copies(hub, turned(X, 90)))


def lampshade(drop: float) -> Trimesh:
    """A shade with its cord, for a bulb at the origin that hangs `drop` below its hook."""
    return lathe([(0.36, 0.08), (0.1, 0.26), (0.05, 0.4), (0.014, 0.42), (0.014, drop)], BRASS, 8)


def cage() -> Trimesh:
    """Four flat wires round the bulb."""
    out, y, across = np.broadcast_arrays([[0.25], [0.23], [0.0]], [[0.08], [-0.2], [-0.36]], [-0.009, 0.009])
    return copies(land(out, y, across, DARK), moved(turn=20 + 90 * np.arange(4)))


def bulb() -> Trimesh:
    """A bulb, and the bright underside of its shade."""
    return merged(
        ball(0.075, (0, 0, 0), (255, 244, 214), 1), lathe([(0.3, 0.07), (0.3, 0.075)], (214, 150, 76), 8)
    )


def crate(side: float) -> Trimesh:
    return box(side, (0, side / 2, 0), (255, 235, 200))


def drum(color: Any) -> Trimesh:
    return lathe([(0.28, 0), (0.35, 0.3), (0.35, 0.62), (0.28, 0.92)], color, 8)


def boiler() -> Trimesh:
    """A boiler whose flue rises to the ceiling."""
    return lathe([(1.1, 0), (1.1, 2), (0.85, 2.45), (0.3, 2.7), (0.3, 3.6)], (255, 220, 190), 10)


def tomb() -> Trimesh:
    """A tomb that lies along z."""
    half = np.array([(0.5, 0), (0.42, 0.15), (0.42, 0.7), (0.52, 0.74), (0.5, 0.86), (0.15, 1)])
    return slab(shapely.Polygon([*half, *(half[::-1] * (-1, 1))]), 2, UNTINTED)


def embers() -> Trimesh:
    """The slots of a fire door, which faces +z."""
    slots = [shapely.box(x - 0.035, 0.45, x + 0.035, 1.05 - abs(x) / 2) for x in np.linspace(-0.24, 0.24, 5)]
    glow = sheet(slots, 0)
    return painted(
        glow.vertices, glow.faces, mixed((255, 220, 110), (230, 60, 10), (glow.vertices[:, Y] - 0.45) / 0.6)
    )


def candles() -> Trimesh:
    """Three candles, for a material that glows."""
    wax = lathe([(0.03, 0), (0.03, 0.2)], (190, 140, 90), 5)
    flame = lathe([(0.008, 0.21), (0.024, 0.25), (0.002, 0.33)], (255, 232, 160), 5)
    return copies(merged(wax, flame), moved([-0.09, 0, 0.1], 0, [0.04, -0.06, 0.03], scale=[0.7, 1, 0.85]))


def pipe(path: Any, radius: float, color: Any = COPPER) -> Trimesh:
    """A pipe that runs straight from point to point, with a collar at each bend."""
    runs = [tube(run, radius, color) for run in pairwise(path)]
    return merged(*runs, *(ball(1.5 * radius, point, IRON, 0) for point in path[1:-1]))
