"""How a game of 2004 drew its frame."""

import volumes as sv
from volumes.gallery.dungeon.level import level
from volumes.gallery.lesson import Control, Lesson, Setup

STAGES = "ambient", "lights", "shadows"


def build() -> Setup:
    return Setup(level(), sv.Stencil(), walking=True)


def _build_up_to(setup: Setup, stage: str) -> None:
    done = STAGES[: STAGES.index(stage) + 1]
    for light in setup.scene.lights:
        light.on, light.shadows = "lights" in done, "shadows" in done


DUNGEON = Lesson(
    name="dungeon",
    title="The dark level",
    text="Doom 3 (2004) drew depth first. Then each light got a scissor rectangle, its volumes in the "
    "stencil, and a bump-mapped pass that was added where the count was 0.",
    build=build,
    control=Control(
        label="Build up to",
        apply=_build_up_to,
        fault=STAGES[-1],
        cure=STAGES[-1],
        choices=STAGES,
        stages=True,
    ),
    code=("volumes.render.passes:add_light",),
    reading=("Everitt 2002",),
)
