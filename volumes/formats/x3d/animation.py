"""TimeSensors, interpolators and ROUTEs as a function of time, so that frames can be drawn in any order."""

import colorsys
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.model import between_keys, slerp
from volumes.formats.x3d.parsing.nodes import Node, Omissions, Port, blaming
from volumes.formats.x3d.parsing.schema import KINDS, field_type
from volumes.formats.x3d.parsing.values import WIDTHS, clamped
from volumes.scene.placing import Follower

Thing = TypeVar("Thing")

_A_DATE = 1e8  # editors save start times in seconds since 1970; such a time has passed


class Timeline:
    """An animation. Its `steps` first set the fields of nodes, then the objects and lights made from them.

    No step may be a closure: a scene must pickle, and its deep copy must animate the copied objects.
    """

    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self.steps: list[Callable[[float], None]] = []
        self.duration = 0.0
        self.morphs: dict[Node, Node] = {}  # from a Coordinate to its interpolator

    def __call__(self, time: float) -> None:
        for step in self.steps:
            step(time)

    def follow(self, make: Callable[[], Thing], *, moving: bool) -> Thing:
        """The result of `make`. If `moving`, each frame calls `make` again and copies the changed fields."""
        if not moving:
            return make()
        follower = Follower(make)
        if follower.thing is not None:
            self.steps.append(follower)
        return follower.thing

    def wire(self, routes: Iterable[tuple[Port, Port]]) -> None:
        """Add the routes of one file, in the order in which events would pass along them."""
        onward: dict[Port, list[Port]] = defaultdict(list)
        for start, end in routes:
            onward[start].append(end)
        triggered = {node for ends in onward.values() for node, name in ends if name == "startTime"}
        timers = [node for node, name in onward if node.kind == "TimeSensor" and name == "fraction"]
        waiting = [(timer, "fraction") for timer in timers if self._start(timer, timer in triggered)]
        while waiting:
            start = waiting.pop()
            for end in onward.pop(start, []):  # each route is taken once, which ends any loop
                waiting += self._route(start, end)

    def _start(self, timer: Node, triggered: bool) -> bool:
        start, stop, cycle = timer["startTime"], timer["stopTime"], timer["cycleInterval"]
        with blaming(timer):
            if cycle <= 0:
                raise InputError(f"cycleInterval must be above 0, not {cycle:g}")
        endless = timer["loop"] and stop <= start
        if not timer["enabled"] or (not endless and (triggered or abs(start) > _A_DATE)):
            return False
        if abs(start) > _A_DATE:
            start = stop = 0
        end = min(stop if stop > start else np.inf, np.inf if timer["loop"] else start + cycle)
        self.duration = max(self.duration, start + cycle if endless else end)
        self.steps.append(partial(_tick, timer, start, end))
        return True

    def _route(self, start: Port, end: Port) -> list[Port]:
        """Adds one route, and returns the ports that its event leaves by."""
        node, name = end
        if node.kind not in KINDS:
            return []
        sent, taken = _port_type(start), _port_type(end)
        if start[0].kind == "CoordinateInterpolator":
            if taken == "vec3s" and KINDS[node.kind].role == "coord":
                self.morphs[node] = start[0]
                return []
        elif node.kind != "TimeSensor" and _form(sent) == _form(taken) and name != "value":
            node.driven.add(name)
            self.steps.append(partial(_send, start, end, taken))
            if name != "fraction":
                return [end]
            if not len(node["key"]):
                return []
            with blaming(node):
                check_keys(node)
            self.steps.append(partial(_interpolate, node))
            return [(node, "value")]
        self._omissions.skip(f"ROUTE from {start[0].kind} to {node.kind}.{name}")
        return []


def is_animated(node: Node | None) -> bool:
    return node is not None and any(member.driven for member in node.subtree())


def _port_type(port: Port) -> str:
    node, name = port
    if name == "fraction" and (node.kind == "TimeSensor" or "key" in node):
        return "float"
    if name == "value" and "key" in node:
        return field_type(node.kind, "keyValue").removesuffix("s")
    return field_type(node.kind, name) if name in node else ""


def _form(value_type: str) -> object:
    """Types of the same form can be routed to each other."""
    return value_type if value_type == "int" else WIDTHS.get(value_type, value_type)


def _tick(timer: Node, start: float, end: float, time: float) -> None:
    cycles = max(min(time, end) - start, 0) / timer["cycleInterval"]
    timer.values["fraction"] = cycles % 1 or float(cycles > 0)


def _send(start: Port, end: Port, value_type: str, _time: float) -> None:
    end[0].values[end[1]] = clamped(value_type, start[0][start[1]])


def _interpolate(node: Node, _time: float) -> None:
    node.values["value"] = interpolate(node, node["fraction"])


def check_keys(node: Node) -> None:
    keys, values = len(node["key"]), len(node["keyValue"])
    if values < keys or (node.kind == "CoordinateInterpolator" and values % keys):
        raise InputError(f"has {keys:,} keys but {values:,} values")
    if (np.diff(node["key"]) < 0).any():
        raise InputError("keys must not decrease")


def interpolate(node: Node, fraction: float) -> Any:
    before, after, share = between_keys(node["key"], fraction)
    start, end = node["keyValue"][before], node["keyValue"][after]
    if node.kind.endswith("Sequencer"):
        return start.item()
    if node.kind == "OrientationInterpolator":
        return _shortest_turn(start, end, share)
    if node.kind == "ColorInterpolator":
        return _through_hsv(start, end, share)
    return start + share * (end - start)


def _shortest_turn(start: Floats, end: Floats, share: float) -> Floats:
    *axis, cosine = slerp(_quaternion(start), _quaternion(end), share)
    return np.array([*axis, 2 * math.atan2(math.hypot(*axis), cosine)])


def _quaternion(rotation: Floats) -> Floats:
    length, half = math.hypot(*rotation[:3]), rotation[3] / 2
    return np.array([*(rotation[:3] / length * math.sin(half)), math.cos(half)] if length else [0, 0, 0, 1.0])


def _through_hsv(start: Floats, end: Floats, share: float) -> Floats:
    a, b = np.array(colorsys.rgb_to_hsv(*start)), np.array(colorsys.rgb_to_hsv(*end))
    # A grey has no hue, so it takes the other's. Hue goes the short way round.
    a[0] = a[0] if a[1] else b[0]
    b[0] = a[0] + (b[0] - a[0] + 0.5) % 1 - 0.5 if b[1] else a[0]
    hue, saturation, value = a + share * (b - a)
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value))
