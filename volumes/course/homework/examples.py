"""The small meshes on which answers are tried, and the edge counting that the checks share."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.silhouettes.definition import facing
from volumes.geometry.transforms import unit_rows

Corners: TypeAlias = tuple[int, ...]  # an edge or a triangle

_CENTRE = np.array([1.0, 3.5, -1.0])  # away from the origin, where a position and a direction look alike
_LAMPS = [(0.1, 2.2, -0.4), (1.5, 2.1, 1.3), (-1.9, 0.7, 1.4), (0.3, -2.2, -0.5)]  # from the centre


@dataclass(frozen=True)
class Example:
    mesh: str
    vertices: Floats
    faces: Ints
    light: Floats

    @property
    def name(self) -> str:
        return f"{self.mesh} with a {'lamp' if self.light[3] else 'sun'}"

    @property
    def n(self) -> int:
        return len(self.vertices)

    @property
    def lit(self) -> Bools:
        return facing(self.vertices, self.faces, self.light) > 0

    @property
    def cosines(self) -> Floats:
        """For each face, the cosine of the angle between its normal and the way to the light."""
        a, b, c = self.vertices[self.faces.T]
        return np.asarray(
            np.vecdot(unit_rows(np.cross(b - a, c - a)), unit_rows(-self.away[self.faces[:, 0]]))
        )

    @property
    def away(self) -> Floats:
        """The direction in which the light travels at each vertex."""
        return np.asarray(self.light[3] * self.vertices - self.light[:3])

    @property
    def silhouette(self) -> Ints:
        return np.array(list(open_edges(self.faces[self.lit])), int).reshape(-1, 2)


def rows(array: Iterable[Any]) -> list[Corners]:
    return [tuple(map(int, row)) for row in array]


def edges_of(triangles: Iterable[Any]) -> list[Corners]:
    return [edge for a, b, c in rows(triangles) for edge in ((a, b), (b, c), (c, a))]


def open_edges(triangles: Iterable[Any]) -> Counter[Corners]:
    """How many times each edge is run with no run the other way to match it. A closed surface has none."""
    edges = edges_of(triangles)
    return Counter(edges) - Counter(edge[::-1] for edge in edges)


def tally(triangles: Iterable[Any]) -> Counter[Corners]:
    """Counts triangles by their corners and winding, whichever corner is written first."""
    return Counter(min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in rows(triangles))


def named(corners: Iterable[int]) -> str:
    return "-".join(map(str, corners))


def _lit_in_turn(mesh: str, vertices: Any, faces: Any, scale: float = 1) -> list[Example]:
    placed = (np.array(vertices) + _CENTRE) * scale
    lights = [np.append((_CENTRE + lamp) * scale, 1) for lamp in _LAMPS]
    lights += [np.append(lamp, 0) for lamp in _LAMPS]
    return [Example(mesh, placed, np.array(faces), light) for light in lights]


def _ring(around: int, across: int) -> tuple[Floats, list[Corners]]:
    i, j = np.divmod(np.arange(around * across), across)
    turn, twist = 2 * np.pi * i / around, 2 * np.pi * j / across
    radius = 0.9 + 0.35 * np.cos(twist)
    a, b, c, d = (
        (i + di) % around * across + (j + dj) % across for di, dj in ((0, 0), (0, 1), (1, 1), (1, 0))
    )
    vertices = np.column_stack([radius * np.cos(turn), 0.35 * np.sin(twist), radius * np.sin(turn)])
    return vertices, rows(np.r_[np.c_[a, b, c], np.c_[a, c, d]])


def _shuffled(examples: list[Example], spare: int = 0) -> list[Example]:
    """The same shapes, with their vertices, faces and corners in another order, and suns of any length.

    `spare` vertices are added, which no face uses. Some of them come last.
    """
    shuffled = []
    for seed, example in enumerate(examples):
        random, low, high = np.random.default_rng(seed), example.vertices.min(0), example.vertices.max(0)
        vertices = random.uniform(low, high, (example.n + spare, 3))
        numbers = random.permutation(example.n + spare // 2)[: example.n]
        vertices[numbers] = example.vertices
        faces = [np.roll(face, random.integers(3)) for face in random.permutation(numbers[example.faces])]
        light = example.light * (1 if example.light[3] else 10 ** random.uniform(-3, 3))
        shuffled.append(Example(example.mesh, vertices, np.array(faces), light))
    return shuffled


def _lumpy_ring() -> tuple[Floats, list[Corners]]:
    """Its silhouettes have several loops, which touch."""
    vertices, faces = _ring(around=11, across=5)
    return vertices + np.random.default_rng(0).uniform(-0.12, 0.12, vertices.shape), faces


def _tangle(vertices: int, faces: int) -> tuple[Floats, Ints]:
    random = np.random.default_rng(vertices)
    return random.uniform(-1, 1, (vertices, 3)), np.argsort(random.random((faces, vertices)))[:, :3]


_SHEET = [(-0.9, 0, 0.5), (0.9, 0, 0.3), (-0.1, 0.05, -0.8), (0.3, -0.2, 1.4)]
_FOLD = [*_SHEET[:3], (-0.1, -1.3, -0.7)]
_TETRAHEDRON = [*_SHEET[:3], (0.1, -1.1, 0)], [(0, 1, 2), (1, 0, 3), (2, 1, 3), (0, 2, 3)]
_BOX = [(x, y, z) for x in (-0.6, 0.6) for y in (-0.6, 0.6) for z in (-0.55, 0.55)]
_QUADS = [(2, 3, 7, 6), (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (0, 2, 6, 4), (1, 5, 7, 3)]
_BOX_FACES = [face for a, b, c, d in _QUADS for face in ((a, b, c), (a, c, d))]
_TWO_BOXES = (
    np.r_[np.add(_BOX, (-0.8, 0.1, 0.2)), np.add(_BOX, (0.9, -0.3, -0.25))] * 0.7,
    np.r_[_BOX_FACES, np.add(_BOX_FACES, 8)],
)
_PAGES = [*_SHEET[:2], *((0, -0.2 * page, -1) for page in range(5))]

# Each list has its smallest mesh first.
TRIANGLE = _lit_in_turn("one triangle", _SHEET[:3], [(0, 1, 2)])
CLOSED = [
    *_lit_in_turn("a tetrahedron", *_TETRAHEDRON),
    *_lit_in_turn("a box", _BOX, _BOX_FACES),
    *_lit_in_turn("a ring", *_ring(around=6, across=3)),
    *_lit_in_turn("a very small box", _BOX, _BOX_FACES, scale=0.002),
    *_shuffled(_lit_in_turn("a tetrahedron among unused vertices", *_TETRAHEDRON), spare=8),
    *_shuffled(_lit_in_turn("two large boxes", *_TWO_BOXES, scale=3000)),
    *_shuffled(_lit_in_turn("a lumpy ring", *_lumpy_ring())),
    *_shuffled(_lit_in_turn("a box among 1,200 unused vertices", _BOX, _BOX_FACES)[1::4], spare=1200),
]
# Lights that are hard to place: close to a face's plane, at the origin, along an axis, and inside the mesh.
_FLAT = Example(
    "a flat triangle", np.array([(1.0, -2, 1), (1, -2, 3), (4, -2, 1)]), np.array([(0, 1, 2)]), _CENTRE
)
_AWKWARD = [
    (9, -2.02, 5, 1),
    (9, -1.98, 5, 1),
    (1, 2e-3, 1, 0),
    (1, -2e-3, 1, 0),
    (0, 0, 0, 1),
    (0, 1, 0, 0),
]
INSIDE = Example("the inside of a box", np.add(_BOX, _CENTRE), np.array(_BOX_FACES), np.append(_CENTRE, 1))
AWKWARD = [*(replace(_FLAT, light=np.array(light, float)) for light in _AWKWARD), INSIDE]
OPEN = [
    *_lit_in_turn("a sheet of two triangles", _SHEET, [(0, 1, 2), (1, 0, 3)]),
    *_lit_in_turn("a sheet with one face wound backwards", _SHEET, [(0, 1, 2), (0, 1, 3)]),
    *_lit_in_turn("a folded sheet", _FOLD, [(0, 1, 2), (1, 0, 3)]),
    *_lit_in_turn("a doubled triangle", _SHEET[:3], [(0, 1, 2), (1, 2, 0)]),
    *_lit_in_turn("three faces on one edge", [*_SHEET, _FOLD[3]], [(0, 1, 2), (1, 0, 3), (0, 1, 4)]),
    *_lit_in_turn("a box with no lid", _BOX, _BOX_FACES[2:]),
    *_lit_in_turn("a triangle that is there three times", _SHEET[:3], [(0, 1, 2)] * 3),
    *_lit_in_turn("a book of five pages", _PAGES, [(0, 1, page) for page in range(2, 7)]),
    *_lit_in_turn("a tangle of 40 faces", *_tangle(8, 40)),
    *_lit_in_turn("a triangle that is there 140 times", _SHEET[:3], [(0, 1, 2)] * 140)[:1],
]
