"""The silhouette rule, compiled. It does the definition's arithmetic in the same order, and so agrees."""

import numpy as np

from volumes.arrays import Bools, Floats, Ints, signed, unsigned
from volumes.casting.silhouettes.definition import EDGE_ON, EDGE_ON_LAMP, boundary, face_weights
from volumes.casting.silhouettes.plane_tree import MARGIN, PlaneTree, scaled_light, suspect_edges
from volumes.casting.solids import Solids
from volumes.compiling import each, inlined, kernel
from volumes.geometry.mesh.topology import Mesh
from volumes.geometry.vectors import Homogeneous, Vector, corners, cross, dot, minus, taxicab, towards

_BLOCK = 256  # faces


@inlined
def local_light(m: Floats, light: Floats) -> Homogeneous:
    """The light in the space that the transform `m` starts from.

    The adjugate stands in for the inverse, so an instance squashed flat still works: its light is parallel.
    """
    x, y, z = (m[0, 0], m[1, 0], m[2, 0]), (m[0, 1], m[1, 1], m[2, 1]), (m[0, 2], m[1, 2], m[2, 2])
    to_light = towards((light[0], light[1], light[2], light[3]), (m[0, 3], m[1, 3], m[2, 3]))
    determinant = dot(x, cross(y, z))
    scale = determinant or 1.0
    a, b, c = dot(cross(y, z), to_light), dot(cross(z, x), to_light), dot(cross(x, y), to_light)
    return a / scale, b / scale, c / scale, light[3] if determinant else 0.0


@inlined
def lit_only_components(
    closed: Bools, solids: Solids, light: Homogeneous, outside: bool, every_face: bool
) -> Bools:
    """The components whose light-facing faces cast their whole shadow. `VolumePlan` explains the flags."""
    lit_only = np.empty(len(closed), np.bool_)
    for c in each(len(closed)):
        clear = light[3] == 0  # whether the light is outside the solid's box
        for k in range(3):
            clear = clear | (light[k] < solids.bounds[c, 0, k]) | (light[k] > solids.bounds[c, 1, k])
        lit_only[c] = ((outside & closed[c]) | (solids.components[c] & clear)) & (not every_face)
    return lit_only


@inlined
def facing_sign(a: Vector, b: Vector, c: Vector, light: Homogeneous) -> int:
    """`facing`, for one face."""
    normal, to_light = cross(minus(b, a), minus(c, a)), towards(light, a)
    height, reach = dot(normal, to_light), taxicab(to_light) + light[3] * taxicab(minus(b, a))
    margin = (EDGE_ON_LAMP if light[3] else EDGE_ON) * taxicab(normal) * reach
    return int(height > margin) - int(height < -margin)


@kernel(definition=face_weights)
def weigh_faces(points: Floats, mesh: Mesh, light: Homogeneous, lit_only: Bools) -> Ints:
    weights, block = np.empty(len(mesh.faces), np.int8), np.empty((9, _BLOCK))
    for start in range(0, len(weights), _BLOCK):
        # Gather a block of corners first, so that the arithmetic can run on several faces at once.
        faces, signs = mesh.faces[start : start + _BLOCK], weights[start : start + _BLOCK]
        for i in range(len(faces)):
            a, b, c = corners(points, faces, i)
            block[0, i], block[1, i], block[2, i] = a
            block[3, i], block[4, i], block[5, i] = b
            block[6, i], block[7, i], block[8, i] = c
        for i in range(len(faces)):
            a = block[0, i], block[1, i], block[2, i]
            b = block[3, i], block[4, i], block[5, i]
            c = block[6, i], block[7, i], block[8, i]
            signs[i] = facing_sign(a, b, c, light)
    # Where the lit half is enough, the unlit faces weigh nothing.
    if lit_only.all():
        for face in range(len(weights)):
            weights[face] = max(weights[face], 0)
    elif lit_only.any():
        for face in range(len(weights)):
            weights[face] = max(weights[face], int(lit_only[mesh.component_of[face]]) - 1)
    return weights


@kernel(definition=boundary)
def scan_edges(mesh: Mesh, weights: Ints) -> tuple[Ints, Ints]:
    # A plain edge is on the silhouette if its two faces differ.
    wings, suspects, count = mesh.edge_faces, np.empty(mesh.plain_edges + 1, np.uint32), 0
    for edge in range(mesh.plain_edges):
        if weights[wings[unsigned(2 * edge)]] != weights[wings[unsigned(2 * edge + 1)]]:
            suspects[count] = edge
            count += 1
    faces = _faces_along(mesh, suspects[:count])
    along = np.empty(len(faces), np.int8)
    for use in range(len(faces)):
        along[use] = weights[faces[use]]
    return _boundary(mesh, suspects[:count], along)


def _search_by_definition(
    points: Floats, mesh: Mesh, tree: PlaneTree, light: Homogeneous, lit_only: Bools
) -> tuple[Ints, Ints]:
    in_tree_order = np.append(tree.edges, np.arange(mesh.plain_edges, len(mesh.edges)))
    return boundary(mesh, face_weights(points, mesh, light, lit_only), in_tree_order)


@kernel(definition=_search_by_definition)
def search_edges(
    points: Floats, mesh: Mesh, tree: PlaneTree, light: Homogeneous, lit_only: Bools
) -> tuple[Ints, Ints]:
    """The edges of `scan_edges`, weighing only the faces along the edges that `tree` suspects."""
    planes, (x, y, z, w) = tree.planes, scaled_light(tree, light)
    suspects = suspect_edges(tree.boxes, tree.edges, x, y, z, w)
    faces = _faces_along(mesh, suspects)
    # The tree's rounded planes decide nearly every face.
    heights, weights = np.empty(len(faces), np.float32), np.empty(len(faces), np.int8)
    for use in range(len(faces)):
        face = faces[use]
        heights[use] = x * planes[face, 0] + y * planes[face, 1] + z * planes[face, 2] + w * planes[face, 3]
    for use in range(len(faces)):
        face, sign = faces[use], int(heights[use] > MARGIN) - int(heights[use] < -MARGIN)
        if sign == 0:  # too close for the rounded plane to tell
            a, b, c = corners(points, mesh.faces, face)
            sign = facing_sign(a, b, c, light)
        component = mesh.component_of[face] if len(lit_only) > 1 else np.uint32(0)
        weights[use] = max(sign, int(lit_only[component]) - 1)
    return _boundary(mesh, suspects, weights)


@inlined
def _faces_along(mesh: Mesh, suspects: Ints) -> Ints:
    """The two faces of each suspected plain edge, and then the faces of every edge that is not plain."""
    wings, others = mesh.edge_faces, mesh.edge_faces[2 * mesh.plain_edges :]
    faces = np.empty(2 * len(suspects) + len(others), np.uint32)
    for i in range(len(suspects)):
        faces[2 * i], faces[2 * i + 1] = wings[2 * suspects[i]], wings[2 * suspects[i] + 1]
    for i in range(len(others)):
        faces[2 * len(suspects) + i] = others[i]
    return faces


@inlined
def _boundary(mesh: Mesh, suspects: Ints, weights: Ints) -> tuple[Ints, Ints]:
    """`weights` are those of `_faces_along`."""
    starts, skipped = mesh.edge_starts, mesh.plain_edges - len(suspects)
    rows, kept = np.empty((len(mesh.edges) - skipped, 3), np.uint32), 0
    for i in range(len(rows)):
        # Add up the weights of the faces along the edge, each with the direction in which it runs.
        if i < len(suspects):
            edge, total = signed(suspects[i]), weights[2 * i] - weights[2 * i + 1]
        else:
            edge, total = i + skipped, 0
            for use in range(starts[edge], starts[edge + 1]):
                total += weights[use - 2 * skipped] * mesh.edge_directions[use]
        # Always write the edge, and keep it if it does not cancel. The processor cannot predict a branch.
        row, number, back = unsigned(kept), unsigned(edge), unsigned(total < 0)
        rows[row, 0], rows[row, 1] = mesh.edges[number, back], mesh.edges[number, unsigned(1) - back]
        rows[row, 2] = abs(total)
        kept += total != 0
    return rows[:kept, :2], rows[:kept, 2]


@kernel(small=np.inf)
def find_silhouette(
    points: Floats, mesh_fields: Mesh, tree_fields: PlaneTree, closed: Bools, names: Ints, world: Floats
) -> tuple[Ints, Ints]:
    """The edges for one mesh and a light, with vertex v called `names[v]`, and their counts.

    Give the records as plain tuples: Numba takes longer to recognise a named one than to search a small mesh.
    """
    mesh, tree, light = Mesh(*mesh_fields), PlaneTree(*tree_fields), (world[0], world[1], world[2], world[3])
    if len(tree.boxes):
        edges, counts = search_edges(points, mesh, tree, light, closed)
    else:
        edges, counts = scan_edges(mesh, weigh_faces(points, mesh, light, closed))
    named, times = np.empty((len(edges), 2), np.int64), np.empty(len(edges), np.int64)
    for row in each(len(edges)):
        named[row, 0], named[row, 1], times[row] = names[edges[row, 0]], names[edges[row, 1]], counts[row]
    return named, times
