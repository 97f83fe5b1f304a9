"""Acne and peter-panning: dominoes on a floor that is in the map too."""

from functools import partial
from typing import Any

import numpy as np
from attrs import evolve
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture
from volumes.gallery.kit.modelling import Z, box, copies, lathe, merged, moved, turned
from volumes.gallery.kit.palette import BLUE, CHALK, CORAL, GOLD, TEAL
from volumes.gallery.kit.skies import by_day, looking_at, sun, swaying
from volumes.gallery.lesson import Lesson, Setup, sliding

COARSE, FINE = 96, 256  # sizes of the map: the coarse one has texels that can be told apart
ENOUGH, TOO_MUCH = 1.5, 22.0  # texels of bias


def build() -> Setup:
    rng = np.random.default_rng(5)
    x, z = np.array([(2.3, 1.3), (0, 1.5), (2.4, -1.1), (1.1, 0), (-1.7, -0.2), (0.4, -2.4), (-1.3, -2.2)]).T
    places = moved(x, 0, z, turn=rng.uniform(-56, -42, len(z)))
    colors = np.resize([CORAL, GOLD, TEAL, BLUE], (len(z), 3))
    row = [
        copies(_domino(color, rng.integers(1, 6, 2)), place)
        for color, place in zip(colors, places, strict=True)
    ]
    objects = [sv.Object(merged(*row)), architecture.terrace(4.2, 0.8, casts=True)]
    light = sun(92, 40)
    camera = looking_at((0.5, 0.3, 0.7), 0, 30, 5)
    return Setup(by_day(objects, light, camera, swaying(light, 8)), _map(ENOUGH))


def _domino(color: Any, scores: Any) -> Trimesh:
    """It faces along x, and its pips go right through."""
    pairs = [(-1, -1), (1, 1), (-1, 1), (1, -1)]
    halves = [np.array(pairs[: score // 2 * 2] + [(0, 0)] * (score % 2)) for score in scores]
    places = [0.19 * half + (middle, 0) for half, middle in zip(halves, (0.4, 1.1), strict=True)]
    y, z = np.concatenate(places).T
    pip = lathe([(0.065, -0.075), (0.065, 0.075)], CHALK, 12)
    return merged(box((0.14, 1.5, 0.75), (0, 0.75, 0), color), copies(pip, moved(0, y, z) @ turned(Z, 90)))


def _map(bias: float, size: int = COARSE) -> sv.ShadowMap:
    return sv.ShadowMap(size=size, cascades=1, bias=bias, slope_bias=0, normal_offset=0, filter="hard")


ACNE = Lesson(
    name="acne",
    title="Shadow acne",
    text="A texel stores one depth for a whole patch of sloping floor. Half of the patch lies deeper than "
    "that, and shadows itself: acne. Each stripe is a row of texels, and each tooth on a domino is "
    "one texel. A bias subtracts a little from the surface's depth before they are compared.",
    hint="Click a stripe.",
    build=build,
    control=sliding("Bias in texels", _map, fault=0.0, cure=ENOUGH, span=(0.0, 3.0)),
    code=("volumes.techniques.shadow_map/lookup.glsl:arrives_by",),
    reading=("Williams 1978", "Reeves 1987"),
)
PETER_PANNING = Lesson(
    name="peter-panning",
    title="Peter-panning",
    text="A bias ignores every blocker that is close to the surface. With too much, the foot of a domino "
    "casts no shadow, and the domino seems to float: peter-panning. Use the least bias that removes the "
    "acne.",
    hint="Click in the gap to see that the map does hold the domino.",
    build=lambda: evolve(build(), technique=_map(ENOUGH, FINE)),
    control=sliding(
        "Bias in texels", partial(_map, size=FINE), fault=TOO_MUCH, cure=ENOUGH, span=(0.0, 30.0)
    ),
    code=ACNE.code,
    reading=("Williams 1978",),
)
