"""Reading a texture on the processor, as the surface's shader does: wrapping, filtering and combining."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from volumes.arrays import Float64s, Int64s, Pixels, double, unsigned
from volumes.compiling import inlined
from volumes.scene.materials import Material, to_linear
from volumes.scene.textures import Texture, TextureStage

Rgba: TypeAlias = tuple[float, float, float, float]

# The columns of `Textures.layouts`. FIRST is where the texture starts in `Textures.texels`.
FIRST, WIDTH, HEIGHT, WRAP_U, WRAP_V, SMOOTH = range(6)
CLAMP, REPEAT, MIRROR = range(3)
PREVIOUS, DIFFUSE, CONSTANT = range(3)  # what a stage combines its texel with
KEEP, COMPLEMENT, ALPHA_REPLICATE = range(3)  # what it does to the result


class Textures(NamedTuple):
    layouts: Int64s  # (textures, 6)
    texels: Pixels  # (n, 4): each texture's, bottom row first
    colors: Float64s  # (256,): the light that each byte stands for


def gather_textures(textures: Sequence[Texture], srgb: bool) -> Textures:
    layouts, first = np.zeros((len(textures), 6), np.int64), 0
    for layout, texture in zip(layouts, textures, strict=True):
        height, width = texture.image.shape[:2]
        wraps = np.where(texture.repeat, np.where(texture.mirror, MIRROR, REPEAT), CLAMP)
        layout[:], first = (first, width, height, *wraps, texture.smooth), first + width * height
    texels = [np.empty((0, 4), np.uint8), *(texture.image[::-1].reshape(-1, 4) for texture in textures)]
    return Textures(layouts, np.concatenate(texels), np.asarray(decoded(np.arange(256), srgb), float))


def decoded(values: object, srgb: bool) -> Float64s:
    """From the bytes of a colour to shares of light."""
    shares = np.asarray(values, float) / 255
    return np.asarray(to_linear(shares) if srgb else shares, float)


@inlined
def look_up(textures: Textures, texture: int, u: float, v: float) -> Rgba:
    """At full size: the nearest texel, or if the texture is smooth a blend of the four nearest."""
    layouts = textures.layouts
    x, y = u * layouts[texture, WIDTH], v * layouts[texture, HEIGHT]
    if not layouts[texture, SMOOTH]:
        return _texel(textures, texture, math.floor(x), math.floor(y))
    left, bottom = math.floor(x - 0.5), math.floor(y - 0.5)
    across, up = x - 0.5 - left, y - 0.5 - bottom
    below = mix(_texel(textures, texture, left, bottom), _texel(textures, texture, left + 1, bottom), across)
    above = mix(
        _texel(textures, texture, left, bottom + 1), _texel(textures, texture, left + 1, bottom + 1), across
    )
    return mix(below, above, up)


@inlined
def texel_place(textures: Textures, texture: int, column: int, row: int) -> tuple[int, int]:
    """Wraps a column and a row into the texture."""
    layouts = textures.layouts
    return (
        _wrapped(column, layouts[texture, WIDTH], layouts[texture, WRAP_U]),
        _wrapped(row, layouts[texture, HEIGHT], layouts[texture, WRAP_V]),
    )


@inlined
def _wrapped(index: int, size: int, wrap: int) -> int:
    if 0 <= index < size:
        return index
    if wrap == CLAMP:
        return max(0, min(index, size - 1))
    index %= 2 * size
    return index if index < size else index - size if wrap == REPEAT else 2 * size - 1 - index


@inlined
def _texel(textures: Textures, texture: int, column: int, row: int) -> Rgba:
    layouts, texels, colors = textures
    column, row = texel_place(textures, texture, column, row)
    i = unsigned(layouts[texture, FIRST] + row * layouts[texture, WIDTH] + column)
    return colors[texels[i, 0]], colors[texels[i, 1]], colors[texels[i, 2]], double(texels[i, 3]) * (1 / 255)


@inlined
def mix(a: Rgba, b: Rgba, share: float) -> Rgba:
    red, green = a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
    return red, green, a[2] + share * (b[2] - a[2]), a[3] + share * (b[3] - a[3])


class Mode(IntEnum):
    """The `mode` of a `TextureStage`. combine.glsl has the same formulas, for the camera."""

    MODULATE, MODULATE2X, MODULATE4X, REPLACE, SELECTARG1, SELECTARG2, OFF = range(7)
    ADD, ADDSIGNED, ADDSIGNED2X, ADDSMOOTH, SUBTRACT, DOTPRODUCT3 = range(7, 13)
    BLENDDIFFUSEALPHA, BLENDTEXTUREALPHA, BLENDFACTORALPHA, BLENDCURRENTALPHA = range(13, 17)
    MODULATEALPHA_ADDCOLOR, MODULATEINVALPHA_ADDCOLOR, MODULATEINVCOLOR_ADDALPHA = range(17, 20)


class Combiner(NamedTuple):
    """How a `TextureStage` combines its texel with the colour so far, in numbers."""

    mode: int
    alpha_mode: int
    source: int
    function: int
    constant: Rgba  # the source, if that is CONSTANT
    factor_alpha: float


def combiner_of(stage: TextureStage, material: Material) -> Combiner:
    red, green, blue, alpha = map(
        float, (*material.specular, 1) if stage.source == "specular" else stage.factor
    )
    return Combiner(
        Mode[stage.mode.upper()].value,
        Mode[(stage.alpha_mode or stage.mode).upper()].value,
        {"previous": PREVIOUS, "diffuse": DIFFUSE}.get(stage.source, CONSTANT),
        {None: KEEP, "complement": COMPLEMENT, "alphareplicate": ALPHA_REPLICATE}[stage.function],
        (red, green, blue, alpha),
        float(stage.factor[3]),
    )


@inlined
def combined(how: Combiner, texel: Rgba, previous: Rgba, diffuse: Rgba) -> Rgba:
    """The colour after a stage. `diffuse` is that before the first."""
    source = previous if how.source == PREVIOUS else diffuse if how.source == DIFFUSE else how.constant
    weights = diffuse[3], texel[3], how.factor_alpha, previous[3]  # of the four modes that blend
    red = _channel(how.mode, 0, texel, source, previous, weights)
    green = _channel(how.mode, 1, texel, source, previous, weights)
    blue = _channel(how.mode, 2, texel, source, previous, weights)
    alpha = _channel(how.alpha_mode, 3, texel, source, previous, weights)
    if how.function == COMPLEMENT:
        return 1 - red, 1 - green, 1 - blue, alpha
    return (alpha, alpha, alpha, alpha) if how.function == ALPHA_REPLICATE else (red, green, blue, alpha)


@inlined
def _channel(mode: int, k: int, texel: Rgba, source: Rgba, previous: Rgba, weights: Rgba) -> float:
    t, s = texel[k], source[k]
    if mode <= Mode.MODULATE4X:
        value = t * s * (1 << mode)
    elif mode <= Mode.OFF:
        value = previous[k] if mode == Mode.OFF else s if mode == Mode.SELECTARG2 else t
    elif mode <= Mode.ADDSIGNED2X:
        value = t + s if mode == Mode.ADD else t + s - 0.5 if mode == Mode.ADDSIGNED else 2 * (t + s) - 1
    elif mode <= Mode.SUBTRACT:
        value = t + s - t * s if mode == Mode.ADDSMOOTH else t - s
    elif mode == Mode.DOTPRODUCT3:
        value = 0.0
        for i in range(3):
            value += (2 * texel[i] - 1) * (2 * source[i] - 1)
    elif mode <= Mode.BLENDCURRENTALPHA:
        value = s + weights[mode - Mode.BLENDDIFFUSEALPHA.value] * (t - s)
    elif mode == Mode.MODULATEINVCOLOR_ADDALPHA:
        value = (1 - t) * s + texel[3]
    else:
        value = t + (texel[3] if mode == Mode.MODULATEALPHA_ADDCOLOR else 1 - texel[3]) * s
    return max(0.0, min(value, 1.0))
