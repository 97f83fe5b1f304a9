"""Where a shadow volume ends. Everything that differs between the kinds of far end is in this file.

To add a kind, give it a name in `Kind`, and a case in `far_ends`, `swept`, `far_cap` and `apex`. The NumPy
definition and the kernels both call those, so they need no change.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.table import RowPlacement, Rows, row_of
from volumes.compiling import inlined, kernel
from volumes.geometry.aabb import EVERYWHERE
from volumes.geometry.vectors import Homogeneous, Vector, dot, minus, plus, point, scaled, towards

SPIKE_SIZES = 3.0  # a spike's usual length, in longest sides of its caster
LAMP_CLEARANCE = 1e-3  # how far past the lamp a spike's caster must begin, as a share of where it ends
LEAST_SLOPE = 0.02  # a ray that heads for a plane at less than this angle would run too far to reach it


class Kind(IntEnum):
    INFINITE = 0
    FINITE = 1  # each vertex is swept the same `length`
    SPIKE = 2  # swept to a `plane` just past the caster, and from there tapered to a `tip`
    CLAMPED = 3  # an infinite volume, cut off at a `plane` past which it could darken nothing


class Cap(IntEnum):
    """What a cap is made of."""

    NONE = 0
    FACES = 1  # the faces that bound the silhouette
    BACK_FACES = 2  # the same, but a solid gives its unlit half: its shadow is measured from there
    FAN = 3  # one triangle for each silhouette edge, all meeting at one point


class FarEnd(NamedTuple):
    """The far end of one volume. Each `Kind` uses only the fields that its comment names."""

    kind: int
    length: float
    plane: Homogeneous  # positive towards the light
    tip: Vector


class FarEnds(NamedTuple):
    """The far ends of many volumes, in the world."""

    kinds: Ints
    lengths: Floats
    planes: Floats
    tips: Floats
    shadows: Floats  # an AABB around what each volume can darken; it is infinite if nothing is known

    def only(self, chosen: Bools | Ints) -> "FarEnds":
        return FarEnds._make(column[chosen] for column in self)


class ReceiverBounds(NamedTuple):
    """All that a light's shadows can fall on: inside this AABB, and within this radius of a lamp."""

    bounds: Floats
    radius: float
    longest: float  # a volume that would be longer than this stays infinite, which float32 draws better


class Axes(NamedTuple):
    """The ray from the light through the centre of each caster's AABB. Depths are measured from there."""

    centres: Floats
    directions: Floats  # of length 1, away from the light
    lasts: Floats  # the depth at which the caster ends
    surround_lamp: Bools  # whether the caster reaches round or behind the lamp

    def points_at(self, depths: Floats) -> Floats:
        return self.centres + depths[:, None] * self.directions

    def planes_at(self, depths: Floats) -> Floats:
        """Perpendicular to the axes, and positive towards the light."""
        return np.column_stack([-self.directions, np.vecdot(self.directions, self.centres) + depths])


def kind_of(length: float | None, spike: bool) -> Kind:
    """What the options of `Stencil`, `Caster.volume` and `CasterBatch.volumes` ask for."""
    return Kind.SPIKE if spike else Kind.INFINITE if length is None else Kind.FINITE


def far_ends(
    kind: Kind,
    length: float | None,
    placement: RowPlacement,
    rows: Ints,
    light: Floats,
    receivers: ReceiverBounds | None = None,
) -> FarEnds:
    """The far ends of these rows' volumes. A row that cannot have this kind gets a simpler one."""
    count, bounds = len(rows), placement.bounds[rows]
    ends = FarEnds(
        kinds=np.full(count, int(kind)),
        lengths=np.full(count, length or 0, float),
        planes=np.zeros((count, 4)),
        tips=np.zeros((count, 3)),
        shadows=np.full((count, 2, 3), EVERYWHERE),
    )
    if kind == Kind.FINITE:
        ends.shadows[:] = _swept_bounds(bounds, light, ends.lengths)
    elif kind == Kind.SPIKE:
        if length is None:  # from the mesh at rest, so that a spike does not change as it turns or bends
            scales = np.linalg.norm(placement.transforms[rows, :3, :3], axis=1)
            sides = scales * np.ptp(placement.table.rest_bounds[rows], axis=1)
            ends.lengths[:] = SPIKE_SIZES * sides.max(axis=1)
        # It tapers from its caster's far side. From the silhouette itself, it would cover lit faces.
        axes = axes_of(placement, rows, light)
        ends.planes[:] = axes.planes_at(axes.lasts)
        ends.tips[:] = axes.points_at(np.maximum(ends.lengths, axes.lasts))
        ends.kinds[axes.surround_lamp] = Kind.FINITE  # those have no far side
        diagonals = np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1)
        ends.shadows[:] = _swept_bounds(bounds, light, ends.lengths + diagonals)
    elif kind == Kind.CLAMPED:
        assert receivers is not None
        _clamp(bounds, light, receivers, ends)
    return ends


def cut_lengths(
    kind: Kind, length: float | None, placement: RowPlacement, rows: Ints, light: Floats
) -> Floats:
    """Where these rows' per-triangle volumes end. Those cannot taper, so a spike is simply cut off."""
    if kind == Kind.INFINITE:
        return np.full(len(rows), np.inf)
    lengths = far_ends(kind, length, placement, rows, light).lengths
    return np.where(lengths > 0, lengths, np.inf)


@inlined
def far_end_of(ends: FarEnds, i: int, origin: Vector) -> FarEnd:
    """Volume i's, measured from `origin`."""
    x, y, z = normal = point(ends.planes, i)
    plane = x, y, z, ends.planes[i, 3] + dot(normal, origin)
    return FarEnd(ends.kinds[i], ends.lengths[i], plane, minus(point(ends.tips, i), origin))


@inlined
def swept(end: FarEnd, vertex: Vector, light: Homogeneous) -> Homogeneous:
    """Where the ray from the light through a vertex leaves the sides of the volume.

    The vertex's x, y and z may be arrays, so do not branch on them.
    """
    away = scaled(towards(light, vertex), -1.0)
    if end.kind == Kind.INFINITE:
        return away[0], away[1], away[2], 0.0  # w = 0: infinitely far in that direction
    if end.kind == Kind.FINITE:
        steps = steps_for(end.length, away)
    else:  # to the plane
        steps = np.maximum((dot(vertex, end.plane[:3]) + end.plane[3]) / -dot(away, end.plane[:3]), 0.0)
    x, y, z = plus(vertex, scaled(away, steps))
    return x, y, z, 1.0


@inlined
def steps_for(length: float, step: Vector) -> float:
    """How many of these steps make up `length`. A vertex that is at the lamp has no step, and stays there."""
    size: float = np.sqrt(dot(step, step))
    return length / (size + (size == 0))


@inlined
def far_cap(kind: int, light: Homogeneous, fan_closes: bool) -> Cap:
    """What closes the far end. `fan_closes` is false if the shadow may lie all round the lamp."""
    if meets_at_a_point(kind, light):
        return Cap.NONE
    if kind == Kind.FINITE:
        return Cap.BACK_FACES
    if kind == Kind.INFINITE and not fan_closes:
        return Cap.FACES
    return Cap.FAN  # on a plane, or at infinity, only the outline of a cap matters


@inlined
def meets_at_a_point(kind: int, light: Homogeneous) -> bool:
    """Parallel rays all end at one point at infinity. Then a side is one triangle, and needs no cap.

    From Python, `kind` may be an array.
    """
    return (kind == Kind.INFINITE.value) & (light[3] == 0)


@inlined
def apex(end: FarEnd, centre: Vector, light: Homogeneous) -> Homogeneous:
    """Where the triangles of a far cap's fan meet, for a caster with this centre."""
    if end.kind == Kind.SPIKE:
        return end.tip[0], end.tip[1], end.tip[2], 1.0
    return swept(end, centre, light)


def _swept_bounds(bounds: Floats, light: Floats, lengths: Floats) -> Floats:
    """Boxes that hold each box as it moves its length away from the light."""
    away = light[3] * bounds - light[:3]
    nearest = np.linalg.norm(np.clip(0, away[:, 0], away[:, 1]), axis=1)
    directions = away / np.maximum(nearest, 1e-200)[:, None, None]
    grown: Floats = bounds + lengths[:, None, None] * np.clip(directions, [[-1], [0]], [[0], [1]])
    return grown


def axes_of(placement: RowPlacement, rows: Ints, light: Floats) -> Axes:
    count = len(rows)
    axes = Axes(np.empty((count, 3)), np.empty((count, 3)), np.empty(count), np.empty(count, bool))
    if count:
        _find_axes(placement.packed, rows, (light[0], light[1], light[2], light[3]), axes)
    return axes


@kernel(small=math.inf)
def _find_axes(rows: Rows, chosen: Ints, light: Homogeneous, axes: Axes) -> None:
    for i in range(len(chosen)):
        caster, matrix = row_of(rows, chosen[i]), rows.transforms[chosen[i]]
        points, used = caster.points, caster.used
        # Each row of the transform is one of the world's axes, in the caster's own space.
        x, y, z = point(matrix, 0), point(matrix, 1), point(matrix, 2)
        middle = _middle(points, used, x), _middle(points, used, y), _middle(points, used, z)
        centre = plus(middle, (matrix[0, 3], matrix[1, 3], matrix[2, 3]))
        to_light = towards(light, centre)
        axis = scaled(to_light, -steps_for(1.0, to_light))
        # The depths at which the caster begins and ends.
        own_axis = plus(plus(scaled(x, axis[0]), scaled(y, axis[1])), scaled(z, axis[2]))
        least, most = _extent(points, used, own_axis)
        first, last, distance = least - dot(axis, middle), most - dot(axis, middle), -dot(axis, to_light)
        for k in range(3):
            axes.centres[i, k], axes.directions[i, k] = centre[k], axis[k]
        axes.lasts[i] = last
        axes.surround_lamp[i] = light[3] != 0 and distance + first <= LAMP_CLEARANCE * (distance + last)


@inlined
def _middle(points: Floats, used: Ints, direction: Vector) -> float:
    least, most = _extent(points, used, direction)
    return (least + most) / 2


def _extent_by_definition(points: Floats, used: Ints, direction: Vector) -> tuple[float, float]:
    heights = (points[used] * direction).sum(axis=1)
    return heights.min(), heights.max()


@kernel(definition=_extent_by_definition)
def _extent(points: Floats, used: Ints, direction: Vector) -> tuple[float, float]:
    least, most = np.inf, -np.inf
    for vertex in used:
        height = dot(point(points, vertex), direction)
        least, most = min(least, height), max(most, height)
    return least, most


@kernel(small=8000)
def _clamp(bounds: Floats, light: Floats, receivers: ReceiverBounds, ends: FarEnds) -> None:
    """Stops each box's volume at whichever of seven planes, all past the receivers, is the nearest."""
    corners, rays, plane = np.empty((8, 3)), np.empty((8, 3)), np.empty(4)
    for box in range(len(bounds)):
        # The rays from the light through the box's corners, and the axis that runs between them.
        for corner in range(8):
            for k in range(3):
                corners[corner, k] = bounds[box, corner >> k & 1, k]
                rays[corner, k] = light[3] * corners[corner, k] - light[k]
        axis = plus(point(rays, 0), point(rays, 7))
        axis = scaled(axis, steps_for(1.0, axis))
        for corner in range(8):
            to_unit = steps_for(1.0, point(rays, corner))
            for k in range(3):
                rays[corner, k] *= to_unit

        # Try the six sides of the receivers' box, and a plane across the axis.
        shortest = receivers.longest
        for side in range(7):
            plane[3] = 0
            for k in range(3):
                plane[k] = -axis[k] if side == 6 else (1 - 2 * (side % 2)) * (k == side // 2)
                plane[3] -= min(plane[k] * receivers.bounds[0, k], plane[k] * receivers.bounds[1, k])
            normal = plane[0], plane[1], plane[2]
            if side == 6:
                plane[3] = min(plane[3], receivers.radius - dot(normal, (light[0], light[1], light[2])))
            longest = 0.0  # of the rays to the plane
            for corner in range(8):
                slope = -dot(normal, point(rays, corner))
                height = dot(normal, point(corners, corner)) + plane[3]
                longest = max(longest, height / slope if slope > LEAST_SLOPE else np.inf)
            if longest < shortest:
                shortest = longest
                for k in range(4):
                    ends.planes[box, k] = plane[k]

        # The shadow lies between the box and where its corners' rays meet the plane.
        if shortest == receivers.longest:
            ends.kinds[box] = Kind.INFINITE
        normal = point(ends.planes, box)
        for k in range(3):
            low, high = bounds[box, 0, k], bounds[box, 1, k]
            for corner in range(8):
                height = dot(normal, point(corners, corner)) + ends.planes[box, 3]
                distance = max(height / -dot(normal, point(rays, corner)), 0.0)
                end = corners[corner, k] + distance * rays[corner, k]
                low, high = min(low, end), max(high, end)
            if shortest == receivers.longest:
                low, high = receivers.bounds[0, k], receivers.bounds[1, k]
            ends.shadows[box, 0, k], ends.shadows[box, 1, k] = low, high
