"""A file's materials, with their textures."""

import math
from functools import cache

import numpy as np

from volumes import limits
from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.files import naming, warn
from volumes.formats.gltf.document import Document, Json, extension
from volumes.formats.gltf.glossiness import Textured, as_metallic
from volumes.formats.pictures import load_image, sampled
from volumes.scene.materials import DIELECTRIC, Material
from volumes.scene.textures import Texture, TextureStage, picture_of

_WRAPS, _NEAREST = {33071: "clamp", 33648: "mirror"}, 9728
_RED, _GREEN, _BLUE = range(3)
_FLIP = np.array([[1.0, 0, 0, 0], [0, -1, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]])  # between our v and glTF's


class MaterialReader:
    """Reads each material, texture and picture once, when it is first used."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.material = cache(self._read_material)
        self._surface = cache(self._read_surface)
        self._as_metallic = cache(self._convert_to_metallic)
        self._placed = cache(self._place)  # materials that share their stages can be drawn together
        self._texture = cache(self._read_texture)
        self._picture = cache(self._read_picture)

    def thickness(self, index: int) -> float:
        """The thickness of solid glass, in the units of its mesh. It is 0 for a thin wall."""
        volume = extension(self._document.item("materials", index), "KHR_materials_volume") or {}
        return max(float(volume.get("thicknessFactor", 0)), 0)

    def _read_material(self, index: int, scale: float) -> Material:
        """`scale` takes the units of the mesh to those of the world."""
        source = self._document.item("materials", index)
        base, finish = self._surface(index)
        *color, alpha = base.factor
        _, roughness, metallic, _ = finish.factor
        glow = (extension(source, "KHR_materials_emissive_strength") or {}).get("emissiveStrength", 1)
        emissive_texture = self._stage(source.get("emissiveTexture"))
        if "emissiveTexture" in source and emissive_texture is None:
            glow = 0  # without its texture, the factor would make the whole surface glow
        normal, occlusion = source.get("normalTexture", {}), source.get("occlusionTexture", {})
        mode = source.get("alphaMode", "OPAQUE")
        share = self._glass_share(source, finish)
        thickness = self.thickness(index) * scale if share else 0
        if thickness:
            self._document.skipped.append("the refraction of solid glass")
        # The renderer multiplies in the texture and the vertex colours, and applies alpha.
        transmission = share * (1 - DIELECTRIC) * np.array(color) * self._attenuation(source, thickness)
        return Material(
            color,
            metallic=metallic,
            roughness=roughness,
            metallic_roughness_texture=finish.stage,
            normal_texture=self._stage(normal),
            normal_scale=normal.get("scale", 1),
            occlusion_texture=self._stage(occlusion),
            occlusion_strength=_fractions(occlusion.get("strength", 1))[0],
            emissive_texture=emissive_texture,
            emissive=np.multiply(source.get("emissiveFactor", (0, 0, 0)), glow),
            textures=[base.stage] if base.stage else [],
            alpha=1 if mode == "OPAQUE" else alpha,
            alpha_cutoff=min(source.get("alphaCutoff", 0.5), 1) if mode == "MASK" else None,
            translucent=mode == "BLEND",
            unlit=extension(source, "KHR_materials_unlit") is not None,
            transmission=transmission if share else None,
            # The camera must cross both walls of solid glass, as the light does.
            double_sided=source.get("doubleSided", False) or thickness > 0,
        )

    def _read_surface(self, index: int) -> tuple[Textured, Textured]:
        """The base colour, and (1, roughness, metallic, 1), which is how their texture holds those two."""
        source = self._document.item("materials", index)
        if (glossy := extension(source, "KHR_materials_pbrSpecularGlossiness")) is not None:
            diffuse = _fractions(*glossy.get("diffuseFactor", (1, 1, 1, 1)))
            specular = _fractions(*glossy.get("specularFactor", (1, 1, 1)), glossy.get("glossinessFactor", 1))
            return self._as_metallic(
                Textured(diffuse, self._stage(glossy.get("diffuseTexture"))),
                Textured(specular, self._stage(glossy.get("specularGlossinessTexture"))),
            )
        metal = source.get("pbrMetallicRoughness", {})
        color = _fractions(*metal.get("baseColorFactor", (1, 1, 1, 1)))
        finish = _fractions(1, metal.get("roughnessFactor", 1), metal.get("metallicFactor", 1), 1)
        stage = self._stage(metal.get("metallicRoughnessTexture"))
        if "metallicRoughnessTexture" in metal and stage is None:
            finish = 1, 0.6 * finish[1], 0, 1  # the factors alone would make it all dull metal
        return Textured(color, self._stage(metal.get("baseColorTexture"))), Textured(finish, stage)

    def _convert_to_metallic(self, diffuse: Textured, specular: Textured) -> tuple[Textured, Textured]:
        converted = as_metallic(diffuse, specular)
        made = {each.stage for each in converted} - {diffuse.stage}
        self._document.spend(sum(picture_of(stage).image.nbytes for stage in made if stage))
        return converted

    def _glass_share(self, source: Json, finish: Textured) -> float:
        """How much of the surface is glass, by KHR_materials_transmission. Metal is not."""
        glass = extension(source, "KHR_materials_transmission") or {}
        (share,) = _fractions(glass.get("transmissionFactor", 0))
        if not share:
            return 0
        metallic = finish.factor[_BLUE] * _average(finish.stage, _BLUE)
        return share * (1 - metallic) * _average(self._stage(glass.get("transmissionTexture")), _RED)

    def _attenuation(self, source: Json, thickness: float) -> Floats:
        """What KHR_materials_volume lets through at one wall. A solid has two, so each takes half."""
        volume = extension(source, "KHR_materials_volume")
        if not thickness or not volume.get("attenuationDistance"):
            return np.ones(3)
        depth = thickness / 2 * _average(self._stage(volume.get("thicknessTexture")), _GREEN)
        color = np.clip(volume.get("attenuationColor", (1.0, 1.0, 1.0)), 0, 1)
        return np.asarray(color ** (depth / volume["attenuationDistance"]))

    def _stage(self, reference: Json | None) -> TextureStage | None:
        if not reference:
            return None
        placing = extension(reference, "KHR_texture_transform") or {}
        layer = placing.get("texCoord", reference.get("texCoord", 0))
        if layer not in range(limits.UV_SETS):
            self._document.skipped.append(f"textures on TEXCOORD_{layer}")
            return None
        transform = _FLIP @ _uv_transform(placing) @ _FLIP
        return self._placed(reference["index"], layer, tuple(transform.flat))

    def _place(self, index: int, layer: int, transform: tuple[float, ...]) -> TextureStage | None:
        if (texture := self._texture(index)) is None:
            return None
        return TextureStage(texture, coordinates=layer, transform=np.reshape(transform, (4, 4)))

    def _read_texture(self, index: int) -> Texture | None:
        entry = self._document.item("textures", index)
        source = (extension(entry, "EXT_texture_webp") or entry).get("source")
        sampler = self._document.item("samplers", entry["sampler"]) if "sampler" in entry else {}
        picture = None if source is None else self._picture(source)
        if picture is None:
            return None
        wraps = [_WRAPS.get(sampler.get(key, 0), "repeat") for key in ("wrapS", "wrapT")]
        texture = sampled(picture, wraps, smooth=sampler.get("magFilter") != _NEAREST)
        self._document.spend(0 if texture is picture else picture.image.nbytes)
        return texture

    def _read_picture(self, index: int) -> Texture | None:
        document, image = self._document, self._document.item("images", index)
        try:
            with naming(f"image {index}"):
                if not image:
                    raise InputError("it has no uri and no bufferView")
                data = document.fetch(image["uri"]) if "uri" in image else document.view(image["bufferView"])
                picture = load_image(bytes(data))
        except InputError as error:
            warn(f"skipped a texture: {error}")
            return None
        document.spend(4 * picture.width * picture.height)
        return Texture(picture)


def _fractions(*values: float) -> tuple[float, ...]:
    return tuple(min(max(value, 0.0), 1.0) for value in values)


def _average(stage: TextureStage | None, channel: int) -> float:
    return 1 if stage is None else float(picture_of(stage).image[..., channel].mean()) / 255


def _uv_transform(placing: Json) -> Floats:
    angle = placing.get("rotation", 0)
    matrix = np.eye(4)
    matrix[:2, :2] = [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    matrix[:2, :2] *= placing.get("scale", (1, 1))
    matrix[:2, 3] = placing.get("offset", (0, 0))
    return matrix
