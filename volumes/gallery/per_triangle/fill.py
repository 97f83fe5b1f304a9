"""Fill: thin casters, high above the ground, whose volumes cross the whole picture."""

import numpy as np

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import moved
from volumes.gallery.kit.skies import by_day, looking_at, sun, swaying
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.geometry.transforms import direction_at


def build() -> Setup:
    headings = np.array([75, 115, 160, 205, 250, 290])
    x, _, z = 3.3 * np.array([direction_at(heading, 0) for heading in headings]).T
    objects = [
        sv.Object(plants.palm(4), moved(x, 0, z, turn=headings + 90, scale=1 + 0.12 * np.sin(headings))),
        sv.Object(props.bench(), moved(0, 0, -0.6)),
        architecture.terrace(4.6, 0.8),
    ]
    light = sun(200, 58)
    scene = by_day(objects, light, looking_at((0, 1.2, 0), 0, 24, 12), swaying(light, 30))
    return Setup(scene, sv.PerTriangleVolumes(), {"fill"})


FILL = Lesson(
    name="fill",
    title="Less fill, triangle by triangle",
    text="The colours show the work at each pixel. The stencil draws every side of every volume, from leaf "
    "to ground, and most of them cancel. A per-triangle volume is not drawn. It tests only the visible "
    "points behind its triangle, so the work is where the shadows are.",
    hint="Press F to see that the shadows are the same.",
    build=build,
    control=among("Volumes", {"counted": sv.Stencil, "per triangle": sv.PerTriangleVolumes}),
    code=(
        "volumes.casting.per_triangle.grid:grids_of",
        "volumes.casting.per_triangle.kernel:per_triangle_shadow",
    ),
    reading=("Sintorn 2011",),
)
