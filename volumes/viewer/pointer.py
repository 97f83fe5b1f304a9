"""What the mouse does over the scene."""

import math
from collections.abc import Callable
from typing import TypeAlias

import attrs
from slimgui import imgui

from volumes.frame.view import View
from volumes.scene.camera import Camera
from volumes.view import navigation
from volumes.view.labels.widgets import Area, Point
from volumes.view.light_handles import Handle, handles
from volumes.view.painter import can_probe
from volumes.viewer import light_sizes
from volumes.viewer.session import Probe, Session

Drag: TypeAlias = Callable[[Point], None]

REACH = 14  # points, from a handle or the divider
CLICK = 4  # points that the mouse may wander in a click
ZOOM_STEP = 0.88
ORBIT_TURN, LOOK_TURN = 1.1 * math.pi, 0.5 * math.pi  # for a drag as long as the picture is high


class Pointer:
    def __init__(self) -> None:
        self._drag: Drag | None = None
        self._clicked: Point | None = None  # until the mouse has moved too far for a click

    def act(self, session: Session, view: View, area: Area, size: tuple[int, int]) -> None:
        io = imgui.get_io()
        at = io.mouse_pos
        if not io.want_capture_mouse:
            if io.mouse_wheel and (handle := handle_under(session, view, area, at)):
                session.light = handle.index
                light_sizes.resize(session, io.mouse_wheel)
            elif io.mouse_wheel:
                session.own_camera = navigation.zoomed(session.camera, ZOOM_STEP**io.mouse_wheel)
            if self._drag is None and any(io.mouse_down):
                self._drag = _grab_divider(session, area, at) or _grab_light(session, view, area, at)
                self._clicked = None if self._drag else at
                self._drag = self._drag or _grab_camera(session, area, size, at)
        if self._drag is None:
            return
        if self._clicked is not None and math.dist(at, self._clicked) > CLICK:
            self._clicked = None
        if self._clicked is None and any(io.mouse_delta):
            self._drag(at)
        if not any(io.mouse_down):
            if self._clicked is not None and imgui.is_mouse_released(imgui.MouseButton.LEFT):
                _probe(session, area, size, self._clicked)
            self._drag = None


def handle_under(session: Session, view: View, area: Area, at: Point) -> Handle | None:
    for handle in handles(session.setup.scene, view):
        place = navigation.place_of(view, handle.point)
        if place is not None and math.dist(area.point(place), at) < REACH:
            return handle
    return None


def _grab_divider(session: Session, area: Area, start: Point) -> Drag | None:
    def drag(at: Point) -> None:
        session.divider = float(area.place(at)[0].clip(0.02, 0.98))

    near = abs(area.point((session.divider, 0))[0] - start[0]) < REACH
    return drag if session.rival and near else None


def _grab_light(session: Session, view: View, area: Area, start: Point) -> Drag | None:
    handle = handle_under(session, view, area, start)
    if handle is None:
        return None
    session.light = handle.index
    held = attrs.evolve(handle, light=attrs.evolve(handle.light))  # as it was when the drag began
    return lambda at: session.pin_light(held.index, held.dragged_to(view, area.place(at)))


def _grab_camera(session: Session, area: Area, size: tuple[int, int], start: Point) -> Drag:
    io = imgui.get_io()
    move: Callable[[Camera, float, float], Camera]
    if io.key_shift or not io.mouse_down[0]:
        move, rate = navigation.panned, navigation.widening(size)
    elif io.key_alt:
        move, rate = navigation.turned, LOOK_TURN
    else:
        move, rate = navigation.orbited, ORBIT_TURN
    last = start

    def drag(at: Point) -> None:
        nonlocal last
        right, down = (rate * (now - before) / area.height for now, before in zip(at, last, strict=True))
        session.own_camera, last = move(session.camera, right, down), at

    return drag


def _probe(session: Session, area: Area, size: tuple[int, int], at: Point) -> None:
    if not can_probe(session.setup.technique):
        session.say(
            "With shadow volumes (1), a shadow map (3) or soft volumes (7), a click explains the pixel."
        )
        return
    column, row = (area.place(at) * size).clip(0, [size[0] - 1, size[1] - 1])
    session.probe = Probe(navigation.fitted(session.camera, size), size, (int(column), int(row)))
    session.paused = True
