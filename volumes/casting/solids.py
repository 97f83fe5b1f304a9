"""When the lit half of a component casts the whole of its shadow.

A ray from outside a solid must enter it, through a lit face, before it can leave through an unlit one. That
fails if the light is inside, or if the surface passes through itself and so is partly inside out. So a
connected component is a solid only if it is closed, wound outwards, and no edge pierces one of its faces.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats
from volumes.casting.silhouettes.definition import facing
from volumes.compiling import in_threads, inlined, kernel, shares
from volumes.geometry.bvh import FAN, STACK, build_bvh
from volumes.geometry.mesh.components import triple_products
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.vectors import Vector, corners, cross, dot, minus, point, taxicab

_TOUCH = 1e-9  # of the mesh's size: nearer than this counts as touching
_CLEARANCE = 1e-6  # of a solid's size


class Solids(NamedTuple):
    components: Bools  # which components are solids
    bounds: Floats  # (components, 2, 3)

    def clear_of(self, lights: Floats) -> Bools:
        """(lights, components): the solids whose bounds do not hold each homogeneous light."""
        where = lights[:, None, :3]
        beside = ((where < self.bounds[:, 0]) | (where > self.bounds[:, 1])).any(axis=2)
        clear: Bools = self.components & (beside | (lights[:, 3:] == 0))
        return clear


def find_solids(points: Floats, topology: Topology, bounds: Floats) -> Solids:
    components = topology.closed_components.copy()
    boxes = np.zeros((len(components), 2, 3))
    if components.any():
        scaled = (points - bounds.mean(axis=0)) / math.dist(*bounds)
        components &= np.bincount(topology.component_of, triple_products(points, topology.faces)) > 0
        tree = build_bvh(_boxes(points, scaled, topology.faces, topology.component_of, boxes))
        in_threads(
            lambda share: _rule_out(scaled, topology.mesh, tree, share.start, share.stop, components),
            shares(topology.plain_edges, least=5000),
        )
        # A lamp in the plane of a face is not clearly outside, whichever way it is rounded.
        boxes += _CLEARANCE * (boxes[:, 1] - boxes[:, 0]).max(axis=1)[:, None, None] * [[-1], [1]]
    return Solids(components, boxes)


def winding_numbers(points: Floats, topology: Topology, lamp: Floats) -> Floats:
    """For each closed component: 0 if the lamp is outside, 1 inside, and between if it is on the surface."""
    angles = solid_angles(points[topology.faces] - lamp[:3]) * abs(facing(points, topology.faces, lamp))
    return np.bincount(topology.component_of, angles) / (4 * np.pi)


def solid_angles(triangles: Floats) -> Floats:
    """Of (..., 3, 3) triangles seen from the origin: positive from behind (Van Oosterom and Strackee)."""
    (a, b, c), (p, q, r) = (
        np.moveaxis(triangles, -2, 0),
        np.moveaxis(np.linalg.norm(triangles, axis=-1), -1, 0),
    )
    below = p * q * r + np.vecdot(a, b) * r + np.vecdot(b, c) * p + np.vecdot(c, a) * q
    angles: Floats = 2 * np.arctan2(np.vecdot(a, np.cross(b, c)), below)
    return angles


@kernel
def _boxes(points: Any, scaled: Any, faces: Any, component_of: Any, component_boxes: Any) -> Floats:
    """A box around each scaled face. Also fills `component_boxes`, which are not scaled."""
    boxes = np.empty((len(faces), 2, 3), np.float32)
    component_boxes[:, 0], component_boxes[:, 1] = np.inf, -np.inf
    for face in range(len(faces)):
        a, b, c = corners(scaled, faces, face)
        p, q, r = corners(points, faces, face)
        component = component_of[face]
        for k in range(3):
            boxes[face, 0, k], boxes[face, 1, k] = min(a[k], b[k], c[k]), max(a[k], b[k], c[k])
            component_boxes[component, 0, k] = min(component_boxes[component, 0, k], p[k], q[k], r[k])
            component_boxes[component, 1, k] = max(component_boxes[component, 1, k], p[k], q[k], r[k])
    return boxes


@kernel
def _rule_out(points: Any, mesh: Any, tree: Any, start: int, stop: int, solid: Any) -> None:
    """Clear `solid` for each component in which one of these edges meets a face that it does not adjoin."""
    boxes, faces, stack = tree.boxes, mesh.faces, np.empty(STACK, np.int64)
    low, high = np.empty(3, np.float32), np.empty(3, np.float32)
    for edge in range(start, stop):
        component, tail, head = (
            mesh.component_of[mesh.edge_faces[2 * edge]],
            mesh.edges[edge, 0],
            mesh.edges[edge, 1],
        )
        p, q = point(points, tail), point(points, head)
        for k in range(3):
            low[k], high[k] = min(p[k], q[k]), max(p[k], q[k])
        stack[0], waiting = 0, 1
        while waiting and solid[component]:
            waiting -= 1
            node = stack[waiting]
            for slot in range(FAN):
                overlaps = True
                for k in range(3):
                    overlaps &= (boxes[node, 0, k, slot] <= high[k]) & (boxes[node, 1, k, slot] >= low[k])
                child = FAN * node + 1 + slot
                if overlaps and child < len(boxes):
                    stack[waiting] = child
                    waiting += 1
                elif overlaps:
                    face, apart = tree.items[child - len(boxes)], True
                    for k in range(3):
                        apart &= (faces[face, k] != tail) & (faces[face, k] != head)
                    if (
                        apart
                        and mesh.component_of[face] == component
                        and _pierces(p, q, *corners(points, faces, face))
                    ):
                        solid[component] = False


@inlined
def _pierces(p: Vector, q: Vector, a: Vector, b: Vector, c: Vector) -> bool:
    normal = cross(minus(b, a), minus(c, a))
    a, b, c, step = minus(a, p), minus(b, p), minus(c, p), minus(q, p)
    start, end, touch = -dot(normal, a), dot(normal, minus(step, a)), _TOUCH * taxicab(normal)
    if min(start, end) > touch or max(start, end) < -touch or max(abs(start), abs(end)) <= touch:
        return False  # to one side of the plane, or lying in it
    u, v, w = dot(step, cross(a, b)), dot(step, cross(b, c)), dot(step, cross(c, a))
    slack = _TOUCH * abs(u + v + w)
    return bool(min(u, v, w) >= -slack or max(u, v, w) <= slack)
