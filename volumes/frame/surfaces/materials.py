"""A scene's materials as a table, so that objects of different colours can be drawn by one call."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from attrs import fields

from volumes.casting.opacity import hole_alpha
from volumes.gl.device import Device
from volumes.gl.textures import BufferTexture
from volumes.scene.materials import Material, maps_of, metallic_roughness
from volumes.scene.textures import GeneratedCubeMap

# What a shader may read of a material, and the GLSL type. Each takes one texel of the table.
PROPERTIES = {
    "material_color": "vec4",
    "material_specular": "vec3",
    "material_shininess": "float",
    "material_metallic": "float",
    "material_roughness": "float",
    "material_emissive": "vec3",
    "material_ambient": "float",
    "material_transmission": "vec3",
    "alpha_cutoff": "float",
    "normal_scale": "float",
    "occlusion_strength": "float",
}
_ALL_FIELDS = attrgetter(*(field.name for field in fields(Material)))


class MaterialTable:
    """Materials whose `variants` are equal share a shader and its textures."""

    def __init__(self, device: Device, materials: Sequence[Material]) -> None:
        self._device = device
        self.values = [_values(material) for material in materials]
        self.variants = [_variant(material) for material in materials]
        self.double_sided = np.array([material.double_sided for material in materials], bool)
        self.mirrors = [number for number, material in enumerate(materials) if is_mirror(material)]
        self.reflects_environment = any(map(metallic_roughness, materials))

    @cached_property
    def texture(self) -> BufferTexture:
        rows = np.zeros((len(self.values), len(PROPERTIES), 4))
        for index, name in enumerate(PROPERTIES):
            column = np.reshape([values[name] for values in self.values], (len(rows), -1))
            rows[:, index, : column.shape[1]] = column
        return BufferTexture(self._device, rows)


def material_table(device: Device, key: Hashable, materials: Sequence[Material]) -> MaterialTable:
    # A stage may be given another texture in place.
    stamp = list(map(_ALL_FIELDS, materials)), [is_mirror(m) for m in materials if m.textures]
    return device.keep(("materials", key), lambda: MaterialTable(device, materials), stamp=stamp)


def is_mirror(material: Material) -> bool:
    return any(isinstance(stage.texture, GeneratedCubeMap) for stage in material.textures)


def _values(material: Material) -> dict[str, Any]:
    metallic, roughness = metallic_roughness(material) or (0, 1)
    return {
        "material_color": (*material.color, material.alpha),
        "material_specular": material.specular,
        "material_shininess": material.shininess,
        "material_metallic": metallic,
        "material_roughness": roughness,
        "material_emissive": material.emissive,
        "material_ambient": material.ambient,
        "material_transmission": material.transmission or (0, 0, 0),
        "alpha_cutoff": hole_alpha(material),
        "normal_scale": material.normal_scale,
        "occlusion_strength": material.occlusion_strength,
    }


def _variant(material: Material) -> Hashable:
    switches = material.alpha_cutoff, material.translucent, material.transmission, material.unlit
    model = "metallic-roughness" if metallic_roughness(material) else any(material.specular)
    return material.textures, *maps_of(material).items(), is_mirror(material), model, *map(bool, switches)
