"""The level, put together: its rooms, its lights and what moves; and the lesson that shows it.

It is built for speed, as the games were. It has few materials. Each light has a cone and a radius, and its
`objects` are only those that it is meant for. A wall casts only if it has an opening.
"""

from functools import partial
from typing import Any

import numpy as np
from attrs import evolve
from trimesh import Trimesh

import volumes as sv
from volumes.arrays import Floats
from volumes.gallery.dungeon import contents, fittings, materials, rooms, window
from volumes.gallery.dungeon.materials import textured
from volumes.gallery.dungeon.rooms import LANDING
from volumes.gallery.kit import robot
from volumes.gallery.kit.modelling import X, Y, Z, moved, turned
from volumes.gallery.kit.palette import GLOWING
from volumes.gallery.kit.skies import Motion, by_night, swing
from volumes.gallery.lesson import Control, Lesson, Setup
from volumes.scene.lights import Light, torch

PERIOD = 24  # seconds
DENSITY = 0.024  # of the haze
FAN = moved(rooms.FAN_HOLE.outline.centroid.x, rooms.FAN_HOLE.outline.centroid.y, -4.55)
WARM, RED, COLD = (1, 0.66, 0.34), (2, 0.4, 0.1), (0.35, 0.7, 1)
STAGES = "ambient", "lights", "shadows", "bumps", "haze"


def level() -> sv.Scene:
    brick, stone, steel = materials.brick(), materials.stone(), materials.steel()
    design = window.panes()
    glass = _glowing(window.glowing(design))
    fan, walker = textured(steel, fittings.fan(1.26, 4)), robot.robot(detail=0.42)
    shell, gate = contents.shell(rooms.HALL, brick, stone), contents.gate(stone, steel)
    hall = [*shell.values(), *contents.hall(stone, steel), *gate, fan, walker]
    corridor, boiler_room = contents.corridor(stone, steel), contents.boiler_room(stone, steel)

    lamps = [
        _Lantern(steel, moved(-1.2, 5.8, -2.1, turn=30), WARM, drop=2.3, swings=8, lit=hall),
        _Lantern(steel, moved(5.8, 3.7, -3), WARM, drop=0.8, swings=13, lit=corridor),
        _Lantern(steel, moved(-3.3, 3.6, -7.6, turn=70), RED, drop=0.7, swings=14, lit=[*boiler_room, *gate]),
    ]
    moon = window.moonlight(design)
    moon.objects = [glass, shell["floor"], walker]
    way = np.array([0.02, -1, 0.76])
    behind_fan = sv.SpotLight(FAN[:3, 3] - 6 * way, way, 8, beam=7, color=COLD, intensity=2.6, radius=16)
    behind_fan.objects = [fan, shell["north"], shell["floor"], walker]
    hand = evolve(torch(), angle=21, beam=6, intensity=2.6, attenuation=(1, 0, 0.06), radius=14)
    lights: list[Light] = [*(lamp.light for lamp in lamps), moon, behind_fan, hand]
    for light in lights:  # the others would veil the two beams, and take time
        light.haze_intensity = 1.5 if light in (moon, behind_fan) else 0

    objects = [*hall, *corridor, *contents.crypt(brick, stone, steel), *boiler_room, contents.duct(steel)]
    objects += [glass, _glowing(contents.small_lights()), *(part for lamp in lamps for part in lamp.parts)]
    camera = sv.Camera((2.5, LANDING + 1.6, 3.2), (-1, 1.8, -2.6), fov=60, near=0.1)
    motions: list[Motion] = [partial(_turn, fan), partial(_walk, walker)]
    scene = by_night(objects, lights, camera, *motions, *(lamp.swing for lamp in lamps), period=PERIOD)
    scene.background = sv.Background((0, 0, 0))
    scene.environment = sv.EnvironmentLight((0.04, 0.052, 0.08))
    scene.haze = sv.Haze(DENSITY)
    scene.pose(0)
    return scene


class _Lantern:
    """A lantern that hangs `drop` below its `hook`, and `swings` so often in a period."""

    def __init__(
        self, steel: sv.Material, hook: Floats, color: Any, *, drop: float, swings: int, lit: list[sv.Object]
    ) -> None:
        self._hook, self._drop, self._swings = hook, drop, swings
        cage = textured(steel, fittings.cage())
        self.parts = cage, _glowing(fittings.bulb()), textured(steel, fittings.lampshade(drop))
        self.light = sv.SpotLight(hook[:3, 3], (0, -1, 0), 78, beam=60, color=color, intensity=5.2)
        self.light.attenuation, self.light.radius = (1, 0, 0.45), 9
        # The cone stands for the shade, whose volume would fill the screen several times over.
        self.light.objects = [*lit, cage]

    def swing(self, share: float) -> None:
        swings = self._swings * share
        lean = turned(Z, 14 * swing(swings)) @ turned(X, 4 * swing(swings + 0.25))
        place = self._hook @ lean @ moved(y=-self._drop)
        for part in self.parts:
            part.transform = place
        self.light.position, self.light.direction = place[:3, 3], -place[:3, Y]


def _glowing(mesh: Trimesh) -> sv.Object:
    return sv.Object(mesh, material=GLOWING, casts=False)


def _turn(fan: sv.Object, share: float) -> None:
    fan.transform = FAN @ turned(Z, 360 * 4 * share)


def _walk(walker: sv.Object, share: float) -> None:
    size, cycles = 0.85, 11
    radius = cycles * size * robot.STRIDE / (2 * np.pi)  # so that its feet do not slide
    walker.transform = moved(-0.4, 0, -1.3, turn=360 * share - 62) @ moved(z=radius, turn=90, scale=size)
    walker.joint_matrices = robot.walk(cycles * share)


def _build_up_to(setup: Setup, stage: str) -> None:
    scene, done = setup.scene, STAGES[: STAGES.index(stage) + 1]
    for light in scene.lights:
        light.on, light.shadows = "lights" in done, "shadows" in done
    for thing in scene.objects:
        if thing.material and thing.material.normal_texture:
            thing.material.normal_scale = float("bumps" in done)
    scene.haze = sv.Haze(DENSITY) if "haze" in done else None


DUNGEON = Lesson(
    name="dungeon",
    title="The dark level",
    text="Doom 3 (2004) drew depth first. Then each light set a scissor rectangle, counted its volumes, by "
    "z-fail if need be, and added a bump-mapped pass where the count was 0. At two passes a light, levels "
    "stayed dark, and a modest PC drew 20 frames a second at 640x480.",
    hint="Walk with W, A, S and D.",
    build=lambda: Setup(level(), sv.Stencil(), walking=True),
    control=Control(
        label="Build up to", apply=_build_up_to, fault="haze", cure="haze", choices=STAGES, stages=True
    ),
    code=("volumes.render.passes:opaque_passes", "volumes.render.passes:add_light"),
    reading=("Everitt 2002", "Waveren 2013"),
)
