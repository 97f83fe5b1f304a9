"""The light that haze sends along a ray to the eye: the integral of density * exp(-density * t) * light(t).

A lamp's falloff and cone leave it no closed form. But it is smooth between the places where a ray enters or
leaves a shadow, a cone or a radius, and those are known. So a Gauss rule on each piece gets it within a
small part of one level of the picture. emission.glsl has the same formulas, for surfaces.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float32s, Floats
from volumes.casting.haze.rays import END, START, Rays, Spans, ray_of, share_of, where_positive
from volumes.compiling import borrowing, inlined
from volumes.geometry.transforms import measured_from, unit
from volumes.geometry.vectors import Vector, cross, dot, minus, plus, point, scaled
from volumes.scene.lights import Light, PointLight, SpotLight, beam_of

FADED = 14.0  # density times distance. Less than a millionth of the light comes from farther away.
GAUSS = math.sqrt(3 / 5) / 2  # the outer two of the rule's three points, from the middle of a piece
# A piece is at most so long, for the light to change gently over it:
LONGEST_IN_HAZE = 2.0  # density times distance
LONGEST_BY_LAMP = 0.6  # of the distance to the lamp
LONGEST_IN_CONE = 0.35  # of a spot's angle. Or as much as the angle of its beam, if that is more.
SHORT = 0.06  # of the longest. For a shorter piece, its middle is enough.


class Glow(NamedTuple):
    """A light of intensity 1, in haze."""

    density: float
    position: Vector = (0.0, 0.0, 0.0)
    radius: float = math.inf
    attenuation: Vector = (1.0, 0.0, 0.0)
    full: float = 0.0  # the distance up to which the attenuation is under 1, and so does not count
    halved: float = math.inf  # the distance at which half of the light is left
    axis: Vector = (0.0, 0.0, 1.0)
    beam: float = math.pi
    angle: float = math.pi


def glow_of(light: Light, position: Floats, eye: Floats, density: float) -> Glow:
    """`position` is the light's homogeneous one in the world."""
    glow = Glow(float(density))
    if isinstance(light, PointLight):
        x, y, z, _ = measured_from(eye, position).tolist()
        constant, linear, square = map(float, light.attenuation)

        def distance_of(divisor: float) -> float:
            rest = max(divisor - constant, 0.0)
            if not (linear or square):
                return math.inf
            return rest and 2 * rest / (linear + math.sqrt(linear**2 + 4 * square * rest))

        glow = glow._replace(
            position=(x, y, z),
            radius=float(light.radius),
            attenuation=(constant, linear, square),
            full=distance_of(1),
            halved=distance_of(2 * max(constant, 1)),
        )
    if isinstance(light, SpotLight):
        x, y, z = unit(light.direction).tolist()
        beam, angle = math.radians(min(beam_of(light), light.angle)), math.radians(light.angle)
        glow = glow._replace(axis=(x, y, z), beam=beam, angle=angle)
    return glow


@borrowing
def cut_to_light(glow: Glow, planes: Floats, rays: Rays) -> None:
    """Narrows each ray to the light's radius and cone, and to the positive side of (k, 4) `planes`."""
    cosine = math.cos(glow.angle)
    for ray in range(len(rays.ends)):
        origin, step = ray_of(rays, ray)
        start, end = (
            rays.starts[ray],
            min(rays.ends[ray], FADED / (glow.density * math.sqrt(dot(step, step)))),
        )
        for plane in range(len(planes)):
            normal = point(planes, plane)
            start, end = where_positive(dot(normal, origin) + planes[plane, 3], dot(normal, step), start, end)
        start, end = _in_ball(minus(origin, glow.position), step, glow.radius, start, end)
        if glow.angle < math.pi and start < end:
            start, end = _in_cone(minus(origin, glow.position), step, glow.axis, cosine, start, end)
        rays.starts[ray], rays.ends[ray] = start, end


@borrowing
def integrate(glow: Glow, rays: Rays, spans: Spans, out: Float32s) -> None:
    """Gives `out` the red, green and blue of each ray."""
    beam_cosine = math.cos(glow.beam)
    for ray in range(len(rays.ends)):
        total = 0.0, 0.0, 0.0
        if spans.starts[ray] < spans.starts[ray + 1]:
            origin, step = ray_of(rays, ray)
            offset, start, end = minus(origin, glow.position), rays.starts[ray], rays.ends[ray]
            at_full = _in_ball(offset, step, glow.full, start, end)
            in_beam = start, end
            if glow.beam < glow.angle:
                in_beam = _in_cone(offset, step, glow.axis, beam_cosine, start, end)
            for span in range(spans.starts[ray], spans.starts[ray + 1]):
                start, end = spans.values[span, START], spans.values[span, END]
                light = _over_span(glow, offset, step, start, end, at_full, in_beam)
                total = plus(total, scaled(share_of(spans.values, span), light))
        out[ray, 0], out[ray, 1], out[ray, 2] = total


@inlined
def _over_span(
    glow: Glow,
    offset: Vector,
    step: Vector,
    start: float,
    end: float,
    at_full: tuple[float, float],
    in_beam: tuple[float, float],
) -> float:
    """The ray's origin is `offset` from the lamp.

    The light has a kink at each end of `at_full` and `in_beam`, where it begins to fall off.
    """
    length, total, least = math.sqrt(dot(step, step)), 0.0, 1e-4 * (end - start)
    density = glow.density * length  # for each unit of depth
    while start < end:
        here, at_edge = plus(offset, scaled(step, start)), not in_beam[0] <= start < in_beam[1]
        longest = LONGEST_IN_HAZE / density + start  # far pieces add little, so they may be longer
        if at_edge or glow.halved < math.inf:
            distance = math.sqrt(dot(here, here))
            longest = min(longest, LONGEST_BY_LAMP * max(distance, 0.0 if at_edge else glow.halved) / length)
        if at_edge:
            swept = cross(here, step)
            # The angle that a unit of depth takes up, as the lamp sees it.
            turning = math.sqrt(dot(swept, swept)) / dot(here, here)
            longest = min(longest, max(LONGEST_IN_CONE * glow.angle, glow.beam) / turning)
        stop = min(end, start + (longest if longest > least else least))
        for kink in at_full + in_beam:
            stop = kink if start < kink < stop else stop

        width, middle = stop - start, (start + stop) / 2
        mean = _arriving(glow, offset, step, density, middle, at_edge)
        if width > SHORT * longest:
            before = _arriving(glow, offset, step, density, middle - GAUSS * width, at_edge)
            after = _arriving(glow, offset, step, density, middle + GAUSS * width, at_edge)
            mean = (8 * mean + 5 * (before + after)) / 18
        total += mean * width
        start = stop if stop > start else end  # a span may be too short to divide
    return density * total


@inlined
def _arriving(glow: Glow, offset: Vector, step: Vector, density: float, depth: float, at_edge: bool) -> float:
    """The share of the light that gets to a point of the ray, and from there to the eye."""
    share = _fading(density * depth)
    if at_edge or glow.halved < math.inf:
        here = plus(offset, scaled(step, depth))
        distance = math.sqrt(dot(here, here))
        if at_edge:
            angle = _angle_of(min(1.0, dot(here, glow.axis) / distance))
            share *= max(0.0, min(1.0, (glow.angle - angle) / (glow.angle - glow.beam)))
        return share / max(dot(glow.attenuation, (1.0, distance, distance * distance)), 1.0)
    return share / max(glow.attenuation[0], 1.0)


@inlined
def _fading(x: float) -> float:
    """exp(-x), as the 16th power of a Taylor series. The library would take several times as long."""
    x *= -1 / 16
    root = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(4):
        root *= root
    return root


@inlined
def _angle_of(cosine: float) -> float:
    """A fit to acos, for angles up to a right angle. It is off by less than a ten-thousandth of the angle."""
    x = 1 - cosine
    return math.sqrt(x) * (1.414155 + x * (0.119626 + x * (0.018479 + x * 0.01846)))


@inlined
def _in_ball(offset: Vector, step: Vector, radius: float, start: float, end: float) -> tuple[float, float]:
    """Narrows a range of depths, as `where_positive` does."""
    if radius == math.inf:
        return start, end
    nearest = -dot(offset, step) / dot(step, step)
    miss = plus(offset, scaled(step, nearest))
    square = (radius * radius - dot(miss, miss)) / dot(step, step)
    if square <= 0:
        return start, -math.inf
    return max(start, nearest - math.sqrt(square)), min(end, nearest + math.sqrt(square))


@inlined
def _in_cone(
    offset: Vector, step: Vector, axis: Vector, cosine: float, start: float, end: float
) -> tuple[float, float]:
    """The same for a cone that is no wider than a half space."""
    height, rise, square = dot(offset, axis), dot(step, axis), cosine * cosine
    start, end = where_positive(height, rise, start, end)
    if cosine < 1e-7:
        return start, end
    # Inside the cone, and inside its mirror image, a t^2 + 2 b t + c is positive.
    a = rise * rise - square * dot(step, step)
    b = height * rise - square * dot(offset, step)
    c = height * height - square * dot(offset, offset)
    if b * b <= a * c:
        return start, end if a > 0 else -math.inf
    q = -b - np.copysign(math.sqrt(b * b - a * c), b)
    first, second = min(q / a, c / q), max(q / a, c / q)
    if a < 0:
        return max(start, first), min(end, second)
    return (max(start, second), end) if rise > 0 else (start, min(end, first))
