"""A shape's textures as stages: each paired with its coordinates, its transform and its mode."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from volumes import limits
from volumes.formats.x3d.appearance.textures import Textures
from volumes.formats.x3d.geometry.meshes import channels, uv_sets
from volumes.formats.x3d.parsing.nodes import Node, Omissions
from volumes.formats.x3d.transforms import texture_matrix
from volumes.scene.textures import GENERATORS, MODES, Texture, TextureStage

# Since X3D 4 a material may hold its own texture, which wins over that of the Appearance.
_MAIN_TEXTURES = ("diffuseTexture", "baseTexture", "emissiveTexture")


class Stages:
    def __init__(self, textures: Textures, omissions: Omissions) -> None:
        self._textures, self._omissions = textures, omissions

    def of(self, appearance: Node, geometry: Node) -> list[TextureStage]:
        material = appearance["material"]
        slot = next((name for name in _MAIN_TEXTURES if material and material.get(name)), None)
        main = material[slot] if slot else appearance["texture"]
        mapping = material[f"{slot}Mapping"] if slot else ""
        coordinates = _named(channels(geometry, "texCoord"), mapping)
        transforms = _named(channels(appearance, "textureTransform"), mapping)
        layered = main is not None and main.kind == "MultiTexture"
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
