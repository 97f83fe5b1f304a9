"""Leaves: a tree of textured cards, and a lattice that is one card."""

import numpy as np
from PIL import Image, ImageDraw
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import X, Z, lathe, moved, tube, turned
from volumes.gallery.kit.palette import CHALK, GOLD, LEAF, MEADOW, WOOD, mixed
from volumes.gallery.kit.plants import GOLDEN_ANGLE
from volumes.gallery.kit.skies import by_day, looking_at, sun, swaying
from volumes.gallery.lesson import Lesson, Setup, among

SIDE = 256  # of a texture
TREE = np.array([-1.2, 0, -1.3])
SPRAYS = 16


def build() -> Setup:
    rise = np.linspace(0, 1, SPRAYS)
    # Each card starts at the trunk. The low ones lie almost flat, and the high ones stand up.
    places = moved(
        TREE[0], 2 + 0.9 * rise, TREE[2], turn=GOLDEN_ANGLE * np.arange(SPRAYS), scale=2 - 0.7 * rise
    )
    places = places @ turned(X, 82 - 55 * rise**2) @ turned(Z, 12 * np.sin(5 * np.arange(SPRAYS)))
    trunk = tube(
        np.add(TREE, [(0, 0, 0), (0.04, 0.5, 0), (-0.03, 1.4, 0.02), (0, 3, 0)]),
        [0.19, 0.12, 0.1, 0.03],
        WOOD,
        9,
    )
    screen = moved(2.1, 0, -1.1, turn=-20)
    post = lathe([(0.06, 0), (0.06, 2.05), (0.1, 2.12), (0.01, 2.25)], CHALK, 8)
    objects = [
        sv.Object(_card(), places, material=_cut_out(_spray()), name="leaves"),
        sv.Object(
            _card(tiles=5), screen @ moved(y=0.1, scale=1.8), material=_cut_out(_lattice()), name="lattice"
        ),
        sv.Object(post, screen @ moved([-0.95, 0.95]), name="posts"),
        sv.Object(trunk, name="trunk"),
        sv.Object(props.bench(), moved(-2.7, 0, 0.9, turn=60, scale=0.8), name="bench"),
        architecture.terrace(4.6, 0.8),
    ]
    light = sun(190, 50)
    scene = by_day(objects, light, looking_at((0, 1.45, 0.2), 0, 31, 8.4), swaying(light, 25))
    return Setup(scene, sv.PerTriangleVolumes())


def _card(tiles: int = 1) -> Trimesh:
    """A unit square that stands on the middle of its lower edge."""
    uv = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
    card = Trimesh(np.c_[uv - (0.5, 0), np.zeros(4)], [(0, 1, 2), (0, 2, 3)], process=False)
    card.vertex_attributes["uv0"] = tiles * uv
    return card


def _cut_out(texture: sv.Texture) -> sv.Material:
    return sv.Material((1, 1, 1), textures=[texture], alpha_cutoff=0.5)


def _spray() -> sv.Texture:
    """A twig with pairs of pointed leaves. The holes are green too, or up close it would have a fringe."""
    image = Image.new("RGBA", (SIDE, SIDE), (*LEAF, 0))
    pen, along = ImageDraw.Draw(image), np.linspace(0, 1, 12)
    half = along + 0.2j * np.sin(np.pi * along**0.8)
    outline = np.append(half, half[::-1].conjugate())  # of a leaf, as complex numbers
    pen.line([(SIDE / 2, SIDE), (SIDE / 2, 0.25 * SIDE)], WOOD, 4)
    for number, height in enumerate([0.27, *np.repeat([0.3, 0.46, 0.62], 2).tolist()]):
        angle = np.radians(-90 + (-1) ** number * bool(number) * (22 + 85 * height))
        points = SIDE * (0.5 + 1j * height + (0.16 + 0.35 * height) * np.exp(1j * angle) * outline)
        color = mixed(MEADOW, GOLD if number % 3 == 0 else LEAF, np.array(0.5)).astype(int)
        pen.polygon(np.c_[points.real, points.imag].ravel().tolist(), tuple(color.tolist()))
    return sv.Texture(image, repeat=(False, False))


def _lattice() -> sv.Texture:
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE
    solid = (abs((x + y) % 1 - 0.5) < 0.11) | (abs((x - y) % 1 - 0.5) < 0.11)
    return sv.Texture(np.dstack([np.full((SIDE, SIDE, 3), CHALK), 255 * solid]).astype(np.uint8))


LEAVES = Lesson(
    name="leaves",
    title="Leaves and their holes",
    text="Each spray of leaves is a square card, cut out by its texture. A count knows only that a point is "
    "in some volume, so each card casts a solid square. Test each triangle's volume by itself, and you know "
    "which texel is in the way. Our Stencil does that for such cards.",
    hint="Click a shadow to see its texel.",
    build=build,
    control=among("Volumes", {"counted": sv.ReferenceStencil, "per triangle": sv.PerTriangleVolumes}),
    code=("volumes.casting.per_triangle.definition:blockages",),
    reading=("Sintorn 2011",),
)
