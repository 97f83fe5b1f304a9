"""How a game of 2004 drew its frame."""

import volumes as sv
from volumes.gallery.dungeon.level import DENSITY, level
from volumes.gallery.lesson import Control, Lesson, Setup

STAGES = "ambient", "lights", "shadows", "bumps", "haze"


def build() -> Setup:
    return Setup(level(), sv.Stencil(), walking=True)


def _build_up_to(setup: Setup, stage: str) -> None:
    scene, done = setup.scene, STAGES[: STAGES.index(stage) + 1]
    for light in scene.lights:
        light.on, light.shadows = "lights" in done, "shadows" in done
    for thing in scene.objects:
        if thing.material and thing.material.normal_texture:
            thing.material.normal_scale = float("bumps" in done)
    scene.haze = sv.Haze(DENSITY) if "haze" in done else None


DUNGEON = Lesson(
    name="dungeon",
    title="The dark level",
    text="Doom 3 (2004) drew depth first. Then each light set a scissor rectangle, counted its volumes, by "
    "z-fail if need be, and added a bump-mapped pass where the count was 0. At two passes a light, levels "
    "stayed dark, and a modest PC drew 20 frames a second at 640x480.",
    hint="Walk with W, A, S and D.",
    build=build,
    control=Control(
        label="Build up to", apply=_build_up_to, fault="haze", cure="haze", choices=STAGES, stages=True
    ),
    code=("volumes.render.passes:opaque_passes", "volumes.render.passes:add_light"),
    reading=("Everitt 2002", "Waveren 2013"),
)
