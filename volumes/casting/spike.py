"""Where a spike starts to taper, and where it ends."""

import math
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.table import caster_at, points_at
from volumes.compiling import kernel

SPIKE_SIZES = 3.0
DIAGONAL, LONGEST_SIDE = 2, np.inf  # two ways to measure a box, as the orders of two norms
_LEAST_LEAD = 1e-3  # how far past the lamp the caster must begin, as a share of where it ends


class Spike(NamedTuple):
    shoulder: Floats  # the plane just past the caster where the taper starts, positive towards the light
    tip: Floats


def default_length(sides: Floats, measure: float) -> Floats:
    """Of a spike, for boxes with these (..., 3) sides. `Caster.volume` measures their DIAGONAL, and `Stencil`
    their LONGEST_SIDE.
    """
    lengths: Floats = SPIKE_SIZES * np.linalg.norm(sides, measure, axis=-1)
    return lengths


def aim_spike(points: Floats, used: Ints, light: Floats, length: float) -> Spike | None:
    """A caster that reaches around the lamp has no far side, and so no spike."""
    spike = Spike(np.zeros(4), np.zeros(3))
    _aim(points, used, np.eye(4), light, float(length), *spike)
    return spike if spike.shoulder.any() else None


@kernel
def aim_spikes(packed: Any, transforms: Any, rows: Any, light: Any, lengths: Any) -> tuple[Floats, Floats]:
    """The shoulders and tips for some rows of a caster table. They are zeros where there is no spike."""
    shoulders, tips = np.zeros((len(rows), 4)), np.zeros((len(rows), 3))
    for i, row in enumerate(rows):
        used = caster_at(packed, row).used
        _aim(points_at(packed, row), used, transforms[row], light, lengths[i], shoulders[i], tips[i])
    return shoulders, tips


@kernel
def _aim(points: Any, used: Any, m: Any, light: Any, length: float, shoulder: Any, tip: Any) -> None:
    world, centre, axis = np.empty((3, len(used))), np.empty(3), np.empty(3)
    for k in range(3):
        low, high = np.inf, -np.inf
        for i, v in enumerate(used):
            world[k, i] = m[k, 0] * points[v, 0] + m[k, 1] * points[v, 1] + m[k, 2] * points[v, 2] + m[k, 3]
            low, high = min(low, world[k, i]), max(high, world[k, i])
        centre[k] = (low + high) / 2
        axis[k] = light[3] * centre[k] - light[k]
    distance = math.sqrt(axis[0] ** 2 + axis[1] ** 2 + axis[2] ** 2)
    if distance == 0:
        return
    first, last = np.inf, -np.inf  # how far past its centre the caster begins and ends
    for i in range(len(used)):
        depth = 0.0
        for k in range(3):
            depth += (world[k, i] - centre[k]) * axis[k] / distance
        first, last = min(first, depth), max(last, depth)
    if light[3] == 0 or distance + first > _LEAST_LEAD * (distance + last):
        shoulder[3] = last
        for k in range(3):
            shoulder[k], tip[k] = -axis[k] / distance, centre[k] + max(length, last) * axis[k] / distance
            shoulder[3] -= shoulder[k] * centre[k]
