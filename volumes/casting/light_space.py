"""Points as a light sees them. A sun has one view, and a lamp has one for each face of a cube."""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float64s, Floats
from volumes.compiling import inlined
from volumes.geometry.transforms import looking_along
from volumes.geometry.vectors import Homogeneous, Matrix, Vector, minus, times, xyz


class LightSpace(NamedTuple):
    """Coordinates (x, y, z) in which the light shines along z. A lamp is at their origin."""

    axes: Matrix
    origin: Vector
    is_lamp: bool


def light_space(light: Floats, centre: Floats) -> LightSpace:
    """The space of a homogeneous light. A lamp looks at `centre`, so most points there need only face 0."""
    ahead, is_lamp = light[3] * centre - light[:3], bool(light[3])
    axes = looking_along(ahead if ahead.any() else np.ones(3)) * [[1], [-1], [-1]]
    return LightSpace(_matrix(axes), tuple((light[:3] if is_lamp else centre).tolist()), is_lamp)


def face_space(space: LightSpace, face: int) -> LightSpace:
    """The same space, turned to look through one `cube_face`."""
    turned = np.roll(space.axes, face // 2, axis=0) * ([[1], [-1], [-1]] if face % 2 else 1)
    return space._replace(axes=_matrix(turned))


def face_windows(space: LightSpace, points: Floats) -> Float64s:
    """The window of the points, for each cube face of a lamp, or for a sun's one view."""
    faces = range(6 if space.is_lamp else 1)
    return np.array([_window_of(face_space(space, face), points) for face in faces])


def _window_of(space: LightSpace, points: Floats) -> Homogeneous:
    """The least and greatest u, and then v, that the hull of (..., 3) points can shadow."""
    place = in_light_space(space, xyz(points))
    if space.is_lamp and np.min(place[2]) <= 0:
        return -math.inf, math.inf, -math.inf, math.inf
    u, v, _ = projected(space, place)
    pad = 1e-6 * (np.ptp(u) + np.ptp(v))  # for rounding
    return float(np.min(u) - pad), float(np.max(u) + pad), float(np.min(v) - pad), float(np.max(v) + pad)


@inlined
def in_light_space(space: LightSpace, place: Vector) -> Vector:
    return times(space.axes, minus(place, space.origin))


@inlined
def projected(space: LightSpace, place: Vector) -> Vector:
    """(u, v, q) from (x, y, z). A plane stays a plane, since for a lamp q is 1 / z."""
    if not space.is_lamp:
        return place
    q = 1 / place[2]
    return place[0] * q, place[1] * q, q


@inlined
def cube_face(space: LightSpace, place: Vector) -> tuple[int, Vector]:
    """The face that a place in light space is seen through, and the place in that face's space.

    0 and 1 are the faces along +z and -z, 2 and 3 along y, and 4 and 5 along x.
    """
    x, y, z = place
    face = 0
    if space.is_lamp & (abs(z) < max(abs(x), abs(y))):
        face, x, y, z = (2, z, x, y) if abs(y) >= abs(x) else (4, y, z, x)
    behind = space.is_lamp & (z < 0)
    return face + behind, ((x, -y, -z) if behind else (x, y, z))


def _matrix(rows: Floats) -> Matrix:
    x, y, z = map(tuple, rows.tolist())
    return x, y, z
