"""Where a triangle meets a plane, or more generally where a value given at its corners is zero."""

import math

from volumes.compiling import inlined
from volumes.geometry.vectors import Vector, dot


@inlined
def section(a: Vector, b: Vector, c: Vector, u: float, v: float, w: float) -> tuple[bool, Vector, Vector]:
    """Whether a triangle whose corners are `u`, `v` and `w` from a plane meets it in a segment; its ends."""
    found, first, second = 0, a, a
    for start, end, at_start, at_end in (a, b, u, v), (b, c, v, w), (c, a, w, u):
        if at_start == 0 or at_start * at_end < 0:
            found, first = found + 1, second
            second = between(start, end, at_start / (at_start - at_end)) if at_start else start
    return found == 2, first, second


@inlined
def snapped(distance: float, margin: float) -> float:
    return distance if abs(distance) > margin else 0.0


@inlined
def between(a: Vector, b: Vector, share: float) -> Vector:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@inlined
def unit(a: Vector) -> Vector:
    length = math.sqrt(dot(a, a))
    return a[0] / length, a[1] / length, a[2] / length
