"""Moving a camera, and mapping between the world and the picture. Each move returns a new camera.

Places in the picture run from (0, 0) at its top left to (1, 1) at its bottom right.
"""

import math

import attrs
import numpy as np

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.geometry.transforms import UP, rotation_about
from volumes.scene.camera import Camera, pivot_of

FRAMED_FOR = 4 / 3  # the shape of picture that scenes are composed for
ZOOM_STEP = 0.88
ORBIT_TURN, LOOK_TURN = 1.1 * math.pi, 0.5 * math.pi  # for a drag as long as the picture is high
GAZE = 3  # from a walker's eye to the camera's target, in heights of that eye
FARTHEST = 1e9  # from eye to target, in distances to the near plane


def distance(camera: Camera) -> float:
    return math.dist(camera.eye, camera.target)


def orbited(camera: Camera, right: float, down: float) -> Camera:
    """The camera moved round its pivot, so that the scene turns by these angles, in radians."""
    turn, pivot = _turn(camera, right, down), pivot_of(camera)
    eye, target = (pivot + turn @ (point - pivot) for point in (camera.eye, camera.target))
    return attrs.evolve(camera, eye=eye, target=target, up=turn @ camera.axes()[1])


def turned(camera: Camera, right: float, down: float) -> Camera:
    """The camera turned where it stands."""
    turn = _turn(camera, right, down)
    target = camera.eye + turn @ (camera.target - camera.eye)
    return attrs.evolve(camera, target=target, up=turn @ camera.axes()[1])


def moved(camera: Camera, along_axes: Floats) -> Camera:
    """The camera moved right, up and back."""
    shift = along_axes @ camera.axes()
    return attrs.evolve(camera, eye=camera.eye + shift, target=camera.target + shift)


def panned(camera: Camera, right: float, down: float) -> Camera:
    """The camera moved so that its target slides by these shares of a wide picture's height."""
    plane = attrs.evolve(camera, framed_for=0).image_plane((1, 1))
    across, up = 2 * plane.half * (1 if plane.orthographic else distance(camera))
    return moved(camera, np.array([-right * across, down * up, 0]))


def zoomed(camera: Camera, factor: float) -> Camera:
    """The camera with `factor` times as much in view."""
    span = factor * (camera.height or distance(camera))
    if span < 2 * camera.near if factor < 1 else span > FARTHEST * camera.near:
        return camera
    if camera.height is not None:
        return attrs.evolve(camera, height=span)
    pivot = pivot_of(camera)
    eye, target = pivot + factor * (np.array([camera.eye, camera.target]) - pivot)
    return attrs.evolve(camera, eye=eye, target=target)


def wheel_steps(reported: float, platform: str) -> float:
    """Steps of the wheel away from the user. On macOS, pyglet reports them with the opposite sign."""
    return -reported if platform == "darwin" else reported


def carried(camera: Camera, before: Camera, after: Camera) -> Camera:
    """The camera moved in the same way as another one has, from `before` to `after`."""
    if np.array_equal([before.eye, before.target, before.up], [after.eye, after.target, after.up]):
        return camera
    turn = before.axes().T @ after.axes()
    eye, target = (np.array([camera.eye, camera.target]) - before.eye) @ turn + after.eye
    return attrs.evolve(camera, eye=eye, target=target, up=camera.up @ turn)


def fitted(camera: Camera) -> Camera:
    """The camera with a view that widens for a narrow picture, so that nothing is lost at the sides."""
    return attrs.evolve(camera, framed_for=camera.framed_for or FRAMED_FOR)


def place_of(frustum: CameraView, point: Floats) -> Floats | None:
    """Where a point of the world is in the picture, unless it is behind the eye."""
    x, y, _, w = frustum.to_clip @ np.append(point - frustum.eye, 1)
    return np.array([0.5 + 0.5 * x / w, 0.5 - 0.5 * y / w]) if w > 0 else None


def point_at(frustum: CameraView, place: Floats, depth: float) -> Floats:
    bottom_left, _, top_right, top_left = frustum.section(depth)
    point: Floats = top_left + place[0] * (top_right - top_left) + place[1] * (bottom_left - top_left)
    return point


def _turn(camera: Camera, right: float, down: float) -> Floats:
    """A tilt that stops at straight up or down, then a swing about the upright."""
    sideways, _, back = camera.axes()
    elevation = math.asin(np.clip(back @ UP, -1, 1))
    tilt = np.clip(elevation + down, -math.pi / 2, math.pi / 2) - elevation
    return rotation_about(UP, -right) @ rotation_about(sideways, -tilt)
