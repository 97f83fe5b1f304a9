"""The shadow volumes of many casters under one light, as triangles ready to draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.extrusion import extrude
from volumes.casting.extrusion_kernel import EDGES, FACES, write_triangles
from volumes.casting.silhouettes.definition import boundary, face_weights
from volumes.casting.silhouettes.layers import count_layers
from volumes.casting.silhouettes.outlines import find_outlines, lit_only_components, local_light
from volumes.casting.spike import aim_spike, aim_spikes
from volumes.casting.table import Placement, caster_at
from volumes.compiling import in_threads, shares
from volumes.geometry.transforms import measured_from

_FACES_PER_THREAD = 30_000  # for fewer, waking a thread costs more than it saves


class Plan(NamedTuple):
    """How to build the volume of each of some `rows` of a caster table.

    `outside` promises that the light, and every point whose count matters, can be reached from afar without
    crossing the caster. Then the light-facing faces of any closed component are enough.
    """

    rows: Ints
    outside: Bools
    every_face: Bools  # whether the count must be the number of faces crossed, even in a solid
    near_caps: Ints  # NONE, FACES or FAN
    far_caps: Bools
    offsets: Floats  # how far the whole volume is moved away from the light
    lengths: Floats  # infinite, unless the shadow ends
    planes: Floats  # (n, 4): where the sides stop, positive towards the light; or zeros
    tips: Floats  # (n, 3): of a spike, which has both a length and a plane

    def only(self, chosen: Bools | Ints) -> "Plan":
        return Plan._make(column[chosen] for column in self)


def closed_plan(rows: Ints) -> Plan:
    """Infinite volumes with both caps."""
    n = len(rows)
    return Plan(
        rows=rows,
        outside=np.zeros(n, bool),
        every_face=np.zeros(n, bool),
        near_caps=np.full(n, FACES),
        far_caps=np.ones(n, bool),
        offsets=np.zeros(n),
        lengths=np.full(n, np.inf),
        planes=np.zeros((n, 4)),
        tips=np.zeros((n, 3)),
    )


def with_spikes(plan: Plan, placement: Placement, light: Floats) -> Plan:
    """The volumes taper to a tip at their `lengths`."""
    planes, tips = aim_spikes(placement.packed, placement.transforms, plan.rows, light, plan.lengths)
    return plan._replace(planes=planes, tips=tips)


@dataclass(frozen=True, eq=False)
class Extrusion:
    """Unindexed homogeneous `triangles` (k, 3, 4), wound counter-clockwise seen from outside.

    All sides come first, then all near caps, then all far caps. Volume i has the triangles from
    `starts[part, i]` to `starts[part, i + 1]` of each part. No point lies in it more than `layers[i]` times.
    """

    triangles: Floats
    edges: Floats  # (e, 2, 3): the silhouettes, which `starts[EDGES]` divides in the same way
    starts: Ints
    layers: Ints
    silhouette_seconds: float = 0
    extrusion_seconds: float = 0

    def part(self, part: int, first: int = 0, stop: int = -1) -> Floats:
        """The SIDES, NEAR caps, FAR caps or EDGES of volumes `first` to `stop`."""
        items = self.edges if part == EDGES else self.triangles
        return items[self.starts[part, first] : self.starts[part, stop]]


def extrude_compiled(
    placement: Placement, plan: Plan, light: Floats, origin: Floats, dtype: Any = np.float32
) -> Extrusion:
    """The planned volumes, in world space less `origin`."""
    began, count, packed = perf_counter(), len(plan.rows), placement.packed
    placed = placement.transforms, placement.local_bounds
    caps, sizes, layers = (
        np.empty((3, count), np.int64),
        np.empty((4, count), np.int64),
        np.empty(count, np.int64),
    )
    faces = int(placement.table.face_counts[plan.rows].sum()) // max(count, 1)
    parts = shares(count, least=_FACES_PER_THREAD // (faces + 100)) if count else []
    found = in_threads(
        lambda part: find_outlines(packed, *placed, light, plan, part.start, part.stop, caps, sizes, layers),
        parts,
    )
    outlined = perf_counter()

    starts = _starts(sizes)
    out = np.empty((starts[2, -1], 3, 4), dtype), np.empty((starts[EDGES, -1], 2, 3), dtype)
    given = packed, (*placed, placement.mirrored), light, origin, plan, caps, starts
    in_threads(
        lambda i: write_triangles(*given, found[i], parts[i].start, parts[i].stop, *out), range(len(parts))
    )
    return Extrusion(*out, starts, layers, outlined - began, perf_counter() - outlined)


def extrude_plainly(
    placement: Placement, plan: Plan, light: Floats, origin: Floats, dtype: Any = np.float32
) -> Extrusion:
    """The same shadows by the NumPy definitions, one caster at a time. No fans, and no stopping early."""
    began, finding, volumes, layers = perf_counter(), 0.0, [], []
    for row, outside, every_face, near_cap, far_cap, offset, length, plane, _ in zip(*plan, strict=True):
        finding -= perf_counter()
        topology, points = placement.mesh(row).topology, placement.points(row)
        local, caster = local_light(placement.transforms[row], light), caster_at(placement.packed, row)
        lit_only = lit_only_components(caster.closed, caster.solids, local, outside, every_face)
        weights = face_weights(points, topology, np.array(local), lit_only)
        edges, counts = boundary(topology, weights)
        found, flow = np.column_stack([edges, counts]).astype(np.uint32), np.zeros(len(points), np.int32)
        layers.append(count_layers(points, topology.faces, found, local, placement.local_bounds[row], flow))
        finding += perf_counter()

        source, world = measured_from(origin, light), offset_points(placement, row, light, origin, offset)
        reach = length if length < np.inf else None
        spike = aim_spike(world, topology.used, source, reach) if reach and plane.any() else None
        shell = extrude(
            world, topology, weights, edges.repeat(counts, axis=0), lit_only, source, reach, spike
        )
        parts = (
            shell.sides,
            shell.near_cap[: None if near_cap else 0],
            shell.far_cap[: None if far_cap else 0],
        )
        winding = -1 if placement.mirrored[row] else 1
        volumes.append([*(shell.vertices[faces[:, ::winding]] for faces in parts), world[edges]])
    triangles, segments, starts = joined(volumes, dtype)
    return Extrusion(
        triangles, segments, starts, np.array(layers, int), finding, perf_counter() - began - finding
    )


def offset_points(placement: Placement, row: int, light: Floats, origin: Floats, offset: float) -> Floats:
    """A row's vertices in the world less `origin`, moved `offset` away from the light."""
    transform = placement.transforms[row]
    points = placement.points(row) @ transform[:3, :3].T + (transform[:3, 3] - origin)
    away = light[3] * points - measured_from(origin, light)[:3]
    moved: Floats = points + away * offset / np.linalg.norm(away, axis=1, keepdims=True).clip(1e-300)
    return moved


def joined(volumes: Iterable[list[Floats]], dtype: Any) -> tuple[Floats, Floats, Ints]:
    """The first three fields of an `Extrusion`, from each volume's sides, near cap, far cap and edges."""
    *parts, edges = list(zip(*volumes, strict=True)) or [()] * 4
    triangles = np.concatenate([np.empty((0, 3, 4)), *(each for part in parts for each in part)], dtype=dtype)
    sizes = np.array([list(map(len, part)) for part in (*parts, edges)], np.int64)
    return triangles, np.concatenate([np.empty((0, 2, 3)), *edges], dtype=dtype), _starts(sizes)


def _starts(sizes: Ints) -> Ints:
    starts = np.zeros((4, sizes.shape[1] + 1), np.int64)
    sizes.cumsum(axis=1, out=starts[:, 1:])
    starts[1] += starts[0, -1]
    starts[2] += starts[1, -1]
    return starts
