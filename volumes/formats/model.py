"""What a reader finds in a file, before anything is added to make it a scene; and its keyframes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias, get_args

import numpy as np
from attrs import define, evolve, field

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.scene.camera import Camera
from volumes.scene.lights import Light
from volumes.scene.objects import Object

_Z_TO_Y = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])

Up: TypeAlias = Literal["y", "z"]


@define(eq=False)
class Model:
    """Objects, and whatever else the file has. `animations` set what they move, in the file's frame."""

    objects: list[Object]
    lights: list[Light] = field(factory=list)
    camera: Camera | None = None
    animations: list[Callable[[float], None]] = field(factory=list)
    duration: float = 0
    clips: list[str] = field(factory=list)
    up: str = "y"  # "z" if the file itself says that it is Z-up
    millimetres: float | None = 1  # in one unit of its coordinates; None if it states a unit that is unknown


def choose_clip(names: list[str], clip: str | int | None) -> int | None:
    """The number of the clip with that name or number. By default the first, if there is one."""
    if clip is None:
        return 0 if names else None
    if isinstance(clip, str) and clip in names:
        return names.index(clip)
    if str(clip) in map(str, range(len(names))):
        return int(clip)
    listed = ", ".join(f"{name!r:.40}" for name in names[:20])
    raise InputError(f"there is no clip {clip!r:.40}: it has {listed or 'none'}")


def between_keys(keys: Floats, fraction: float) -> tuple[int, int, float]:
    """The keys on either side of `fraction`, and how far it is from the first to the second."""
    after = int(np.searchsorted(keys, fraction, side="right"))
    if after in (0, len(keys)):
        return max(after - 1, 0), max(after - 1, 0), 0.0
    return after - 1, after, float((fraction - keys[after - 1]) / (keys[after] - keys[after - 1]))


def slerp(start: Floats, end: Floats, t: float) -> Floats:
    """The rotation `t` of the shorter way from `start` to `end`, as a quaternion of any length."""
    cosine = float(start @ end)
    if cosine < 0:
        end, cosine = -end, -cosine
    if cosine > 1 - 1e-9:
        return start + t * (end - start)
    angle = math.acos(cosine)
    return math.sin((1 - t) * angle) * start + math.sin(t * angle) * end


def check_up_axis(up: str) -> None:
    if up not in get_args(Up):
        raise InputError(f"up must be 'y' or 'z', not {up!r:.40}")


def stood_up(model: Model) -> Model:
    """`model`, turned in place so that its z axis is up."""
    _turn(model, _Z_TO_Y)
    return evolve(model, up="y", animations=[partial(_play_stood_up, model)] if model.animations else [])


def _play_stood_up(model: Model, time: float) -> None:
    # Animations work in the file's frame. The rotation only swaps axes, so undoing it is exact.
    _turn(model, _Z_TO_Y.T)
    for animation in model.animations:
        animation(time)
    _turn(model, _Z_TO_Y)


def _turn(model: Model, rotation: Floats) -> None:
    for item in model.objects:
        item.transform = rotation @ item.transform
    # A light that follows the camera is placed in its frame, and so turns with it.
    for thing in (model.camera, *(light for light in model.lights if not light.follows_camera)):
        for name in ("position", "direction", "eye", "target", "up"):
            if hasattr(thing, name):
                setattr(thing, name, rotation[:3, :3] @ getattr(thing, name))
