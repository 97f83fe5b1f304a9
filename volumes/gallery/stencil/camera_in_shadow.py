"""Camera in shadow: a game of chess, seen from under a parasol."""

from functools import partial
from itertools import pairwise

import numpy as np
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import box, copies, lathe, loose, merged, moved
from volumes.gallery.kit.palette import CHALK, CORAL, GLOSSY, SAND, TEAL, WOOD
from volumes.gallery.kit.skies import SUNLIGHT, by_day, swing
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.geometry.transforms import direction_at

EYE = (0, 2.7, 7)


def build() -> Setup:
    board = merged(architecture.paving(8, 8, 1, [CHALK, SAND]), box((8.5, 0.3, 8.5), (0, -0.17, 0), WOOD))
    armies = [
        copies(props.king(CORAL), moved(2.5, 0, -1.5, turn=20)),
        copies(props.rook(CORAL), moved(3.5, 0, 0.5)),
        copies(props.pawn(CORAL), moved([1.5, 0.5, 2.5], 0, [1.5, -0.5, -3.5])),
        copies(props.king(TEAL), moved(-1.5, 0, -2.5)),
        copies(props.rook(TEAL), moved(-0.5, 0, 0.5)),
        copies(props.pawn(TEAL), moved([-2.5, -2.5, 0.5], 0, [1.5, -0.5, -2.5])),
    ]
    ground = architecture.terrace(9)
    ground.transform = moved(0, -0.3, 1.5)
    objects = [
        *(sv.Object(army, material=GLOSSY, crease=50) for army in armies),
        sv.Object(_parasol(), moved(1.1, -0.3, 6.9)),
        sv.Object(board, casts=False),
        ground,
    ]
    lamp = sv.PointLight(20 * direction_at(45, 35), color=SUNLIGHT, intensity=1.3)
    camera = sv.Camera(EYE, (0.2, 1.2, 0), fov=54)
    return Setup(by_day(objects, lamp, camera, partial(_animate, lamp), period=20), sv.Stencil("zfail"))


def _animate(lamp: sv.PointLight, share: float) -> None:
    lamp.position = EYE + 16 * direction_at(72 - 24 * swing(share), 36)


def _parasol() -> Trimesh:
    rim = [2.7 * direction_at(22.5 * (rib % 16), 0) + (0, 3.4, 0) for rib in range(17)]
    gores = np.concatenate([[(0, 4.2, 0), *pair] for pair in pairwise(rim)])
    stripes = np.resize([CORAL, CHALK], (16, 3)).repeat(3, axis=0)
    return merged(loose(gores, stripes), lathe([(0.05, 0), (0.04, 4.4)], WOOD, 8))


CAMERA_IN_SHADOW = Lesson(
    name="camera-in-shadow",
    title="The camera in shadow",
    text="You stand in the shade of the parasol. z-pass counts from the eye and assumes that the eye is lit. "
    "So every count is 1 too low, and light and shadow swap. z-fail counts behind the surface, so the eye "
    "may be anywhere. But it needs caps on both ends of each volume.",
    hint="Orbit out of the shade, and z-pass is right again.",
    build=build,
    control=among(
        "Counting",
        {
            "z-pass": lambda: sv.Stencil("zpass"),
            "z-fail, no caps": lambda: sv.Stencil("zfail", caps=False),
            "z-fail": lambda: sv.Stencil("zfail"),
        },
    ),
    code=("volumes.techniques.stencil.counting:count_in_stencil",),
    reading=("Bilodeau 1999", "Everitt 2002"),
)
