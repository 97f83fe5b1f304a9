"""What the mouse does over the scene."""

import math
from collections.abc import Callable
from typing import TypeAlias

from slimgui import imgui

from volumes.frame.camera_view import CameraView
from volumes.scene.camera import Camera
from volumes.view import navigation
from volumes.view.labels.widgets import Area, Point
from volumes.view.light_handles import Handle, handles
from volumes.viewer import light_sizes
from volumes.viewer.session import Session

Drag: TypeAlias = Callable[[Point], None]

REACH = 14  # points, from a handle or the divider
CLICK = 4  # points that the mouse may wander in a click


class Pointer:
    def __init__(self) -> None:
        self._drag: Drag | None = None
        self._clicked: Point | None = None  # until the mouse has moved too far for a click

    def act(self, session: Session, frustum: CameraView, area: Area) -> None:
        io = imgui.get_io()
        mouse = io.mouse_pos
        if not io.want_capture_mouse:
            handle = _handle_under(session, frustum, area, mouse)
            if handle and not any(io.mouse_down):
                imgui.set_tooltip("Drag to move the light, and scroll to resize it")
            if io.mouse_wheel and handle:
                session.view.light = handle.index
                light_sizes.resize(session, io.mouse_wheel)
            elif io.mouse_wheel and session.view.walking:
                session.growth += io.mouse_wheel
            elif io.mouse_wheel:
                session.view.own_camera = navigation.zoomed(
                    session.view.camera, navigation.ZOOM_STEP**io.mouse_wheel
                )
            if self._drag is None and any(io.mouse_down):
                self._drag = _grab_divider(session, area, mouse) or _grab_light(session, frustum, area, mouse)
                self._clicked = None if self._drag else mouse
                self._drag = self._drag or _grab_camera(session, area, mouse)
        if self._drag is None:
            return
        if self._clicked is not None and math.dist(mouse, self._clicked) > CLICK:
            self._clicked = None
        if self._clicked is None and any(io.mouse_delta):
            self._drag(mouse)
        if not any(io.mouse_down):
            if self._clicked is not None and imgui.is_mouse_released(imgui.MouseButton.LEFT):
                session.click(area.place(self._clicked))
            self._drag = None


def _handle_under(session: Session, frustum: CameraView, area: Area, mouse: Point) -> Handle | None:
    view = session.view
    for handle in [] if view.walking else handles(view.scene, frustum, view.held_lights):
        if (centre := area.point_of(frustum, handle.point)) and math.dist(centre, mouse) < REACH:
            return handle
    return None


def _grab_divider(session: Session, area: Area, start: Point) -> Drag | None:
    def drag(mouse: Point) -> None:
        session.view.divider = float(area.place(mouse)[0].clip(0.02, 0.98))

    near = abs(area.point((session.view.divider, 0))[0] - start[0]) < REACH
    return drag if session.view.rival and near else None


def _grab_light(session: Session, frustum: CameraView, area: Area, start: Point) -> Drag | None:
    handle = _handle_under(session, frustum, area, start)
    if handle is None:
        return None
    session.view.light = handle.index
    held = handle.grabbed()
    return lambda mouse: session.view.hold_light(held.index, held.dragged_to(frustum, area.place(mouse)))


def _grab_camera(session: Session, area: Area, start: Point) -> Drag:
    io = imgui.get_io()
    move: Callable[[Camera, float, float], Camera]
    if session.view.walking:
        move, rate = navigation.turned, navigation.LOOK_TURN
    elif io.key_shift or not io.mouse_down[0]:
        move, rate = navigation.panned, session.view.widening
    elif io.key_alt:
        move, rate = navigation.turned, navigation.LOOK_TURN
    else:
        move, rate = navigation.orbited, navigation.ORBIT_TURN
    last = start

    def drag(mouse: Point) -> None:
        nonlocal last
        right, down = (rate * (now - before) / area.height for now, before in zip(mouse, last, strict=True))
        session.view.own_camera, last = move(session.view.camera, right, down), mouse

    return drag
