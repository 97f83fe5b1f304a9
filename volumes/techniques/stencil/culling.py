"""What the shadow of a box can touch. Each test errs towards yes, and takes (n, 2, 3) AABBs in the world."""

import math
from typing import Any

import numpy as np

from volumes.arrays import Bools, Floats
from volumes.compiling import kernel
from volumes.frame.view import View
from volumes.geometry.aabb import aabb_around
from volumes.geometry.transforms import measured_from
from volumes.geometry.vectors import dot, point

MOST_PAIRS = 1_000_000
LEAST_SLOPE = 0.02  # a ray that heads for a plane at less than this angle would run too far to reach it


def shadow_in_view(innermost: Floats, light: Floats, view: View) -> Bools:
    """From how far each box reaches inside each plane of the view: whether it or its shadow may be seen."""
    light_side = view.planes @ measured_from(view.eye, light)
    # A shadow leads further out from a plane if the light is further in than the box.
    return np.asarray(~((innermost < 0) & (light[3] * innermost < light_side)).any(axis=1))


@kernel
def stopping_planes(
    bounds: Any, light: Any, receivers: Any, radius: float, longest: float
) -> tuple[Floats, Floats]:
    """Where each volume may stop, since it has left the AABB `receivers` or the light's `radius`.

    Returns a plane for each box, positive towards the light, and the AABB of its shadow up to there. If every
    plane is more than `longest` away, the plane is zeros and the AABB is `receivers`.
    """
    planes, shadows = np.zeros((len(bounds), 4)), np.empty_like(bounds)
    corners, rays, plane = np.empty((8, 3)), np.empty((8, 3)), np.empty(4)
    for box in range(len(bounds)):
        for corner in range(8):
            for k in range(3):
                corners[corner, k] = bounds[box, corner >> k & 1, k]
                rays[corner, k] = light[3] * corners[corner, k] - light[k]
        axis = rays[0, 0] + rays[7, 0], rays[0, 1] + rays[7, 1], rays[0, 2] + rays[7, 2]
        for corner in range(8):
            length = math.sqrt(dot(point(rays, corner), point(rays, corner))) or 1.0
            for k in range(3):
                rays[corner, k] /= length

        shortest, length = longest, math.sqrt(dot(axis, axis)) or 1.0
        for side in range(7):  # the six sides of the receivers' box, and a plane across the shadow
            plane[3] = 0
            for k in range(3):
                plane[k] = -axis[k] / length if side == 6 else (1 - 2 * (side % 2)) * (k == side // 2)
                plane[3] -= min(plane[k] * receivers[0, k], plane[k] * receivers[1, k])
            normal = plane[0], plane[1], plane[2]
            if side == 6:
                plane[3] = min(plane[3], radius - dot(normal, (light[0], light[1], light[2])))
            run = 0.0
            for corner in range(8):
                slope = -dot(normal, point(rays, corner))
                height = dot(normal, point(corners, corner)) + plane[3]
                run = max(run, height / slope if slope > LEAST_SLOPE else np.inf)
            if run < shortest:
                shortest = run
                for k in range(4):
                    planes[box, k] = plane[k]

        normal = point(planes, box)
        for k in range(3):
            low, high = bounds[box, 0, k], bounds[box, 1, k]
            for corner in range(8):
                height = dot(normal, point(corners, corner)) + planes[box, 3]
                end = (
                    corners[corner, k]
                    + max(height / -dot(normal, point(rays, corner)), 0.0) * rays[corner, k]
                )
                low, high = min(low, end), max(high, end)
            if shortest == longest:
                low, high = receivers[0, k], receivers[1, k]
            shadows[box, 0, k], shadows[box, 1, k] = low, high
    return planes, shadows


def swept(bounds: Floats, light: Floats, lengths: Floats) -> Floats:
    """Boxes that hold each box as it moves its length away from the light."""
    away = light[3] * bounds - light[:3]
    nearest = np.linalg.norm(np.clip(0, away[:, 0], away[:, 1]), axis=1)
    directions = away / np.maximum(nearest, 1e-200)[:, None, None]
    grown: Floats = bounds + lengths[:, None, None] * np.clip(directions, [[-1], [0]], [[0], [1]])
    return grown


def overlap_any(bounds: Floats, others: Floats) -> Bools:
    if len(bounds) * len(others) > MOST_PAIRS:
        others = aabb_around(others)[None]
    meets: Bools = (bounds[:, None, 0] <= others[:, 1]) & (others[:, 0] <= bounds[:, None, 1])
    return np.asarray(np.any(meets.all(axis=2), axis=1))
