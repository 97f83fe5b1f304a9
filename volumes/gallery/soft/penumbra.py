"""Umbra and penumbra: things at several heights, under a panel that circles them."""

from functools import partial

import numpy as np

import volumes as sv
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import X, ball, copies, hoop, moved, turned
from volumes.gallery.kit.palette import CORAL, GOLD, PEACH, TEAL
from volumes.gallery.kit.skies import by_night, looking_at, swing
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.geometry.transforms import direction_at

BALLS = np.array([(-0.15, 0.3, 1.6), (0.65, 0.8, 0.4), (1.2, 1.85, -1.1)])  # the first touches the floor


def build() -> Setup:
    panel = sv.RectLight((0, 1, 0), (0, -1, 0), size=(1.3, 1.3), color=(1, 0.84, 0.62), intensity=1.25)
    objects = [
        sv.Object(props.king(CORAL), moved(-0.75, 0, -0.2, scale=0.85)),
        sv.Object(copies(ball(0.3, (0, 0, 0), 255), moved(*BALLS.T), [GOLD, TEAL, PEACH])),
        sv.Object(hoop(0.6, 0.07, GOLD, 24, 6), moved(-1.9, 0.67, 0.9, turn=20) @ turned(X, 90)),
        architecture.terrace(4.2, 0.8),
    ]
    camera = looking_at((0.1, 1.45, 0.3), 6, 27, 8.6)
    scene = by_night(objects, [panel], camera, partial(_animate, panel), period=16)
    scene.environment = sv.EnvironmentLight((0.05, 0.07, 0.16), ground=(0.7, 0.52, 0.42))
    scene.pose(0)
    return Setup(scene, sv.SoftVolumes())


def _animate(panel: sv.RectLight, share: float) -> None:
    panel.position = 4.9 * direction_at(180 + 22 * swing(share), 51)
    panel.direction = -panel.position


SOFT = Lesson(
    name="soft",
    title="Umbra and penumbra",
    text="A real light has a size. In the umbra all of it is hidden, and in the penumbra only a part. So a "
    "shadow is sharp where it touches its caster and softer farther away, and the highest ball has "
    "no umbra. Each point of the light casts a hard shadow, and together they make the soft one.",
    hint="Click the floor to see the light from there.",
    build=build,
    control=among(
        "Points of the light", {str(count): partial(sv.SoftVolumes, count) for count in (1, 4, 16, 256)}
    ),
    code=("volumes.casting.soft.definition:light_coverage",),
    reading=("Laine 2005",),
)
