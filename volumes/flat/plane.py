"""Arithmetic on arrays of 2D vectors."""

import math

import numpy as np

from volumes.arrays import Floats
from volumes.drawing.fill import hairline

CIRCLE_SIDES = 256


def cross(a: Floats, b: Floats) -> Floats:
    """Above 0 where `b` is anticlockwise from `a`."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def angles_of(vectors: Floats) -> Floats:
    return np.arctan2(vectors[..., 1], vectors[..., 0])


def units(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def turned(points: Floats, cos: float, sin: float) -> Floats:
    """(..., 2) points turned anticlockwise. A matrix product might round two copies of a corner apart."""
    x, y = points[..., 0], points[..., 1]
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


def circle(radius: float) -> Floats:
    """The corners of a polygon that stands for a circle round the origin."""
    return radius * _UNIT_CIRCLE


def sides(corners: Floats) -> Floats:
    """The (n, 2, 2) segments round polygons of (..., k, 2) corners."""
    return np.stack([corners, np.roll(corners, -1, axis=-2)], axis=-2).reshape(-1, 2, 2)


def distances(segments: Floats) -> Floats:
    """From the origin to each of (n, 2, 2) `segments`."""
    start, along = segments[:, 0], segments[:, 1] - segments[:, 0]
    share = np.clip(-dot(start, along) / np.maximum(dot(along, along), 1e-300), 0, 1)
    return lengths(start + share[:, None] * along)


def touching_distance(corners: Floats) -> float:
    """The `hairline` of (n, 2) `corners`, or 0 if there are none."""
    if not len(corners):
        return 0.0
    x, y = corners.T  # NumPy is much faster on one column at a time
    return hairline(np.array([(x.min(), y.min()), (x.max(), y.max())]))


_UNIT_CIRCLE = units(np.linspace(0, math.tau, CIRCLE_SIDES, endpoint=False))
