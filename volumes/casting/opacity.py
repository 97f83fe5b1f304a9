"""How much light one crossing of a surface lets through, and whether that is the same all over it.

The surface's colour starts as white with the material's alpha. Its vertex or face colours multiply that, and
then each texture combines with it. The alpha makes holes and blends, and the colour tints the `transmission`.
"""

from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from attrs import astuple
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Floats, Pixels
from volumes.casting.texturing import Rgba, combined, combiner_of, decoded
from volumes.compiling import inlined
from volumes.errors import InputError
from volumes.geometry.vectors import Vector
from volumes.scene.materials import Material
from volumes.scene.textures import Texture, TextureStage

DARKEST = 1e-6  # a transmittance of 0 has no logarithm
_WHITE_RGBA = np.full((1, 4), 255, np.uint8)
_DECODED = {srgb: decoded(np.arange(256), srgb).tolist() for srgb in (False, True)}  # by byte
_EXTREMES: WeakKeyDictionary[Texture, Pixels] = WeakKeyDictionary()


class Opacity(NamedTuple):
    """How a whole surface treats light."""

    transmittance: Vector  # the share of red, green and blue that gets through; for a pattern, the least
    patterned: bool  # whether that differs from place to place
    stops_light: bool  # whether some part of it is opaque


class Filter(NamedTuple):
    """What a material makes of a colour and its alpha."""

    hole: float  # where alpha is less than this, there is no surface
    blended: bool
    transmission: Vector


def lets_light_through(material: Material) -> bool:
    return bool(material.translucent or material.transmission)


def hole_alpha(material: Material) -> float:
    """Where alpha is less than this, there is a hole."""
    return material.alpha_cutoff or material.translucent / 255


def filter_of(material: Material) -> Filter:
    return Filter(hole_alpha(material), bool(material.translucent), material.transmission or (0.0, 0.0, 0.0))


@inlined
def let_through(surface: Filter, color: Rgba) -> Vector:
    """The share of red, green and blue that gets through the surface, where it has this colour."""
    covered = 0.0 if color[3] < surface.hole else color[3] if surface.blended else 1.0
    red, green, blue = surface.transmission
    return (
        1 - covered + covered * red * color[0],
        1 - covered + covered * green * color[1],
        1 - covered + covered * blue * color[2],
    )


def opacity_of(material: Material, colors: Pixels, srgb: bool = True) -> Opacity:
    """`colors` are the `extremes` of the mesh's own. Each is tried with the extremes of each texture."""
    stages, surface, shares = stages_in_shadow(material), filter_of(material), set()
    for own, *texels in product(colors, *(_extremes_of(texture) for _, texture in stages)):
        color = diffuse = _rgba(own, srgb, material.alpha)
        for (stage, _), texel in zip(stages, texels, strict=True):
            color = combined(combiner_of(stage, material), _rgba(texel, srgb), color, diffuse)
        shares.add(let_through(surface, color))
    least = min(shares, key=sum)
    # Stained glass may be black in places, but it is still glass.
    stops_light = not any(least) and not (len(shares) > 1 and any(surface.transmission))
    return Opacity(least, len(shares) > 1, stops_light)


def stages_in_shadow(material: Material) -> list[tuple[TextureStage, Texture]]:
    """The texture stages that are fixed to the mesh. Reflections and noise play no part in a shadow."""
    return [
        (stage, stage.texture)
        for stage in material.textures
        if isinstance(stage.texture, Texture) and stage.coordinates in (None, *range(limits.UV_SETS), "coord")
    ]


def is_placed_by_vertices(material: Material) -> bool:
    """Whether the mesh's own vertices, as posed, are the coordinates of some texture."""
    return any(stage.coordinates == "coord" for stage in material.textures)


def extremes(colors: Pixels) -> Pixels:
    """Bounds on (..., 4) RGBA bytes: the darkest with the most alpha, and the lightest with the least."""
    channels = np.moveaxis(colors, -1, 0)
    ends = np.array([(channel.min(), channel.max()) for channel in channels])
    ends[3] = ends[3, ::-1]
    return np.unique(ends.T, axis=0)


def corner_colors(mesh: Trimesh) -> Pixels:
    """(faces, 3, 4): the vertex or face colours at each corner, or else white."""
    visual, colors = mesh.visual, _WHITE_RGBA
    if visual.kind == "vertex":
        colors = visual.vertex_colors[mesh.faces]
    elif visual.kind == "face":
        colors = visual.face_colors[:, None]
    return np.broadcast_to(colors, (len(mesh.faces), 3, 4))


def color_extremes(mesh: Trimesh) -> Pixels:
    return extremes(corner_colors(mesh)) if mesh.visual.kind in ("vertex", "face") else _WHITE_RGBA


def _extremes_of(texture: Texture) -> Pixels:
    if texture not in _EXTREMES:
        _EXTREMES[texture] = extremes(texture.image)
    return _EXTREMES[texture]


def _rgba(color: Pixels, srgb: bool, alpha: float = 1) -> Rgba:
    red, green, blue, own_alpha = color.tolist()
    light = _DECODED[srgb]
    return light[red], light[green], light[blue], alpha * own_alpha / 255


def opacity_stamp(material: Material) -> object:
    """Equal for as long as the material lets the same light through."""
    values = (value for stage in material.textures for value in astuple(stage, recurse=False))
    stages = [value.tobytes() if isinstance(value, np.ndarray) else value for value in values]
    return material.alpha, filter_of(material), stages, material.specular


def uv_set(mesh: Trimesh, index: int) -> Floats | None:
    uv = mesh.vertex_attributes.get(f"uv{index}", None if index else getattr(mesh.visual, "uv", None))
    if uv is None or len(uv) != len(mesh.vertices):
        return None
    if np.shape(uv)[1:] not in ((2,), (3,), (4,)):
        raise InputError(f"a mesh's uv{index} must have 2 to 4 columns, not the shape {np.shape(uv)}")
    return np.asarray(uv)
