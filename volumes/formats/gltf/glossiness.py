"""Specular-glossiness materials, as the metallic-roughness ones that reflect the same light."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from PIL import Image

from volumes.arrays import Floats, Pixels
from volumes.scene.materials import DIELECTRIC, to_linear, to_srgb
from volumes.scene.textures import TextureStage, lie_alike, picture_of

_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
_ROWS_AT_ONCE = 64  # so that a large picture is never held as floats


class Textured(NamedTuple):
    """Four numbers, times a texture if there is one."""

    factor: tuple[float, ...]
    stage: TextureStage | None


def as_metallic(diffuse: Textured, specular: Textured) -> tuple[Textured, Textured]:
    """The base colour, and (1, roughness, metallic, 1). The alpha of `specular` is the glossiness."""
    if specular.stage is None and (diffuse.stage is None or max(specular.factor[:3]) <= DIELECTRIC):
        # The texture, if any, stays a diffuse colour.
        base, finish = _metallic_values(np.array(diffuse.factor), np.array(specular.factor))
        return Textured(tuple(base), diffuse.stage), Textured(tuple(finish), None)
    first, second = diffuse.stage, specular.stage
    if first and second and not lie_alike(first, second):
        # Texels cannot be paired, so each texture is paired with the other's average.
        return as_metallic(diffuse, _averaged(specular))[0], as_metallic(_averaged(diffuse), specular)[1]

    stages = [stage for stage in (first, second) if stage]
    size = np.max([picture_of(stage).image.shape[:2] for stage in stages], axis=0)
    sources = [
        (np.array(each.factor, np.float32), _texels(each.stage, *size)) for each in (diffuse, specular)
    ]
    bases, finishes = np.empty((2, *size, 4), np.uint8)
    for top in range(0, size[0], _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        base, finish = _metallic_values(*(factor * _decoded(texels[rows]) for factor, texels in sources))
        bases[rows, :, :3] = _srgb_bytes()[np.rint(65535 * base[..., :3]).astype(np.uint16)]
        bases[rows, :, 3], finishes[rows] = np.rint(255 * base[..., 3]), np.rint(255 * finish)

    def placed(image: Pixels) -> Textured:
        return Textured((1, 1, 1, 1), evolve(stages[0], texture=evolve(picture_of(stages[0]), image=image)))

    return placed(bases), placed(finishes)


def _metallic_values(diffuse: Any, specular: Any) -> tuple[Floats, Floats]:
    """`as_metallic` for (..., 4) linear values.

    A base colour b that is a share k of dielectric and 1 - k of metal reflects
        (1 - DIELECTRIC) k b          diffusely, and
        DIELECTRIC k + (1 - k) b      as a mirror, head on.
    Setting these equal to what the file says gives a quadratic in k, and then b.
    """
    mirrored = specular[..., :3]
    mirror = _brightest(mirrored)
    painted = diffuse[..., :3] * ((1 - mirror) / (1 - DIELECTRIC))  # k b
    paint = _brightest(painted)
    total = mirror + paint
    root = np.sqrt(np.maximum(total**2 - 4 * DIELECTRIC * paint, 0))
    dielectric = np.where(mirror > DIELECTRIC, 2 * paint / np.maximum(total + root, 1e-9), 1)
    base = painted + np.maximum(mirrored - DIELECTRIC * dielectric, 0)
    ones = np.ones_like(dielectric)
    finish = np.concatenate([ones, 1 - specular[..., 3:], 1 - dielectric, ones], axis=-1)
    return np.concatenate([base, diffuse[..., 3:]], axis=-1).clip(0, 1), finish.clip(0, 1)


def _brightest(colors: Any) -> Any:
    return np.maximum(np.maximum(colors[..., :1], colors[..., 1:2]), colors[..., 2:])


def _averaged(value: Textured) -> Textured:
    mean = _decoded(_texels(value.stage, 64, 64)).mean(axis=(0, 1))
    return Textured(tuple(mean * value.factor), None)


def _texels(stage: TextureStage | None, height: int, width: int) -> Pixels:
    if stage is None:
        return np.broadcast_to(np.uint8(255), (height, width, 4))
    texture = picture_of(stage)
    if texture.image.shape[:2] == (height, width):
        return texture.image
    # Each channel is resized alone. Pillow would take glossiness for opacity, and weight the colours by it.
    method = Image.Resampling.BILINEAR if texture.smooth else Image.Resampling.NEAREST
    channels = Image.fromarray(texture.image).split()
    return np.dstack([np.asarray(channel.resize((width, height), method)) for channel in channels])


def _decoded(texels: Pixels) -> Any:
    values = _LINEAR[texels]
    values[..., 3] = texels[..., 3] / 255
    return values


@cache
def _srgb_bytes() -> Pixels:
    """A table of the sRGB byte for each of 65,536 steps of linear light."""
    return np.rint(255 * to_srgb(np.linspace(0, 1, 65536))).astype(np.uint8)
