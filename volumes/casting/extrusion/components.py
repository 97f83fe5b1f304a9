"""Volumes split by connected component, so that each can be left out or cut short by itself.

Under the signed rule, a component's own silhouette bounds a closed volume whose count is never negative. So a
level that was exported as one mesh gains as much as one in parts.
"""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Int32s, Ints, unsigned
from volumes.casting.extrusion.layers import count_layers
from volumes.casting.extrusion.outlines import EDGES, FAR, NEAR, SIDES, Measures, Outlines
from volumes.casting.far_ends import Cap, Kind
from volumes.casting.frustum import Frustum
from volumes.casting.plan import Counting, VolumePlan, needs_zfail
from volumes.casting.silhouettes.kernel import local_light
from volumes.casting.table import RowPlacement, Rows, boxes_of, row_of
from volumes.compiling import kernel


class Components(NamedTuple):
    """The connected components of some rows, numbered row by row. Faces that share a vertex are connected."""

    owners: Ints  # for each component, its row's place among the rows
    of_vertex: Int32s  # each vertex's component, counted from its row's first component
    first_vertices: Ints  # for each row, where its mesh's vertices start in `of_vertex`
    firsts: Ints  # for each row, its first component
    local_bounds: Floats
    bounds: Floats  # in the world


class ComponentVolumes(NamedTuple):
    """A volume for each component, not yet extruded."""

    plan: VolumePlan
    outlines: Outlines
    bounds: Floats

    def only(self, chosen: Ints) -> "ComponentVolumes":
        return ComponentVolumes(self.plan.only(chosen), self.outlines.only(chosen), self.bounds[chosen])


def components_of(placement: RowPlacement, rows: Ints) -> Components:
    entries, entry_of = np.unique(placement.table.entry_of[rows], return_inverse=True)
    of_vertex, boxes = zip(*(placement.table.meshes[entry].components for entry in entries), strict=True)
    first_vertices, first_boxes = (np.cumsum([0, *map(len, arrays)]) for arrays in (of_vertex, boxes))
    counts = np.diff(first_boxes)[entry_of]
    owners, firsts = np.arange(len(rows)).repeat(counts), counts.cumsum() - counts
    local = np.concatenate(boxes)[np.arange(len(owners)) + (first_boxes[entry_of] - firsts)[owners]]
    local[firsts[counts == 1]] = placement.local_bounds[rows[counts == 1]]  # as posed
    bounds = boxes_of(placement.transforms[rows[owners]], local)[2]
    return Components(owners, np.concatenate(of_vertex), first_vertices[entry_of], firsts, local, bounds)


def split(plan: VolumePlan, outlines: Outlines, components: Components) -> ComponentVolumes:
    """The same triangles as the `plan` gives, in a volume for each component."""
    owners, whole = components.owners, outlines.measures
    own = plan.only(owners)
    triples, firsts, lengths = _sort_triples(outlines.triples, whole.firsts, whole.lengths, components)
    measures = Measures(firsts, lengths, whole.far_caps[owners], whole.layers[owners])
    return ComponentVolumes(own, Outlines(triples, measures, components.local_bounds), components.bounds)


def by_zpass(volumes: ComponentVolumes, light: Floats, view: Frustum) -> ComponentVolumes:
    """Only the components whose own shadow may touch the near plane keep z-fail, and the caps for it."""
    plan = volumes.plan
    freed = (plan.counting != Counting.ZPASS) & ~needs_zfail(volumes.bounds, light, view)
    near_caps = np.where(freed & (plan.counting == Counting.ZFAIL_OPAQUE), Cap.NONE, plan.near_caps)
    counting = np.where(freed, Counting.ZPASS, plan.counting)
    return volumes._replace(plan=plan._replace(near_caps=near_caps, counting=counting))


def ended(volumes: ComponentVolumes, which: Bools, planes: Floats) -> ComponentVolumes:
    """Ends the volumes `which` at their `planes`, closed by a fan. A plane must lie past all its caster."""
    ends, measures = volumes.plan.ends, volumes.outlines.measures
    ends = ends._replace(
        kinds=np.where(which, Kind.CLAMPED, ends.kinds), planes=np.where(which[:, None], planes, ends.planes)
    )
    measures = measures._replace(far_caps=np.where(which, Cap.FAN, measures.far_caps))
    return volumes._replace(
        plan=volumes.plan._replace(ends=ends), outlines=volumes.outlines._replace(measures=measures)
    )


def with_own_layers(placement: RowPlacement, volumes: ComponentVolumes, light: Floats) -> ComponentVolumes:
    """Gives each component its own bound on its layers, in place of the bound for its whole mesh."""
    outlines = volumes.outlines
    layers = _layers(placement.packed, volumes.plan.rows, outlines, light)
    return volumes._replace(outlines=outlines._replace(measures=outlines.measures._replace(layers=layers)))


@kernel
def _layers(table: Rows, rows: Ints, outlines: Outlines, world_light: Floats) -> Ints:
    layers, flow, measures = np.empty(len(rows), np.int64), np.zeros(0, np.int32), outlines.measures
    for i in range(len(rows)):
        caster, first = row_of(table, rows[i]), measures.firsts[SIDES, i]
        if len(flow) < len(caster.points):
            flow = np.zeros(len(caster.points), np.int32)
        sides = outlines.triples[first : first + measures.lengths[SIDES, i]]
        light, once = local_light(table.transforms[rows[i]], world_light), np.ones(len(sides), np.uint32)
        own = count_layers(caster.points, caster.mesh.faces, sides, once, light, outlines.boxes[i], flow)
        layers[i] = min(own, measures.layers[i])
    return layers


@kernel
def _sort_triples(
    triples: Ints, firsts: Ints, lengths: Ints, components: Components
) -> tuple[Ints, Ints, Ints]:
    """A counting sort by component. It gives the `Outlines.triples`, and their `firsts` and `lengths`."""
    count = len(components.owners)
    own_firsts, own_lengths = np.empty((3, count), np.int64), np.zeros((4, count), np.int64)
    component_of, in_order = np.empty(len(triples), np.uint32), np.empty_like(triples)
    for part in SIDES, NEAR, FAR:
        for i in range(lengths.shape[1]):
            for triple in range(firsts[part, i], firsts[part, i] + lengths[part, i]):
                vertex = unsigned(components.first_vertices[i] + triples[triple, 0])
                component_of[triple] = component = components.firsts[i] + components.of_vertex[vertex]
                own_lengths[part, component] += 1

    used = 0
    for part in SIDES, NEAR, FAR:
        for component in range(count):
            own_firsts[part, component] = used
            used += own_lengths[part, component]
            own_lengths[part, component] = 0
        for i in range(lengths.shape[1]):
            edge = -1
            for triple in range(firsts[part, i], firsts[part, i] + lengths[part, i]):
                component = component_of[triple]
                slot = unsigned(own_firsts[part, component] + own_lengths[part, component])
                own_lengths[part, component] += 1
                for k in range(3):
                    in_order[slot, k] = triples[triple, k]
                if part == SIDES:  # each component numbers its own edges
                    own_lengths[EDGES, component] += triples[triple, 2] != edge
                    edge, in_order[slot, 2] = int(triples[triple, 2]), own_lengths[EDGES, component] - 1
    return in_order, own_firsts, own_lengths
