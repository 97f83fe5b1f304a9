"""Any file as one mesh."""

from typing import Any

import numpy as np
from PIL import Image
from trimesh import Trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from volumes.arrays import Floats
from volumes.casting.opacity import uv_set
from volumes.formats.files import PathLike, naming
from volumes.formats.mesh_data import color_bytes, surface
from volumes.formats.model import Up
from volumes.formats.scenes import read_model
from volumes.geometry.mesh.intake import joined, triangles_of
from volumes.scene.materials import Material, maps_of, material_of, metallic_roughness, to_linear, to_srgb
from volumes.scene.objects import Object
from volumes.scene.textures import Texture, lie_alike, picture_of


def load_mesh(path: PathLike, *, up: Up = "y") -> Trimesh:
    """Every visible triangle of a mesh, glTF or X3D file, placed and posed as at time 0.

    Nothing is repaired. Materials become one texture if they share it, or else vertex colours.
    `up="z"` stands up a Z-up file.
    """
    objects = read_model(path, up=up).objects
    with naming(path):
        return merged(objects)


def merged(objects: list[Object]) -> Trimesh:
    objects = [item for item in objects if item.visible] or objects
    first = objects[0]
    if len(objects) == 1 and not (first.material or first.rig) and np.array_equal(first.transform, np.eye(4)):
        return first.mesh

    copies = [item.transform.size // 16 for item in objects]

    def repeated(columns: list[Any]) -> Any:
        return np.concatenate([np.tile(rows, (n, 1)) for rows, n in zip(columns, copies, strict=True)])

    with np.errstate(all="ignore"):
        mesh = surface(*joined(map(triangles_of, objects)), normals=_normals(objects))
    materials = [item.material or material_of(item.mesh) for item in objects]
    pictures = [_picture(item, material) for item, material in zip(objects, materials, strict=True)]
    appearances = {(None if p is None else p[0], m.color) for p, m in zip(pictures, materials, strict=True)}
    if len(appearances) == 1 and pictures[0] is not None:
        mesh.visual = TextureVisuals(repeated([p[1] for p in pictures if p]), _pbr(materials, pictures[0][0]))
    elif all(item.mesh.visual.kind == "face" for item in objects):
        mesh.visual.face_colors = repeated([item.mesh.visual.face_colors for item in objects])
    elif any(item.material or item.mesh.visual.kind for item in objects):
        mesh.visual.vertex_colors = repeated(list(map(_baked, objects, materials, pictures)))
    return mesh


def _normals(objects: list[Object]) -> Floats | None:
    """The file's normals in the world, if every object has them and none deforms."""
    if any(item.rig or "normal" not in item.mesh.vertex_attributes for item in objects):
        return None
    inverses = (np.linalg.pinv(item.transform[..., :3, :3]) for item in objects)
    turned = (item.mesh.vertex_attributes["normal"] @ m for item, m in zip(objects, inverses, strict=True))
    return np.concatenate([normals.reshape(-1, 3) for normals in turned])


def _picture(item: Object, material: Material) -> tuple[Texture, Floats] | None:
    """The first texture that uses the mesh's own texture coordinates, and those coordinates."""
    for stage in material.textures:
        uv = None if isinstance(stage.coordinates, str) else uv_set(item.mesh, stage.coordinates or 0)
        if isinstance(stage.texture, Texture) and uv is not None:
            return stage.texture, uv[:, :2] @ stage.transform[:2, :2].T + stage.transform[:2, 3]
    return None


def _pbr(materials: list[Material], texture: Texture) -> PBRMaterial:
    material = materials[0]
    cutoff, finish = material.alpha_cutoff, _finish(material, texture) if len(set(materials)) == 1 else {}
    return PBRMaterial(
        baseColorTexture=Image.fromarray(texture.image),
        baseColorFactor=color_bytes(np.clip([[*material.color, material.alpha]], 0, 1))[0],
        alphaMode="BLEND" if material.translucent else "OPAQUE" if cutoff is None else "MASK",
        alphaCutoff=cutoff,
        **({"metallicFactor": 0, "roughnessFactor": 0.7} | finish),
    )


def _finish(material: Material, texture: Texture) -> dict[str, Any]:
    """Its maps and factors, in trimesh's names. A Trimesh holds only maps that lie like `texture`."""
    main = next(stage for stage in material.textures if stage.texture is texture)
    maps = maps_of(material)
    images = {
        name: Image.fromarray(picture_of(stage).image)
        for name, stage in maps.items()
        if lie_alike(stage, main)
    }
    finish: dict[str, Any] = {
        f"{name}Texture": images.get(name) for name in ("normal", "occlusion", "emissive")
    }
    if "emissive" in images or "emissive" not in maps:
        finish["emissiveFactor"] = np.clip(material.emissive, 0, 1)
    if (factors := metallic_roughness(material)) and (
        "metallic_roughness" in images or "metallic_roughness" not in maps
    ):
        finish["metallicFactor"], finish["roughnessFactor"] = factors
        finish["metallicRoughnessTexture"] = images.get("metallic_roughness")
    return finish


def _baked(item: Object, material: Material, picture: tuple[Texture, Floats] | None) -> Any:
    """The colour of the surface at each vertex."""
    colors = np.tile(material.color, (len(item.mesh.vertices), 1))
    if item.mesh.visual.kind in ("vertex", "face"):
        colors *= to_linear(item.mesh.visual.vertex_colors[:, :3] / 255)
    if picture is not None:
        image, uv = picture[0].image[::-1], np.nan_to_num(picture[1] % 1)
        column, row = (uv * (np.array(image.shape[1::-1]) - 1)).round().astype(int).T
        colors *= to_linear(image[row, column, :3] / 255)
    return color_bytes(to_srgb(colors))
