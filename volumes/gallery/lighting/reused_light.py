"""A light used several times: one street lamp, placed round a square."""

from functools import partial

import numpy as np
from attrs import evolve

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import copies, moved
from volumes.gallery.kit.palette import CORAL
from volumes.gallery.kit.robot import STRIDE, robot, walk
from volumes.gallery.kit.skies import by_night, looking_at
from volumes.gallery.lesson import Control, Lesson, Setup

TRACK = 2.4  # the radius of the robot's round
USES = 5


def build() -> Setup:
    lamp = sv.SpotLight((0.6, 3.1, 0), (0.5, -1, 0), 31, beam=18, color=(1, 0.66, 0.32), intensity=1.1)
    places = moved(turn=54 + np.arange(USES) * 360 / USES) @ moved(-5.6)
    uses = [
        evolve(lamp, position=(place @ lamp.homogeneous)[:3], direction=place[:3, :3] @ lamp.direction)
        for place in places
    ]
    walker = robot()
    exhibits = [
        copies(props.bicycle(), moved(turn=90, scale=0.6)),
        copies(props.armillary(0.55), moved(0, 0.65)),
        copies(props.fence(6, CORAL), moved(turn=90)),
        plants.potted_fern(),
        copies(props.bench(), moved(turn=90)),
    ]
    bulbs = [props.bulb(use, 0.13) for use in uses]
    objects = [
        *bulbs,
        walker,
        *(sv.Object(exhibit, place @ moved(1.8)) for exhibit, place in zip(exhibits, places, strict=True)),
        sv.Object(props.lamp_post(3.1), places),
        architecture.terrace(6.2),
    ]
    camera = looking_at((0, 0.4, 0.6), 0, 36, 12)
    return Setup(by_night(objects, list(uses), camera, partial(_animate, walker), period=24), sv.Stencil())


def _animate(walker: sv.Object, share: float) -> None:
    walker.transform = moved(turn=25 + 360 * share) @ moved(z=TRACK, turn=90)
    walker.joint_matrices = walk(0.25 + round(2 * np.pi * TRACK / STRIDE) * share)


def _use(setup: Setup, count: int) -> None:
    for index, (light, bulb) in enumerate(zip(setup.scene.lights, setup.scene.objects[:USES], strict=False)):
        light.on = bulb.visible = index < count


REUSED_LIGHT = Lesson(
    name="reused-light",
    title="One light, used several times",
    text="The street lamp is defined once and placed five times, as DEF and USE do in X3D. A renderer that "
    "keeps one light for each definition lights a single post. Each use is a light of its own, in its own "
    "place, with its own shadow pass.",
    build=build,
    control=Control(label="Uses that shine", apply=_use, fault=1, cure=USES, span=(1, USES)),
    code=("volumes.render.passes:opaque_passes",),
)
