"""Cascades: a snowy valley, from the fence at your feet to the far hills."""

from typing import Any

import numpy as np
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import land, moved
from volumes.gallery.kit.palette import CORAL, WOOD, mixed
from volumes.gallery.kit.skies import by_day, sun, swaying
from volumes.gallery.lesson import Lesson, Setup, sliding

REACH = 160
MOST, NEAREST_SPLIT = 4, 18
SNOW, HAZE = (248, 248, 246), (176, 192, 226)


def height(x: Any, z: Any) -> Any:
    """Level near the origin, and rising to hills."""
    far = np.hypot(x, z) / REACH
    waves = np.sin(x / 21 + 1) * np.cos(z / 27) + 0.5 * np.sin(x / 9 + z / 13)
    return np.clip(5 * far - 0.3, 0, 1) * (2.6 * waves + far**2 * (17 + 8 * waves))


def build() -> Setup:
    rng = np.random.default_rng(4)
    headings, distances = rng.vonmises(np.pi, 1.2, 420), 10 + (REACH - 20) * rng.random(420)
    x, z = distances * np.sin(headings), distances * np.cos(headings)
    wooded = abs(x - _path(z)) > 4.5
    x, z = x[wooded], z[wooded]
    trees = moved(x, height(x, z), z, turn=rng.uniform(0, 360, len(x)), scale=rng.uniform(0.7, 1.4, len(x)))
    objects = [
        sv.Object(_valley(), crease=0),
        sv.Object(plants.fir(5.5), trees),
        sv.Object(props.fence(40, WOOD), moved(2.8, 0, -0.5, turn=97)),
        sv.Object(props.bench(CORAL), moved(1.4, 0, 2, turn=-83)),
        sv.Object(architecture.belfry(4, 9, CORAL), moved(13, height(13, -62) - 1, -62, turn=20)),
    ]
    light = sun(80, 33)
    camera = sv.Camera((-1.5, 5, 11), (0.4, 2.6, 0), fov=46, near=0.5)
    scene = by_day(objects, light, camera, swaying(light, 20), period=40)
    return Setup(scene, _map(MOST), {"cascade-boxes"})


def _path(z: Any) -> Any:
    return 7 * np.sin(z / 22) ** 2


def _valley() -> Trimesh:
    distances, headings = np.meshgrid(REACH * np.linspace(0, 1, 36) ** 1.7, np.arange(65) % 64 * np.pi / 32)
    x, z = distances * np.sin(headings), distances * np.cos(headings)
    y = height(x, z)
    return land(x, y, z, mixed(SNOW, HAZE, (distances / REACH) ** 2))


def _map(cascades: int) -> sv.ShadowMap:
    """The last cascade ends just past the far hills, so each one has a part of the view."""
    splits = np.geomspace(1.1 * REACH, NEAREST_SPLIT, cascades)[::-1].round()
    return sv.ShadowMap(size=1024, cascades=cascades, splits=splits)


CASCADES = Lesson(
    name="cascades",
    title="Cascades",
    text="One map over the whole valley has texels wider than a fence post. Cascades slice the view "
    "by depth, and give each its own map: small texels close by, and large ones far away. The inset shows "
    "the slices from above, each inside the outline of its map.",
    build=build,
    control=sliding("Number of cascades", _map, fault=1, cure=MOST, span=(1, MOST)),
    code=("volumes.techniques.shadow_map.cascades:cascades",),
    reading=("Zhang 2006",),
)
