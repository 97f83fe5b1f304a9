"""Blobs: a robot that walks over bumpy ground, among ferns."""

from functools import partial
from typing import Any

import numpy as np
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import plants
from volumes.gallery.kit.modelling import copies, land, loose, moved
from volumes.gallery.kit.palette import CHALK, MEADOW, OCHRE, SAND, mixed
from volumes.gallery.kit.robot import STRIDE, robot, walk
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.geometry.transforms import direction_at

TRACK = 1.9  # the radius of the robot's round
CYCLES = round(2 * np.pi * TRACK / STRIDE)  # of its walk, in one round
RADIUS = 5


def height(x: Any, z: Any) -> Any:
    return 0.13 * np.sin(1.9 * x + 0.6) * np.cos(1.7 * z) + 0.07 * np.sin(1.1 * x - 2.3 * z)


def build() -> Setup:
    walker = robot()
    x, z = np.array([(-0.3, -0.1), (3.2, -1.2), (-3.1, 1.4), (0.8, -3.4), (-2.4, -2.6), (3.3, 1.5)]).T
    ferns = moved(x, height(x, z), z, turn=70 * x, scale=[0.9, 1.1, 0.9, 1.2, 1, 0.7])
    objects = [
        walker,
        sv.Object(plants.fern(), ferns),
        sv.Object(_grass(), casts=False),
        sv.Object(_island(), casts=False),
    ]
    camera = looking_at((0, 0.7, 0.5), 0, 20, 6.6)
    scene = by_day(objects, sun(75, 42), camera, partial(_animate, walker), period=20)
    return Setup(scene, sv.Blob(shape="parts", projected=True))


def _animate(walker: sv.Object, share: float) -> None:
    heading = 40 - 360 * share
    x, _, z = TRACK * direction_at(heading, 0)
    walker.transform = moved(x, height(x, z), z, turn=heading - 90)
    walker.joint_matrices = walk(0.25 + CYCLES * share)


def _grass() -> Trimesh:
    """Tufts along the robot's way."""
    rng = np.random.default_rng(3)
    headings, distances = rng.uniform(0, 2 * np.pi, 26), rng.normal(TRACK, 0.7, 26)
    x, z = distances * np.sin(headings), distances * np.cos(headings)
    blade = loose(np.array([(0.03, -0.03, -0.025), (0.03, -0.03, 0.025), (0.16, 0.26, 0)]), MEADOW)
    tuft = copies(blade, moved(turn=plants.GOLDEN_ANGLE * np.arange(8), scale=np.linspace(0.6, 1.2, 8)))
    return copies(tuft, moved(x, height(x, z), z, turn=90 * x))


def _island() -> Trimesh:
    distances, headings = np.meshgrid(np.linspace(0, RADIUS, 25), np.arange(73) % 72 * np.pi / 36)
    x, z = distances * np.sin(headings), distances * np.cos(headings)
    shore = np.clip(distances - RADIUS + 1, 0, 1) ** 3
    return land(
        x, height(x, z) - 0.7 * shore, z, mixed(mixed(SAND, CHALK, 0.5 + 3 * height(x, z)), OCHRE, shore)
    )


BLOBS = Lesson(
    name="blobs",
    title="Blobs",
    text="The cheapest shadow is a dark spot on the ground. One round blob shows where the robot stands. "
    "Stretched, it also shows where the sun is, and one for each limb shows the stride. Flat blobs sink "
    "into the bumps; projected ones follow them. No blob has the gaps between a fern's leaflets.",
    build=build,
    control=among(
        "Blobs",
        {
            "one": lambda: sv.Blob(shape="round"),
            "stretched": lambda: sv.Blob(shape="stretched"),
            "several": lambda: sv.Blob(shape="parts"),
            "several, projected": lambda: sv.Blob(shape="parts", projected=True),
        },
    ),
    code=("volumes.techniques.blob.placing:find_spots", "volumes.techniques.blob.sprites:stretched_sprites"),
    reading=("Blinn 1988",),
)
