"""What surrounds a scene: its sky by day or by night, its sun, its camera, and simple motions."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from volumes.arrays import Floats
from volumes.gallery.kit.modelling import moved
from volumes.gallery.kit.palette import linear
from volumes.geometry.transforms import direction_at
from volumes.scene.camera import Camera
from volumes.scene.lights import DirectionalLight, Light
from volumes.scene.objects import Object
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Background, EnvironmentLight

# Sets what it moves, for a share of the scene's period from 0 to 1.
# It is a `partial` of a module's function, never a closure: then a scene pickles, and its copy moves alone.
Motion: TypeAlias = Callable[[float], None]

SUNLIGHT = (1.0, 0.81, 0.55)
# Colours by degrees down from straight up. Below 90 they are the sea.
DAY = {
    0: (40, 88, 160), 62: (66, 130, 192), 78: (124, 180, 214), 85: (196, 212, 216), 89.9: (254, 226, 190),
    90.1: (150, 190, 198), 93: (98, 168, 188), 102: (58, 134, 166), 125: (34, 88, 132), 180: (24, 56, 98),
}  # fmt: skip
NIGHT = {
    0: (10, 14, 40), 68: (24, 30, 74), 83: (62, 56, 112), 89.9: (168, 102, 124),
    90.1: (70, 62, 110), 96: (34, 40, 84), 115: (16, 22, 52), 180: (8, 10, 28),
}  # fmt: skip


def looking_at(target: Any, heading: float, elevation: float, distance: float) -> Camera:
    """A camera this far from `target`. From an `elevation` under 23 degrees, it sees the horizon."""
    return Camera(target + distance * direction_at(heading, elevation), target, fov=46, near=0.2)


def sun(heading: float, elevation: float) -> DirectionalLight:
    """A low sun is made stronger, to keep the ground bright."""
    strength = min(1 / math.sqrt(math.sin(math.radians(elevation))), 1.5)
    return DirectionalLight(-direction_at(heading, elevation), color=SUNLIGHT, intensity=strength)


def by_day(
    objects: list[Object], light: Light, camera: Camera, *motions: Motion, period: float = 30
) -> Scene:
    ambient = EnvironmentLight((0.16, 0.23, 0.42), ground=(0.62, 0.43, 0.34))
    return _under(DAY, Scene(objects, [light], camera, environment=ambient), motions, period)


def by_night(
    objects: list[Object], lights: list[Light], camera: Camera, *motions: Motion, period: float = 30
) -> Scene:
    ambient = EnvironmentLight((0.03, 0.04, 0.1), ground=(0.2, 0.13, 0.16))
    return _under(NIGHT, Scene(objects, lights, camera, environment=ambient), motions, period)


def _under(sky: dict[float, Any], scene: Scene, motions: tuple[Motion, ...], period: float) -> Scene:
    scene.background = Background(linear(list(sky.values())), list(sky))
    scene.animations = [partial(_play, motion, period) for motion in motions]
    scene.duration = period if motions else 0
    return scene


def _play(motion: Motion, period: float, time: float) -> None:
    motion(time / period)


def swing(share: float) -> float:
    """From 0 up to 1, down to -1 and back."""
    return math.sin(math.tau * share)


def spinning(item: Object) -> Motion:
    """A motion of one turn about the vertical, where the object stands."""
    return partial(_spin, item, item.transform)


def _spin(item: Object, start: Floats, share: float) -> None:
    item.transform = moved(*start[:3, 3], turn=360 * share) @ moved(*-start[:3, 3]) @ start


def swaying(light: DirectionalLight, degrees: float) -> Motion:
    """A motion that swings the light's heading this far to each side."""
    return partial(_sway, light, light.direction, degrees)


def _sway(light: DirectionalLight, start: Floats, degrees: float, share: float) -> None:
    light.direction = moved(turn=degrees * swing(share))[:3, :3] @ start
