"""Planar shadows: chess pieces, flattened onto the floor."""

from functools import partial

import volumes as sv
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import moved
from volumes.gallery.kit.palette import BLUE, CORAL, GOLD, TEAL
from volumes.gallery.kit.skies import by_day, looking_at, spinning, sun, swaying
from volumes.gallery.lesson import Lesson, Setup, among

OPACITY = 0.5


def build() -> Setup:
    knot = sv.Object(props.knot(TEAL), moved(0.1, 1.2, -1, turn=25))
    objects = [
        knot,
        sv.Object(props.king(CORAL), moved(-1.9, 0, -0.9)),
        sv.Object(props.rook(BLUE), moved(2, 0, -1.1)),
        sv.Object(props.pawn(GOLD), moved(2.1, 0, 0.1)),
        architecture.terrace(4.2, 0.8),
    ]
    light = sun(185, 38)
    camera = looking_at((0, 0.3, 0.2), 0, 30, 7.2)
    return Setup(by_day(objects, light, camera, swaying(light, 15), spinning(knot)), _flattened(True))


def _flattened(stencil: bool) -> sv.PlanarShadows:
    return sv.PlanarShadows(height=0, opacity=OPACITY, stencil=stencil)


PLANAR = Lesson(
    name="planar",
    title="Flattened shadows",
    text="One matrix flattens each object onto the floor, where it is drawn in half-clear black. Where "
    "triangles overlap, the floor is darkened again and again: double blending. The stencil buffer cures it, "
    "by letting each pixel be drawn only once. Either way, only the floor gets shadows. The knot casts none "
    "on itself.",
    build=build,
    control=among("Stencil test", {"off": partial(_flattened, False), "on": partial(_flattened, True)}),
    code=("volumes.techniques.planar:shadow_matrix", "volumes.techniques.planar:PlanarShadows.shadow"),
    reading=("Blinn 1988",),
)
