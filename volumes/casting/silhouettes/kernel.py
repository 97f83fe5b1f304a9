"""The rule in `silhouette`, compiled. It does the same arithmetic in the same order, so it agrees exactly."""

from typing import Any

import numpy as np

from volumes.arrays import Ints
from volumes.casting.silhouettes.definition import EDGE_ON, EDGE_ON_LAMP
from volumes.casting.silhouettes.plane_tree import MARGIN, PlaneTree, scaled_light, suspect_edges
from volumes.compiling import inlined, kernel
from volumes.geometry.mesh.topology import Mesh
from volumes.geometry.vectors import Homogeneous, Vector, corners, cross, dot, minus, taxicab, towards

_BLOCK = 256  # faces


@inlined
def facing_sign(a: Vector, b: Vector, c: Vector, light: Homogeneous) -> int:
    normal, to_light = cross(minus(b, a), minus(c, a)), towards(light, a)
    height, reach = dot(normal, to_light), taxicab(to_light) + light[3] * taxicab(minus(b, a))
    margin = (EDGE_ON_LAMP if light[3] else EDGE_ON) * taxicab(normal) * reach
    return int(height > margin) - int(height < -margin)


@kernel
def _facing(points: Any, faces: Any, light: Homogeneous) -> Ints:
    """Corners are gathered a block at a time, so that the arithmetic runs on several faces at once."""
    signs, block = np.empty(len(faces), np.int8), np.empty((9, _BLOCK))
    for start in range(0, len(faces), _BLOCK):
        part, out = faces[start : start + _BLOCK], signs[start : start + _BLOCK]
        for i in range(len(part)):
            a, b, c = corners(points, part, i)
            block[0, i], block[1, i], block[2, i] = a
            block[3, i], block[4, i], block[5, i] = b
            block[6, i], block[7, i], block[8, i] = c
        for i in range(len(part)):
            a = block[0, i], block[1, i], block[2, i]
            b = block[3, i], block[4, i], block[5, i]
            c = block[6, i], block[7, i], block[8, i]
            out[i] = facing_sign(a, b, c, light)
    return signs


@kernel
def weigh_faces(points: Any, faces: Any, component_of: Any, light: Homogeneous, lit_only: Any) -> Ints:
    weights = _facing(points, faces, light)
    if lit_only.all():
        for face in range(len(faces)):
            weights[face] = max(weights[face], 0)
    elif lit_only.any():
        for face in range(len(faces)):
            weights[face] = max(weights[face], int(lit_only[component_of[face]]) - 1)
    return weights


@kernel
def scan_edges(mesh: Any, weights: Any) -> Ints:
    """A row of tail, head and count for each silhouette edge, given the weight of every face."""
    wings, suspects, count = mesh.edge_faces, np.empty(mesh.plain_edges + 1, np.uint32), 0
    for edge in range(mesh.plain_edges):
        if weights[wings[np.uint64(2 * edge)]] != weights[wings[np.uint64(2 * edge + 1)]]:
            suspects[count] = edge
            count += 1
    faces = _faces_along(mesh, suspects[:count])
    runs = np.empty(len(faces), np.int8)
    for use in range(len(faces)):
        runs[use] = weights[faces[use]]
    return _boundary(mesh, suspects[:count], runs)


@inlined
def search_edges(points: Any, mesh: Any, tree: Any, light: Homogeneous, lit_only: Any) -> Ints:
    """The same rows, weighing only the faces along the edges that `tree` suspects."""
    planes, (x, y, z, w) = tree.planes, scaled_light(tree, light)
    suspects = suspect_edges(tree.boxes, tree.edges, x, y, z, w)
    faces = _faces_along(mesh, suspects)
    heights, weights = np.empty(len(faces), np.float32), np.empty(len(faces), np.int8)
    for use in range(len(faces)):
        face = faces[use]
        heights[use] = x * planes[face, 0] + y * planes[face, 1] + z * planes[face, 2] + w * planes[face, 3]
    for use in range(len(faces)):
        face, sign = faces[use], int(heights[use] > MARGIN) - int(heights[use] < -MARGIN)
        if sign == 0:  # too close for the rounded plane to tell
            a, b, c = corners(points, mesh.faces, face)
            sign = facing_sign(a, b, c, light)
        weights[use] = max(
            sign, int(lit_only[mesh.component_of[face] if len(lit_only) > 1 else np.uint32(0)]) - 1
        )
    return _boundary(mesh, suspects, weights)


@inlined
def _faces_along(mesh: Any, suspects: Any) -> Ints:
    """The two faces of each suspected plain edge, and then the faces of every edge that is not plain."""
    others = mesh.edge_faces[2 * mesh.plain_edges :]
    faces = np.empty(2 * len(suspects) + len(others), np.uint32)
    for i in range(len(suspects)):
        faces[2 * i], faces[2 * i + 1] = (
            mesh.edge_faces[2 * suspects[i]],
            mesh.edge_faces[2 * suspects[i] + 1],
        )
    for i in range(len(others)):
        faces[2 * len(suspects) + i] = others[i]
    return faces


@inlined
def _boundary(mesh: Any, suspects: Any, weights: Any) -> Ints:
    """`weights` are those of `_faces_along`."""
    edges, starts, skipped = mesh.edges, mesh.edge_starts, mesh.plain_edges - len(suspects)
    found, kept = np.empty((len(edges) - skipped, 3), np.uint32), 0
    for i in range(len(found)):
        if i < len(suspects):
            edge, total = np.int64(suspects[i]), weights[2 * i] - weights[2 * i + 1]
        else:
            edge, total = i + skipped, 0
            for use in range(starts[edge], starts[edge + 1]):
                total += weights[use - 2 * skipped] * mesh.edge_directions[use]
        row, at, back = np.uint64(kept), np.uint64(edge), np.uint64(total < 0)  # unsigned needs no wrap check
        found[row, 0], found[row, 1] = edges[at, back], edges[at, np.uint64(1) - back]
        found[row, 2] = abs(total)
        kept += total != 0
    return found[:kept]


@kernel
def find_silhouette(prepared: Any, light: Any) -> tuple[Ints, Ints]:
    """The edges, with vertex v called `names[v]`, and their counts.

    `prepared` holds plain tuples: Numba takes longer to recognise a named one than to search a small mesh.
    """
    points, mesh_fields, tree_fields, lit_only, names = prepared
    mesh, tree, source = Mesh(*mesh_fields), PlaneTree(*tree_fields), (light[0], light[1], light[2], light[3])
    if len(tree.boxes):
        found = search_edges(points, mesh, tree, source, lit_only)
    else:
        found = scan_edges(mesh, weigh_faces(points, mesh.faces, mesh.component_of, source, lit_only))
    edges, counts = np.empty((len(found), 2), np.int64), np.empty(len(found), np.int64)
    for row in range(len(found)):
        edges[row, 0], edges[row, 1], counts[row] = names[found[row, 0]], names[found[row, 1]], found[row, 2]
    return edges, counts
