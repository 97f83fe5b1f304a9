"""The point of view."""

import math

import numpy as np
from attrs import define, field
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import DIRECTION, POSITIVE, VECTOR, VectorField, vector
from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.geometry.transforms import looking_along


@define(eq=False)
class Camera:
    """Looks from `eye` at `target`, with a vertical field of `fov` degrees and no far plane.

    `up` says which way is up in the picture, and nothing closer than `near` is seen.
    With a `height`, the camera is orthographic and sees that many units from bottom to top.
    """

    eye: VectorField = field(converter=vector, validator=VECTOR)
    target: VectorField = field(converter=vector, validator=VECTOR)
    up: VectorField = field(default=(0, 1, 0), converter=vector, validator=DIRECTION)
    fov: float = field(default=45, validator=arguments.positive_up_to(179))
    near: float = field(default=0.1, validator=POSITIVE)
    height: float | None = field(default=None, kw_only=True, validator=optional(POSITIVE))

    def __attrs_post_init__(self) -> None:
        self.axes()

    def axes(self) -> Floats:
        """The rotation from the world to the camera: its rows are right, up and back."""
        if np.array_equal(self.eye, self.target):
            raise InputError("Camera eye and target are the same point, so it has no direction to look in")
        return looking_along(self.target - self.eye, self.up)

    def rays(self, size: tuple[int, int]) -> tuple[Floats, Floats]:
        """Each pixel's start on the near plane, and its step per unit depth: (h, w, 3), top row first."""
        width, height = size
        right, up, back = self.axes()
        x = (2 * np.arange(width) + 1 - width) / height
        y = (height - 2 * np.arange(height) - 1) / height
        across = x[None, :, None] * right + y[:, None, None] * up
        if self.height is not None:
            starts = self.eye - self.near * back + across * self.height / 2
            return starts, np.broadcast_to(-back, across.shape)
        steps = across * math.tan(math.radians(self.fov) / 2) - back
        return self.eye + self.near * steps, steps


def standpoint(camera: Camera) -> Floats:
    """The middle of the near plane, where the rays start. So an eye on a wall is in the room that it sees."""
    ahead = camera.target - camera.eye
    return np.asarray(camera.eye + camera.near * ahead / (math.hypot(*ahead) or 1))
