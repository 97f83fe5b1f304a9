"""The shadow volumes of many casters under one light, as triangles ready to draw.

`find_outlines` lists and counts what each volume is made of. A second kernel then writes the triangles. It
always computes a vertex by the same arithmetic, so triangles that share it get the same bits.
"""

import math
from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple, cast

import numpy as np

from volumes.arrays import Floats, Ints, unsigned
from volumes.casting.extrusion.outlines import EDGES, FAR, NEAR, SIDES, Measures, Outlines, find_outlines
from volumes.casting.far_ends import Cap, apex, far_end_of, meets_at_a_point, steps_for, swept
from volumes.casting.frustum import Frustum
from volumes.casting.plan import VolumePlan
from volumes.casting.table import RowPlacement, Rows, points_of
from volumes.compiling import each, in_threads, inlined, kernel, shares, uncompiled
from volumes.geometry.transforms import measured_from
from volumes.geometry.vectors import Homogeneous, Vector, dot, minus, plus, point, scaled, towards

_FACES_PER_THREAD = 30_000  # for fewer, waking a thread costs more than it saves
_TRIANGLES_PER_THREAD = 8_000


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
    outlines: Outlines | None = None  # what they were made from
    silhouette_seconds: float = 0
    extrusion_seconds: float = 0

    def part(self, part: int, first: int = 0, stop: int = -1) -> Floats:
        """The SIDES, NEAR caps, FAR caps or EDGES of volumes `first` to `stop`."""
        items = self.edges if part == EDGES else self.triangles
        return items[self.starts[part, first] : self.starts[part, stop]]

    def cut_to(self, view: Frustum, light: Floats, size: float) -> "Extrusion":
        """Its parts in view. It must be measured from the view's anchor; the rest is as for `Frustum.cut`."""
        from_eye = self.triangles + self.triangles[..., 3:] * (*(view.anchor - view.eye), 0)
        triangles, sources = view.cut(from_eye, measured_from(view.eye, light), size)
        order = np.argsort(sources, kind="stable")
        starts = np.vstack([np.searchsorted(sources[order], self.starts[:EDGES]), self.starts[EDGES]])
        return replace(self, triangles=triangles[order].astype(np.float32), starts=starts)


class _Output(NamedTuple):
    triangles: Floats
    edges: Floats
    starts: Ints


def extrude_all(
    placement: RowPlacement, plan: VolumePlan, light: Floats, origin: Floats, *, tuned: bool = True
) -> Extrusion:
    """The planned volumes, in the world less `origin`. If not `tuned`, NumPy gives the same triangles."""
    if not (count := len(plan.rows)):
        none = np.empty((0, 3, 4), np.float32), np.empty((0, 2, 3), np.float32)
        return Extrusion(*none, np.zeros((4, 1), np.int64), np.empty(0, np.int64))
    began, rows = perf_counter(), placement.packed
    find = find_outlines if tuned else uncompiled(find_outlines)
    faces = int(placement.table.face_counts[plan.rows].sum()) // count
    parts = shares(count, least=_FACES_PER_THREAD // (faces + 100))
    measures = Measures(*(np.empty(shape, np.int64) for shape in ((3, count), (4, count), count, count)))
    lists = in_threads(lambda part: find(rows, light, plan, part.start, part.stop, measures), parts)
    for part, earlier in zip(parts[1:], lists, strict=False):
        measures.firsts[:, part.start :] += len(earlier)
    triples = np.concatenate(lists) if len(lists) > 1 else lists[0]
    outlines, seconds = Outlines(triples, measures, placement.local_bounds[plan.rows]), perf_counter() - began
    return replace(
        extrude_outlines(placement, plan, outlines, light, origin, tuned=tuned), silhouette_seconds=seconds
    )


def extrude_outlines(
    placement: RowPlacement,
    plan: VolumePlan,
    outlines: Outlines,
    light: Floats,
    origin: Floats,
    *,
    tuned: bool = True,
) -> Extrusion:
    """As `extrude_all`, from outlines that have been found already."""
    began, write, rows = perf_counter(), _write if tuned else uncompiled(_write), placement.packed
    starts = _starts(plan, outlines.measures, tuple(light.tolist()))
    dtype = "float64" if plan.in_float64.any() else "float32"
    triangles, edges = np.empty((starts[FAR, -1], 3, 4), dtype), np.empty((starts[EDGES, -1], 2, 3), dtype)
    out, count = _Output(triangles, edges, starts), len(plan.rows)
    in_threads(
        lambda part: write(rows, light, origin, plan, part.start, part.stop, outlines, out),
        shares(count, least=_TRIANGLES_PER_THREAD * count // (len(triangles) + 1)),
    )
    return Extrusion(*out, outlines.measures.layers, outlines, 0, perf_counter() - began)


def _starts(plan: VolumePlan, measures: Measures, light: Homogeneous) -> Ints:
    """A side is one triangle or two, and a fan has one for each side."""
    sizes, sides = measures.lengths.copy(), measures.lengths[SIDES]
    sizes[SIDES] *= 2 - meets_at_a_point(cast(int, plan.ends.kinds), light)
    for part, caps in (NEAR, plan.near_caps), (FAR, measures.far_caps):
        sizes[part] = np.where(caps == Cap.FAN.value, sides, sizes[part] * (caps != Cap.NONE.value))
    return starts_of(sizes)


def starts_of(sizes: Ints) -> Ints:
    """`Extrusion.starts`, from the (4, n) sizes of the parts."""
    starts = np.zeros((4, sizes.shape[1] + 1), np.int64)
    sizes.cumsum(axis=1, out=starts[:, 1:])
    starts[NEAR] += starts[SIDES, -1]
    starts[FAR] += starts[NEAR, -1]
    return starts


class Placing(NamedTuple):
    """How one caster's vertices get to where its volume starts."""

    x: Vector  # the first three rows of its transform
    y: Vector
    z: Vector
    shift: Vector  # its transform's last column, less the origin
    light: Homogeneous  # less the origin
    offset: float


@inlined
def placing_of(matrix: Floats, light: Floats, origin: Vector, offset: float) -> Placing:
    x, y, z = towards((light[0], light[1], light[2], light[3]), origin)
    shift = minus((matrix[0, 3], matrix[1, 3], matrix[2, 3]), origin)
    return Placing(point(matrix, 0), point(matrix, 1), point(matrix, 2), shift, (x, y, z, light[3]), offset)


@inlined
def placed(placing: Placing, vertex: Vector) -> Vector:
    """In the world less the origin, and then moved by the offset away from the light."""
    world = plus((dot(placing.x, vertex), dot(placing.y, vertex), dot(placing.z, vertex)), placing.shift)
    if placing.offset:
        to_light = towards(placing.light, world)
        return minus(world, scaled(to_light, steps_for(placing.offset, to_light)))
    return world


@kernel(small=math.inf)
def _write(
    rows: Rows,
    world_light: Floats,
    world_origin: Floats,
    plan: VolumePlan,
    first: int,
    stop: int,
    outlines: Outlines,
    out: _Output,
) -> None:
    """Fills `out` for volumes `first` to `stop`."""
    origin = world_origin[0], world_origin[1], world_origin[2]
    (triangles, segments, starts), (triples, measures, boxes) = out, outlines
    for i in range(first, stop):
        row = plan.rows[i]
        points, flip = points_of(rows, row), rows.mirrored[row]  # a mirror turns a volume inside out
        placing = placing_of(rows.transforms[row], world_light, origin, plan.offsets[i])
        light, end = placing.light, far_end_of(plan.ends, i, origin)
        first_side, near, far, edge = starts[SIDES, i], starts[NEAR, i], starts[FAR, i], starts[EDGES, i]
        near_fan, far_fan = plan.near_caps[i] == Cap.FAN, measures.far_caps[i] == Cap.FAN

        # The fans meet at the caster's centre, and at the far end's apex.
        box = boxes[i]
        centre = placed(placing, scaled(plus(point(box, 0), point(box, 1)), 0.5))
        top = apex(end, centre, light)

        # Each silhouette edge is swept into a side, and gives one triangle to each fan.
        per_side = 1 if meets_at_a_point(end.kind, light) else 2
        triple = measures.firsts[SIDES, i]
        for side in each(measures.lengths[SIDES, i]):
            a = placed(placing, point(points, triples[triple + side, 0]))
            b = placed(placing, point(points, triples[triple + side, 1]))
            far_a, far_b = swept(end, a, light), swept(end, b, light)
            number = unsigned(edge + triples[triple + side, 2])
            for k in range(3):
                segments[number, 0, k], segments[number, 1, k] = a[k], b[k]
            _put(triangles, first_side + per_side * side, _near(b), _near(a), far_a, flip)
            if per_side == 2:
                _put(triangles, first_side + 2 * side + 1, _near(b), far_a, far_b, flip)
            if near_fan:
                _put(triangles, near + side, _near(a), _near(b), _near(centre), flip)
            if far_fan:
                _put(triangles, far + side, far_b, far_a, top, flip)

        # A cap that is no fan is made of the caster's faces: where they are, or swept to the far end.
        for cap, is_fan in (NEAR, near_fan), (FAR, far_fan):
            triple = measures.firsts[cap, i]
            for face in each(0 if is_fan else starts[cap, i + 1] - starts[cap, i]):
                a = placed(placing, point(points, triples[triple + face, 0]))
                b = placed(placing, point(points, triples[triple + face, 1]))
                c = placed(placing, point(points, triples[triple + face, 2]))
                if cap == NEAR:
                    _put(triangles, near + face, _near(a), _near(b), _near(c), flip)
                else:
                    far_a, far_b, far_c = swept(end, a, light), swept(end, b, light), swept(end, c, light)
                    _put(triangles, far + face, far_a, far_b, far_c, flip)


@inlined
def _near(vertex: Vector) -> Homogeneous:
    return vertex[0], vertex[1], vertex[2], 1.0


@inlined
def _put(triangles: Floats, index: int, a: Homogeneous, b: Homogeneous, c: Homogeneous, flip: bool) -> None:
    row, (first, last) = unsigned(index), (c, a) if flip else (a, c)
    for k in range(4):
        triangles[row, 0, k], triangles[row, 1, k], triangles[row, 2, k] = first[k], b[k], last[k]
