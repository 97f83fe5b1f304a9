"""All that casts a light's shadow, as one triangle soup in the world."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.compiling import kernel
from volumes.geometry.bvh import Bvh, bvh_of_faces
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.vectors import corners, cross, dot, minus

_LEAST_TRANSMISSION = 1e-5  # stands for zero, which has no logarithm


class Part(NamedTuple):
    """Instances of one mesh. `transmission` is the RGB that one crossing of its surface lets through."""

    topology: Topology
    points: Floats  # (instances, welded vertices, 3), in the world
    transmission: tuple[float, float, float] = (0.0, 0.0, 0.0)


class Occluders(NamedTuple):
    """Arrays with a row for each face have one more, for "no face", whose plane is all zeros."""

    points: Floats
    faces: Ints
    planes: Floats  # (faces + 1, 4), with unit normals; zeros if the face has no area
    tints: Ints  # (faces + 1,): a row of `absorbances`, or 0 for an opaque face
    absorbances: Floats  # (tints, 3): minus the logarithm of the transmission, so that layers add up
    edges: Ints
    wings: Ints  # (edges, 2): the face that runs along the edge, and the one that runs against it
    tree: Bvh  # of the faces


def gather_occluders(parts: Iterable[Part]) -> Occluders:
    parts = [part for part in parts if len(part.topology.faces) and min(part.transmission) < 1]
    colors = list(dict.fromkeys([(0.0, 0.0, 0.0), *(part.transmission for part in parts)]))
    sizes = [len(part.points) * np.array(_sizes(part.topology)) for part in parts]
    starts = np.cumsum([(0, 0, 0), *sizes], axis=0)
    point_count, face_count, edge_count = starts[-1]

    points, faces = np.empty((point_count, 3)), np.empty((face_count, 3), np.uint32)
    edges, wings = np.empty((2, edge_count, 2), np.uint32)
    tints = np.zeros(face_count + 1, np.uint32)
    for part, start, end in zip(parts, starts, starts[1:], strict=False):
        points[start[0] : end[0]] = part.points.reshape(-1, 3)
        tints[start[1] : end[1]] = colors.index(part.transmission)
        _append(part.topology.mesh, part.points.shape[:2], start, faces, edges, wings)

    absorbances = -np.log(np.maximum(colors, _LEAST_TRANSMISSION))
    planes, tree = _planes(points, faces), bvh_of_faces(points, faces)
    return Occluders(points, faces, planes, tints, absorbances, edges, wings, tree)


def _sizes(topology: Topology) -> tuple[int, int, int]:
    return topology.vertex_count, len(topology.faces), len(topology.edge_faces) - topology.plain_edges


@kernel
def _append(mesh: Any, shape: Any, start: Any, faces: Any, edges: Any, wings: Any) -> None:
    """An edge that does not join exactly two faces is listed once for each face, with no other wing."""
    first_point, first_face, row = start[0], start[1], start[2]
    for _ in range(shape[0]):
        for face in range(len(mesh.faces)):
            for k in range(3):
                faces[first_face + face, k] = first_point + mesh.faces[face, k]
        for edge in range(len(mesh.edges)):
            for use in range(mesh.edge_starts[edge], mesh.edge_starts[edge + 1]):
                against = int(mesh.edge_directions[use] < 0)
                if edge < mesh.plain_edges and against:
                    wings[row - 1, 1] = first_face + mesh.edge_faces[use]
                    continue
                edges[row, 0], edges[row, 1] = (
                    first_point + mesh.edges[edge, 0],
                    first_point + mesh.edges[edge, 1],
                )
                wings[row, against], wings[row, 1 - against] = first_face + mesh.edge_faces[use], len(faces)
                row += 1
        first_point += shape[1]
        first_face += len(mesh.faces)


@kernel
def _planes(points: Floats, faces: Ints) -> Floats:
    planes = np.zeros((len(faces) + 1, 4))
    for face in range(len(faces)):
        a, b, c = corners(points, faces, face)
        ab, ac = minus(b, a), minus(c, a)
        normal = cross(ab, ac)
        if dot(normal, normal) > 1e-18 * dot(ab, ab) * dot(ac, ac):  # else the normal is only rounding
            scale = 1 / np.sqrt(dot(normal, normal))
            for k in range(3):
                planes[face, k] = normal[k] * scale
            planes[face, 3] = -dot(normal, a) * scale
    return planes
