"""The point of view."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from attrs import define, evolve, field, setters
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import DIRECTION, NOT_NEGATIVE, POSITIVE, VECTOR, VectorField, vector
from volumes.arrays import Floats, MatrixLike
from volumes.errors import InputError
from volumes.geometry.transforms import looking_along
from volumes.scene import opencv

WIDEST_FOV = 179


class ImagePlane(NamedTuple):
    """The rectangle that a picture shows, measured right and up from the camera's axis.

    It lies at depth 1. For an orthographic camera, it is the same at any depth.
    A `place` in the picture runs from (-1, -1) at its lower left to (1, 1) at its upper right.
    """

    middle: Floats
    half: Floats  # of its width and height
    orthographic: bool

    def points(self, places: Floats) -> Floats:
        """(..., 2): where the `places` are on this plane."""
        points: Floats = self.middle + places * self.half
        return points

    def projection(self) -> Floats:
        """The 4x4 matrix from the camera's axes to clip space. The row for z is left to the caller."""
        w = np.array([0.0, 0, 0, 1] if self.orthographic else [0.0, 0, -1, 0])
        x, y = (np.eye(2, 4) - np.outer(self.middle, w)) / self.half[:, None]
        return np.array([x, y, np.zeros(4), w])


def _stop_widening(camera: "Camera", _: Any, value: Any) -> Any:
    """A `fov` or `height` that someone chooses holds for a picture of any shape."""
    camera.framed_for = 0
    return value


_SET_BY_HAND = setters.pipe(setters.convert, setters.validate, _stop_widening)


@define(eq=False)
class Camera:
    """Looks from `eye` at `target`, with a vertical field of `fov` degrees and no far plane.

    `up` says which way is up in the picture, and nothing closer than `near` is seen.
    With a `height`, the camera is orthographic and sees that many units from bottom to top.

    `shift` moves the picture right and up from the target, by that much at depth 1. A pixel is
    `pixel_aspect` times as wide as it is high. If the picture's width over its height is less than
    `framed_for`, it shows more above and below, and loses nothing at the sides.
    """

    eye: VectorField = field(converter=vector, validator=VECTOR)
    target: VectorField = field(converter=vector, validator=VECTOR)
    up: VectorField = field(default=(0, 1, 0), converter=vector, validator=DIRECTION)
    fov: float = field(default=45, validator=arguments.positive_up_to(WIDEST_FOV), on_setattr=_SET_BY_HAND)
    near: float = field(default=0.1, validator=POSITIVE)
    height: float | None = field(
        default=None, kw_only=True, validator=optional(POSITIVE), on_setattr=_SET_BY_HAND
    )
    shift: VectorField = field(
        default=(0, 0), kw_only=True, converter=vector, validator=arguments.array((2,))
    )
    pixel_aspect: float = field(default=1, kw_only=True, validator=POSITIVE)
    framed_for: float = field(default=0, kw_only=True, validator=NOT_NEGATIVE)

    def __attrs_post_init__(self) -> None:
        self.axes()

    @classmethod
    def from_opencv(
        cls, intrinsics: MatrixLike, world_to_camera: MatrixLike, size: tuple[int, int], *, near: float = 0.1
    ) -> Self:
        """The pinhole camera with OpenCV's 3x3 matrix K, and its 4x4 or 3x4 pose [R | t].

        That camera looks along +z with y down, and the centre of its top left pixel is (0, 0). `size` is the
        width and height that K is for. A picture of another size shows all of that one, scaled and centred.
        """
        width, height = arguments.checked_size(size)
        (fx, fy), (cx, cy) = opencv.pinhole(intrinsics, height)
        eye, (_, down, ahead) = opencv.pose(world_to_camera)
        fov = math.degrees(2 * math.atan(height / 2 / fy))
        if fov > WIDEST_FOV:
            raise InputError(f"intrinsics must have focal lengths in pixels, but fy is only {fy:g}")
        # The target is what the camera orbits. The world's origin is often at the subject, so take its depth.
        depth = -float(eye @ ahead)
        return cls(
            eye,
            eye + ahead * (depth if depth > 10 * arguments.positive(near, "near") else 10 * near),
            -down,
            fov,
            near,
            shift=(((width - 1) / 2 - cx) / fx, (cy - (height - 1) / 2) / fy),
            pixel_aspect=fy / fx,
            framed_for=width / height,
        )

    def axes(self) -> Floats:
        """The rotation from the world to the camera: its rows are right, up and back."""
        if np.array_equal(self.eye, self.target):
            raise InputError("Camera eye and target are the same point, so it has no direction to look in")
        return looking_along(self.target - self.eye, self.up)

    def image_plane(self, size: tuple[int, int]) -> ImagePlane:
        """What a picture of this `size` shows. Every projection and ray is made from this."""
        half = math.tan(math.radians(self.fov) / 2) if self.height is None else self.height / 2
        shape = np.array([self.pixel_aspect * size[0] / size[1], 1])
        return ImagePlane(self.shift.copy(), half * widening(self, size) * shape, self.height is not None)

    def rays(self, size: tuple[int, int]) -> tuple[Floats, Floats]:
        """Each pixel's start on the near plane, and its step per unit depth: (h, w, 3), top row first."""
        axes, (x, y) = self.axes(), ((2 * np.arange(side) + 1 - side) / side for side in size)
        across = self.image_plane(size).points(np.stack(np.meshgrid(x, -y), axis=-1)) @ axes[:2]
        if self.height is not None:
            return self.eye - self.near * axes[2] + across, np.broadcast_to(-axes[2], across.shape)
        steps = across - axes[2]
        return self.eye + self.near * steps, steps


def widening(camera: Camera, size: tuple[int, int]) -> float:
    """How many times higher than its `fov` or `height` the camera sees, in a picture of this `size`."""
    return max(camera.framed_for * size[1] / size[0], 1)


def changed(camera: Camera, changes: Mapping[str, Any]) -> Camera:
    """A copy with some new fields, as if they had been assigned."""
    framed_for = 0 if changes.keys() & {"fov", "height"} else camera.framed_for
    return evolve(camera, **{"framed_for": framed_for, **changes})


def pivot_of(camera: Camera) -> Floats:
    """The middle of the picture, at the target's depth. Unless the camera has a `shift`, it is the target."""
    return np.asarray(camera.target + _off_axis(camera, math.dist(camera.eye, camera.target)))


def standpoint(camera: Camera) -> Floats:
    """The middle of the near plane, where the rays start. So an eye on a wall is in the room that it sees."""
    ahead = camera.target - camera.eye
    on_axis = camera.eye + camera.near * ahead / (math.hypot(*ahead) or 1)
    return np.asarray(on_axis + _off_axis(camera, camera.near))


def _off_axis(camera: Camera, depth: float) -> Floats:
    """The step from the camera's axis to the middle of its picture, at this `depth`."""
    if not camera.shift.any():
        return np.zeros(3)
    return np.asarray((depth if camera.height is None else 1) * camera.shift @ camera.axes()[:2])
