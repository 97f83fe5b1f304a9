"""Lights that carry a picture. They cast shadows as the plain lights do."""

import math

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.arguments import DIRECTION, NOT_NEGATIVE, VECTOR, VectorField, vector
from volumes.arrays import Floats
from volumes.geometry.transforms import looking_along
from volumes.scene.camera import WIDEST_FOV
from volumes.scene.lights import DirectionalLight, PointLight, RectLight
from volumes.scene.textures import CubeMap, Texture

_WINDOW = [
    arguments.array((4,)),
    arguments.requiring(lambda window: all(window[:2] != window[2:]), "of some width and height"),
]


@define(eq=False)
class Projector(PointLight):
    """A slide projector, which throws `texture` along `direction` with its top towards `up`.

    `fov` degrees span the picture's shorter side. It shows from `near` to `far`.
    """

    direction: VectorField = field(converter=vector, validator=DIRECTION)
    texture: Texture = field(validator=arguments.instance(Texture))
    up: VectorField = field(default=(0, 1, 0), kw_only=True, converter=vector, validator=DIRECTION)
    fov: float = field(default=45, kw_only=True, validator=arguments.positive_up_to(WIDEST_FOV))
    near: float = field(default=0, kw_only=True, validator=NOT_NEGATIVE)
    far: float = field(default=math.inf, kw_only=True, validator=arguments.DISTANCE)


@define(eq=False)
class ParallelProjector(DirectionalLight):
    """A `texture` carried by parallel light along `direction`, with its top towards `up`.

    It fills the `window` (left, bottom, right, top) around `position`, and shows from `near` to `far` in
    front of that. Nothing behind the window blocks it.
    """

    position: VectorField = field(converter=vector, validator=VECTOR)
    direction: VectorField = field(converter=vector, validator=DIRECTION)
    texture: Texture = field(validator=arguments.instance(Texture))
    up: VectorField = field(default=(0, 1, 0), kw_only=True, converter=vector, validator=DIRECTION)
    window: VectorField = field(default=(-1, -1, 1, 1), kw_only=True, converter=vector, validator=_WINDOW)
    near: float = field(default=0, kw_only=True, validator=NOT_NEGATIVE)
    far: float = field(default=math.inf, kw_only=True, validator=arguments.DISTANCE)


@define(eq=False)
class PointProjector(PointLight):
    """A cube `texture` thrown all round: its front along `direction`, and its top towards `up`."""

    texture: CubeMap = field(validator=arguments.instance(CubeMap))
    direction: VectorField = field(default=(0, 0, -1), kw_only=True, converter=vector, validator=DIRECTION)
    up: VectorField = field(default=(0, 1, 0), kw_only=True, converter=vector, validator=DIRECTION)


def to_own_frame(light: Projector | ParallelProjector | PointProjector | RectLight, origin: Floats) -> Floats:
    """The 4x4 matrix from positions that are measured from `origin`, to the light's right, up and back."""
    matrix = np.eye(4)
    matrix[:3, :3] = looking_along(light.direction, light.up)
    matrix[:3, 3] = matrix[:3, :3] @ (origin - light.position)
    return matrix


def half_picture(projector: Projector) -> Floats:
    """Half the width and height of the picture that it throws at depth 1."""
    sides = np.array(projector.texture.image.shape[1::-1])
    half: Floats = math.tan(math.radians(projector.fov) / 2) * sides / sides.min()
    return half
