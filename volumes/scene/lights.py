"""Lights. Each has a centre, one homogeneous point, which for a directional light lies at infinity.

A light may also have a size. Hard shadows are cast from its centre, and soft ones from all of it.
"""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from attrs import define, field
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import (
    COLOR,
    DIRECTION,
    FRACTION,
    NOT_NEGATIVE,
    VECTOR,
    Converted,
    TripleField,
    VectorField,
    triple,
    vector,
)
from volumes.arrays import Floats, VectorLike
from volumes.scene.objects import Object

# Many lights may share one long list, so its items are checked only when a frame needs them.
_OBJECTS = arguments.requiring(lambda value: isinstance(value, Collection), "a list of Object, or None")
_SIDES = arguments.requiring(
    lambda size: len(size) == 2 and min(size) >= 0 and math.isfinite(sum(size)), "two numbers, 0 or more"
)
_NOT_A_BALL = arguments.requiring(lambda radius: radius == 0, "0, since a panel has a size instead")


@define(eq=False, kw_only=True)
class Light:
    """What all lights share.

    While it is `on`, it gives `intensity` times its linear `color`. `ambient` is the share that also arrives
    from all around, unshadowed. With `shadows` off nothing blocks it, and otherwise a shadow takes away
    `shadow_intensity` of it. With `objects`, it reaches only those, and only they block it.
    Its light in haze is multiplied by `haze_intensity`, and with `objects` it stays in the box around them.

    If it `follows_camera`, its position and directions are in the camera's frame: x is right, y is up, and -z
    is ahead. A spot light that follows the camera is a torch.
    """

    color: TripleField = field(default=(1.0, 1.0, 1.0), converter=triple, validator=COLOR)
    intensity: float = field(default=1, validator=NOT_NEGATIVE)
    ambient: float = field(default=0, validator=NOT_NEGATIVE)
    on: bool = True
    shadows: bool = True
    shadow_intensity: float = field(default=1, validator=FRACTION)
    haze_intensity: float = field(default=1, validator=NOT_NEGATIVE)
    objects: Collection[Object] | None = field(default=None, repr=False, validator=_OBJECTS)
    follows_camera: bool = False

    @property
    def homogeneous(self) -> Floats:
        """(x, y, z, 1) for a lamp; for a distant light, the unit vector towards it with w = 0."""
        raise NotImplementedError


@define(eq=False)
class DirectionalLight(Light):
    """Distant light that travels along `direction`, from a disc in the sky `source_angle` degrees across."""

    direction: VectorField = field(converter=vector, validator=DIRECTION)
    source_angle: float = field(default=0, kw_only=True, validator=arguments.between(0, 120))

    @property
    def homogeneous(self) -> Floats:
        """The unit vector towards the light, with w = 0."""
        return np.array([*(-self.direction / math.hypot(*self.direction)), 0.0])


@define(eq=False)
class PointLight(Light):
    """A lamp at `position` that reaches `radius`. With a `source_radius`, it is a glowing ball.

    At distance d it is divided by max(1, `attenuation` . (1, d, d^2)).
    """

    position: VectorField = field(converter=vector, validator=VECTOR)
    radius: float = field(default=math.inf, kw_only=True, validator=arguments.DISTANCE)
    attenuation: TripleField = field(default=(1.0, 0.0, 0.0), kw_only=True, converter=triple, validator=COLOR)
    source_radius: float = field(default=0, kw_only=True, validator=NOT_NEGATIVE)

    @property
    def homogeneous(self) -> Floats:
        """The position, with w = 1."""
        return np.array([*self.position.tolist(), 1.0])


@define(eq=False)
class SpotLight(PointLight):
    """A lamp that shines in a cone about `direction`.

    It is at full strength out to `beam` degrees from that axis, and ends at `angle`.
    By default `beam` is four fifths of `angle`.
    """

    direction: VectorField = field(converter=vector, validator=DIRECTION)
    angle: float = field(default=30, validator=arguments.positive_up_to(90))
    beam: float | None = field(default=None, kw_only=True, validator=optional(arguments.between(0, 90)))


@define(eq=False)
class RectLight(PointLight):
    """A glowing panel of `size` (width, height), with its centre at `position` and its top towards `up`.

    It faces along `direction`, and sends no light behind it.
    """

    direction: VectorField = field(converter=vector, validator=DIRECTION)
    size: Converted[tuple[float, float], VectorLike] = field(
        default=(1.0, 1.0), converter=triple, validator=_SIDES
    )
    up: VectorField = field(default=(0, 1, 0), converter=vector, validator=DIRECTION)
    source_radius: float = field(default=0, init=False, repr=False, validator=_NOT_A_BALL)


@define(eq=False, kw_only=True)
class Headlight(DirectionalLight):
    """A directional light that follows the camera. It casts no `shadows` unless asked to."""

    direction: VectorField = field(default=(0, 0, -1), converter=vector, validator=DIRECTION)
    shadows: bool = False
    follows_camera: bool = True


def torch(eye_height: float = 1.6) -> SpotLight:
    """A torch for a person of this size. It is held low and to the right: from the eye, no shadow shows.

    It is also held back, so that its spot stays in view on a wall that is close.
    """
    hand, aim = eye_height * np.array([(0.1, -0.08, 0.08), (0, 0, -3)])
    falloff = 1, 0, 0.25 / eye_height**2
    shine: dict[str, Any] = {"color": (1, 0.95, 0.85), "intensity": 1.5, "attenuation": falloff}
    return SpotLight(hand, aim - hand, 30, beam=14, follows_camera=True, **shine)


def is_torch(light: Light) -> bool:
    return light.follows_camera and isinstance(light, SpotLight)


def beam_of(spot: SpotLight) -> float:
    return 0.8 * spot.angle if spot.beam is None else spot.beam


def has_size(light: Light) -> bool:
    if isinstance(light, RectLight):
        return any(light.size)
    if isinstance(light, PointLight):
        return light.source_radius > 0
    return isinstance(light, DirectionalLight) and light.source_angle > 0
