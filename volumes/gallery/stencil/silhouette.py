"""From silhouette to volume: a knot under a lamp."""

from functools import partial

import volumes as sv
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import X, moved, turned
from volumes.gallery.kit.palette import GLOSSY, TEAL
from volumes.gallery.kit.skies import SUNLIGHT, by_night, looking_at
from volumes.gallery.lesson import Lesson, Setup, sliding

LONG_ENOUGH = 4.5


def build() -> Setup:
    knot = sv.Object(props.knot(TEAL), material=GLOSSY, crease=60)
    lamp = sv.PointLight((1.7, 5.2, -0.5), color=SUNLIGHT, intensity=1.15)
    bulb = props.bulb(lamp, 0.14)
    objects = [knot, bulb, architecture.terrace(4.2, 0.8)]
    camera = looking_at((0, 1.4, 0), 0, 18, 10.4)
    scene = by_night(objects, [lamp], camera, partial(_animate, knot, lamp, bulb))
    return Setup(scene, sv.Stencil(length=LONG_ENOUGH), {"silhouettes", "volumes"})


def _animate(knot: sv.Object, lamp: sv.PointLight, bulb: sv.Object, share: float) -> None:
    knot.transform = moved(0.7, 2.7, 0, turn=360 * share, scale=0.95) @ turned(X, 18)
    bulb.transform = moved(*lamp.position)


SILHOUETTE = Lesson(
    name="silhouette",
    title="From silhouette to volume",
    text="A silhouette edge lies between a triangle that faces the lamp and one that faces away. Sweep each "
    "such edge away from the lamp, and the quads enclose all that the knot hides from it. The shadow is "
    "where a surface lies inside that volume. Make the volume longer until it passes through the floor.",
    build=build,
    control=sliding(
        "Length", lambda length: sv.Stencil(length=length), fault=0.8, cure=LONG_ENOUGH, span=(0.05, 6.0)
    ),
    code=(
        "volumes.techniques.stencil.reference:silhouette",
        "volumes.techniques.stencil.reference:shadow_volume",
    ),
    reading=("Crow 1977",),
)
