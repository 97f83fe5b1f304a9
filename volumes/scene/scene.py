"""Everything that a frame shows."""

from collections.abc import Callable, Collection, Iterable

import numpy as np
from attrs import define, field
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import Converted
from volumes.arrays import Bools, FloatsLike
from volumes.errors import InputError
from volumes.scene.camera import Camera
from volumes.scene.lights import Light
from volumes.scene.objects import Object
from volumes.scene.placing import Placement, Transform
from volumes.scene.surroundings import Background, EnvironmentLight, Haze

_FUNCTIONS = arguments.requiring(
    lambda value: isinstance(value, Collection) and all(map(callable, value)), "a list of functions of time"
)


def _objects(objects: Iterable[Object]) -> list[Object]:
    return arguments.list_of(objects, Object, "Scene objects")


def _lights(lights: Iterable[Light]) -> list[Light]:
    return arguments.list_of(lights, Light, "Scene lights")


@define(eq=False)
class Scene:
    """Lists of `objects` and `lights`, and a `camera`. Change any of them between frames.

    The `background` shows where there is no surface, and the `environment` lights from all around.
    In `haze`, light shows in the air.

    Each of `animations` is called with the time in seconds before a frame is drawn, and sets whatever it
    moves. `duration` is how long they take to repeat. With `srgb` off, light is summed on display values, as
    classic X3D does.
    """

    objects: Converted[list[Object], Iterable[Object]] = field(converter=_objects)
    lights: Converted[list[Light], Iterable[Light]] = field(converter=_lights)
    camera: Camera = field(validator=arguments.instance(Camera))
    background: Background = field(factory=Background, kw_only=True, validator=arguments.instance(Background))
    environment: EnvironmentLight = field(
        factory=EnvironmentLight, kw_only=True, validator=arguments.instance(EnvironmentLight)
    )
    haze: Haze | None = field(default=None, kw_only=True, validator=optional(arguments.instance(Haze)))
    animations: list[Callable[[float], None]] = field(factory=list, kw_only=True, validator=_FUNCTIONS)
    duration: float = field(default=0, kw_only=True, validator=arguments.NOT_NEGATIVE)
    srgb: bool = field(default=True, kw_only=True)

    def pose(self, time: float) -> None:
        """Move everything that is animated to where it is at `time`."""
        seconds = float(arguments.finite_array(time, "time", ()))
        for animation in self.animations:
            animation(seconds)
        # The lists may have been edited in place, which no field's check sees.
        _objects(self.objects)
        _lights(self.lights)

    def place(
        self,
        model: "Scene",
        transform: Transform | None = None,
        *,
        time_offset: float = 0,
        lights: bool = False,
    ) -> Placement:
        """Adds another scene's objects, such as a loaded model's, with their animation and no staged floor.

        `transform` is a 4x4 matrix, or a function of time that returns one. The model's clock is
        `time_offset` seconds ahead. With `lights`, its lights come too. `duration` grows to hold its loop.

        The objects are copies that share the model's meshes, so one model can be placed many times.
        """
        if not isinstance(model, Scene) or model is self:
            raise InputError(f'place takes another Scene, such as load_scene("fox.glb"), not {model!r:.40}')
        seconds = float(arguments.finite_array(time_offset, "time_offset", ()))
        return Placement(self, model, np.eye(4) if transform is None else transform, seconds, lights=lights)

    def blocks(self, light: Light, points: FloatsLike) -> Bools:
        """Whether each of (..., 3) points is in the light's shadow, with the objects where they are now.

        `Caster.blocks` gives the rules, and `CasterBatch` says which objects count.
        """
        from volumes.casting.batch import blocks_in_scene  # here, because casting imports this module

        return blocks_in_scene(self, light, points)
