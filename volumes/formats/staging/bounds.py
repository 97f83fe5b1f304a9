"""Measuring objects: their bounds, now or over an animation, and where a ray meets them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.rays import rays_triangles
from volumes.geometry.transforms import transformed
from volumes.scene.objects import Object

_TIMES = 25  # how many times an animation is sampled
_MOST_POINTS = 500_000  # if the instances of a rigid object have more, the corners of its AABB are used
# Towards the faces, edges and corners of a cube: one of each opposite pair.
_DIRECTIONS = np.array(list(np.ndindex(3, 3, 3))[:13], dtype=float) - 1


def posed(item: Object) -> Floats:
    """(instances, vertices, 3): morphed, skinned and placed in the world.

    Unlike `Skinner`, this keeps the mesh's own vertices and welds nothing, so it is far quicker for one pose.
    """
    points = np.asarray(item.mesh.vertices)
    rig, blend, matrices = item.rig, item.morph_weights, item.joint_matrices
    if rig is not None and rig.morphs is not None and blend is not None:
        points = points + np.tensordot(blend, rig.morphs, axes=1)
    if rig is not None and rig.joints is not None and rig.weights is not None and matrices is not None:
        skin = np.einsum("vk,...vkij->...vij", rig.weights, matrices[..., rig.joints, :3, :])
        moved = np.einsum("...ij,...j->...i", skin[..., :3], points) + skin[..., 3]
        totals = np.sum(rig.weights, axis=1, keepdims=True)
        points = np.where(totals > 0, moved / np.where(totals > 0, totals, 1), points)
    return transformed(item.transform.reshape(-1, 4, 4), points)


def _outermost(item: Object) -> Floats:
    """(instances, n, 3): each instance's extreme points in 26 directions, which include the six axes."""
    placements = item.transform.reshape(-1, 4, 4)
    if item.rig is None and len(placements) > max(_MOST_POINTS / len(item.mesh.vertices), 1):
        return transformed(placements, aabb_corners(item.mesh.bounds))
    points = posed(item)[:, item.mesh.referenced_vertices]
    heights = (points @ direction for direction in _DIRECTIONS)
    chosen = np.hstack([np.column_stack([h.argmin(axis=1), h.argmax(axis=1)]) for h in heights])
    return np.take_along_axis(points, chosen[..., None], axis=1)


def drawn(objects: Iterable[Object]) -> list[Object]:
    """Those that have at least one face and one instance."""
    return [item for item in objects if len(item.mesh.faces) and item.transform.size]


def reach(objects: Iterable[Object]) -> Floats:
    """(n, 3) extreme points of the objects. Their convex hull is close to that of the objects."""
    return np.concatenate([_outermost(item).reshape(-1, 3) for item in drawn(objects)])


def boxes(objects: Iterable[Object]) -> Floats:
    """(n, 2, 3): the AABB of every instance, as its least and greatest corners."""
    extremes = map(_outermost, drawn(objects))
    return np.concatenate([np.stack([points.min(axis=1), points.max(axis=1)], axis=1) for points in extremes])


def reach_over_time(
    objects: Sequence[Object], animations: Sequence[Callable[[float], None]], duration: float
) -> Floats:
    """`reach` over the whole animation. Leaves the objects as they are at time 0."""
    extremes = []
    measured: dict[Object, Floats] = {}
    for time in np.linspace(duration * (1 - 1e-6), 0, _TIMES) if duration else [0.0]:
        for animation in animations:
            animation(float(time))
        for item in drawn(objects):
            if item.rig is not None or not np.array_equal(measured.get(item, ()), item.transform):
                measured[item] = item.transform.copy()
                extremes.append(reach([item]))
    return np.concatenate(extremes)


def union(bounds: Iterable[Floats]) -> Floats:
    """The (2, 3) AABB round all of `bounds`."""
    corners = np.concatenate(list(bounds))
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def world_mesh(objects: Iterable[Object]) -> tuple[Floats, Ints]:
    """The vertices and faces of every instance, one after another."""
    vertices: list[Floats] = [np.empty((0, 3))]
    faces, start = [np.empty((0, 3), np.int64)], 0
    for item in objects:
        points = posed(item)
        copies = item.mesh.faces + (start + points.shape[1] * np.arange(len(points)))[:, None, None]
        mirrored = np.linalg.det(item.transform.reshape(-1, 1, 1, 4, 4)) < 0  # which reverses the winding
        vertices.append(points.reshape(-1, 3))
        faces.append(np.where(mirrored, copies[..., ::-1], copies).reshape(-1, 3))
        start += len(vertices[-1])
    return np.concatenate(vertices), np.concatenate(faces)


def world_triangles(objects: Iterable[Object]) -> Floats:
    vertices, faces = world_mesh(objects)
    return vertices[faces]


def ray_hits(triangles: Floats, origin: Floats, direction: Floats) -> Floats:
    """The distance to each triangle along a unit `direction`, nearest first. Back faces are negative."""
    margin = 1e-12 * abs(triangles).max(initial=0)  # so that no ray slips between two triangles
    inside, distances = rays_triangles(triangles, origin, direction, margin)
    hit = inside & (distances > 0)
    a, b, c = triangles[hit].swapaxes(0, 1)
    signed = distances[hit] * -np.sign(np.cross(b - a, c - a) @ direction)
    return np.asarray(signed[np.abs(signed).argsort()])
