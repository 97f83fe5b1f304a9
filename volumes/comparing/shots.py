"""The frames of a comparison: along the scene's animation, along a path of cameras, or both."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from numbers import Integral

import numpy as np
from attrs import evolve, fields_dict, frozen

from volumes import limits
from volumes.arguments import finite_array, list_of, positive
from volumes.errors import InputError
from volumes.formats.export.movies import STILL_SECONDS
from volumes.formats.files import warn
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene

USUAL_FRAMES = 20


@frozen
class Shots:
    """It gives a still scene for each frame. They share their objects, so use each before taking the next."""

    scene: Scene
    times: list[float]
    cameras: list[Camera] | None  # in place of the scene's

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Scene]:
        for index, time in enumerate(self.times):
            self.scene.pose(time)
            camera = self.cameras[index] if self.cameras else deepcopy(self.scene.camera)
            yield evolve(self.scene, animations=[], camera=camera)


def shots_of(
    scene: Scene, time: float, frames: int | None, seconds: float | None, path: Iterable[Camera] | None
) -> Shots:
    """The frames share the `seconds` evenly. Without those, they take one loop; or on a `path`, no time."""
    start = float(finite_array(time, "time", ()))
    cameras = None if path is None else list_of(path, Camera, "path")
    if cameras == []:
        raise InputError("path needs at least one camera")
    if frames is None:
        frames = len(cameras) if cameras else 1 if seconds is None else USUAL_FRAMES
    frames = checked_count(frames, "frames")
    if seconds is None:
        seconds = 0 if cameras else scene.duration or STILL_SECONDS
    else:
        seconds = positive(seconds, "seconds")
    if frames > 1 and not (cameras or scene.animations):
        warn("nothing in this scene moves, so all its frames are alike: give the camera a path")
    times = [start + seconds * frame / frames for frame in range(frames)]
    return Shots(scene, times, cameras and along(cameras, frames))


def checked_count(number: object, name: str) -> int:
    if not (isinstance(number, Integral) and 1 <= int(number) <= limits.COMPARED_FRAMES):
        raise InputError(
            f"{name} must be a whole number from 1 to {limits.COMPARED_FRAMES:,}, not {number!r:.40}"
        )
    return int(number)


def along(path: list[Camera], frames: int) -> list[Camera]:
    """From the first camera to the last, in a straight line between each two."""
    if len({camera.height is None for camera in path}) > 1:
        raise InputError("the cameras of a path must all be orthographic, or none of them")
    names = [name for name in fields_dict(Camera) if getattr(path[0], name) is not None]
    cameras = []
    for place in np.linspace(0, len(path) - 1, frames).tolist():
        first, second = path[int(place)], path[min(int(place) + 1, len(path) - 1)]
        ends = {name: (getattr(first, name), getattr(second, name)) for name in names}
        cameras.append(evolve(first, **{name: a + place % 1 * (b - a) for name, (a, b) in ends.items()}))
    return cameras
