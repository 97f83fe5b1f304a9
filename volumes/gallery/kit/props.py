"""Furniture, ornaments and chess pieces, chosen for the shadows they throw. Each stands on y = 0."""

from typing import Any

import numpy as np
from trimesh import Trimesh

from volumes.gallery.kit.modelling import (
    X,
    Z,
    ball,
    box,
    copies,
    hoop,
    lathe,
    loose,
    merged,
    moved,
    tube,
    turned,
)
from volumes.gallery.kit.palette import CHALK, CORAL, GOLD, IRON, STONE, TEAL, WATER, WOOD, mixed
from volumes.scene.lights import PointLight
from volumes.scene.materials import Material
from volumes.scene.objects import Object


def armillary(radius: float, color: Any = GOLD) -> Trimesh:
    """Rings round a ball, pierced by an arrow. Its centre is the origin."""
    ring = hoop(1, 0.04, color, 24, 5)
    meridians = moved(turn=[0, 90]) @ turned(X, 90) @ moved(scale=[1, 0.96])
    parallels = moved(0, [-0.55, 0, 0.55], 0, scale=[0.8, 1.04, 0.8])
    globe = merged(
        copies(ring, np.concatenate([meridians, parallels])),
        ball(0.24, (0, 0, 0), GOLD),
        lathe([(0.025, -1.3), (0.025, 1.25), (0.1, 1.25), (0.005, 1.55)], GOLD, 6),
    )
    return copies(globe, moved(scale=radius) @ turned(Z, -28))


def fountain() -> Trimesh:
    basin = [
        (1.75, 0), (1.75, 0.1), (1.62, 0.12), (1.62, 0.36),
        (1.72, 0.38), (1.72, 0.47), (1.45, 0.47), (1.45, 0.2),
    ]  # fmt: skip
    stem = [
        (0.42, 0.2), (0.42, 0.5), (0.2, 0.66), (0.14, 1.0),
        (0.3, 1.16), (0.3, 1.24), (0.06, 1.3), (0.05, 1.45),
    ]  # fmt: skip
    return merged(lathe(basin, CHALK, 8), lathe([(1.5, 0.1), (1.5, 0.34)], WATER, 8), lathe(stem, CHALK, 12))


def bench(color: Any = TEAL) -> Trimesh:
    """Slats along x, for a sitter who faces +z."""
    slat = box((1.8, 0.04, 0.1), (0, 0, 0), color)
    frame = merged(
        box((0.07, 0.44, 0.07), (0, 0.22, 0.17), color), box((0.07, 1, 0.07), (0, 0.5, -0.24), color)
    )
    return merged(
        copies(slat, moved(0, 0.45, [-0.13, 0.02, 0.17])),
        copies(slat, moved(0, [0.62, 0.78, 0.94], -0.2) @ turned(X, 90)),
        copies(frame, moved([-0.78, 0.78])),
    )


def bunting(start: Any, end: Any, flags: int) -> Trimesh:
    """A sagging cord of flags, each a single triangle."""
    share = np.linspace(0, 1, flags + 1)
    cord = mixed(start, end, share)
    cord[:, 1] -= 0.3 * np.linalg.norm(cord[-1] - cord[0]) * share * (1 - share)
    left, right = cord[:-1], mixed(cord[:-1], cord[1:], 0.8)
    corners = np.stack([left, right, (left + right) / 2 - (0, 0.46, 0.05)], axis=1).reshape(-1, 3)
    colors = np.resize([CORAL, CHALK, TEAL, GOLD], (flags, 3)).repeat(3, axis=0)
    return merged(tube(cord, 0.014, WOOD, 3), loose(corners, colors))


def plinth(height: float, radius: float = 0.5) -> Trimesh:
    shape = [(1, 0), (1, 0.12), (0.78, 0.16), (0.78, 0.86), (1, 0.9), (1, 1)]
    return lathe(np.multiply(shape, (radius, height)), CHALK, 8)


def knot(color: Any) -> Trimesh:
    """A trefoil about two units wide, around the origin."""
    t = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    path = np.c_[np.sin(t) + 2 * np.sin(2 * t), -np.sin(3 * t), np.cos(t) - 2 * np.cos(2 * t)] / 3
    return tube(path, 0.13, color, 12, loop=True)


def fence(pickets: int, color: Any = CHALK) -> Trimesh:
    """Pickets 0.3 apart along x."""
    picket = lathe([(0.07, 0), (0.07, 1.15), (0.005, 1.3)], color, 4)
    rail = box((0.3 * pickets, 0.07, 0.04), (0, 0, -0.06), color)
    return merged(
        copies(picket, moved(0.3 * (np.arange(pickets) - (pickets - 1) / 2))),
        copies(rail, moved(0, [0.35, 0.9])),
    )


def bicycle() -> Trimesh:
    """It heads along +x."""
    spokes = copies(tube([(-0.64, 0, 0), (0.64, 0, 0)], 0.009, STONE, 3), moved(turn=np.arange(0, 180, 22.5)))
    wheel = merged(hoop(0.66, 0.045, IRON, 28), spokes)
    rear, front = (-1.05, 0.7, 0), (1.1, 0.7, 0)
    crank, seat, head = (-0.15, 0.6, 0), (-0.5, 1.6, 0), (0.78, 1.65, 0)
    bars = [(rear, crank), (rear, seat), (crank, (-0.58, 1.85, 0)), (seat, head), (crank, (0.83, 1.5, 0))]
    bars.append((front, (0.68, 1.95, 0)))
    grips = [(0.4, 2, -0.45), (0.66, 1.98, -0.35), (0.68, 1.95, 0), (0.66, 1.98, 0.35), (0.4, 2, 0.45)]
    return merged(
        copies(wheel, moved([rear[0], front[0]], 0.7) @ turned(X, 90)),
        *(tube(bar, 0.04, CORAL, 8) for bar in bars),
        copies(hoop(0.17, 0.025, GOLD, 14, 4), moved(*crank) @ turned(X, 90)),
        tube(grips, 0.028, STONE),
        ball((0.26, 0.06, 0.13), (-0.58, 1.88, 0), WOOD, 1),
    )


def lamp_post(height: float) -> Trimesh:
    """It bends over to +x, and ends just above a bulb at (0.6, `height`, 0)."""
    arc = np.linspace(0, np.pi, 7)
    neck = np.c_[0.3 - 0.3 * np.cos(arc), height + 0.22 + 0.3 * np.sin(arc), 0 * arc]
    return merged(
        lathe([(0.16, 0), (0.14, 0.12), (0.07, 0.2), (0.06, 0.8)], IRON, 8),
        tube([(0, 0.7, 0), (0, height, 0), *neck], 0.035, IRON),
        copies(lathe([(0.24, 0.08), (0.04, 0.26)], IRON, 10), moved(0.6, height)),
    )


def bulb(lamp: PointLight, radius: float) -> Object:
    """A glowing ball that shows where `lamp` is."""
    glow = Material(0.25 + 0.75 * np.array(lamp.color), unlit=True)
    return Object(ball(radius, (0, 0, 0), 255), moved(*lamp.position), casts=False, material=glow)


def pawn(color: Any) -> Trimesh:
    return merged(_stem(0.75, color), ball(0.19, (0, 0.92, 0), color))


def rook(color: Any) -> Trimesh:
    merlons = copies(box((0.16, 0.16, 0.1), (0, 1.3, 0.22), color), moved(turn=np.arange(0, 360, 60)))
    return merged(_stem(1.0, color), lathe([(0.22, 0.98), (0.29, 1.06), (0.29, 1.24)], color), merlons)


def king(color: Any) -> Trimesh:
    crown = lathe([(0.12, 1.38), (0.25, 1.72), (0.07, 1.82)], color)
    cross = box((0.09, 0.42, 0.08), (0, 2, 0), color), box((0.32, 0.09, 0.07), (0, 2.05, 0), color)
    return merged(_stem(1.4, color), crown, *cross)


def _stem(height: float, color: Any) -> Trimesh:
    foot = [(0.36, 0), (0.37, 0.09), (0.29, 0.16), (0.3, 0.21), (0.19, 0.3)]
    return lathe([*foot, (0.11, height - 0.1), (0.23, height - 0.05), (0.12, height)], color)
