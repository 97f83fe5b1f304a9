"""Light bleeding: rings far behind a wall show through the wall's shadow."""

from functools import partial

import volumes as sv
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import box, moved
from volumes.gallery.kit.palette import CORAL, GOLD
from volumes.gallery.kit.skies import by_day, looking_at, spinning, sun
from volumes.gallery.lesson import Lesson, Setup, among


def build() -> Setup:
    rings = sv.Object(props.armillary(1.1, GOLD), moved(0, 2.45, -3.2, turn=30))
    wall = sv.Object(box((3.8, 1.5, 0.16), (0, 0.75, 0.5), CORAL))
    plinth = sv.Object(props.plinth(1.2, 0.4), moved(0, 0, -3.2))
    objects = [rings, wall, plinth, architecture.terrace(4.6)]
    camera = looking_at((0, 0.8, 0.3), 24, 27, 9)
    return Setup(by_day(objects, sun(180, 25), camera, spinning(rings)), _map(4))


def _map(moments: int, cut: float = 0) -> sv.MomentShadowMap:
    return sv.MomentShadowMap(moments=moments, blur=3, cut=cut)


LIGHT_BLEEDING = Lesson(
    name="light-bleeding",
    title="Light bleeding",
    text="A variance map stores the mean and the spread of depth, so it can be blurred like a picture. At "
    "the edge of a ring, the depths of ring and wall mix. The spread is large, so the map guesses that some "
    "light gets through the wall. Cutting off dim light hides part of this. Four moments can tell the two "
    "depths apart.",
    hint="Click the light in the wall's shadow to see the moments and their bound.",
    build=build,
    control=among(
        "Map",
        {"variance": partial(_map, 2), "variance, cut": partial(_map, 2, 0.4), "moments": partial(_map, 4)},
    ),
    code=(
        "volumes.techniques.moments:MomentShadowMap.shadow",
        "volumes.techniques/moments.glsl:bound_from_two",
    ),
    reading=("Donnelly 2006", "Peters 2015"),
)
