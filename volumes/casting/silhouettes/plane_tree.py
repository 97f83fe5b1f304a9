"""Finding the few edges that can be on the silhouette, without looking at the others.

A face's plane is a point (nx, ny, nz, d) in four dimensions, and the face is lit when its dot product
with the homogeneous light is positive. An edge is boxed around the planes of its two faces. If a whole box
has one sign, so do all the faces in it, and none of its edges is on the silhouette.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints, single, unsigned
from volumes.compiling import inlined, kernel
from volumes.geometry.bvh import FAN, SLOT_BITS, boxes_around, build_bvh
from volumes.geometry.mesh.normals import fill_planes
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.vectors import Homogeneous, taxicab, towards

MARGIN = np.float32(2e-6)  # covers the rounding of planes to float32, and the faces that count as edge-on


class PlaneTree(NamedTuple):
    boxes: Floats
    edges: Ints
    planes: Floats  # (faces, 4) float32
    sphere: Homogeneous  # planes are measured from this centre, in units of this radius


NO_TREE = PlaneTree(
    np.empty((0, 2, 4, FAN), np.float32),
    np.empty(0, np.uint32),
    np.empty((0, 4), np.float32),
    (0.0, 0.0, 0.0, 0.0),
)


def build_plane_tree(points: Floats, topology: Topology, bounds: Floats) -> PlaneTree:
    """A tree of the plain edges. The others are few, or else mostly on the silhouette anyway."""
    x, y, z = bounds.mean(axis=0).tolist()
    sphere, wings = (x, y, z, math.dist(*bounds) / 2 or 1.0), topology.edge_faces[: 2 * topology.plain_edges]
    planes = np.empty((len(topology.faces), 4), np.float32)
    fill_planes(points, topology.faces, sphere, planes)  # a plane of zeros is never skipped
    tree = build_bvh(boxes_around(planes, wings.reshape(-1, 2), 0.0))
    return PlaneTree(tree.boxes, tree.items, planes, sphere)


@inlined
def scaled_light(tree: PlaneTree, light: Homogeneous) -> Homogeneous:
    """The light as the tree's planes measure it, scaled so that one `MARGIN` suits every light."""
    x, y, z = towards(light, tree.sphere[:3])
    w = light[3] * tree.sphere[3]
    size = taxicab((x, y, z)) + w
    return single(x / size), single(y / size), single(z / size), single(w / size)


@kernel
def suspect_edges(boxes: Floats, edges: Ints, x: float, y: float, z: float, w: float) -> Ints:
    """The edges whose two faces may differ in sign under a scaled light."""
    nodes = len(boxes)
    # The corner of any box with the least dot product, and the one with the greatest.
    x0, y0, z0 = unsigned(x < 0), unsigned(y < 0), unsigned(z < 0)
    x1, y1, z1 = unsigned(x >= 0), unsigned(y >= 0), unsigned(z >= 0)

    # Every item is wanted, so this is not the depth-first walk of `bvh`. Breadth first is faster: memory is
    # read in order, and no read waits for the one before.
    queue = np.empty(FAN * nodes + 2, np.uint32)
    queue[0], done, count = 0, 0, 1
    while done < count and queue[unsigned(done)] < nodes:
        node, straddling = queue[unsigned(done)], np.uint32(0)
        done += 1
        for slot in range(unsigned(boxes.shape[3])):  # all at once, for one bit each
            least = x * boxes[node, x0, 0, slot] + y * boxes[node, y0, 1, slot]
            least += z * boxes[node, z0, 2, slot] + w * boxes[node, 0, 3, slot]
            most = x * boxes[node, x1, 0, slot] + y * boxes[node, y1, 1, slot]
            most += z * boxes[node, z1, 2, slot] + w * boxes[node, 1, 3, slot]
            both_signs = (least <= MARGIN) & (most >= -MARGIN)
            straddling = np.uint32(straddling | (SLOT_BITS[slot] if both_signs else 0))
        for slot in range(FAN):  # always write, and keep only on a hit: a branch here is hard to predict
            queue[unsigned(count)] = FAN * node + 1 + slot
            count += int(straddling >> slot & 1)
    suspects = queue[done:count]
    for leaf in range(len(suspects)):
        suspects[leaf] = edges[unsigned(suspects[leaf] - nodes)]
    return suspects
