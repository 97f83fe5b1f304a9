"""The level, put together: what is in each room, what lights it, and what moves.

It is built for speed, as the games were. A lamp has a cone and a radius, and its `objects` are those of the
rooms that it shines into. A wall casts only if light could get behind it.
"""

from functools import partial
from typing import Any

import numpy as np
import shapely
from trimesh import Trimesh

import volumes as sv
from volumes.arrays import Floats
from volumes.gallery.dungeon import fittings, materials, rooms, window
from volumes.gallery.dungeon.fittings import COPPER, GREEN
from volumes.gallery.dungeon.materials import wearing
from volumes.gallery.dungeon.rooms import LANDING, upright
from volumes.gallery.kit import props, robot
from volumes.gallery.kit.modelling import X, Y, Z, copies, moved, turned
from volumes.gallery.kit.palette import GLOSSY
from volumes.gallery.kit.skies import Motion, by_night, swing
from volumes.scene.lights import Light, torch

PERIOD = 24  # seconds
GLOWING = sv.Material((1, 1, 1), unlit=True)
FAN = moved(rooms.FAN_HOLE.outline.centroid.x, rooms.FAN_HOLE.outline.centroid.y, -4.68)
BOILER = moved(-3.3, 0, -10)
WARM, RED, COLD = (1, 0.7, 0.42), (1, 0.22, 0.07), (0.4, 0.75, 1)


def level() -> sv.Scene:
    brick, stone, steel = materials.brick(), materials.stone(), materials.steel()
    design = window.panes()
    fan = sv.Object(fittings.fan(1.1, 5), FAN, material=GLOSSY, name="fan")
    walker = robot.robot(detail=0.42)
    walker.name = "robot"
    gate = [
        wearing(stone, rooms.lining(rooms.GATEWAY)),
        _iron(copies(fittings.grate(rooms.GATEWAY.outline, 0.25, [0.6, 1.8]), upright(Z, -4.7))),
    ]
    fan_hole, shell = wearing(stone, rooms.lining(rooms.FAN_HOLE)), _shell(rooms.HALL, brick, stone)
    hall = [*shell.values(), *_hall(stone, steel), *gate, fan_hole, fan, walker]
    corridor, crypt, boiler_room = _corridor(stone, steel), _crypt(brick, stone), _boiler_room(stone, steel)

    under_beams = [shell["floor"], walker]
    past_gate = [*boiler_room, *gate, *under_beams]
    lamps = [
        _Lamp((-0.6, 5.8, -1.6), 2.1, 7, 30, hall, angle=78, color=WARM, intensity=4.5, radius=9),
        _Lamp((5.8, 3.7, -3), 0.8, 11, 0, corridor, angle=78, color=WARM, intensity=3.5, radius=8),
        _Lamp((-2.3, 3.6, -6.6), 0.9, 12, 10, past_gate, angle=68, color=RED, intensity=10, radius=7.5),
    ]
    moon = window.moonlight(design)
    moon.objects = under_beams
    behind_fan = sv.SpotLight((1.5, 6.7, -7.3), (-0.2, -3.3, 2.6), 17, color=COLD, intensity=2.2, radius=13)
    behind_fan.objects = [shell["north"], fan_hole, fan, *under_beams]
    hand = torch()
    hand.angle, hand.beam, hand.radius = 20, 8, 14
    lights: list[Light] = [*(lamp.light for lamp in lamps), moon, behind_fan, hand]

    # The duct only seems to be lit: that saves a pass.
    duct = _shell(rooms.DUCT, *[sv.Material((1.6, 3, 4), textures=steel.textures, unlit=True)] * 2)
    glowing = window.glowing(design), copies(fittings.embers(), BOILER @ moved(z=1.055))
    objects = [*hall, *duct.values(), *corridor, *crypt, *boiler_room]
    objects += [sv.Object(mesh, material=GLOWING, casts=False) for mesh in glowing]
    objects += [part for lamp in lamps for part in (lamp.lantern, lamp.bulb)]
    camera = sv.Camera((2.6, LANDING + 1.6, 3.3), (-1.2, 2.05, -2.6), fov=60, near=0.1)
    motions: list[Motion] = [*(lamp.swing for lamp in lamps), partial(_turn, fan), partial(_walk, walker)]
    scene = by_night(objects, lights, camera, *motions, period=PERIOD)
    scene.background = sv.Background((0, 0, 0))
    scene.environment = sv.EnvironmentLight((0.05, 0.06, 0.085))
    return scene


class _Lamp:
    """A lantern that hangs `drop` below its `hook`. It `swings` so often in a period, towards a `heading`."""

    def __init__(
        self, hook: Any, drop: float, swings: int, heading: float, lit: list[sv.Object], **shine: Any
    ) -> None:
        self._hook, self._drop, self._swings = moved(*hook, turn=heading), drop, swings
        self.lantern = _iron(fittings.lantern(drop))
        self.light = sv.SpotLight(
            hook, (0, -1, 0), beam=55, attenuation=(1, 0, 0.3), objects=[*lit, self.lantern], **shine
        )
        self.bulb = props.bulb(self.light, 0.07)

    def swing(self, share: float) -> None:
        swings = self._swings * share
        self.lantern.transform = (
            self._hook @ turned(Z, 14 * swing(swings)) @ turned(X, 4 * swing(swings + 0.25))
        )
        self.bulb.transform = self.lantern.transform @ moved(y=-self._drop)
        self.light.position, self.light.direction = self.bulb.transform[:3, 3], -self.bulb.transform[:3, Y]


def _turn(fan: sv.Object, share: float) -> None:
    fan.transform = FAN @ turned(Z, 360 * 4 * share)


def _walk(walker: sv.Object, share: float) -> None:
    size, cycles = 0.85, 11
    radius = cycles * size * robot.STRIDE / (2 * np.pi)
    walker.transform = moved(-0.2, 0, -1.2, turn=360 * share - 95) @ moved(z=radius, turn=90, scale=size)
    walker.joint_matrices = robot.walk(cycles * share)


def _hall(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    stonework = [
        *map(rooms.lining, (rooms.HALL_DOOR, rooms.WINDOW)),
        *_each(fittings.rib(8, 3.4, 5.8, 0.5, 0.26), moved(z=[-3.4, 0.4])),
        copies(fittings.stairs(LANDING, 4, 2.6, 2.3), moved(2.7, 0, 2.2, turn=-90)),
        copies(fittings.surround(rooms.GATEWAY.outline, 0.28), upright(Z, -4.45)),
        copies(fittings.surround(rooms.WINDOW.outline, 0.2), upright(X, -4.02)),
    ]
    crates = moved([3.1, 1.95, 3.05], [0, 0, 0.9], [-2.3, -3.85, -2.35], turn=[5, -12, 25])
    ironwork = [
        *_each([fittings.drum(COPPER)], moved([-3.4, -3.3], 0, [1.3, 2.1])),
        copies(fittings.railing(2.1), moved(1.5, LANDING, 2.3, turn=-90)),
        fittings.pipe([(-0.45, 0, -4.32), (-0.45, 1.6, -4.32), (4, 1.6, -4.32)], 0.08),
    ]
    return [
        *(wearing(stone, mesh) for mesh in stonework),
        *(wearing(steel, mesh) for mesh in _each([fittings.crate(0.9)], crates)),
        wearing(steel, copies(fittings.surround(rooms.FAN_HOLE.outline, 0.2), upright(Z, -4.52))),
        *map(_iron, ironwork),
    ]


def _corridor(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    ribs = _each(fittings.rib(2.4, 2.9, 3.7, 0.22, 0.12), moved(5.8, 0, [-5, -1, 1.8]))
    pipes = [fittings.pipe([(6.76, y, -7), (6.76, y, -3), (6.76, y, 4.5)], 0.05) for y in (2.2, 2.4)]
    return [
        *_shell(rooms.CORRIDOR, steel, stone).values(),
        wearing(stone, rooms.lining(rooms.CRYPT_DOOR)),
        wearing(stone, copies(fittings.stairs(LANDING, 4, 2.4, 3.5), moved(5.8, 0, 1, turn=-90))),
        *(wearing(steel, mesh) for mesh in ribs),
        *map(_iron, [*pipes, copies(fittings.drum(GREEN), moved(5.02, 0, -4.2))]),
    ]


def _crypt(brick: sv.Material, stone: sv.Material) -> list[sv.Object]:
    stonework = [
        *_each([fittings.pillar(3.1, 0.24)], moved([[2.7], [5.1]], 0, [-8.7, -11.2])),
        *_each([fittings.tomb()], moved([1.4, 3.9, 6.4], 0, -12.3)),
    ]
    screen = copies(fittings.grate(shapely.box(2.7, 0, 5.1, 2.2), 0.24, [0.3, 1.9]), upright(Z, -11.2))
    shell = _shell(rooms.CRYPT, brick, stone)
    return [*shell.values(), *(wearing(stone, mesh) for mesh in stonework), _iron(screen)]


def _boiler_room(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    ironwork = [
        fittings.pipe([(-3.5, 1.8, -10), (-5.05, 1.8, -10), (-5.05, 1.8, -5.6), (-5.05, 0, -5.6)], 0.1),
        *_each([fittings.drum(GREEN)], moved([-4.5, -4.3], 0, [-7.2, -8])),
    ]
    return [
        *_shell(rooms.BOILER_ROOM, steel, stone).values(),
        wearing(stone, rooms.lining(rooms.BOILER_DOOR)),
        wearing(steel, copies(fittings.boiler(), BOILER)),
        wearing(steel, copies(fittings.crate(0.9), moved(-0.95, 0, -6.9, turn=10))),
        *map(_iron, ironwork),
    ]


def _shell(room: rooms.Room, walls: sv.Material, floor: sv.Material) -> dict[str, sv.Object]:
    return {name: wearing(walls, wall, casts=pierced) for name, wall, pierced in rooms.walls(room)} | {
        "floor": wearing(floor, rooms.level_surface(room, room.low[Y]), casts=False),
        "ceiling": wearing(walls, rooms.level_surface(room, room.high[Y]), casts=False),
    }


def _iron(mesh: Trimesh) -> sv.Object:
    return sv.Object(mesh, material=GLOSSY, crease=75)


def _each(meshes: list[Trimesh], places: Floats) -> list[Trimesh]:
    """Each mesh in each place. They are kept apart, so that each is culled by its own box."""
    return [copies(mesh, place) for place in places.reshape(-1, 4, 4) for mesh in meshes]
