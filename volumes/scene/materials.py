"""How a surface answers light, and the material of a mesh that is given none."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from attrs import converters, define, field
from attrs.validators import optional
from trimesh import Trimesh
from trimesh.visual.material import PBRMaterial, SimpleMaterial

from volumes.arguments import (
    COLOR,
    FRACTION,
    FRACTIONS,
    NOT_NEGATIVE,
    Converted,
    TripleField,
    requiring,
    triple,
)
from volumes.arrays import Floats, VectorLike
from volumes.errors import InputError
from volumes.scene.textures import CubeMap, GeneratedCubeMap, Texture, TextureStage

Color: TypeAlias = tuple[float, float, float]
_Layer: TypeAlias = Texture | CubeMap | GeneratedCubeMap | TextureStage
_MapField: TypeAlias = Converted[TextureStage | None, Texture | TextureStage | None]

WHITE = (1.0, 1.0, 1.0)
DEFAULT_COLOR = (0.17, 0.46, 0.42)  # for a mesh with no colours of its own
DIELECTRIC = 0.04  # the share of light that glTF's non-metals mirror, head on
MAPS = "normal", "emissive", "occlusion", "metallic_roughness"  # a material has a `..._texture` for each


def _stages(textures: Iterable[_Layer]) -> tuple[TextureStage, ...]:
    if not isinstance(textures, Iterable):
        raise InputError(f"Material textures must be a list, not one {type(textures).__name__}")
    return tuple(t if isinstance(t, TextureStage) else TextureStage(t) for t in textures)


def _map(texture: Texture | TextureStage | None) -> TextureStage | None:
    return TextureStage(texture) if isinstance(texture, Texture) else texture


# Black. It is a new tuple, so `is` tells it from a black that the caller gives.
_NOT_GIVEN: Any = tuple(0 for _ in "rgb")


def _glow(color: VectorLike) -> Any:
    return color if color is _NOT_GIVEN else triple(color)


_MAP = requiring(
    lambda value: isinstance(value, TextureStage) and isinstance(value.texture, Texture),
    "a Texture, or a TextureStage that holds one",
)
_FINITE = requiring(math.isfinite, "a finite number")


@define(eq=False)
class Material:
    """How a surface is shaded, from both sides. Colours are linear RGB.

    By default the model is Blinn-Phong's: the highlight has the colour `specular` and the exponent
    `shininess`. Giving `metallic`, `roughness` or their texture selects glTF's model instead, which also
    reflects the environment. Of those two, one that is left out is 0 and 0.5, or 1 under the texture.

    `emissive` is the surface's own glow, and `ambient` the share of ambient light that it reflects.

    The four *maps* are as in glTF. Each is a `Texture`, or a `TextureStage` that places one.
    `normal_texture` tilts the shading normal: red is to the right in the picture, green is up, and
    `normal_scale` multiplies both. `emissive_texture` multiplies `emissive`, which is then white by default.
    The red of `occlusion_texture` dims ambient light, as far as `occlusion_strength` says. The blue of
    `metallic_roughness_texture` multiplies `metallic`, and its green `roughness`. No map changes a shadow.

    Vertex colours multiply `color`, and then each of `textures` combines with it in turn. Where the
    resulting alpha is under `alpha_cutoff` there is a hole. A `translucent` surface is blended by its alpha
    over what lies behind, and its shadow lets 1 - alpha of the light through. An `unlit` one shows its colour
    whatever the lights.

    `transmission` makes it coloured glass: it is the share of red, green and blue that one crossing of the
    surface lets through, both to the camera and into its shadow. Vertex colours and textures tint it, but
    `color` does not.

    Unless it is `double_sided`, the camera does not see the backs of its faces; they still cast shadows.
    """

    color: TripleField = field(default=(0.8, 0.8, 0.8), converter=triple, validator=COLOR)
    specular: TripleField = field(default=(0, 0, 0), kw_only=True, converter=triple, validator=COLOR)
    shininess: float = field(default=32, kw_only=True, validator=NOT_NEGATIVE)
    metallic: float | None = field(default=None, kw_only=True, validator=FRACTION)
    roughness: float | None = field(default=None, kw_only=True, validator=FRACTION)
    metallic_roughness_texture: _MapField = field(default=None, kw_only=True, converter=_map, validator=_MAP)
    normal_texture: _MapField = field(default=None, kw_only=True, converter=_map, validator=_MAP)
    normal_scale: float = field(default=1, kw_only=True, validator=_FINITE)
    occlusion_texture: _MapField = field(default=None, kw_only=True, converter=_map, validator=_MAP)
    occlusion_strength: float = field(default=1, kw_only=True, validator=FRACTION)
    emissive_texture: _MapField = field(default=None, kw_only=True, converter=_map, validator=_MAP)
    emissive: TripleField = field(default=_NOT_GIVEN, kw_only=True, converter=_glow, validator=COLOR)
    ambient: float = field(default=1, kw_only=True, validator=FRACTION)
    textures: Converted[tuple[TextureStage, ...], Iterable[_Layer]] = field(
        default=(), kw_only=True, converter=_stages
    )
    alpha: float = field(default=1, kw_only=True, validator=FRACTION)
    alpha_cutoff: float | None = field(default=None, kw_only=True, validator=optional(FRACTION))
    translucent: bool = field(default=False, kw_only=True)
    transmission: Converted[Color | None, VectorLike | None] = field(
        default=None, kw_only=True, converter=converters.optional(triple), validator=optional(FRACTIONS)
    )
    unlit: bool = field(default=False, kw_only=True)
    double_sided: bool = field(default=True, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.emissive is _NOT_GIVEN:
            self.emissive = WHITE if self.emissive_texture else (0.0, 0.0, 0.0)


def maps_of(material: Material) -> dict[str, TextureStage]:
    """The maps that it has, by their names in `MAPS`."""
    return {name: stage for name in MAPS if (stage := getattr(material, f"{name}_texture"))}


def metallic_roughness(material: Material) -> tuple[float, float] | None:
    """The two factors of glTF's model, or None for a Blinn-Phong material."""
    metallic, roughness, mapped = material.metallic, material.roughness, material.metallic_roughness_texture
    if metallic is None and roughness is None and mapped is None:
        return None
    usual = (1, 1) if mapped else (0, 0.5)
    return usual[0] if metallic is None else metallic, usual[1] if roughness is None else roughness


def to_linear(srgb: Any) -> Floats:
    values = np.clip(np.asarray(srgb, dtype=float), 0, 1)
    return np.asarray(np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4))


def to_srgb(linear: Any) -> Floats:
    values = np.clip(np.asarray(linear, dtype=float), 0, 1)
    return np.asarray(np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055))


_PAINTED, _BARE = Material(WHITE), Material(DEFAULT_COLOR)  # shared, so that a frame has few materials


def material_of(mesh: Trimesh) -> Material:
    """The material that `mesh.visual` describes: white where vertex or face colours will multiply it."""
    visual = mesh.visual
    if visual.kind in ("vertex", "face"):
        return _PAINTED
    source = getattr(visual, "material", None)
    if isinstance(source, PBRMaterial):
        return _from_pbr(source)
    if isinstance(source, SimpleMaterial):
        return _from_simple(source)
    return _BARE


def _texture(image: Any) -> Texture | None:
    return None if image is None else Texture(image)


def _from_pbr(source: PBRMaterial) -> Material:
    def setting(name: str, default: Any) -> Any:
        return default if getattr(source, name) is None else getattr(source, name)

    *color, alpha = np.divide(setting("baseColorFactor", [255] * 4), 255)
    mode = setting("alphaMode", "OPAQUE")
    return Material(
        color,
        metallic=float(np.clip(setting("metallicFactor", 1), 0, 1)),
        roughness=float(np.clip(setting("roughnessFactor", 1), 0, 1)),
        metallic_roughness_texture=_texture(source.metallicRoughnessTexture),
        normal_texture=_texture(source.normalTexture),
        occlusion_texture=_texture(source.occlusionTexture),
        emissive_texture=_texture(source.emissiveTexture),
        emissive=setting("emissiveFactor", (0, 0, 0)),
        textures=[] if source.baseColorTexture is None else [Texture(source.baseColorTexture)],
        alpha=1 if mode == "OPAQUE" else alpha,
        alpha_cutoff=min(setting("alphaCutoff", 0.5), 1) if mode == "MASK" else None,
        translucent=mode == "BLEND",
    )


def _from_simple(source: SimpleMaterial) -> Material:
    alpha = source.diffuse[3] / 255
    return Material(
        # Under a picture, trimesh's diffuse colour is most often its default grey.
        WHITE if source.image is not None else to_linear(source.diffuse[:3] / 255),
        specular=to_linear(source.specular[:3] / 255) if source.glossiness > 1 else (0, 0, 0),
        shininess=max(source.glossiness, 1),
        textures=[] if source.image is None else [Texture(source.image)],
        alpha=alpha,
        translucent=bool(alpha < 1),
    )
