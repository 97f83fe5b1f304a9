"""Transforming and clipping: rotations, affine transforms, and triangles cut at planes."""

import math

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.geometry.vectors import cross


def unit(vector: Floats) -> Floats:
    return vector / math.hypot(*vector)


def unit_rows(vectors: Floats) -> Floats:
    """Each of (..., 3) `vectors` at length 1. Zero stays zero."""
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)
    return units


def looking_along(direction: Floats, up: Floats) -> Floats:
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


def clip_triangles(triangles: Floats, planes: Floats) -> tuple[Floats, Ints]:
    """The parts of (n, 3, c) triangles on the positive side of all `planes`, and which each came from.

    A corner starts with its homogeneous position. Any further columns are interpolated along with it.
    """
    sources = np.arange(len(triangles))
    for a, b, c, d in planes:
        # Not a matrix product, which might round a shared corner differently in two triangles.
        x, y, z, w = (triangles[..., k] for k in range(4))
        heights = a * x + b * y + c * z + d * w
        inside = heights > 0
        count = inside.sum(axis=1)
        if (count == 3).all():
            continue
        cut = np.flatnonzero((count == 1) | (count == 2))
        alone = count[cut] == 1
        # Turn each triangle so that corner 0 is by itself on its side of the plane.
        turned = cut[:, None], ((inside[cut] == alone[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3
        (p, q, r), (hp, hq, hr) = triangles[turned].swapaxes(0, 1), heights[turned].T[..., None]
        pq, pr = (hp * q - hq * p) / (hp - hq), (hp * r - hr * p) / (hp - hr)
        pieces = (p, pq, pr), (pq, q, r), (pq, r, pr)
        kept = alone, ~alone, ~alone
        new = [np.stack(piece, axis=1)[keep] for piece, keep in zip(pieces, kept, strict=True)]
        triangles = np.concatenate([triangles[count == 3], *new])
        sources = np.concatenate([sources[count == 3], *(sources[cut][keep] for keep in kept)])
    return triangles, sources
