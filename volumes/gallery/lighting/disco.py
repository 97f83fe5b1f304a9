"""A disco ball: a cube map of spots, thrown in all directions."""

from functools import partial

import numpy as np
from scipy.spatial import KDTree
from trimesh import Trimesh

import volumes as sv
from volumes.arrays import Floats
from volumes.gallery.kit import architecture, plants
from volumes.gallery.kit.modelling import copies, lathe, loose, merged, moved, tube
from volumes.gallery.kit.palette import CHALK, GLOWING, LINEN, STONE, mixed
from volumes.gallery.kit.robot import bent, robot
from volumes.gallery.kit.skies import by_night, looking_at
from volumes.gallery.lesson import Control, Lesson, Setup
from volumes.geometry.transforms import direction_at, unit_rows
from volumes.scene.textures import cube_rays

BALL = (0.6, 4.1, 0)
GELS = (255, 70, 150), (60, 220, 255), (255, 200, 70), (170, 110, 255), (255, 240, 230)


def build() -> Setup:
    projector = sv.PointProjector(BALL, _spots(), intensity=1.7, attenuation=(1, 0, 0.012))
    mirrors = sv.Object(_mirror_ball(), casts=False, material=GLOWING)
    dancers = robot()
    dancers.transform = moved([-1.3, 0.9, 2.7], 0, [0.2, 1.5, -0.7], turn=[35, -10, -40], scale=1.15)
    walls = copies(architecture.arcade(4, LINEN, height=4.6), moved(0.6, turn=[45, -45]) @ moved(z=-4.8))
    floor = copies(architecture.paving(10, 10, 1, [CHALK, STONE]), moved(0.6, turn=45))
    cord = tube([BALL, np.add(BALL, (0, 6, 0))], 0.015, STONE)
    objects = [dancers, mirrors, sv.Object(walls), sv.Object(merged(floor, cord), casts=False)]
    camera = looking_at((0.6, 1.9, 0), 0, 17, 8.8)
    scene = by_night(objects, [projector], camera, partial(_animate, projector, mirrors, dancers), period=40)
    scene.environment = sv.EnvironmentLight((0.03, 0.03, 0.09), ground=(0.3, 0.2, 0.34))
    return Setup(scene, sv.Stencil())


def _animate(projector: sv.PointProjector, mirrors: sv.Object, dancers: sv.Object, share: float) -> None:
    turn = 360 * share
    projector.direction, mirrors.transform = direction_at(turn, 0), moved(*projector.position, turn=turn)
    dancers.joint_matrices = _dance(20 * share + np.array([0.2, 0.7, 0.35]), 2 * turn)


def _spots() -> sv.CubeMap:
    """Round spots spread evenly over the sphere, on a dim glow."""
    count = 260
    each = np.arange(count)
    y, heading = 1 - (2 * each + 1) / count, np.radians(plants.GOLDEN_ANGLE * each)
    centres = np.c_[np.sqrt(1 - y**2) * np.sin(heading), y, np.sqrt(1 - y**2) * np.cos(heading)]
    distance, nearest = KDTree(centres).query(unit_rows(cube_rays(256)))
    colors = mixed(np.array(GELS)[nearest % len(GELS)], (84, 60, 120), (distance - 0.062) / 0.012)
    return sv.CubeMap(colors.astype(np.uint8))


def _mirror_ball() -> Trimesh:
    angles = np.linspace(-1.55, 1.55, 11)
    sphere = lathe(0.45 * np.c_[np.cos(angles), np.sin(angles)], 0, 20)
    glints = np.random.default_rng(2).random(len(sphere.faces) // 2) ** 2
    return loose(
        sphere.triangles.reshape(-1, 3), mixed((96, 90, 150), (255, 250, 255), glints).repeat(6, axis=0)
    )


def _dance(bars: Floats, key: float) -> Floats:
    beat, sway = np.sin(2 * np.pi * bars) ** 2, np.sin(2 * np.pi * bars)
    bends = {"chest": 10 * beat, "head": 14 * beat - 14}
    for side, sign in ("left", 1), ("right", -1):
        bends |= {f"{side} thigh": -22 * beat, f"{side} shin": 44 * beat, f"{side} foot": -22 * beat}
        bends |= {f"{side} arm": -80 + 70 * sign * sway, f"{side} forearm": -30 + 15 * sign * sway}
    return bent(bends, key)


def _block(setup: Setup, shadows: str) -> None:
    for light in setup.scene.lights:
        light.shadows = shadows == "on"


DISCO = Lesson(
    name="disco",
    title="A disco ball",
    text="A projector is a light that carries a picture. This one throws a cube map of spots in all "
    "directions as it turns. Without shadows, a spot lands on a dancer and on the floor behind as well. "
    "With them, it stops at the first thing it meets, by the same test as any other light.",
    build=build,
    control=Control(label="Shadows", apply=_block, fault="off", cure="on", choices=("off", "on")),
    code=("volumes.render.shading:emission",),
    reading=("Segal 1992",),
)
