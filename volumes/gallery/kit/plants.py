"""Trees and leaves. Each stands on y = 0."""

import numpy as np
from trimesh import Trimesh

from volumes.gallery.kit.modelling import Z, ball, copies, lathe, loose, merged, moved, painted, tube, turned
from volumes.gallery.kit.palette import LEAF, MEADOW, PINE, TERRACOTTA, WOOD, mixed

GOLDEN_ANGLE = 137.5


def pot(height: float) -> Trimesh:
    shape = [(0.36, 0), (0.56, 0.5), (0.54, 0.84), (0.62, 0.86), (0.62, 1), (0.5, 1), (0.48, 0.9)]
    return lathe(np.multiply(shape, height), TERRACOTTA, 12)


def cypress(height: float) -> Trimesh:
    shape = [(0.02, 0), (0.02, 0.07), (0.075, 0.12), (0.1, 0.3), (0.09, 0.55), (0.05, 0.82), (0.004, 1)]
    return _lighter_above(lathe(np.multiply(shape, height), PINE, 7))


def fir(height: float) -> Trimesh:
    radii, heights = (0.03, 0.03, 0.27, 0.11, 0.2, 0.002), (-0.1, 0.16, 0.14, 0.5, 0.48, 1)
    return _lighter_above(lathe(height * np.c_[radii, heights], PINE, 6))


def fern(fronds: int = 9, leaflets: int = 9, lowest: float = 25, highest: float = 70) -> Trimesh:
    """Unit fronds that rise at angles from `lowest` to `highest`. Each leaflet is one triangle."""
    out = np.linspace(0, 1, leaflets + 1)
    rib = np.c_[out, 0.55 * out - 0.7 * out**2, 0 * out]
    widths = 0.25 * np.sin(np.pi * (0.12 + 0.78 * out[1:, None]))
    sides = [np.stack([rib[:-1], rib[1:], rib[1:] + widths * (0.45, -0.35, z)], axis=1) for z in (-1, 1)]
    corners = np.concatenate(sides).reshape(-1, 3)
    frond = loose(corners, mixed(PINE, MEADOW, 0.2 + 0.7 * corners[:, 0]))
    return copies(
        frond, moved(turn=GOLDEN_ANGLE * np.arange(fronds)) @ turned(Z, np.linspace(lowest, highest, fronds))
    )


def potted_fern() -> Trimesh:
    return merged(pot(0.6), copies(fern(), moved(0, 0.55)))


def palm(height: float) -> Trimesh:
    rise = np.linspace(0, 1, 7)
    trunk = tube(height * np.c_[0.14 * rise**2, rise, 0 * rise], height * (0.034 - 0.014 * rise), WOOD, 7)
    return merged(trunk, copies(fern(9, 6, -10, 40), moved(0.14 * height, height, 0, scale=0.42 * height)))


def orange_tree() -> Trimesh:
    fruit = (
        moved(0, 1.85, 0, turn=GOLDEN_ANGLE * np.arange(8)) @ turned(Z, np.linspace(-30, 55, 8)) @ moved(0.56)
    )
    return merged(
        pot(0.6),
        lathe([(0.05, 0.5), (0.035, 1.5)], WOOD, 6),
        ball(0.6, (0, 1.85, 0), LEAF),
        copies(ball(0.085, (0, 0, 0), (250, 150, 50), 0), fruit),
    )


def _lighter_above(tree: Trimesh) -> Trimesh:
    heights = tree.vertices[:, 1]
    return painted(tree.vertices, tree.faces, mixed(PINE, LEAF, heights / heights.max() - 0.1))
