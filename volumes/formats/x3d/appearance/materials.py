"""Appearances as materials."""

from typing import Any

import numpy as np

from volumes.formats.x3d.appearance.texture_stages import Stages
from volumes.formats.x3d.parsing.nodes import Node
from volumes.scene.materials import WHITE, Material, highlight, to_linear, to_srgb
from volumes.scene.textures import Texture, TextureStage


class Materials:
    """With `srgb`, the scene sums linear light; without, display values. Colours are brought to match."""

    def __init__(self, stages: Stages, *, srgb: bool) -> None:
        self._stages = stages
        self._srgb = srgb
        self._alpha_uses: dict[Texture, str] = {}

    def from_display(self, color: Any) -> Any:
        return to_linear(color) if self._srgb else color

    def from_linear(self, color: Any) -> Any:
        return color if self._srgb else to_srgb(color)

    def of(self, appearance: Node | None, geometry: Node, *, colored: bool) -> Material:
        """The colours of a `colored` mesh take the place of the material's main colour."""
        material = self._shading(appearance["material"] if appearance else None)
        if colored:
            material.color = WHITE
        if appearance:
            material.textures = tuple(self._stages.of(appearance, geometry))
        mode = appearance["alphaMode"].upper() if appearance else "AUTO"
        cutoff = appearance["alphaCutoff"] if appearance else 0.5
        if mode not in ("OPAQUE", "MASK", "BLEND"):
            mode = self._automatic_alpha(material, geometry)
        material.alpha = 1 if mode == "OPAQUE" else material.alpha
        material.alpha_cutoff = cutoff if mode == "MASK" else None
        material.translucent = mode == "BLEND"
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
                **highlight(node["baseColor"], node["metallic"], node["roughness"]),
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
            self._alpha_uses[stage.texture] = _alpha_use(stage.texture)
        return self._alpha_uses[stage.texture]


def _alpha_use(texture: Texture) -> str:
    """The alpha mode that suits a texture: MASK if nearly every texel is fully clear or fully opaque."""
    alpha = texture.image[..., 3]
    if alpha.min() == 255:
        return "OPAQUE"
    return "BLEND" if np.mean((alpha > 8) & (alpha < 247)) > 0.1 else "MASK"
