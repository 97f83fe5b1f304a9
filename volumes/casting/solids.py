"""When the lit half of a component casts the whole of its shadow.

A ray from outside a solid must enter it, through a lit face, before it can leave through an unlit one. That
fails if the light is inside, or if the surface passes through itself and so is partly inside out. So a
connected component is a solid only if it is closed, wound outwards, and no edge pierces one of its faces.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.silhouettes.definition import facing
from volumes.compiling import in_threads, inlined, kernel, shares
from volumes.geometry.bvh import STACK, Bvh, box_in_tree, bvh_of_faces, next_in_box, overlapping, start_walk
from volumes.geometry.mesh.topology import Mesh, Topology
from volumes.geometry.rays import ray_triangle
from volumes.geometry.vectors import (
    Triangle,
    Vector,
    corners,
    cross,
    dot,
    highest,
    lowest,
    minus,
    point,
    taxicab,
    xyz,
    xyz_corners,
)

_TOUCH = 1e-9  # of the mesh's size: an end that is nearer than this to a face's plane lies in it
_ROUNDING = 1e-14  # of the mesh's size: an edge cannot slip between two faces by this much
_BATCH = 5000  # edges at a time, which bounds the memory that NumPy takes
_CLEARANCE = 1e-6  # of a solid's size


class Solids(NamedTuple):
    components: Bools  # which components are solids
    bounds: Floats  # (components, 2, 3)


def find_solids(points: Floats, topology: Topology, bounds: Floats) -> Solids:
    components = topology.closed_components.copy()
    boxes = np.zeros((len(components), 2, 3))
    if components.any():
        scaled = (points - bounds.mean(axis=0)) / math.dist(*bounds)
        components &= topology.volumes(points) > 0
        tree = bvh_of_faces(scaled, topology.faces)

        def test(edges: slice) -> None:
            for first in range(edges.start, edges.stop, _BATCH):
                _rule_out(scaled, topology.mesh, tree, first, min(first + _BATCH, edges.stop), components)

        in_threads(test, shares(topology.plain_edges, least=_BATCH))
        _component_boxes(points, topology.faces, topology.component_of, boxes)
        # A lamp in the plane of a face is not clearly outside, whichever way it is rounded.
        boxes += _CLEARANCE * (boxes[:, 1] - boxes[:, 0]).max(axis=1)[:, None, None] * [[-1], [1]]
    return Solids(components, boxes)


def winding_numbers(points: Floats, topology: Topology, lamp: Floats) -> Floats:
    """For each closed component: 0 if the lamp is outside, 1 inside, and between if it is on the surface."""
    angles = solid_angles(points[topology.faces] - lamp[:3]) * abs(facing(points, topology.faces, lamp))
    return np.bincount(topology.component_of, angles) / (4 * np.pi)


def solid_angles(triangles: Floats) -> Floats:
    """What (..., 3, 3) triangles subtend at the origin; positive from behind (Van Oosterom and Strackee)."""
    a, b, c = ordered = np.moveaxis(triangles, -2, 0)
    p, q, r = np.linalg.norm(ordered, axis=-1)
    below = p * q * r + np.vecdot(a, b) * r + np.vecdot(b, c) * p + np.vecdot(c, a) * q
    angles: Floats = 2 * np.arctan2(np.vecdot(a, np.cross(b, c)), below)
    return angles


@kernel
def _component_boxes(points: Floats, faces: Ints, component_of: Ints, boxes: Floats) -> None:
    boxes[:, 0], boxes[:, 1] = np.inf, -np.inf
    for face in range(len(faces)):
        (a, b, c), component = corners(points, faces, face), component_of[face]
        for k in range(3):
            boxes[component, 0, k] = min(boxes[component, 0, k], a[k], b[k], c[k])
            boxes[component, 1, k] = max(boxes[component, 1, k], a[k], b[k], c[k])


def _rule_out_in_numpy(points: Floats, mesh: Mesh, tree: Bvh, first: int, end: int, solid: Bools) -> None:
    rows, faces = overlapping(tree, np.sort(points[mesh.edges[first:end]], axis=1))
    ends, components = mesh.edges[first + rows], mesh.component_of[mesh.edge_faces[2 * (first + rows)]]
    apart = (mesh.faces[faces, :, None] != ends[:, None]).all(axis=(1, 2))
    apart &= mesh.component_of[faces] == components
    p, q = xyz(points[ends[apart, 0]]), xyz(points[ends[apart, 1]])
    solid[components[apart][_pierces(p, q, xyz_corners(points[mesh.faces[faces[apart]]]))]] = False


@kernel(definition=_rule_out_in_numpy)
def _rule_out(points: Floats, mesh: Mesh, tree: Bvh, first: int, end: int, solid: Bools) -> None:
    """Clears `solid` for each component in which one of these edges meets a face that it does not adjoin."""
    faces, stack = mesh.faces, np.empty(STACK, np.int64)
    for edge in range(first, end):
        component = mesh.component_of[mesh.edge_faces[2 * edge]]
        if not solid[component]:
            continue
        tail, head = mesh.edges[edge, 0], mesh.edges[edge, 1]
        p, q = point(points, tail), point(points, head)
        box = box_in_tree(tree, lowest(p, q), highest(p, q))
        start_walk(stack)
        while True:
            face = next_in_box(tree, box, stack)
            if face < 0:
                break
            apart = mesh.component_of[face] == component
            for k in range(3):
                apart &= (faces[face, k] != tail) & (faces[face, k] != head)
            if apart and _pierces(p, q, corners(points, faces, face)):
                solid[component] = False


@inlined
def _pierces(p: Vector, q: Vector, triangle: Triangle) -> bool:
    a, b, c = triangle
    normal = cross(minus(b, a), minus(c, a))
    start, end, touch = dot(normal, minus(p, a)), dot(normal, minus(q, a)), _TOUCH * taxicab(normal)
    # Each end is above the face's plane, in it, or below it. If they differ, the edge reaches it.
    reaches = ((start > touch) != (end > touch)) | ((start < -touch) != (end < -touch))
    return reaches & ray_triangle(triangle, p, minus(q, p), _ROUNDING)[0]
