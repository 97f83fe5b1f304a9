"""Casters that differ from texel to texel, such as leaves and stained glass, in a form that kernels take.

Every exact technique, and `blocks`, asks `through` about each such face that a ray crosses.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from trimesh import Trimesh

from volumes.arrays import Float32s, Float64s, Floats, Int64s, Ints, double
from volumes.cache import Cache
from volumes.casting.opacity import (
    Filter,
    corner_colors,
    filter_of,
    let_through,
    stages_in_shadow,
    uv_set,
)
from volumes.casting.texturing import (
    CONSTANT,
    HEIGHT,
    WIDTH,
    Combiner,
    Mode,
    Rgba,
    Textures,
    combined,
    combiner_of,
    decoded,
    gather_textures,
    look_up,
    texel_place,
)
from volumes.compiling import inlined
from volumes.geometry.pool import Ragged, ragged
from volumes.geometry.vectors import Vector, point
from volumes.scene.materials import Material
from volumes.scene.textures import Texture

PLAIN = -1  # in place of the number of a pattern
_FARTHEST = 1e9  # of a texture coordinate, so that its texel's number fits an integer


class Pattern(NamedTuple):
    mesh: Trimesh
    vertices: Floats  # the mesh's, as posed
    corners: Ints  # (faces, 3): the mesh's own corners, for each face of its `Topology`
    material: Material


class Patterns(NamedTuple):
    """Many of `Pattern`, as arrays. Faces are numbered as in each mesh's `Topology`."""

    filters: Float64s  # (patterns, 5): the numbers of a `Filter`
    colors: Ragged  # for each pattern (faces, 3, 4): the colour at each corner, before any texture
    plain_alphas: Float64s  # (patterns,): see `_plain_alpha`
    first_stages: Int64s  # (patterns + 1,): where each pattern's stages begin
    choices: Int64s  # (stages, 4): the first four fields of a `Combiner`
    factors: Float64s  # (stages, 5): its `constant` and `factor_alpha`
    texture_of: Int64s  # (stages,)
    coordinates: Ragged  # for each stage (faces, 3, 2)
    textures: Textures


class Transmittances(NamedTuple):
    """What each row of a caster set lets through."""

    tints: Float64s  # (rows, 3): what one crossing of a plain row lets through; zeros if it is opaque
    pattern_of: Int64s  # (rows,)
    patterns: Patterns


class Soup(NamedTuple):
    """The faces of some rows of a caster set, each face once."""

    corners: Float64s  # (n, 3, 3), in the world
    rows: Int64s
    faces: Int64s
    transmittances: Transmittances


def empty_soup() -> Soup:
    none = np.empty(0, np.int64)
    transmittances = Transmittances(np.empty((0, 3)), none, gather_patterns(Cache(), [], True))
    return Soup(np.empty((0, 3, 3)), none, none, transmittances)


def gather_patterns(cache: Cache, patterns: Sequence[Pattern], srgb: bool) -> Patterns:
    colors, coordinates, combiners, numbers = [], [], [], []
    textures: dict[Texture, int] = {}
    for mesh, vertices, corners, material in patterns:
        own = corner_colors(mesh).reshape(-1, 4)[corners]
        colors.append(np.dstack([decoded(own[..., :3], srgb), material.alpha * (own[..., 3:] / 255)]))
        for stage, texture in stages_in_shadow(material):
            uv = vertices if stage.coordinates == "coord" else uv_set(mesh, int(stage.coordinates or 0))
            uv = np.zeros((len(vertices), 2)) if uv is None else uv[:, :3]
            places = uv @ stage.transform[:2, : uv.shape[1]].T + stage.transform[:2, 3]
            places = np.nan_to_num(places).clip(-_FARTHEST, _FARTHEST)
            coordinates.append(places[mesh.faces.ravel()[corners]])
            combiners.append(combiner_of(stage, material))
            numbers.append(textures.setdefault(texture, len(textures)))
    filters = [filter_of(pattern.material) for pattern in patterns]
    return Patterns(
        np.array([(*each[:2], *each.transmission) for each in filters], float).reshape(-1, 5),
        _end_to_end(colors, 4),
        np.array([_plain_alpha(*pair) for pair in zip(patterns, colors, strict=True)], float),
        np.cumsum([0, *(len(stages_in_shadow(pattern.material)) for pattern in patterns)], dtype=np.int64),
        np.array([each[:4] for each in combiners], np.int64).reshape(-1, 4),
        np.array([(*each.constant, each.factor_alpha) for each in combiners], float).reshape(-1, 5),
        np.array(numbers, np.int64),
        _end_to_end(coordinates, 2),
        cache.keep(("texels", *textures, srgb), lambda: gather_textures(list(textures), srgb)),
    )


def _plain_alpha(pattern: Pattern, colors: Float64s) -> float:
    """The factor on its one texture's alpha, if nothing else decides its shadow; otherwise NaN.

    Nearly all leaves and fences are that simple, so `through` has a short cut for them.
    """
    stages, alphas = stages_in_shadow(pattern.material), colors[..., 3].astype(np.float32)
    if len(stages) != 1 or any(filter_of(pattern.material).transmission) or np.ptp(alphas):
        return math.nan
    how = combiner_of(stages[0][0], pattern.material)
    return float(alphas[0, 0]) if how.alpha_mode == Mode.MODULATE and how.source != CONSTANT else math.nan


def _end_to_end(arrays: list[Float64s], width: int) -> Ragged:
    values = np.concatenate([np.empty((0, 3, width)), *arrays], dtype=np.float32)
    return ragged(values, list(map(len, arrays)))


@inlined
def through(casters: Transmittances, row: int, face: int, weights: Vector) -> Vector:
    """The share of red, green and blue that gets through a face, at these barycentric `weights`."""
    pattern = casters.pattern_of[row]
    if pattern == PLAIN:
        return point(casters.tints, row)
    patterns = casters.patterns
    filters, choices, factors = patterns.filters, patterns.choices, patterns.factors
    surface = Filter(
        filters[pattern, 0],
        filters[pattern, 1] > 0,
        (filters[pattern, 2], filters[pattern, 3], filters[pattern, 4]),
    )
    if patterns.plain_alphas[pattern] >= 0:  # the same as below, but the compiler drops all work on colours
        stage = patterns.first_stages[pattern]
        u, v = coordinates_at(patterns, stage, face, weights)
        alpha = (
            look_up(patterns.textures, patterns.texture_of[stage], u, v)[3] * patterns.plain_alphas[pattern]
        )
        return let_through(surface, (0.0, 0.0, 0.0, alpha))
    colors, i = patterns.colors.values, patterns.colors.starts[pattern] + face
    color = diffuse = (
        _interpolated(colors, i, 0, weights),
        _interpolated(colors, i, 1, weights),
        _interpolated(colors, i, 2, weights),
        _interpolated(colors, i, 3, weights),
    )
    for stage in range(patterns.first_stages[pattern], patterns.first_stages[pattern + 1]):
        u, v = coordinates_at(patterns, stage, face, weights)
        texel = look_up(patterns.textures, patterns.texture_of[stage], u, v)
        constant: Rgba = factors[stage, 0], factors[stage, 1], factors[stage, 2], factors[stage, 3]
        how = Combiner(
            choices[stage, 0],
            choices[stage, 1],
            choices[stage, 2],
            choices[stage, 3],
            constant,
            factors[stage, 4],
        )
        color = combined(how, texel, color, diffuse)
    return let_through(surface, color)


def texel_of(casters: Transmittances, row: int, face: int, weights: Vector) -> tuple[int, int] | None:
    """The column, and the row from the top, of a point's texel in the face's first texture, if any."""
    patterns, pattern = casters.patterns, casters.pattern_of[row]
    if pattern == PLAIN or (stage := patterns.first_stages[pattern]) == patterns.first_stages[pattern + 1]:
        return None
    texture, (u, v) = patterns.texture_of[stage], coordinates_at(patterns, stage, face, weights)
    width, height = patterns.textures.layouts[texture, [WIDTH, HEIGHT]].tolist()
    column, line = texel_place(patterns.textures, texture, math.floor(u * width), math.floor(v * height))
    return int(column), int(height - 1 - line)


@inlined
def coordinates_at(patterns: Patterns, stage: int, face: int, weights: Vector) -> tuple[float, float]:
    values, i = patterns.coordinates.values, patterns.coordinates.starts[stage] + face
    return _interpolated(values, i, 0, weights), _interpolated(values, i, 1, weights)


@inlined
def _interpolated(values: Float32s, face: int, k: int, weights: Vector) -> float:
    """From the first corner, so that a value which all three share comes out exactly."""
    a, b, c = double(values[face, 0, k]), double(values[face, 1, k]), double(values[face, 2, k])
    return a + weights[1] * (b - a) + weights[2] * (c - a)
