"""The pixels of a G-buffer, and how each becomes a view sample that is clear of the driver's rounding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float32s, Float64s, Ints, UInt16s, double, signed, unsigned
from volumes.compiling import inlined
from volumes.geometry.vectors import SKEW, Homogeneous, Vector, dot, minus, plus, scaled, towards

# The driver's points may lie just under their surface, most of all on long thin triangles. So each has a
# lift: a step along its normal. A point that is lifted too far sees past the small faces around it.
LIFT = 3e-3  # of the size of a typical face of its mesh
MOST_LIFT = 0.05  # of a pixel's width
POINT_ERROR = 4e-6  # of its distance from the eye: every point is lifted this much at once
# In a corner, a point of one wall may lie just behind the other wall. So it steps back towards the eye, by
# the depth buffer's error, or by this share of a pixel's width if that is more.
LEAST_STEP = 1 / 128
NORMAL_SCALE = 32767.0  # each part of a normal is stored as 1 plus itself, times this. So 0 stays exact.


class Fragments(NamedTuple):
    """A fragment for each pixel, bottom row first. Instances count from 1, and 0 means no surface."""

    places: Float32s  # four numbers each: the point, measured from the eye, and its instance
    normals: UInt16s  # four numbers each: the flat normal of the side that is seen, and a spare
    size: tuple[int, int]  # columns and lines
    lifts: Float64s  # for each instance
    eye: Vector
    viewer: Homogeneous  # measured from the eye. Its w is 1 for a perspective view, and else 0.
    pixel_width: float  # at a distance of 1
    depth_step: float  # the depth buffer's error, at a distance of 1


def joined(lists: Sequence[Fragments]) -> Fragments:
    """Several lists of fragments from one view, as a single line of pixels."""
    places, normals = (np.concatenate(arrays) for arrays in zip(*(each[:2] for each in lists), strict=True))
    return lists[0]._replace(places=places, normals=normals, size=(len(places) // 4, 1))


def picked(fragments: Fragments, numbers: Ints) -> Fragments:
    """The fragments with these `numbers`, as a single line of pixels."""
    places = fragments.places.reshape(-1, 4).take(numbers, axis=0).ravel()
    normals = fragments.normals.reshape(-1, 4).take(numbers, axis=0).ravel()
    return fragments._replace(places=places, normals=normals, size=(len(numbers), 1))


@inlined
def _three_of(numbers: Float32s | UInt16s, i: int) -> Vector:
    """The arrays are flat, so that the compiler knows the step, and reads several fragments at once."""
    x = 4 * signed(i)
    return double(numbers[unsigned(x)]), double(numbers[unsigned(x + 1)]), double(numbers[unsigned(x + 2)])


@inlined
def drawn_point(fragments: Fragments, i: int) -> Vector:
    """Measured from the eye, as the driver found it."""
    return _three_of(fragments.places, i)


@inlined
def normal_of(fragments: Fragments, i: int) -> Vector:
    return scaled(
        minus(_three_of(fragments.normals, i), (NORMAL_SCALE, NORMAL_SCALE, NORMAL_SCALE)), 1 / NORMAL_SCALE
    )


@inlined
def instance_of(fragments: Fragments, i: int) -> int:
    return signed(fragments.places[unsigned(4 * signed(i) + 3)])


@inlined
def sample_point(fragments: Fragments, i: int) -> Vector:
    """Measured from the eye."""
    place, width = drawn_point(fragments, i), fragments.pixel_width
    distance = np.sqrt(dot(place, place))
    # In perspective, the way to the viewer grows with the distance, just as a pixel's width does.
    step = fragments.depth_step * (distance if fragments.viewer[3] else 1.0)
    step = np.minimum(np.maximum(step, LEAST_STEP * width), MOST_LIFT * width)
    off = scaled(plus(normal_of(fragments, i), scaled(SKEW, 1 / 16)), POINT_ERROR * distance)
    return plus(plus(place, scaled(towards(fragments.viewer, place), step)), off)


@inlined
def most_lift(fragments: Fragments, i: int) -> float:
    place = drawn_point(fragments, i)
    distance: float = np.sqrt(dot(place, place))
    return MOST_LIFT * fragments.pixel_width * (distance if fragments.viewer[3] else 1.0)


@inlined
def sample_lift(fragments: Fragments, i: int) -> float:
    lift: float = np.minimum(fragments.lifts[instance_of(fragments, i)], most_lift(fragments, i))
    return lift
