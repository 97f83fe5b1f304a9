"""One scene's contents, placed in another.

A model's animations set transforms in the model's own frame, so they would undo any move. So the host gets
copies. Each frame, the model is posed where it is, and the copies follow it through the placement.
"""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import attrs
import numpy as np

from volumes import arguments
from volumes.arrays import Floats, MatrixLike
from volumes.geometry.transforms import scale_of
from volumes.scene.lights import Light
from volumes.scene.materials import Material, to_linear, to_srgb
from volumes.scene.objects import Object, StagedFloor

if TYPE_CHECKING:
    from volumes.scene.scene import Scene

Thing = TypeVar("Thing")
Transform: TypeAlias = MatrixLike | Callable[[float], MatrixLike]  # affine and 4x4; or a function of time

_MOST_LOOPS = 8  # of the longer of two animations, in the search for a time at which both repeat


class Follower(Generic[Thing]):
    """Keeps `thing` like the result of `make`. It sets only what has changed, so a user may set the rest."""

    def __init__(self, make: Callable[[], Thing]) -> None:
        self._make, self._last = make, make()
        self.thing = copy(self._last)

    def __call__(self, _time: float = 0) -> None:
        fresh: Any = self._make()
        for name in attrs.fields_dict(type(fresh)):
            value, before = getattr(fresh, name), getattr(self._last, name)
            if value is not before and not np.array_equal(value, before):
                setattr(self.thing, name, value)
        self._last = fresh


class Placement:
    """What `Scene.place` has added: its `objects` and `lights`. Set `transform` to move them all."""

    def __init__(
        self, host: "Scene", model: "Scene", transform: Transform, time_offset: float, *, lights: bool
    ) -> None:
        self._host, self._plays = host, False
        self._animations, self._time_offset, self._time = list(model.animations), time_offset, 0.0
        self._recolor = None if model.srgb == host.srgb else to_linear if host.srgb else to_srgb
        self._transform, self._matrix = transform, _matrix_at(transform, 0)
        self._materials: dict[Material, Follower[Material]] = {}
        self._pose_model()
        self._objects = {
            item: Follower(partial(self._placed_object, item))
            for item in model.objects
            if not isinstance(item, StagedFloor)
        }
        self._lights = [
            Follower(partial(self._placed_light, light))
            for light in model.lights
            if lights and not light.follows_camera
        ]
        self.objects = [follower.thing for follower in self._objects.values()]
        self.lights = [follower.thing for follower in self._lights]
        host.objects += self.objects
        host.lights += self.lights
        if self._animations:
            host.duration = _common_duration(host.duration, model.duration)
        self._play_if_moving()

    @property
    def transform(self) -> Transform:
        """From the model's frame to the scene's: a 4x4 matrix, or a function of time that returns one."""
        return self._transform

    @transform.setter
    def transform(self, transform: Transform) -> None:
        _matrix_at(transform, self._time)  # so that a bad one changes nothing
        self._transform = transform
        self._play_if_moving()
        self(self._time)

    def __call__(self, time: float) -> None:
        self._time, self._matrix = time, _matrix_at(self._transform, time)
        self._pose_model()
        in_use = {item.material for item in self._objects}
        self._materials = {each: follower for each, follower in self._materials.items() if each in in_use}
        followers: list[Follower[Any]] = [*self._materials.values(), *self._objects.values(), *self._lights]
        for follower in followers:
            follower()

    def _play_if_moving(self) -> None:
        """A still model adds no animation, so that a still scene need not be drawn again and again."""
        if not self._plays and (self._animations or callable(self._transform)):
            self._host.animations, self._plays = [*self._host.animations, self], True

    def _pose_model(self) -> None:
        for animation in self._animations:
            animation(self._time + self._time_offset)

    def _placed_object(self, item: Object) -> Object:
        placed = copy(item)
        placed.transform = self._matrix @ item.transform
        # An animation may edit these in place, when it poses the model for another placement.
        placed.joint_matrices, placed.morph_weights = copy(item.joint_matrices), copy(item.morph_weights)
        if (material := item.material) is not None:
            if material not in self._materials:
                self._materials[material] = Follower(partial(self._recolored, material))
            placed.material = self._materials[material].thing
        return placed

    def _recolored(self, material: Material) -> Material:
        """Classic X3D keeps display values where other scenes keep linear ones."""
        recolored = copy(material)
        if self._recolor:
            for name in "color", "specular", "emissive":
                setattr(recolored, name, self._recolor(getattr(material, name)))
        return recolored

    def _placed_light(self, light: Light) -> Light:
        placed = placed_light(light, self._matrix)
        if light.objects is not None:
            placed.objects = [self._objects[item].thing for item in light.objects if item in self._objects]
        return placed


def _matrix_at(transform: Transform, time: float) -> Floats:
    return arguments.affine(transform(time) if callable(transform) else transform, "a placement's transform")


def placed_light(light: Light, matrix: Floats) -> Light:
    """A copy that is moved by `matrix`. Its distances are measured in its own frame, so they scale.

    One that follows the camera stays with the camera.
    """
    scale, linear, placed = scale_of(matrix), matrix[:3, :3], copy(light)
    if light.follows_camera:
        return placed
    if not scale:
        placed.on = False
        return placed
    moves: dict[str, Callable[[Any], Any]] = {
        "position": lambda point: linear @ point + matrix[:3, 3],
        "attenuation": lambda terms: terms / scale ** np.arange(3),
        "size": lambda sides: np.multiply(sides, scale),
        **dict.fromkeys(["direction", "up"], lambda vector: linear @ vector),
        **dict.fromkeys(["radius", "source_radius", "near", "far", "window"], lambda length: length * scale),
    }
    for name, move in moves.items():
        if hasattr(light, name):
            setattr(placed, name, move(getattr(light, name)))
    return placed


def _common_duration(first: float, second: float) -> float:
    """The time after which two animations both repeat, if that is soon. Otherwise the longer of the two."""
    shorter, longer = sorted((first, second))
    for loops in range(1, _MOST_LOOPS + 1) if shorter else ():
        if abs((count := loops * longer / shorter) - round(count)) < 1e-4:  # files keep times in float32
            return loops * longer
    return longer
