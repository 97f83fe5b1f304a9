"""Broken meshes: four exhibits, each with a flaw that real files have."""

import numpy as np
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import X, ball, copies, hoop, loose, moved, painted, turned
from volumes.gallery.kit.palette import CORAL, GOLD, TEAL
from volumes.gallery.kit.skies import by_day, looking_at, spinning, sun
from volumes.gallery.lesson import Lesson, Setup, among

PLACES = np.array([(-2.5, 1.75, -0.5), (-0.6, 1.75, -1.4), (1.4, 1.75, -1.4), (3.2, 0.9, -0.5)])


def build() -> Setup:
    meshes, places = (_holed_ball(), _miswound_ring(), _paddles(), _leaves()), moved(*PLACES.T, turn=20)
    exhibits = [sv.Object(mesh, place, crease=60) for mesh, place in zip(meshes, places, strict=True)]
    plinths = sv.Object(props.plinth(0.9), moved(PLACES[:, 0], 0, PLACES[:, 2]))
    camera = looking_at((0.1, 0.7, 0.5), 0, 20, 8.9)
    objects = [*exhibits, plinths, architecture.terrace(4.8)]
    return Setup(by_day(objects, sun(172, 38), camera, *map(spinning, exhibits)), sv.Stencil())


def _holed_ball() -> Trimesh:
    """Open: some of its triangles are missing."""
    whole = ball(0.85, (0, 0, 0), TEAL)
    corners = ball(0.85, (0, 0, 0), TEAL, 0).vertices
    nearest = np.linalg.norm(whole.triangles_center[:, None] - corners, axis=2).min(axis=1)
    return painted(whole.vertices, whole.faces[nearest > 0.3], TEAL)


def _miswound_ring() -> Trimesh:
    """Closed, but a third of its triangles are wound backwards."""
    ring = copies(hoop(0.62, 0.23, CORAL, 28, 12), turned(X, 90))
    backwards = np.random.default_rng(0).random((len(ring.faces), 1)) < 1 / 3
    return painted(ring.vertices, np.where(backwards, ring.faces[:, ::-1], ring.faces), CORAL)


def _paddles() -> Trimesh:
    """Not a manifold: five sheets meet in one edge."""
    blade = np.array([(0, -0.85, 0), (0.8, 0.1, 0), (0, 0.85, 0)])
    return copies(loose(blade, GOLD), moved(turn=72 * np.arange(5)))


def _leaves() -> Trimesh:
    """Loose triangles, with no inside at all."""
    return copies(plants.potted_fern(), moved(scale=1.15))


BROKEN_MESHES = Lesson(
    name="broken-meshes",
    title="Broken meshes",
    text="A ball with holes, a ring wound partly backwards, five sheets on one edge, and loose leaves. The "
    "textbook rule uses the edges between a lit and an unlit triangle. Here it misses some, so shadows "
    "streak or vanish. The exact rule gives each triangle a volume and removes the shared sides, so the "
    "result is always closed.",
    build=build,
    control=among(
        "The stencil's rule", {"textbook": lambda: sv.Stencil(rule="textbook"), "exact": sv.Stencil}
    ),
    code=(
        "volumes.techniques.stencil.textbook:_volume",
        "volumes.techniques.stencil.reference:turned_to_light",
        "volumes.techniques.stencil.reference:silhouette",
    ),
    reading=("Kim 2008",),
)
