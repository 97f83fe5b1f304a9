"""All that decides a picture, as plain data. The command line, slides, the window, the widget and the site
each fill in a `View`, and one painter draws it."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy, deepcopy
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from attrs import define, evolve, field, frozen

from volumes.arrays import Floats
from volumes.errors import printable
from volumes.formats.staging.stage import circling
from volumes.frame.optimisations import ALL, OPTIMISATIONS, Optimisation
from volumes.gallery.lesson import Control, Lesson, Setup
from volumes.gallery.scene_files import SceneFile
from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.subject import PARTS, Part
from volumes.scene.camera import Camera, widening
from volumes.scene.lights import Light, has_size, is_torch, torch
from volumes.scene.materials import Color
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Background, Haze, with_brightness
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of
from volumes.techniques.registry import Entry
from volumes.techniques.user_files import TechniqueFile
from volumes.view import navigation

CIRCLING_SECONDS = 20
LAST_STEP = 10_000  # stands for the last pass, until it is known how many there are


class Caption(NamedTuple):
    """The words over one side of a picture."""

    title: str
    setting: str


@frozen(eq=False)
class Probe:
    """A pixel that was clicked, with the camera and the size of its picture."""

    camera: Camera
    size: tuple[int, int]
    pixel: tuple[int, int]

    @classmethod
    def at(cls, place: Floats, camera: Camera, size: tuple[int, int]) -> Self:
        """The pixel at `place`, which runs from (0, 0) at the top left to (1, 1)."""
        column, row = (place * size).clip(0, (size[0] - 1, size[1] - 1))
        return cls(evolve(camera), size, (int(column), int(row)))


@define(eq=False, kw_only=True)
class View(Setup):
    """A scene, its technique and its overlays, and how they are seen."""

    # Where the scene and the techniques came from.
    lesson: Lesson | None = None
    path: str = ""  # of the scene, or of the file that holds the lesson
    up: str = "y"
    clip: str | None = None
    scene_file: SceneFile | None = None
    technique_files: dict[Entry, TechniqueFile] = field(factory=dict)

    # The lesson's control.
    last_choice: Any = None  # the value that it was last set to
    default_technique: Technique | None = None  # as the lesson or its control last set it
    control_sets_technique: bool = False

    # Time, the camera and the lights.
    time: float = 0.0
    own_camera: Camera | None = None  # in place of the scene's
    frozen: Camera | None = None  # the one that shadows are built for, if that is another
    adapts_camera: bool = False  # whether it opens up for a narrow picture, and rides with an animated camera
    lights_circle: bool = False  # whether the scene is still, and its only animation is ours
    held_lights: dict[tuple[int, str], Floats] = field(factory=dict)  # by the light's index and the field
    _before_holding: dict[tuple[int, str], Floats] = field(factory=dict)

    # In place of the scene's own, unless they are None.
    torch: bool | None = None  # whether it is on. If the scene has none, we add one.
    ambient: float | None = None  # the environment's brightness
    haze_density: float | None = None
    haze_color: Color | None = None
    backdrop: Background | None = None  # mirrors still show the scene's background

    # Looking inside.
    rival: Technique | None = None  # a second technique, shown to the right of the divider
    divider: float = 0.5
    light: int = 0  # the one that overlays and the probe are about
    parts: frozenset[Part] = frozenset(PARTS)
    step: int | None = None  # the last pass that is drawn
    probe: Probe | None = None
    optimisations: frozenset[str] = ALL

    # The picture.
    size: tuple[int, int] = (640, 480)
    samples: int = 4
    transparent: bool = False  # whether it has alpha, and no background
    legend: bool = True
    captions: Sequence[Caption] = ()  # for each side, in place of those that follow the techniques
    swept: str = ""  # the one setting that changes through a movie, with its value now
    text_scale: float | None = None  # by default, it follows the size

    def copy(self) -> Self:
        """A copy that shares the scene."""
        return evolve(self, overlays=set(self.overlays))

    @property
    def title(self) -> str:
        return self.lesson.title if self.lesson else printable(Path(self.path).name) or "this scene"

    @property
    def techniques(self) -> list[Technique]:
        return [self.technique] if self.rival is None else [self.technique, self.rival]

    def shows(self, overlay: str) -> bool:
        """Whether the overlay is switched on, and suits at least one of the techniques."""
        return overlay in self.overlays and any(map(OVERLAYS[overlay].suits, self.techniques))

    @property
    def disabled(self) -> list[Optimisation]:
        """The optimisations that are switched off."""
        return [name for name in OPTIMISATIONS if name not in self.optimisations]

    @property
    def scale(self) -> float:
        """The factor for the size of text and the width of lines."""
        return self.text_scale or min(max(min(self.size[0] / 720, self.size[1] / 480), 0.25), 16)

    @property
    def control(self) -> Control | None:
        return self.lesson.control if self.lesson else None

    @property
    def choice(self) -> Any:
        """The value of the lesson's control, or None if the technique fits none of its values."""
        if self.control and self.control.technique:
            return self.control.value_of(self.technique)
        # If the control also set the technique, its value is true only until the user changes that.
        return (
            None
            if self.control_sets_technique and self.technique != self.default_technique
            else self.last_choice
        )

    def choose(self, value: object) -> None:
        """Sets the lesson's control. If that sets a technique, it takes the place of the current one."""
        assert self.control
        before, self.last_choice = self.technique, value
        haze = repr(self.scene.haze)
        self.control.apply(self, value)
        if repr(self.scene.haze) != haze:  # or else the user's haze would hide the control's effect
            self.haze_density = self.haze_color = None
        if self.technique is not before:
            self.default_technique, self.control_sets_technique = self.technique, True

    def step_by(self, passes: int, count: int) -> None:
        """Steps through a frame's `count` passes. Past either end comes the whole frame."""
        if self.step is None:  # the whole frame merges passes, so its `count` is too low
            self.step = 0 if passes > 0 else LAST_STEP
        else:
            step = min(self.step, count - 1) + passes
            self.step = step if 0 <= step < count else None

    @property
    def camera(self) -> Camera:
        return self.own_camera or self.scene.camera

    def fitted(self, camera: Camera) -> Camera:
        """The camera to draw with: if the view `adapts_camera`, it widens for a narrow picture."""
        return navigation.fitted(camera) if self.adapts_camera else camera

    @property
    def widening(self) -> float:
        """How many times higher this picture is than what the camera shows in a wide one."""
        return widening(self.fitted(self.camera), self.size)

    @property
    def carrier(self) -> Camera:
        """The camera that lights follow. A frozen one keeps them, so that they can be seen from outside."""
        return self.frozen or self.camera

    def freeze(self) -> None:
        """Keeps this camera for the shadows, and moves the eye back and aside to show it from outside."""
        self.frozen = evolve(self.camera)
        self.own_camera = navigation.orbited(navigation.zoomed(self.camera, 2.2), 0.7, 0.25)

    def click(self, place: Floats) -> None:
        self.probe = Probe.at(place, self.fitted(self.camera), self.size)

    @property
    def shown_scene(self) -> Scene:
        """The scene as it is posed now, with the view's torch, ambient light and haze. It shares the rest."""
        scene = copy(self.scene)
        scene.lights, scene.haze = self.lights, self.haze
        if self.ambient is not None:
            scene.environment = with_brightness(scene.environment, self.ambient)
        return scene

    @property
    def haze(self) -> Haze | None:
        if self.haze_density is None and self.haze_color is None:
            return self.scene.haze
        own = self.scene.haze or Haze(0)
        density = own.density if self.haze_density is None else self.haze_density
        return Haze(density, self.haze_color or own.color) if density else None

    @property
    def lights(self) -> list[Light]:
        """The scene's lights, with the torch on or off. If we add a torch, it comes last."""
        lights = self.scene.lights
        if self.torch is None:
            return lights
        if any(map(is_torch, lights)):
            return [evolve(light, on=self.torch) if is_torch(light) else light for light in lights]
        return [*lights, self._added_torch()] if self.torch else lights

    def _added_torch(self) -> Light:
        """A torch for a scene that has none. It does not fade, since the scene may be of any depth."""
        added = torch(navigation.distance(self.carrier) / navigation.GAZE)
        added.attenuation, added.intensity = (1, 0, 0), 1
        for (index, name), value in self.held_lights.items():
            if index == len(self.scene.lights) and hasattr(added, name):
                setattr(added, name, value)
        return added

    @property
    def torch_is_on(self) -> bool:
        return any(is_torch(light) and light.on for light in self.lights)

    @property
    def casting_lights(self) -> list[int]:
        return [index for index, light in enumerate(self.lights) if light.on and light.shadows]

    @property
    def has_sized_light(self) -> bool:
        return any(light.on and light.shadows and has_size(light) for light in self.lights)

    def circle_lights(self, period: float = CIRCLING_SECONDS) -> None:
        """For a still scene: from where they are now, its lights turn about the camera's target."""
        turn, start = circling(evolve(self.scene, camera=self.camera), period), self.time
        self.scene.animations, self.scene.duration = [partial(_delayed, turn, start)], period
        self.lights_circle = True

    def hold_light(self, index: int, fields: Mapping[str, Floats]) -> None:
        """Sets some of a light's fields, and keeps them so whatever animates it."""
        for name, value in fields.items():
            self._before_holding.setdefault((index, name), getattr(self.lights[index], name))
            self.held_lights[index, name] = value
        self._set_lights(self.held_lights)

    def reset(self) -> None:
        """Puts the camera, the lights and the haze back."""
        self._set_lights(self._before_holding)
        self.held_lights, self._before_holding = {}, {}
        self.own_camera = self.frozen = None
        self.torch = self.ambient = self.haze_density = self.haze_color = None

    def pose(self) -> None:
        riding = self.adapts_camera and self.own_camera and not (self.frozen or self.walking)
        before = deepcopy(self.scene.camera) if riding else None
        self._set_lights(self.held_lights)  # for whatever follows a light
        self.scene.pose(self.time)
        self._set_lights(self.held_lights)
        if before:
            self.own_camera = navigation.carried(self.camera, before, self.scene.camera)

    def _set_lights(self, fields: Mapping[tuple[int, str], Floats]) -> None:
        for (index, name), value in fields.items():
            # A lesson's control may have changed the lights since.
            for light in self.scene.lights[index : index + 1]:
                if hasattr(light, name):
                    setattr(light, name, value)

    def scene_stamp(self) -> list[object]:
        """A value that changes whenever the scene or its shadows do."""
        return [
            self.scene,
            self.scene.animations and self.time,
            self.last_choice,
            [value.tobytes() for value in self.held_lights.values()],
            [(type(technique), repr(values_of(technique))) for technique in self.techniques],
            [file.runs for file in self.technique_files.values()],
            self.light,
            (self.torch, self.ambient, self.haze_density, self.haze_color),
            any(light.follows_camera and light.on for light in self.lights) and self.carrier,
        ]

    def picture_stamp(self) -> list[object]:
        """A value that changes whenever the picture does."""
        insides = set(self.overlays), self.parts, self.optimisations, self.step, self.probe, self.scale
        return [*self.scene_stamp(), self.own_camera, self.frozen, insides, self.size, self.samples]


def _delayed(animation: Callable[[float], None], start: float, time: float) -> None:
    animation(time - start)
