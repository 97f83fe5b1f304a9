"""Warping: one map for a long avenue, under a sun from the side and from straight ahead."""

import numpy as np

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import moved
from volumes.gallery.kit.palette import CORAL
from volumes.gallery.kit.skies import by_day, spinning, sun
from volumes.gallery.lesson import Control, Lesson, Setup
from volumes.techniques.shadow_map.settings import Warp

SIDE, AHEAD = (76, 48), (175, 13)  # the sun's heading and elevation
CHOICES: dict[str, tuple[Warp, tuple[float, float]]] = {
    "plain": ("none", SIDE),
    "warped": ("lispsm", SIDE),
    "plain, sun ahead": ("none", AHEAD),
    "warped, sun ahead": ("lispsm", AHEAD),
}


def build() -> Setup:
    rows = np.arange(26, -40, -6.0)
    rings = sv.Object(props.armillary(0.5), moved(-0.6, 1, 29.5))
    objects = [
        rings,
        sv.Object(props.plinth(0.5, 0.25), moved(-0.6, 0, 29.5)),
        sv.Object(props.bicycle(), moved(1.1, 0, 32.4, turn=48)),
        sv.Object(props.bench(CORAL), moved(-2.2, 0, 31.5, turn=90)),
        sv.Object(props.fence(40), moved(2.7, 0, [31, 19, 7], turn=90)),
        sv.Object(props.lamp_post(3.2), moved(-2.6, 0, rows + 2)),
        sv.Object(plants.cypress(5), moved(np.resize([5.5, -5.5], len(rows)), 0, rows)),
        sv.Object(plants.palm(5), moved(np.resize([-14, 14], len(rows)), 0, rows - 6)),
        architecture.terrace(48, 3),
    ]
    camera = sv.Camera((0, 2, 38), (0, 0.3, 30.5), fov=46, near=0.5)
    setup = Setup(
        by_day(objects, sun(*SIDE), camera, spinning(rings)), sv.ShadowMap(), {"light-view", "texels"}
    )
    _apply(setup, "warped")
    return setup


def _apply(setup: Setup, choice: str) -> None:
    warp, place = CHOICES[choice]
    setup.technique = sv.ShadowMap(size=1024, cascades=1, filter="hard", stable=False, warp=warp)
    light, placed = setup.scene.lights[0], sun(*place)
    assert isinstance(light, sv.DirectionalLight)
    light.direction, light.intensity = placed.direction, placed.intensity


WARPING = Lesson(
    name="warping",
    title="Warping",
    text="The colours show how many pixels each texel covers. In a plain map all texels have one size, so "
    "near ones look huge. A warped map is drawn in perspective: near things are large in it, as on screen. "
    "That works while the light comes from the side or from above. With the sun ahead, near and far things "
    "overlap in the map. No warp can part them, and it may do harm.",
    hint="Press F3 to hide the colours. Then turn the camera: a warped map always shimmers.",
    build=build,
    control=Control(
        label="Map", apply=_apply, fault="plain", cure="warped", choices=tuple(CHOICES), also_sets=("warp",)
    ),
    code=("volumes.techniques.shadow_map.warping:warped",),
    reading=("Wimmer 2004",),
)
