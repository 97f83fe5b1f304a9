"""A parade of robots, each in a pose of its own."""

from functools import partial

import numpy as np

import volumes as sv
from volumes.gallery.kit.architecture import terrace
from volumes.gallery.kit.modelling import lathe, moved
from volumes.gallery.kit.palette import OCHRE
from volumes.gallery.kit.robot import STRIDE, robot, walk
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lesson import Control, Lesson, Setup

SIZE = 100
PERIOD = 60
RINGS = np.arange(1, 8)  # ring k has room for 8k robots
# One entry for each robot: its ring, and the share of that ring at which it starts.
RING = RINGS.repeat(8 * RINGS)
SLOT = np.concatenate([np.arange(8 * ring) * 13 % (8 * ring) / (8 * ring) for ring in RINGS])
RADIUS = 0.5 + 1.6 * RING
WAY_ROUND = (-1) ** RING
LAPS = np.maximum(np.rint(PERIOD * 1.2 / (2 * np.pi * RADIUS)), 1)  # whole, so that the parade repeats
CYCLES = np.rint(LAPS * 2 * np.pi * RADIUS / STRIDE)
HEAD_START = np.random.default_rng(0).random(len(RING))


def crowd(size: int = SIZE) -> sv.Scene:
    """`size` robots, at most 224, that walk in rings. They are the instances of the scene's first object."""
    robots = robot()
    obelisk = lathe([(1, 0), (1, 0.3), (0.5, 0.3), (0.3, 4.2), (0.01, 4.7)], OCHRE, 4)
    objects = [robots, sv.Object(obelisk), terrace(12, 1.6)]
    camera = looking_at((0, 0.4, 1.5), 0, 21, 16)
    scene = by_day(objects, sun(65, 36), camera, partial(_animate, robots), period=PERIOD)
    _resize(scene, size)
    return scene


def _animate(robots: sv.Object, share: float) -> None:
    these = slice(len(robots.transform))
    headings = 360 * (SLOT + WAY_ROUND * LAPS * share)[these]
    robots.transform = moved(turn=headings) @ moved(z=RADIUS[these], turn=90 * WAY_ROUND[these])
    robots.joint_matrices = walk((HEAD_START + CYCLES * share)[these])


def _resize(scene: sv.Scene, size: int) -> None:
    scene.objects[0].transform = moved(np.zeros(size))
    scene.pose(0)


CROWD = Lesson(
    name="crowd",
    title="A crowd",
    text="Each robot has 5,000 triangles and its own pose, so its volume is built again in every frame.",
    hint="Change the size of the crowd and watch the timings in the Cost tab.",
    timings=True,
    build=lambda: Setup(crowd(), sv.Stencil()),
    control=Control(
        label="Robots",
        apply=lambda setup, size: _resize(setup.scene, size),
        fault=SIZE,
        cure=SIZE,
        span=(1, 200),
    ),
    code=("volumes.techniques.stencil.optimized:Stencil", "volumes.casting.plan:plan_volumes"),
    reading=("Everitt 2002",),
)
