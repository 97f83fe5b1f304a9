"""Axis-aligned bounding boxes. An AABB is (2, 3): its least and its greatest corner."""

import math
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Bools, Floats, Ints
from volumes.compiling import each, kernel
from volumes.geometry.vectors import corners, point

EVERYWHERE = np.full((2, 3), [[-np.inf], [np.inf]])

Number = TypeVar("Number", bound=np.number[Any])

_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], dtype=bool)
# Pairs of the corners that `aabb_corners` lists.
AABB_EDGES = np.array(
    [(corner, corner | bit) for bit in (1, 2, 4) for corner in range(8) if not corner & bit]
)


def largest(vectors: Floats) -> Floats:
    """The largest of each vector's three coordinates. NumPy's `max` is slow on so short an axis."""
    return np.maximum(np.maximum(vectors[..., 0], vectors[..., 1]), vectors[..., 2])


def aabb_of(points: Floats) -> Floats:
    """The (..., 2, 3) boxes that hold (..., n, 3) points."""
    return np.stack([points.min(axis=-2), points.max(axis=-2)], axis=-2)


def aabb_around(boxes: Iterable[NDArray[Number]]) -> NDArray[Number]:
    """The (2, 3) box that holds (n, 2, 3) boxes, or likewise for scissor rectangles."""
    columns = np.transpose(boxes if isinstance(boxes, np.ndarray) else list(boxes), (1, 2, 0)).copy()
    return np.array([columns[0].min(axis=1), columns[1].max(axis=1)])


def aabb_corners(bounds: Floats) -> Floats:
    """(..., 2, 3) least and greatest corners to all (..., 8, 3)."""
    return np.where(_CORNERS, bounds[..., 1:, :], bounds[..., :1, :])


def aabb_diagonals(boxes: Floats) -> Floats:
    """The lengths of the diagonals of boxes, from (n, 8, 3) corners in the order of `aabb_corners`."""
    lengths: Floats = np.linalg.norm(boxes[:, 7] - boxes[:, 0], axis=1)
    return lengths


def reach_inside(planes: Floats, bounds: Floats) -> Bools:
    """Whether each of (n, 2, 3) boxes has a corner on the positive side of each of (k, 4) planes."""
    normals = planes[:, :3]
    innermost = np.hstack([normals.clip(max=0), normals.clip(min=0)]) @ bounds.reshape(-1, 6).T
    return np.asarray((innermost >= -planes[:, 3:]).all(axis=0))


def overlap(bounds: Floats, box: Floats) -> Bools:
    """Whether each of (n, 2, 3) boxes meets another."""
    return largest(np.maximum(bounds[:, 0] - box[1], box[0] - bounds[:, 1])) <= 0


@kernel(small=math.inf)
def faces_overlap(points: Floats, faces: Ints, box: Floats) -> Bools:
    """Whether each face's AABB meets a (2, 3) `box`."""
    meets, low, high = np.empty(len(faces), np.bool_), point(box, 0), point(box, 1)
    for face in each(len(faces)):
        a, b, c = corners(points, faces, face)
        inside = True
        for k in range(3):
            inside &= (a[k] <= high[k]) | (b[k] <= high[k]) | (c[k] <= high[k])
            inside &= (a[k] >= low[k]) | (b[k] >= low[k]) | (c[k] >= low[k])
        meets[face] = inside
    return meets


def triangles_within(triangles: Floats, box: Floats) -> Floats:
    """Those of (n, 3, 3) `triangles` whose AABB meets a `box`."""
    faces = np.arange(3 * len(triangles), dtype=np.uint32).reshape(-1, 3)
    return np.compress(faces_overlap(triangles.reshape(-1, 3), faces, box), triangles, axis=0)


def distances_to(place: Floats, bounds: Floats) -> Floats:
    """From a point to each of (n, 2, 3) boxes. It is 0 inside one."""
    gaps = np.maximum(np.maximum(bounds[:, 0] - place, place - bounds[:, 1]), 0)
    distances: Floats = np.sqrt(np.vecdot(gaps, gaps))
    return distances


def intersection(first: NDArray[Number], second: NDArray[Number]) -> NDArray[Number]:
    """What two boxes, or two scissor rectangles, share. It has no size if they do not meet."""
    least = np.maximum(first[0], second[0])
    return np.array([least, np.maximum(least, np.minimum(first[1], second[1]))])


def may_shadow(casters: Floats, light: Floats, centres: Floats, halves: Floats | float) -> Bools:
    """Whether (..., 2, 3) boxes lie between a homogeneous light and the boxes `centres` +- `halves`."""
    towards = light[:3] - light[3] * centres
    towards[abs(towards) < 1e-200] = 1e-200
    # Growing the caster by the other box lets one segment, from its centre to the light, stand for them all.
    first = (casters[..., 0, :] - halves - centres) / towards
    second = (casters[..., 1, :] + halves - centres) / towards
    entry, leave = largest(np.minimum(first, second)), -largest(-np.maximum(first, second))
    return np.asarray(np.maximum(entry, 0) <= np.minimum(leave, 1 if light[3] else np.inf))
