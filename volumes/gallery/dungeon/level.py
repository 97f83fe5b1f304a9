"""The level, put together: what is in each room, what lights it, and what moves."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from trimesh import Trimesh

import volumes as sv
from volumes.arrays import Floats
from volumes.gallery.dungeon import fittings, materials, rooms, window
from volumes.gallery.dungeon.fittings import COPPER
from volumes.gallery.dungeon.materials import wearing
from volumes.gallery.dungeon.rooms import BOILER_ROOM, CORRIDOR, CRYPT, DUCT, HALL, LANDING, upright
from volumes.gallery.kit import props, robot
from volumes.gallery.kit.modelling import X, Y, Z, copies, moved, turned
from volumes.gallery.kit.palette import GLOSSY
from volumes.gallery.kit.skies import by_night, swing
from volumes.scene.lights import Light, torch

PERIOD = 24  # seconds
GLOWING = sv.Material((1, 1, 1), unlit=True)
FAN = moved(rooms.FAN_HOLE.outline.centroid.x, rooms.FAN_HOLE.outline.centroid.y, -4.72)


def level() -> sv.Scene:
    brick, stone, steel = materials.brick(), materials.stone(), materials.steel()
    design = window.panes()
    hall_lamp, corridor_lamp = _Lamp((0.2, 5.8, -0.4), 2.5, 9), _Lamp((5.8, 3.7, -3), 1.1, 7)
    fan = sv.Object(fittings.fan(1.05, 5), FAN, material=GLOSSY, name="fan")
    walker = robot.robot(detail=0.42)
    walker.name = "robot"
    behind_fan = sv.SpotLight(
        (1.7, 5.3, -7.2), (-0.5, -1.8, 2.45), 24, color=(0.45, 0.8, 1), intensity=2.4, radius=12
    )
    fire = sv.SpotLight(
        (-2.8, 1.0, -9.1), (0.12, -0.02, 1), 42, beam=12, color=(1, 0.2, 0.04), intensity=9,
        attenuation=(1, 0, 0.12), radius=14,
    )  # fmt: skip
    objects = [
        *_shell(HALL, brick, stone),
        *_shell(CORRIDOR, steel, stone),
        *_shell(CRYPT, brick, stone),
        *_shell(BOILER_ROOM, steel, stone),
        *_shell(DUCT, steel, steel),
        *(wearing(stone, rooms.lining(passage)) for passage in rooms.PASSAGES),
        *(wearing(stone, mesh) for mesh in _stonework()),
        *(wearing(steel, mesh) for mesh in _steelwork()),
        *(sv.Object(mesh, material=GLOSSY, crease=75) for mesh in _ironwork()),
        sv.Object(window.glowing(design), material=GLOWING, casts=False, name="window"),
        *hall_lamp.objects,
        *corridor_lamp.objects,
        fan,
        walker,
    ]
    lights: list[Light] = [
        hall_lamp.light,
        window.moonlight(design),
        behind_fan,
        fire,
        corridor_lamp.light,
        torch(),
    ]
    camera = sv.Camera((3, LANDING + 1.6, 3.9), (-1.2, 2.1, -2.6), fov=62, near=0.1)
    motions = partial(hall_lamp.swing, 7, 30), partial(corridor_lamp.swing, 11, 0)
    scene = by_night(
        objects, lights, camera, *motions, partial(_turn, fan), partial(_walk, walker), period=PERIOD
    )
    scene.background = sv.Background((0, 0, 0))
    scene.environment = sv.EnvironmentLight((0.035, 0.042, 0.06))
    return scene


class _Lamp:
    """A lantern that hangs `drop` below its `hook`, with its bulb and its light."""

    def __init__(self, hook: tuple[float, float, float], drop: float, radius: float) -> None:
        self._hook, self._drop = hook, drop
        self.light = sv.PointLight(
            hook, color=(1, 0.66, 0.34), intensity=3, attenuation=(1, 0, 0.3), radius=radius
        )
        self.objects = sv.Object(fittings.lantern(drop), material=GLOSSY), props.bulb(self.light, 0.07)

    def swing(self, times: int, heading: float, share: float) -> None:
        lean = turned(Z, 16 * swing(times * share)) @ turned(X, 5 * swing(times * share + 0.25))
        lantern, bulb = self.objects
        lantern.transform = moved(*self._hook, turn=heading) @ lean
        bulb.transform = lantern.transform @ moved(y=-self._drop)
        self.light.position = bulb.transform[:3, 3]


def _turn(fan: sv.Object, share: float) -> None:
    fan.transform = FAN @ turned(Z, 360 * 4 * share)


def _walk(walker: sv.Object, share: float) -> None:
    size, cycles = 0.85, 11
    radius = cycles * size * robot.STRIDE / (2 * np.pi)
    walker.transform = moved(-0.2, 0, -1.2, turn=360 * share - 95) @ moved(z=radius, turn=90, scale=size)
    walker.joint_matrices = robot.walk(cycles * share)


def _shell(room: rooms.Room, walls: sv.Material, floor: sv.Material) -> Iterator[sv.Object]:
    for wall, pierced in rooms.walls(room):
        yield wearing(walls, wall, casts=pierced)
    yield wearing(floor, rooms.level_surface(room, room.low[Y]), casts=False)
    yield wearing(walls, rooms.level_surface(room, room.high[Y]), casts=False)


def _each(mesh: Trimesh, places: Floats) -> list[Trimesh]:
    return [copies(mesh, place) for place in places.reshape(-1, 4, 4)]


def _stonework() -> Iterator[Trimesh]:
    yield from _each(fittings.rib(8, 3.4, 5.8, 0.5, 0.3), moved(z=[-3.3, 0.4]))
    yield copies(fittings.stairs(LANDING, 4, 2.6, 2.3), moved(2.7, 0, 2.2, turn=-90))
    yield copies(fittings.stairs(LANDING, 4, 2.4, 3.5), moved(5.8, 0, 1, turn=-90))
    yield copies(fittings.surround(rooms.GATEWAY.outline, 0.28), upright(Z, -4.45))
    yield copies(fittings.surround(rooms.WINDOW.outline, 0.2), upright(X, -3.97))
    yield from _each(fittings.pillar(3.1, 0.24), moved([[2.7], [5.1]], 0, [-9.6, -11.6]))
    yield from _each(fittings.tomb(), moved([1.4, 3.9, 6.4], 0, -12.2))


def _steelwork() -> Iterator[Trimesh]:
    yield from _each(
        fittings.crate(1), moved([3.2, 2.05, 3.1], [0, 0, 1], [-3.6, -3.8, -3.7], turn=[5, -12, 25])
    )
    yield copies(fittings.boiler(), moved(-2.8, 0, -10.35))
    yield from _each(fittings.rib(2.4, 2.7, 3.7, 0.25, 0.16), moved(5.8, 0, [-5, -1, 1.8]))


def _ironwork() -> Iterator[Trimesh]:
    yield copies(fittings.grate(rooms.GATEWAY.outline, 0.25, [0.6, 1.8]), upright(Z, -4.7))
    yield from _each(fittings.drum(COPPER), moved([-3.4, -3.3, -4.6], 0, [1.3, 2.1, -6]))
