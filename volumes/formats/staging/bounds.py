"""Measuring objects: their bounds, now or over an animation, and where a ray meets them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from volumes.arrays import Floats
from volumes.geometry.aabb import aabb_corners, aabb_of
from volumes.geometry.mesh.intake import joined, posed, skinner_of, triangles_of
from volumes.geometry.mesh.skinning import Skinner
from volumes.geometry.rays import hit_distances
from volumes.geometry.transforms import face_normals, transformed
from volumes.scene.objects import Object

_TIMES = 25  # how many times an animation is sampled
_MOST_POINTS = 500_000  # if the instances of a rigid object have more, the corners of its AABB are used
# Towards the faces, edges and corners of a cube: one of each opposite pair.
_DIRECTIONS = np.array(list(np.ndindex(3, 3, 3))[:13], dtype=float) - 1


def _outermost(item: Object, skinner: Skinner | None = None) -> Floats:
    """(instances, n, 3): each instance's extreme points in 26 directions, which include the six axes."""
    placements = item.transform.reshape(-1, 4, 4)
    if item.rig is None and len(placements) > max(_MOST_POINTS / len(item.mesh.vertices), 1):
        return transformed(placements, aabb_corners(item.mesh.bounds))
    points = posed(item, skinner)[:, item.mesh.referenced_vertices]
    heights = (points @ direction for direction in _DIRECTIONS)
    chosen = np.hstack([np.column_stack([h.argmin(axis=1), h.argmax(axis=1)]) for h in heights])
    return np.take_along_axis(points, chosen[..., None], axis=1)


def drawn(objects: Iterable[Object]) -> list[Object]:
    """The objects that have at least one face and one instance."""
    return [item for item in objects if len(item.mesh.faces) and item.transform.size]


def instance_boxes(objects: Iterable[Object]) -> Floats:
    """(n, 2, 3): the AABB of every instance, as its least and greatest corners."""
    return np.concatenate([aabb_of(_outermost(item)) for item in drawn(objects)])


def swept_points(
    objects: Sequence[Object], animations: Sequence[Callable[[float], None]], duration: float
) -> Floats:
    """(n, 3) points, whose hull is close to that of the objects over time. Leaves them as at time 0."""
    extremes, skinners = [], {item: skinner_of(item) for item in objects}
    measured: dict[Object, Floats] = {}
    for time in np.linspace(duration * (1 - 1e-6), 0, _TIMES) if duration else [0.0]:
        for animation in animations:
            animation(float(time))
        for item in drawn(objects):
            if item.rig is not None or not np.array_equal(measured.get(item, ()), item.transform):
                measured[item] = item.transform.copy()
                extremes.append(_outermost(item, skinners[item]).reshape(-1, 3))
    return np.concatenate(extremes)


def world_triangles(objects: Iterable[Object]) -> Floats:
    vertices, faces = joined(map(triangles_of, drawn(objects)))
    return vertices[faces]


def ray_hits(triangles: Floats, origin: Floats, direction: Floats) -> Floats:
    """The distance to each triangle along a unit `direction`, nearest first. Back faces are negative."""
    distances = hit_distances(triangles, origin, direction)
    hit = (distances > 0) & (distances < np.inf)
    signed = distances[hit] * -np.sign(face_normals(triangles[hit]) @ direction)
    return np.asarray(signed[np.abs(signed).argsort()])
