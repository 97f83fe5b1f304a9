"""The objects of a file: one for each primitive and skin, with an instance for each node that shows it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
from attrs import frozen
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.gltf.document import Document, Json, extension
from volumes.formats.gltf.materials import MaterialReader
from volumes.formats.gltf.nodes import REST, Nodes, compose
from volumes.formats.gltf.primitives import read_mesh, read_rig, triangle_count
from volumes.formats.mesh_data import bounded
from volumes.scene.objects import Object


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


def read_parts(document: Document, nodes: Nodes) -> Iterator[AttachedObject]:
    """Also gives `nodes` the starting weights of their morph targets."""
    users = defaultdict(list)
    for index, visible in nodes.in_scene.items():
        node = document.item("nodes", index)
        if visible and "mesh" in node:
            users[node["mesh"], node.get("skin")].append(index)
    _check_size(document, users)
    materials = MaterialReader(document)

    @cache
    def shared_mesh(mesh: int, number: int) -> Trimesh:
        return read_mesh(document, document.item("meshes", mesh)["primitives"][number])

    for (mesh_index, skin_index), indices in users.items():
        source = document.item("meshes", mesh_index)
        skin = None if skin_index is None else document.item("skins", skin_index)
        offsets = [_offsets(document, document.item("nodes", index)) for index in indices]
        placing = (
            np.repeat(indices, list(map(len, offsets))),
            np.concatenate(offsets),
            *_skeleton(document, skin),
        )
        name = document.item("nodes", indices[0]).get("name") or source.get("name", "")
        for number, primitive in enumerate(source["primitives"]):
            if not triangle_count(document, primitive):
                continue
            mesh = shared_mesh(mesh_index, number)
            rig = read_rig(document, primitive, skin, len(mesh.vertices))
            if rig is not None and rig.morphs is not None:
                for index in indices:
                    weights = document.item("nodes", index).get("weights") or source.get("weights")
                    count = len(rig.morphs)
                    start = bounded(weights or [0] * count, "morph weights", (count,))
                    if len(nodes.weights.setdefault(index, start)) != count:
                        raise InputError(f"the primitives of mesh {mesh_index} differ in their morph targets")
            material = materials.material(primitive["material"]) if "material" in primitive else None
            crease = None if "normal" in mesh.vertex_attributes else 0  # in glTF, no normals means flat faces
            item = Object(mesh, material=material, crease=crease, name=str(name), rig=rig)
            # Textures only lower alpha, so under the cutoff the whole surface is a hole.
            item.casts = material is None or material.alpha >= (material.alpha_cutoff or 0)
            yield AttachedObject(item, *placing)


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
        triangles += copies * sum(triangle_count(document, primitive) for primitive in primitives)
    limits.check(triangles, limits.TRIANGLES, "triangles")


def _offsets(document: Document, node: Json) -> Floats:
    columns = {path: document.array(index, len(REST[path])) for path, index in _instancing(node).items()}
    if not columns:
        return np.eye(4)[None]
    count = _instance_count(document, node)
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
