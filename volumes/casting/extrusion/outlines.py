"""The first of two kernels for a light: which edges and faces of each caster make up its volume."""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints, signed
from volumes.casting.extrusion.definition import cap_faces
from volumes.casting.extrusion.layers import count_layers
from volumes.casting.far_ends import Cap, far_cap
from volumes.casting.plan import VolumePlan
from volumes.casting.silhouettes.kernel import (
    lit_only_components,
    local_light,
    scan_edges,
    search_edges,
    weigh_faces,
)
from volumes.casting.table import Rows, row_of
from volumes.compiling import each, inlined, kernel
from volumes.geometry.vectors import Homogeneous

SIDES, NEAR, FAR, EDGES = range(4)  # the parts of a volume


class Measures(NamedTuple):
    """What `find_outlines` fills in, with a column for each volume of the plan."""

    firsts: Ints  # (3, n): where the triples of its SIDES, NEAR cap and FAR cap start
    lengths: Ints  # (4, n): how many triples each has, and then its count of silhouette EDGES
    far_caps: Ints  # a `Cap`
    layers: Ints  # no point lies in the volume more often than this


class Outlines(NamedTuple):
    """All that some volumes are made of, before they are extruded."""

    triples: Ints  # as `find_outlines` lists them
    measures: Measures
    boxes: Floats  # for each volume, the AABB of its caster in that caster's own space

    def only(self, chosen: Ints) -> "Outlines":
        measures = Measures._make(columns.take(chosen, axis=-1) for columns in self.measures)
        return Outlines(self.triples, measures, self.boxes[chosen])


@kernel(small=math.inf)
def find_outlines(
    rows: Rows, world_light: Floats, plan: VolumePlan, first: int, stop: int, out: Measures
) -> Ints:
    """One list of triples, for volumes `first` to `stop` of the plan.

    Each volume first has a triple for each side: its edge's tail, head and number. An edge that counts twice
    has two sides. Then come the corners of the faces in its near cap, and in its far cap.
    """
    triples: Ints = np.empty((1024, 3), np.uint32)
    used, flow = 0, np.zeros(0, np.int32)
    weights: Ints = np.empty(0, np.int8)
    sun_or_lamp = world_light[0], world_light[1], world_light[2], world_light[3]
    for i in range(first, stop):
        # Work in the caster's own space, so that only the light has to be transformed.
        row, kind = plan.rows[i], plan.ends.kinds[i]
        caster, box = row_of(rows, row), rows.local_bounds[row]
        points, mesh, light = caster.points, caster.mesh, local_light(rows.transforms[row], world_light)
        outside, every_face = plan.outside[i], plan.every_face[i]
        lit_only = lit_only_components(caster.closed, caster.solids, light, outside, every_face)

        far = Cap.NONE
        if plan.far_caps[i]:
            far = far_cap(kind, sun_or_lamp, plan.near_caps[i] == Cap.FAN or _is_clear_of(box, light))
        near_faces, far_faces = plan.near_caps[i] == Cap.FACES, far == Cap.FACES or far == Cap.BACK_FACES

        # The tree finds the silhouette without weighing every face, but a cap of faces needs them all.
        if len(caster.tree.boxes) and not near_faces and not far_faces:
            edges, counts = search_edges(points, mesh, caster.tree, light, lit_only)
        else:
            weights = weigh_faces(points, mesh, light, lit_only)
            edges, counts = scan_edges(mesh, weights)
        if len(flow) < len(points):
            flow = np.zeros(len(points), np.int32)
        out.layers[i] = count_layers(points, mesh.faces, edges, counts, light, box, flow)

        # List the sides, and the caps that are made of faces. The far one faces the other way.
        sides, near_size, far_size = signed(counts.sum()), 0, 0
        triples = _with_room(triples, used, sides + len(mesh.faces) * (int(near_faces) + int(far_faces)))
        _list_sides(edges, counts, triples[used:])
        if near_faces:
            near_size = _list_faces(mesh.faces, weights, triples[used + sides :])
        if far_faces:
            for face in each(len(weights)):
                weights[face] = int(far == Cap.BACK_FACES) * lit_only[mesh.component_of[face]] - weights[face]
            far_size = _list_faces(mesh.faces, weights, triples[used + sides + near_size :])

        for part, length in enumerate((sides, near_size, far_size)):
            out.firsts[part, i], out.lengths[part, i] = used, length
            used += length
        out.lengths[EDGES, i], out.far_caps[i] = len(edges), far
    return triples[:used]


@inlined
def _is_clear_of(box: Floats, light: Homogeneous) -> bool:
    """Whether the lamp is outside the box, and not in the plane of a flat one."""
    size, clear = max(box[1, 0] - box[0, 0], box[1, 1] - box[0, 1], box[1, 2] - box[0, 2]), False
    for k in range(3):
        clear |= max(box[0, k] - light[k], light[k] - box[1, k]) > 1e-3 * size
    return clear and light[3] != 0


@inlined
def _with_room(triples: Ints, used: int, more: int) -> Ints:
    if used + more <= len(triples):
        return triples
    grown = np.empty((2 * (used + more), 3), np.uint32)
    for triple in each(used):
        for k in range(3):
            grown[triple, k] = triples[triple, k]
    return grown


def _list_sides_by_definition(edges: Ints, counts: Ints, triples: Ints) -> None:
    triples[: counts.sum()] = np.column_stack([edges, np.arange(len(edges))]).repeat(counts, axis=0)


@kernel(definition=_list_sides_by_definition)
def _list_sides(edges: Ints, counts: Ints, triples: Ints) -> None:
    triple = 0
    for edge in range(len(edges)):
        for _ in range(counts[edge]):
            triples[triple, 0], triples[triple, 1], triples[triple, 2] = edges[edge, 0], edges[edge, 1], edge
            triple += 1


def _list_faces_by_definition(faces: Ints, weights: Ints, triples: Ints) -> int:
    cap = cap_faces(faces, weights)
    triples[: len(cap)] = cap
    return len(cap)


@kernel(definition=_list_faces_by_definition)
def _list_faces(faces: Ints, weights: Ints, triples: Ints) -> int:
    triple = 0
    for face in range(len(faces)):
        for k in range(3 if weights[face] else 0):
            triples[triple, k] = faces[face, k if weights[face] > 0 else 2 - k]
        triple += weights[face] != 0
    return triple
