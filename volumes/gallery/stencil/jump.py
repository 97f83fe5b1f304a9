"""A jump: a ball that bounces higher than its volume is long."""

from functools import partial

import numpy as np
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture
from volumes.gallery.kit.modelling import Z, lathe, loose, moved, turned
from volumes.gallery.kit.palette import CHALK, CORAL, GLOSSY, GOLD, TEAL
from volumes.gallery.kit.robot import bent, robot
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lesson import Lesson, Setup, among

RADIUS, HEIGHT = 0.6, 4.2
LENGTH = 2.7


def build() -> Setup:
    jumper, toy = robot(), sv.Object(_beach_ball(), material=GLOSSY)
    camera = looking_at((0.2, 2.3, 0), 0, 18, 9.6)
    objects = [toy, jumper, architecture.terrace(4.2, 0.8)]
    scene = by_day(objects, sun(70, 62), camera, partial(_animate, toy, jumper), period=5)
    return Setup(scene, _spike(), {"volumes"})


def _animate(toy: sv.Object, jumper: sv.Object, share: float) -> None:
    toy.transform = moved(1.9, RADIUS + HEIGHT * _bounce(share + 0.19), 0.6) @ turned(Z, 360 * share + 40)
    height = _bounce(share + 0.8)
    crouch, cheer = max(0, 1 - 5 * height), min(1, 2.5 * height)
    bends = {"thigh": -55 * crouch, "shin": 105 * crouch, "foot": -50 * crouch, "arm": 20 - 160 * cheer}
    pose = {f"{side} {part}": bend for side in ("left", "right") for part, bend in bends.items()}
    jumper.joint_matrices = bent(pose | {"chest": 20 * crouch}, key=720 * share)
    jumper.transform = moved(-0.7, HEIGHT * max(0, height - 0.2), 0.2, turn=25)


def _spike() -> sv.Stencil:
    return sv.Stencil(length=2 * LENGTH, spike=True)


def _bounce(share: float) -> float:
    return 4 * (share % 1) * (1 - share % 1)


def _beach_ball() -> Trimesh:
    angles = np.linspace(-1.55, 1.55, 13)
    sphere = lathe(RADIUS * np.c_[np.cos(angles), np.sin(angles)], CHALK, 24)
    x, _, z = sphere.triangles_center.T
    gores = (np.arctan2(x, z) / np.pi * 3 + 3.12).astype(int) % 6
    colors = np.array([CORAL, CHALK, TEAL, CHALK, GOLD, CHALK])[gores]
    return loose(sphere.triangles.reshape(-1, 3), colors.repeat(3, axis=0))


JUMP = Lesson(
    name="jump",
    title="A jump",
    text="A short volume covers few pixels, but when its end leaves the floor the shadow vanishes. A "
    "spike tapers to a point, so the shadow shrinks steadily, which also shows the height. Only an infinite "
    "volume gives the true shadow, and it covers the most pixels.",
    hint="Press F to see how many.",
    build=build,
    control=among(
        "Volume",
        {"finite": lambda: sv.Stencil(length=LENGTH), "spike": _spike, "infinite": sv.Stencil},
        cure="spike",
    ),
    code=("volumes.casting.extrusion.definition:extrude",),
    reading=("Everitt 2002",),
)
