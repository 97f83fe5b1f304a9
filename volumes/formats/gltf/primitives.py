"""The triangles of one primitive, and how they deform."""

from typing import Any

import numpy as np
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Ints
from volumes.errors import InputError
from volumes.formats.gltf.document import Document, Json
from volumes.formats.mesh_data import bounded, color_bytes, surface, whole
from volumes.scene.materials import to_srgb
from volumes.scene.objects import Rig

_LIST, _STRIP, _FAN = 4, 5, 6


def triangle_count(document: Document, primitive: Json) -> int:
    """As the JSON states it, before anything is decoded. Points and lines have none."""
    mode, attributes = primitive.get("mode", _LIST), primitive["attributes"]
    if mode not in (_LIST, _STRIP, _FAN) or "POSITION" not in attributes:
        return 0
    corners = int(document.item("accessors", primitive.get("indices", attributes["POSITION"]))["count"])
    return max(corners // 3 if mode == _LIST else corners - 2, 0)


def read_mesh(document: Document, primitive: Json) -> Trimesh:
    document.decompress(primitive)
    attributes = primitive["attributes"]
    vertices = document.array(attributes["POSITION"], 3)

    def attribute(name: str, *widths: int) -> Any:
        return _per_vertex(document, attributes, name, len(vertices), *widths) if name in attributes else None

    document.spend(vertices.nbytes)
    corners = (
        document.array(primitive["indices"], 1)[:, 0] if "indices" in primitive else np.arange(len(vertices))
    )
    colors = attribute("COLOR_0", 3, 4)
    if colors is not None:
        colors = color_bytes(np.column_stack([to_srgb(colors[:, :3]), colors[:, 3:]]))
    faces = _faces(whole(corners, "an index"), primitive.get("mode", _LIST))
    mesh = surface(vertices, faces, normals=attribute("NORMAL", 3), colors=colors)
    for layer in range(4):
        if (uv := attribute(f"TEXCOORD_{layer}", 2)) is not None:
            # In glTF, v runs down the picture.
            mesh.vertex_attributes[f"uv{layer}"] = np.nan_to_num(uv * (1, -1) + (0, 1), posinf=0, neginf=0)
    return mesh


def _per_vertex(document: Document, attributes: Json, name: str, count: int, *widths: int) -> Any:
    values = document.array(attributes[name], *widths)
    if len(values) != count:
        raise InputError(f"a mesh has {count:,} vertices, but {len(values):,} of {name}")
    document.spend(values.nbytes)
    return values


def _faces(corners: Ints, mode: int) -> Ints:
    if mode == _LIST:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(len(corners) - 2)
    if mode == _FAN:
        return corners[np.column_stack([first + 1, first + 2, 0 * first])]
    return corners[np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])]


def read_rig(document: Document, primitive: Json, skin: Json | None, count: int) -> Rig | None:
    """The joints, weights and morph targets of a primitive with `count` vertices, if it has any."""
    attributes, targets = primitive["attributes"], primitive.get("targets", [])
    morphs = None
    if any("POSITION" in target for target in targets):
        document.spend(24 * count * len(targets))
        morphs = np.zeros((len(targets), count, 3))
        for offsets, target in zip(morphs, targets, strict=True):
            if "POSITION" in target:
                offsets[:] = _per_vertex(document, target, "POSITION", count, 3)
        bounded(morphs, "morph targets", (None, None, 3))
    if skin is None or "JOINTS_0" not in attributes:
        return None if morphs is None else Rig(morphs=morphs)

    def sets(prefix: str) -> Any:
        names = [prefix + name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
        return np.hstack([_per_vertex(document, attributes, name, count, 4) for name in names])

    weights = bounded(sets("WEIGHTS"), "skin weights", (None, None)).clip(0)
    joints = np.where(weights > 0, whole(sets("JOINTS"), "a joint"), 0)
    limits.check(len(skin["joints"]), limits.INSTANCES, "joints")
    if not 0 <= joints.min() <= joints.max() < len(skin["joints"]):
        raise InputError(f"a vertex's joint is out of range: its skin has {len(skin['joints']):,}")
    weights[weights.sum(axis=1) == 0, 0] = 1  # or the vertex would collapse to the origin
    return Rig(
        joints=joints,
        weights=weights / weights.sum(axis=1, keepdims=True),
        joint_names=tuple(str(document.item("nodes", node).get("name", node)) for node in skin["joints"]),
        morphs=morphs,
    )
