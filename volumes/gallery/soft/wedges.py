"""Penumbra wedges: under a wide sun, three rings in a row, and a board that is edge on."""

from functools import partial

import numpy as np

import volumes as sv
from volumes.gallery.kit import architecture
from volumes.gallery.kit.modelling import X, box, copies, hoop, moved, turned
from volumes.gallery.kit.palette import BLUE, CORAL, GOLD, TEAL
from volumes.gallery.kit.skies import by_day, looking_at, sun, swing
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.geometry.transforms import direction_at

HEADING, ELEVATION = 180, 42
SUN_ANGLE = 16  # degrees across


def build() -> Setup:
    light = sun(HEADING, ELEVATION)
    light.source_angle = SUN_ANGLE
    # The rings lie along one ray of the sun, so that each hides the same part of it.
    x, y, z = np.add((-1.2, 0, 1.4), np.outer((2.1, 2.6, 3.1), direction_at(HEADING, ELEVATION))).T
    ring = hoop(0.85, 0.11, CORAL, 24, 6)
    rings = sv.Object(copies(ring, moved(x, y, z) @ turned(X, ELEVATION - 90), [CORAL, GOLD, TEAL]))
    board = sv.Object(box((0.03, 2.2, 2.2), (0, 1.1, 0), BLUE))
    camera = looking_at((0, 0.5, 0.3), -14, 30, 7.4)
    objects = [rings, board, architecture.terrace(4.2, 0.8)]
    return Setup(by_day(objects, light, camera, partial(_animate, board)), sv.SoftVolumes())


def _animate(board: sv.Object, share: float) -> None:
    board.transform = moved(1.5, 0, -0.9, turn=20 * swing(share) ** 3)


WEDGES = Lesson(
    name="wedges",
    title="Penumbra wedges",
    text="Each silhouette edge gets a wedge, which finds how much of the sun that edge hides. The amounts "
    "are added up. Three rings hide the same part of the sun, so their shadow is far too dark. Also, there "
    "is only one silhouette, seen from the sun's centre. When the board is edge on to that, its shadow "
    "almost vanishes. Soft volumes track which parts of the sun are hidden, and use every edge that matters.",
    build=build,
    control=among("Shadows by", {"wedges": sv.PenumbraWedges, "soft volumes": sv.SoftVolumes}),
    code=(
        "volumes.techniques.penumbra_wedges:PenumbraWedges.shadow",
        "volumes.techniques.penumbra_wedges:wedge_corners",
    ),
    reading=("Assarsson 2003", "Laine 2005"),
)
