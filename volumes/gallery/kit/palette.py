"""The colours of the built-in scenes, as sRGB bytes."""

from typing import Any

import numpy as np

from volumes.scene.materials import Material, to_linear

CHALK = (243, 232, 212)
LINEN = (235, 219, 190)
SAND = (222, 200, 164)
STONE = (198, 186, 170)
PEACH = (240, 188, 124)
OCHRE = (232, 178, 104)
GOLD = (236, 180, 66)
CORAL = (232, 112, 84)
TERRACOTTA = (192, 100, 68)
WOOD = (134, 90, 62)
LEAF = (118, 154, 78)
MEADOW = (164, 196, 104)
PINE = (62, 112, 80)
TEAL = (44, 150, 152)
WATER = (104, 190, 196)
BLUE = (52, 96, 170)

SLATE = (84, 94, 114)
IRON = (52, 56, 68)

GLOSSY = Material((1, 1, 1), specular=(0.3, 0.3, 0.3), shininess=50)  # over a mesh's own colours
GLOWING = Material((1, 1, 1), unlit=True)


def linear(color: Any) -> Any:
    """sRGB bytes as the linear values that lights, materials and backgrounds take."""
    return to_linear(np.divide(color, 255))


def mixed(one: Any, other: Any, share: Any) -> Any:
    """A colour for each `share` of the way from `one` to `other`."""
    return one + np.clip(share, 0, 1)[..., None] * np.subtract(other, one)
