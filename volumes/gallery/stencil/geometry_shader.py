"""Volumes from a geometry shader: a sound knot, one with flipped triangles, and flags with no back."""

from functools import partial

import numpy as np

import volumes as sv
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import moved, painted
from volumes.gallery.kit.palette import CORAL, TEAL
from volumes.gallery.kit.skies import by_day, looking_at, spinning, sun
from volumes.gallery.lesson import Lesson, Setup, among


def build() -> Setup:
    knot = props.knot(CORAL)
    flipped = np.random.default_rng(0).random((len(knot.faces), 1)) < 0.05
    damaged = painted(knot.vertices, np.where(flipped, knot.faces[:, ::-1], knot.faces), CORAL)
    left, right = moved([-1.3, 1.3], 1.15, -1, turn=20)
    knots = [sv.Object(props.knot(TEAL), left), sv.Object(damaged, right)]
    flags = sv.Object(props.bunting((2.7, 2.9, -1), (-2.7, 2.9, -1), 11))
    posts = sv.Object(architecture.column(2.95, 0.08), moved((-2.7, 2.7), 0, -1))
    objects = [*knots, flags, posts, architecture.terrace(4.4)]
    camera = looking_at((0, 0.8, 0.3), 0, 22, 8.2)
    scene = by_day(objects, sun(176, 38), camera, *map(spinning, knots))
    return Setup(scene, sv.GeometryShaderStencil())


GEOMETRY_SHADER = Lesson(
    name="geometry-shader",
    title="Volumes on the graphics card",
    text="A geometry shader gets each triangle with its three neighbours, and makes the volume with no help "
    "from the processor. The textbook shader uses only triangles that face the light. So the flags cast "
    "nothing, and the few flipped triangles in the red knot leave streaks. The exact shader turns every "
    "triangle to the light, and drops a side only if the neighbour cancels it.",
    build=build,
    control=among(
        "The shader's rule",
        {rule: partial(sv.GeometryShaderStencil, rule=rule) for rule in ("textbook", "exact")},
    ),
    code=(
        "volumes.techniques.geometry_shader:GeometryShaderStencil._count",
        "volumes.geometry.mesh.adjacency:with_adjacency",
    ),
    reading=("Everitt 2002", "Kim 2008"),
)
