"""Cutting polygons, convex or not, into triangles."""

import mapbox_earcut
import numpy as np

from volumes import limits
from volumes.arrays import Bools, Floats, Ints
from volumes.errors import InputError


def triangulate_corners(vertices: Floats, corners: Ints, sizes: Ints) -> Ints:
    """(n, 3) triangles for polygons laid end to end: the first has `sizes[0]` of `corners`, and so on.

    The triangles index `corners`, so that whatever is given per corner follows: `corners[triangles]` are the
    faces. They keep the polygons' order and winding. A polygon of k corners gives k - 2 triangles.
    """
    limits.check(int(sizes.max(initial=0)), limits.POLYGON_CORNERS, "corners in one face")
    check_indices(corners, len(vertices))
    triangles = fans(sizes)  # right for every convex polygon
    counts = np.maximum(sizes - 2, 0)
    first_corner, first_triangle = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts

    for size in np.unique(sizes[sizes > 3]):
        group = np.flatnonzero(sizes == size)
        points = np.asarray(vertices, float)[corners[first_corner[group, None] + np.arange(size)]]
        rings = _flattened(points, size)
        concave = ~_fan_fits(rings)
        for polygon, ring in zip(group[concave], rings[concave], strict=True):
            start = first_triangle[polygon]
            triangles[start : start + size - 2] = first_corner[polygon] + _clip_ears(ring)
    return triangles


def triangulate_with_holes(points: Floats, sizes: Ints) -> Ints:
    """(n, 3) triangles for one polygon. Its outline is the first `sizes[0]` of `points`; its holes follow."""
    limits.check(len(points), limits.POLYGON_CORNERS, "corners in one face")
    (flat,) = _flattened(points[None], sizes[0])
    ears = mapbox_earcut.triangulate_float64(np.ascontiguousarray(flat), np.cumsum(sizes, dtype=np.uint32))
    return np.asarray(ears, np.int64).reshape(-1, 3)


def fans(sizes: Ints) -> Ints:
    """(n, 3) triangles from the first corner of each polygon, for polygons laid end to end."""
    counts = np.maximum(sizes - 2, 0)
    hub = np.repeat(np.cumsum(sizes) - sizes, counts)
    spoke = hub + np.arange(len(hub)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([hub, spoke + 1, spoke + 2])


def check_indices(corners: Ints, vertex_count: int) -> None:
    for index in (corners.min(), corners.max()) if corners.size else ():
        if not 0 <= index < vertex_count:
            cause = f"it names vertex {index}, but there are {vertex_count:,} vertices"
            raise InputError(f"a face's index is out of range: {cause}")


def _flattened(rings: Floats, size: int) -> Floats:
    """(n, k, 3) rings seen along the axis nearest their normal, as (n, k, 2) rings that run anticlockwise.

    A ring is the first `size` points. Any others, which are its holes, are seen in the same way.
    """
    rings = rings - rings[:, :1]
    normals = np.cross(rings[:, : size - 1], rings[:, 1:size]).sum(axis=1)
    axis = np.abs(normals).argmax(axis=1)[:, None]
    backwards = np.take_along_axis(normals, axis, axis=1) < 0
    kept = (axis + np.where(backwards, [2, 1], [1, 2])) % 3
    return np.take_along_axis(rings, kept[:, None, :], axis=2)


def _fan_fits(rings: Floats) -> Bools:
    """Whether no triangle of the fan from the first corner, which is at the origin, folds back."""
    x, y = rings[..., 0], rings[..., 1]
    return np.asarray((x[:, :-1] * y[:, 1:] >= y[:, :-1] * x[:, 1:]).all(axis=1))


def _clip_ears(ring: Floats) -> Ints:
    """Anticlockwise triangles that cover `ring`, two fewer than its corners."""
    ears = mapbox_earcut.triangulate_float64(np.ascontiguousarray(ring), np.array([len(ring)], np.uint32))
    triangles: list[list[int]] = ears.reshape(-1, 3).tolist()
    # Earcut skips corners that lie in line. Slivers put them back, or the mesh would open beside them.
    used = sorted(set(ears.tolist())) or [0]
    for start, end in zip(used, [*used[1:], used[0] + len(ring)], strict=True):
        triangles += [[start, skipped, skipped + 1] for skipped in range(start + 1, end)]
    triangles += [[0, 0, 0]] * (len(ring) - 2 - len(triangles))
    return np.array(triangles[: len(ring) - 2], dtype=np.int64) % len(ring)
