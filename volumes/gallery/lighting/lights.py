"""Three kinds of light: the moon, a lantern and a spotlight."""

from functools import partial

import numpy as np
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import ball, copies, lathe, merged, moved
from volumes.gallery.kit.palette import CHALK, GOLD, TEAL
from volumes.gallery.kit.skies import by_night, looking_at, swing
from volumes.gallery.lesson import Control, Lesson, Setup
from volumes.geometry.transforms import direction_at

KINDS = "directional", "point", "spot"
ALL = "all three"


def build() -> Setup:
    moon = sv.DirectionalLight(-direction_at(-115, 38), color=(0.22, 0.4, 1), intensity=0.46)
    lantern = sv.PointLight((0, 0, 0), color=(1, 0.5, 0.1), intensity=2.6, attenuation=(1, 0, 0.13))
    spot = sv.SpotLight((4.4, 3.8, -0.4), (-1, -1, 1), 23, color=(0.05, 1, 0.3), intensity=0.6)
    flame, lens = props.bulb(lantern, 0.16), props.bulb(spot, 0.14)
    objects = [
        sv.Object(_rotunda(), moved(-0.6, 0, -1.2)),
        sv.Object(props.king(CHALK), moved(2.6, 0, 1.7, turn=-40, scale=0.7)),
        sv.Object(props.lamp_post(3.8), moved(5, 0, -0.4, turn=180)),
        sv.Object(plants.cypress(4.5), moved([-4.6, 2.8], 0, [-2.6, -4.4])),
        flame,
        lens,
        architecture.terrace(6.4),
    ]
    camera = looking_at((0.4, 1.2, 0), 4, 20, 11.5)
    scene = by_night(
        objects, [moon, lantern, spot], camera, partial(_animate, lantern, spot, flame, lens), period=12
    )
    return Setup(scene, sv.Stencil())


def _animate(
    lantern: sv.PointLight, spot: sv.SpotLight, flame: sv.Object, lens: sv.Object, share: float
) -> None:
    lantern.position = (-0.6, 1.9, -1.2) + 0.4 * direction_at(360 * share, 0)
    spot.direction = (2.1 + 0.4 * swing(share), 0, 2.2) - spot.position
    flame.transform, lens.transform = moved(*lantern.position), moved(*spot.position)


def _rotunda() -> Trimesh:
    rise = np.linspace(0, 1.5, 7)
    dome = lathe(np.c_[1.55 * np.cos(rise), 3.1 + 1.1 * np.sin(rise)], TEAL, 20)
    return merged(
        copies(architecture.column(2.8, 0.13), moved(turn=18 + 36 * np.arange(10)) @ moved(z=1.55)),
        lathe([(1.8, 2.8), (1.8, 3), (1.9, 3.1)], CHALK, 20),
        dome,
        ball(0.16, (0, 4.3, 0), GOLD, 1),
    )


def _cast_from(setup: Setup, chosen: str) -> None:
    for light, kind in zip(setup.scene.lights, KINDS, strict=False):
        light.shadows = chosen in (kind, ALL)


LIGHTS = Lesson(
    name="lights",
    title="Three kinds of light",
    text="The moon's shadows are parallel, the lantern's spread in all directions, and the spotlight's stay "
    "within its cone. Each light needs a shadow pass of its own, so games often give shadows to one and "
    "let the rest shine through walls. With all three, a shadow has the colour of the lights that still "
    "reach it.",
    build=build,
    control=Control(label="Shadows from", apply=_cast_from, fault=KINDS[0], cure=ALL, choices=(*KINDS, ALL)),
    code=("volumes.render.passes:add_light",),
    reading=("Everitt 2002",),
)
