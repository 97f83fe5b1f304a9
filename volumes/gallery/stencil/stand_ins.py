"""Stand-in casters: a robot's shadow on a wall."""

from functools import partial

import volumes as sv
from volumes.gallery.kit import architecture, plants
from volumes.gallery.kit.modelling import box, lathe, merged, moved
from volumes.gallery.kit.palette import CHALK, SAND, TEAL
from volumes.gallery.kit.robot import robot, walk
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lesson import Control, Lesson, Setup

FULL = "full mesh"


def build() -> Setup:
    walker = robot()
    wall = merged(box((5.4, 3.1, 0.3), (0, 1.55, 0), SAND), box((5.7, 0.16, 0.5), (0, 3.16, 0), CHALK))
    objects = [
        walker,
        sv.Object(lathe([(0.95, 0), (0.95, 0.3)], TEAL, 32), moved(1.4, 0, 1)),
        sv.Object(wall, moved(-0.6, 0, -0.8, turn=8)),
        sv.Object(plants.orange_tree(), moved(3.3, 0, -0.4, scale=0.8)),
        architecture.terrace(4.6, 0.8),
    ]
    camera = looking_at((0.4, 1.55, 0), -2, 10, 6.4)
    return Setup(by_day(objects, sun(54, 18), camera, partial(_animate, walker), period=16), sv.Stencil())


def _animate(walker: sv.Object, share: float) -> None:
    walker.transform = moved(1.4, 0.3, 1, turn=-30 + 360 * share, scale=1.25)
    walker.joint_matrices = walk(0.25 + 8 * share)


def _stand_in(setup: Setup, kind: str) -> None:
    setup.scene.objects[0].stand_in = None if kind == FULL else kind


STAND_INS = Lesson(
    name="stand-ins",
    title="Stand-in casters",
    text="To save time, games cast a character's shadow from a few simple solids that follow its joints. "
    "There are far fewer silhouette edges to find, but the shadow is the stand-in's: the holes in the key "
    "close, and the antenna merges with the head. The full mesh costs more and is exact.",
    build=build,
    control=Control(
        label="Caster",
        apply=_stand_in,
        fault="boxes",
        cure=FULL,
        choices=("boxes", "ellipsoids", "hulls", FULL),
    ),
    code=("volumes.frame.stand_ins:stand_in_shape",),
)
