"""The camera, lights, ambient light and haze that a lesson file gives a scene in place of its own.

The keys of each table are the fields of the class that it makes.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.files import naming
from volumes.gallery.loading import known_name
from volumes.scene.camera import Camera, changed, pivot_of
from volumes.scene.lights import DirectionalLight, Light, PointLight, RectLight, SpotLight
from volumes.scene.scene import Scene
from volumes.scene.surroundings import EnvironmentLight, Haze, with_brightness

LIGHT_TYPES: dict[str, type[Light]] = {
    "point": PointLight,
    "sun": DirectionalLight,
    "spot": SpotLight,
    "panel": RectLight,
}
_NOWHERE = np.array([0.123, -4.56, 7.89e9])  # stands in for a point of the scene, before that is loaded


class SceneChanges:
    """The changes in a lesson's table. All that can be checked without the scene is checked at once."""

    def __init__(self, lesson: Mapping[str, Any]) -> None:
        self._lesson = lesson
        self._fields(Camera(_NOWHERE, -_NOWHERE), EnvironmentLight())

    def apply(self, scene: Scene) -> None:
        scene.pose(0)
        originals = _swap(scene, self._fields(scene.camera, scene.environment))
        if originals and scene.animations:
            scene.animations = [partial(_play_with_originals, scene, originals, scene.animations)]

    def _fields(self, camera: Camera, environment: EnvironmentLight) -> dict[str, Any]:
        """New values for the fields of a scene that has this camera and environment."""
        lesson = self._lesson
        fields: dict[str, Any] = {}
        if "camera" in lesson:
            with naming("camera"):
                camera = fields["camera"] = changed(camera, _checked(lesson["camera"], Camera))
        if "lights" in lesson:
            fields["lights"] = []
            for number, table in enumerate(lesson["lights"], 1):
                with naming(f"light {number}"):
                    fields["lights"].append(_light(table, pivot_of(camera)))
        if "ambient" in lesson:
            fields["environment"] = _ambient(lesson["ambient"], environment)
        if "haze" in lesson:
            with naming("haze"):
                fields["haze"] = _haze(lesson["haze"])
        return fields


def _swap(scene: Scene, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Sets some fields, and returns what they were."""
    before = {name: getattr(scene, name) for name in fields}
    for name, value in fields.items():
        setattr(scene, name, value)
    return before


def _play_with_originals(
    scene: Scene, originals: dict[str, Any], animations: Sequence[Callable[[float], None]], time: float
) -> None:
    """Runs the animations on the scene's original camera and lights, so that ours stay put."""
    shown = _swap(scene, originals)
    try:
        for animation in animations:
            animation(time)
    finally:
        originals.update(_swap(scene, shown))


def _light(table: object, target: Floats) -> Light:
    """A spot or a panel with no direction is aimed at the camera's `target`."""
    if not isinstance(table, dict) or "type" not in table:
        raise InputError('it needs a table with a type, such as { type = "point", position = [0, 5, 0] }')
    kind = LIGHT_TYPES[known_name(table["type"], LIGHT_TYPES, "type of light")]
    needed = "direction" if kind is DirectionalLight else "position"
    fields = _checked({key: table[key] for key in table if key != "type"}, kind, needed)
    if kind in (SpotLight, RectLight) and "direction" not in fields:
        position = PointLight(fields["position"]).position
        fields["direction"] = (0, 0, -1) if fields.get("follows_camera") else target - position
    return kind(**fields)


def _ambient(value: Any, own: EnvironmentLight) -> EnvironmentLight:
    """The environment for a colour, or for a brightness, which keeps the tints of the scene's `own`."""
    if not _is_color([value] * 3 if _is_number(value) else value):
        raise InputError(f"ambient must be a number from 0 to 1, or a colour of three, not {value!r:.40}")
    return with_brightness(own, value) if _is_number(value) else EnvironmentLight(value)


def _haze(value: object) -> Haze | None:
    if not (_is_number(value) or isinstance(value, dict)):
        raise InputError(f"it must be a density such as 0.05, or a table with one, not {value!r:.40}")
    haze = Haze(**_checked(value if isinstance(value, dict) else {"density": value}, Haze, "density"))
    return haze if haze.density else None


def _checked(table: dict[str, Any], kind: type, needed: str = "") -> dict[str, Any]:
    """Checks the type of each value. The class checks ranges, but would take "false" for true."""
    fields = {each.name: each for each in attrs.fields(kind) if each.init and each.name != "objects"}
    for key, value in table.items():
        field = fields[known_name(key, fields, "key")]
        if key == "color":
            fits, wanted = _is_color(value), "three numbers from 0 to 1, such as [1, 0.8, 0.6]"
        elif field.type is bool:
            fits, wanted = isinstance(value, bool), "true or false"
        elif field.converter:
            fits, wanted = isinstance(value, list) and all(map(_is_number, value)), "numbers in [ ]"
        else:
            fits, wanted = _is_number(value), "a number"
        if not fits:
            raise InputError(f"{key} must be {wanted}, not {value!r:.40}")
    if needed and needed not in table:
        raise InputError(f"{needed} is missing")
    return table


def _is_number(value: object) -> bool:
    """Python's TOML reader allows whole numbers that no float can hold."""
    return type(value) is float or (type(value) is int and abs(value) < 2**63)


def _is_color(value: object) -> bool:
    return isinstance(value, list) and len(value) == 3 and all(_is_number(v) and 0 <= v <= 1 for v in value)
