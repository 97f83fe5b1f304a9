"""The shape of a light: a panel, a ball, or a sun, which is a ball at infinity.

Every point sees it as a flat square or disc. The functions here take one point inside a kernel, or arrays of
x, y and z from Python.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats
from volumes.casting.contact import ROUNDING, tolerance
from volumes.compiling import inlined
from volumes.geometry.transforms import looking_along
from volumes.geometry.vectors import Homogeneous, Matrix, Vector, cross, dot, plus, scaled, towards
from volumes.scene.lights import DirectionalLight, Light, PointLight, RectLight

_UP = (0.00141421, 1.0, 0.00314159)  # not quite, so that no light on a grid lies straight along it
_NONE = (0.0, 0.0, 0.0)


class Emitter(NamedTuple):
    """A panel has `right` and `up`, from its centre to its sides as seen from in front. Others a `radius`."""

    centre: Homogeneous
    right: Vector = _NONE
    up: Vector = _NONE
    radius: float = 0.0


class LightPlane(NamedTuple):
    """The square or disc that a point sees. Sample (u, v) lies at point + ahead + u right + v up."""

    right: Vector
    up: Vector
    ahead: Vector
    sine: float  # of half the angle that a ball covers; 0 for a panel


def panel_emitter(centre: Floats, axes: Floats, size: tuple[float, float]) -> Emitter:
    """`axes` are the panel's own right, up and back."""
    # It is moved forward by what counts as touching, so that a ceiling which it lies in does not block it.
    side, place = max(size), abs(centre)
    margin = float(tolerance(side + float(abs(axes[2]) @ place), float(place.max()), math.inf, side))
    right, up = axes[:2] * np.maximum(size, ROUNDING * side)[:, None] / 2
    x, y, z = (centre - margin * axes[2]).tolist()
    return Emitter((x, y, z, 1.0), tuple((-right).tolist()), tuple(up.tolist()))


@inlined
def extent(emitter: Emitter, unit: Vector) -> float:
    """How far the light extends from its centre along a `unit` vector."""
    return abs(dot(unit, emitter.right)) + abs(dot(unit, emitter.up)) + emitter.radius


@inlined
def is_behind(emitter: Emitter, point: Vector) -> bool:
    """Whether the point is behind a panel, and so gets none of its light."""
    front = cross(emitter.right, emitter.up)
    return (emitter.radius == 0) & (dot(front, towards(emitter.centre, point)) >= 0)


@inlined
def is_within(emitter: Emitter, point: Vector) -> bool:
    """Whether the point is inside a ball, and so gets all of its light."""
    ahead = towards(emitter.centre, point)
    return dot(ahead, ahead) < emitter.radius**2 * (1 + 1e-9)


@inlined
def seen_from(emitter: Emitter, point: Vector) -> LightPlane:
    """A ball is seen as the disc inside its outline."""
    ahead = towards(emitter.centre, point)
    if emitter.radius == 0:
        return LightPlane(emitter.right, emitter.up, ahead, 0.0 * ahead[0])
    distance = np.sqrt(dot(ahead, ahead))
    sine = emitter.radius / distance
    cosine_squared = 1 - sine * sine
    right = cross(ahead, _UP)
    right = scaled(right, emitter.radius * np.sqrt(cosine_squared / dot(right, right)))
    return LightPlane(right, scaled(cross(right, ahead), 1 / distance), scaled(ahead, cosine_squared), sine)


@inlined
def to_local(plane: LightPlane) -> Matrix:
    """The matrix that turns the ray to sample (u, v) into (u, v, 1)."""
    right, up, ahead, _ = plane
    scale = 1 / dot(cross(right, up), ahead)
    return (
        scaled(cross(up, ahead), scale),
        scaled(cross(ahead, right), scale),
        scaled(cross(right, up), scale),
    )


@inlined
def ray_to(plane: LightPlane, u: float, v: float) -> Vector:
    """From the point to a sample."""
    return plus(plane.ahead, plus(scaled(plane.right, u), scaled(plane.up, v)))


@inlined
def ray_length(emitter: Emitter, sine: float, u: float, v: float) -> float:
    """The share of `ray_to` at which the light's surface is met: a ball bulges out of its disc."""
    length: float = 1 / (1 + sine * np.sqrt(np.maximum(0.0, 1 - u * u - v * v)))
    return length * (1.0 if emitter.centre[3] else np.inf)


def rays_to_samples(emitter: Emitter, plane: LightPlane, u: Any, v: Any) -> Floats:
    """(n, 3), for the `plane` of n points: the way from each to the light's surface, or towards a sun."""
    rays: Floats = np.array(ray_to(plane, u, v)).T
    if emitter.centre[3]:
        rays *= np.asarray(ray_length(emitter, plane.sine, u, v))[:, None]
    return rays


def emitter_of(light: Light, centre: Floats | None = None) -> Emitter:
    """The shape of a light that has a size. Its homogeneous `centre` may have been moved off a surface."""
    x, y, z, w = (light.homogeneous if centre is None else centre).tolist()
    if isinstance(light, RectLight):
        return panel_emitter(np.array([x, y, z]), looking_along(light.direction, light.up), light.size)
    if isinstance(light, PointLight):
        return Emitter((x, y, z, w), radius=float(light.source_radius))
    assert isinstance(light, DirectionalLight)
    return Emitter((x, y, z, w), radius=math.sin(math.radians(light.source_angle / 2)))
