"""Appearances as materials."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from volumes import limits
from volumes.formats.pictures import alpha_use
from volumes.formats.x3d.appearance.textures import TextureReader
from volumes.formats.x3d.geometry.meshes import channels, uv_sets
from volumes.formats.x3d.parsing.nodes import Node, Omissions
from volumes.formats.x3d.transforms import texture_matrix
from volumes.scene.materials import WHITE, Material, to_linear, to_srgb
from volumes.scene.textures import GENERATORS, MODES, Texture, TextureStage

# Since X3D 4 a material may hold its own texture, which wins over that of the Appearance.
_MAIN_TEXTURES = {"PhysicalMaterial": "baseTexture", "UnlitMaterial": "emissiveTexture"}
_MAPS = {
    "normalTexture": "normal_texture",
    "occlusionTexture": "occlusion_texture",
    "emissiveTexture": "emissive_texture",
    "metallicRoughnessTexture": "metallic_roughness_texture",
}


class MaterialReader:
    """With `srgb`, the scene sums linear light; without, display values. Colours are brought to match.

    `gain` is the factor on the scene's lights. It is meant for physical materials, so classic ones undo it.
    """

    def __init__(self, textures: TextureReader, omissions: Omissions, *, srgb: bool, gain: float = 1) -> None:
        self._textures, self._omissions = textures, omissions
        self._srgb, self._gain = srgb, gain
        self._alpha_uses: dict[Texture, str] = {}

    def from_display(self, color: Any) -> Any:
        return to_linear(color) if self._srgb else color

    def from_linear(self, color: Any) -> Any:
        return color if self._srgb else to_srgb(color)

    def of(self, appearance: Node | None, geometry: Node, *, colored: bool, both_sides: bool) -> Material:
        """The colours of a `colored` mesh take the place of the material's main colour.

        `both_sides` is for a billboard, whose back a browser never shows, but another camera may see.
        """
        material = self._shading(appearance["material"] if appearance else None)
        if colored:
            material.color = WHITE
        if appearance and self._gain != 1 and not material.unlit and material.metallic is None:
            material.color = np.divide(material.color, self._gain)
            material.specular = np.divide(material.specular, self._gain)
            material.ambient = self._gain * appearance["material"]["ambientIntensity"]
        if appearance:
            material.textures = tuple(self._stages(appearance, geometry))
        if appearance and not material.unlit:
            self._add_maps(material, appearance, geometry)
        mode = appearance["alphaMode"].upper() if appearance else "AUTO"
        cutoff = appearance["alphaCutoff"] if appearance else 0.5
        if mode not in ("OPAQUE", "MASK", "BLEND"):
            mode = self._automatic_alpha(material, geometry)
        material.alpha = 1 if mode == "OPAQUE" else material.alpha
        material.alpha_cutoff = cutoff if mode == "MASK" else None
        material.translucent = mode == "BLEND"
        material.double_sided = both_sides or not geometry["solid"]
        return material

    def _shading(self, node: Node | None) -> Material:
        if node is None:
            return Material(WHITE, unlit=True)
        alpha = 1 - node["transparency"]
        if node.kind == "UnlitMaterial":
            return Material(self.from_display(node["emissiveColor"]), alpha=alpha, unlit=True)
        if node.kind == "PhysicalMaterial":
            return Material(
                self.from_linear(node["baseColor"]),
                metallic=node["metallic"],
                roughness=node["roughness"],
                emissive=self.from_linear(node["emissiveColor"]),
                alpha=alpha,
            )
        return Material(
            self.from_display(node["diffuseColor"]),
            specular=self.from_display(node["specularColor"]),
            shininess=128 * node["shininess"],
            emissive=self.from_display(node["emissiveColor"]),
            ambient=1 if self._srgb else node["ambientIntensity"],  # a staged file is lit like any mesh
            alpha=alpha,
        )

    def _automatic_alpha(self, material: Material, geometry: Node) -> str:
        colors = geometry.get("color")
        uses = {self._stage_alpha(stage) for stage in material.textures}
        if material.alpha < 1 or "BLEND" in uses or (colors and (colors["color"][:, 3:] < 1).any()):
            return "BLEND"
        return "MASK" if "MASK" in uses else "OPAQUE"

    def _stage_alpha(self, stage: TextureStage) -> str:
        mode = stage.alpha_mode or stage.mode
        if mode == "subtract" or (stage.source == "factor" and stage.factor[3] < 1):
            return "BLEND"
        # The blend modes use a texture's alpha to mix colours, not as opacity.
        if not isinstance(stage.texture, Texture) or mode == "off" or mode.startswith("blend"):
            return "OPAQUE"
        if stage.texture not in self._alpha_uses:
            self._alpha_uses[stage.texture] = alpha_use(stage.texture.image[..., 3])
        return self._alpha_uses[stage.texture]

    def _stages(self, appearance: Node, geometry: Node) -> list[TextureStage]:
        """The textures of a shape, each paired with its coordinates, its transform and its mode."""
        material = appearance["material"]
        slot = _MAIN_TEXTURES.get(material.kind, "diffuseTexture") if material else ""
        if slot and material[slot]:
            return self._paired(material[slot], material[f"{slot}Mapping"], appearance, geometry)
        return self._paired(appearance["texture"], "", appearance, geometry)

    def _add_maps(self, material: Material, appearance: Node, geometry: Node) -> None:
        node = appearance["material"]
        material.normal_scale, material.occlusion_strength = node["normalScale"], node["occlusionStrength"]
        for slot, name in _MAPS.items():
            if slot in node and self._textures.only(Texture, node, slot) is not None:
                (stage,) = self._paired(node[slot], node[f"{slot}Mapping"], appearance, geometry)
                setattr(material, name, stage)

    def _paired(
        self, main: Node | None, mapping: str, appearance: Node, geometry: Node
    ) -> list[TextureStage]:
        if main is None:
            return []
        coordinates = _named(channels(geometry, "texCoord"), mapping)
        transforms = _named(channels(appearance, "textureTransform"), mapping)
        layered = main.kind == "MultiTexture"
        nodes = main["texture"] if layered else [main]
        limits.check(len(nodes), limits.TEXTURE_STAGES, "textures in one MultiTexture")

        stages = []
        for index, node in enumerate(nodes):
            texture = self._textures.of(node)
            if texture is None:
                continue
            options = self._combination(main, index) if layered else {}
            if coordinates:  # the last set also serves any stages beyond it
                chosen = coordinates[min(index, len(coordinates) - 1)]
                options |= self._coordinates(chosen, geometry, flat=isinstance(texture, Texture))
            if index < len(transforms) and "mapping" in transforms[index]:
                options["transform"] = texture_matrix(transforms[index])
            stages.append(TextureStage(texture, **options))
        return stages

    def _coordinates(self, node: Node, geometry: Node, *, flat: bool) -> dict[str, Any]:
        if node.kind == "TextureCoordinateGenerator":
            return {
                "coordinates": self._word(node, "mode", node["mode"], GENERATORS),
                "parameters": node["parameter"],
            }
        sets = uv_sets(geometry)
        # A cube map needs 3D texture coordinates.
        usable = node in sets and (flat or node.kind == "TextureCoordinate3D")
        return {"coordinates": sets.index(node)} if usable else {}

    def _combination(self, multi: Node, index: int) -> dict[str, Any]:
        def entry(field: str) -> str:
            return str(multi[field][index]) if index < len(multi[field]) else ""

        color, alpha, *_ = *re.split("[,/]", entry("mode")), ""  # "REPLACE / ADD" sets the two apart
        return {
            "mode": self._word(multi, "mode", color, MODES) or "modulate",
            "alpha_mode": self._word(multi, "mode", alpha, MODES),
            "source": self._word(multi, "source", entry("source"), ("diffuse", "specular", "factor"))
            or "previous",
            "function": self._word(multi, "function", entry("function"), ("complement", "alphareplicate")),
            "factor": (*multi["color"], multi["alpha"]),
        }

    def _word(self, node: Node, field: str, written: str, choices: Collection[str]) -> str | None:
        word = written.strip().lower()
        if word and word not in choices:
            self._omissions.skip(f"{node.kind}.{field} {written.strip()}")
        return word if word in choices else None


def _named(nodes: Sequence[Node], mapping: str) -> Sequence[Node]:
    return [node for node in nodes if mapping and node.get("mapping") == mapping] or nodes
