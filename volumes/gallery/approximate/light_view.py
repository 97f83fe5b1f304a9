"""Shadow maps: a bicycle, as the light sees it."""

from functools import partial

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import X, moved, turned
from volumes.gallery.kit.skies import by_day, looking_at, sun, swaying
from volumes.gallery.lesson import Lesson, Setup, among

SIZES = 64, 128, 256, 512, 1024, 2048


def build() -> Setup:
    objects = [
        sv.Object(props.bicycle(), moved(0.4, 0, -0.1, turn=8) @ turned(X, -5)),
        sv.Object(props.fence(17), moved(0.1, 0, -1.8)),
        sv.Object(plants.potted_fern(), moved(2.7, 0, 0.1, scale=0.8)),
        architecture.terrace(3.8, 0.75),
    ]
    light = sun(150, 36)
    camera = looking_at((0, 0.5, 0.4), -8, 21, 6.2)
    scene = by_day(objects, light, camera, swaying(light, 18))
    return Setup(scene, _map(SIZES[-1]), {"light-view"})


def _map(size: int) -> sv.ShadowMap:
    return sv.ShadowMap(size=size, cascades=1, filter="hard")


SHADOW_MAP = Lesson(
    name="shadow-map",
    title="The light's view",
    text="Draw the scene from the light and keep only depth: that is the inset. A point is in shadow if the "
    "map holds something nearer to the light. The map stores one depth for each texel, so edges come in "
    "steps, and thin spokes break up. Twice the size halves the steps, and needs four times the memory.",
    hint="Click a pixel to see its texel.",
    build=build,
    control=among("Map size", {str(size): partial(_map, size) for size in SIZES}),
    code=("volumes.techniques.shadow_map.depth_maps:draw_maps",),
    reading=("Williams 1978",),
)
