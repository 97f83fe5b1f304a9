"""The level, put together: what is in each room, what lights it, and what moves.

It is built for speed, as the games were. It has few materials. Each light has a cone and a radius, and its
`objects` are only those that it is meant for. A wall casts only if it has an opening.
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
from volumes.gallery.kit import robot
from volumes.gallery.kit.modelling import X, Y, Z, box, copies, merged, moved, turned
from volumes.gallery.kit.skies import Motion, by_night, swing
from volumes.scene.lights import Light, torch

PERIOD = 24  # seconds
DENSITY = 0.024  # of the haze
GLOWING = sv.Material((1, 1, 1), unlit=True)
FAN = moved(rooms.FAN_HOLE.outline.centroid.x, rooms.FAN_HOLE.outline.centroid.y, -4.55)
BOILER = moved(-3.6, 0, -10, turn=20)
WARM, RED, COLD = (1, 0.66, 0.34), (2, 0.4, 0.1), (0.35, 0.7, 1)


def level() -> sv.Scene:
    brick, stone, steel = materials.brick(), materials.stone(), materials.steel()
    design = window.panes()
    fan, walker = wearing(steel, fittings.fan(1.26, 4)), robot.robot(detail=0.42)
    gate = [
        wearing(stone, rooms.lining(rooms.GATEWAY)),
        wearing(steel, copies(fittings.grate(rooms.GATEWAY.outline, 0.25, [0.6, 1.8]), upright(Z, -4.7))),
    ]
    shell = _shell(rooms.HALL, brick, stone)
    hall = [*shell.values(), *_hall(stone, steel), *gate, fan, walker]
    corridor, crypt, boiler_room = (
        _corridor(stone, steel),
        _crypt(brick, stone, steel),
        _boiler_room(stone, steel),
    )

    lamps = [
        _Lamp(steel, moved(-1.2, 5.8, -2.1, turn=30), WARM, drop=2.3, swings=8, lit=hall),
        _Lamp(steel, moved(5.8, 3.7, -3), WARM, drop=0.8, swings=13, lit=corridor),
        _Lamp(steel, moved(-3.3, 3.6, -7.6, turn=70), RED, drop=0.7, swings=14, lit=[*boiler_room, *gate]),
    ]
    # The duct only seems to be lit, which saves a pass.
    duct = [wall for _, wall, _ in rooms.walls(rooms.DUCT)]
    duct += [rooms.level_surface(rooms.DUCT, corner[Y]) for corner in rooms.DUCT]
    bright = sv.Material((1.2, 2.3, 3.2), textures=steel.textures, unlit=True)
    glass = sv.Object(window.glowing(design), material=GLOWING, casts=False)
    glowing = [
        glass,
        wearing(bright, merged(*duct, rooms.lining(rooms.FAN_HOLE)), casts=False),
        sv.Object(_small_lights(), material=GLOWING, casts=False),
    ]

    moon = window.moonlight(design)
    moon.objects = [glass, shell["floor"], walker]
    way = np.array([0.02, -1, 0.76])
    behind_fan = sv.SpotLight(
        FAN[:3, 3] - 6 * way, way, 8, beam=7, color=COLD, intensity=2.6, radius=16, haze_intensity=1.6
    )
    behind_fan.objects = [fan, shell["north"], shell["floor"], walker]
    hand = torch()
    hand.angle, hand.beam, hand.radius = 21, 6, 14
    hand.intensity, hand.attenuation = 2.6, (1, 0, 0.06)
    # Only the beams show in the haze. The other lights would veil them, and take time.
    for light in hand, *(lamp.light for lamp in lamps):
        light.haze_intensity = 0
    lights: list[Light] = [*(lamp.light for lamp in lamps), moon, behind_fan, hand]

    objects = [*hall, *corridor, *crypt, *boiler_room, *glowing]
    objects += [part for lamp in lamps for part in lamp.parts]

    camera = sv.Camera((2.5, LANDING + 1.6, 3.2), (-1, 1.8, -2.6), fov=60, near=0.1)
    motions: list[Motion] = [partial(_turn, fan), partial(_walk, walker)]
    scene = by_night(objects, lights, camera, *motions, *(lamp.swing for lamp in lamps), period=PERIOD)
    scene.background = sv.Background((0, 0, 0))
    scene.environment = sv.EnvironmentLight((0.04, 0.052, 0.08))
    scene.haze = sv.Haze(DENSITY)
    scene.pose(0)
    return scene


class _Lamp:
    """A lantern that hangs `drop` below its `hook`, and `swings` so often in a period."""

    def __init__(
        self, steel: sv.Material, hook: Floats, color: Any, *, drop: float, swings: int, lit: list[sv.Object]
    ) -> None:
        self._hook, self._drop, self._swings = hook, drop, swings
        cage, bulb = (
            wearing(steel, fittings.cage()),
            sv.Object(fittings.bulb(), material=GLOWING, casts=False),
        )
        self.parts = cage, bulb, wearing(steel, fittings.shade(drop))
        self.light = sv.SpotLight(hook[:3, 3], (0, -1, 0), 78, beam=60, color=color, intensity=5.2)
        self.light.attenuation, self.light.radius = (1, 0, 0.45), 9
        self.light.objects = [
            *lit,
            cage,
        ]  # the cone does the shade's work, whose volume would fill the screen

    def swing(self, share: float) -> None:
        swings = self._swings * share
        lean = turned(Z, 14 * swing(swings)) @ turned(X, 4 * swing(swings + 0.25))
        place = self._hook @ lean @ moved(y=-self._drop)
        for part in self.parts:
            part.transform = place
        self.light.position, self.light.direction = place[:3, 3], -place[:3, Y]


def _turn(fan: sv.Object, share: float) -> None:
    fan.transform = FAN @ turned(Z, 360 * 4 * share)


def _walk(walker: sv.Object, share: float) -> None:
    size, cycles = 0.85, 11
    radius = cycles * size * robot.STRIDE / (2 * np.pi)  # so that its feet do not slide
    walker.transform = moved(-0.4, 0, -1.3, turn=360 * share - 62) @ moved(z=radius, turn=90, scale=size)
    walker.joint_matrices = robot.walk(cycles * share)


def _small_lights() -> Trimesh:
    """They light nothing. Those over the doors show the way."""
    over_doors = moved([4, 5.8, 0.3], [3.3, 2.6, 2.6], [3.3, -7, -9.4], turn=[90, 0, 90])
    return merged(
        copies(fittings.embers(), BOILER @ moved(z=1.055)),
        copies(fittings.candles(), moved([1.4, 3.9, 6.4], 1, [-11.7, -12.6, -11.9])),
        copies(box((0.4, 0.07, 0.08), (0, 0, 0), (110, 235, 150)), over_doors),
    )


def _hall(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    stonework = [
        rooms.lining(rooms.HALL_DOOR),
        *_each(fittings.rib(8, 3.4, 5.8, 0.5, 0.26), moved(z=[-3.4, 0.4])),
        copies(fittings.stairs(LANDING, 4, 2.6, 2.3), moved(2.7, 0, 2.2, turn=-90)),
        copies(fittings.surround(rooms.GATEWAY.outline, 0.28), upright(Z, -4.45)),
        merged(
            rooms.lining(rooms.WINDOW),
            copies(fittings.surround(rooms.WINDOW.outline, 0.2), upright(X, -4.02)),
        ),
    ]
    steelwork = [
        copies(fittings.crate(0.9), moved([3.2, 3.25], [0, 0.9], -3.75, turn=[-8, 14])),
        copies(fittings.drum(COPPER), moved([-3.4, -3.3], 0, [1.3, 2.1])),
        fittings.pipe([(-0.45, 0, -4.32), (-0.45, 1.6, -4.32), (4, 1.6, -4.32)], 0.08),
        copies(fittings.surround(rooms.FAN_HOLE.outline, 0.2), upright(Z, -4.52)),
    ]
    return _all_wearing(stone, stonework) + _all_wearing(steel, steelwork)


def _corridor(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    stairs = copies(fittings.stairs(LANDING, 4, 2.4, 3.5), moved(5.8, 0, 1, turn=-90))
    steelwork = [
        *(copies(merged(*fittings.rib(2.4, 2.9, 3.7, 0.22, 0.12)), moved(5.8, 0, z)) for z in (-5, -1, 1.8)),
        copies(fittings.pipe([(6.76, 0, -7), (6.76, 0, -3), (6.76, 0, 4.5)], 0.05), moved(y=[2.6, 2.8])),
        copies(fittings.drum(GREEN), moved(5.02, 0, -4.2)),
    ]
    return [
        *_shell(rooms.CORRIDOR, steel, stone).values(),
        *_all_wearing(stone, [rooms.lining(rooms.CRYPT_DOOR), stairs]),
        *_all_wearing(steel, steelwork),
    ]


def _crypt(brick: sv.Material, stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    stonework = [
        copies(fittings.pillar(3.1, 0.24), moved([2.7, 5.1], 0, -11)),
        copies(fittings.tomb(), moved([1.4, 3.9, 6.4], 0, -12.4)),
    ]
    screen = copies(fittings.grate(shapely.box(2.7, 0, 5.1, 2.2), 0.24, [0.3, 1.9]), upright(Z, -11))
    return [
        *_shell(rooms.CRYPT, brick, stone).values(),
        *_all_wearing(stone, stonework),
        wearing(steel, screen),
    ]


def _boiler_room(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    steelwork = [
        copies(fittings.boiler(), BOILER),
        fittings.pipe([(-4, 1.8, -10), (-5.05, 1.8, -10), (-5.05, 1.8, -5.6), (-5.05, 0, -5.6)], 0.1),
        copies(fittings.drum(GREEN), moved([-4.5, -0.8], 0, [-6.6, -7.2])),
    ]
    return [
        *_shell(rooms.BOILER_ROOM, steel, stone).values(),
        wearing(stone, rooms.lining(rooms.BOILER_DOOR)),
        *_all_wearing(steel, steelwork),
    ]


def _shell(room: rooms.Room, material: sv.Material, floor: sv.Material) -> dict[str, sv.Object]:
    """Each wall that has an opening is an object of its own."""
    walls = list(rooms.walls(room))
    closed = merged(
        rooms.level_surface(room, room.high[Y]), *(wall for _, wall, pierced in walls if not pierced)
    )
    return {name: wearing(material, wall) for name, wall, pierced in walls if pierced} | {
        "floor": wearing(floor, rooms.level_surface(room, room.low[Y]), casts=False),
        "rest": wearing(material, closed, casts=False),
    }


def _all_wearing(material: sv.Material, meshes: list[Trimesh]) -> list[sv.Object]:
    return [wearing(material, mesh) for mesh in meshes]


def _each(meshes: list[Trimesh], places: Floats) -> list[Trimesh]:
    """Each mesh in each place, all kept apart."""
    return [copies(mesh, place) for place in places for mesh in meshes]
