"""The objects of a file: one for each primitive and skin, with an instance for each node that shows it.

Solid glass also gets one for each size at which it is shown.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from attrs import frozen
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.gltf.document import Document, Json, extension
from volumes.formats.gltf.materials import MaterialReader
from volumes.formats.gltf.nodes import REST, Nodes, compose
from volumes.formats.gltf.schema import invalid
from volumes.formats.mesh_data import bounded, color_bytes, strips, surface, whole
from volumes.geometry.mesh.polygons import fans
from volumes.scene.materials import to_srgb
from volumes.scene.objects import Object, Rig

_LIST, _STRIP, _FAN = 4, 5, 6


@frozen(eq=False)
class AttachedObject:
    """An object, and the nodes that move it."""

    item: Object
    owners: Ints  # the node of each instance
    offsets: Floats  # (instances, 4, 4): from each instance to its node
    joints: list[int]
    inverse_binds: Floats

    def follow(self, world: Floats, weights: dict[int, Floats]) -> None:
        item, rig = self.item, self.item.rig
        instances = slice(None) if len(self.owners) > 1 else 0
        if rig is not None and rig.joints is not None:
            # Joints alone place a skinned mesh. Its own node's transform is ignored.
            item.joint_matrices = world[self.joints] @ self.inverse_binds
            item.transform = self.offsets[instances]
        else:
            item.transform = (world[self.owners] @ self.offsets)[instances]
        if rig is not None and rig.morphs is not None:
            item.morph_weights = np.array([weights[node] for node in self.owners.tolist()])[instances]


def read_objects(document: Document, nodes: Nodes) -> Iterator[AttachedObject]:
    """Also sets the starting weights of the morph targets in `nodes`."""
    users = defaultdict(list)
    for index, visible in nodes.in_scene.items():
        node = document.item("nodes", index)
        if visible and "mesh" in node:
            users[node["mesh"], node.get("skin")].append(index)
    _check_size(document, users)
    materials, world = MaterialReader(document), nodes.world()

    @cache
    def shared_mesh(mesh: int, number: int) -> Trimesh:
        return _read_mesh(document, document.item("meshes", mesh)["primitives"][number])

    for (mesh_index, skin_index), indices in users.items():
        source = document.item("meshes", mesh_index)
        skin = None if skin_index is None else document.item("skins", skin_index)
        stacks = [_offsets(document, document.item("nodes", index)) for index in indices]
        owners, offsets = np.repeat(indices, list(map(len, stacks))), np.concatenate(stacks)
        joints, inverse_binds = _skeleton(document, skin)
        name = document.item("nodes", indices[0]).get("name") or source.get("name", "")
        for number, primitive in enumerate(source["primitives"]):
            if primitive.get("mode", _LIST) < _LIST:
                document.skipped.append("points and lines")
            if not _triangle_count(document, primitive):
                continue
            mesh = shared_mesh(mesh_index, number)
            rig = _read_rig(document, primitive, skin, len(mesh.vertices))
            if rig is not None and rig.morphs is not None:
                for index in indices:
                    weights = document.item("nodes", index).get("weights") or source.get("weights")
                    count = len(rig.morphs)
                    start = bounded(weights or [0] * count, "morph weights", (count,))
                    if len(nodes.weights.setdefault(index, start)) != count:
                        raise InputError(f"the primitives of mesh {mesh_index} differ in their morph targets")
            crease = None if "normal" in mesh.vertex_attributes else 0  # in glTF, no normals means flat faces
            material_index = primitive.get("material")
            groups: list[tuple[Ints, float]] = [(np.arange(len(owners)), 1.0)]
            if material_index is not None and materials.thickness(material_index):
                is_skinned = rig is not None and rig.joints is not None
                frames = (world[joints] @ inverse_binds)[0] if is_skinned else world[owners]
                groups = _by_scale(frames @ offsets)
            for chosen, scale in groups:
                material = None if material_index is None else materials.material(material_index, scale)
                item = Object(mesh, material=material, crease=crease, name=name, rig=rig)
                # Textures only lower alpha, so under the cutoff the whole surface is a hole.
                item.casts = material is None or material.alpha >= (material.alpha_cutoff or 0)
                yield AttachedObject(item, owners[chosen], offsets[chosen], joints, inverse_binds)


def _by_scale(transforms: Floats) -> list[tuple[Ints, float]]:
    """Groups of instances that are within 5% in size, each with its scale. Thicker glass is darker."""
    scales = np.cbrt(abs(np.linalg.det(transforms[:, :3, :3])))
    scales[scales == 0] = 1  # a clip may grow it from nothing
    steps = np.round(np.log(scales) / np.log(1.05))
    groups = [np.flatnonzero(steps == step) for step in np.unique(steps)]
    return [(group, float(scales[group].mean())) for group in groups]


def _instancing(node: Json) -> Json:
    attributes = (extension(node, "EXT_mesh_gpu_instancing") or {}).get("attributes", {})
    return {path: attributes[path.upper()] for path in REST if path.upper() in attributes}


def _instance_count(document: Document, node: Json) -> int:
    return max([0, *(document.item("accessors", i)["count"] for i in _instancing(node).values())]) or 1


def _check_size(document: Document, users: dict[tuple[int, int | None], list[int]]) -> None:
    instances = triangles = 0
    for (mesh, _), indices in users.items():
        primitives = document.item("meshes", mesh)["primitives"]
        copies = sum(_instance_count(document, document.item("nodes", index)) for index in indices)
        instances += copies * max(len(primitives), 1)
        limits.check(instances, limits.INSTANCES, "instances")
        triangles += copies * sum(_triangle_count(document, primitive) for primitive in primitives)
    limits.check(triangles, limits.TRIANGLES, "triangles")


def _offsets(document: Document, node: Json) -> Floats:
    columns = {path: document.array(index, len(REST[path])) for path, index in _instancing(node).items()}
    if not columns:
        return np.eye(4)[None]
    count = _instance_count(document, node)
    if any(len(column) != count for column in columns.values()):
        raise invalid("the attributes of EXT_mesh_gpu_instancing are empty or differ in length")
    return compose(
        **{path: np.broadcast_to(columns.get(path, rest), (count, len(rest))) for path, rest in REST.items()}
    )


def _skeleton(document: Document, skin: Json | None) -> tuple[list[int], Floats]:
    if skin is None or "inverseBindMatrices" not in skin:
        return [] if skin is None else skin["joints"], np.eye(4)
    matrices = bounded(document.array(skin["inverseBindMatrices"], 16), "a skin's matrices", (None, 16))
    if len(matrices) < len(skin["joints"]):
        raise InputError("a skin has fewer inverse bind matrices than joints")
    return skin["joints"], matrices[: len(skin["joints"])].reshape(-1, 4, 4).swapaxes(1, 2)


def _triangle_count(document: Document, primitive: Json) -> int:
    """The number that the JSON states, before anything is decoded. Points and lines have none."""
    mode, attributes = primitive.get("mode", _LIST), primitive["attributes"]
    if mode not in (_LIST, _STRIP, _FAN) or "POSITION" not in attributes:
        return 0
    corners = document.item("accessors", primitive.get("indices", attributes["POSITION"]))["count"]
    return int(max(corners // 3 if mode == _LIST else corners - 2, 0))


def _read_mesh(document: Document, primitive: Json) -> Trimesh:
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
    if _uses_tangents(document, primitive) and (tangents := attribute("TANGENT", 4)) is not None:
        tangents = np.nan_to_num(tangents).clip(-1, 1)
        if tangents[:, :3].any():  # some programs write only zeros
            mesh.vertex_attributes["tangent"] = tangents
    for layer in range(limits.UV_SETS):
        if (uv := attribute(f"TEXCOORD_{layer}", 2)) is not None:
            # In glTF, v runs down the picture.
            mesh.vertex_attributes[f"uv{layer}"] = np.nan_to_num(uv * (1, -1) + (0, 1), posinf=0, neginf=0)
    return mesh


def _uses_tangents(document: Document, primitive: Json) -> bool:
    if "material" not in primitive or "NORMAL" not in primitive["attributes"]:
        return False
    return "normalTexture" in document.item("materials", primitive["material"])


def _per_vertex(document: Document, attributes: Json, name: str, count: int, *widths: int) -> Any:
    if name not in attributes:
        raise invalid(f"{name!r:.40} is missing from a mesh's attributes")
    values = document.array(attributes[name], *widths)
    if len(values) != count:
        raise InputError(f"a mesh has {count:,} vertices, but {len(values):,} of {name}")
    document.spend(values.nbytes)
    return values


def _faces(corners: Ints, mode: int) -> Ints:
    if mode == _LIST:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    sizes = np.array([len(corners)])
    return corners[fans(sizes) if mode == _FAN else strips(sizes)]


def _read_rig(document: Document, primitive: Json, skin: Json | None, count: int) -> Rig | None:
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
