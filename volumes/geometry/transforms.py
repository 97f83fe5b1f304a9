"""Directions, rotations and affine transforms, in NumPy."""

import math

import numpy as np

from volumes.arrays import Floats
from volumes.geometry.vectors import cross

UP = np.array([0.0, 1, 0])


def unit(vector: Floats) -> Floats:
    return vector / math.hypot(*vector)


def unit_rows(vectors: Floats) -> Floats:
    """Each of (..., 3) `vectors` at length 1. Zero stays zero."""
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)
    return units


def direction_at(heading: float, elevation: float) -> Floats:
    """The unit vector `heading` degrees round from +z towards +x, and `elevation` degrees up."""
    turn, rise = math.radians(heading), math.radians(elevation)
    return np.array([math.sin(turn) * math.cos(rise), math.sin(rise), math.cos(turn) * math.cos(rise)])


def hemisphere(count: int) -> Floats:
    """Unit vectors that are spread evenly over the upper hemisphere, on a golden-angle spiral."""
    steps = np.arange(count) + 0.5
    headings, elevations = 270 - 180 * (3 - 5**0.5) * steps, np.degrees(np.arcsin(steps / count))
    return np.array(list(map(direction_at, headings, elevations)))


def looking_along(direction: Floats, up: Floats = UP) -> Floats:
    """The rotation whose rows are right, up and back for a viewer who faces `direction`."""
    back = -unit(direction)
    above = unit(up)
    if abs(above @ back) > 1 - 1e-12:
        # Straight up or down: keep the heading that a viewer facing -z has on tilting there.
        above = np.array([0.0, 0, -back[1]] if abs(back[1]) > 0.5 else [0.0, 1, 0])
    right = unit(np.array(cross(above.tolist(), back.tolist())))  # for one pair, faster than NumPy's
    return np.array([right, cross(back.tolist(), right.tolist()), back])


def rotation_about(axis: Floats, angle: float) -> Floats:
    """The 3x3 turn by `angle` radians about a unit `axis` (Rodrigues)."""
    x, y, z = axis.tolist()
    across = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    rotation: Floats = np.eye(3) + math.sin(angle) * across + (1 - math.cos(angle)) * across @ across
    return rotation


def homogeneous(points: Floats) -> Floats:
    """(..., 3) points with w = 1 added."""
    return np.concatenate([points, np.ones_like(points[..., :1])], axis=-1)


def measured_from(origin: Floats, point: Floats) -> Floats:
    """A homogeneous `point`, such as a light, in the frame whose origin lies at `origin`."""
    return np.append(point[:3] - point[3] * origin, point[3])


def transformed(transforms: Floats, points: Floats) -> Floats:
    """(..., n, 3) points moved by (..., 4, 4) affine transforms."""
    moved: Floats = points @ transforms[..., :3, :3].swapaxes(-1, -2) + transforms[..., None, :3, 3]
    return moved


def face_normals(triangles: Floats) -> Floats:
    """The normals of (..., 3, 3) triangles. Each is as long as twice its triangle's area."""
    a, b, c = np.moveaxis(triangles, -2, 0)
    return np.cross(b - a, c - a)


def scale_of(matrix: Floats) -> float:
    """The mean factor by which `matrix` changes lengths."""
    x, y, z = matrix[:3, :3]
    return math.cbrt(abs(x @ np.cross(y, z)))
