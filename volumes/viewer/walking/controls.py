"""The walking mode: the keys move a walker, and the camera goes with it."""

from collections.abc import Container

import numpy as np
from attrs import evolve
from pyglet.window import key

from volumes.arrays import Floats
from volumes.geometry.transforms import UP, unit_rows
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.view.navigation import GAZE
from volumes.view.painter import Picture
from volumes.viewer.session import Session
from volumes.viewer.walking.body import Obstacles, Walker
from volumes.viewer.walking.start import eye_height, has_room, set_down

WAYS = {key.D: (1, 0), key.A: (-1, 0), key.W: (0, 1), key.S: (0, -1)}  # right and ahead
WALKING_SPEED, RUNNING_SPEED = 1.3, 3.0  # eye heights a second
NEAR = 0.04  # eye heights. The corners of the near plane must stay inside the body.
NARROWEST, USUAL_FOV = 50, 60  # degrees
GROWTH = 1.15  # for each step of the wheel
HINT = "W, A, S and D walk, and the mouse looks around. Esc frees the mouse, and Y is the torch."


class WalkControls:
    def __init__(self) -> None:
        self._walker: Walker | None = None
        self._scene: Scene | None = None  # that the walker's height is for

    def walk(self, session: Session, picture: Picture, held: Container[int], seconds: float) -> None:
        """Moves the walker among the objects of the last picture, which are posed and prepared already."""
        view, table = session.view, picture.sides[0].table
        if picture.scene is not view.scene or not table.visible.any():
            return
        obstacles, camera, walker = Obstacles(table, table.visible), view.camera, self._walker
        # Anything else may have moved the camera: flying, a reset, or another lesson.
        if walker is None or view.own_camera is None or not np.array_equal(camera.eye, walker.eye):
            if walker is None or self._scene is not view.scene:
                session.say(f"{session.message} {HINT}".strip())
                height = eye_height(obstacles, view.scene.camera)
            else:
                height = walker.height
            self._walker, ahead = set_down(obstacles, camera, height)
            self._scene, view.own_camera = view.scene, _seen_by(self._walker, ahead, camera)
            return

        if steps := session.growth:
            session.growth, height = 0, walker.height * GROWTH ** float(np.clip(steps, -5, 5))
            if steps < 0 or has_room(obstacles, walker.feet, height):
                walker.height = height
            session.say(f"The eye is {walker.height:.3g} above the ground.")
        right, _, back = camera.axes()
        way = np.sum([(0, 0), *(way for symbol, way in WAYS.items() if symbol in held)], axis=0)
        speed = RUNNING_SPEED if key.LSHIFT in held or key.RSHIFT in held else WALKING_SPEED
        walker.walk(obstacles, speed * unit_rows(way @ [right * (1 - UP), np.cross(UP, right)]), seconds)
        if not np.array_equal(camera.eye, walker.eye):
            view.own_camera = _seen_by(walker, -back, camera)


def _seen_by(walker: Walker, ahead: Floats, camera: Camera) -> Camera:
    """The walker's camera: upright, and with a lens that is wide enough to find one's way."""
    eye, fov = walker.eye, camera.fov if camera.fov >= NARROWEST else USUAL_FOV
    up = UP if abs(ahead[1]) < 0.999 else camera.axes()[1]  # straight down, only that says which way is ahead
    target = eye + GAZE * walker.height * ahead
    near = NEAR * walker.height
    return evolve(camera, eye=eye, target=target, up=up, fov=fov, near=near, height=None, framed_for=0)
